//! Whose account a step is for.

use crate::words::Words;

/// Addresses that a page gives for help, which are nobody's account.
const ROLE_ADDRESSES: &str = "support help helpdesk info contact service sales privacy webmaster noreply you name";
/// A telephone number may be shown with or without its country's prefix, so only its end is compared.
const PHONE_DIGITS: usize = 9;
/// A value of this length that is no address is a token.
const MIN_TOKEN_CHARS: usize = 20;
const MASKS: [char; 4] = ['*', '•', '…', '●'];

/// Whether `shown` is a way of writing `username`: in another case, with or without its domain, or partly masked.
pub(crate) fn is_same_user(shown: &str, username: &str) -> bool {
    let [shown, username] = [shown, username].map(|name| name.trim().to_lowercase());
    if shown.contains(MASKS) {
        return matches_mask(&shown, &username);
    }
    if let (Some(shown), Some(username)) = (digits_of(&shown), digits_of(&username)) {
        let end = |digits: &str| digits[digits.len().saturating_sub(PHONE_DIGITS)..].to_owned();
        let has_prefix = shown.len() != username.len();
        return shown == username || (has_prefix && end(&shown) == end(&username));
    }
    shown == username || without_domain(&shown) == username || shown == without_domain(&username)
}

/// `ann` of `ann@example.com` and of `CORP\ann`.
fn without_domain(name: &str) -> &str {
    let name = name.rsplit('\\').next().unwrap_or(name);
    name.split('@').next().unwrap_or(name)
}

/// The digits of a number that is written with spaces, dashes or brackets.
fn digits_of(name: &str) -> Option<String> {
    let is_number = name.chars().all(|c| c.is_ascii_digit() || " +-().".contains(c));
    is_number.then(|| name.chars().filter(char::is_ascii_digit).collect())
}

fn matches_mask(masked: &str, username: &str) -> bool {
    let mut parts = masked.split(MASKS);
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let Some(mut rest) = username.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else { return false };
    parts.all(|part| rest.split_once(part).map(|(_, after)| rest = after).is_some())
}

/// Whether `value` is the site's own key for an account, which cannot be compared with `username`.
pub(crate) fn is_opaque(value: &str, username: &str) -> bool {
    let is_record_number = digits_of(value).is_some() && digits_of(username).is_none();
    is_record_number || (!value.contains('@') && value.len() >= MIN_TOKEN_CHARS)
}

/// Whether `value` is an email address that may be somebody's account.
pub(crate) fn is_personal_address(value: &str) -> bool {
    let Some((name, domain)) = value.split_once('@') else { return false };
    domain.contains('.') && !value.contains([' ', '/', '=']) && !Words::of(name).is(ROLE_ADDRESSES)
}

#[test]
fn a_user_is_known_in_each_spelling_and_a_namesake_is_not() {
    for shown in ["Ann@Shop.test ", "ann", "a**@shop.test", "a•••@s•••.test"] {
        assert!(is_same_user(shown, "ann@shop.test"), "{shown}");
    }
    for shown in ["ann@other.test", "anna@shop.test", "b**@shop.test", "joann", "a**@other.test"] {
        assert!(!is_same_user(shown, "ann@shop.test"), "{shown}");
    }
    assert!(is_same_user("CORP\\ann", "ann") && is_same_user("+44 7700 900123", "07700900123"));
    assert!(!is_same_user("1234568", "1234567") && !is_same_user("2000000001", "1000000001"));
}
