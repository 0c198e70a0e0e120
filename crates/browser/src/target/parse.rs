//! Parsing the ways in which a target is written.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::{Error, Point, Ref, quote};

const LONGEST_TARGET: usize = 4000;
const ROLES: &str = "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem \
    textbox searchbox combobox slider spinbutton clickable draggable canvas video audio heading text navigation banner \
    contentinfo complementary dialog alertdialog menu menubar listbox radiogroup tablist tree table grid treegrid frame";

/// A ref (`e35`), a role and name (`button "Pay"`), visible text, a CSS selector, `xpath=...` or a point (`120,340`).
///
/// Namesakes are told apart by their row (`button "Edit" in "Shackle 7"`) or their order (`button "Edit" #2`).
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
    /// Words or a selector: the page decides which.
    Loose(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Named {
    pub role: Option<String>,
    pub name: String,
    pub within: Option<String>,
    pub nth: Option<usize>,
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let typed = typed.trim();
        if typed.is_empty() || typed.chars().count() > LONGEST_TARGET {
            let help = r#"give a ref (e5), a role and name (button "Pay"), visible text or a selector"#;
            return Err(Error::Invalid(format!("a target has 1 to {LONGEST_TARGET} characters; {help}")));
        }
        Ok(Self { typed: typed.into(), form: Form::of(typed) })
    }
}

impl Target {
    pub(crate) fn is_ref(&self) -> bool {
        matches!(self.form, Form::Ref(_))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.form {
            Form::Loose(words) | Form::Css(words) => out.write_str(&quote(words)),
            _ => out.write_str(&self.typed),
        }
    }
}

impl Form {
    fn of(typed: &str) -> Self {
        const QUOTED: &str = r#"("(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”)"#;
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            // A whole line of the view may be pasted as it stands.
            let reference = r"^(?:(?:@|ref=)?e([0-9]{1,18})|(?:[a-z]+ (?:.* )?)?\[(?:ref=)?e([0-9]{1,18})\](?: .*)?)$";
            let named = format!(r"^(?:([A-Za-z]+) +)?{QUOTED}(?: +in +{QUOTED})?(?: +#([0-9]{{1,6}}))?$");
            let point = r"^([0-9]{1,5}(?:\.[0-9]+)?) *, *([0-9]{1,5}(?:\.[0-9]+)?)$";
            [reference, &named, point].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        // Compiling the patterns takes a few milliseconds, and most targets are plain refs.
        if let Some(number) =
            typed.strip_prefix('e').filter(|digits| !digits.starts_with('+')).and_then(|digits| digits.parse().ok())
        {
            return Self::Ref(Ref(number));
        }
        let [reference, named, point] = &*PATTERNS;
        let prefixed = |prefix: &str| typed.strip_prefix(prefix).map(|rest| rest.trim().to_owned());
        let as_ref = || {
            reference.captures(typed)?.iter().skip(1).flatten().next()?.as_str().parse().ok().map(Ref).map(Self::Ref)
        };
        let as_point = || {
            let found = point.captures(typed)?;
            Some(Self::Point(Point { x: found[1].parse().ok()?, y: found[2].parse().ok()? }))
        };
        let as_named = || {
            let found = named.captures(typed)?;
            let role = found.get(1).map(|role| role.as_str().to_lowercase());
            let known = role.as_ref().is_none_or(|role| ROLES.split_whitespace().any(|known| known == role));
            let (within, nth) =
                (found.get(3).map(|m| unquote(m.as_str())), found.get(4).and_then(|m| m.as_str().parse().ok()));
            known.then(|| Self::Named(Named { role, name: unquote(&found[2]), within, nth }))
        };
        let text = |name: String| Self::Named(Named { name: unquote(&name), ..Named::default() });
        let bare_xpath = || (typed.starts_with("//") || typed.starts_with("(//")).then(|| typed.to_owned());
        (prefixed("xpath=").or_else(bare_xpath).map(Self::XPath))
            .or_else(|| prefixed("css=").map(Self::Css))
            .or_else(|| prefixed("text=").map(text))
            .or_else(as_ref)
            .or_else(as_point)
            .or_else(as_named)
            .unwrap_or_else(|| Self::Loose(typed.into()))
    }
}

fn unquote(quoted: &str) -> String {
    let bare = [('"', '"'), ('\'', '\''), ('“', '”')]
        .iter()
        .find_map(|&(open, close)| quoted.strip_prefix(open)?.strip_suffix(close));
    let escaped = quoted.starts_with('"').then(|| serde_json::from_str(quoted).ok()).flatten();
    escaped.unwrap_or_else(|| bare.unwrap_or(quoted).into())
}

/// Whether loose words have the punctuation of a selector.
pub(super) fn looks_like_selector(words: &str) -> bool {
    let joins = |pair: &[u8]| b"#.:".contains(&pair[0]) && (pair[1].is_ascii_alphabetic() || b"_-".contains(&pair[1]));
    words.starts_with(['#', '.', '*']) || words.contains(['[', '>']) || words.as_bytes().windows(2).any(joins)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(role: Option<&str>, name: &str) -> Named {
        Named { role: role.map(String::from), name: name.into(), ..Named::default() }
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
            ("120, 340.5", Form::Point(Point { x: 120.0, y: 340.5 })),
            ("//a[1]", Form::XPath("//a[1]".into())),
            ("input[e1]", Form::Loose("input[e1]".into())),
            (r#"Delete "Alba""#, Form::Loose(r#"Delete "Alba""#.into())),
        ];
        for (typed, form) in cases {
            assert_eq!(Form::of(typed), form);
        }
    }

    #[test]
    fn empty_and_endless_targets_are_refused() {
        for typed in [" ".into(), "x".repeat(LONGEST_TARGET + 1)] {
            assert!(typed.parse::<Target>().unwrap_err().to_string().starts_with("a target has 1 to 4000 characters"));
        }
    }
}
