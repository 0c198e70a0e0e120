//! Where in its Markdown a page has the ids that links can lead to.

use std::collections::VecDeque;

use pulldown_cmark::{Event, Parser, Tag};

use super::Outline;
use super::outline::key_of;
use crate::HashMap;

/// The ids that a page has at one of its headings or terms, or between that and the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target<'a> {
    /// Where the heading or term starts in the Markdown.
    pub start: usize,
    /// The ids, in the page's order.
    pub ids: Vec<&'a str>,
}

/// The places in `markdown` of the ids in `outline`. One that has no place of its own goes with the one before.
pub fn targets<'a>(markdown: &str, outline: &'a Outline) -> Vec<Target<'a>> {
    let mut starts = starts_by_key(markdown);
    let mut targets = vec![Target { start: 0, ids: Vec::new() }];
    for landmark in &outline.0 {
        let last = targets.last().map_or(0, |target| target.start);
        let later =
            starts.get_mut(&landmark.key).and_then(|it| std::iter::from_fn(|| it.pop_front()).find(|&at| at >= last));
        let ids = landmark.ids.iter().map(String::as_str);
        match (later.filter(|&start| start > last), targets.last_mut()) {
            (None, Some(before)) => before.ids.extend(ids),
            (start, _) => targets.push(Target { start: start.unwrap_or(last), ids: ids.collect() }),
        }
    }
    targets
}

/// The starts of the headings and the bold paragraphs, as terms are written, that are in no list or quotation.
fn starts_by_key(markdown: &str) -> HashMap<String, VecDeque<usize>> {
    let (mut starts, mut depth, mut words) = (HashMap::<_, VecDeque<_>>::default(), 0, None);
    for (event, place) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                let is_term = tag == Tag::Paragraph && markdown[place].starts_with("**");
                if depth == 0 && (is_term || matches!(tag, Tag::Heading { .. })) {
                    words = Some(String::new());
                }
                depth += 1;
            }
            Event::Text(text) | Event::Code(text) => words.iter_mut().for_each(|words| *words += &text),
            Event::End(_) => {
                depth -= 1;
                if let Some(words) = words.take_if(|_| depth == 0) {
                    starts.entry(key_of(&words)).or_default().push_back(place.start);
                }
            }
            _ => {}
        }
    }
    starts
}
