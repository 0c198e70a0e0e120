//! Choosing the next tasks: within the page limit, each host's slots and pace, and its robots.txt.

use url::Url;

use super::offer::Offer;
use super::task::source_of;
use super::{Frontier, Kind, LEASE_MS, Lease, Link, NO_WORKER, Task, state};
use crate::report::Skip;
use crate::robots::{AGENT, Robots};
use crate::store::{Row, values};
use crate::throttle::Throttle;
use crate::{Error, Strategy, address, to_json};

/// How far ahead a request is scheduled. Workers come back sooner than this, so a throttled host is never left idle.
const HORIZON_MS: i64 = 100;
/// RFC 9309 lets a robots.txt be kept for a day.
const ROBOTS_TTL_MS: i64 = 24 * 60 * 60 * 1000;
const MAX_CACHED_ROBOTS: usize = 256;
/// How long a breadth-first crawl waits for a slow page before going two levels below it.
const LEVEL_WAIT_MS: i64 = 5_000;

/// A host that has addresses in the queue.
struct Host {
    origin: String,
    throttle: Throttle,
    read_at: i64,
    attempts: i64,
}

impl Frontier {
    /// Leases up to `capacity` tasks, or gives `None` when the crawl is over.
    pub(super) fn claim(&mut self, capacity: usize, leases: &mut Vec<Lease>) -> Result<Option<Vec<Task>>, Error> {
        let left = self.plan.max_pages.saturating_sub(self.crawl_state.counts.pages);
        // Every lease may become a line, so it holds a place under the limit.
        let capacity = capacity.min(usize::try_from(left).unwrap_or(usize::MAX).saturating_sub(leases.len()));
        let sql = "SELECT origin, throttle, read_at, attempts FROM webrain_hosts \
                   WHERE crawl = $1 AND waiting = 1 AND closed = '' ORDER BY due LIMIT $2";
        let hosts = self.db.run(sql, values![self.crawl, (capacity + leases.len() + 1) as i64])?;
        if left == 0 || hosts.is_empty() && leases.is_empty() && !self.refill()? {
            return Ok(None);
        }
        let (mut tasks, held) = (Vec::new(), leases.len());
        for row in hosts {
            let host =
                Host { origin: row.text(0).into(), throttle: row.json(1)?, read_at: row.int(2), attempts: row.int(3) };
            tasks.extend(self.claim_from(host, capacity - tasks.len(), leases)?);
        }
        self.write_leases(&leases[held..])?;
        Ok(Some(tasks))
    }

    fn claim_from(&mut self, mut host: Host, capacity: usize, leases: &mut Vec<Lease>) -> Result<Vec<Task>, Error> {
        let rules_key = address::digest(&["robots", &host.origin]);
        let unread = host.read_at + ROBOTS_TTL_MS < self.now;
        let capacity = capacity
            .min(self.free_slots(&host, leases))
            .min(host.throttle.available_starts(self.now, self.now + HORIZON_MS));
        if capacity == 0 || leases.iter().any(|lease| lease.key == rules_key) {
            return Ok(Vec::new());
        }
        let sql = "SELECT key, url, kind, source, depth, hops, attempts FROM webrain_addresses \
                   WHERE crawl = $1 AND origin = $2 AND state = 'queued' ORDER BY rank, serial LIMIT $3";
        let (mut tasks, mut drained, mut blocked) = (Vec::new(), false, false);
        // A few rounds get past addresses that robots.txt forbids, without keeping the lock for a long run of them.
        for round in 0..4 {
            let wanted = (capacity - tasks.len()) << (2 * round);
            // One more tells now whether the host is drained, which would otherwise cost its delay to learn.
            let rows = self.db.run(sql, values![self.crawl, &*host.origin, wanted as i64 + 1])?;
            let mut states = Vec::new();
            for row in &rows {
                let mut task = task_of(row)?;
                blocked = tasks.len() == capacity || self.is_ahead(&task, leases);
                if blocked {
                    break;
                } else if unread {
                    let mut url = task.url.clone();
                    url.set_path("/robots.txt");
                    url.set_query(None);
                    task = Task { key: rules_key, url, kind: Kind::Robots, hops: 0, attempts: host.attempts, ..task };
                } else if self.rules(&host, rules_key)?.allows(&task.url) {
                    states.push((task.key, state::LEASED));
                } else {
                    states.push((task.key, Skip::Robots.name()));
                    continue;
                }
                task.wait_ms = host.throttle.schedule(self.now) - self.now;
                let (origin, since, expires) = (host.origin.clone(), self.now, self.now + LEASE_MS);
                leases.push(Lease { key: task.key, origin, depth: task.depth, worker: self.worker, since, expires });
                tasks.push(task);
                if unread {
                    blocked = true;
                    break;
                }
            }
            self.crawl_state.counts.queued = self.crawl_state.counts.queued.saturating_sub(states.len() as u64);
            self.set_states(states.into_iter())?;
            drained = !blocked && rows.len() <= wanted;
            if blocked || drained || tasks.len() == capacity {
                break;
            }
        }
        let sql = "UPDATE webrain_hosts SET waiting = $3, due = $4, throttle = $5 WHERE crawl = $1 AND origin = $2";
        self.db.run(
            sql,
            values![self.crawl, host.origin, i64::from(!drained), host.throttle.due, to_json(&host.throttle)],
        )?;
        Ok(tasks)
    }

    /// How many more requests this worker may open at a host.
    fn free_slots(&self, host: &Host, leases: &[Lease]) -> usize {
        // One server answers both http and https.
        let name = host.origin.split_once(':').unwrap_or_default().1;
        let open = leases.iter().filter(|lease| lease.worker != NO_WORKER && lease.origin.ends_with(name));
        let slots = host.throttle.slots(self.plan.concurrency);
        // A worker fills its slots in the sync that frees them, so without shares the first would keep them all.
        let (workers, place) = (self.crawl_state.workers.len(), self.crawl_state.workers.range(..self.worker).count());
        let share = (slots / workers + usize::from(place < slots % workers)).max(1);
        let mine = open.clone().filter(|lease| lease.worker == self.worker).count();
        slots.saturating_sub(open.count()).min(share.saturating_sub(mine))
    }

    /// Whether an open page could still turn out to be a shorter way to this one.
    fn is_ahead(&self, task: &Task, leases: &[Lease]) -> bool {
        self.plan.subject.strategy == Strategy::Bfs
            && leases.iter().any(|lease| lease.depth + 1 < task.depth && lease.since + LEVEL_WAIT_MS > self.now)
    }

    fn rules(&mut self, host: &Host, key: i64) -> Result<&Robots, Error> {
        if self.robots.get(&host.origin).is_none_or(|(read_at, _)| *read_at != host.read_at) {
            if self.robots.len() >= MAX_CACHED_ROBOTS {
                self.robots.clear();
            }
            let rules = Robots::parse(&self.note("robots", key)?, AGENT);
            self.robots.insert(host.origin.clone(), (host.read_at, rules));
        }
        Ok(&self.robots[&host.origin].1)
    }

    /// With nothing queued or open, looks for more to do, and says whether there may be any.
    fn refill(&mut self) -> Result<bool, Error> {
        Ok(self.crawl_state.hit_max_depth && self.follow_nearer_pages()? || self.release_sitemaps()?)
    }

    /// Offers again the links of pages that were crawled at a greater depth than they turned out to have.
    fn follow_nearer_pages(&mut self) -> Result<bool, Error> {
        // The nearest first, so that no page is gone through twice.
        let sql =
            "SELECT key, depth FROM webrain_addresses WHERE crawl = $1 AND state = 'nearer' ORDER BY depth LIMIT 100";
        let mut pages = self.db.run(sql, values![self.crawl])?;
        let Some(depth) = pages.first().map(|page| page.int(1)) else { return Ok(false) };
        pages.retain(|page| page.int(1) == depth);
        self.set_states(pages.iter().map(|page| (page.int(0), state::DONE)))?;
        let mut links = Vec::new();
        for page in pages {
            let kept: Vec<(Url, i64, i64)> =
                serde_json::from_str(&self.note("links", page.int(0))?).unwrap_or_default();
            let link = |(url, source, score)| Link { score, ..Link::new(url, Kind::Page, source_of(source)) };
            links.extend(kept.into_iter().map(link));
        }
        self.offer(links.iter().map(|link| Offer::at(depth + 1, link)).collect())?;
        Ok(true)
    }

    /// Queues a few sitemaps. Leaving them until now spares a small crawl of a large site from reading them all.
    fn release_sitemaps(&mut self) -> Result<bool, Error> {
        let sql =
            "SELECT key, origin FROM webrain_addresses WHERE crawl = $1 AND state = 'deferred' ORDER BY serial LIMIT 2";
        let sitemaps = self.db.run(sql, values![self.crawl])?;
        self.set_states(sitemaps.iter().map(|row| (row.int(0), state::QUEUED)))?;
        self.crawl_state.counts.queued += sitemaps.len() as u64;
        self.mark_hosts_waiting(sitemaps.iter().map(|row| row.text(1)))?;
        Ok(!sitemaps.is_empty())
    }
}

fn task_of(row: &Row) -> Result<Task, Error> {
    Ok(Task {
        key: row.int(0),
        url: row.text(1).parse().map_err(|error| Error::Damaged(format!("{error}")))?,
        kind: Kind::named(row.text(2)),
        source: source_of(row.int(3)),
        depth: row.int(4),
        hops: row.int(5),
        attempts: row.int(6),
        wait_ms: 0,
    })
}
