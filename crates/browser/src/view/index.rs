//! Looking up text and comparing lines without going through their parts again.

use std::hash::{BuildHasher, Hash, Hasher};

use super::model::{IndexedText, Line, Part, View};
use super::text::push_normalised;

impl View {
    fn indexed_text(&self) -> &IndexedText {
        self.index.text.get_or_init(|| {
            let mut text = IndexedText::default();
            for line in &self.lines {
                let start = text.all.len();
                push_normalised(&mut text.all, &line.plain());
                text.lines.push(start..text.all.len());
                if text.all.len() > start {
                    text.all.push(' ');
                }
            }
            text
        })
    }

    /// The words of the whole view, normalised.
    pub(super) fn normalised_text(&self) -> &str {
        &self.indexed_text().all
    }

    pub(super) fn normalised_line(&self, at: usize) -> &str {
        let text = self.indexed_text();
        &text.all[text.lines[at].clone()]
    }

    /// The lines in which this normalised text starts. All lines have the empty text.
    pub(crate) fn lines_with(&self, wanted: &str) -> Vec<usize> {
        if wanted.is_empty() {
            return (0..self.lines.len()).collect();
        }
        let text = self.indexed_text();
        let finder = memchr::memmem::Finder::new(wanted);
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(line) = text.lines.get(next)
            && let Some(offset) = finder.find(&text.all.as_bytes()[line.start..])
        {
            next += text.lines[next..].partition_point(|later| later.start <= line.start + offset);
            found.push(next - 1);
        }
        found
    }

    /// For each line, a hash of all that must be equal for two lines to be the same, but for the focus.
    /// The refs must have been bound.
    pub(super) fn keys(&self) -> &[u64] {
        self.index.keys.get_or_init(|| self.lines.iter().map(key).collect())
    }
}

fn key(line: &Line) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    line.kind.hash(&mut hasher);
    for part in &line.parts {
        match part {
            Part::Text(text) => text.hash(&mut hasher),
            Part::Control(it) => (it.reference, &it.name, &it.value, &it.state).hash(&mut hasher),
            Part::CellBorder => '|'.hash(&mut hasher),
        }
    }
    hasher.finish()
}
