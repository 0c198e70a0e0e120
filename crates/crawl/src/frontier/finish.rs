//! Recording finished tasks: their lines, their links, and what they showed of their hosts.

use std::collections::{BTreeMap, BTreeSet};

use url::Position;

use super::addresses::{Address, state};
use super::leases::{Lease, NO_WORKER};
use super::offer::Offer;
use super::task::source_code;
use super::{Finished, Frontier, Kind, Link, Outcome, SyncRequest};
use crate::report::Skip;
use crate::robots::{AGENT, Robots};
use crate::store::values;
use crate::throttle::Signal;
use crate::{Error, address, to_json, traps};

/// A longer `Crawl-delay` is neither waited out nor broken: the host is left alone.
const MAX_DELAY_MS: i64 = 300_000;

/// What a page's fingerprints show.
#[derive(Clone, Copy, Default)]
struct Seen {
    duplicate: bool,
    empty_calendar: bool,
}

impl Frontier {
    /// Ends the leases that are over. Finished tasks are recorded, and the addresses of the others are queued again.
    pub(super) fn hand_in(&mut self, request: &SyncRequest) -> Result<(), Error> {
        self.lock_hosts_of(request)?;
        let (mut finished, mut unfinished) = (Vec::new(), self.end_leases(request.holding)?);
        let mut addresses = self.load_addresses(unfinished.iter().map(|lease| lease.key))?;
        for done in request.finished {
            // Without its lease a task is now another worker's, or was recorded by a sync whose answer got lost.
            let is_its_lease = |lease: &Lease| lease.key == done.task.key && lease.worker == self.number();
            if let Some(at) = unfinished.iter().position(is_its_lease) {
                finished.push((done, unfinished.swap_remove(at)));
            }
        }
        for lease in unfinished {
            // The request for a robots.txt has no address.
            if let Some(address) = addresses.get_mut(&lease.key) {
                self.enqueue(address);
            }
        }

        let seen = self.mark(finished.iter().map(|(done, _)| *done))?;
        let old_lines = finished.iter().filter_map(|(done, _)| addresses.get(&done.task.key)).map(|it| it.line);
        let mut lines = self.begin_lines(old_lines.collect())?;
        let (mut offers, mut notes, held) = (Vec::new(), Vec::new(), self.leases.len());
        for ((done, lease), seen) in finished.into_iter().zip(seen) {
            self.observe_host(done, &lease)?;
            let mut depth = done.task.depth;
            if let Some(address) = addresses.get_mut(&done.task.key) {
                // It may have fallen while the address was leased.
                depth = address.depth;
                self.record_line(&mut lines, address, &done.outcome, seen.duplicate)?;
                self.advance(address, &done.outcome);
            }
            match &done.outcome {
                Outcome::Retry { wait_ms, .. } => {
                    self.leases.push(Lease { worker: NO_WORKER, expires: self.now + wait_ms, ..lease });
                }
                Outcome::Listed(Some(warning)) => self.warn(warning)?,
                Outcome::Unlisted(Some(warning)) => self.write_notes("warning", [(done.task.key, warning.as_str())])?,
                Outcome::Redirect { .. } if depth == 0 && done.changes_crawl() => {
                    self.crawl_state.moved_to = address::site(&done.links[0].url).to_owned();
                }
                _ => {}
            }
            notes.extend(self.note_of(done, seen).map(|(kind, note)| (kind, done.task.key, note)));
            offers.extend(offers_of(done, depth, seen));
        }
        self.save_addresses(addresses.values())?;
        self.save_lines(lines)?;
        for wanted in ["links", "redirect"] {
            let notes = notes.iter().filter(|(kind, ..)| *kind == wanted);
            self.write_notes(wanted, notes.map(|(_, key, note)| (*key, note.as_str())))?;
        }
        self.save_leases(held)?;
        self.offer(offers)
    }

    /// Locks at once all the hosts that handing in will change. Taken one by one, two syncs could wait for each other.
    fn lock_hosts_of(&mut self, request: &SyncRequest) -> Result<(), Error> {
        let over = self.leases.iter().filter(|lease| self.is_over(lease, request.holding));
        let mut origins: BTreeSet<_> = over.map(|lease| lease.origin.clone()).collect();
        if self.has_rivals() {
            let offers = request.finished.iter().flat_map(|done| offers_of(done, done.task.depth, Seen::default()));
            let changing = offers.filter(|offer| offer.may_change_row() && self.is_news(offer));
            origins.extend(changing.map(|offer| offer.link.url[..Position::AfterPort].to_owned()));
        }
        self.lock_hosts(origins.iter().map(String::as_str))?;
        if self.has_rivals() && !origins.is_empty() { self.read_leases() } else { Ok(()) }
    }

    fn observe_host(&mut self, done: &Finished, lease: &Lease) -> Result<(), Error> {
        let (Finished { task, outcome, signal, .. }, origin) = (done, &lease.origin);
        let delay = if let Outcome::Rules(text) = outcome { self.keep_rules(origin, task.key, text)? } else { 0 };
        if let Signal::Busy(_) = signal {
            self.own.tally.counts.slowdowns += 1;
            self.warn(&format!("{origin} asked for fewer requests (429 or 503), and the crawl slowed down"))?;
        }
        self.own.tally.counts.retries += u64::from(matches!(outcome, Outcome::Retry { .. } | Outcome::Outage));
        let (now, concurrency) = (self.now, self.plan.concurrency);
        let host = self.host(origin);
        host.health.observe(*signal, task.key, lease.since, now);
        match outcome {
            Outcome::Rules(_) => {
                (host.read_at, host.attempts, host.throttle.delay) = (now, 0, delay);
                if delay > MAX_DELAY_MS {
                    host.closed = format!("its Crawl-delay is over the limit of {} s", MAX_DELAY_MS / 1000);
                }
            }
            Outcome::Retry { .. } if task.kind == Kind::Robots => host.attempts += 1,
            Outcome::Closed(why) => host.closed.clone_from(why),
            Outcome::Page(page) if page.record.error.is_none() => host.health.witness = Some(task.url.clone()),
            Outcome::Unchanged { .. } => host.health.witness = Some(task.url.clone()),
            // A last try is made only at a host that is up, so the failure is the address's own.
            Outcome::Page(_) | Outcome::Listed(_) | Outcome::Unlisted(_) if task.is_last_try => host.health.recover(),
            _ => {}
        }
        host.throttle.observe(*signal, now, concurrency);
        if let Some(why) = host.health.exhausted(now) {
            host.closed = why;
        }
        Ok(())
    }

    /// Stores a robots.txt for all workers, and gives its delay.
    fn keep_rules(&mut self, origin: &str, key: i64, text: &str) -> Result<i64, Error> {
        let text = if self.plan.subject.ignore_robots { "" } else { text };
        self.write_notes("robots", [(key, text)])?;
        let delay = Robots::parse(text, AGENT).delay.unwrap_or_default();
        let delay_ms = delay.as_millis().min(MAX_DELAY_MS as u128 + 1) as i64;
        if (1..=MAX_DELAY_MS).contains(&delay_ms) {
            self.warn(&format!("{origin} asks for a Crawl-delay of {} s, which set the pace", delay.as_secs_f64()))?;
        }
        Ok(delay_ms)
    }

    /// Counts the pages' fingerprints, and tells for each task what had been seen before it.
    fn mark<'a>(&mut self, finished: impl Iterator<Item = &'a Finished> + Clone) -> Result<Vec<Seen>, Error> {
        let mut added = BTreeMap::<i64, i64>::new();
        for (fingerprints, calendar) in finished.clone().map(|done| done.outcome.marks()) {
            fingerprints.iter().chain(&calendar).for_each(|&key| *added.entry(key).or_default() += 1);
        }
        let sql = "INSERT INTO webrain_marks {rows} \
                   ON CONFLICT (key, crawl) DO UPDATE SET seen = webrain_marks.seen + excluded.seen RETURNING key, seen";
        let rows = self.db.insert(sql, added.iter().map(|(&key, &count)| values![self.crawl, key, count]).collect())?;
        let mut counts: BTreeMap<_, _> = rows.iter().map(|row| (row.int(0), row.int(1) - added[&row.int(0)])).collect();
        let mut count = |key: i64| *counts.entry(key).and_modify(|count| *count += 1).or_insert(1);
        let seen = finished.map(|done| done.outcome.marks()).map(|(fingerprints, calendar)| Seen {
            duplicate: fingerprints.iter().map(|&key| count(key)).max() > Some(1),
            empty_calendar: calendar.map(&mut count) > Some(traps::MAX_EMPTY_DATES),
        });
        Ok(seen.collect())
    }

    /// Moves an address to its next state, unless its line has.
    fn advance(&mut self, address: &mut Address, outcome: &Outcome) {
        (address.attempts, address.is_last_try) = match outcome {
            Outcome::Retry { is_last, .. } => (address.attempts + 1, *is_last),
            _ => (0, false),
        };
        if address.state != state::LEASED {
            return;
        }
        match outcome {
            Outcome::Retry { .. } => {}
            Outcome::Redirect { .. } => address.set_state(state::REDIRECTED),
            Outcome::Unlisted(_) => address.set_state(state::FAILED),
            Outcome::Skipped(skip) => address.set_state(skip.name()),
            Outcome::Outage | Outcome::Closed(_) => self.enqueue(address),
            _ => address.set_state(state::DONE),
        }
    }

    /// What is worth keeping of where a task led, and the kind of that note.
    fn note_of(&self, done: &Finished, seen: Seen) -> Option<(&'static str, String)> {
        match &done.outcome {
            Outcome::Redirect { .. } => Some(("redirect", done.links.first()?.key.to_string())),
            // Kept in case a shorter way to this page turns up. That cannot bring a link nearer than two hops.
            Outcome::Page(_) if !seen.duplicate && !seen.empty_calendar => {
                let is_near = |link: &Link| self.offered.get(&link.key).is_some_and(|(depth, _)| *depth <= 2);
                let followed = done.links.iter().filter(|link| link.skip.is_none() && !is_near(link));
                let followed: Vec<_> = followed.map(|link| (&link.url, source_code(link.source), link.score)).collect();
                (!followed.is_empty()).then(|| ("links", to_json(&followed)))
            }
            _ => None,
        }
    }
}

/// The links of a task whose address is at `depth`.
fn offers_of(done: &Finished, depth: i64, seen: Seen) -> impl Iterator<Item = Offer<'_>> {
    let hops = done.task.hops + 1;
    done.links.iter().map(move |link| match done.outcome {
        Outcome::Redirect { .. } => Offer { hops, by_redirect: true, ..Offer::at(depth, link) },
        Outcome::Page(_) => {
            let trap = (seen.empty_calendar && traps::is_dated(&link.url)).then_some(Skip::Trap);
            Offer { skip: link.skip.or(trap), ..Offer::at(depth + i64::from(!link.is_frame), link) }
        }
        // What a sitemap lists counts as linked from the first page.
        _ if link.kind == Kind::Page => Offer::at(1, link),
        // An index that a crawl starts at counts as the first, like one that robots.txt names.
        _ => Offer { hops: if done.task.kind == Kind::Page { 2 } else { hops }, ..Offer::at(1, link) },
    })
}
