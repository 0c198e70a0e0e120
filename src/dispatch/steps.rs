//! Runs steps in order. Of a session's actions only the last says what changed, for all of them.

use std::collections::HashMap;

use webrain_browser::ActionResult;

use super::invoke::invoke;
use super::report::{self, Detail};
use super::respond::render;
use super::step::{self, Plan, Step};
use super::step_file::QUOTED_CHARS;
use super::transcript::Transcript;
use crate::arguments::Script;
use crate::registry::Catalog;
use crate::text::shorten;
use crate::{Call, Error, Reply, Result};

/// What came of running steps.
pub struct Run {
    /// Their answers.
    pub transcript: Transcript,
    /// How many were begun.
    pub begun: usize,
    /// Why the last of those failed, if it did.
    pub failure: Option<Error>,
}

/// Runs the steps up to the first that fails, and gives one reply for them all.
pub(super) async fn run(catalog: Catalog, call: &Call, script: Script<'_>) -> Result<Reply> {
    let plan = step::plan(catalog, call, script)?;
    let Run { transcript, failure, .. } = run_plan(catalog, call, &plan).await;
    let budget = if call.shared.output.is_some() { usize::MAX } else { call.text_chars() };
    Ok(transcript.into_reply(failure, budget)?.with_warnings(plan.note))
}

pub(super) async fn run_plan(catalog: Catalog, call: &Call, Plan { steps, .. }: &Plan) -> Run {
    let session_of = |step: &Step| step.session_id.clone().or_else(|| call.shared.session_id.clone());
    let mut last_action = HashMap::new();
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.spec.is_action) {
        last_action.insert(session_of(step), index);
    }

    let mut runner = Runner { catalog, call, index: 0, transcript: Transcript::default(), unreported: Vec::new() };
    let mut failure = None;
    for (index, step) in steps.iter().enumerate() {
        call.progress(index as u64, Some(steps.len() as u64), step.spec.name);
        runner.index = index;
        let session_id = session_of(step);
        let detail = if last_action.get(&session_id) > Some(&index) { Detail::Summary } else { Detail::Changes };
        match runner.repeat(step, session_id, detail).await {
            Ok(()) => {}
            Err(error) if step.may_fail && !call.cancellation().is_cancelled() => {
                runner.say(step, format!("failed, as it may: {}", error.in_one_line()));
            }
            Err(error) => {
                failure = Some(error.during(failed_at(step, &steps[steps.len() - 1])));
                break;
            }
        }
    }
    runner.report_the_rest().await;
    Run { transcript: runner.transcript, begun: runner.index + 1, failure }
}

fn failed_at(step: &Step, last: &Step) -> String {
    let row = step.row.zip(last.row).map(|(row, rows)| format!("row {row} of {rows}, ")).unwrap_or_default();
    // Masked before it is cut, since half a secret is not recognised.
    let text = webrain_redact::global().text(&step.text);
    format!("{row}step {} of {} failed ({})", step.number, last.number, shorten(&text, QUOTED_CHARS))
}

fn label(step: &Step) -> String {
    match step.row {
        Some(row) => format!("row {row}, {}", step.number),
        None => step.number.to_string(),
    }
}

struct Runner<'a> {
    catalog: Catalog,
    call: &'a Call,
    /// That of the step that is running.
    index: usize,
    transcript: Transcript,
    /// The sessions with changes that no step has reported yet. `None` is the default session.
    unreported: Vec<Option<String>>,
}

impl Runner<'_> {
    /// Runs a step as many times as it asks.
    async fn repeat(&mut self, step: &Step, session_id: Option<String>, detail: Detail) -> Result<()> {
        for round in 1..=step.repeats {
            if let Some(text) = &step.until
                && self.page_shows(text, &session_id).await?
            {
                if round == 1 {
                    self.say(step, format!("skipped: the page already shows {text:?}"));
                }
                return Ok(());
            }
            let label = if step.repeats > 1 { format!("{}.{round}", label(step)) } else { label(step) };
            self.run_once(step, label, &session_id, detail).await?;
        }
        match &step.until {
            Some(text) if !self.page_shows(text, &session_id).await? => {
                let error = Error::new(format!("the page does not show {text:?} after {} repeats", step.repeats));
                Err(error.next("check the text, or raise --max"))
            }
            _ => Ok(()),
        }
    }

    /// Answers for a step that has no answer of its own.
    fn say(&mut self, step: &Step, message: String) {
        if let Ok(answer) = render(self.catalog, &self.call.child(), Reply::message(message).masked()) {
            self.transcript.push(self.index, label(step), answer);
        }
    }

    async fn run_once(
        &mut self,
        step: &Step,
        label: String,
        session_id: &Option<String>,
        detail: Detail,
    ) -> Result<()> {
        let mut call = self.call.child().in_session(session_id.clone());
        let invoked = invoke(&mut call, step.prepare()?, detail).await?;
        if step.spec.is_action && invoked.has_acted {
            self.unreported.retain(|other| other != session_id);
            if detail == Detail::Summary {
                self.unreported.push(session_id.clone());
            }
        }
        let answer = render(self.catalog, &call, invoked.reply)?;
        let has_failed = answer.code != 0;
        self.transcript.push(self.index, label, answer);
        if has_failed { Err(Error::new("see its answer above")) } else { Ok(()) }
    }

    async fn page_shows(&self, text: &str, session_id: &Option<String>) -> Result<bool> {
        let call = self.call.child().in_session(session_id.clone());
        call.unless_cancelled(async { Ok(call.tab()?.view().await?.shows(text)) }).await
    }

    /// Reports the changes that were left to a last action which then failed, was skipped or only looked.
    async fn report_the_rest(&mut self) {
        for session_id in std::mem::take(&mut self.unreported) {
            let call = self.call.child().in_session(session_id);
            // Without a page there is nothing to report, and no browser is started to find that out.
            if call.tab().is_err() {
                continue;
            }
            let reply = call.unless_cancelled(report::changes(&call, ActionResult::default(), Detail::Changes)).await;
            if let Ok(answer) = reply.and_then(|reply| render(self.catalog, &call, reply.masked())) {
                self.transcript.push(self.index, "so far".into(), answer);
            }
        }
    }
}
