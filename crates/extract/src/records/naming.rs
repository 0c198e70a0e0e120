//! Names for proposed fields: from a column's header, from what the values are, or from the author's classes.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::fields::Slot;
use super::prices::is_former;
use super::selector::{is_generated, is_utility};
use super::{Field, FieldKind};
use crate::dom::Node;
use crate::patterns::Pattern;
use crate::text::{UniqueNames, name_words};

static VALUE_KINDS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    ["price", "date", "email", "phone"].map(|name| Pattern::parse(name).expect("a built-in pattern")).into()
});

/// Words that authors use for a field, as opposed to its box.
const FIELD_WORDS: &str = " address author availability badge brand category city comments company count date description discount duration email \
    excerpt label location name phone price rank rating reviews salary score size sku status stock summary tag tags time title user venue views votes year ";

/// How one-word classes begin that say where or how an element is drawn.
const LAYOUT: &str = "button cell clear column container float inner large link more outer short wrap";

/// The name that an element's own markup gives it.
pub(super) fn own_name(node: Node) -> Option<String> {
    if let Some(property) = node.filled_attr("itemprop") {
        return Some(snake_case(property));
    }
    let names = || node.attr("data-testid").into_iter().chain(node.classes()).filter(|name| !is_utility(name));
    let meaningful = names().find_map(|name| {
        // In `size-4`, `fontSize` and `duration-300` these words are about looks.
        let is_style = |word: &str| {
            let is_last = name.to_ascii_lowercase().ends_with(word);
            matches!(word, "size" | "duration") && (name.starts_with("font") || !is_last)
        };
        name_words(name).map(str::to_ascii_lowercase).filter(|word| is_field_word(word) && !is_style(word)).last()
    });
    // One plain word is a name. A longer class mostly tells which framework or component drew the element.
    let is_word = |name: &&str| {
        name.len() > 3
            && name.bytes().all(|byte| byte.is_ascii_lowercase())
            && !LAYOUT.split(' ').any(|word| name.starts_with(word))
    };
    meaningful.or_else(|| {
        names()
            .filter(|name| !is_generated(name))
            .filter_map(|name| name.rsplit("__").next())
            .find(is_word)
            .map(str::to_owned)
    })
}

pub(super) fn is_field_word(word: &str) -> bool {
    FIELD_WORDS.split_ascii_whitespace().any(|known| known == word)
}

/// How much a slot deserves to be a field when there are too many.
pub(super) fn priority(slot: &Slot, items: usize) -> usize {
    let distinct = slot.values.iter().collect::<HashSet<_>>().len();
    let is_named = own_name(slot.nodes[0]).is_some_and(|name| is_field_word(&name)) || value_kind(slot).is_some();
    let is_long = slot.field.attr.is_none() && slot.values.iter().any(|value| value.len() > 100);
    let is_main = title_rank(slot, items) > 3
        || slot.nodes[0]
            .and_ancestors()
            .take(2)
            .chain(slot.nodes[0].shown())
            .any(|near| near.heading_level().is_some());
    let marks = usize::from(is_named)
        + 2 * usize::from(is_long)
        + 2 * usize::from(is_main)
        + usize::from(slot.field.attr.as_deref() == Some("src"));
    (slot.nodes.len() + distinct) * 3 / items + 2 * marks
}

/// Whether the values are what this name promises. Classes such as `hide-phone` and `author-stats` promise nothing.
fn values_fit_name(name: &str, slot: &Slot) -> bool {
    let digits = |value: &str| value.chars().filter(char::is_ascii_digit).count();
    let letters = |value: &str| value.chars().filter(|c| c.is_alphabetic()).count();
    let fits = |value: &&String| match name {
        "email" => value.contains('@'),
        "phone" => digits(value) >= 6 && digits(value) > letters(value),
        "price" | "salary" | "discount" | "count" | "rank" | "score" | "views" | "votes" | "year" | "duration" => {
            digits(value) > 0 && value.len() <= 40
        }
        "rating" | "reviews" => digits(value) > 0 || letters(value) == 0,
        "sku" => value.rsplit(' ').next().is_some_and(|code| digits(code) > 0 || !code.contains(char::is_lowercase)),
        "date" | "time" => value.len() <= 60,
        "author" | "user" | "name" | "brand" | "company" | "city" | "title" => {
            letters(value) > digits(value) && (name == "title" || name == "name" || value.len() <= 80)
        }
        "description" | "summary" | "excerpt" => letters(value) > digits(value),
        "url" | "image" => false,
        _ => true,
    };
    slot.values.iter().filter(fits).count() * 2 >= slot.values.len()
}

fn snake_case(name: &str) -> String {
    name_words(name).map(str::to_ascii_lowercase).collect::<Vec<_>>().join("_")
}

/// The header above the cell that holds `node`.
fn column_name(node: Node) -> Option<String> {
    let cell = node.and_ancestors().take(4).find(|above| matches!(above.name(), "td" | "th"))?;
    let (row, table) = (cell.parent()?, cell.ancestors().find(|above| above.name() == "table")?);
    let is_head = |head: &Node| {
        head.shown_elements().all(|header| header.name() == "th")
            && head.shown_elements().count() == row.shown_elements().count()
    };
    // A title may stand above it.
    let head = table.named("tr").take(3).find(is_head)?;
    let at = row.shown_elements().position(|other| other == cell)?;
    let words: Vec<String> = head
        .shown_elements()
        .nth(at)?
        .text()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(5)
        .map(str::to_lowercase)
        .collect();
    Some(words.join("_")).filter(|name| !name.is_empty())
}

pub(super) fn value_kind(slot: &Slot) -> Option<&'static str> {
    let fits = |pattern: &&Pattern| {
        slot.values.iter().filter(|value| value.len() < 40 && pattern.is_in(value)).count() * 10
            >= slot.values.len() * 7
    };
    VALUE_KINDS.iter().find(fits).map(Pattern::label)
}

pub(super) fn is_price(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && VALUE_KINDS.iter().any(|kind| kind.label() == "price" && kind.is_in(text))
}

fn is_person(node: Node) -> bool {
    let href = node
        .and_ancestors()
        .take(3)
        .chain(node.named("a").take(1))
        .find_map(|link| link.attr("href"))
        .unwrap_or_default();
    href.split('/').any(|part| matches!(part, "u" | "user" | "users" | "profile" | "member" | "members" | "author"))
}

/// How much a slot looks like the item's title.
fn title_rank(slot: &Slot, items: usize) -> usize {
    let node = slot.nodes[0];
    let distinct = slot.values.iter().collect::<HashSet<_>>().len();
    let length = slot.values.iter().map(String::len).sum::<usize>() / slot.values.len();
    let has_words =
        slot.values.iter().filter(|value| value.contains(char::is_alphabetic)).count() * 2 > slot.values.len();
    if slot.field.kind != FieldKind::Text
        || distinct * 2 <= items
        || length > 200
        || is_person(node)
        || !has_words
        || value_kind(slot).is_some()
    {
        return 0;
    }
    let near = || node.and_ancestors().take(3);
    let is_named = near().take(2).filter_map(own_name).any(|name| name == "title" || name == "name");
    let marks =
        [near().any(|above| above.heading_level().is_some()), is_named, near().any(|above| above.name() == "a")];
    let shortfall = if slot.values.len() * 10 < items * 8 { 4 } else { 1 };
    1 + marks.iter().zip([8, 4, 2]).map(|(&has, item_score)| usize::from(has) * item_score).sum::<usize>() / shortfall
        + usize::from(length > 15 && marks.contains(&true))
}

/// Names the slots. The title comes first, then its address.
pub(super) fn name(slots: Vec<Slot>, items: usize) -> Vec<Field> {
    let ranks: Vec<usize> = slots.iter().map(|slot| title_rank(slot, items)).collect();
    let title = (0..slots.len()).rev().filter(|&at| ranks[at] > 0).max_by_key(|&at| ranks[at]);
    // With nothing to mark it, only an item's opening words are its title.
    let title = title.filter(|&at| ranks[at] > 1 || slots[..at].iter().all(|slot| slot.field.attr.is_some()));
    let is_link =
        |at: &usize| slots[*at].field.attr.as_deref() == Some("href") && slots[*at].field.kind == FieldKind::Attr;
    let links_title = |at: &usize| {
        title.is_some_and(|title| {
            slots[*at].nodes[0].contains(slots[title].nodes[0]) || slots[title].nodes[0].contains(slots[*at].nodes[0])
        })
    };
    let url = (0..slots.len())
        .filter(is_link)
        .find(links_title)
        .or_else(|| (0..slots.len()).filter(is_link).find(|&at| title.is_some() || !is_person(slots[at].nodes[0])));
    let mut order: Vec<usize> = (0..slots.len()).collect();
    order.sort_by_key(|&at| (Some(at) != title, Some(at) != url));
    let text_name = |at: usize| text_name(&slots[at], (Some(at) == title).then_some(ranks[at]));
    // A link is named after the field that it is the link of.
    let link_name = |link: &Slot| {
        let node = link.nodes[0];
        let words = slots.iter().position(|slot| slot.field.attr.is_none() && node.contains(slot.nodes[0]));
        let named = words.map(text_name).filter(|name| !matches!(name.as_str(), "text" | "description"));
        let named = column_name(node).or(named).or_else(|| is_person(node).then(|| "author".to_owned()));
        format!("{}_url", named.as_deref().unwrap_or("link"))
    };
    let mut names = UniqueNames::default();
    let price = slots.iter().position(|slot| slot.field.name == "price").inspect(|_| drop(names.claim("price")));
    let named = |at: usize| {
        let slot = &slots[at];
        if Some(at) == price {
            return slot.field.clone();
        }
        let wanted = match slot.field.attr.as_deref() {
            None => text_name(at),
            Some("title") => "full_title".to_owned(),
            Some("href") if Some(at) == url => "url".to_owned(),
            Some("href") => link_name(slot),
            Some("src") => if slot.field.kind == FieldKind::List { "images" } else { "image" }.to_owned(),
            Some(other) => other.to_owned(),
        };
        Field { name: names.claim(&wanted), ..slot.field.clone() }
    };
    order.into_iter().map(named).collect()
}

/// The name for a slot of text. `title_rank` is given for the one that is the title.
fn text_name(slot: &Slot, title_rank: Option<usize>) -> String {
    let node = slot.nodes[0];
    if !slot.field.name.is_empty() {
        return slot.field.name.clone();
    } else if slot.nodes.iter().all(|&node| is_former(node)) {
        return format!("old_{}", value_kind(slot).unwrap_or("text"));
    }
    let is_long = slot.values.iter().any(|value| value.len() > 100);
    let holds = |name: &String| !name.is_empty() && values_fit_name(name, slot);
    let by_class = own_name(node).filter(holds).filter(|name| {
        is_field_word(name) && (name == "name" || (name == "title") == title_rank.is_some_and(|rank| rank > 1))
    });
    let by_role = || {
        value_kind(slot)
            .or((node.name() == "time").then_some("date"))
            .or(title_rank.map(|_| "title"))
            .or((is_person(node) && values_fit_name("author", slot)).then_some("author"))
            .map(str::to_owned)
    };
    // The name of a box is that of its text only if it holds nothing else, or if the text says it too.
    let by_box = || {
        let inherited = node.parent().and_then(|parent| {
            own_name(parent).filter(|name| parent.text() == node.text() || slot.values[0].to_lowercase().contains(name))
        });
        let name = own_name(node).or(inherited).filter(holds);
        name.filter(|name| name != "title" && (!is_long || is_field_word(name)))
    };
    let otherwise = if is_long { "description" } else { "text" };
    column_name(node).or(by_class).or_else(by_role).or_else(by_box).unwrap_or_else(|| otherwise.to_owned())
}
