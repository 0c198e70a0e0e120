//! The text of an element on one line, with the meaning that looks give its parts.

use super::{Display, Node, Role};
use crate::text::collapse_whitespace;

/// Longer raised or lowered text is small print, not a power or an index.
const MAX_SCRIPT_BYTES: usize = 24;
/// How many nodes back or ahead the text beside an element is sought.
const NEAR_NODES: usize = 8;
const CURRENCY_SIGNS: &str = "$€£¥₹";
const CURRENCY_NAMES: [&str; 12] = ["USD", "EUR", "GBP", "CHF", "CAD", "AUD", "SEK", "NOK", "DKK", "kr", "zł", "Kč"];

/// What plain text needs around an inline element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Affixes {
    pub before: &'static str,
    pub after: &'static str,
}

impl Affixes {
    const fn new(before: &'static str, after: &'static str) -> Self {
        Self { before, after }
    }

    /// Whether `before` is a decimal mark, which follows the last digit with no space.
    pub fn continues_number(self) -> bool {
        matches!(self.before, "." | ",")
    }

    /// Adds `before` to a line.
    pub fn open(self, line: &mut String) {
        if self.continues_number() {
            line.truncate(line.trim_end().len());
        }
        line.push_str(self.before);
    }
}

impl Node<'_> {
    /// The text that a reader sees, on one line.
    pub fn text(self) -> String {
        self.text_where(|_| true)
    }

    /// [`Self::text`] without the parts that fail `keep`.
    pub(crate) fn text_where(self, keep: fn(Node) -> bool) -> String {
        let mut text = String::new();
        self.push_text(&mut text, keep);
        collapse_whitespace(&text)
    }

    fn push_text(self, out: &mut String, keep: fn(Node) -> bool) {
        if let Some(formula) = self.formula() {
            return out.push_str(formula);
        }
        out.extend(self.as_text());
        for child in self.children().filter(|&child| child.display() != Display::None && keep(child)) {
            let affixes = child.affixes();
            affixes.open(out);
            child.push_text(out, keep);
            out.push_str(affixes.after);
        }
    }

    /// Whether this element draws a line through its text.
    pub(crate) fn is_struck_out(self) -> bool {
        self.data().is_struck
    }

    /// Whether this is a mark that refers to a footnote.
    pub(crate) fn is_note_reference(self) -> bool {
        self.data().role == Role::NoteReference
    }

    /// What keeps this node's meaning in a line of plain text: `10^4`, `H_{2}O`, `$5.99`, `Bergen[2]`, or a space.
    pub(crate) fn affixes(self) -> Affixes {
        if matches!(self.display(), Display::Text | Display::None) {
            return Affixes::default();
        }
        if let Some(mark) = self.decimal_mark() {
            return Affixes::new(mark, "");
        }
        match self.name() {
            _ if self.display() == Display::Block => Affixes::new(" ", " "),
            _ if self.is_note_reference() && self.text().starts_with(char::is_alphanumeric) => Affixes::new("[", "]"),
            "sup" | "sub" if !self.ancestors().take(3).chain([self]).any(Node::is_note_reference) => {
                self.script_affixes()
            }
            "text" => Affixes::new(" ", " "),
            "tspan" if self.attrs().any(|(name, _)| matches!(name, "x" | "y" | "dy")) => Affixes::new(" ", ""),
            _ if self.starts_new_word() => Affixes::new(" ", ""),
            _ => Affixes::default(),
        }
    }

    fn script_affixes(self) -> Affixes {
        if self.range().len() > 2 * NEAR_NODES {
            return Affixes::default();
        }
        let (text, next, is_raised) = (self.text(), self.text_after(), self.name() == "sup");
        let reads_the_same = matches!(&*text, "st" | "nd" | "rd" | "th" | "er" | "re" | "ème" | "TM" | "SM")
            || !text.contains(|c: char| c.is_alphanumeric() || "+-−".contains(c))
            || text.starts_with(['.', ','])
            || text.contains(|c| CURRENCY_SIGNS.contains(c))
            || (!is_raised && self.text_before(1).ends_with(['/', '⁄']));
        if reads_the_same || text.len() > MAX_SCRIPT_BYTES {
            return Affixes::default();
        }
        if is_raised && matches!(next, "/" | "⁄") {
            return Affixes::new(" ", "");
        }
        let is_one_term = text.trim_start_matches(['+', '-', '−']).chars().all(char::is_alphanumeric);
        match (is_raised, is_one_term && !next.starts_with(char::is_alphanumeric)) {
            (true, true) => Affixes::new("^", ""),
            (true, false) => Affixes::new("^{", "}"),
            (false, true) if self.text_before(1).ends_with(char::is_alphanumeric) => Affixes::new("_", ""),
            (false, _) => Affixes::new("_{", "}"),
        }
    }

    /// The mark that is missing before this element, if it holds the cents of a price, as in `$5<sup>99</sup>`.
    /// It is empty if the page has written one.
    fn decimal_mark(self) -> Option<&'static str> {
        let digits = self.children().next()?.as_text().filter(|text| text.len() < 2 * MAX_SCRIPT_BYTES)?.trim();
        if digits.len() != 2 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let is_named = self.has_class_word(&["cents", "cent", "decimal", "decimals", "fraction", "pence"]);
        let is_set_apart = is_named || self.name() == "sup";
        if !is_set_apart && self.display() == Display::Block {
            return None;
        }
        let before = self.text_before(MAX_SCRIPT_BYTES);
        let before = if is_set_apart { before.trim_end() } else { &before };
        let rest = before.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ','));
        let number = &before[rest.len()..];
        let is_whole = number.ends_with(|c: char| c.is_ascii_digit())
            && number.rsplit_once(['.', ',']).is_none_or(|(_, group)| group.len() == 3);
        let is_currency = |c| CURRENCY_SIGNS.contains(c);
        let is_price = is_named
            || rest.trim_end().ends_with(is_currency)
            || (is_set_apart && self.text_after().trim_start().starts_with(is_currency));
        if number.strip_suffix(['.', ',']).is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit())) {
            let mut beside =
                rest.split_whitespace().next_back().into_iter().chain(self.text_after().split_whitespace().next());
            let is_amount = is_price
                || beside.any(|word| CURRENCY_NAMES.contains(&word))
                || self.ancestors().take(3).any(|above| above.has_class_word(&["price"]));
            return (self.name() == "sup" && is_amount && !self.is_note_reference()).then_some("");
        }
        (is_whole && is_price).then_some(if number.contains('.') { "," } else { "." })
    }

    /// The text just before this node, as written: at least `bytes` of it, if there is as much nearby.
    pub(super) fn text_before(self, bytes: usize) -> String {
        let mut before = String::new();
        let near = (self.index().saturating_sub(NEAR_NODES)..self.index()).map(|index| self.document().node(index));
        for text in near.rev().filter_map(Node::as_text) {
            before.insert_str(0, &text[text.floor_char_boundary(text.len().saturating_sub(bytes))..]);
            if before.trim().len() >= bytes || bytes == 1 {
                break;
            }
        }
        before
    }

    /// The text that follows this element in its line.
    fn text_after(&self) -> &str {
        let next = self.following_siblings().next().filter(|next| !matches!(next.name(), "sup" | "sub"));
        let next = next.filter(|next| matches!(next.display(), Display::Text | Display::Inline));
        next.and_then(|next| next.as_text().or_else(|| next.children().next()?.as_text())).unwrap_or_default()
    }

    /// Whether this element touches the one before it and yet starts a new word, with only styles between them.
    fn starts_new_word(self) -> bool {
        let is_box =
            |node: Self| matches!(node.name(), "a" | "span" | "button" | "label" | "time") || node.name().contains('-');
        if is_box(self) && self.preceding_siblings().next().and_then(Self::as_text).is_some_and(ends_phrase) {
            let opening = self.descendants().take(NEAR_NODES).find_map(Self::as_text).unwrap_or_default().as_bytes();
            return matches!(opening, [b'A'..=b'Z', b'a'..=b'z', ..]) && opening.contains(&b' ');
        }
        let Some(before) = Some(self)
            .filter(|&node| is_box(node))
            .and_then(|node| node.preceding_siblings().next())
            .filter(|&node| is_box(node))
        else {
            return false;
        };
        let left = before.descendants().rev().take(NEAR_NODES).find_map(Self::as_text).unwrap_or_default();
        let right = self.descendants().take(NEAR_NODES).find_map(Self::as_text).unwrap_or_default();
        let ends_word = left.chars().nth(1).is_some()
            && left.ends_with(|c: char| c.is_alphanumeric() || matches!(c, ')' | ':' | '%'));
        let starts_word = right
            .starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit() || CURRENCY_SIGNS.contains(c))
            || right.strip_prefix('(').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        (ends_word && starts_word)
            || (self.name() != "span" && self.name() == before.name() && self.attr("href") != before.attr("href"))
    }
}

fn ends_phrase(text: &str) -> bool {
    text.ends_with(|c: char| c.is_lowercase()) && text.contains(' ')
}
