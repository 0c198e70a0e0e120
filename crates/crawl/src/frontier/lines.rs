//! Making the lines of finished pages, which in a refresh replace those that were kept.

use std::collections::HashMap;

use super::addresses::{Address, REPORTED_GONE, state};
use super::ledger::line_number;
use super::{Frontier, Outcome};
use crate::report::Skip;
use crate::store::{Value, values};
use crate::{Change, Counts, Error, Line, Record, to_json};

/// The lines that one sync takes out and puts in.
pub(super) struct Lines {
    /// Those from before the refresh, by number.
    old: HashMap<i64, Line>,
    replaced: Vec<i64>,
    new: Vec<(i64, Line)>,
}

impl Frontier {
    /// Reads those of these lines that are from before the refresh.
    pub(super) fn begin_lines(&mut self, numbers: Vec<i64>) -> Result<Lines, Error> {
        let numbers = numbers.into_iter().filter(|&number| self.is_old(number)).collect();
        Ok(Lines { old: self.lines_numbered(numbers)?, replaced: Vec::new(), new: Vec::new() })
    }

    pub(super) fn lines_numbered(&mut self, numbers: Vec<i64>) -> Result<HashMap<i64, Line>, Error> {
        let sql = "SELECT number, line, outline FROM webrain_results WHERE crawl = $1 AND number {keys}";
        let rows = self.db.for_keys(sql, values![self.crawl], numbers.into_iter().map(Value::from).collect())?;
        Ok(rows.into_iter().map(super::read::numbered_line).collect())
    }

    pub(super) fn save_lines(&mut self, lines: Lines) -> Result<(), Error> {
        self.delete_lines(&lines.replaced)?;
        // Nobody will come back for the lines of a temporary store.
        if self.is_kept {
            let rows = lines.new.iter().map(|(number, line)| values![self.crawl, *number, &*line.json, &*line.outline]);
            self.db.insert("INSERT INTO webrain_results {rows}", rows.collect())?;
        }
        self.own_lines.extend(lines.new);
        Ok(())
    }

    pub(super) fn delete_lines(&mut self, numbers: &[i64]) -> Result<(), Error> {
        let sql = "DELETE FROM webrain_results WHERE crawl = $1 AND number {keys}";
        self.db.for_keys(sql, values![self.crawl], numbers.iter().map(|&number| number.into()).collect()).map(drop)
    }

    /// Gives an address the line that its outcome calls for, if any, and the state that goes with that.
    pub(super) fn record_line(
        &mut self,
        lines: &mut Lines,
        address: &mut Address,
        outcome: &Outcome,
        is_duplicate: bool,
    ) -> Result<(), Error> {
        if let Outcome::Page(page) = outcome {
            address.validators = page.validators.as_ref().map(to_json).unwrap_or_default();
        }
        let (line, counts) = match (lines.old.remove(&address.line), outcome) {
            (Some(old), _) => {
                let Some(revised) = revise(old, outcome, address.depth)? else { return Ok(()) };
                lines.replaced.push(address.line);
                self.own.tally.rechecked += 1;
                revised
            }
            (None, Outcome::Page(page)) if address.line == REPORTED_GONE && page.record.is_missing() => {
                address.set_state(state::GONE);
                return Ok(());
            }
            (None, Outcome::Page(_) | Outcome::Unchanged { .. }) if is_duplicate => {
                address.set_state(Skip::Duplicate.name());
                return Ok(());
            }
            // It was the duplicate of a page that has since changed or gone, so now its own text is needed.
            (None, Outcome::Unchanged { .. }) => {
                address.validators.clear();
                self.enqueue(address);
                return Ok(());
            }
            (None, Outcome::Page(page)) if address.line <= 0 => {
                if page.may_pass {
                    address.set_state(state::FAILED);
                }
                (page.line.clone(), page.record.counts())
            }
            (None, _) => return Ok(()),
        };
        if counts.gone > 0 {
            address.set_state(state::GONE);
            address.validators.clear();
        }
        self.own.tally.counts.add(counts);
        self.own.lines += 1;
        address.line = line_number(self.number(), self.own.lines);
        lines.new.push((address.line, line));
        Ok(())
    }
}

/// The line that replaces a kept one, and what it counts as. `None` leaves the kept one as it is.
fn revise(old: Line, outcome: &Outcome, depth: i64) -> Result<Option<(Line, Counts)>, Error> {
    let (kept, _) = old.read()?;
    let (record, outline) = match outcome {
        Outcome::Unchanged { .. } => {
            (Record { change: Some(Change::Same), fetched_at: Record::now(), ..kept }, old.outline)
        }
        Outcome::Redirect { permanent: Some(status) } => {
            let error = Some("the page has moved to another address".to_owned());
            (gone(kept, Some(*status), error), "[]".to_owned())
        }
        Outcome::Page(page) => match change(&kept, &page.record) {
            Some(Change::Gone) => (gone(kept, page.record.status, page.record.error.clone()), "[]".to_owned()),
            Some(change) => (Record { change: Some(change), ..page.line.read()?.0 }, page.line.outline.clone()),
            None => {
                let Record { status, challenge, ref error, .. } = page.record;
                (Record { status, challenge, error: error.clone(), change: None, ..kept }, old.outline)
            }
        },
        _ => return Ok(None),
    };
    let record = Record { depth, ..record };
    Ok(Some((Line { json: to_json(&record), outline }, record.counts())))
}

/// How a page differs from its kept copy. `None` if it could not be read, so that the copy is the best there is.
fn change(kept: &Record, now: &Record) -> Option<Change> {
    match (&kept.hash, &now.hash) {
        (Some(_), _) if now.is_missing() => Some(Change::Gone),
        (before, after) if before == after => Some(Change::Same),
        (None, _) => Some(Change::New),
        _ if now.error.is_some() => None,
        _ => Some(Change::Changed),
    }
}

fn gone(kept: Record, status: Option<u16>, error: Option<String>) -> Record {
    let (url, title, change) = (kept.url, kept.title, Some(Change::Gone));
    Record { url, status, title, error, fetched_at: Record::now(), change, ..Record::default() }
}
