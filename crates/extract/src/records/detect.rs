//! Finding the lists of similar items on a page, by their shape rather than their names.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::replies::with_replies;
use super::selector::ClassCounts;
use crate::dom::{Display, Document, Node};
use crate::text::weight;

/// How similar in shape two items of a list are, at the least.
const MIN_SIMILARITY: f32 = 0.45;
/// How many different shapes are told apart in one place.
const MAX_SHAPES: usize = 12;
/// More text than this does not make an item any more of an item.
const FULL_TEXT: u32 = 600;

/// The set of parts that an element is built from, hashed into bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape([u64; 8]);

impl Shape {
    pub fn add_element(&mut self, node: Node, class_counts: &ClassCounts) {
        self.add(node.name());
        self.add((node.name(), class_counts.common_classes(node).next()));
    }

    fn add(&mut self, part: impl Hash) {
        let bit = BuildHasherDefault::<DefaultHasher>::new().hash_one(part) % 512;
        self.0[bit as usize / 64] |= 1 << (bit % 64);
    }

    fn count(self, other: Self, combine: fn(u64, u64) -> u64) -> f32 {
        self.0.iter().zip(other.0).map(|(&own, other)| combine(own, other).count_ones()).sum::<u32>() as f32
    }

    pub fn size(self) -> f32 {
        self.count(self, |own, _| own)
    }

    /// Items differ mostly by optional parts, so what the smaller shares with the larger counts too.
    pub fn similarity(self, other: Self) -> f32 {
        let shared = self.count(other, |a, b| a & b);
        (2.0 * shared / self.count(other, |a, b| a | b) + shared / self.size().min(other.size())) / 3.0
    }
}

#[derive(Clone, Copy, Default)]
struct Summary {
    shape: Shape,
    text: u32,
    /// A hash of the text and addresses, to tell items that differ from one that is repeated.
    content: u64,
    has_link: bool,
    has_image: bool,
    has_heading: bool,
    has_blocks: bool,
    /// Whether this is mostly a row or grid of cards.
    is_card_group: bool,
}

impl Summary {
    fn is_card(&self) -> bool {
        (self.has_image || (self.has_heading && self.has_link)) && self.text > 5 && self.shape.size() >= 5.0
    }
}

fn summarise(node: Node, class_counts: &ClassCounts, summaries: &mut HashMap<usize, Summary>) -> Summary {
    let hash = |text: &str| BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
    let mut own = Summary {
        content: node.attr("href").or_else(|| node.attr("src")).map_or(0, hash),
        has_link: node.name() == "a",
        has_image: node.name() == "img",
        has_heading: node.heading_level().is_some(),
        ..Summary::default()
    };
    own.shape.add_element(node, class_counts);
    let (mut last_card, mut in_cards, mut in_card_groups): (Option<Summary>, u32, u32) = (None, 0, 0);
    for child in
        node.children().filter(|child| child.display() != Display::None && !matches!(node.name(), "svg" | "select"))
    {
        if let Some(text) = child.as_text() {
            own.text += weight(text);
            own.content = own.content.rotate_left(7) ^ hash(text);
            continue;
        }
        let inner = summarise(child, class_counts, summaries);
        // Which words of a paragraph are emphasised is no part of its shape.
        if node.name() != "p" {
            own.shape.0.iter_mut().zip(inner.shape.0).for_each(|(bits, more)| *bits |= more);
        }
        if inner.is_card_group {
            in_card_groups += inner.text;
        } else if inner.is_card()
            && let Some(before) = last_card.replace(inner)
            && before.shape.similarity(inner.shape) > 0.7
        {
            in_cards += inner.text + if in_cards == 0 { before.text } else { 0 };
        }
        own.text += inner.text;
        own.content = own.content.rotate_left(7) ^ inner.content;
        own.has_link |= inner.has_link;
        own.has_image |= inner.has_image;
        own.has_heading |= inner.has_heading;
        own.has_blocks |= child.display() == Display::Block || inner.has_blocks;
    }
    own.is_card_group = u64::from(in_cards + in_card_groups) * 10 > u64::from(own.text) * 6;
    if own.text > 0 || own.has_image {
        summaries.insert(node.index(), own);
    }
    own
}

/// The lists, best first. None lies within the items of a better one, or holds them.
pub(super) fn lists<'a>(document: &'a Document, class_counts: &ClassCounts) -> impl Iterator<Item = Vec<Node<'a>>> {
    let mut summaries = HashMap::new();
    summarise(document.body(), class_counts, &mut summaries);
    let mut is_boilerplate = vec![false; document.node_count()];
    for node in document.boilerplate() {
        if !is_boilerplate[node.index()] {
            is_boilerplate[node.range()].fill(true);
        }
    }
    // Items are siblings, or cousins whose parents are the similar rows of a grid.
    let mut places: HashMap<_, Vec<Vec<Node>>> = HashMap::new();
    for node in document.body().shown().filter(|node| summaries.contains_key(&node.index()) && !is_part_of_row(*node)) {
        let lineage: Vec<_> = node.ancestors().take(2).map(|above| role(above, class_counts)).collect();
        let groups =
            places.entry((node.name(), node.ancestors().count(), lineage, is_boilerplate[node.index()])).or_default();
        let shape = summaries[&node.index()].shape;
        let similarity = |group: &Vec<Node>| {
            let (first, last) = (group[0], group[group.len() - 1]);
            let same_name =
                class_counts.common_classes(node).next().is_some_and(|class| first.classes().next() == Some(class));
            [first, last]
                .map(|member| summaries[&member.index()].shape.similarity(shape))
                .into_iter()
                .fold(0.0, f32::max)
                + if same_name { 0.15 } else { 0.0 }
        };
        let best = groups
            .iter()
            .map(similarity)
            .enumerate()
            .filter(|(_, similarity)| *similarity >= MIN_SIMILARITY)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        match best {
            Some((at, _)) => groups[at].push(node),
            None if groups.len() < MAX_SHAPES => groups.push(vec![node]),
            None => {}
        }
    }
    let scored = |items: Vec<Node<'a>>| {
        (score(&items, &summaries) * if is_boilerplate[items[0].index()] { 0.1 } else { 1.0 }, items)
    };
    // On a page with no results, the site's menu must not pass for them.
    let is_list = |items: &Vec<Node>| items.len() > 1 && !(is_boilerplate[items[0].index()] && is_in_menu(items[0]));
    let mut lists: Vec<(f32, Vec<Node>)> = places.into_values().flatten().filter(is_list).map(scored).collect();
    lists.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1[0].index().cmp(&b.1[0].index())));
    merge_sections(&mut lists, &summaries, &is_boilerplate);
    let mut taken: Vec<Node> = Vec::new();
    let headed = move |items: Vec<Node<'a>>| {
        let heading_of = |item: &Node<'a>| heading_before(*item).filter(|_| !summaries[&item.index()].has_heading);
        let headings: Option<Vec<Node>> = items.iter().map(heading_of).collect();
        headings.filter(|all| all.iter().all(|heading| heading.name() == all[0].name())).unwrap_or(items)
    };
    lists.into_iter().filter(|(score, _)| *score > 0.0).map(move |(_, items)| headed(items)).filter_map(move |items| {
        let overlaps = |a: Node, b: Node| a.contains(b) || b.contains(a);
        let is_new = !items.iter().take(3).any(|&item| taken.iter().any(|&better| overlaps(item, better)));
        if !is_new {
            return None;
        }
        let items = with_replies(items, class_counts);
        taken.extend(items.iter().take(100));
        Some(items)
    })
}

fn is_in_menu(item: Node) -> bool {
    item.and_ancestors().any(|above| {
        matches!(above.name(), "nav" | "header" | "footer")
            || ["navigation", "banner", "contentinfo"].iter().any(|role| above.attr_has("role", role))
    })
}

/// Where entries have no box of their own, each starts at the heading before its text.
fn heading_before(item: Node<'_>) -> Option<Node<'_>> {
    item.preceding_siblings().find(|before| before.is_element()).filter(|before| before.heading_level().is_some())
}

/// A short list is often one section of several, such as "featured" and "upcoming". Beside a long one, similar cards are
/// more likely to be recommendations.
fn merge_sections(lists: &mut [(f32, Vec<Node>)], summaries: &HashMap<usize, Summary>, is_boilerplate: &[bool]) {
    const SHORT: usize = 10;
    let Some(((_, best), others)) = lists.split_first_mut().filter(|((_, best), _)| best.len() < SHORT) else { return };
    let (first, model) = (best[0], summaries[&best[0].index()]);
    let tags = |item: Node| item.shown().take(200).map(|node| node.name().to_owned()).collect::<HashSet<_>>();
    for (_, items) in others.iter().take(50).filter(|_| model.is_card() && model.has_heading && model.text < FULL_TEXT)
    {
        let is_similar = items[0].name() == first.name()
            && !summaries[&items[0].index()].is_card_group
            && !is_boilerplate[items[0].index()]
            && tags(items[0]) == tags(first);
        if is_similar
            && items.len() < SHORT
            && !items.iter().any(|&item| best.iter().any(|&taken| taken.contains(item) || item.contains(taken)))
        {
            best.extend(items);
        }
    }
    best.sort_by_key(|item| item.index());
}

/// What similar containers have in common. One with a name of its own is like no other.
fn role<'a>(container: Node<'a>, class_counts: &ClassCounts) -> (&'a str, Option<&'a str>) {
    let own_id = || container.attr("id").filter(|id| !id.contains(|c: char| c.is_ascii_digit()));
    (container.name(), class_counts.common_classes(container).next().or_else(own_id))
}

/// Cells, and the row that names them, are no items.
fn is_part_of_row(node: Node) -> bool {
    let is_header = node.name() == "tr" && node.shown_elements().all(|cell| cell.name() == "th");
    is_header
        || matches!(node.name(), "td" | "th" | "thead" | "dd" | "img")
        || node.parent().is_some_and(|parent| matches!(parent.name(), "p" | "thead"))
}

/// Grows with the number of items, and more slowly with how much each says and how many parts it has.
fn score(items: &[Node], summaries: &HashMap<usize, Summary>) -> f32 {
    let mut seen = HashSet::new();
    let distinct: Vec<&Summary> =
        items.iter().map(|item| &summaries[&item.index()]).filter(|summary| seen.insert(summary.content)).collect();
    let item_score = |item: &&Summary| {
        let marks = 1.0
            + [item.has_link, item.has_image, item.has_heading, item.has_blocks]
                .map(|has| f32::from(has) / 3.0)
                .iter()
                .sum::<f32>();
        (item.text.min(FULL_TEXT) as f32 + f32::from(item.has_image)).sqrt()
            * item.shape.size().min(60.0).sqrt()
            * marks
            * if item.is_card_group { 0.2 } else { 1.0 }
    };
    let is_prose = matches!(items[0].name(), "p" | "pre" | "blockquote") || items[0].heading_level().is_some();
    // The parts of each card are cousins too, and come a few to a parent.
    let parents = items.chunk_by(|a, b| a.parent() == b.parent()).count() as f32;
    let spread = if parents > 1.0 { 1.0 - 0.5 * (parents / items.len() as f32).sqrt() } else { 1.0 };
    let count = distinct.len() as f32;
    let mean = distinct.iter().map(item_score).sum::<f32>() / count;
    mean * (count - 1.0).powf(0.8) * spread * if is_prose { 0.3 } else { 1.0 }
}
