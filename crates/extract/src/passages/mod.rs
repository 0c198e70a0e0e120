//! Cutting a page's Markdown into passages that can be read alone, each with its place in the page.

mod blocks;
mod outline;
mod pack;
mod targets;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::blocks::Heading;
use self::blocks::{Kind, Structure};
pub use self::outline::Outline;
use self::pack::Packer;
pub use self::targets::{Target, targets};

/// A part of one section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// The id at which the page has the section's heading, if it has one.
    pub anchor: Option<String>,
    /// The section's heading and those above it, from the H1 down.
    pub headings: Vec<String>,
    /// The Markdown.
    pub content: String,
}

/// The headings of `markdown`, with the anchors that `outline` has for them.
pub fn headings(markdown: &str, outline: &Outline) -> Vec<Heading> {
    Structure::of(markdown, outline).headings
}

/// Cuts `markdown` into passages of at most `max_chars` characters. None crosses a heading.
///
/// A code block or a table that is too long is cut between lines, and each part has its fences or its header.
pub fn split(markdown: &str, outline: &Outline, max_chars: usize) -> Vec<Passage> {
    let Structure { blocks, headings } = Structure::of(markdown, outline);
    let (mut passages, mut path, mut headings) = (Vec::new(), Vec::<&Heading>::new(), headings.iter().peekable());
    for section in blocks.chunk_by(|_, next| next.kind != Kind::Heading) {
        let own = headings.next_if(|_| section[0].kind == Kind::Heading);
        if let Some(own) = own {
            path.retain(|above| above.level < own.level);
            path.push(own);
        }
        let mut packer = Packer::new(max_chars);
        section.iter().for_each(|block| packer.add_block(block));
        let mut contents = packer.finish();
        // A heading alone says nothing that the next passage does not have in its path.
        let has_subsection = own.zip(headings.peek()).is_some_and(|(own, next)| next.level > own.level);
        let is_bare = own.is_some() && contents.first().is_some_and(|first| first == section[0].text);
        if is_bare && (contents.len() > 1 || has_subsection) {
            contents.remove(0);
        }
        passages.extend(contents.into_iter().map(|content| Passage {
            anchor: own.and_then(|own| own.anchor.clone()),
            headings: path.iter().map(|heading| heading.text.clone()).filter(|text| !text.is_empty()).collect(),
            content,
        }));
    }
    passages
}
