//! Starting, resuming, refreshing and joining a crawl.

use webrain_policy::Source;

use super::addresses::{REPORTED_GONE, state};
use super::ledger::{CrawlState, Tally, line_number};
use super::offer::Offer;
use super::{Frontier, Kind, Link};
use crate::store::{Database, Lock, values};
use crate::throttle::Throttle;
use crate::{Error, Plan, Start, Store, address, to_json};

/// The rank of an address that goes before all others.
const FIRST_RANK: i64 = i64::MIN + 1;
/// How many lines are taken out at a time.
const BATCH: usize = 256;

/// What a run finds of the run before it.
#[derive(Debug)]
pub(crate) struct PreviousRun {
    pub plan: Plan,
    /// The file that it wrote, or empty.
    pub output: String,
    pub is_refreshing: bool,
}

/// The crawls that workers can join.
pub(crate) fn running_crawls(db: &mut dyn Database) -> Result<Vec<i64>, Error> {
    let rows = db.run("SELECT crawl FROM webrain_crawls WHERE running = 1", values![]);
    Ok(rows.inspect_err(|_| db.rollback())?.iter().map(|row| row.int(0)).collect())
}

impl Frontier {
    fn new(store: &Store, db: Box<dyn Database>, crawl: i64, plan: Plan, is_owner: bool) -> Self {
        let (plan_text, offered, robots, crawl_state, others, own, leases, hosts, own_lines) = Default::default();
        Self {
            db,
            crawl,
            worker: None,
            is_owner,
            is_shared: store.is_shared(),
            is_kept: store.is_kept(),
            plan,
            plan_text,
            offered,
            robots,
            clock_offset: 0,
            lock: Lock::Exclusive,
            now: 0,
            crawl_state,
            others,
            own,
            leases,
            hosts,
            own_lines,
        }
    }

    /// Joins a crawl that another process started.
    pub fn join(store: &Store, crawl: i64) -> Result<Self, Error> {
        let mut db = store.open()?;
        let row =
            db.run("SELECT plan FROM webrain_crawls WHERE crawl = $1", values![crawl])?.pop().ok_or(Error::Gone)?;
        Ok(Self::new(store, db, crawl, row.json(0)?, false))
    }

    /// Looks a crawl up in its store, changing nothing.
    pub fn find(store: &Store, plan: Plan, start: Start) -> Result<(Self, Option<PreviousRun>), Error> {
        let mut this = Self::new(store, store.open()?, 0, plan, true);
        this.crawl = this.plan_to_store().subject.id();
        let mut previous = None;
        if start == Start::Fresh {
            return Ok((this, previous));
        }
        for row in this.db.run("SELECT crawl, plan, ledger, output FROM webrain_crawls", values![])? {
            if store.is_shared() && row.int(0) != this.crawl {
                continue;
            }
            let plan: Plan = row.json(1)?;
            let differences = plan.without_credentials().subject.differences(&this.plan.without_credentials().subject);
            if !differences.is_empty() {
                let url = address::clean(plan.subject.url).into();
                return Err(Error::OtherCrawl { url, differences: differences.join(" and ") });
            }
            this.crawl = row.int(0);
            let is_refreshing = row.json::<CrawlState>(2)?.is_refreshing;
            previous = Some(PreviousRun { plan, output: row.text(3).to_owned(), is_refreshing });
        }
        Ok((this, previous))
    }

    /// Only workers need to read a password from the store. A run of `spider` is given it again.
    fn plan_to_store(&self) -> Plan {
        if self.is_shared { self.plan.clone() } else { self.plan.without_credentials() }
    }

    /// Starts the crawl, or takes it up under this run's limits.
    pub fn start(&mut self, output: &str, start: Start) -> Result<(), Error> {
        self.transaction(|this| {
            this.db.lock_crawl(this.crawl, Lock::Exclusive)?;
            if start == Start::Fresh {
                this.delete_crawls()?;
            }
            let sql = "INSERT INTO webrain_crawls VALUES ($1, $2, $3, $4, 1) \
                       ON CONFLICT (crawl) DO UPDATE SET plan = excluded.plan, output = excluded.output";
            let crawl_state = CrawlState { generation: rand::random(), ..CrawlState::default() };
            this.db.run(sql, values![this.crawl, to_json(&this.plan_to_store()), to_json(&crawl_state), output])?;
            this.read_crawl(Lock::Exclusive)?;
            let begins_refresh = start == Start::Refresh && !this.crawl_state.is_refreshing;
            // A process that has a file to itself knows that whoever worked on it is dead.
            if !this.is_shared || begins_refresh {
                this.retire_unheard_since(i64::MAX)?;
            }
            this.gather_counts();
            if begins_refresh {
                this.begin_refresh()?;
            } else {
                this.retry_failed_pages()?;
            }
            this.enrol();
            this.requeue()?;
            let seed = Link::new(this.plan.subject.url.clone(), Kind::Page, Source::Caller);
            this.offer(vec![Offer::at(0, &seed)])?;
            this.save_hosts()?;
            this.save_own()?;
            this.save_crawl(true)?;
            this.db.notify()
        })
    }

    /// Notes that the whole refresh has been reported, so that the next one begins anew.
    pub fn end_refresh(&mut self) -> Result<(), Error> {
        self.transaction(|this| {
            let running = this.read_crawl(Lock::Exclusive)?;
            this.crawl_state.is_refreshing = false;
            this.save_crawl(running)
        })
    }

    /// Removes this crawl from the store, and from a file whichever crawl it has.
    fn delete_crawls(&mut self) -> Result<(), Error> {
        let (first, last) = if self.is_shared { (self.crawl, self.crawl) } else { (i64::MIN, i64::MAX) };
        let statements = [
            "DELETE FROM webrain_crawls WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_workers WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_addresses WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_hosts WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_leases WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_results WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_notes WHERE crawl BETWEEN $1 AND $2",
            "DELETE FROM webrain_marks WHERE crawl BETWEEN $1 AND $2",
        ];
        statements.into_iter().try_for_each(|sql| self.db.run_slow(sql, values![first, last]).map(drop))
    }

    /// Moves the workers' counts to the crawl's row, where they can be corrected, and takes back their places.
    fn gather_counts(&mut self) {
        self.crawl_state.tally = self.total();
        for worker in self.others.values_mut() {
            (worker.tally, worker.places) = Default::default();
        }
    }

    /// Makes every line an old one, and queues all that the site has answered, to be asked for again.
    fn begin_refresh(&mut self) -> Result<(), Error> {
        let Tally { counts, serial, hit_max_depth, .. } = self.total();
        self.crawl_state = CrawlState {
            tally: Tally { serial, hit_max_depth, ..Tally::default() },
            generation: rand::random(),
            first_worker: self.crawl_state.last_worker + 1,
            old_lines: counts.pages - counts.gone + self.unchecked(),
            is_refreshing: true,
            ..self.crawl_state.clone()
        };
        let sql = "SELECT line FROM webrain_addresses WHERE crawl = $1 AND state = 'gone' AND line > 0";
        let gone: Vec<_> = self.db.run_slow(sql, values![self.crawl])?.iter().map(|row| row.int(0)).collect();
        gone.chunks(BATCH).try_for_each(|numbers| self.delete_lines(numbers))?;
        let sql = "UPDATE webrain_addresses SET line = $2 WHERE crawl = $1 AND state = 'gone'";
        self.db.run_slow(sql, values![self.crawl, REPORTED_GONE])?;
        let statements = [
            "UPDATE webrain_addresses SET state = CASE kind WHEN 'page' THEN 'queued' ELSE 'deferred' END \
             WHERE crawl = $1 AND (line <> 0 OR state IN ('leased', 'done', 'failed', 'nearer', 'redirected', 'duplicate', 'robots_txt'))",
            "UPDATE webrain_hosts SET read_at = 0 WHERE crawl = $1",
            "DELETE FROM webrain_leases WHERE crawl = $1",
            "DELETE FROM webrain_marks WHERE crawl = $1",
            "DELETE FROM webrain_notes WHERE crawl = $1 AND kind = 'warning'",
        ];
        statements.into_iter().try_for_each(|sql| self.db.run_slow(sql, values![self.crawl]).map(drop))
    }

    /// Takes out the lines of the pages that failed for a reason that may have passed, and queues those pages first.
    /// Sitemaps that failed so are queued too, and lose their warnings.
    fn retry_failed_pages(&mut self) -> Result<(), Error> {
        let sql = "SELECT key, line FROM webrain_addresses WHERE crawl = $1 AND state = 'failed'";
        for failed in self.db.run_slow(sql, values![self.crawl])?.chunks(BATCH) {
            let sql = "DELETE FROM webrain_results WHERE crawl = $1 AND number {keys} RETURNING line";
            for row in self.db.for_keys(sql, values![self.crawl], failed.iter().map(|it| it.int(1).into()).collect())? {
                let record: crate::Record = row.json(0)?;
                self.crawl_state.tally.counts.subtract(record.counts());
                // Format 1 marked the address of a failed page as seen.
                let url = record.url.parse().map_err(|error| Error::Damaged(format!("{error}")))?;
                let sql = "DELETE FROM webrain_marks WHERE crawl = $1 AND key = $2";
                self.db.run(sql, values![self.crawl, address::key("final", &url)])?;
            }
            let sql = "DELETE FROM webrain_notes WHERE crawl = $1 AND kind = 'warning' AND key {keys}";
            self.db.for_keys(sql, values![self.crawl], failed.iter().map(|it| it.int(0).into()).collect())?;
            let sql =
                "UPDATE webrain_addresses SET state = 'queued', line = 0, rank = $2 WHERE crawl = $1 AND key {keys}";
            self.db.for_keys(
                sql,
                values![self.crawl, FIRST_RANK],
                failed.iter().map(|it| it.int(0).into()).collect(),
            )?;
        }
        Ok(())
    }

    /// Applies this run's depth limit, and gives every address and host that failed in the last run a new start.
    fn requeue(&mut self) -> Result<(), Error> {
        let sql = "UPDATE webrain_addresses SET attempts = 0, last_try = 0 WHERE crawl = $1 AND attempts > 0";
        self.db.run_slow(sql, values![self.crawl])?;
        if self.plan.subject.signed_in {
            // Where they led may have been the way to sign in.
            let sql = "UPDATE webrain_addresses SET state = 'queued' WHERE crawl = $1 AND state = 'redirected'";
            self.db.run_slow(sql, values![self.crawl])?;
        }
        let limit = values![self.crawl, i64::from(self.plan.max_depth)];
        if self.total().hit_max_depth {
            let sql = "UPDATE webrain_addresses SET state = 'queued' WHERE crawl = $1 AND state = 'max_depth' AND depth <= $2";
            self.db.run_slow(sql, limit.clone())?;
        }
        let sql = "UPDATE webrain_addresses SET state = 'max_depth' \
                   WHERE crawl = $1 AND state IN ('queued', 'postponed') AND depth > $2 AND line <= 0";
        self.db.run_slow(sql, limit)?;
        if self.unchecked() > 0 || self.crawl_state.is_rechecking {
            self.recheck_first()?;
        }

        let sql = "SELECT origin, state, count(*) FROM webrain_addresses \
                   WHERE crawl = $1 AND state IN ('queued', 'stale', 'postponed', 'leased', 'max_depth') GROUP BY origin, state";
        let (cut, waiting): (Vec<_>, Vec<_>) =
            self.db.run_slow(sql, values![self.crawl])?.into_iter().partition(|row| row.text(1) == "max_depth");
        let queued = waiting.iter().filter(|row| row.text(1) != state::LEASED).map(|row| row.int(2) as u64).sum();
        let tally = &mut self.crawl_state.tally;
        (tally.counts.queued, tally.dequeued) = (queued, 0);
        tally.hit_max_depth |= !cut.is_empty();
        self.mark_hosts_waiting(&waiting.iter().map(|row| row.text(0)).collect::<Vec<_>>())?;
        for host in self.hosts.values_mut() {
            host.health.recover();
            host.attempts = 0;
            if !std::mem::take(&mut host.closed).is_empty() {
                (host.read_at, host.throttle) = (0, Throttle::default());
            }
        }
        Ok(())
    }

    /// Orders the queue of a refresh: the first page, which tells whether the site is there at all; then the other
    /// kept pages, whose places and fingerprints come before those of any new ones; then the rest.
    fn recheck_first(&mut self) -> Result<(), Error> {
        self.crawl_state.is_rechecking = true;
        let old_lines = values![self.crawl, line_number(self.crawl_state.first_worker, 0)];
        let sql = "UPDATE webrain_addresses SET state = 'postponed' \
                   WHERE crawl = $1 AND state = 'queued' AND (line <= 0 OR line >= $2)";
        self.db.run_slow(sql, old_lines)?;
        let sql = "SELECT key FROM webrain_addresses WHERE crawl = $1 AND state = 'queued' AND depth = 0";
        if !self.db.run_slow(sql, values![self.crawl])?.is_empty() {
            let sql =
                "UPDATE webrain_addresses SET state = 'stale' WHERE crawl = $1 AND state = 'queued' AND depth > 0";
            self.db.run_slow(sql, values![self.crawl])?;
        }
        Ok(())
    }
}
