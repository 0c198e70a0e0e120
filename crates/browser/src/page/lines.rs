//! The lines of a document's last read, to which the next read refers in place of repeating them.

use std::sync::Arc;

use crate::script::{DocumentView, KeptLines, ViewLine};
use crate::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct LastRead {
    pub number: u32,
    pub lines: Arc<Vec<Arc<ViewLine>>>,
    /// Whether the scripts keep a cache, and so know which parts of the document have changed.
    pub is_cached: bool,
}

impl LastRead {
    /// The read that follows this one. Its new lines are taken out of `content`.
    pub fn followed_by(&self, content: &mut DocumentView) -> Result<Self> {
        let patch = content.patch.take().unwrap_or_default();
        let mut new_lines = content.lines.drain(..).map(Arc::new);
        let mut lines = Vec::with_capacity(self.lines.len());
        for KeptLines { at, from, count } in patch.kept {
            let unknown = || Error::Protocol("the page's view refers to lines that it has not given".into());
            lines.extend(new_lines.by_ref().take(at.saturating_sub(lines.len())));
            lines.extend_from_slice(self.lines.get(from..from + count).ok_or_else(unknown)?);
        }
        lines.extend(new_lines);
        Ok(Self { number: patch.number, lines: Arc::new(lines), is_cached: patch.is_cached })
    }
}
