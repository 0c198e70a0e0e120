//! The hosts of a crawl. A sync locks a host's row before it changes the host's addresses or leases.
//!
//! It waits for the hosts of its finished tasks, always in the same order, and takes others only if they are free.

use std::collections::BTreeSet;

use super::Frontier;
use crate::health::Health;
use crate::store::{Row, Value, values};
use crate::throttle::Throttle;
use crate::{Error, to_json};

#[derive(Clone, Debug, Default)]
pub(super) struct Host {
    pub origin: String,
    /// It may have queued addresses.
    pub is_waiting: bool,
    pub throttle: Throttle,
    /// When its robots.txt was read, or 0.
    pub read_at: i64,
    /// How often that has failed.
    pub attempts: i64,
    /// Why it is left alone, or empty.
    pub closed: String,
    pub health: Health,
}

impl Host {
    pub fn has_work(&self) -> bool {
        self.is_waiting && self.closed.is_empty()
    }

    fn of(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            origin: row.text(1).to_owned(),
            is_waiting: row.int(2) == 1,
            throttle: row.json(4)?,
            read_at: row.int(5),
            attempts: row.int(6),
            closed: row.text(7).to_owned(),
            health: row.json(8)?,
        })
    }

    fn row(&self, crawl: i64) -> Vec<Value<'_>> {
        let Self { origin, is_waiting, throttle, read_at, attempts, closed, health } = self;
        let (waiting, due) = (i64::from(*is_waiting), throttle.due);
        values![crawl, &**origin, waiting, due, to_json(throttle), *read_at, *attempts, &**closed, to_json(health)]
    }
}

/// One server answers both http and https, and they share its slots. So its http row is the lock for both.
pub(super) fn server_of(origin: &str) -> String {
    origin.replacen("https:", "http:", 1)
}

impl Frontier {
    /// Locks these hosts, and makes the rows of those that are new.
    pub(super) fn lock_hosts<'a>(&mut self, origins: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        let hosts: Vec<_> =
            self.unlocked(origins).into_iter().map(|origin| Host { origin, ..Host::default() }).collect();
        let sql = "INSERT INTO webrain_hosts {rows} \
                   ON CONFLICT (origin, crawl) DO UPDATE SET waiting = webrain_hosts.waiting RETURNING *";
        let rows = self.db.insert(sql, hosts.iter().map(|host| host.row(self.crawl)).collect())?;
        self.hold(&rows)
    }

    /// Locks those of these hosts that no other sync holds, and says whether it tried for any.
    pub(super) fn try_lock_hosts<'a>(&mut self, origins: impl IntoIterator<Item = &'a str>) -> Result<bool, Error> {
        let sql = "SELECT * FROM webrain_hosts WHERE crawl = $1 AND origin {keys} {skip_locked}";
        let wanted = self.unlocked(origins).into_iter().map(Value::from).collect();
        let rows = self.db.for_keys(sql, values![self.crawl], wanted)?;
        self.hold(&rows)?;
        Ok(!rows.is_empty())
    }

    fn unlocked<'a>(&self, origins: impl IntoIterator<Item = &'a str>) -> BTreeSet<String> {
        let origins: BTreeSet<_> = origins.into_iter().collect();
        let with_servers = origins.into_iter().flat_map(|origin| [origin.to_owned(), server_of(origin)]);
        with_servers.filter(|origin| !self.hosts.contains_key(origin)).collect()
    }

    fn hold(&mut self, rows: &[Row]) -> Result<(), Error> {
        for row in rows {
            let host = Host::of(row)?;
            self.hosts.insert(host.origin.clone(), host);
        }
        Ok(())
    }

    /// A host that this sync has locked.
    pub(super) fn host(&mut self, origin: &str) -> &mut Host {
        self.hosts.get_mut(origin).expect("a host is locked before it is changed")
    }

    /// Notes that these hosts have addresses in the queue.
    pub(super) fn mark_hosts_waiting(&mut self, origins: &[&str]) -> Result<(), Error> {
        self.lock_hosts(origins.iter().copied())?;
        origins.iter().for_each(|origin| self.host(origin).is_waiting = true);
        Ok(())
    }

    /// The hosts that have work, the longest due first: those that this sync holds, and up to `limit` others.
    pub(super) fn hosts_with_work(&mut self, limit: usize) -> Result<Vec<Host>, Error> {
        let sql = "SELECT * FROM webrain_hosts WHERE crawl = $1 AND waiting = 1 AND closed = '' ORDER BY due LIMIT $2";
        let rows = self.db.run(sql, values![self.crawl, (limit + self.hosts.len()) as i64])?;
        let others = rows.iter().filter(|row| !self.hosts.contains_key(row.text(1))).map(Host::of);
        let held = self.hosts.values().filter(|host| host.has_work()).cloned().map(Ok);
        let mut hosts = others.chain(held).collect::<Result<Vec<_>, _>>()?;
        hosts.sort_by_key(|host| host.throttle.due);
        Ok(hosts)
    }

    pub(super) fn save_hosts(&mut self) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_hosts {rows} ON CONFLICT (origin, crawl) DO UPDATE SET \
                   waiting = excluded.waiting, due = excluded.due, throttle = excluded.throttle, \
                   read_at = excluded.read_at, attempts = excluded.attempts, closed = excluded.closed, \
                   health = excluded.health";
        self.db.insert(sql, self.hosts.values().map(|host| host.row(self.crawl)).collect()).map(drop)
    }
}
