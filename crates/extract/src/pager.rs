//! Finding the way to the next page of a list: a "next" control, a numbered pager, or "load more".

use url::Url;

use crate::dom::{Document, Node};
use crate::text::{clip, name_words};

/// How to get to the next page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// Load this address.
    Link(Url),
    /// Click the element with this selector, in a browser.
    Script(String),
    /// The pager shows that this is the last page.
    End,
    /// There is no pager.
    NoPager,
}

const NEXT_WORDS: [&str; 34] = [
    "next",
    "next page",
    "go to next page",
    "go to the next page",
    "older",
    "older posts",
    "older entries",
    "weiter",
    "nächste",
    "nächste seite",
    "suivant",
    "suivante",
    "page suivante",
    "siguiente",
    "página siguiente",
    "successivo",
    "successiva",
    "avanti",
    "próximo",
    "próxima",
    "volgende",
    "neste",
    "nästa",
    "næste",
    "następna",
    "далее",
    "следующая",
    "вперед",
    "sonraki",
    "次へ",
    "次のページ",
    "下一页",
    "下一頁",
    "다음",
];
const MORE_WORDS: [&str; 5] = ["load more", "show more", "more results", "show more results", "more"];
const ARROWS: [&str; 7] = ["›", ">", "→", "❯", "▶", "⟩", "▸"];
/// These mean "last" where a single arrow is on offer too.
const DOUBLE_ARROWS: [&str; 2] = ["»", ">>"];

/// How surely a control leads to the next page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Confidence {
    Named,
    Numbered,
    Arrow,
    DoubleArrow,
    More,
}

fn words(label: &str) -> String {
    label.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()
}

/// Whether a control with this text belongs to a pager.
pub(crate) fn is_pager_label(label: &str) -> bool {
    let words = words(label);
    NEXT_WORDS.contains(&words.as_str())
        || matches!(words.as_str(), "" | "prev" | "previous" | "first" | "last" | "load more")
}

fn is_control(node: Node) -> bool {
    let presses = node.name() == "input" && (node.attr_has("type", "submit") || node.attr_has("type", "button"));
    matches!(node.name(), "a" | "button")
        || presses
        || node.attr("onclick").is_some()
        || node.attr_has("role", "button")
}

fn has_name(node: Node, wanted: &[&str]) -> bool {
    let names = node.classes().filter(|class| !class.contains([':', '['])).chain(node.attr("id"));
    names.flat_map(name_words).any(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)))
}

fn is_disabled(control: Node) -> bool {
    let says_so = |node: Node| {
        node.attr("disabled").is_some() || node.attr("aria-disabled") == Some("true") || has_name(node, &["disabled"])
    };
    control.and_ancestors().take(2).any(says_so)
}

/// Carousels, calendars and wizards have "next" buttons too.
fn is_in_other_widget(control: Node) -> bool {
    const WIDGETS: [&str; 8] = ["carousel", "slider", "slick", "swiper", "gallery", "calendar", "datepicker", "wizard"];
    control.and_ancestors().take(4).any(|node| has_name(node, &WIDGETS))
}

fn confidence(control: Node) -> Option<Confidence> {
    if control.range().len() > 30 {
        return None;
    }
    let text = clip(&control.text(), 60);
    let given = ["aria-label", "title", "value", "alt"]
        .iter()
        .flat_map(|name| control.shown().chain([control]).filter_map(|node| node.attr(name)));
    let labels: Vec<String> = given.chain([text.as_str()]).map(words).collect();
    let says = |phrases: &[&str]| labels.iter().any(|label| phrases.contains(&label.as_str()));
    let is_named_next =
        words(&text).is_empty() && control.and_ancestors().take(2).any(|node| has_name(node, &["next"]));
    if control.attr_has("rel", "next") || says(&NEXT_WORDS) || is_named_next {
        Some(Confidence::Named)
    } else if says(&["last", "last page"]) {
        None
    } else if ARROWS.contains(&text.as_str()) {
        Some(Confidence::Arrow)
    } else if DOUBLE_ARROWS.contains(&text.as_str()) {
        Some(Confidence::DoubleArrow)
    } else {
        // A bare "More" is usually a menu.
        let is_more = says(&MORE_WORDS[..4])
            || (says(&MORE_WORDS[4..]) && control.attr("href").is_some_and(|href| href.contains('?')));
        is_more.then_some(Confidence::More)
    }
}

/// A page number in a pager.
struct Number<'a> {
    value: usize,
    element: Node<'a>,
    control: Option<Node<'a>>,
    is_marked: bool,
}

impl<'a> Number<'a> {
    fn of(text: Node<'a>) -> Option<Self> {
        let written = text.as_text()?.trim_matches(|c: char| c.is_whitespace() || "[]|·,".contains(c));
        let value = written.strip_prefix("Page ").unwrap_or(written).parse().ok()?;
        let own = || text.ancestors().take(3).filter(|above| above.range().len() <= 8);
        let marks = |node: Node| {
            node.attr("aria-current").is_some_and(|value| value != "false")
                || node.attr("disabled").is_some()
                || has_name(node, &["active", "current", "selected", "this"])
        };
        let control = own().find(|&above| {
            is_control(above) && (above.name() != "a" || above.attrs().any(|(name, _)| name != "class"))
        });
        Some(Self { value, element: text.parent()?, control, is_marked: own().any(marks) })
    }
}

/// Each run of rising page numbers outside the items.
fn number_runs<'a>(outside: impl Iterator<Item = Node<'a>>) -> Vec<Vec<Number<'a>>> {
    let mut runs: Vec<Vec<Number>> = vec![Vec::new()];
    let says_something = |node: &Node| {
        node.as_text().is_some_and(|text| {
            text.contains(char::is_alphanumeric) && words(text) != "page" || text.contains(|c: char| c.is_ascii_digit())
        })
    };
    for text in outside.filter(says_something) {
        let number = Number::of(text);
        let last = runs.last().and_then(|run| run.last());
        if last.is_some_and(|last| number.as_ref().is_none_or(|number| number.value <= last.value)) {
            runs.push(Vec::new());
        }
        if let Some((run, number)) = runs.last_mut().zip(number) {
            run.push(number);
        }
    }
    runs.retain(|run| {
        run.windows(2).any(|pair| pair[0].value + 1 == pair[1].value)
            && run.iter().any(|n| n.control.is_some() || n.is_marked)
            && !is_in_other_widget(run[0].element)
    });
    runs
}

impl Document {
    /// How to reach the next page of a list whose `items` are in document order. `page` counts from 1, for pagers that mark no page.
    pub fn next_page(&self, items: &[Node], page: usize) -> Next {
        let is_item = |node: Node| items.binary_search_by_key(&node.index(), |item| item.index()).is_ok();
        let outside =
            || self.body().descendants_where(|node| node.display() != crate::dom::Display::None && !is_item(node));
        // `None` stands for a pager with no next page.
        let mut candidates: Vec<(Confidence, Node, Option<Node>)> = Vec::new();
        for run in number_runs(outside()) {
            let current = run
                .iter()
                .find(|n| n.is_marked)
                .or_else(|| run.iter().find(|n| n.control.is_none()))
                .map_or(page, |n| n.value);
            let next = run.iter().find(|n| n.value == current + 1);
            // A pager that shows a window of pages goes on through its arrows.
            let confidence = if next.is_some() { Confidence::Numbered } else { Confidence::More };
            candidates.push((confidence, run[0].element, next.map(|n| n.control.unwrap_or(n.element))));
        }
        for control in outside().filter(|&node| is_control(node) && !is_in_other_widget(node)) {
            if let Some(confidence) = confidence(control) {
                let next = if is_disabled(control) { None } else { Some(control) };
                candidates.push((confidence, control, next));
            }
        }
        // The pager that shares the smallest container with the list is its own.
        let distance =
            |place: Node| items.first().and_then(|item| item.ancestors().position(|above| above.contains(place)));
        let is_above = |place: Node| items.first().is_some_and(|item| place.index() < item.index());
        let best = candidates.into_iter().min_by_key(|&(confidence, place, _)| {
            (confidence >= Confidence::Arrow, distance(place), is_above(place), confidence)
        });
        let declared =
            || self.resolve(self.named("link").find(|link| link.attr_has("rel", "next"))?.filled_attr("href")?);
        match best {
            Some((_, _, Some(control))) => self.follow(control),
            Some((_, _, None)) => Next::End,
            None => declared().map_or(Next::NoPager, Next::Link),
        }
    }

    fn follow(&self, control: Node) -> Next {
        let href = control.filled_attr("href").filter(|href| !href.starts_with('#'));
        let url =
            href.and_then(|href| self.resolve(href)).filter(|url| url.scheme() != "javascript" && url != self.url());
        url.map_or_else(|| Next::Script(control.path()), Next::Link)
    }
}
