//! What a crawl knows as a whole, and its workers.
//!
//! Each worker counts in a row of its own, and the totals are the sum. The page limit is kept by handing out places:
//! a lease needs one, and lines, leases and unused places together never exceed `max_pages`. So the crawl's row is
//! written only when a worker comes or goes, runs out of places, or finds nothing left to do.

use serde::{Deserialize, Serialize};

use super::Frontier;
use crate::store::{Lock, Value, values};
use crate::{Counts, Error, Plan, to_json};

/// How long a silent worker keeps its leases.
pub(super) const LEASE_MS: i64 = 10_000;
/// How long a silent worker keeps its share of the places and of each host's slots.
const WORKER_TIMEOUT_MS: i64 = 2_000;

/// What a worker has counted, or all those that have gone.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tally {
    pub counts: Counts,
    /// Addresses taken from the queue. `counts.queued` has those that were put in.
    pub dequeued: u64,
    /// Lines from before the refresh that were replaced.
    pub rechecked: u64,
    /// Numbers the addresses in the order in which they were met.
    pub serial: i64,
    /// Some address was too deep.
    #[serde(rename = "cut")]
    pub hit_max_depth: bool,
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.counts.add(other.counts);
        self.dequeued += other.dequeued;
        self.rechecked += other.rechecked;
        self.serial += other.serial;
        self.hit_max_depth |= other.hit_max_depth;
    }
}

/// The crawl's row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CrawlState {
    #[serde(flatten)]
    pub(super) tally: Tally,
    /// The site that the first page redirected to.
    #[serde(rename = "home")]
    pub moved_to: String,
    /// Changes when the crawl is started afresh or refreshed.
    #[serde(rename = "edition")]
    pub generation: u32,
    pub(super) sitemaps: u64,
    /// The number of the worker that joined last.
    pub(super) last_worker: i64,
    /// The lines of earlier workers are from before the last refresh.
    pub(super) first_worker: i64,
    /// How many lines the crawl had when that refresh began.
    pub(super) old_lines: u64,
    /// The pages of those lines are being asked for again, and all other addresses wait.
    pub(super) is_rechecking: bool,
    /// No run has yet reported the whole of that refresh.
    pub is_refreshing: bool,
}

/// A worker's row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Worker {
    #[serde(skip)]
    pub heard: i64,
    pub tally: Tally,
    /// How many lines it has numbered.
    pub lines: i64,
    /// How many more leases it may take under the page limit.
    pub places: u64,
    /// It wants tasks, and knows of none to come.
    pub is_idle: bool,
}

/// The number of a worker's line, counted from 1.
pub(super) fn line_number(worker: i64, line: i64) -> i64 {
    (worker << 32) + line
}

impl Frontier {
    /// Locks the crawl, reads its row and its workers, and says whether it is running.
    pub(super) fn read_crawl(&mut self, lock: Lock) -> Result<bool, Error> {
        self.lock = lock;
        self.now = self.db.lock_crawl(self.crawl, lock)? + self.clock_offset;
        let sql = "SELECT plan, ledger, running FROM webrain_crawls WHERE crawl = $1";
        let row = self.db.run(sql, values![self.crawl])?.pop().ok_or(Error::Gone)?;
        if row.text(0) != self.plan_text {
            let plan: Plan = row.json(0)?;
            // This worker's client and browser follow the policy that it joined under, so it has to join again.
            if plan.policy != self.plan.policy {
                return Err(Error::Gone);
            }
            self.plan = Plan { subject: self.plan.subject.clone(), ..plan };
            self.plan_text = row.text(0).to_owned();
        }
        if std::mem::replace(&mut self.crawl_state, row.json(1)?).generation != self.crawl_state.generation {
            self.offered.clear();
            self.worker = None;
        }
        self.others.clear();
        for row in
            self.db.run("SELECT worker, heard, ledger FROM webrain_workers WHERE crawl = $1", values![self.crawl])?
        {
            self.others.insert(row.int(0), Worker { heard: row.int(1), ..row.json(2)? });
        }
        // A worker that was silent for too long has been retired, and joins as a new one.
        self.worker = self.worker.filter(|number| self.others.contains_key(number));
        self.own = self.worker.and_then(|number| self.others.remove(&number)).unwrap_or_default();
        self.own.heard = self.now;
        Ok(row.int(2) == 1)
    }

    pub(super) fn save_crawl(&mut self, running: bool) -> Result<(), Error> {
        let sql = "UPDATE webrain_crawls SET ledger = $2, running = $3 WHERE crawl = $1";
        self.db.run(sql, values![self.crawl, to_json(&self.crawl_state), i64::from(running)])?;
        let others: Vec<_> = self.others.iter().map(|(&number, worker)| self.worker_row(number, worker)).collect();
        self.save_workers(others)
    }

    pub(super) fn save_own(&mut self) -> Result<(), Error> {
        self.save_workers(vec![self.worker_row(self.number(), &self.own)])
    }

    fn worker_row(&self, number: i64, worker: &Worker) -> Vec<Value<'static>> {
        values![self.crawl, number, worker.heard, to_json(worker)]
    }

    fn save_workers(&mut self, rows: Vec<Vec<Value>>) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_workers {rows} \
                   ON CONFLICT (crawl, worker) DO UPDATE SET heard = excluded.heard, ledger = excluded.ledger";
        self.db.insert(sql, rows).map(drop)
    }

    pub(super) fn number(&self) -> i64 {
        self.worker.expect("a worker enrols before it takes part")
    }

    /// Gives this worker a number, unless it has one.
    pub(super) fn enrol(&mut self) {
        if self.worker.is_none() {
            self.crawl_state.last_worker += 1;
            self.worker = Some(self.crawl_state.last_worker);
        }
    }

    pub(super) fn has_silent_worker(&self) -> bool {
        self.others.values().any(|worker| worker.heard + LEASE_MS <= self.now)
    }

    pub(super) fn retire_silent_workers(&mut self) -> Result<(), Error> {
        self.retire_unheard_since(self.now - LEASE_MS)
    }

    /// Keeps the counts of these workers, and removes their rows, which ends their leases.
    pub(super) fn retire_unheard_since(&mut self, time: i64) -> Result<(), Error> {
        let gone: Vec<_> = self.others.extract_if(.., |_, worker| worker.heard <= time).collect();
        gone.iter().try_for_each(|(number, worker)| self.retire(*number, worker))
    }

    pub(super) fn retire_self(&mut self) -> Result<(), Error> {
        let own = std::mem::take(&mut self.own);
        self.retire(self.number(), &own)?;
        self.worker = None;
        Ok(())
    }

    fn retire(&mut self, number: i64, worker: &Worker) -> Result<(), Error> {
        self.crawl_state.tally.add(&worker.tally);
        self.db
            .run("DELETE FROM webrain_workers WHERE crawl = $1 AND worker = $2", values![self.crawl, number])
            .map(drop)
    }

    /// The other workers that are at work, with their numbers.
    pub(super) fn colleagues(&self) -> impl Iterator<Item = (i64, &Worker)> {
        let is_heard = |(_, worker): &(i64, &Worker)| worker.heard + WORKER_TIMEOUT_MS > self.now;
        self.others.iter().map(|(&number, worker)| (number, worker)).filter(is_heard)
    }

    pub(super) fn total(&self) -> Tally {
        let mut total = self.crawl_state.tally;
        self.others.values().chain([&self.own]).for_each(|worker| total.add(&worker.tally));
        total
    }

    /// The totals of the lines since the last refresh began.
    pub fn counts(&self) -> Counts {
        let Tally { counts, dequeued, .. } = self.total();
        Counts { queued: counts.queued.saturating_sub(dequeued), ..counts }
    }

    /// How many lines from before the refresh have not been replaced.
    pub fn unchecked(&self) -> u64 {
        self.crawl_state.old_lines.saturating_sub(self.total().rechecked)
    }

    /// Whether a line is from before the refresh.
    pub(super) fn is_old(&self, line: i64) -> bool {
        (1..line_number(self.crawl_state.first_worker, 0)).contains(&line)
    }

    /// How many more lines the page limit allows.
    pub(super) fn lines_left(&self) -> u64 {
        self.plan.max_pages.saturating_sub(self.total().counts.pages + self.unchecked())
    }

    /// How many places no line or lease has taken. Every lease may become a line.
    pub(super) fn free_places(&self) -> u64 {
        self.lines_left().saturating_sub(self.leases.len() as u64)
    }

    /// Shares the free places out evenly. What does not divide goes to this worker, which is the one that wants them.
    pub(super) fn share_places(&mut self) {
        let colleagues: Vec<_> = self.colleagues().map(|(number, _)| number).collect();
        let free = self.free_places();
        let share = free / (colleagues.len() as u64 + 1);
        for (number, worker) in &mut self.others {
            worker.places = if colleagues.contains(number) { share } else { 0 };
        }
        self.own.places = free - share * colleagues.len() as u64;
    }
}
