//! The ids at which a page has its headings, which its Markdown does not show.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Heading;
use crate::dom::Node;
use crate::{Content, Format, HashMap};

/// How many letters of a heading are kept to know it by.
const KEY_CHARS: usize = 60;
/// No link has a longer id, and every passage of the section would repeat it.
const MAX_ID_BYTES: usize = 500;

/// The headings of some content in their order: the letters and digits of each, and its id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline(Vec<(String, Option<String>)>);

impl Content<'_> {
    /// The ids of the headings that [`Self::write`] writes. It is empty if none has one.
    pub fn outline(&self) -> Outline {
        let is_kept = |node: Node| self.keeps(node, Format::Markdown);
        let nodes =
            self.roots(Format::Markdown).flat_map(|root| [root].into_iter().chain(root.descendants_where(is_kept)));
        let headings: Vec<_> = (nodes.filter(|&node| node.heading_level().is_some() || Some(node) == self.headline))
            .map(|heading| (heading, anchor_of(heading).filter(|id| id.len() <= MAX_ID_BYTES)))
            .collect();
        if headings.iter().all(|(_, anchor)| anchor.is_none()) {
            return Outline::default();
        }
        let words = |heading: Node| heading.descendants_where(is_kept).filter_map(Node::as_text).collect::<String>();
        Outline(headings.into_iter().map(|(heading, id)| (key_of(&words(heading)), id.map(str::to_owned))).collect())
    }
}

impl Outline {
    /// Gives each heading of the Markdown the id of the next one in the page that has the same words.
    pub(super) fn set_anchors(&self, headings: &mut [Heading]) {
        let mut places = HashMap::<&str, VecDeque<usize>>::default();
        self.0.iter().enumerate().for_each(|(place, (key, _))| places.entry(key).or_default().push_back(place));
        let is_in_step = headings.len() == self.0.len();
        for (own_place, heading) in headings.iter_mut().enumerate() {
            let by_words = places.get_mut(key_of(&heading.text).as_str()).and_then(VecDeque::pop_front);
            // A picture or a formula is written with other words than the page has.
            let place = by_words.or(is_in_step.then_some(own_place));
            heading.anchor = place.and_then(|place| self.0[place].1.clone());
        }
    }
}

fn key_of(heading: &str) -> String {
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
