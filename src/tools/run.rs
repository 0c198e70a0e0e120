//! `run`: several steps in one call, and the files that hold them.

use std::io::Read;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::browse;
use crate::app::invoke;
use crate::registry::{Arguments, Param, decode, reference, words};
use crate::reply::paging::shorten;
use crate::{Answer, Call, Context, Effect, Error, Reply, Result, Shared, Spec, Tool, Way};

pub(super) static TOOLS: &[Spec] = &[Spec::of::<Run>()];

/// The first line of a step file, before its format version.
pub const HEADER: &str = "# webrain steps";
/// The format version of step files.
pub const VERSION: u32 = 1;
const MOST_STEPS: usize = 10_000;
const MOST_FILE_BYTES: u64 = 4 << 20;
const DEFAULT_REPEATS: usize = 20;
const MOST_REPEATS: usize = 1_000;

/// Run any tools in order, in one call; stops at the first failure.
///
/// Every step is checked before the first one runs. `--until TEXT` repeats a step until the page shows the text, at
/// most `--max N` times (20 unless told); `--max N` alone repeats it N times.
///
/// The command takes a file with one step a line, or `-` for stdin. Blank lines and lines that start with `#` are
/// skipped. An optional first line, `# webrain steps 1`, gives the format version.
#[derive(Deserialize, JsonSchema)]
struct Run {
    /// Shell syntax: type 'textbox "Search"' rope --submit; click More --until TEXT --max 9.
    steps: Vec<String>,
}

struct Step {
    text: String,
    spec: &'static Spec,
    arguments: Arguments,
    repeat: Repeat,
}

impl Step {
    /// Whether it answers with what changed. Only the last such step says so, for all of them.
    fn is_action(&self) -> bool {
        self.spec.shared == browse::ACTION
    }
}

#[derive(Deserialize)]
struct Repeat {
    until: Option<String>,
    max: Option<usize>,
}

/// What one run of a step answered.
struct Done {
    label: String,
    answer: Answer,
}

impl Tool for Run {
    const NAME: &str = "run";
    const EFFECT: Effect = Effect::Acts;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::Output];
    const RARE: &[&str] = &["output", "overwrite"];
    const WINDS_DOWN: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let steps = parse(&self.steps, call)?;
        let mut done = Vec::new();
        let last_action = steps.iter().rposition(Step::is_action);
        for (index, step) in steps.iter().enumerate() {
            call.progress(index as u64, Some(steps.len() as u64), step.spec.name);
            if let Err(error) = perform(step, index + 1, Some(index) < last_action, call, &mut done).await {
                if Some(index) <= last_action && steps[..index].iter().any(Step::is_action) {
                    done.extend(changes_so_far(call).await);
                }
                let place = format!("step {} of {} failed ({})", index + 1, steps.len(), shorten(&step.text, 200));
                return report(done, Some(error.during(place)), call);
            }
        }
        report(done, None, call)
    }

    fn from_command_line(arguments: &mut Arguments) -> Result<()> {
        let Some(Value::String(path)) = arguments.get("steps") else {
            return Err(Error::usage("run takes one file of steps").next("give its path, or - for stdin"));
        };
        let source: Box<dyn Read> = match path.as_str() {
            "-" => Box::new(std::io::stdin()),
            path => Box::new(std::fs::File::open(path).during(format!("cannot read the steps in {path}"))?),
        };
        let mut bytes = Vec::new();
        source.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes).during(format!("cannot read the steps in {path}"))?;
        if bytes.len() as u64 > MOST_FILE_BYTES {
            return Err(Error::usage(format!("{path} is over 4 MB")).next("split it"));
        }
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        if damaged {
            return Err(Error::usage(format!("{path} is not UTF-8 or UTF-16 text")).next("save it as UTF-8"));
        }
        arguments["steps"] = json!([text.replace("\r\n", "\n").replace('\r', "\n")]);
        Ok(())
    }
}

/// The steps in a text: one a line, except that quotes may hold line breaks.
fn split_steps(text: &str) -> Result<Vec<(String, Vec<String>)>> {
    let mut steps = Vec::new();
    let text = text.replace("\r\n", "\n");
    let mut rest = text.trim_start();
    while let Some(line) = rest.lines().next() {
        if let Some(version) = line.strip_prefix(HEADER).and_then(|rest| rest.trim().parse::<u32>().ok())
            && version > VERSION
        {
            return Err(Error::usage(format!(
                "these steps have format version {version}, and this webrain reads {VERSION}"
            ))
            .next("upgrade webrain"));
        }
        if line.starts_with('#') {
            rest = rest[line.len()..].trim_start();
            continue;
        }
        let (words, after) = words::split_line(rest).ok_or_else(|| {
            Error::usage(format!("a quote is never closed in: {line:.200}"))
                .next("put text with an apostrophe in double quotes")
        })?;
        steps.push((rest[..rest.len() - after.len()].trim_end().to_owned(), words));
        rest = after.trim_start();
    }
    Ok(steps)
}

/// Checks steps without taking them.
pub fn check(texts: &[String], call: &Call) -> Result<()> {
    parse(texts, call).map(drop)
}

fn parse(texts: &[String], call: &Call) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for text in texts {
        let found = split_steps(text)?;
        let count = steps.len() + found.len();
        for (text, words) in found {
            if count > MOST_STEPS {
                return Err(Error::usage(format!("there are over {MOST_STEPS} steps")).next("split them"));
            }
            let place = format!("nothing was run: step {} ({})", steps.len() + 1, shorten(&text, 200));
            steps.push(parse_step(text, words, call).during(place)?);
        }
    }
    if steps.is_empty() {
        return Err(Error::usage("there are no steps").next("give one a line, such as: navigate example.com"));
    }
    Ok(steps)
}

fn parse_step(text: String, words: Vec<String>, call: &Call) -> Result<Step> {
    // Steps are often pasted from a shell.
    let mut words = words.into_iter().skip_while(|word| word == "webrain");
    let spec = super::find_enabled(&words.next().unwrap_or_default(), call.settings())?;
    if spec.name == Run::NAME {
        return Err(Error::usage("run cannot be a step").next("list its steps here"));
    }
    let repeats = [Param::plain("until", "string", ""), Param::plain("max", "integer", "")];
    let mut arguments = words::parse(&[spec.params().as_slice(), &repeats].concat(), words.collect())
        .or_try(format_args!("use {}", reference::signature(spec)))?;
    let mut repeat = Arguments::new();
    for param in repeats {
        if let Some(value) = arguments.remove(&param.name) {
            repeat.insert(param.name.clone(), param.convert(value)?);
        }
    }
    let repeat: Repeat = decode(repeat)?;
    if repeat.max.is_some_and(|max| !(1..=MOST_REPEATS).contains(&max)) {
        return Err(Error::usage(format!("--max must be from 1 to {MOST_REPEATS}")));
    }
    spec.prepare(arguments.clone())?;
    Ok(Step { text, spec, arguments, repeat })
}

async fn perform(step: &Step, number: usize, interim: bool, call: &Call, done: &mut Vec<Done>) -> Result<()> {
    let Repeat { until, max } = &step.repeat;
    let max = max.unwrap_or(if until.is_some() { DEFAULT_REPEATS } else { 1 });
    let mut call_of_step = call.step();
    call_of_step.shared.session_id =
        step.spec.prepare(step.arguments.clone())?.shared.session_id.or(call.shared.session_id.clone());
    for round in 0..=max {
        match until {
            Some(text) if page_shows(text, &call_of_step).await? => {
                if round == 0 {
                    let answer =
                        Reply::view(format!("skipped: the page already shows {text:?}")).render(&call.step())?;
                    done.push(Done { label: number.to_string(), answer });
                }
                break;
            }
            Some(text) if round == max => {
                return Err(Error::new(format!("the page does not show {text:?} after {max} repeats"))
                    .next("check the text, or raise --max"));
            }
            None if round == max => break,
            _ => {}
        }
        let mut call = call_of_step.step();
        call.interim = interim;
        let answer = answer_step(step, call).await?;
        let failed = answer.code != 0;
        done.push(Done { label: if max > 1 { format!("{number}.{}", round + 1) } else { number.to_string() }, answer });
        if failed {
            return Err(Error::new("see its answer above"));
        }
    }
    Ok(())
}

/// Takes the step once: here, or in the process that holds the profile which is its session.
async fn answer_step(step: &Step, mut call: Call) -> Result<Answer> {
    let mut arguments = step.arguments.clone();
    match super::account::route(&call, step.spec.name, &mut arguments).await? {
        Some(answer) => Ok(answer),
        None => invoke(&mut call, step.spec.prepare(arguments)?).await?.render(&call),
    }
}

/// What the steps before a failure changed, which the last step would have told.
async fn changes_so_far(call: &Call) -> Option<Done> {
    let (session, call) = (call.running_session().await.ok()??, call.step());
    let reply = browse::report(&call, &session.context, Default::default()).await.ok()?;
    Some(Done { label: "so far".into(), answer: reply.render(&call).ok()? })
}

async fn page_shows(text: &str, call: &Call) -> Result<bool> {
    Ok(call.tab().await?.view().await?.shows(text))
}

/// One answer for all the steps. Steps cannot be run again for a next page, so over budget the earliest give way.
fn report(mut done: Vec<Done>, failure: Option<Error>, call: &Call) -> Result<Reply> {
    let images: Vec<_> = done.iter_mut().flat_map(|done| std::mem::take(&mut done.answer.images)).collect();
    let remarks: Vec<_> = done.iter_mut().flat_map(|done| std::mem::take(&mut done.answer.remarks)).collect();
    let typed = |done: &Done| {
        let text = &done.answer.text;
        json!({"step": done.label, "result": serde_json::from_str(text).unwrap_or_else(|_| Value::from(text.as_str()))})
    };
    let typed =
        json!({"steps": done.iter().map(typed).collect::<Vec<_>>(), "error": failure.as_ref().map(Error::to_string)});

    let mut parts: Vec<_> = done.iter().map(|done| format!("[{}] {}", done.label, done.answer.text)).collect();
    if call.shared.output.is_none() {
        fold(&mut parts, call.text_chars());
    }
    let mut reply = Reply::view(parts.join("\n")).with_typed(typed)?;
    // The last few pictures show the outcome; each costs a model over a thousand tokens.
    let dropped = images.len().saturating_sub(4);
    reply = images.into_iter().skip(dropped).fold(reply, Reply::with_image);
    let dropped = (dropped > 0).then(|| format!("{dropped} earlier images are left out"));
    reply = remarks.into_iter().chain(dropped).fold(reply, Reply::with_note);
    Ok(match failure {
        Some(error) => reply.with_note(Answer::from_error(&error, Way::Mcp).text).failed(),
        None => reply,
    })
}

/// Cuts the earliest parts down to their first line, and then drops them, until all fit. The last stays whole.
fn fold(parts: &mut Vec<String>, budget: usize) {
    let size = |part: &String| part.chars().count() + 1;
    let mut total: usize = parts.iter().map(size).sum();
    let earlier = parts.len().saturating_sub(1);
    for part in &mut parts[..earlier] {
        let line = part.lines().next().unwrap_or_default();
        let short = format!("{} … (rest left out: give the step --output)", crate::reply::paging::head(line, 120));
        if total > budget && size(&short) < size(part) {
            total -= size(part) - size(&short);
            *part = short;
        }
    }
    let mut dropped = 0;
    while total > budget && dropped < earlier {
        total -= size(&parts[dropped]);
        dropped += 1;
    }
    if dropped > 0 {
        parts.splice(..dropped, [format!("({dropped} earlier answers are left out; those steps succeeded)")]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_word_of_many_lines_is_read_in_one_pass() {
        let script = "say(\"a\");\n".repeat(50_000);
        let text = format!("eval '{script}' # it's long\n\n# so's this\n press Tab").replace('\n', "\r\n");
        let words: Vec<_> = split_steps(&text).unwrap().into_iter().map(|(_, words)| words).collect();
        assert_eq!(words, [["eval", &script], ["press", "Tab"]]);
    }
}
