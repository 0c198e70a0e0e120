//! Reading a crawl's lines and its summary.

use super::{Frontier, state};
use crate::report::Skip;
use crate::store::values;
use crate::{Error, Skipped, Stop, Summary, address};

/// How many lines are in memory at once on their way to the output.
const LINES_AT_ONCE: i64 = 32;
const MAX_WARNINGS: i64 = 20;

impl Frontier {
    /// The next few lines after the first `written`.
    pub fn lines(&mut self, written: u64) -> Result<Vec<String>, Error> {
        let sql = "SELECT line FROM webrain_results WHERE crawl = $1 AND number > $2 ORDER BY number LIMIT $3";
        let rows = self.transaction(|this| this.db.run(sql, values![this.crawl, written as i64, LINES_AT_ONCE]))?;
        Ok(rows.into_iter().map(|row| row.into_text(0)).collect())
    }

    /// Frees the space of lines that are written out, in a store that will never be resumed.
    pub fn discard_lines(&mut self, written: u64) -> Result<(), Error> {
        let sql = "DELETE FROM webrain_results WHERE crawl = $1 AND number <= $2";
        self.db.run(sql, values![self.crawl, written as i64]).map(drop)
    }

    /// Fills in what was skipped and the warnings. If the crawl ran to its end, also says which end that was.
    pub fn summarise(&mut self, summary: &mut Summary) -> Result<(), Error> {
        let sql =
            "SELECT state, count(*), min(url) FROM webrain_addresses WHERE crawl = $1 AND kind = 'page' GROUP BY state";
        summary.counts.queued = 0;
        for row in self.db.run_slow(sql, values![self.crawl])? {
            let count = row.int(1) as u64;
            match row.text(0) {
                state::DONE | state::NEARER => {}
                state::QUEUED | state::LEASED => summary.counts.queued += count,
                reason => {
                    let example = row.text(2).chars().take(200).collect();
                    summary.skipped.insert(reason.to_owned(), Skipped { count, example });
                }
            }
        }
        let closed = "SELECT origin || ' was given up: ' || closed FROM webrain_hosts WHERE crawl = $1 AND closed <> '' LIMIT $2";
        for sql in [closed, "SELECT note FROM webrain_notes WHERE crawl = $1 AND kind = 'warning' LIMIT $2"] {
            let rows = self.db.run(sql, values![self.crawl, MAX_WARNINGS + 1])?;
            let has_more = rows.len() as i64 > MAX_WARNINGS;
            let shown = rows.into_iter().take(MAX_WARNINGS as usize).map(|row| row.into_text(0));
            summary.warnings.extend(shown);
            if has_more {
                summary.warnings.push("and more of the kind".to_owned());
            }
        }
        // A dead host among the further domains is only a warning.
        let is_main = |warning: &&String| {
            let origin = warning.split_once(" was given up: ").and_then(|(origin, _)| origin.parse::<url::Url>().ok());
            origin.is_some_and(|url| {
                [address::site(&self.plan.subject.url), &self.crawl_state.moved_to].contains(&address::site(&url))
            })
        };
        if summary.counts.queued > 0 {
            summary.error = summary.warnings.iter().find(is_main).cloned();
        }
        summary.stopped = match summary.stopped {
            Stop::Complete if summary.counts.pages >= self.plan.max_pages => Stop::MaxPages,
            Stop::Complete if summary.counts.queued > 0 => Stop::HostUnavailable,
            Stop::Complete if summary.skipped.contains_key(Skip::TooDeep.name()) => Stop::MaxDepth,
            other => other,
        };
        Ok(())
    }
}
