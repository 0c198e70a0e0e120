//! Crawler traps: endless calendars, and loops of relative links or filters.

use std::sync::LazyLock;

use regex::Regex;
use url::{Position, Url};

use crate::address;

const MAX_LENGTH: usize = 4096;
const MAX_SEGMENTS: usize = 32;
const MAX_PARAMETERS: usize = 32;
const MAX_REPEATS: usize = 3;

/// How many dated pages may say the same thing before the dates that they link to count as a calendar.
pub(crate) const MAX_EMPTY_DATES: i64 = 30;

static DATED: LazyLock<Regex> = LazyLock::new(|| {
    let month = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
    let spelled = format!(r"\b\d{{4}}[-/_.](\d\d?|w\d\d?|({month})[a-z]*)\b|\b(19|20)\d\d[01]\d([0-3]\d)?\b");
    let named = r"calend[ae]r|kalender|[?&/_-](year|month|week|day|date)[=/]";
    Regex::new(&format!("(?i-u){spelled}|{named}")).expect("the pattern is valid")
});

/// Whether an address has grown the way that those made by a loop of relative links or filters do.
pub(crate) fn looks_endless(url: &Url) -> bool {
    let pairs = url.query().unwrap_or_default().split('&');
    // Numbers repeat in honest addresses, such as /1/1/1/1.
    let words = url.path().split('/').filter(|segment| !segment.bytes().all(|byte| byte.is_ascii_digit()));
    url.as_str().len() > MAX_LENGTH
        || url.path().matches('/').count() > MAX_SEGMENTS
        || pairs.clone().count() > MAX_PARAMETERS
        || repeats(words)
        || repeats(pairs)
}

fn repeats<'a>(parts: impl Iterator<Item = &'a str> + Clone) -> bool {
    parts.clone().skip(MAX_REPEATS).any(|part| parts.clone().filter(|other| *other == part).count() > MAX_REPEATS)
}

/// Whether an address names a date.
pub(crate) fn is_dated(url: &Url) -> bool {
    DATED.is_match(&url[Position::BeforePath..])
}

/// For a page at a dated address, a key that the empty pages of one calendar share.
///
/// Lines with a digit are left out, which drops the dates in any language. A page with an event on it says more,
/// so it has a key of its own and its links are still followed.
pub(crate) fn calendar_key(url: &Url, content: &str) -> Option<i64> {
    is_dated(url).then(|| {
        // Prose that mentions a number is still prose.
        let says_something = |line: &&str| {
            let words = line.split_whitespace().filter(|word| word.chars().all(char::is_alphabetic)).count();
            !line.is_empty() && (words > 12 || !line.contains(|c: char| c.is_numeric()))
        };
        let lines = content.lines().filter(says_something);
        address::digest(&["calendar", address::site(url)].into_iter().chain(lines).collect::<Vec<_>>())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(path: &str) -> Url {
        format!("http://site.test:2024{path}").parse().unwrap()
    }

    #[test]
    fn loops_of_relative_links_and_filters_look_endless() {
        let long = format!("/{}", "x".repeat(MAX_LENGTH));
        let deep: String = (0..=MAX_SEGMENTS).map(|n| format!("/{n}")).collect();
        for path in ["/a/b/a/b/a/b/a/b", "/?s=1&s=1&s=1&s=1", &long, &deep] {
            assert!(looks_endless(&at(path)), "{path}");
        }
        for path in ["/", "/docs/docs/api/docs", "/1/1/1/1/1", "/?tag=a&tag=b&tag=c&tag=d"] {
            assert!(!looks_endless(&at(path)), "{path}");
        }
    }

    #[test]
    fn dates_are_told_from_other_numbers() {
        for path in ["/e/2031/7", "/e?d=2031-07-01", "/e/20310701", "/e?month=-4", "/Calendar/88", "/2031/july/"] {
            assert!(is_dated(&at(path)), "{path}");
        }
        for path in ["/1", "/docs/2031", "/list?page=2031", "/item/1234567", "/update/3"] {
            assert!(!is_dated(&at(path)), "{path}");
        }
    }

    #[test]
    fn empty_months_share_a_key_and_a_month_with_an_event_does_not() {
        let july = calendar_key(&at("/e/2031/7"), "# Juli 2031\n\nKeine Termine\n\n| 1 | 2 |");
        assert_eq!(july, calendar_key(&at("/e/2031/8"), "# August 2031\n\nKeine Termine\n\n| 1 |\n| 8 |"));
        assert_ne!(july, calendar_key(&at("/e/2031/9"), "# September 2031\n\nRegatta"));
        assert_eq!(calendar_key(&at("/docs/7"), "Keine Termine"), None);
    }
}
