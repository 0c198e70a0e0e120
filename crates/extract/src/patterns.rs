//! Finding emails, prices, dates and the caller's own patterns in text, in time that grows with its length alone.

use std::collections::HashMap;
use std::net::IpAddr;

use regex::{Captures, Regex, RegexBuilder};
use serde::Serialize;

use crate::dom::Document;
use crate::write::Format;

/// The most patterns in one call.
pub const MAX_PATTERNS: usize = 50;
/// The most matches of one pattern.
pub const MAX_MATCHES: usize = 100_000;
/// The memory that a compiled pattern may take.
const MAX_COMPILED_BYTES: usize = 4 << 20;
/// One search is linear, but each may read to the end of the text before it settles on a short match. So each sees
/// only this far, unless a match runs up to the edge.
const WINDOW: usize = 8192;

const MONTH: &str = "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const DAY: &str = "(?:3[01]|[12][0-9]|0?[1-9])";
const AMOUNT: &str = r"(?:[0-9]{1,3}(?:[,.'][0-9]{2,3})*[,.'][0-9]{3}|[0-9]+)(?:[.,][0-9]{1,2})?";
const CURRENCY: &str = "USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|NOK|SEK|DKK|PLN|BRL|RUB|MXN";
const EDGE: &str = r"(?-u:\b)";

/// The names of the built-in patterns.
pub const BUILT_IN: [&str; 8] = ["email", "url", "phone", "price", "date", "time", "ip", "uuid"];

fn built_in(name: &str) -> Option<String> {
    Some(match name {
        "email" => r"[A-Za-z0-9][A-Za-z0-9._%+'-]*@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}".to_owned(),
        "url" => {
            r#"https?://(?:[^\s<>"()。，、]|\([^\s<>"()]*\))*(?:[^\s<>"().,;:!?'\]。，、]|\([^\s<>"()]*\))"#.to_owned()
        }
        "phone" => format!(
            r"\+[0-9]{{1,3}}(?:[ .-]?\(?[0-9]{{1,5}}\)?){{2,6}}|\([0-9]{{2,5}}\) ?[0-9]{{3,4}}[ .-]?[0-9]{{3,4}}{EDGE}|{EDGE}(?:1[.-])?[0-9]{{3}}[ .-][0-9]{{3}}[.-][0-9]{{4}}{EDGE}|{EDGE}0[0-9]{{1,4}}(?:[ -][0-9]{{2,6}}){{2,4}}{EDGE}"
        ),
        "price" => format!(
            r"(?:(?:US|[ACR])?[$€£¥₹₩₽]|{EDGE}(?:{CURRENCY})) ?{AMOUNT}|{EDGE}(?:[0-9]{{1,3}}(?: [0-9]{{3}})+(?:,[0-9]{{1,2}})?|{AMOUNT}) ?(?:[€₽円元]|zł|(?:kr|{CURRENCY}){EDGE})"
        ),
        "date" => format!(
            r"{EDGE}(?:[0-9]{{4}}[-/](?:1[0-2]|0?[1-9])[-/]{DAY}|(?:{DAY}/{DAY}/(?:[0-9]{{2}})?[0-9]{{2}}|{DAY}[.-]{DAY}[.-][0-9]{{4}}|{MONTH}\.? {DAY}(?:st|nd|rd|th)?,? [0-9]{{4}}|{DAY}(?:st|nd|rd|th|\.)? {MONTH}\.?,? [0-9]{{4}}){EDGE}|[0-9]{{4}}年[0-9]{{1,2}}月{DAY}日)"
        ),
        "time" => format!(r"{EDGE}(?:2[0-3]|[01]?[0-9]):[0-5][0-9](?::[0-5][0-9])?(?: ?(?i:[ap]m){EDGE}|{EDGE})"),
        "ip" => format!(
            r"{EDGE}[0-9]{{1,3}}(?:\.[0-9]+){{3,}}{EDGE}|(?:{EDGE}[0-9A-Fa-f]{{1,4}}|:)(?::[0-9A-Fa-f]{{0,4}}){{1,7}}{EDGE}"
        ),
        "uuid" => format!("{EDGE}[0-9A-Fa-f]{{8}}(?:-[0-9A-Fa-f]{{4}}){{3}}-[0-9A-Fa-f]{{12}}{EDGE}"),
        _ => return None,
    })
}

/// Rules out what only looks like a match of a built-in pattern.
fn is_real(name: &str, found: &str) -> bool {
    match name {
        "email" => ![".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"].iter().any(|image| found.ends_with(image)),
        "ip" => found.parse::<IpAddr>().is_ok() && found.contains(|c: char| c.is_ascii_digit()),
        "phone" => {
            let digits = found.bytes().filter(u8::is_ascii_digit).count();
            (if found.starts_with('+') { 8..=15 } else { 9..=12 }).contains(&digits)
        }
        _ => true,
    }
}

/// A pattern that cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum PatternError {
    /// Not a regular expression that runs in linear time.
    #[error(
        "the pattern {pattern:?} cannot be used: {cause}; correct it (look-around and back-references are not available)"
    )]
    Invalid {
        /// The pattern.
        pattern: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Over [`MAX_PATTERNS`].
    #[error("there are over {MAX_PATTERNS} patterns; join some with |")]
    TooMany,
    /// Over [`MAX_MATCHES`].
    #[error("the pattern {0:?} matches over {MAX_MATCHES} times; make it narrower")]
    TooManyMatches(String),
}

/// Compiles a caller's regular expression.
pub(crate) fn compile(pattern: &str) -> Result<Regex, PatternError> {
    RegexBuilder::new(pattern).multi_line(true).size_limit(MAX_COMPILED_BYTES).build().map_err(|error| {
        let message = error.to_string();
        let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
        PatternError::Invalid { pattern: crate::text::clip(pattern, 200), cause }
    })
}

/// What a match gives: the first group that took part, or else all of it.
pub(crate) fn value<'t>(captures: &Captures<'t>) -> &'t str {
    captures.iter().skip(1).flatten().next().unwrap_or(captures.get_match()).as_str()
}

/// A named regular expression.
#[derive(Clone, Debug)]
pub struct Pattern {
    label: String,
    regex: Regex,
    is_built_in: bool,
}

/// A value that a pattern found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Found {
    /// The pattern's name.
    pub label: String,
    /// The text.
    pub value: String,
    /// How often it occurs.
    pub count: usize,
}

impl Pattern {
    /// Reads a built-in name, `label=regex` or a bare regular expression.
    pub fn parse(written: &str) -> Result<Self, PatternError> {
        let lower = written.trim().to_ascii_lowercase();
        let name = lower.strip_suffix('s').unwrap_or(&lower);
        if let Some(source) = built_in(name) {
            return Ok(Self { label: name.to_owned(), regex: compile(&source)?, is_built_in: true });
        }
        let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '_');
        let (label, source) =
            written.split_once('=').filter(|(label, _)| is_label(label)).unwrap_or((written, written));
        Ok(Self { label: label.to_owned(), regex: compile(source)?, is_built_in: false })
    }

    /// Reads several; none means all the built-in ones. Built-in names may share an entry: `email,phone`.
    pub fn parse_all(written: &[String]) -> Result<Vec<Self>, PatternError> {
        let mut entries: Vec<&str> = if written.is_empty() { BUILT_IN.to_vec() } else { Vec::new() };
        for entry in written {
            let all_built_in = entry.split(',').all(|name| BUILT_IN.contains(&name.trim()));
            entries.extend(if all_built_in { entry.split(',').collect() } else { vec![entry.as_str()] });
        }
        if entries.len() > MAX_PATTERNS {
            return Err(PatternError::TooMany);
        }
        entries.into_iter().map(Self::parse).collect()
    }

    /// The pattern's name.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Whether the pattern occurs in a short text.
    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    /// Each distinct value, in order of first appearance.
    pub fn find(&self, text: &str) -> Result<Vec<Found>, PatternError> {
        let mut found: Vec<Found> = Vec::new();
        let mut places: HashMap<&str, usize> = HashMap::new();
        let (mut at, mut window, mut matches) = (0, WINDOW, 0);
        while at < text.len() {
            let edge = text.ceil_char_boundary(at + window);
            let captures = self.regex.captures_at(&text[..edge], at);
            let (start, end) = captures.as_ref().map_or((edge, edge), |c| (c.get_match().start(), c.get_match().end()));
            if edge < text.len() && (end == edge || start > at + window / 2) {
                // Nothing, or a match that more text might change: look further.
                window *= 2;
                continue;
            }
            let Some(captures) = captures else { break };
            (at, window, matches) = (text.ceil_char_boundary(end.max(start + 1)), WINDOW, matches + 1);
            if matches > MAX_MATCHES {
                return Err(PatternError::TooManyMatches(self.label.clone()));
            }
            let value = value(&captures);
            if !value.is_empty() && (!self.is_built_in || is_real(&self.label, value)) {
                let place = *places.entry(value).or_insert(found.len());
                if place == found.len() {
                    found.push(Found { label: self.label.clone(), value: value.to_owned(), count: 0 });
                }
                found[place].count += 1;
            }
        }
        Ok(found)
    }

    /// The same for a page's visible `text`. `email`, `phone` and `url` also find where its links lead.
    fn find_in_page(&self, document: &Document, text: &str) -> Result<Vec<Found>, PatternError> {
        let mut found = self.find(text)?;
        let prefix = match self.label.as_str() {
            "email" if self.is_built_in => "mailto:",
            "phone" if self.is_built_in => "tel:",
            "url" if self.is_built_in => "http",
            _ => return Ok(found),
        };
        let targets = document
            .body()
            .shown()
            .filter(|node| node.name() == "a")
            .filter_map(|link| document.resolve(link.attr("href")?));
        let targets: Vec<String> = targets.map(String::from).filter(|url| url.starts_with(prefix)).collect();
        let key = |value: &str| {
            if prefix == "tel:" {
                value.replace(|c: char| !c.is_ascii_digit(), "")
            } else {
                value.trim_end_matches('/').to_owned()
            }
        };
        let in_text: std::collections::HashSet<String> = found.iter().map(|found| key(&found.value)).collect();
        found.extend(
            self.find(&targets.join("\n"))?.into_iter().filter(|linked| !in_text.contains(&key(&linked.value))),
        );
        Ok(found)
    }
}

impl Document {
    /// What each pattern finds in the page's visible text and links.
    pub fn find_patterns(&self, patterns: &[Pattern]) -> Result<Vec<Found>, PatternError> {
        let text = self.whole_content().write(Format::Text);
        let each: Result<Vec<_>, _> = patterns.iter().map(|pattern| pattern.find_in_page(self, &text)).collect();
        Ok(each?.concat())
    }
}
