//! The ids in a page's content, which its Markdown does not show.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Heading;
use crate::dom::Node;
use crate::{Content, Format, HashMap};

/// How many letters of a heading are kept to know it by.
const KEY_CHARS: usize = 60;
/// No link has a longer id, and every passage of the section would repeat it.
const MAX_ID_BYTES: usize = 500;

/// The headings and terms of some content in their order, with the ids in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline(pub(super) Vec<Landmark>);

/// A heading, or a term of a description list. Both can be found again in the Markdown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Landmark {
    /// Its letters and digits.
    pub key: String,
    is_heading: bool,
    /// The id by which a link leads to the heading.
    anchor: Option<String>,
    /// Every id from here to the next landmark.
    pub ids: Vec<String>,
}

impl Content<'_> {
    /// The ids in what [`Self::write`] writes. It is empty if there are none.
    pub fn outline(&self) -> Outline {
        let is_kept = |node: Node| self.keeps(node, Format::Markdown);
        let is_usable = |id: &&str| id.len() <= MAX_ID_BYTES;
        let roots = self.roots(Format::Markdown);
        let (mut landmarks, mut before_text) = (Vec::new(), Vec::new());
        for node in roots.flat_map(|root| [root].into_iter().chain(root.descendants_where(is_kept))) {
            let is_heading = node.heading_level().is_some() || Some(node) == self.headline;
            if is_heading || node.name() == "dt" {
                let words: String = node.descendants_where(is_kept).filter_map(Node::as_text).collect();
                let anchor = if is_heading { anchor_of(node).filter(is_usable).map(str::to_owned) } else { None };
                landmarks.push(Landmark { key: key_of(&words), is_heading, anchor, ids: Vec::new() });
            }
            // An id goes with the text that follows it, so that of a section goes with its heading.
            before_text.extend(id_of(node).filter(is_usable).map(str::to_owned));
            if !before_text.is_empty()
                && let (Some(text), Some(landmark)) = (node.as_text(), landmarks.last_mut())
                && !text.trim().is_empty()
            {
                landmark.ids.append(&mut before_text);
            }
        }
        // Content with no heading has its ids at its start.
        if landmarks.is_empty() {
            landmarks.push(Landmark { key: String::new(), is_heading: false, anchor: None, ids: before_text });
        }
        let has_ids = landmarks.iter().any(|landmark| landmark.anchor.is_some() || !landmark.ids.is_empty());
        Outline(if has_ids { landmarks } else { Vec::new() })
    }
}

impl Outline {
    /// Gives each heading of the Markdown the id of the next one in the page that has the same words.
    pub(super) fn set_anchors(&self, headings: &mut [Heading]) {
        let mut places = HashMap::<&str, VecDeque<usize>>::default();
        let in_page: Vec<_> = self.0.iter().filter(|landmark| landmark.is_heading).collect();
        in_page.iter().enumerate().for_each(|(place, it)| places.entry(&it.key).or_default().push_back(place));
        let is_in_step = headings.len() == in_page.len();
        for (own_place, heading) in headings.iter_mut().enumerate() {
            let by_words = places.get_mut(key_of(&heading.text).as_str()).and_then(VecDeque::pop_front);
            // A picture or a formula is written with other words than the page has.
            let place = by_words.or(is_in_step.then_some(own_place));
            heading.anchor = place.and_then(|place| in_page[place].anchor.clone());
        }
    }
}

pub(super) fn key_of(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).take(KEY_CHARS).collect()
}

/// The name by which a link can lead to an element.
fn id_of(node: Node<'_>) -> Option<&str> {
    node.filled_attr("id").or_else(|| node.filled_attr("name").filter(|_| node.name() == "a"))
}

/// The id of a heading. Sites also put it on an element within it, on an empty one beside it, or on its section.
fn anchor_of(heading: Node<'_>) -> Option<&str> {
    if let Some(id) = id_of(heading) {
        return Some(id);
    }
    let is_blank = |node: &Node| {
        [*node].into_iter().chain(node.descendants()).all(|it| it.as_text().is_none_or(|text| text.trim().is_empty()))
    };
    let is_mark = |node: &Node| matches!(node.name(), "" | "a" | "span") && is_blank(node);
    let opens = |node: &Node| node.preceding_siblings().all(|before| is_mark(&before));
    let wrappers = || heading.and_ancestors().take(3).take_while(opens).filter_map(Node::parent);
    let is_section = |node: &Node| node.name() == "section" || node.classes().any(|class| class.starts_with("sect"));
    let marks_before = || heading.preceding_siblings().take_while(is_mark);
    let permalinks_after = heading.following_siblings().take_while(is_mark).filter(|it| it.attr("href").is_some());

    // Where there are several, the heading's link to itself says which the site wants used.
    let around: Vec<_> = heading.descendants().chain(marks_before()).chain(wrappers()).filter_map(id_of).collect();
    let mut linked = heading.named("a").filter_map(|link| link.attr("href")?.strip_prefix('#'));
    linked.find(|target| around.contains(target)).or_else(|| {
        heading
            .descendants()
            .chain(marks_before())
            .chain(permalinks_after)
            .chain(wrappers().filter(is_section))
            .find_map(id_of)
    })
}
