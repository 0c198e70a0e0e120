//! Looking up text and comparing lines without going through their parts again.

use std::hash::{BuildHasher, Hash, Hasher};

use super::model::{IndexedText, Line, Part, View, join};
use super::text::{contains_words, escape_fence, normalise, push_normalised};

impl View {
    fn indexed_text(&self) -> &IndexedText {
        self.index.text.get_or_init(|| self.join_lines(|at, out| push_normalised(out, &self.lines[at].plain())))
    }

    /// Takes over what `last` has indexed of the lines that it shares with this view. `reused` has their indexes there.
    pub(super) fn index_after(&self, last: &View, reused: &[Option<usize>]) {
        if last.index.text.get().is_some() {
            let write = |at: usize, out: &mut String| match reused[at] {
                Some(old) => out.push_str(last.normalised_line(old)),
                None => push_normalised(out, &self.lines[at].plain()),
            };
            self.index.text.get_or_init(|| self.join_lines(write));
        }
    }

    /// What `write` gives for the index of each line, with a space between lines.
    fn join_lines(&self, write: impl Fn(usize, &mut String)) -> IndexedText {
        let mut text = IndexedText::default();
        for at in 0..self.lines.len() {
            let start = text.all.len();
            write(at, &mut text.all);
            text.lines.push(start..text.all.len());
            if text.all.len() > start {
                text.all.push(' ');
            }
        }
        text
    }

    /// Whether these words can be seen, whatever their case and spacing.
    pub fn shows(&self, text: &str) -> bool {
        self.indexed_text().all.contains(&normalise(&escape_fence(text)))
    }

    /// Whether the page shows these words whole. What was typed into a field does not count.
    pub(crate) fn says(&self, text: &str) -> bool {
        let wanted = normalise(&escape_fence(text));
        if !self.controls().any(|control| control.is_typed) {
            return contains_words(&self.indexed_text().all, &wanted);
        }
        let without_typed = self.join_lines(|at, out| {
            let line = &self.lines[at];
            if !line.controls().any(|control| control.is_typed) {
                return out.push_str(self.normalised_line(at));
            }
            let words = join(&line.parts, |part| match part {
                Part::Control(control) if control.is_typed => control.name.as_str().into(),
                other => other.plain(),
            });
            push_normalised(out, &words);
        });
        contains_words(&without_typed.all, &wanted)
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

    /// The indexes of its lines that are not among the `origins` of another view's.
    pub(super) fn lines_not_among(&self, origins: &[Option<usize>]) -> Vec<usize> {
        let mut is_matched = vec![false; self.lines.len()];
        origins.iter().flatten().for_each(|&at| is_matched[at] = true);
        (0..self.lines.len()).filter(|&at| !is_matched[at]).collect()
    }

    /// Whether its lines differ from those of `old` in more than the focus. That is quicker to tell than how.
    pub(crate) fn differs_from(&self, old: &View) -> bool {
        self.keys() != old.keys()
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
    for part in line.parts.iter() {
        match part {
            Part::Text(text) => text.hash(&mut hasher),
            Part::Control(it) => (it.reference, &it.name, &it.value, &it.state).hash(&mut hasher),
            Part::CellBorder => '|'.hash(&mut hasher),
        }
    }
    hasher.finish()
}
