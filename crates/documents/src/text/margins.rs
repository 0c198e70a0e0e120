//! Finds running heads and page numbers, and leaves out those that an earlier page has given.
//!
//! They stand apart from the text at the top or bottom of a page, and repeat word for word, but for a number that
//! counts the pages. Any other number that changes, such as an invoice's, keeps its line.

use std::collections::HashMap;

use super::drawing::Layer;
use super::table;
use super::words::{self, Row, Word};

const MAX_ROWS: usize = 3;
/// How far from the edge, as a share of the page's height, a page number may be, and a running head, and text that is
/// taken for a running head on first sight.
const NUMBER_ZONE: f64 = 0.2;
const HEAD_ZONE: f64 = 0.125;
const OUTER_ZONE: f64 = 0.075;
/// How far a running head may move between pages, as a share of their height. Scans are never quite level.
const SAME_DEPTH: f64 = 0.025;
/// The least distance from the text in ems, and one that is enough however widely the text is set.
const MIN_GAP: f64 = 1.6;
const WIDE_GAP: f64 = 3.0;
/// Font sizes that differ by a smaller share are one.
const SAME_SIZE: f64 = 0.05;
/// A running head comes again within this many pages: left and right pages may each have their own.
const MAX_INTERVAL: usize = 2;
/// Words that go with a page number.
const PAGE_WORDS: [&str; 16] = [
    "page", "p", "pg", "of", "seite", "von", "de", "sur", "página", "pagina", "di", "van", "side", "sida", "av",
    "strona",
];

/// The last time that a phrase stood in a margin.
struct Sighting {
    page: u32,
    /// How many pages had been read then.
    turn: usize,
    /// Its distance from the edge, as a share of the page's height.
    depth: f64,
    numbers: Vec<u64>,
    /// Whether it has been seen to repeat.
    is_running: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phrase {
    New,
    Repeated,
    PageNumber,
}

#[derive(Default)]
pub(super) struct RunningHeads {
    /// By whether it is at the top, and its text with `#` for each number.
    seen: HashMap<(bool, String), Sighting>,
    turn: usize,
}

impl RunningHeads {
    /// Takes the running heads out of `rows`, and gives those at the top and at the bottom that are new.
    pub fn take(
        &mut self,
        page: u32,
        rows: &mut Vec<Row>,
        layer: &Layer,
        body_size: f64,
        is_main: bool,
    ) -> (Vec<Row>, Vec<Row>) {
        self.turn += usize::from(is_main);
        let head = self.take_side(page, rows, layer, body_size, true);
        rows.reverse();
        let mut foot = self.take_side(page, rows, layer, body_size, false);
        rows.reverse();
        foot.reverse();
        (head, foot)
    }

    /// The same for one side, with which `rows` begin.
    fn take_side(&mut self, page: u32, rows: &mut Vec<Row>, layer: &Layer, body_size: f64, is_top: bool) -> Vec<Row> {
        let depth = |row: &Row| if is_top { row.middle() - layer.page.y0 } else { layer.page.y1 - row.middle() } / layer.page.height();
        let in_zone = rows.iter().take(MAX_ROWS).take_while(|row| depth(row) < NUMBER_ZONE).count();
        let count = (1..=in_zone).rfind(|count| stands_apart(rows, *count, layer)).unwrap_or(0);
        let (mut margin, mut text) = (Vec::new(), Vec::new());
        let mut last: Option<(f64, f64)> = None;
        for mut row in rows.drain(..count) {
            let follows_head = last.is_none_or(|(baseline, size)| {
                (row.baseline - baseline).abs() < MIN_GAP * size && (row.size / size - 1.0).abs() < SAME_SIZE
            });
            last = Some((row.baseline, row.size));
            let is_modest = row.size < (1.0 + SAME_SIZE) * body_size && !row.words.iter().all(|word| word.bold);
            let is_small = row.size < (1.0 - SAME_SIZE) * body_size;
            let may_count = is_modest && (is_small || depth(&row) < OUTER_ZONE);
            let kinds: Vec<Phrase> =
                row.phrases().map(|phrase| self.see(page, phrase, is_top, depth(&row), may_count)).collect();
            let is_numbered = kinds.contains(&Phrase::PageNumber);
            let repeats = !kinds.contains(&Phrase::New) && (depth(&row) < HEAD_ZONE || is_small);
            let has_label = row.phrases().any(|phrase| is_page_label(&masked(phrase).0));
            let is_outside = is_modest
                && follows_head
                && depth(&row) < if is_small { HEAD_ZONE } else { OUTER_ZONE }
                && !table::is_caption(&row);
            if is_numbered || repeats {
                let new = row.phrases().zip(kinds).filter(|(_, kind)| *kind == Phrase::New);
                row.words = new.flat_map(|(phrase, _)| phrase.to_vec()).collect();
            }
            if row.words.is_empty() {
                continue;
            }
            let is_head = is_numbered || is_outside || (has_label && (row.phrases().count() == 1 || is_modest));
            if is_head && text.is_empty() { margin.push(row) } else { text.push(row) }
        }
        rows.splice(..0, text);
        margin
    }

    /// Notes `phrase`, and says what it is. `may_count` says that it is set as a running head is.
    fn see(&mut self, page: u32, phrase: &[Word], is_top: bool, depth: f64, may_count: bool) -> Phrase {
        let (text, numbers) = masked(phrase);
        let is_label = is_page_label(&text);
        let is_set_off =
            text.split(['|', '•', '·', '–', '—']).any(is_page_label) || text.to_lowercase().contains("page #");
        let key = (is_top, text);
        let kind = match self.seen.get(&key) {
            // A figure in the text beside a page number, or in its place, is not that number.
            Some(last) if last.is_running && (last.page == page || (last.depth - depth).abs() > SAME_DEPTH) => {
                return Phrase::New;
            }
            Some(last) if last.page == page || (last.depth - depth).abs() > SAME_DEPTH => Phrase::New,
            Some(last) if !last.is_running && self.turn - last.turn > MAX_INTERVAL => Phrase::New,
            Some(last) if last.numbers == numbers => Phrase::Repeated,
            Some(last) => {
                let counts_pages = |(before, now): (&u64, &u64)| {
                    let is_plausible = is_set_off || (may_count && *now <= u64::from(page));
                    before == now || (is_plausible && now.checked_sub(*before) == Some(u64::from(page - last.page)))
                };
                // Page numbers may start again, with a new part.
                if (is_label && last.is_running) || last.numbers.iter().zip(&numbers).all(counts_pages) {
                    Phrase::PageNumber
                } else {
                    Phrase::New
                }
            }
            None => Phrase::New,
        };
        self.seen.insert(key, Sighting { page, turn: self.turn, depth, numbers, is_running: kind != Phrase::New });
        kind
    }
}

/// Whether the first `count` of `rows` are set off from the rest, and are not the first rows of a table.
fn stands_apart(rows: &[Row], count: usize, layer: &Layer) -> bool {
    let (margin, text) = rows.split_at(count);
    let (last, Some(next)) = (&margin[count - 1], text.first()) else { return count == 1 };
    let gap = (next.baseline - last.baseline).abs();
    let spacing = text.get(1).map_or(0.0, |after| (after.baseline - next.baseline).abs());
    let differs = (last.size / next.size - 1.0).abs() > SAME_SIZE;
    let is_apart =
        gap > MIN_GAP * last.size.min(next.size) && (gap > 1.2 * spacing || gap > WIDE_GAP * last.size || differs);
    let from = last.left() - if last.phrases().count() > 1 { WIDE_GAP * last.size } else { 0.0 };
    let mut beside = layer.rules.vertical_in(from, last.right()).iter();
    let is_boxed = beside.any(|rule| rule.spans(last.middle()) && rule.spans(next.middle()));
    let is_aligned = |row: &Row, other: &Row| {
        let overlap = |a: &[Word], b: &[Word]| {
            a[0].left < b[b.len() - 1].right + row.size && b[0].left < a[a.len() - 1].right + row.size
        };
        let (own, others) = (row.phrases().count(), other.phrases().count());
        let shared = row.phrases().filter(|phrase| other.phrases().any(|other| overlap(phrase, other))).count();
        let has_same_size = (row.size / other.size - 1.0).abs() < SAME_SIZE || row.words[0].bold;
        has_same_size && own.min(others) > 1 && shared >= own.min(others) && own.max(others) <= 2 * own.min(others)
    };
    let is_tabular = margin.iter().any(|row| text.iter().take(MAX_ROWS).any(|other| is_aligned(row, other)));
    is_apart && !is_boxed && !(is_tabular && gap < 1.5 * WIDE_GAP * last.size)
}

/// The text of `phrase` with `#` for each number, and those numbers.
fn masked(phrase: &[Word]) -> (String, Vec<u64>) {
    let text = words::line(phrase);
    if let Some(number) = roman(&text) {
        return ("#".to_owned(), vec![number]);
    }
    let (mut masked, mut numbers) = (String::new(), Vec::new());
    for run in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let run = String::from_utf8_lossy(run);
        match run.parse() {
            Ok(number) => {
                masked.push('#');
                numbers.push(number);
            }
            Err(_) => masked.push_str(&run),
        }
    }
    (masked, numbers)
}

/// The value of a small Roman numeral, such as a preface's pages have.
fn roman(text: &str) -> Option<u64> {
    let value =
        |letter| ['i', 'v', 'x', 'l'].iter().position(|known| *known == letter).map(|index| [1, 5, 10, 50][index]);
    let values: Vec<i64> = text.chars().map(value).collect::<Option<_>>()?;
    let signed = values
        .iter()
        .enumerate()
        .map(|(index, value)| if values.get(index + 1) > Some(value) { -value } else { *value });
    signed.sum::<i64>().try_into().ok()
}

/// Whether `masked` is a page number and nothing else: `#`, `- # -`, `A-#`, `#/#` or `Page # of #`.
fn is_page_label(masked: &str) -> bool {
    let is_page_word = |word: &str| word.len() <= 1 || PAGE_WORDS.contains(&word.to_lowercase().as_str());
    let is_amount = ["#.#", "#,#", "#:#", "$", "€", "£", "%"].iter().any(|part| masked.contains(part));
    (1..=2).contains(&masked.matches('#').count())
        && !is_amount
        && masked.split(|letter: char| !letter.is_alphabetic()).all(is_page_word)
}
