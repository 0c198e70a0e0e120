//! Parsing a target.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::Error;
use crate::geometry::Point;
use crate::script::Role;
use crate::view::{Ref, quote};

const MAX_TARGET_LENGTH: usize = 4000;

/// A ref (`e35`), a role and name (`button "Pay"`), visible text, a CSS selector, `xpath=...` or a point (`120,340`).
///
/// Elements with the same name are chosen by their row (`button "Edit" in "Shackle 7"`) or their order (`button "Edit" #2`).
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub(super) typed: String,
    pub(super) form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Ref(Ref),
    Named(Named),
    Css(String),
    XPath(String),
    Point(Point),
    /// Which of the two it is depends on what the page has.
    TextOrSelector(String),
    /// The first word is a role if the view has such an element, and else a part of the text, as in `Delete "Alba"`.
    NamedOrText(Named),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Named {
    pub role: Option<Role>,
    pub name: String,
    pub within: Option<String>,
    pub nth: Option<usize>,
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let typed = typed.trim();
        if typed.is_empty() || typed.chars().count() > MAX_TARGET_LENGTH {
            let help = r#"give a ref (e5), a role and name (button "Pay"), visible text or a selector"#;
            return Err(Error::Invalid(format!("a target has 1 to {MAX_TARGET_LENGTH} characters; {help}")));
        }
        Ok(Self { typed: typed.into(), form: Form::of(typed) })
    }
}

impl Target {
    pub(crate) fn is_selector(&self) -> bool {
        match &self.form {
            Form::Css(_) | Form::XPath(_) => true,
            Form::TextOrSelector(text) => looks_like_selector(text),
            _ => false,
        }
    }

    /// The words by which it names an element, if it may be words.
    pub(crate) fn words(&self) -> Option<&str> {
        match &self.form {
            Form::Named(named) => Some(&named.name),
            Form::TextOrSelector(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn has_role(&self) -> bool {
        matches!(&self.form, Form::Named(named) | Form::NamedOrText(named) if named.role.is_some())
    }

    pub(crate) fn is_ref(&self) -> bool {
        matches!(self.form, Form::Ref(_))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.form {
            Form::TextOrSelector(text) | Form::Css(text) => out.write_str(&quote(text)),
            _ => out.write_str(&self.typed),
        }
    }
}

impl Form {
    fn of(typed: &str) -> Self {
        if let Some(path) = typed.strip_prefix("xpath=") {
            return Self::XPath(path.trim().into());
        }
        if typed.starts_with("//") || typed.starts_with("(//") {
            return Self::XPath(typed.into());
        }
        if let Some(selector) = typed.strip_prefix("css=") {
            return Self::Css(selector.trim().into());
        }
        if let Some(text) = typed.strip_prefix("text=") {
            return Self::Named(Named { name: unquote(text.trim()), ..Named::default() });
        }
        if let Some(reference) = parse_ref(typed) {
            return Self::Ref(reference);
        }
        if let Some(point) = parse_point(typed) {
            return Self::Point(point);
        }
        match parse_named(typed) {
            Some(named) if named.role.as_ref().is_some_and(is_unusual) => Self::NamedOrText(named),
            Some(named) => Self::Named(named),
            None => Self::TextOrSelector(typed.into()),
        }
    }
}

/// Whether a role is one that no ordinary control or region has.
fn is_unusual(role: &Role) -> bool {
    matches!(role, Role::Other(_) | Role::List | Role::ListItem | Role::Row | Role::Cell | Role::Status | Role::Alert)
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// `e35`, `@e35`, `ref=e35`, or a whole line of the view.
fn parse_ref(typed: &str) -> Option<Ref> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^(?:(?:@|ref=)?e([0-9]{1,18})|(?:[a-z]+ (?:.* )?)?\[(?:ref=)?e([0-9]{1,18})\](?: .*)?)$")
    });
    // Compiling the pattern takes a few milliseconds, and most targets are plain refs.
    if let Some(digits) = typed.strip_prefix('e')
        && !digits.starts_with('+')
        && let Ok(number) = digits.parse()
    {
        return Some(Ref(number));
    }
    let found = PATTERN.captures(typed)?;
    let digits = found.get(1).or(found.get(2))?;
    digits.as_str().parse().ok().map(Ref)
}

fn parse_point(typed: &str) -> Option<Point> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^([0-9]{1,5}(?:\.[0-9]+)?) *, *([0-9]{1,5}(?:\.[0-9]+)?)$"));
    let found = PATTERN.captures(typed)?;
    Some(Point { x: found[1].parse().ok()?, y: found[2].parse().ok()? })
}

/// `ROLE "NAME" in "ROW" #N`, of which only the name is required.
fn parse_named(typed: &str) -> Option<Named> {
    const QUOTED: &str = r#"("(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”)"#;
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| regex(&format!(r"^(?:([A-Za-z]+) +)?{QUOTED}(?: +in +{QUOTED})?(?: +#([0-9]{{1,6}}))?$")));
    // A control with no name is written with none, as in `checkbox in "Tar hull"`.
    static NAMELESS: LazyLock<Regex> = LazyLock::new(|| regex(r#"^([a-z]+) +in +(["'“])"#));
    let typed = NAMELESS.replace(typed, r#"$1 "" in $2"#);
    let found = PATTERN.captures(&typed)?;
    let role = found.get(1).map(|role| Role::from(role.as_str().to_lowercase()));
    Some(Named {
        role,
        name: unquote(&found[2]),
        within: found.get(3).map(|row| unquote(row.as_str())),
        nth: found.get(4).and_then(|nth| nth.as_str().parse().ok()),
    })
}

fn unquote(quoted: &str) -> String {
    if quoted.starts_with('"')
        && let Ok(unescaped) = serde_json::from_str(quoted)
    {
        return unescaped;
    }
    for (open, close) in [('"', '"'), ('\'', '\''), ('“', '”')] {
        if let Some(inner) = quoted.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)) {
            return inner.into();
        }
    }
    quoted.into()
}

/// Whether a text has the punctuation of a selector.
pub(super) fn looks_like_selector(text: &str) -> bool {
    let starts_name =
        |pair: &[u8]| b"#.:".contains(&pair[0]) && (pair[1].is_ascii_alphabetic() || b"_-".contains(&pair[1]));
    text.starts_with(['#', '.', '*']) || text.contains(['[', '>']) || text.as_bytes().windows(2).any(starts_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(role: Option<&str>, name: &str) -> Named {
        Named { role: role.map(|role| role.to_owned().into()), name: name.into(), ..Named::default() }
    }

    #[test]
    fn each_spelling_gives_its_form() {
        for typed in
            ["e35", " @e35", "[e35]", "ref=e35", r#"button "Pay" [e35]"#, r#"textbox "A" [e35] = "b" required"#]
        {
            assert_eq!(Form::of(typed.trim()), Form::Ref(Ref(35)), "{typed}");
        }
        let cases = [
            (r#"Button "Say \"hi\"""#, Form::Named(named(Some("button"), r#"Say "hi""#))),
            ("link 'Home'", Form::Named(named(Some("link"), "Home"))),
            ("“Home”", Form::Named(named(None, "Home"))),
            ("text=#1", Form::Named(named(None, "#1"))),
            (
                r#"button "Edit" in "Alba" #2"#,
                Form::Named(Named { within: Some("Alba".into()), nth: Some(2), ..named(Some("button"), "Edit") }),
            ),
            ("checkbox in 'Alba'", Form::Named(Named { within: Some("Alba".into()), ..named(Some("checkbox"), "") })),
            ("120, 340.5", Form::Point(Point { x: 120.0, y: 340.5 })),
            ("//a[1]", Form::XPath("//a[1]".into())),
            ("input[e1]", Form::TextOrSelector("input[e1]".into())),
            (r#"Delete "Alba""#, Form::NamedOrText(named(Some("delete"), "Alba"))),
        ];
        for (typed, form) in cases {
            assert_eq!(Form::of(typed), form);
        }
    }

    #[test]
    fn empty_and_overlong_targets_are_refused() {
        for typed in [" ".into(), "x".repeat(MAX_TARGET_LENGTH + 1)] {
            assert!(typed.parse::<Target>().unwrap_err().to_string().starts_with("a target has 1 to 4000 characters"));
        }
    }
}
