//! Small helpers for text taken from pages.

/// The text with each run of white space as one space, and none at the ends.
pub fn collapse_whitespace(text: &str) -> String {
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
pub fn weight(text: &str) -> u32 {
    let leads = |byte: u8| u32::from(byte > b' ' && !(0x80..0xC0).contains(&byte));
    // Three-byte scripts are mostly Chinese, Japanese and Korean, which say more in each character.
    let count = |byte: u8| leads(byte) + u32::from(byte >= 0xE3) * 2;
    text.bytes().map(count).sum()
}

/// Whether `text` holds `lower`, an ASCII word in lower case, in any letter case.
pub fn contains_ignoring_case(text: &str, lower: &str) -> bool {
    let (text, lower) = (text.as_bytes(), lower.as_bytes());
    let Some(&first) = lower.first() else { return true };
    let mut starts = memchr::memchr2_iter(first, first.to_ascii_uppercase(), text);
    starts.any(|at| text.get(at..at + lower.len()).is_some_and(|word| word.eq_ignore_ascii_case(lower)))
}

/// The words of a class name or id: `site-mainNav_2` has `site`, `main` and `Nav`.
pub fn name_words(name: &str) -> impl Iterator<Item = &str> {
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

/// The first `max_chars` characters, with an ellipsis if there were more.
pub fn clip(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// How deep the brackets in a query nest. One that is quoted or escaped closes nothing.
pub(crate) fn nesting(query: &str) -> usize {
    let (mut depth, mut deepest, mut quote, mut escaped) = (0_usize, 0, None, false);
    for c in query.chars() {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' | '\'' if quote.is_none_or(|open| open == c) => quote = quote.xor(Some(c)),
            '(' | '[' if quote.is_none() => depth += 1,
            ')' | ']' if quote.is_none() => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Gives each name that is taken a number: `price`, `price_2`.
#[derive(Default)]
pub(crate) struct UniqueNames(std::collections::HashMap<String, usize>);

impl UniqueNames {
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let uses = self.0.entry(wanted.to_owned()).or_default();
            *uses += 1;
            name = format!("{wanted}_{uses}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
