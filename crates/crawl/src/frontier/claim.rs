//! Choosing the next tasks: within the page limit, each host's slots and pace, and its robots.txt.

use std::sync::Arc;

use super::addresses::{Address, state};
use super::hosts::{Host, server_of};
use super::leases::{Lease, NO_WORKER};
use super::{Frontier, HEARTBEAT_MS, Kind, SyncResponse, Task};
use crate::report::Skip;
use crate::robots::{AGENT, Robots};
use crate::store::{Lock, values};
use crate::{Error, Strategy, address};

/// How far ahead a request is scheduled. Workers come back sooner than this, so a throttled host is never left idle.
const HORIZON_MS: i64 = 100;
/// How soon a worker asks again for a task that it could not have yet.
const MIN_WAIT_MS: i64 = 50;
/// RFC 9309 lets a robots.txt be kept for a day.
const ROBOTS_TTL_MS: i64 = 24 * 60 * 60 * 1000;
const MAX_CACHED_ROBOTS: usize = 256;
/// How long a breadth-first crawl waits for a slow page before going two levels below it.
const LEVEL_WAIT_MS: i64 = 5_000;

impl Frontier {
    /// Leases up to `capacity` tasks, or finds that the crawl is over.
    pub(super) fn claim(&mut self, capacity: usize) -> Result<SyncResponse, Error> {
        let is_exclusive = self.lock == Lock::Exclusive;
        let mut hosts = self.hosts_with_work(capacity + self.leases.len() + 1)?;
        while is_exclusive && hosts.is_empty() && self.leases.is_empty() && !self.is_full() && self.refill()? {
            hosts = self.hosts_with_work(capacity + 1)?;
        }
        if self.is_full() || (hosts.is_empty() && self.leases.is_empty()) {
            return Ok(SyncResponse { needs_exclusive: !is_exclusive, ..SyncResponse::over() });
        }
        if is_exclusive {
            self.share_places();
        }
        // A page that is asked for again has its place already.
        let places = if self.crawl_state.is_rechecking { u64::MAX } else { self.own.places };
        let tasks = self.claim_from_hosts(&hosts, (capacity as u64).min(places) as usize)?;
        if !self.crawl_state.is_rechecking {
            self.own.places -= tasks.len() as u64;
        }

        let hosts: Vec<_> = hosts.iter().map(|host| self.hosts.get(&host.origin).unwrap_or(host)).collect();
        let hosts: Vec<_> = hosts.into_iter().filter(|host| host.has_work()).collect();
        let turns =
            hosts.iter().filter(|host| self.own_free_slots(host) > 0).map(|host| host.throttle.due - HORIZON_MS);
        let retries = self.leases.iter().filter(|lease| lease.worker == NO_WORKER).map(|lease| lease.expires);
        let next_turn = turns.chain(retries).min();
        let has_room = tasks.len() < capacity;
        let lacks_places = has_room && tasks.len() as u64 == places && self.free_places() > 0 && !hosts.is_empty();
        let has_spare_work = hosts.iter().any(|host| self.free_slots(host) > 0);
        self.own.is_idle = has_room && next_turn.is_none();
        if has_spare_work && self.colleagues().any(|(_, worker)| worker.is_idle) {
            self.db.notify()?;
        }
        // With nothing open, no finished task will bring this worker back.
        let next_turn = if self.leases.is_empty() { next_turn.or(Some(self.now)) } else { next_turn };
        Ok(SyncResponse {
            tasks,
            over: false,
            wait_ms: next_turn.map_or(HEARTBEAT_MS, |turn| (turn - self.now).clamp(MIN_WAIT_MS, HEARTBEAT_MS)),
            needs_exclusive: !is_exclusive && (lacks_places || self.has_silent_worker()),
        })
    }

    fn is_full(&self) -> bool {
        self.lines_left() == 0 && !self.crawl_state.is_rechecking
    }

    fn claim_from_hosts(&mut self, hosts: &[Host], capacity: usize) -> Result<Vec<Task>, Error> {
        // No more hosts are locked than can fill the capacity, so that the rest are free for other workers.
        let (mut chosen, mut offered) = (Vec::new(), 0);
        for host in hosts {
            let starts = self.available_starts(host);
            if starts > 0 && (offered < capacity || !self.has_rivals()) {
                chosen.push(host.origin.as_str());
                offered += starts;
            }
        }
        if self.has_rivals() && self.try_lock_hosts(chosen.iter().copied())? {
            // Their last holders may have taken leases since these were read.
            self.read_leases()?;
        }
        let (mut tasks, held) = (Vec::new(), self.leases.len());
        for origin in chosen {
            if tasks.len() == capacity {
                break;
            } else if !self.has_rivals() {
                self.lock_hosts([origin])?;
            }
            let Some(host) = self.hosts.get(origin).filter(|_| self.hosts.contains_key(&server_of(origin))) else {
                continue;
            };
            let mut host = host.clone();
            let room = self.available_starts(&host).min(capacity - tasks.len());
            if room > 0 && host.has_work() {
                tasks.extend(self.claim_from(&mut host, room)?);
                *self.host(origin) = host;
            }
        }
        self.save_leases(held)?;
        Ok(tasks)
    }

    fn claim_from(&mut self, host: &mut Host, capacity: usize) -> Result<Vec<Task>, Error> {
        let rules_key = address::digest(&["robots", &host.origin]);
        let unread = host.read_at + ROBOTS_TTL_MS < self.now;
        if self.leases.iter().any(|lease| lease.key == rules_key) {
            return Ok(Vec::new());
        }
        let sql = "SELECT * FROM webrain_addresses \
                   WHERE crawl = $1 AND origin = $2 AND state = 'queued' ORDER BY rank, serial LIMIT $3";
        let (mut tasks, mut blocked) = (Vec::<Task>::new(), false);
        // The place in `tasks` of each kept page, and the number of its line.
        let mut kept = Vec::new();
        // A few rounds get past addresses that robots.txt forbids, without keeping the lock for a long run of them.
        for round in 0..4 {
            let wanted = (capacity - tasks.len()) << (2 * round);
            // One more tells now whether the host is drained, which would otherwise cost its delay to learn.
            let rows = self.db.run(sql, values![self.crawl, &*host.origin, wanted as i64 + 1])?;
            let (mut leased, mut forbidden) = (Vec::new(), Vec::new());
            for row in &rows {
                let address = Address::of(row);
                let (line, mut task) = (address.line, self.task_of(address, host)?);
                blocked = tasks.len() == capacity || self.is_ahead(&task);
                if blocked {
                    break;
                } else if unread {
                    let url = task.url.join("/robots.txt").map_err(|error| Error::Damaged(error.to_string()))?;
                    let (kind, attempts) = (Kind::Robots, host.attempts);
                    task = Task { key: rules_key, url, kind, hops: 0, attempts, is_last_try: false, ..task };
                } else if self.rules(host, rules_key)?.allows(&task.url) {
                    leased.push(task.key);
                    kept.extend(task.is_kept.then_some((tasks.len(), line)));
                } else {
                    forbidden.push(task.key);
                    continue;
                }
                task.wait_ms = host.throttle.schedule(self.now) - self.now;
                let (origin, worker, since) = (host.origin.clone(), self.number(), self.now);
                self.leases.push(Lease { key: task.key, origin, depth: task.depth, worker, since, expires: 0 });
                tasks.push(task);
                if unread {
                    blocked = true;
                    break;
                }
            }
            self.own.tally.dequeued += (leased.len() + forbidden.len()) as u64;
            self.set_states(state::LEASED, leased)?;
            self.set_states(Skip::Robots.name(), forbidden)?;
            host.is_waiting = blocked || rows.len() > wanted;
            if blocked || !host.is_waiting || tasks.len() == capacity {
                break;
            }
        }
        let mut lines = self.lines_numbered(kept.iter().map(|(_, line)| *line).collect())?;
        for (at, line) in kept {
            tasks[at].kept = lines.remove(&line).map(Arc::new);
        }
        Ok(tasks)
    }

    fn task_of(&self, address: Address, host: &Host) -> Result<Task, Error> {
        Ok(Task {
            key: address.key,
            url: address.url.parse().map_err(|error| Error::Damaged(format!("{error}")))?,
            kind: address.kind,
            source: address.source,
            depth: address.depth,
            hops: address.hops,
            attempts: address.attempts,
            is_last_try: address.is_last_try,
            is_kept: self.is_old(address.line),
            kept: None,
            validators: serde_json::from_str(&address.validators).ok(),
            witness: host.health.witness.clone(),
            host_answers_others: host.health.answers_others(address.key, address.attempts),
            wait_ms: 0,
            delay_ms: host.throttle.delay,
        })
    }

    /// How many requests this worker may start at a host now.
    fn available_starts(&self, host: &Host) -> usize {
        self.own_free_slots(host).min(host.throttle.available_starts(self.now, self.now + HORIZON_MS))
    }

    /// The open requests at a host's server, over http and https.
    fn open_at<'a>(&'a self, host: &'a Host) -> impl Iterator<Item = &'a Lease> {
        let name = host.origin.split_once(':').unwrap_or_default().1;
        self.leases.iter().filter(move |lease| lease.worker != NO_WORKER && lease.origin.ends_with(name))
    }

    fn free_slots(&self, host: &Host) -> usize {
        host.throttle.slots(self.plan.concurrency).saturating_sub(self.open_at(host).count())
    }

    /// A worker fills its slots in the sync that frees them, so without shares the first would keep them all.
    fn own_free_slots(&self, host: &Host) -> usize {
        let (slots, me) = (host.throttle.slots(self.plan.concurrency), self.number());
        let (workers, place) = (self.colleagues().count() + 1, self.colleagues().filter(|(it, _)| *it < me).count());
        let share = (slots / workers + usize::from(place < slots % workers)).max(1);
        let mine = self.open_at(host).filter(|lease| lease.worker == me).count();
        self.free_slots(host).min(share.saturating_sub(mine))
    }

    /// Whether an open page could still turn out to be a shorter way to this one. A refresh knows the ways already.
    fn is_ahead(&self, task: &Task) -> bool {
        self.plan.subject.strategy == Strategy::Bfs
            && !task.is_kept
            && self.leases.iter().any(|lease| lease.depth + 1 < task.depth && lease.since + LEVEL_WAIT_MS > self.now)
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
}
