//! Recording finished tasks: their lines, their links, and what they showed of their hosts.

use std::collections::BTreeMap;

use super::offer::Offer;
use super::task::source_code;
use super::{Finished, Frontier, Kind, Lease, Line, NO_WORKER, Outcome, Verdict, state};
use crate::report::Skip;
use crate::robots::{AGENT, Robots};
use crate::store::values;
use crate::throttle::{Signal, Throttle};
use crate::{Error, address, to_json, traps};

/// A longer `Crawl-delay` is neither waited out nor broken: the host is left alone.
const MAX_DELAY_MS: i64 = 300_000;

/// What a line's fingerprints show.
#[derive(Clone, Copy, Default)]
struct Seen {
    duplicate: bool,
    empty_calendar: bool,
}

impl Frontier {
    pub(super) fn finish(&mut self, finished: &[Finished], leases: &mut Vec<Lease>) -> Result<(), Error> {
        // Without its lease a task is now another worker's, or was recorded by a sync whose answer got lost.
        let leased = finished.iter().filter_map(|done| {
            let at = leases.iter().position(|lease| lease.key == done.task.key && lease.worker == self.worker)?;
            Some((done, leases.swap_remove(at)))
        });
        let (finished, ended): (Vec<&Finished>, Vec<Lease>) = leased.unzip();
        self.end_leases(ended.iter().map(|lease| lease.key))?;
        self.observe_hosts(&finished, &ended)?;

        let seen = self.mark(&finished)?;
        let depths = self.close(&finished, &seen)?;
        self.store_lines(&finished, &seen)?;
        let (mut offers, mut retries) = (Vec::new(), Vec::new());
        for (((done, lease), seen), depth) in finished.into_iter().zip(ended).zip(seen).zip(depths) {
            let (links, hops) = (done.links.iter(), done.task.hops + 1);
            match &done.outcome {
                Outcome::Page(_) => offers.extend(links.map(|link| {
                    let trap = (seen.empty_calendar && traps::is_dated(&link.url)).then_some(Skip::Trap);
                    Offer { skip: link.skip.or(trap), ..Offer::at(depth + 1, link) }
                })),
                Outcome::Redirect => {
                    if let (0, Some(link)) = (depth, done.links.first()) {
                        self.crawl_state.moved_to = address::site(&link.url).to_owned();
                    }
                    offers.extend(links.map(|link| Offer { hops, by_redirect: true, ..Offer::at(depth, link) }));
                }
                // What a sitemap lists counts as linked from the first page.
                Outcome::Listed(_) | Outcome::Rules(_) => {
                    // An index that a crawl starts at counts as the first, like one that robots.txt names.
                    let hops = if done.task.kind == Kind::Page { 2 } else { hops };
                    offers.extend(links.map(|link| Offer {
                        hops: if link.kind == Kind::Page { 0 } else { hops },
                        ..Offer::at(1, link)
                    }))
                }
                Outcome::Retry(wait) => retries.push(Lease { worker: NO_WORKER, expires: self.now + wait, ..lease }),
                Outcome::Closed(_) | Outcome::Skipped(_) => {}
            }
            if let Outcome::Listed(Some(warning)) = &done.outcome {
                self.warn(warning)?;
            }
        }
        self.crawl_state.counts.retries += retries.len() as u64;
        self.write_leases(&retries)?;
        leases.extend(retries);
        self.offer(offers)
    }

    fn observe_hosts(&mut self, finished: &[&Finished], ended: &[Lease]) -> Result<(), Error> {
        let mut by_host = BTreeMap::<_, Vec<_>>::new();
        for (done, lease) in finished.iter().zip(ended) {
            by_host.entry(&*lease.origin).or_default().push(*done);
        }
        let sql = "SELECT throttle, read_at, attempts, closed FROM webrain_hosts WHERE crawl = $1 AND origin = $2";
        let hosts =
            self.db.each(sql, &by_host.keys().map(|&origin| values![self.crawl, origin]).collect::<Vec<_>>())?;
        let mut rows = Vec::new();
        for ((origin, finished), host) in by_host.into_iter().zip(hosts.iter().flatten()) {
            let mut throttle: Throttle = host.json(0)?;
            let (mut read_at, mut attempts, mut closed) = (host.int(1), host.int(2), host.text(3).to_owned());
            for done in finished {
                match &done.outcome {
                    Outcome::Rules(text) => {
                        read_at = self.now;
                        attempts = 0;
                        throttle.delay = self.keep_rules(origin, done.task.key, text)?;
                        if throttle.delay > MAX_DELAY_MS {
                            closed = format!("its Crawl-delay is over the limit of {} s", MAX_DELAY_MS / 1000);
                        }
                    }
                    Outcome::Retry(_) if done.task.kind == Kind::Robots => attempts += 1,
                    Outcome::Closed(why) => closed.clone_from(why),
                    _ => {}
                }
                if let Signal::Busy(_) = done.signal {
                    self.crawl_state.counts.slowdowns += 1;
                    self.warn(&format!("{origin} asked for fewer requests (429 or 503), and the crawl slowed down"))?;
                }
                throttle.observe(done.signal, self.now, self.plan.concurrency);
            }
            let closed = throttle.exhausted(self.now).unwrap_or(closed);
            rows.push(values![self.crawl, origin, throttle.due, to_json(&throttle), read_at, attempts, closed]);
        }
        let sql = "UPDATE webrain_hosts SET due = $3, throttle = $4, read_at = $5, attempts = $6, closed = $7 \
                   WHERE crawl = $1 AND origin = $2";
        self.db.each(sql, &rows).map(drop)
    }

    /// Stores a robots.txt for all workers, and gives its delay.
    fn keep_rules(&mut self, origin: &str, key: i64, text: &str) -> Result<i64, Error> {
        let text = if self.plan.subject.ignore_robots { "" } else { text };
        self.write_notes("robots", [(key, text)].into_iter())?;
        let delay = Robots::parse(text, AGENT).delay.unwrap_or_default();
        let delay_ms = delay.as_millis().min(MAX_DELAY_MS as u128 + 1) as i64;
        if (1..=MAX_DELAY_MS).contains(&delay_ms) {
            self.warn(&format!("{origin} asks for a Crawl-delay of {} s, which set the pace", delay.as_secs_f64()))?;
        }
        Ok(delay_ms)
    }

    fn mark(&mut self, finished: &[&Finished]) -> Result<Vec<Seen>, Error> {
        let sql = "INSERT INTO webrain_marks VALUES ($1, $2, 1) \
                   ON CONFLICT (key, crawl) DO UPDATE SET seen = webrain_marks.seen + 1 RETURNING seen";
        let keys = finished
            .iter()
            .filter_map(|done| line_of(done))
            .flat_map(|line| line.fingerprints.iter().chain(&line.calendar));
        let counts = self.db.each(sql, &keys.map(|&key| values![self.crawl, key]).collect::<Vec<_>>())?;
        let mut counts = counts.iter().flatten().map(|row| row.int(0));
        let mut seen = |line: &Line| Seen {
            duplicate: counts.by_ref().take(line.fingerprints.len()).max() > Some(1),
            empty_calendar: line.calendar.and_then(|_| counts.next()) > Some(traps::MAX_EMPTY_DATES),
        };
        Ok(finished.iter().map(|done| line_of(done).map(&mut seen).unwrap_or_default()).collect())
    }

    /// Moves each address to its next state, and gives its depth, which may have fallen while it was leased.
    fn close(&mut self, finished: &[&Finished], seen: &[Seen]) -> Result<Vec<i64>, Error> {
        let rows = finished.iter().zip(seen).map(|(done, seen)| {
            let state = match done.outcome {
                _ if seen.duplicate => Skip::Duplicate.name(),
                Outcome::Redirect => state::REDIRECTED,
                Outcome::Retry(_) => state::LEASED,
                Outcome::Skipped(skip) => skip.name(),
                _ => state::DONE,
            };
            values![self.crawl, done.task.key, state, i64::from(state == state::LEASED)]
        });
        let sql = "UPDATE webrain_addresses SET state = $3, attempts = attempts + $4 \
                   WHERE crawl = $1 AND key = $2 RETURNING depth";
        let depths = self.db.each(sql, &rows.collect::<Vec<_>>())?;
        Ok(depths.iter().map(|rows| rows.first().map_or(0, |row| row.int(0))).collect())
    }

    fn store_lines(&mut self, finished: &[&Finished], seen: &[Seen]) -> Result<(), Error> {
        let (mut lines, mut links) = (Vec::new(), Vec::new());
        for (done, seen) in finished.iter().zip(seen).filter(|(_, seen)| !seen.duplicate) {
            let Some(line) = line_of(done) else { continue };
            let counts = &mut self.crawl_state.counts;
            counts.pages += 1;
            counts.failed += u64::from(line.verdict == Verdict::Failed);
            counts.challenged += u64::from(line.verdict == Verdict::Challenged);
            counts.rendered += u64::from(line.rendered);
            lines.push(values![self.crawl, counts.pages as i64, line.json.as_str()]);
            // Kept in case a shorter way to this page turns up. That cannot bring a link nearer than two hops.
            let is_nearer = |key| self.offered.get(key).is_some_and(|(depth, _)| *depth <= 2);
            let followed = done.links.iter().filter(|link| link.skip.is_none() && !is_nearer(&link.key));
            let followed: Vec<_> = followed.map(|link| (&link.url, source_code(link.source), link.score)).collect();
            if !followed.is_empty() && !seen.empty_calendar {
                links.push((done.task.key, to_json(&followed)));
            }
        }
        self.db.each("INSERT INTO webrain_results VALUES ($1, $2, $3)", &lines)?;
        self.write_notes("links", links.iter().map(|(key, links)| (*key, links.as_str())))
    }
}

fn line_of(done: &Finished) -> Option<&Line> {
    if let Outcome::Page(line) = &done.outcome { Some(line) } else { None }
}
