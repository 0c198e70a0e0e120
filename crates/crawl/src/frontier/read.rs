//! Reading a crawl's lines and its summary.

use std::collections::HashMap;

use tokio_util::sync::CancellationToken;

use super::Frontier;
use super::addresses::{REPORTED_GONE, state};
use super::ledger::line_number;
use crate::report::{SIGNED_OUT, Skip};
use crate::store::{Database, Row, values};
use crate::{EmptyAddresses, Error, Line, Record, Skipped, Stop, Summary, address, to_json};

/// How many lines are in memory at once on their way to the output.
const LINES_AT_ONCE: usize = 32;
const MAX_WARNINGS: i64 = 20;

/// How far the output has got.
pub(crate) struct Cursor {
    generation: u32,
    /// The last line that was read, by the worker that made it.
    read: HashMap<i64, i64>,
}

pub(super) fn numbered_line(mut row: Row) -> (i64, Line) {
    (row.int(0), Line { json: row.take_text(1), outline: row.take_text(2) })
}

/// The first few lines whose numbers are above `after`, up to `last`.
fn lines_between(db: &mut dyn Database, crawl: i64, after: i64, last: i64) -> Result<Vec<(i64, Line)>, Error> {
    let sql = "SELECT number, line, outline FROM webrain_results \
               WHERE crawl = $1 AND number > $2 AND number <= $3 ORDER BY number LIMIT $4";
    let rows = db.run(sql, values![crawl, after, last, LINES_AT_ONCE as i64]).inspect_err(|_| db.rollback())?;
    Ok(rows.into_iter().map(numbered_line).collect())
}

/// The lines of a crawl up to the number `last`, a few at a time.
fn batches(db: &mut dyn Database, crawl: i64, last: i64) -> impl Iterator<Item = Result<Vec<Line>, Error>> {
    let mut after = 0;
    std::iter::from_fn(move || match lines_between(db, crawl, after, last) {
        Ok(lines) => {
            after = lines.last()?.0;
            Some(Ok(lines.into_iter().map(|(_, line)| line).collect()))
        }
        Err(error) => Some(Err(error)),
    })
}

/// Gives `take` all the lines in a store, a few at a time, until `cancel` fires.
pub(crate) fn for_each_line(
    db: &mut dyn Database,
    cancel: &CancellationToken,
    mut take: impl FnMut(Vec<Line>) -> Result<(), Error>,
) -> Result<(), Error> {
    for crawl in db.run("SELECT crawl FROM webrain_crawls", values![])? {
        batches(db, crawl.int(0), i64::MAX)
            .take_while(|_| !cancel.is_cancelled())
            .try_for_each(|lines| take(lines?))?;
    }
    Ok(())
}

impl Frontier {
    pub fn database(&mut self) -> &mut dyn Database {
        &mut *self.db
    }

    /// A cursor before the first line.
    pub fn cursor(&self) -> Cursor {
        Cursor { generation: self.crawl_state.generation, read: HashMap::new() }
    }

    /// The next few lines that the last sync knew of. None are left if there are none.
    pub fn next_lines(&mut self, cursor: &mut Cursor) -> Result<Vec<Line>, Error> {
        if cursor.generation != self.crawl_state.generation {
            return Err(Error::Gone);
        }
        for number in self.crawl_state.first_worker..=self.crawl_state.last_worker {
            let worker = if Some(number) == self.worker { Some(&self.own) } else { self.others.get(&number) };
            // A worker that has gone has made all its lines.
            let last = line_number(number, worker.map_or(u32::MAX.into(), |worker| worker.lines));
            let read = cursor.read.entry(number).or_insert(line_number(number, 0));
            if *read >= last {
                continue;
            }
            let lines = if self.own_lines.first().is_some_and(|(first, _)| *first == *read + 1) {
                std::mem::take(&mut self.own_lines)
            } else {
                lines_between(&mut *self.db, self.crawl, *read, last)?
            };
            *read = lines.last().map_or(last, |(number, _)| *number);
            if !lines.is_empty() {
                return Ok(lines.into_iter().map(|(_, line)| line).collect());
            }
        }
        Ok(Vec::new())
    }

    /// Gives `take` the lines from before the refresh that it has not replaced. Nothing is known of their change.
    pub fn unchecked_lines(&mut self, mut take: impl FnMut(&[Line]) -> Result<(), Error>) -> Result<(), Error> {
        batches(&mut *self.db, self.crawl, line_number(self.crawl_state.first_worker, 0)).try_for_each(|lines| {
            let mut lines = lines?;
            for line in &mut lines {
                line.json = to_json(&Record { change: None, ..line.read()?.0 });
            }
            take(&lines)
        })
    }

    pub fn empty_addresses(&mut self) -> Result<EmptyAddresses, Error> {
        let mut empty = EmptyAddresses::default();
        let sql = "SELECT key, note FROM webrain_notes WHERE crawl = $1 AND kind = 'redirect'";
        for row in self.db.run_slow(sql, values![self.crawl])? {
            empty.redirects.insert(row.int(0), row.json(1)?);
        }
        if self.crawl_state.first_worker > 0 {
            let sql = "SELECT key FROM webrain_addresses WHERE crawl = $1 AND (state = 'gone' OR line = $2)";
            empty.gone =
                self.db.run_slow(sql, values![self.crawl, REPORTED_GONE])?.iter().map(|row| row.int(0)).collect();
        }
        Ok(empty)
    }

    /// Fills in what was skipped and the warnings. If the crawl ran to its end, also says which end that was.
    pub fn summarise(&mut self, summary: &mut Summary) -> Result<(), Error> {
        let sql =
            "SELECT state, count(*), min(url) FROM webrain_addresses WHERE crawl = $1 AND kind = 'page' GROUP BY state";
        summary.counts.queued = 0;
        for row in self.db.run_slow(sql, values![self.crawl])? {
            let count = row.int(1) as u64;
            match row.text(0) {
                state::DONE | state::NEARER | state::FAILED | state::GONE => {}
                state::QUEUED | state::LEASED | state::STALE | state::POSTPONED => summary.counts.queued += count,
                reason => {
                    let example = row.text(2).chars().take(200).collect();
                    summary.skipped.insert(reason.to_owned(), Skipped { count, example });
                }
            }
        }
        let sql = "SELECT origin, closed FROM webrain_hosts WHERE crawl = $1 AND closed <> '' AND waiting = 1";
        let closed = self.db.run(sql, values![self.crawl])?;
        let given_up = |host: &Row| format!("{} was given up: {}", host.text(0), host.text(1));
        let sql = "SELECT note FROM webrain_notes WHERE crawl = $1 AND kind = 'warning' LIMIT $2";
        let notes = self.db.run(sql, values![self.crawl, MAX_WARNINGS + 1])?.into_iter().map(|row| row.into_text(0));
        for warnings in [closed.iter().map(given_up).collect::<Vec<_>>(), notes.collect()] {
            let has_more = warnings.len() > MAX_WARNINGS as usize;
            summary.warnings.extend(warnings.into_iter().take(MAX_WARNINGS as usize));
            if has_more {
                summary.warnings.push("and more of the kind".to_owned());
            }
        }

        let sql =
            "SELECT key FROM webrain_addresses WHERE crawl = $1 AND kind = 'sitemap' AND state = 'failed' LIMIT 1";
        let lacks_sitemap = !self.db.run_slow(sql, values![self.crawl])?.is_empty();
        // The limit is reached only if the pages that it counts could be read.
        let is_full = summary.counts.pages >= self.plan.max_pages && (summary.unchecked == 0 || closed.is_empty());
        // A dead host among the further domains is only a warning.
        let main_sites = [address::site(&self.plan.subject.url), &self.crawl_state.moved_to];
        let is_main = |host: &&Row| host.text(0).parse().is_ok_and(|url| main_sites.contains(&address::site(&url)));
        let main = closed.iter().find(is_main);
        summary.error = main.map(given_up);
        summary.stopped = match (summary.stopped, main) {
            (Stop::Complete, Some(host)) if host.text(1).starts_with(SIGNED_OUT) => {
                summary.error = Some(host.text(1).to_owned());
                Stop::SignedOut
            }
            (Stop::Complete, _) if is_full => Stop::MaxPages,
            (Stop::Complete, _) if summary.counts.queued > 0 || main.is_some() || lacks_sitemap => {
                Stop::HostUnavailable
            }
            (Stop::Complete, _) if summary.skipped.contains_key(Skip::TooDeep.name()) => Stop::MaxDepth,
            (other, _) => other,
        };
        Ok(())
    }
}
