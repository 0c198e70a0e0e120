//! Who holds which address.

use super::Frontier;
use crate::Error;
use crate::store::{Lock, values};

/// The holder of the leases on addresses that wait to be tried again.
pub(super) const NO_WORKER: i64 = 0;

#[derive(Clone, Debug)]
pub(super) struct Lease {
    pub key: i64,
    pub origin: String,
    pub depth: i64,
    pub worker: i64,
    pub since: i64,
    /// When an address that waits is to be tried again.
    pub expires: i64,
}

impl Frontier {
    pub(super) fn read_leases(&mut self) -> Result<(), Error> {
        let sql = "SELECT key, origin, depth, worker, since, expires FROM webrain_leases WHERE crawl = $1";
        let leases = self.db.run(sql, values![self.crawl])?.into_iter().map(|row| Lease {
            key: row.int(0),
            origin: row.text(1).to_owned(),
            depth: row.int(2),
            worker: row.int(3),
            since: row.int(4),
            expires: row.int(5),
        });
        self.leases = leases.collect();
        Ok(())
    }

    /// Whether other syncs may be changing the hosts that this one has not locked.
    pub(super) fn has_rivals(&self) -> bool {
        self.lock == Lock::Shared && !self.others.is_empty()
    }

    /// Stores the leases from `first` on.
    pub(super) fn save_leases(&mut self, first: usize) -> Result<(), Error> {
        let rows = (self.leases[first..].iter())
            .map(|it| values![self.crawl, it.key, &*it.origin, it.depth, it.worker, it.since, it.expires]);
        self.db.insert("INSERT INTO webrain_leases {rows}", rows.collect()).map(drop)
    }

    /// Whether this sync is to end a lease: its own that is no longer held, a retry that is due, or a retired worker's.
    pub(super) fn is_over(&self, lease: &Lease, holding: &[i64]) -> bool {
        match lease.worker {
            NO_WORKER => lease.expires <= self.now,
            worker if Some(worker) == self.worker => !holding.contains(&lease.key),
            worker => !self.others.contains_key(&worker),
        }
    }

    /// Ends the leases that are over on the hosts that this sync has locked, and gives them.
    pub(super) fn end_leases(&mut self, holding: &[i64]) -> Result<Vec<Lease>, Error> {
        let is_ended = |lease: &Lease| self.is_over(lease, holding) && self.hosts.contains_key(&lease.origin);
        let (ended, open): (Vec<_>, _) = self.leases.iter().cloned().partition(is_ended);
        self.leases = open;
        let sql = "DELETE FROM webrain_leases WHERE crawl = $1 AND key {keys}";
        self.db.for_keys(sql, values![self.crawl], ended.iter().map(|lease| lease.key.into()).collect())?;
        Ok(ended)
    }
}
