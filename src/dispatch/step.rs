//! The syntax of steps: one a line, spelled as a command.

use serde::Deserialize;

use crate::arguments::{Arguments, Param, decode, within, words};
use crate::registry::{Catalog, Invocation};
use crate::session::{STEPS_HEADER, STEPS_VERSION};
use crate::settings::Settings;
use crate::text::shorten;
use crate::{Context, Error, Result, Spec};

const MAX_STEPS: usize = 10_000;
const DEFAULT_REPEATS: usize = 20;
const MAX_REPEATS: usize = 1_000;
/// How much of a step an error quotes.
const QUOTED_CHARS: usize = 200;

/// A step that has been checked.
pub(super) struct Step {
    /// As it was written, shortened for messages.
    pub text: String,
    pub spec: &'static Spec,
    /// The session that it names for itself.
    pub session_id: Option<String>,
    /// It is repeated until the page shows this.
    pub until: Option<String>,
    /// How many times it is run, or with `until` may be.
    pub repeats: usize,
    arguments: Arguments,
}

impl Step {
    /// The call that runs it once.
    pub fn prepare(&self) -> Result<Invocation> {
        self.spec.prepare(self.arguments.clone())
    }
}

/// The flags that any step takes.
#[derive(Deserialize)]
struct Repeat {
    until: Option<String>,
    max: Option<usize>,
}

/// The steps in `texts`, each of which may hold many. One fault refuses them all.
pub(super) fn parse(catalog: Catalog, texts: &[String], settings: &Settings) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for text in texts {
        let lines = split(text)?;
        if steps.len() + lines.len() > MAX_STEPS {
            return Err(Error::usage(format!("there are over {MAX_STEPS} steps")).next("split them"));
        }
        for (text, words) in lines {
            let place = format!("nothing was run: step {} ({text})", steps.len() + 1);
            steps.push(parse_one(catalog, text, words, settings).during(place)?);
        }
    }
    if steps.is_empty() {
        return Err(Error::usage("there are no steps").next("give one a line, such as: navigate example.com"));
    }
    Ok(steps)
}

/// The text and the words of each step: one a line, except that quotes may hold line breaks.
fn split(text: &str) -> Result<Vec<(String, Vec<String>)>> {
    let mut steps = Vec::new();
    let text = text.replace("\r\n", "\n");
    let mut rest = text.trim_start();
    while let Some(line) = rest.lines().next() {
        if line.starts_with('#') {
            check_version(line)?;
            rest = rest[line.len()..].trim_start();
            continue;
        }
        let Some((words, after)) = words::split_line(rest) else {
            let error = Error::usage(format!("a quote is never closed in: {line:.QUOTED_CHARS$}"));
            return Err(error.next("put text with an apostrophe in double quotes"));
        };
        let written = rest[..rest.len() - after.len()].trim_end();
        steps.push((shorten(written, QUOTED_CHARS).into_owned(), words));
        rest = after.trim_start();
    }
    Ok(steps)
}

fn check_version(comment: &str) -> Result<()> {
    match comment.strip_prefix(STEPS_HEADER).and_then(|rest| rest.trim().parse::<u32>().ok()) {
        Some(version) if version > STEPS_VERSION => {
            let cause = format!("these steps have format version {version}, and this webrain reads {STEPS_VERSION}");
            Err(Error::usage(cause).next("upgrade webrain"))
        }
        _ => Ok(()),
    }
}

fn parse_one(catalog: Catalog, text: String, words: Vec<String>, settings: &Settings) -> Result<Step> {
    // Steps are often pasted from a shell.
    let mut words = words.into_iter().skip_while(|word| word == "webrain");
    let spec = catalog.find_enabled(&words.next().unwrap_or_default(), settings)?;
    if spec.name == "run" {
        return Err(Error::usage("run cannot be a step").next("list its steps here"));
    }
    let repeat_params = [Param::plain("until", "string", ""), Param::plain("max", "integer", "")];
    let params = [spec.params().as_slice(), &repeat_params].concat();
    let mut arguments = words::parse(&params, words.collect()).or_try(format_args!("use {}", spec.signature()))?;
    let mut repeat = Arguments::new();
    for param in repeat_params {
        if let Some(value) = arguments.remove(&param.name) {
            repeat.insert(param.name.clone(), param.convert(value)?);
        }
    }
    let Repeat { until, max } = decode(repeat)?;
    let default_repeats = if until.is_some() { DEFAULT_REPEATS } else { 1 };
    let repeats = within("--max", max.unwrap_or(default_repeats), 1..=MAX_REPEATS)?;
    let session_id = spec.prepare(arguments.clone())?.shared.session_id;
    Ok(Step { text, spec, session_id, until, repeats, arguments })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_word_of_many_lines_is_read_in_one_pass() {
        let script = "say(\"a\");\n".repeat(50_000);
        let text = format!("eval '{script}' # it's long\n\n# so's this\n press Tab").replace('\n', "\r\n");
        let words: Vec<_> = split(&text).unwrap().into_iter().map(|(_, words)| words).collect();
        assert_eq!(words, [["eval", &script], ["press", "Tab"]]);
    }
}
