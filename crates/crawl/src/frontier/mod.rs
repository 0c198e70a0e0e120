//! The addresses that a crawl has met, and who is working on which.
//!
//! A worker uses it only through `sync`: one transaction that takes its finished tasks, with their lines
//! and links, and leases it more. A line is stored only by the worker that still holds the lease, in the transaction
//! that ends the lease, so no crash can lose or repeat one. A lease is also one of its host's request slots.
//!
//! Syncs run side by side, each locking only the hosts that it works on. The little that concerns the whole crawl is
//! left to a sync that has the crawl to itself: see [`ledger`].

mod addresses;
mod claim;
mod controls;
mod finish;
mod hosts;
mod leases;
mod ledger;
mod lines;
mod offer;
mod open;
mod read;
mod refill;
mod task;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

pub(crate) use controls::Control;
use hosts::Host;
use leases::Lease;
pub(crate) use ledger::CrawlState;
use ledger::Worker;
pub(crate) use open::{PreviousRun, running_crawls};
pub(crate) use read::for_each_line;
pub(crate) use task::{Finished, Kind, Link, Outcome, Task, Validators, Visited};

use crate::robots::Robots;
use crate::store::{Database, Lock, Waker, values};
use crate::{Error, Line, Plan};

/// The longest that a worker goes without a sync.
const HEARTBEAT_MS: i64 = 500;

/// One worker's handle on one crawl.
pub(crate) struct Frontier {
    db: Box<dyn Database>,
    crawl: i64,
    /// This worker's number, once it has one.
    worker: Option<i64>,
    /// The worker that started the crawl, and whose leaving pauses it.
    is_owner: bool,
    /// Whether other processes can work on the crawl.
    pub is_shared: bool,
    /// Whether the store outlasts the run.
    pub is_kept: bool,
    pub plan: Plan,
    plan_text: String,
    offered: offer::Offered,
    /// By origin, with the time at which each was read.
    robots: HashMap<String, (i64, Robots)>,
    /// Lets tests move time on.
    clock_offset: i64,

    // The rest is as of the last sync.
    lock: Lock,
    /// The store's time.
    now: i64,
    pub crawl_state: CrawlState,
    /// The other workers, by number.
    others: BTreeMap<i64, Worker>,
    own: Worker,
    leases: Vec<Lease>,
    /// The hosts that the sync has locked, by origin.
    hosts: BTreeMap<String, Host>,
    /// The lines that it made, which the output need not read back.
    own_lines: Vec<(i64, Line)>,
}

/// A worker's side of a sync.
#[derive(Clone, Copy, Default)]
pub(crate) struct SyncRequest<'a> {
    pub finished: &'a [Finished],
    /// The keys of the tasks that it is still working on. Any other lease of its own is given back.
    pub holding: &'a [i64],
    /// How many more tasks it wants.
    pub capacity: usize,
    /// This is its last sync.
    pub leaving: bool,
}

/// The frontier's side of a sync.
#[derive(Debug, Default)]
pub(crate) struct SyncResponse {
    pub tasks: Vec<Task>,
    /// There will be no more.
    pub over: bool,
    /// When to come back, unless a task ends or another worker calls before that.
    pub wait_ms: i64,
    /// Something is due that only a sync under the exclusive lock may do.
    needs_exclusive: bool,
}

impl SyncResponse {
    fn over() -> Self {
        Self { over: true, wait_ms: HEARTBEAT_MS, ..Self::default() }
    }
}

impl Frontier {
    /// Takes a worker's finished tasks and leases it more. After an error it can be repeated with the same request.
    pub fn sync(&mut self, request: &SyncRequest) -> Result<SyncResponse, Error> {
        self.own_lines.clear();
        let is_routine = self.is_shared && !request.leaving && !request.finished.iter().any(Finished::changes_crawl);
        let lock = if is_routine { Lock::Shared } else { Lock::Exclusive };
        let mut first = self.transaction(|this| this.exchange(request, lock))?;
        if !first.needs_exclusive {
            return Ok(first);
        }
        let holding: Vec<_> = request.holding.iter().copied().chain(first.tasks.iter().map(|task| task.key)).collect();
        let capacity = request.capacity - first.tasks.len();
        let rest = SyncRequest { finished: &[], holding: &holding, capacity, leaving: false };
        let mut second = self.transaction(|this| this.exchange(&rest, Lock::Exclusive))?;
        first.tasks.append(&mut second.tasks);
        Ok(SyncResponse { tasks: first.tasks, ..second })
    }

    /// Has `waker` called when another process leaves work that this one may take.
    pub fn listen(&mut self, waker: Waker) {
        self.db.listen(waker);
    }

    fn exchange(&mut self, request: &SyncRequest, lock: Lock) -> Result<SyncResponse, Error> {
        let was_running = self.read_crawl(lock)?;
        if self.worker.is_none() && lock == Lock::Shared {
            return Ok(SyncResponse { needs_exclusive: true, ..SyncResponse::default() });
        }
        let is_wanted = was_running || self.is_owner;
        if lock == Lock::Exclusive {
            self.enrol();
            self.retire_silent_workers()?;
        }
        self.read_leases()?;
        self.hand_in(request)?;
        let mut response = SyncResponse::over();
        if is_wanted && !request.leaving {
            response = self.claim(request.capacity)?;
        }
        self.save_hosts()?;
        self.save_own()?;
        if lock == Lock::Exclusive {
            let running = !response.over || (is_wanted && request.leaving && !self.is_owner);
            if request.leaving {
                self.retire_self()?;
            }
            self.save_crawl(running)?;
            if running != was_running || request.leaving {
                self.db.notify()?;
            }
        }
        Ok(response)
    }

    fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let before = (self.worker, self.crawl_state.clone(), self.others.clone(), self.own.clone());
        let result = self.db.begin().and_then(|()| work(self)).and_then(|done| self.db.commit().map(|()| done));
        self.hosts.clear();
        if result.is_err() {
            self.db.rollback();
            (self.worker, self.crawl_state, self.others, self.own) = before;
            self.offered.clear();
            self.own_lines.clear();
        }
        result
    }

    fn write_notes<'a>(&mut self, kind: &str, notes: impl IntoIterator<Item = (i64, &'a str)>) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_notes {rows} ON CONFLICT (crawl, kind, key) DO UPDATE SET note = excluded.note";
        let rows = notes.into_iter().map(|(key, note)| values![self.crawl, kind, key, note]).collect();
        self.db.insert(sql, rows).map(drop)
    }

    fn note(&mut self, kind: &str, key: i64) -> Result<String, Error> {
        let sql = "SELECT note FROM webrain_notes WHERE crawl = $1 AND kind = $2 AND key = $3";
        Ok(self.db.run(sql, values![self.crawl, kind, key])?.pop().map(|row| row.into_text(0)).unwrap_or_default())
    }

    /// Adds a warning to the summary. The same words are said once.
    fn warn(&mut self, warning: &str) -> Result<(), Error> {
        self.write_notes("warning", [(crate::address::digest(&[warning]), warning)])
    }
}
