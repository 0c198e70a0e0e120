//! Proposing the fields of a list: the places where its items hold values that differ.

use std::collections::{HashMap, HashSet};

use super::extract::{Query, element_value};
use super::prices::{self, is_former};
use super::selector::{ClassCounts, is_generated, is_utility};
use super::{Field, FieldKind, labelled, naming};
use crate::dom::{Display, Node, identifier};
use crate::media::image_source;

/// How many items are studied, and how many elements of each.
const SAMPLE_ITEMS: usize = 30;
const SAMPLE_ELEMENTS: usize = 300;
const MAX_PLACES: usize = 300;
/// The most fields proposed for a table row, and for any other item.
const MAX_COLUMNS: usize = 60;
const MAX_FIELDS: usize = 14;

/// A place in the items, and what the sampled ones have there.
pub(super) struct Slot<'a> {
    pub field: Field,
    /// The first match in each item that has one.
    pub nodes: Vec<Node<'a>>,
    pub values: Vec<String>,
}

pub(super) fn propose(class_counts: &ClassCounts, items: &[Node]) -> Vec<Field> {
    let sample: Vec<Node> = items.iter().copied().step_by(items.len().div_ceil(SAMPLE_ITEMS).max(1)).collect();
    let mut places: Vec<(String, Option<&str>)> = Vec::new();
    let is_threaded = items.windows(2).any(|pair| pair[0].contains(pair[1]));
    for &item in &sample {
        let halves = [(item, "")].into_iter().chain(second_half(item, items).map(|half| (half, "+ ")));
        for (half, combinator) in halves {
            let prefix = if combinator.is_empty() { String::new() } else { format!("+ {}", identifier(half.name())) };
            let mut writer = SelectorWriter { class_counts, item: half, is_threaded, matches: HashMap::new() };
            for (node, attr) in value_elements(half, items) {
                for selector in [writer.selector(node, false), writer.selector(node, true)] {
                    let place = (format!("{prefix} {selector}").trim().to_owned(), attr);
                    if places.len() < MAX_PLACES && !places.contains(&place) {
                        places.push(place);
                    }
                }
            }
        }
    }
    let mut slots: Vec<(usize, Slot)> =
        places.into_iter().filter_map(|(selector, attr)| fill(selector, attr, &sample)).enumerate().collect();
    // Several selectors can reach one place; the one that works in most items has it.
    slots.sort_by_key(|(_, slot)| std::cmp::Reverse(slot.nodes.len()));
    let mut claimed: HashSet<(usize, Option<String>)> = HashSet::new();
    let mut seen_values: HashSet<Vec<String>> = HashSet::new();
    slots.retain(|(_, slot)| {
        let keys = || slot.nodes.iter().map(|node| (node.index(), slot.field.attr.clone()));
        let is_new = keys().filter(|key| claimed.contains(key)).count() * 2 < slot.nodes.len()
            && seen_values.insert(slot.values.clone());
        let is_field = is_new && slot.nodes.len() * 5 >= sample.len() && !is_label(slot, sample.len());
        if is_field {
            claimed.extend(keys());
        }
        is_field
    });
    labelled::replace(&mut slots, &sample, SAMPLE_ELEMENTS);
    let is_row = items.first().is_some_and(|item| item.name() == "tr");
    if !is_row {
        prices::settle(&mut slots, &sample);
    }
    slots.sort_by_key(|(order, slot)| (std::cmp::Reverse(naming::priority(slot, sample.len())), *order));
    slots.truncate(if is_row { MAX_COLUMNS } else { MAX_FIELDS });
    slots.sort_by_key(|(order, _)| *order);
    let fields = naming::name(slots.into_iter().map(|(_, slot)| slot).collect(), sample.len());
    if fields.is_empty() { vec![Field { name: "text".to_owned(), ..Field::default() }] } else { fields }
}

/// The sibling that completes an item: the `dd` of a `dt`, the text under a heading, or a record's second row.
fn second_half<'a>(item: Node<'a>, items: &[Node]) -> Option<Node<'a>> {
    let next = |node: Node<'a>| node.following_siblings().find(|sibling| sibling.is_element());
    let completes = |half: Node| {
        matches!((item.name(), half.name()), ("dt", "dd") | ("tr", "tr"))
            || (item.heading_level().is_some() && half.heading_level().is_none())
    };
    next(item).filter(|&half| completes(half) && !is_among(half, items))
}

fn is_among(node: Node, items: &[Node]) -> bool {
    items.binary_search_by_key(&node.index(), |item| item.index()).is_ok()
}

/// The elements of an item that hold a value, each with the attribute that has it, if not its text.
fn value_elements<'a>(item: Node<'a>, items: &[Node]) -> Vec<(Node<'a>, Option<&'static str>)> {
    let mut value_elements = Vec::new();
    let mut read_to = 0;
    let elements = item.descendants_where(|node| {
        !matches!(node.display(), Display::None | Display::Text)
            && !matches!(node.name(), "svg" | "select")
            && !is_for_screen_readers(node)
            && !is_among(node, items)
    });
    for node in [item].into_iter().chain(elements).take(SAMPLE_ELEMENTS) {
        let own_words = node
            .children()
            .filter_map(Node::as_text)
            .map(|text| text.chars().filter(|c| c.is_alphanumeric()).count())
            .sum::<usize>();
        let is_prose = node != item
            && !node.has_class_word(&["price"])
            && node.children().filter(|child| child.name() == "p" && child.attr("class").is_none()).nth(1).is_some();
        let is_price_in_parts = node != item && prices::is_price_in_parts(node);
        let is_whole = is_prose
            || is_price_in_parts
            || node.heading_level().is_some()
            || matches!(node.name(), "a" | "td" | "th") && node.shown().all(|below| below.display() != Display::Block);
        let is_within_prose = node.index() < read_to
            && !(node.range().len() < 8 && is_former(node) && !node.parent().is_some_and(is_former));
        if !is_within_prose && (own_words > 0 || is_whole) {
            value_elements.push((node, None));
            // The parts of a price or a sentence are no fields of their own.
            let is_price = node != item
                && naming::own_name(node).is_some_and(|name| name == "price")
                && node.named("a").next().is_none()
                && node.range().len() < 8;
            if is_prose || is_price || is_price_in_parts || (own_words > 80 && node != item) {
                read_to = node.range().end;
            }
        }
        if !is_within_prose && is_truncated(node) {
            value_elements.push((node, Some("title")));
        }
        match node.name() {
            "a" if !is_within_prose
                && node.filled_attr("href").is_some_and(|href| href != "#" && !href.starts_with("javascript:")) =>
            {
                value_elements.push((node, Some("href")))
            }
            "img" if image_source(node).is_some() => {
                value_elements.push((node, Some("src")));
                if item.text().is_empty() {
                    value_elements.push((node, Some("alt")));
                }
            }
            "time" if node.attr("datetime").is_some() => value_elements.push((node, Some("datetime"))),
            _ => {}
        }
    }
    value_elements
}

/// Whether the text ends in an ellipsis, and the tooltip has all of it.
fn is_truncated(node: Node) -> bool {
    node.filled_attr("title").is_some_and(|whole| {
        let text = node.text();
        let start = text.strip_suffix("...").or_else(|| text.strip_suffix('…'));
        start.is_some_and(|start| whole.starts_with(start.trim_end()))
    })
}

fn is_for_screen_readers(node: Node) -> bool {
    node.classes().any(|class| class.ends_with("sr-only") || class.ends_with("visually-hidden"))
}

/// Writes selectors for the elements of one item, relative to it.
struct SelectorWriter<'v, 'a> {
    class_counts: &'v ClassCounts<'v>,
    item: Node<'a>,
    /// Items lie within items. Only a selector that spells out each step cannot stray into a reply.
    is_threaded: bool,
    /// The elements that each short selector matches.
    matches: HashMap<String, Vec<Node<'a>>>,
}

impl<'v, 'a> SelectorWriter<'v, 'a> {
    /// With `any_class`, classes that are generated or about looks are used too.
    fn selector(&mut self, node: Node<'a>, any_class: bool) -> String {
        let Some(parent) = node.parent().filter(|_| node != self.item) else { return String::new() };
        let is_own_name = |css: &String| {
            let class = css.split_once('.').map(|(_, class)| class.replace('\\', ""));
            !css.contains('#')
                && css.split('"').nth(1).is_none_or(|value| self.class_counts.is_common(value))
                && class.is_none_or(|class| {
                    (any_class || !(is_generated(&class) || is_utility(&class)))
                        && self.class_counts.common_classes(node).any(|common| common == class)
                })
        };
        let descriptions: Vec<String> =
            self.class_counts.descriptions(&[node]).into_iter().filter(is_own_name).collect();
        let above = self.is_threaded.then(|| self.selector(parent, any_class));
        for css in descriptions.into_iter().filter(|css| !matches!(css.as_str(), "div" | "span" | "td" | "th")) {
            let css = match &above {
                Some(above) => format!("{above} > {css}").trim().to_owned(),
                None => css,
            };
            let matches = self.matches.entry(css.clone()).or_insert_with(|| {
                Query::parse(&css, false).ok().and_then(|query| query.elements(self.item).ok()).unwrap_or_default()
            });
            if matches[..] == [node] || (is_series(matches) && matches.contains(&node)) {
                return css;
            }
        }
        let has_same_tag = |sibling: &Node| sibling.name() == node.name();
        let position = node.preceding_siblings().filter(has_same_tag).count() + 1;
        let is_only = position == 1 && !node.following_siblings().any(|sibling| has_same_tag(&sibling));
        let is_listed = node.name() == "li"
            && parent.shown_elements().all(|item| item.attr("class") == node.attr("class") && item.range().len() < 5);
        let step = if is_only || is_listed {
            identifier(node.name())
        } else {
            format!("{}:nth-of-type({position})", identifier(node.name()))
        };
        format!("{} > {step}", above.unwrap_or_else(|| self.selector(parent, any_class))).trim().to_owned()
    }
}

/// Whether these are several values of one sort, such as tags or pictures, rather than the columns of a row.
fn is_series(nodes: &[Node]) -> bool {
    let [first, _, ..] = *nodes else { return false };
    let holder = |node: Node| node.ancestors().find(|above| above.name() != "li").map(Node::index);
    let is_similar = |node: &Node| holder(*node) == holder(first) && node.attr("class") == first.attr("class");
    let is_listed = matches!(first.name(), "li" | "img") || first.parent().is_some_and(|parent| parent.name() == "li");
    let differ = first.name() != "a" || nodes.iter().any(|node| node.attr("href") != first.attr("href"));
    differ
        && !nodes.iter().take(3).any(|&node| node.text().contains(char::is_numeric) && is_former(node))
        && nodes.iter().all(is_similar)
        && (is_listed || (first.display() == Display::Inline && (first.name() == "a" || first.attr("class").is_some())))
}

pub(super) fn fill<'a>(selector: String, attr: Option<&str>, sample: &[Node<'a>]) -> Option<Slot<'a>> {
    let query = Query::parse(&selector, false).ok()?;
    let (mut nodes, mut values, mut is_list) = (Vec::new(), Vec::new(), false);
    for &item in sample {
        let mut matches = query.elements(item).ok()?;
        is_list |= is_series(&matches);
        matches.sort_by_cached_key(|&node| is_former(node));
        let filled = matches
            .into_iter()
            .find_map(|node| Some((node, element_value(node, attr).filter(|value| !value.is_empty())?)));
        if let Some((node, value)) = filled {
            nodes.push(node);
            values.push(value);
        }
    }
    let kind = match attr {
        _ if is_list => FieldKind::List,
        Some(_) => FieldKind::Attr,
        None => FieldKind::Text,
    };
    let field = Field { selector, kind, attr: attr.map(str::to_owned), ..Field::default() };
    (!nodes.is_empty()).then_some(Slot { field, nodes, values })
}

/// A button, icon or caption that every item has in the same words.
fn is_label(slot: &Slot, items: usize) -> bool {
    let (node, value) = (slot.nodes[0], &slot.values[0]);
    let is_constant = items > 2
        && slot.values.len() > 1
        && slot.values.iter().all(|other| other == value)
        && slot.field.kind != FieldKind::List;
    let is_control = node.and_ancestors().take(3).any(|above| matches!(above.name(), "button" | "label" | "a"));
    let could_vary = matches!(node.name(), "td" | "th")
        || value.contains(|c: char| c.is_ascii_digit())
        || naming::own_name(node).is_some_and(|name| naming::is_field_word(&name));
    is_constant && (is_control || slot.field.attr.is_some() || value.ends_with(':') || !could_vary)
}
