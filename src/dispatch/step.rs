//! From the lines of a script and the values of its variables to steps that have been checked.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::Value;
use webrain_redact::is_secret_name;

use super::step_file::{self, Line, QUOTED_CHARS};
use crate::arguments::csv_rows::{self, Row};
use crate::arguments::variables::{self, TARGET_ARGUMENTS};
use crate::arguments::words::{self, Punctuation};
use crate::arguments::{Arguments, Param, Script, decode, read_text_file, within};
use crate::registry::{Catalog, Invocation};
use crate::session::{STEPS_HEADER, STEPS_VERSION};
use crate::text::shorten;
use crate::{Call, Context, Error, Result, Spec};

const MAX_STEPS: usize = 10_000;
/// For all the rows of `--each` together.
const MAX_STEPS_FOR_ROWS: usize = 100_000;
const MAX_FILLED_BYTES: usize = 64 << 20;
const DEFAULT_REPEATS: usize = 20;
const MAX_REPEATS: usize = 1_000;

/// A step that has been checked.
pub struct Step {
    /// As it was written.
    pub text: String,
    /// Its place among the steps, from 1.
    pub number: usize,
    /// With `--each`, the number of its row, from 1.
    pub row: Option<usize>,
    /// Those of its values that look like secrets.
    pub secrets: Vec<String>,
    pub(super) spec: &'static Spec,
    /// The session that it names for itself.
    pub(super) session_id: Option<String>,
    /// It is repeated until the page shows this.
    pub(super) until: Option<String>,
    /// How many times it is run, or with `until` may be.
    pub(super) repeats: usize,
    /// Whether the steps go on if it fails.
    pub(super) may_fail: bool,
    arguments: Arguments,
    /// The name and the value of each of its variables that is named like a secret.
    secret_variables: Vec<(String, String)>,
}

impl Step {
    /// The call that runs it once.
    pub(super) fn prepare(&self) -> Result<Invocation> {
        Ok(Invocation { secret_variables: self.secret_variables.clone(), ..self.spec.prepare(self.arguments.clone())? })
    }
}

/// The steps of a script, once for each of its rows.
pub struct Plan {
    /// In the order in which they run.
    pub steps: Vec<Step>,
    /// What the caller should know of how the script was read.
    pub note: Option<String>,
}

/// The flags that any step takes.
#[derive(Deserialize)]
struct StepFlags {
    until: Option<String>,
    max: Option<usize>,
    #[serde(default)]
    may_fail: bool,
}

fn step_flags() -> [Param; 3] {
    [Param::plain("until", "string", ""), Param::plain("max", "integer", ""), Param::plain("may_fail", "boolean", "")]
}

/// Checks every step with every row of values. One fault refuses them all.
pub(super) fn plan(catalog: Catalog, call: &Call, script: Script<'_>) -> Result<Plan> {
    let lines = step_file::split(script.steps)?;
    if lines.len() > MAX_STEPS {
        return Err(Error::usage(format!("there are over {MAX_STEPS} steps")).next("split them"));
    } else if lines.is_empty() {
        return Err(Error::usage("there are no steps").next("give one a line, such as: navigate example.com"));
    }
    let mut note = None;
    if !script.var.is_empty() && lines.iter().all(|line| !line.has_variables) {
        note = Some(format!("no variable was filled in: that needs the first line {STEPS_HEADER} {STEPS_VERSION}"));
    }
    let mut templates = Vec::new();
    for (index, line) in lines.into_iter().enumerate() {
        let place = refusal(index + 1, None, &line.text);
        templates.push(Template::read(catalog, call, index + 1, line).during(place)?);
    }

    let given = given_values(script.var)?;
    let rows = rows(call, script, &templates, &given).during("nothing was run")?;
    let mut steps = Vec::new();
    let mut filled_bytes = 0;
    for (index, row) in rows.iter().enumerate() {
        let value_of = |name: &str| row.values.get(name).map(String::as_str).or(given.get(name).copied()).unwrap_or("");
        let row_number = script.each.map(|_| index + 1);
        for template in &templates {
            filled_bytes +=
                template.line.text.len() + template.names.iter().map(|it| value_of(it).len()).sum::<usize>();
            if steps.len() == MAX_STEPS_FOR_ROWS || filled_bytes > MAX_FILLED_BYTES {
                let cause = format!("with their values the steps are over {MAX_STEPS_FOR_ROWS}, or over 64 MB");
                return Err(Error::usage(cause).next("split the rows"));
            }
            let step = template.fill(row_number, &value_of);
            steps.push(step.map_err(|error| error.during(refusal(template.number, row_number, &template.line.text)))?);
        }
    }
    Ok(Plan { steps, note })
}

fn refusal(number: usize, row: Option<usize>, text: &str) -> String {
    let row = row.map(|row| format!("row {row}, ")).unwrap_or_default();
    format!("nothing was run: {row}step {number} ({})", shorten(text, QUOTED_CHARS))
}

fn given_values(assignments: &[String]) -> Result<HashMap<&str, &str>> {
    let mut values = HashMap::new();
    for assignment in assignments {
        let Some((name, value)) = assignment.split_once('=') else {
            return Err(Error::usage("a --var has no = in it").next("write --var name=value"));
        };
        if values.insert(name.trim(), value).is_some() {
            return Err(Error::usage(format!("--var {name:.60} is given twice")));
        }
    }
    Ok(values)
}

/// The rows of `--each`, or else one that is empty. With the `given` values, each has all that the steps need.
fn rows(call: &Call, script: Script<'_>, templates: &[Template], given: &HashMap<&str, &str>) -> Result<Vec<Row>> {
    let used: BTreeSet<_> = templates.iter().flat_map(|template| &template.names).map(String::as_str).collect();
    let (optional, required): (Vec<_>, Vec<_>) = used.iter().partition(|name| given.contains_key(*name));
    match script.each {
        None if required.is_empty() => Ok(vec![Row::default()]),
        None => {
            let error = Error::usage(format!("there is no value for ${{{}}}", required.join("}, ${")));
            Err(error.next(format!("give --var {}=VALUE, or --each with a CSV file", required[0])))
        }
        Some(_) if used.is_empty() => Err(Error::usage("the steps have no variables for --each to fill")
            .next(format!("write ${{name}} in them, below a first line {STEPS_HEADER} {STEPS_VERSION}"))),
        Some(path) => {
            csv_rows::parse(&read_text_file(&call.files().read(path)?)?, &required, &optional).during(path.display())
        }
    }
}

/// A step whose words have been sorted into arguments, which may hold variables.
struct Template {
    line: Line,
    number: usize,
    spec: &'static Spec,
    arguments: Arguments,
    /// The variables in them, each as often as it occurs.
    names: Vec<String>,
}

impl Template {
    fn read(catalog: Catalog, call: &Call, number: usize, mut line: Line) -> Result<Self> {
        let sort = |words: Vec<String>| {
            // Steps are often pasted from a shell.
            let mut words = words.into_iter().skip_while(|word| word == "webrain");
            let spec = catalog.find_enabled(&words.next().unwrap_or_default(), call.settings())?;
            if spec.name == "run" {
                return Err(Error::usage("run cannot be a step").next("list its steps here"));
            }
            let params = [spec.params().as_slice(), &step_flags()].concat();
            Ok((spec, words::parse(&params, words.collect()).or_try(format_args!("use {}", spec.signature()))?))
        };
        let mut names = Vec::new();
        for word in line.words.iter().filter(|_| line.has_variables) {
            names.extend(variables::names(word)?.into_iter().map(String::from));
        }
        // In version 1 typographic quotes are text, unless the step makes sense only if they are quotes.
        let (spec, arguments) = sort(std::mem::take(&mut line.words)).or_else(|fault| {
            let words = words::split_line(&line.text, Punctuation::Typographic).map(|(words, _)| words);
            words.and_then(|words| sort(words).ok()).ok_or(fault)
        })?;
        Ok(Self { line, number, spec, arguments, names })
    }

    fn fill<'v>(&self, row: Option<usize>, value_of: &impl Fn(&str) -> &'v str) -> Result<Step> {
        let mut arguments = self.arguments.clone();
        if self.line.has_variables && variables::needs_filling(&self.line.text) {
            fill_arguments(self.spec, &mut arguments, value_of)?;
        }
        let mut flags = Arguments::new();
        for param in step_flags() {
            if let Some(value) = arguments.remove(&param.name) {
                flags.insert(param.name.clone(), param.convert(value)?);
            }
        }
        let StepFlags { until, max, may_fail } = decode(flags)?;
        let default_repeats = if until.is_some() { DEFAULT_REPEATS } else { 1 };
        let repeats = within("--max", max.unwrap_or(default_repeats), 1..=MAX_REPEATS)?;
        let session_id = self.spec.prepare(arguments.clone())?.shared.session_id;

        let secret_variables: Vec<(String, String)> =
            self.names.iter().filter(|it| is_secret_name(it)).map(|it| (it.clone(), value_of(it).into())).collect();
        let mut secrets: Vec<_> = secret_variables.iter().map(|(_, value)| value.clone()).collect();
        let text_of = |name: &str| arguments.get(name).and_then(Value::as_str);
        if text_of("target").is_some_and(is_secret_name) {
            secrets.extend(text_of(if self.spec.name == "type" { "text" } else { "value" }).map(String::from));
        }
        let (text, number, spec) = (self.line.text.clone(), self.number, self.spec);
        Ok(Step { text, number, row, secrets, spec, session_id, until, repeats, may_fail, arguments, secret_variables })
    }
}

fn fill_arguments<'v>(spec: &Spec, arguments: &mut Arguments, value_of: &impl Fn(&str) -> &'v str) -> Result<()> {
    let params = spec.params();
    for (name, value) in arguments {
        // A lone word for a list would be read as JSON if its value looked like that.
        let is_list = Param::find(&params, name).is_some_and(|param| param.kind() == "array");
        if is_list && value.as_str().is_some_and(variables::is_variable) {
            *value = vec![value.take()].into();
        }
        let words = match value {
            Value::Array(words) => words.as_mut_slice(),
            word => std::slice::from_mut(word),
        };
        for word in words {
            let text = word.as_str().unwrap_or_default();
            let is_target = TARGET_ARGUMENTS.contains(&name.as_str());
            *word = if is_target { variables::fill_target(text, value_of) } else { variables::fill(text, value_of) }?
                .into();
        }
    }
    Ok(())
}
