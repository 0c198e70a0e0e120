//! Whether a field that reformats numbers still holds the one that was typed.

use std::sync::LazyLock;

use regex::Regex;

static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[0-9]+(?:[.,][0-9]+)?|[0-9]{1,3}(?:[.,'\s][0-9]{3})+(?:[.,][0-9]+)?";
    Regex::new(&format!(r"^([-−]?)[\p{{Sc}}\s]*([-−]?)({number})[\p{{Sc}}%\s]*$")).expect("the pattern is valid")
});

struct Amount {
    negative: bool,
    whole: String,
    /// Without trailing zeros.
    fraction: String,
}

/// What an amount may mean: a separator before three digits is a decimal point or groups thousands, by locale.
fn meanings(text: &str) -> Option<Vec<Amount>> {
    let parts = AMOUNT.captures(text.trim())?;
    let negative = !parts[1].is_empty() || !parts[2].is_empty();
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let (whole, fraction) = parts[3].rsplit_once(['.', ',']).unwrap_or((&parts[3], ""));
    let mut amounts = vec![Amount { negative, whole: digits(whole), fraction: fraction.trim_end_matches('0').into() }];
    if fraction.len() == 3 && whole != "0" {
        amounts.push(Amount { negative, whole: digits(&parts[3]), fraction: String::new() });
    }
    Some(amounts)
}

pub(super) fn is_amount(text: &str) -> bool {
    meanings(text).is_some()
}

/// Whether two amounts are equal, or `None` if either text is not one. Leading zeros may be added, but not dropped.
pub(super) fn is_same(held: &str, typed: &str) -> Option<bool> {
    // A field may add a unit, as in "42 kg" or "USD 5".
    let held = held.trim_matches(|c: char| c.is_alphabetic() || c == '°' || c.is_whitespace());
    let (held_values, typed_values) = (meanings(held)?, meanings(typed)?);
    // A mask may put separators anywhere among plain digits.
    if held.chars().filter(char::is_ascii_digit).eq(typed.chars()) {
        return Some(true);
    }
    let equal = |held: &Amount, typed: &Amount| {
        let padded =
            held.whole.strip_suffix(&typed.whole).is_some_and(|added| added.bytes().all(|digit| digit == b'0'));
        padded && held.negative == typed.negative && held.fraction == typed.fraction
    };
    Some(held_values.iter().any(|held| typed_values.iter().any(|typed| equal(held, typed))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_may_be_reformatted_but_not_changed() {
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
