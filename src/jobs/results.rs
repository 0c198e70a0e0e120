//! What a call has made so far: its rows, kept on disk, and at last its reply.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::reply::paging;
use crate::text::json_size;
use crate::{Reply, Result};

/// The room kept in a page of rows for saying how to get the rest.
const MORE_CHARS: usize = 300;

/// Prints a line for the user at once.
pub type Printer = Arc<dyn Fn(&str) -> io::Result<()> + Send + Sync>;

/// What a call has made so far.
#[derive(Default)]
pub struct Results {
    /// Set by a command, whose rows need not wait for the end.
    pub printer: OnceLock<Printer>,
    /// Set by a tool that makes rows.
    pub columns: OnceLock<&'static [&'static str]>,
    /// Set once the call is a job.
    pub(super) id: OnceLock<String>,
    /// What a tool with rows said of them all.
    pub(crate) summary: OnceLock<Value>,
    spool: Mutex<Spool>,
    ending: watch::Sender<Option<Arc<Ending>>>,
}

/// How a job ended.
pub struct Ending {
    /// Its reply.
    pub reply: Result<Reply>,
    pub(super) at: Instant,
    pub(super) cancelled: bool,
}

/// Rows as JSON in a file with no name, which the system removes however the process ends.
#[derive(Default)]
struct Spool {
    file: Option<File>,
    /// Where each row ends.
    ends: Vec<u64>,
}

impl Results {
    fn spool(&self) -> MutexGuard<'_, Spool> {
        self.spool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn append(&self, rows: &[impl AsRef<str>]) -> io::Result<()> {
        let Spool { file, ends } = &mut *self.spool();
        let file = match file {
            Some(file) => file,
            None => file.insert(tempfile::tempfile()?),
        };
        let mut end = file.seek(SeekFrom::Start(ends.last().copied().unwrap_or(0)))?;
        for row in rows {
            file.write_all(row.as_ref().as_bytes())?;
            end += row.as_ref().len() as u64;
            ends.push(end);
        }
        Ok(())
    }

    /// How many rows there are.
    pub fn count(&self) -> usize {
        self.spool().ends.len()
    }

    /// The row at `index`, which is below [`Self::count`].
    pub fn row(&self, index: usize) -> Result<Value> {
        let Spool { file: Some(file), ends } = &mut *self.spool() else { return Ok(Value::Null) };
        let start = file.seek(SeekFrom::Start(index.checked_sub(1).map_or(0, |before| ends[before])))?;
        let mut bytes = vec![0; (ends[index] - start) as usize];
        file.read_exact(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }

    /// The rows from `offset` that fit in `room` characters, and whether the one row had to be shortened to fit.
    pub(crate) fn fitting(&self, offset: usize, room: usize) -> Result<(Vec<Value>, bool)> {
        let (mut rows, mut room) = (Vec::new(), room.saturating_sub(MORE_CHARS));
        for index in offset..self.count() {
            let mut row = self.row(index)?;
            match room.checked_sub(json_size(&row) + 1) {
                Some(left) => room = left,
                None if rows.is_empty() => {
                    paging::fit(&mut row, room.max(MORE_CHARS));
                    return Ok((vec![row], true));
                }
                None => break,
            }
            rows.push(row);
        }
        Ok((rows, false))
    }

    /// `head`, with the rows from `offset` that fit in `budget` characters and the way to the rest.
    pub fn page(&self, head: impl Serialize, offset: usize, budget: usize) -> Result<Reply> {
        let mut head = serde_json::to_value(head)?;
        let (rows, shortened) = self.fitting(offset, budget.saturating_sub(json_size(&head)))?;
        let (next, count) = (offset + rows.len(), self.count());
        head["results"] = rows.into();
        if let Some(id) = self.id.get().filter(|_| next < count || shortened) {
            let left = count.saturating_sub(next);
            let how = format!("{left} rows: `job` results with this id and offset, or with output for a file of all");
            head["more"] = json!({"id": id, "offset": next, "left": how});
            if shortened {
                head["more"]["shortened"] = "values marked … are whole in an output file".into();
            }
        }
        Ok(Reply::from(head).already_paged())
    }

    /// Keeps the reply of a call that has become a job. The first one counts.
    pub(crate) fn end(&self, reply: impl FnOnce() -> Result<Reply>, cancelled: bool) {
        if self.id.get().is_some() && !self.has_ended() {
            self.ending.send_replace(Some(Arc::new(Ending { reply: reply(), at: Instant::now(), cancelled })));
        }
    }

    /// How the job ended, if it has.
    pub fn ending(&self) -> Option<Arc<Ending>> {
        self.ending.borrow().clone()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ending.borrow().is_some()
    }

    pub(super) async fn ended(&self) {
        let _ = self.ending.subscribe().wait_for(Option::is_some).await;
    }
}
