//! Small helpers for text taken from pages.

/// The text with each run of white space as one space, and none at the ends.
pub(crate) fn squeeze(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !out.is_empty() {
            out.push(' ');
        }
        out.push_str(word);
    }
    out
}

/// How much there is to read: the bytes that are not white space, with a character outside ASCII counting about twice.
pub(crate) fn weight(text: &str) -> u32 {
    let leads = |byte: u8| u32::from(byte > b' ' && !(0x80..0xC0).contains(&byte));
    // Three-byte scripts are mostly Chinese, Japanese and Korean, which say more in each character.
    let count = |byte: u8| leads(byte) + u32::from(byte >= 0xE3) * 2;
    text.bytes().map(count).sum()
}

/// Whether `text` holds `lower`, an ASCII word in lower case, in any letter case.
pub(crate) fn contains_ignoring_case(text: &str, lower: &str) -> bool {
    text.as_bytes().windows(lower.len()).any(|window| window.eq_ignore_ascii_case(lower.as_bytes()))
}

/// The words of a class name or id: `site-mainNav_2` has `site`, `main` and `Nav`.
pub(crate) fn name_words(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphabetic)?;
        at = start + 1;
        let continues = |at: usize| {
            bytes[at].is_ascii_lowercase() || (bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_uppercase())
        };
        while at < bytes.len() && continues(at) {
            at += 1;
        }
        Some(&name[start..at])
    })
}
