//! Whether a field that reformats numbers still holds the one that was typed.

use std::sync::LazyLock;

use regex::Regex;

static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[0-9]+(?:[.,][0-9]+)?|[0-9]{1,3}(?:[.,'\s][0-9]{3})+(?:[.,][0-9]+)?";
    Regex::new(&format!(r"^([-−]?)[\p{{Sc}}\s]*([-−]?)({number})[\p{{Sc}}%\s]*$")).expect("the pattern is valid")
});

/// Whether it is negative, its whole part, and its fraction without trailing zeros.
type Value = (bool, String, String);

/// What an amount may mean: a mark before three digits is a decimal one in some places and groups thousands in others.
fn meanings(text: &str) -> Option<Vec<Value>> {
    let parts = AMOUNT.captures(text.trim())?;
    let negative = !parts[1].is_empty() || !parts[2].is_empty();
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let (whole, fraction) = parts[3].rsplit_once(['.', ',']).unwrap_or((&parts[3], ""));
    let grouped = (fraction.len() == 3 && whole != "0").then(|| (negative, digits(&parts[3]), String::new()));
    Some(grouped.into_iter().chain([(negative, digits(whole), fraction.trim_end_matches('0').into())]).collect())
}

/// Whether two amounts are equal, or `None` if either text is not one. Leading zeros may be added, but not dropped.
pub(super) fn is_same(held: &str, typed: &str) -> Option<bool> {
    let (held_values, typed_values) = (meanings(held)?, meanings(typed)?);
    // Bare digits are what a mask expects, and where it puts its marks among them is its own business.
    if held.chars().filter(char::is_ascii_digit).eq(typed.chars()) {
        return Some(true);
    }
    let equal = |held: &Value, typed: &Value| {
        let padded = held.1.strip_suffix(&typed.1).is_some_and(|added| added.bytes().all(|digit| digit == b'0'));
        padded && (held.0, &held.2) == (typed.0, &typed.2)
    };
    Some(held_values.iter().any(|held| typed_values.iter().any(|typed| equal(held, typed))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_may_be_written_anew_but_not_changed() {
        let same = [
            ("$1,234.50", "1234.5"),
            ("1.234,50 €", "1234.5"),
            ("5.00", "5"),
            ("12.27", "1227"),
            ("-$5", "-5"),
            ("07", "7"),
        ];
        for (held, typed) in same {
            assert_eq!(is_same(held, typed), Some(true), "{held}");
        }
        for (held, typed) in
            [("1250", "12.50"), ("5", "-5"), ("0.05", "5"), ("50", "5"), ("1.25", "12.5"), ("150", "0150")]
        {
            assert_eq!(is_same(held, typed), Some(false), "{held}");
        }
        for held in ["+47 22 33 44 55", "(555) 123-4567", "04.03.2027", "4111 1111 1111 1111"] {
            assert_eq!(is_same(held, "5"), None, "{held}");
        }
    }
}
