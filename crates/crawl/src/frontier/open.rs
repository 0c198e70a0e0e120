//! Starting, resuming and joining a crawl.

use webrain_policy::Source;

use super::offer::Offer;
use super::{CrawlState, Frontier, Kind, Link};
use crate::store::{Database, values};
use crate::throttle::Throttle;
use crate::{Error, Plan, Store, address, to_json};

/// What a run finds of the runs before it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct PreviousRun {
    pub pages: u64,
    /// The file that the last one wrote, or empty.
    pub output: String,
}

/// The crawls that workers can join.
pub(crate) fn running_crawls(db: &mut dyn Database) -> Result<Vec<i64>, Error> {
    let sql = "SELECT crawl FROM webrain_crawls WHERE running = 1";
    let rows = db.begin().and_then(|()| db.run(sql, values![])).and_then(|rows| db.commit().map(|()| rows));
    Ok(rows.inspect_err(|_| db.rollback())?.iter().map(|row| row.int(0)).collect())
}

impl Frontier {
    fn new(db: Box<dyn Database>, crawl: i64, plan: Plan, is_owner: bool) -> Self {
        let (plan_text, crawl_state, offered, robots) = Default::default();
        let worker = rand::random_range(1..i64::MAX);
        Self { db, crawl, worker, is_owner, plan, plan_text, crawl_state, offered, robots, now: 0, clock_offset: 0 }
    }

    /// Joins a crawl that another process started.
    pub fn join(store: &Store, crawl: i64) -> Result<Self, Error> {
        let mut db = store.open()?;
        let row =
            db.run("SELECT plan FROM webrain_crawls WHERE crawl = $1", values![crawl])?.pop().ok_or(Error::Gone)?;
        Ok(Self::new(db, crawl, row.json(0)?, false))
    }

    /// Looks a crawl up in its store, changing nothing.
    pub fn find(store: &Store, plan: Plan, fresh: bool) -> Result<(Self, PreviousRun), Error> {
        let mut this = Self::new(store.open()?, plan.subject.id(), plan, true);
        let mut previous = PreviousRun::default();
        for row in this.db.run("SELECT crawl, plan, ledger, output FROM webrain_crawls", values![])? {
            if row.int(0) == this.crawl {
                let pages = if fresh { 0 } else { row.json::<CrawlState>(2)?.counts.pages };
                previous = PreviousRun { pages, output: row.text(3).to_owned() };
            } else if !store.is_shared() && !fresh {
                let theirs = row.json::<Plan>(1)?.subject;
                let differences = theirs.differences(&this.plan.subject).join(" and ");
                return Err(Error::OtherCrawl { url: address::clean(theirs.url).into(), differences });
            }
        }
        Ok((this, previous))
    }

    /// Starts the crawl, or takes it up under this run's limits.
    pub fn start(&mut self, store: &Store, output: &str, fresh: bool) -> Result<(), Error> {
        let alone = !store.is_shared();
        self.transaction(|this| {
            if fresh {
                this.delete_crawls(alone)?;
            }
            let sql = "INSERT INTO webrain_crawls VALUES ($1, $2, $3, $4, 1) \
                       ON CONFLICT (crawl) DO UPDATE SET plan = excluded.plan, output = excluded.output";
            let crawl_state = CrawlState { generation: rand::random(), ..CrawlState::default() };
            this.db.run(sql, values![this.crawl, to_json(&this.plan), to_json(&crawl_state), output])?;
            this.lock()?;
            if alone {
                // This process has the file to itself, so whoever held a lease is dead.
                this.crawl_state.workers.retain(|worker, _| *worker == this.worker);
                this.db.run("UPDATE webrain_leases SET expires = 0 WHERE crawl = $1", values![this.crawl])?;
            }
            this.requeue()?;
            let seed = Link::new(this.plan.subject.url.clone(), Kind::Page, Source::Caller);
            this.offer(vec![Offer::at(0, &seed)])?;
            this.save(true)
        })
    }

    /// Removes this crawl from the store, or every crawl.
    fn delete_crawls(&mut self, all: bool) -> Result<(), Error> {
        let (first, last) = if all { (i64::MIN, i64::MAX) } else { (self.crawl, self.crawl) };
        let statements = [
            "DELETE FROM webrain_crawls WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_addresses WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_hosts WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_leases WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_results WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_notes WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_marks WHERE crawl BETWEEN $1 AND $2",
        ];
        for sql in statements {
            self.db.run_slow(sql, values![first, last])?;
        }
        Ok(())
    }

    /// Applies this run's depth limit, and gives another chance to the hosts that the last run gave up.
    fn requeue(&mut self) -> Result<(), Error> {
        let sql = "UPDATE webrain_hosts SET closed = '', read_at = 0, attempts = 0, throttle = $2 \
                   WHERE crawl = $1 AND closed <> ''";
        self.db.run(sql, values![self.crawl, to_json(&Throttle::default())])?;
        let limit = values![self.crawl, i64::from(self.plan.max_depth)];
        if self.crawl_state.hit_max_depth {
            let sql = "UPDATE webrain_addresses SET state = 'queued' WHERE crawl = $1 AND state = 'max_depth' AND depth <= $2";
            self.db.run_slow(sql, limit.clone())?;
        }
        let sql = "SELECT origin, count(*), max(depth) FROM webrain_addresses WHERE crawl = $1 AND state = 'queued' GROUP BY origin";
        let hosts = self.db.run_slow(sql, values![self.crawl])?;
        if hosts.iter().any(|host| host.int(2) > i64::from(self.plan.max_depth)) {
            let sql =
                "UPDATE webrain_addresses SET state = 'max_depth' WHERE crawl = $1 AND state = 'queued' AND depth > $2";
            self.db.run_slow(sql, limit)?;
            self.crawl_state.hit_max_depth = true;
        }
        self.crawl_state.counts.queued = hosts.iter().map(|host| host.int(1) as u64).sum();
        self.mark_hosts_waiting(hosts.iter().map(|host| host.text(0)))
    }
}
