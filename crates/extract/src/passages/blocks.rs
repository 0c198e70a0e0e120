//! Markdown as a row of blocks, each of whole lines, however they nest in lists and quotations.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::Outline;
use crate::text::{clip, collapse_whitespace};

/// Every passage repeats its headings, so a longer one is cut there.
const MAX_HEADING_CHARS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Heading,
    Text,
    FencedCode,
    Table,
}

#[derive(Debug)]
pub(super) struct Block<'t> {
    pub kind: Kind,
    /// The line ends and blank lines before it.
    pub gap: &'t str,
    pub text: &'t str,
}

/// A heading that opens a section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    /// Where its line starts in the Markdown.
    pub start: usize,
    /// From 1 to 6.
    pub level: usize,
    /// Its words, without markup.
    pub text: String,
    /// The id at which the page has it.
    pub anchor: Option<String>,
}

pub(super) struct Structure<'t> {
    pub blocks: Vec<Block<'t>>,
    /// One for each block that is a heading.
    pub headings: Vec<Heading>,
}

impl<'t> Structure<'t> {
    pub fn of(markdown: &'t str, outline: &Outline) -> Self {
        let line_start = |at: usize| markdown[..at].rfind('\n').map_or(0, |end| end + 1);
        let next_line = |at: usize| markdown[at..].find('\n').map_or(markdown.len(), |end| at + end + 1);
        let (mut starts, mut headings) = (vec![(0, Kind::Text)], Vec::<Heading>::new());
        let mut begin = |start: usize, kind: Kind| match starts.last_mut() {
            Some(last) if last.0 >= start => last.1 = kind,
            _ => starts.push((start, kind)),
        };
        // Headings in lists and quotations open no section, but the outline has them too.
        let (mut opens_section, mut depth, mut in_heading) = (Vec::new(), 0, false);
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for (event, place) in Parser::new_ext(markdown, options).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let start = line_start(place.start);
                    begin(start, if depth == 0 { Kind::Heading } else { Kind::Text });
                    headings.push(Heading { start, level: level as usize, text: String::new(), anchor: None });
                    opens_section.push(depth == 0);
                    in_heading = true;
                }
                Event::Text(words) | Event::Code(words) if in_heading => {
                    headings.last_mut().into_iter().for_each(|heading| heading.text += &words);
                }
                Event::Start(Tag::Item | Tag::BlockQuote(_)) => {
                    begin(line_start(place.start), Kind::Text);
                    depth += 1;
                }
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth -= 1,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    begin(line_start(place.start), Kind::FencedCode)
                }
                Event::Start(Tag::Table(_)) => begin(line_start(place.start), Kind::Table),
                Event::Start(Tag::Paragraph | Tag::CodeBlock(_)) => begin(line_start(place.start), Kind::Text),
                Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table) => {
                    begin(next_line(markdown[..place.end].trim_end().len()), Kind::Text);
                    in_heading = false;
                }
                _ => {}
            }
        }
        outline.set_anchors(&mut headings);
        let sections = headings.into_iter().zip(opens_section).filter(|(_, opens)| *opens).map(|(heading, _)| {
            Heading { text: clip(&collapse_whitespace(&heading.text), MAX_HEADING_CHARS), ..heading }
        });
        Self { blocks: blocks_at(markdown, &starts), headings: sections.collect() }
    }
}

fn blocks_at<'t>(markdown: &'t str, starts: &[(usize, Kind)]) -> Vec<Block<'t>> {
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([markdown.len()]);
    let (mut blocks, mut last_end) = (Vec::new(), 0);
    for (&(start, kind), end) in starts.iter().zip(ends) {
        let mut text = markdown[start..end].trim_end();
        // A blank line in a quotation has its signs.
        while !text.is_empty() {
            let (before, last) = text.rsplit_once('\n').unwrap_or(("", text));
            if !last.trim_matches([' ', '>']).is_empty() {
                break;
            }
            text = before.trim_end();
        }
        if !text.is_empty() {
            blocks.push(Block { kind, gap: &markdown[last_end..start], text });
            last_end = start + text.len();
        }
    }
    blocks
}
