//! Finding TeX in a page's text, where a script would typeset it.

use std::ops::Range;

use crate::dom::delimited;

/// What opens and closes a formula, and whether it is displayed on a line of its own.
const DELIMITERS: [(&str, &str, bool); 4] =
    [("\\(", "\\)", false), ("\\[", "\\]", true), ("$$", "$$", true), ("$", "$", false)];
const BEGIN: &str = "\\begin{";

/// Where each formula is, with its TeX between dollar signs. Unless the page `is_typeset`, it must look like TeX.
pub(super) fn formulas(text: &str, is_typeset: bool) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    // Once a closer is missing it stays missing, and is not sought again.
    let mut may_close = [true; DELIMITERS.len()];
    let mut may_end = is_typeset;
    let mut from = 0;
    while let Some(start) = text[from..].find(['\\', '$']).map(|at| from + at) {
        let rest = &text[start..];
        from = start + if rest.starts_with("\\$") || rest.starts_with("\\\\") { 2 } else { 1 };
        if may_end && rest.starts_with(BEGIN) {
            let whole = environment(rest);
            may_end = whole.is_some();
            if let Some(whole) = whole {
                from = start + whole.len();
                found.push((start..from, delimited(whole, true)));
            }
            continue;
        }
        let Some(kind) = DELIMITERS.iter().position(|(open, ..)| rest.starts_with(open)) else { continue };
        let (open, close, is_displayed) = DELIMITERS[kind];
        let parts = if may_close[kind] { rest[open.len()..].split_once(close) } else { None };
        let Some((tex, after)) = parts else {
            may_close[kind] = false;
            continue;
        };
        // Pandoc's rule tells a formula from two amounts of money.
        let is_money = tex.trim().len() < tex.len() || after.starts_with(|c: char| c.is_ascii_digit());
        if open == "$" && is_money {
            continue;
        }
        from = text.len() - after.len();
        if !tex.trim().is_empty() && (is_typeset || looks_like_tex(tex)) {
            found.push((start..from, delimited(tex, is_displayed)));
        }
    }
    found
}

/// From `\begin{name}` to its `\end{name}`.
fn environment(text: &str) -> Option<&str> {
    let end = format!("\\end{{{}}}", text[BEGIN.len()..].split_once('}')?.0);
    Some(&text[..text.find(&end)? + end.len()])
}

/// Whether there is a command, a power or an index. A regular expression has `\d` and `[^`, but none of these.
fn looks_like_tex(text: &str) -> bool {
    text.as_bytes().windows(3).any(|three| match three {
        [b'\\', first, second] => first.is_ascii_lowercase() && second.is_ascii_lowercase(),
        [_, b'_' | b'^', b'{'] => true,
        [base, b'^', _] => base.is_ascii_alphanumeric(),
        _ => false,
    })
}
