//! The lines of a step file: its version, its comments, and the words of each step.

use crate::arguments::words::{self, Punctuation};
use crate::session::{STEPS_HEADER, STEPS_VERSION};
use crate::{Error, Result};

/// The first version with variables, in which typographic quotes are quotes too.
const VERSION_WITH_VARIABLES: u32 = 2;
/// How much of a step an error quotes.
pub(super) const QUOTED_CHARS: usize = 200;

/// A step as it was written.
pub(super) struct Line {
    pub text: String,
    pub words: Vec<String>,
    /// Whether `${name}` in it is a variable.
    pub has_variables: bool,
}

/// The steps in `texts`: one a line, except that quotes may hold line breaks. A version line holds for all after it.
pub(super) fn split(texts: &[String]) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    let mut has_variables = false;
    for text in texts {
        let text = text.replace("\r\n", "\n");
        let mut rest = text.trim_start_matches('\u{feff}').trim_start();
        while let Some(line) = rest.lines().next() {
            if line.starts_with('#') {
                has_variables = version_in(line)?.map_or(has_variables, |version| version >= VERSION_WITH_VARIABLES);
                rest = rest[line.len()..].trim_start();
                continue;
            }
            let punctuation = if has_variables { Punctuation::Typographic } else { Punctuation::Plain };
            let Some((words, after)) = words::split_line(rest, punctuation) else {
                let error = Error::usage(format!("a quote is never closed in: {line:.QUOTED_CHARS$}"));
                return Err(error.next("put text with an apostrophe in double quotes"));
            };
            lines.push(Line { text: rest[..rest.len() - after.len()].trim_end().into(), words, has_variables });
            rest = after.trim_start();
        }
    }
    Ok(lines)
}

/// The version that a comment gives, whatever its spacing and letter case.
fn version_in(comment: &str) -> Result<Option<u32>> {
    let squeezed = |text: &str| text.to_lowercase().replace(char::is_whitespace, "");
    match squeezed(comment).strip_prefix(&squeezed(STEPS_HEADER)).and_then(|number| number.parse().ok()) {
        Some(version) if version > STEPS_VERSION => {
            let cause = format!("these steps have format version {version}, and this webrain reads {STEPS_VERSION}");
            Err(Error::usage(cause).next("upgrade webrain"))
        }
        version => Ok(version),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words_of(text: &str) -> Vec<Vec<String>> {
        split(&[text.into()]).unwrap().into_iter().map(|line| line.words).collect()
    }

    #[test]
    fn a_quoted_word_of_many_lines_is_read_in_one_pass() {
        let script = "say(\"a\");\n".repeat(50_000);
        let text = format!("eval '{script}' # it's long\n\n# so's this\n press Tab").replace('\n', "\r\n");
        assert_eq!(words_of(&text), [["eval", &script], ["press", "Tab"]]);
    }

    #[test]
    fn typographic_quotes_are_quotes_only_from_version_2() {
        let step = "type\u{a0}‘textbox “Name”’ ‘Ada O’Neil’ –submit --until=„a b“ '“c”'";
        let words = ["type", "textbox “Name”", "Ada O’Neil", "--submit", "--until=a b", "“c”"];
        assert_eq!(words_of(&format!("#Webrain steps 2\n{step}")), [words]);
        assert_eq!(words_of("type Name “Ada”"), [["type", "Name", "“Ada”"]]);
    }
}
