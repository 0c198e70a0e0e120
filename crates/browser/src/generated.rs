//! Recognising what will differ the next time that a page is used: times, dates, ids and ports.
//!
//! Taking fixed text for generated only weakens a recording, while the opposite makes it fail. So doubt leaves out.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Stands in a text for a part that cannot be relied on. No page's text has this character.
pub(crate) const GAP: &str = "\0";

/// A shorter text may be in what was typed by chance.
const MIN_TYPED_BYTES: usize = 3;
/// A shorter number is a count or an amount, unless a label says otherwise.
const MIN_ID_DIGITS: usize = 4;
/// A shorter mix of letters and digits is a name, such as A4.
const MIN_ID_CHARS: usize = 5;
/// A longer run of letters is a key, not a word.
const MAX_WORD_CHARS: usize = 20;
/// No amount has this many digits in a row after its point.
const MIN_RANDOM_DECIMALS: usize = 5;
/// A word that goes from small to capital letters this often is random.
const MIN_CASE_CHANGES: usize = 2;

const MONTH: &str = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?";
const TIME_UNIT: &str = "(?:s|m|h|d|secs?|mins?|seconds?|minutes?|hours?|days?|weeks?|months?|years?)";

fn regex(pattern: &str) -> Regex {
    // Word borders by ASCII are several times quicker to compile and to run.
    Regex::new(&pattern.replace(r"\b", r"(?-u:\b)")).expect("the pattern is valid")
}

static TIME_OR_HOST: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?:localhost|\b[0-9]{1,3}(?:\.[0-9]{1,3}){3})(?::[0-9]+)?",
        r"\b[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}(?:T[0-9:.+Z-]+)?",
        r"[0-9]{4}[年/][0-9]{1,2}[月/][0-9]{1,2}日?",
        r"\b[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?:\.[0-9]+)?(?:[ \x{202f}]?[AaPp]\.?[Mm]\b\.?)?(?: ?(?:UTC|GMT)[-+0-9:]*)?",
        r"\b[0-9]{1,2} ?[AaPp]\.?[Mm]\b",
        r"\b[0-9]{1,2}\.? (?:de )?[^ 0-9|]{3,10},? (?:de )?(?:19|20)[0-9]{2}\b",
        &format!(r"\b[0-9]{{1,2}}(?:st|nd|rd|th)? (?:of )?{MONTH}"),
        &format!(r"\b{MONTH} [0-9]{{1,4}}(?:st|nd|rd|th)?\b(?:,? [0-9]{{4}})?"),
        r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b",
        &format!(r"\b(?:[0-9]+|an?|a few|less than an?) ?{TIME_UNIT} (?:ago|left|ahead|behind)\b"),
        &format!(r"\bin [0-9]+ ?{TIME_UNIT}\b"),
        r"\b[0-9]+(?:[.,][0-9]+)? ?(?:ms|µs|s|secs?|seconds?|milliseconds?)\b",
        r"\b(?:[Jj]ust )?now\b|\bGood (?:morning|afternoon|evening)\b",
    ];
    regex(&forms.join("|"))
});
/// A number with separators, or a run of letters and digits with what joins them.
static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r"[0-9]+(?:[.,][0-9]+)+|#?[0-9A-Za-z]+(?:[-_][0-9A-Za-z]+)*"));

/// Words after which a number or a code is an id.
const ID_LABELS: &str = "order invoice ticket receipt booking reservation confirmation reference ref id no nr number \
    code token key session request transaction tracking record entry job case issue created as";
/// Words beside which a long number is an amount.
const AMOUNT_LABELS: &str = "total subtotal sum balance price amount cost count quantity qty score points stock \
    usd eur gbp chf nok sek kr $ € £ ¥ ₹ items results rows seats units pcs";
/// Words after which it is one. Before them it may not be, as in "Parcel 48213 left the depot".
const AMOUNT_LEADS: &str = "left remaining available due paid owed sold spent budget capacity limit fee tax";
/// Words that tell what was done to a record, as in "Created task 348" and "Task 348 saved".
const RECORD_VERBS: &str =
    "created added saved new opened filed submitted queued started posted updated deleted removed";
/// Kinds of record. A short number after one is more often a part of its name, as in "Task 2".
const RECORD_KINDS: &str = "task user customer account post comment note project bug build run message document";
const MIN_RECORD_DIGITS: usize = 3;

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn is_filler(c: char) -> bool {
    c.is_whitespace() || ".:#|=_?&".contains(c)
}

fn last_word(text: &str) -> &str {
    text.rsplit(is_filler).find(|word| !word.is_empty() && *word != "is").unwrap_or_default()
}

/// Whether `number` follows the kind of a record, with no colon between them.
fn is_record_number(before: &str, number: &str, after: &str) -> bool {
    let mut earlier = before.split_whitespace().rev();
    let Some(kind) = earlier.next().filter(|kind| before.ends_with(' ') && kind.chars().all(char::is_alphabetic))
    else {
        return false;
    };
    let next = after.split(is_filler).find(|word| !word.is_empty() && !is_among("is was has been", word));
    // In "You have 3 new messages" and "Added to 3 lists" it is a count.
    let mut verbs = earlier.next().into_iter().chain(next.filter(|word| word.ends_with("ed")));
    (is_among(RECORD_KINDS, kind) && number.len() >= MIN_RECORD_DIGITS)
        || (!is_among("to from in for of all and", kind) && verbs.any(|word| is_among(RECORD_VERBS, word)))
}

/// Whether `word`, which stands between `before` and `after`, looks like an id.
fn is_id(before: &str, word: &str, after: &str) -> bool {
    let label = last_word(before);
    let has_digits = word.contains(|c: char| c.is_ascii_digit());
    let is_capitals = |text: &str| text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    if word.starts_with('#') || word.split('-').any(|part| part.len() > MAX_WORD_CHARS) {
        return true;
    }
    if let Some((_, decimals)) = word.rsplit_once(['.', ',']) {
        return decimals.len() >= MIN_RANDOM_DECIMALS;
    }
    if is_among(ID_LABELS, label) && (has_digits || is_capitals(word)) {
        return true;
    }
    if word.bytes().all(|byte| byte.is_ascii_digit()) {
        let unit = after.split(is_filler).find(|word| !word.is_empty()).unwrap_or_default();
        let is_amount =
            is_among(AMOUNT_LABELS, label) || is_among(AMOUNT_LEADS, label) || is_among(AMOUNT_LABELS, unit);
        return !is_amount && (word.len() >= MIN_ID_DIGITS || is_record_number(before, word, after));
    }
    let has_prefix = word.split_once(['-', '_']).is_some_and(|(prefix, _)| prefix == prefix.to_ascii_uppercase());
    if has_digits {
        return word.len() >= MIN_ID_CHARS || (has_prefix && word.starts_with(char::is_alphabetic));
    }
    let is_case_change = |pair: &&[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    let is_unpronounceable = !word.contains(|c: char| "aeiouy".contains(c.to_ascii_lowercase()));
    word.len() >= MIN_ID_CHARS
        && ((has_prefix && word.split(['-', '_']).all(is_capitals))
            || (is_among("id ref reference token", label) && before.trim_end().ends_with([':', '=']))
            || is_unpronounceable
            || word.as_bytes().windows(2).filter(is_case_change).count() >= MIN_CASE_CHANGES)
}

/// `text` with a [`GAP`] for each generated part. What is in one of the `typed` texts will be typed again, and stays.
pub(crate) fn without_generated(text: &str, typed: &[String]) -> String {
    let replacement = |found: &str, is_generated: bool| {
        let was_typed = || found.len() >= MIN_TYPED_BYTES && typed.iter().any(|text| text.contains(found));
        if is_generated && !was_typed() { GAP.to_owned() } else { found.to_owned() }
    };
    let text = TIME_OR_HOST.replace_all(text, |found: &Captures<'_>| replacement(&found[0], true));
    let without_ids = WORD.replace_all(&text, |found: &Captures<'_>| {
        let word = found.get_match();
        replacement(word.as_str(), is_id(&text[..word.start()], word.as_str(), &text[word.end()..]))
    });
    without_ids.into_owned()
}

/// The path, query and fragment of an address, with `*` for each generated part. A [`GAP`] in it counts as one.
pub(crate) fn address_pattern(address: &str, typed: &[String]) -> Option<String> {
    let (_, rest) = address.split_once("://")?;
    let mut pattern = String::new();
    for piece in rest[rest.find('/')?..].split_inclusive(['/', '?', '&', '=', '#']) {
        let value = piece.trim_end_matches(['/', '?', '&', '=', '#']);
        // A number in a path is a record's, and one in a query may be a page's.
        let is_path_number = pattern.ends_with('/') && value.parse::<u64>().is_ok();
        let key = if pattern.ends_with('=') { last_word(&pattern) } else { "" };
        let is_generated = is_path_number || without_generated(&format!("{key}={value}"), typed).contains(GAP);
        pattern += if is_generated { "*" } else { value };
        pattern += &piece[value.len()..];
    }
    Some(pattern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_ids_are_left_out_and_amounts_stay() {
        let typed = ["Berth 10115, on Friday".to_owned()];
        for (text, stable) in [
            ("Order 42 placed at 9:05:11 PM for $1250", "Order _ placed at _ for $1250"),
            ("Order #7 | ORD-QXZKPT | A-17 | 9f3a1c | 48213", "Order _ | _ | _ | _ | _"),
            ("Ref: kqavemo, id 123e4567-e89b-12d3-a456-426614174000", "Ref: _, id _"),
            ("Due Tue, March 4, 2027 (2027-03-04T10:00:00Z, 4.3.2027, 4. März 2027)", "Due _, _ (_, _, _)"),
            ("Saved 3 minutes ago in 12 ms on http://127.0.0.1:4173/a", "Saved _ in _ on http://_/a"),
            ("Total: 1250 | 3 items | 1,234.50 € | A4 | T-shirt", "Total: 1250 | 3 items | 1,234.50 € | A4 | T-shirt"),
            (
                "Created task 348 | Boat 7 was saved | Task 348 | Task 2",
                "Created task _ | Boat _ was saved | Task _ | Task 2",
            ),
            ("Seats left: 12500 | 1200 results | New total 50", "Seats left: 12500 | 1200 results | New total 50"),
            ("You have 3 new messages | Added to 3 lists", "You have 3 new messages | Added to 3 lists"),
            ("Your key is sk_live_abcdefghKLMNOP", "Your key is _"),
            ("Parcel 48213 left the depot", "Parcel _ left the depot"),
            ("Sent to 10115 on Friday", "Sent to 10115 on Friday"),
        ] {
            assert_eq!(without_generated(text, &typed).replace(GAP, "_"), stable);
        }
    }

    #[test]
    fn an_address_loses_its_origin_and_its_ids() {
        let pattern = address_pattern("http://127.0.0.1:81/orders/7/x9f3a1?page=2&order_id=3&q=rope#top", &[]);
        assert_eq!(pattern.unwrap(), "/orders/*/*?page=2&order_id=*&q=rope#top");
        assert_eq!(address_pattern("about:blank", &[]), None);
    }
}
