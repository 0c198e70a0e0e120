//! Whether a field that may reformat a text still holds it.

use super::amounts;
use crate::script::{FieldInfo, Pattern};

/// How many digits a mask may put before a telephone number.
const MAX_DIALLING_CODE: usize = 3;

pub(super) fn holds_text(held: &str, wanted: &str, field: &FieldInfo) -> bool {
    if held == wanted {
        return true;
    }
    match field.pattern {
        _ if field.secret => false,
        Pattern::Line => holds_line(held.trim(), wanted.trim()),
        _ => held.trim() == wanted.trim(),
    }
}

/// A mask may add separators to a line or change its case, but not lose any of it.
fn holds_line(held: &str, wanted: &str) -> bool {
    let (held, wanted) = (held.to_lowercase(), wanted.to_lowercase());
    if held == wanted {
        return true;
    }
    if let Some(same) = amounts::is_same(&held, &wanted) {
        return same;
    }
    let (held_characters, wanted_characters) = (letters_and_digits(&held), letters_and_digits(&wanted));
    let Some(added) = held_characters.strip_suffix(&wanted_characters) else { return false };
    let is_dialling_code = held.starts_with('+') && added.len() <= MAX_DIALLING_CODE;
    if !added.is_empty() && !is_dialling_code {
        return false;
    }
    // Groups of digits may be set apart in another way, as long as they are set apart.
    let is_regrouped = !wanted.contains(char::is_alphabetic) && held != held_characters;
    let is_needed = |c: &char| !(*c == ' ' || (is_regrouped && "-()./".contains(*c)));
    let joins_words = wanted.contains(' ') && held == held_characters && !wanted.contains(|c: char| c.is_ascii_digit());
    let mut rest = held.chars();
    !joins_words && wanted.chars().filter(is_needed).all(|c| rest.any(|kept| kept == c))
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The words of an editor's text, without its invisible marks and with plain quotes for typographic ones.
pub(super) fn words(text: &str) -> Vec<String> {
    let plain =
        text.replace(['\u{200b}', '\u{2060}', '\u{feff}'], "").replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    plain.split_whitespace().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::holds_line;

    #[test]
    fn a_mask_may_add_but_not_lose() {
        for (held, wanted) in [
            ("+1 (555) 123-4567", "5551234567"),
            ("(555) 123-4567", "555.123.4567"),
            ("GB29 NWBK 6016", "gb29nwbk6016"),
            ("4242424242424242", "4242 4242 4242 4242"),
            ("(___) ___-____", ""),
            ("42 kg", "42"),
        ] {
            assert!(holds_line(held, wanted), "{held}");
        }
        for (held, wanted) in [
            ("annleeboats@example", "ann.lee+boats@example"),
            ("OBrien", "O'Brien"),
            ("AnnLee", "Ann Lee"),
            ("19216811", "192.168.1.1"),
            ("47 22 33", "+47 22 33"),
            ("(555) 123-45__", "5551234567"),
            ("Bernard", "Bern"),
            ("0", ""),
        ] {
            assert!(!holds_line(held, wanted), "{held}");
        }
    }
}
