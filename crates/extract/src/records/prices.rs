//! Telling the price to pay from the list price beside it, and from savings and prices by the unit.

use super::fields::{Slot, fill};
use super::naming::value_kind;
use super::{Field, FieldKind};
use crate::dom::{Display, Node};
use crate::text::contains_ignoring_case;

/// A price in parts is a sign, a whole number, a mark and cents, each in an element or two.
const MAX_PRICE_NODES: usize = 24;
/// How far above an amount the element may lie that says what it is.
const WRAPPER_LEVELS: usize = 3;
/// A lower amount beside a price is something else, such as a deposit, if it is less than this share of it.
const MIN_SALE_SHARE: f64 = 0.2;
const FORMER_NAMES: [&str; 11] =
    ["rrp", "msrp", "was", "old", "compare", "original", "previous", "strike", "strikethrough", "crossed", "uvp"];
const FORMER_LABELS: [&str; 8] = ["was", "rrp", "msrp", "list", "original price", "old price", "compare at", "uvp"];
const SALE_NAMES: [&str; 6] = ["sale", "special", "now", "current", "final", "discounted"];
const OTHER_NAMES: [&str; 9] =
    ["save", "saving", "savings", "unit", "shipping", "delivery", "monthly", "installment", "deposit"];
const OTHER_WORDS: [&str; 7] = ["save", " off", "shipping", "delivery", " per ", "/", "deposit"];

/// The number in a text that is only an amount of money, such as `$1,200.50` or `70,90 €`.
fn amount(text: &str) -> Option<f64> {
    let is_number = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',') || c.is_whitespace();
    let number = text.trim_matches(|c| !is_number(c));
    let currency = text.replacen(number, "", 1);
    let is_currency = (currency.chars().count() <= 3 && currency.contains(['$', '€', '£', '¥', '₹']))
        || matches!(&*currency, "USD" | "EUR" | "GBP" | "CHF" | "kr" | "zł" | "Kč");
    let digits: String = number.chars().filter(char::is_ascii_digit).collect();
    let has_cents = number.trim().rsplit_once(['.', ',']).is_some_and(|(_, last)| last.len() == 2);
    let value = digits.parse::<f64>().ok().filter(|_| is_currency && number.chars().all(is_number))?;
    Some(if has_cents { value / 100.0 } else { value })
}

fn amount_in(node: Node) -> Option<f64> {
    if node.range().len() > MAX_PRICE_NODES { None } else { amount(&node.text()) }
}

/// Whether an element is one amount and no more, which its parts are not.
pub(super) fn is_price_in_parts(node: Node) -> bool {
    let mut parts = node.shown().take(MAX_PRICE_NODES).filter_map(Node::as_text).filter(|part| !part.trim().is_empty());
    parts.nth(1).is_some() && amount_in(node).is_some() && node.shown_elements().all(|part| part.text() != node.text())
}

/// The element, and the small ones around it that hold no other number.
fn with_wrappers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let digits = |node: Node| node.text().bytes().filter(u8::is_ascii_digit).count();
    let is_wrapper = move |above: &Node| above.range().len() <= MAX_PRICE_NODES && digits(*above) == digits(node);
    node.and_ancestors().take(WRAPPER_LEVELS).take_while(is_wrapper)
}

/// Whether a value no longer holds: it is struck out, or it is a list price.
pub(super) fn is_former(node: Node) -> bool {
    if node.and_ancestors().take(WRAPPER_LEVELS + 1).any(Node::is_struck_out) {
        return true;
    }
    if !node.is_element() || node.range().len() > MAX_PRICE_NODES {
        return false;
    }
    let is_marked = |near: Node| {
        let text = near.text().to_lowercase();
        near.has_class_word(&FORMER_NAMES)
            || (near.has_class_word(&["list"]) && near.has_class_word(&["price"]))
            || FORMER_LABELS
                .iter()
                .any(|label| text.strip_prefix(label).is_some_and(|rest| rest.starts_with([' ', ':'])))
    };
    node.text().split_whitespace().count() <= 5
        && super::naming::is_price(&node.text())
        && with_wrappers(node).any(|near| is_marked(near) || is_beside_lower_price(near))
}

/// Two bare amounts side by side are a list price and a sale price. Those of a range have a dash between them.
/// So are an amount and a lower one near it that is named as a sale price.
fn is_beside_lower_price(node: Node) -> bool {
    let shows = |near: &Node| near.display() != Display::None && !near.text().is_empty();
    let neighbours = [node.preceding_siblings().take(4).find(shows), node.following_siblings().take(4).find(shows)];
    let is_lower = |own: f64, other: Node| {
        amount_in(other).is_some_and(|other| other < own && other >= own * MIN_SALE_SHARE)
            && !other.is_struck_out()
            && !other.has_class_word(&FORMER_NAMES)
            && !is_other_amount(other)
    };
    let around = node.ancestors().take(WRAPPER_LEVELS).take_while(|above| above.range().len() <= 2 * MAX_PRICE_NODES);
    let is_sale_price = |near: &Node| near.has_class_word(&SALE_NAMES) && !near.contains(node);
    // A small box may hold other items too, so the sale price is sought only where one box has both.
    let boxed = around.filter(|above| above.has_class_word(&["price", "prices", "pricing"])).last();
    let sale_prices = boxed.into_iter().flat_map(Node::shown).filter(is_sale_price);
    !matches!(node.name(), "td" | "th" | "li" | "option")
        && !node.has_class_word(&["max", "high", "to", "incl", "gross"])
        && amount_in(node)
            .is_some_and(|own| neighbours.into_iter().flatten().chain(sale_prices).any(|other| is_lower(own, other)))
}

/// A saving, a price by the unit, or the cost of delivery.
fn is_other_amount(node: Node) -> bool {
    let says_so = |near: Node| OTHER_WORDS.iter().any(|word| contains_ignoring_case(&near.text(), word));
    with_wrappers(node).any(|near| near.has_class_word(&OTHER_NAMES) || says_so(near))
}

/// Names one slot `price`: what each item sells for, wherever the item has that.
pub(super) fn settle<'a>(slots: &mut Vec<(usize, Slot<'a>)>, sample: &[Node<'a>]) {
    let is_selling = |slot: &Slot| {
        slot.field.kind == FieldKind::Text
            && slot.field.name.is_empty()
            && !slot.field.selector.is_empty()
            && !slot.field.selector.starts_with('+')
            && value_kind(slot) == Some("price")
            && slot.nodes.iter().any(|&node| !is_former(node))
            && !is_other_amount(slot.nodes[0])
    };
    let mut selling: Vec<&(usize, Slot)> = slots.iter().filter(|(_, slot)| is_selling(slot)).collect();
    let is_bare = |slot: &Slot| amount(&slot.values[0]).is_some();
    let has_two_amounts = |slot: &Slot| slot.values.iter().any(|value| value.matches(['$', '€', '£']).count() > 1);
    selling.sort_by_key(|(order, slot)| {
        (has_two_amounts(slot), !is_bare(slot), std::cmp::Reverse(slot.nodes.len()), *order)
    });
    // Items on sale often have their price in another place than the rest.
    let mut best: Option<(usize, Slot)> = None;
    let current = |slot: &Slot| slot.nodes.iter().filter(|&&node| !is_former(node)).count();
    for (order, slot) in selling {
        let (order, selector) = match &best {
            Some((order, best)) if current(best) < sample.len() && !has_two_amounts(slot) => {
                (*order, format!("{}, {}", best.field.selector, scoped(&slot.field.selector)))
            }
            Some(_) => break,
            None => (*order, slot.field.selector.clone()),
        };
        let joined =
            fill(selector, None, sample).filter(|it| best.as_ref().is_none_or(|(_, best)| current(it) > current(best)));
        best = joined.map(|joined| (order, joined)).or(best);
    }
    let Some((order, mut price)) = best else { return };
    price.field = Field { name: "price".to_owned(), kind: FieldKind::Text, ..price.field };
    slots.retain(|(_, slot)| slot.field.attr.is_some() || !slot.nodes.iter().all(|node| price.nodes.contains(node)));
    for (_, slot) in
        slots.iter_mut().filter(|(_, slot)| is_selling(slot) && slot.nodes.iter().any(|&node| is_former(node)))
    {
        slot.field.name = "list_price".to_owned();
    }
    slots.push((order, price));
}

/// Only the first selector of a list may open with `>`.
fn scoped(selector: &str) -> String {
    if selector.starts_with('>') { format!(":scope {selector}") } else { selector.to_owned() }
}
