//! The addresses that a crawl has met, and who is working on which.
//!
//! A worker uses it only through `sync`: one transaction that takes its finished tasks, with their lines
//! and links, and leases it more. A line is stored only by the worker that still holds the lease, in the transaction
//! that ends the lease, so no crash can lose or repeat one. A lease is also one of its host's request slots.

mod claim;
mod finish;
mod offer;
mod open;
mod read;
mod task;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

pub(crate) use open::{PreviousRun, running_crawls};
pub(crate) use task::{Finished, Kind, Line, Link, Outcome, Task, Verdict};

use crate::robots::Robots;
use crate::store::{Database, values};
use crate::{Counts, Error, Plan, to_json};

/// How long a lease outlasts its worker.
const LEASE_MS: i64 = 10_000;
/// How long a silent worker keeps its share of each host's slots.
const WORKER_TIMEOUT_MS: i64 = 2_000;
/// The holder of the leases on addresses that wait to be tried again.
const NO_WORKER: i64 = 0;

/// The states of an address, besides the reasons for skipping it.
mod state {
    pub const QUEUED: &str = "queued";
    pub const LEASED: &str = "leased";
    pub const DONE: &str = "done";
    pub const REDIRECTED: &str = "redirected";
    /// A sitemap that is read once links lead to nothing new.
    pub const DEFERRED: &str = "deferred";
    /// Done, and since found fewer hops from the start, which may bring its links within the depth limit.
    pub const NEARER: &str = "nearer";
}

/// One worker's handle on one crawl.
pub(crate) struct Frontier {
    db: Box<dyn Database>,
    crawl: i64,
    worker: i64,
    /// The worker that started the crawl, and whose leaving pauses it.
    is_owner: bool,
    pub plan: Plan,
    plan_text: String,
    /// As of the last sync.
    pub crawl_state: CrawlState,
    offered: offer::Offered,
    /// By origin, with the time at which each was read.
    robots: HashMap<String, (i64, Robots)>,
    /// The store's time during a sync.
    now: i64,
    /// Lets tests move time on.
    clock_offset: i64,
}

/// What a crawl counts and remembers as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CrawlState {
    pub counts: Counts,
    /// The site that the first page redirected to.
    #[serde(rename = "home")]
    pub moved_to: String,
    /// Tells the crawl from one with the same plan that it replaced.
    #[serde(rename = "edition")]
    generation: u32,
    /// Numbers the addresses in the order in which they were met.
    serial: i64,
    sitemaps: u64,
    /// Some address was too deep.
    #[serde(rename = "cut")]
    hit_max_depth: bool,
    /// When each worker was last heard from.
    workers: BTreeMap<i64, i64>,
}

/// A worker's side of a sync.
#[derive(Default)]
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
#[derive(Debug)]
pub(crate) struct SyncResponse {
    pub tasks: Vec<Task>,
    /// There will be no more.
    pub over: bool,
}

#[derive(Clone, Debug)]
struct Lease {
    key: i64,
    origin: String,
    depth: i64,
    worker: i64,
    since: i64,
    expires: i64,
}

impl Frontier {
    /// Takes a worker's finished tasks and leases it more. After an error it can be repeated with the same request.
    pub fn sync(&mut self, turn: &SyncRequest) -> Result<SyncResponse, Error> {
        self.transaction(|this| {
            let wanted = this.lock()? || this.is_owner;
            let mut leases = this.leases()?;
            this.finish(turn.finished, &mut leases)?;
            this.renew_leases(turn.holding, &mut leases)?;
            let claim = if wanted && !turn.leaving { this.claim(turn.capacity, &mut leases)? } else { None };
            let running = claim.is_some() || wanted && turn.leaving && !this.is_owner;
            if turn.leaving {
                this.crawl_state.workers.remove(&this.worker);
            }
            this.save(running)?;
            Ok(SyncResponse { over: claim.is_none(), tasks: claim.unwrap_or_default() })
        })
    }

    fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let before = self.crawl_state.clone();
        let result = self.db.begin().and_then(|()| work(self)).and_then(|done| self.db.commit().map(|()| done));
        if result.is_err() {
            self.db.rollback();
            self.crawl_state = before;
            self.offered.clear();
        }
        result
    }

    /// Waits for the crawl's row, reads it, and says whether the crawl is running.
    fn lock(&mut self) -> Result<bool, Error> {
        let sql = "UPDATE webrain_crawls SET running = running WHERE crawl = $1 RETURNING plan, ledger, running";
        let row = self.db.run(sql, values![self.crawl])?.pop().ok_or(Error::Gone)?;
        if row.text(0) != self.plan_text {
            let plan: Plan = row.json(0)?;
            // This worker's client and browser follow the policy that it joined under, so it has to join again.
            if plan.policy != self.plan.policy {
                return Err(Error::Gone);
            }
            self.plan = plan;
            self.plan_text = row.text(0).to_owned();
        }
        if std::mem::replace(&mut self.crawl_state, row.json(1)?).generation != self.crawl_state.generation {
            self.offered.clear();
        }
        self.now = self.db.now()? + self.clock_offset;
        self.crawl_state.workers.retain(|_, heard| *heard + WORKER_TIMEOUT_MS > self.now);
        self.crawl_state.workers.insert(self.worker, self.now);
        Ok(row.int(2) == 1)
    }

    fn save(&mut self, running: bool) -> Result<(), Error> {
        let sql = "UPDATE webrain_crawls SET ledger = $2, running = $3 WHERE crawl = $1";
        self.db.run(sql, values![self.crawl, to_json(&self.crawl_state), i64::from(running)]).map(drop)
    }

    fn leases(&mut self) -> Result<Vec<Lease>, Error> {
        let sql = "SELECT key, origin, depth, worker, since, expires FROM webrain_leases WHERE crawl = $1";
        let leases = self.db.run(sql, values![self.crawl])?.into_iter().map(|row| Lease {
            key: row.int(0),
            origin: row.text(1).to_owned(),
            depth: row.int(2),
            worker: row.int(3),
            since: row.int(4),
            expires: row.int(5),
        });
        Ok(leases.collect())
    }

    fn write_leases(&mut self, leases: &[Lease]) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_leases VALUES ($1, $2, $3, $4, $5, $6, $7) \
                   ON CONFLICT (crawl, key) DO UPDATE SET expires = excluded.expires";
        let rows =
            leases.iter().map(|it| values![self.crawl, it.key, &*it.origin, it.depth, it.worker, it.since, it.expires]);
        self.db.each(sql, &rows.collect::<Vec<_>>()).map(drop)
    }

    fn end_leases(&mut self, keys: impl Iterator<Item = i64>) -> Result<(), Error> {
        let rows: Vec<_> = keys.map(|key| values![self.crawl, key]).collect();
        self.db.each("DELETE FROM webrain_leases WHERE crawl = $1 AND key = $2", &rows).map(drop)
    }

    /// Renews this worker's leases, and queues again what is due for a retry or was left by its worker.
    fn renew_leases(&mut self, holding: &[i64], leases: &mut Vec<Lease>) -> Result<(), Error> {
        let (me, now) = (self.worker, self.now);
        let is_over =
            |lease: &mut Lease| if lease.worker == me { !holding.contains(&lease.key) } else { lease.expires <= now };
        let ended: Vec<_> = leases.extract_if(.., is_over).collect();
        self.end_leases(ended.iter().map(|lease| lease.key))?;
        let sql = "UPDATE webrain_addresses SET state = 'queued' WHERE crawl = $1 AND key = $2 RETURNING key";
        let rows: Vec<_> = ended.iter().map(|lease| values![self.crawl, lease.key]).collect();
        self.crawl_state.counts.queued += self.db.each(sql, &rows)?.iter().flatten().count() as u64;
        self.mark_hosts_waiting(ended.iter().map(|lease| lease.origin.as_str()))?;
        let aging = leases.iter().filter(|lease| lease.worker == me && lease.expires - now < LEASE_MS * 4 / 5);
        self.write_leases(&aging.map(|lease| Lease { expires: now + LEASE_MS, ..lease.clone() }).collect::<Vec<_>>())
    }

    fn set_states(&mut self, states: impl Iterator<Item = (i64, &'static str)>) -> Result<(), Error> {
        let rows: Vec<_> = states.map(|(key, state)| values![self.crawl, key, state]).collect();
        self.db.each("UPDATE webrain_addresses SET state = $3 WHERE crawl = $1 AND key = $2", &rows).map(drop)
    }

    fn write_notes<'a>(&mut self, kind: &str, notes: impl Iterator<Item = (i64, &'a str)>) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_notes VALUES ($1, $2, $3, $4) \
                   ON CONFLICT (crawl, kind, key) DO UPDATE SET note = excluded.note";
        let rows: Vec<_> = notes.map(|(key, note)| values![self.crawl, kind, key, note]).collect();
        self.db.each(sql, &rows).map(drop)
    }

    fn note(&mut self, kind: &str, key: i64) -> Result<String, Error> {
        let sql = "SELECT note FROM webrain_notes WHERE crawl = $1 AND kind = $2 AND key = $3";
        Ok(self.db.run(sql, values![self.crawl, kind, key])?.pop().map(|row| row.into_text(0)).unwrap_or_default())
    }

    /// Adds a warning to the summary. The same words are said once.
    fn warn(&mut self, warning: &str) -> Result<(), Error> {
        self.write_notes("warning", [(crate::address::digest(&[warning]), warning)].into_iter())
    }
}
