//! Joins the answers of steps into one reply.

use serde::Serialize;
use serde_json::Value;

use crate::text::head;
use crate::{Answer, Error, Reply, Result};

/// The last few pictures show the outcome; each costs a model over a thousand tokens.
const MAX_IMAGES: usize = 4;
/// What is kept of an answer that has to give way.
const FIRST_LINE_CHARS: usize = 120;

/// The answers of the steps so far, each with the index of its step and its label.
#[derive(Default)]
pub struct Transcript(Vec<(usize, String, Answer)>);

/// What `--json` gives.
#[derive(Serialize)]
struct RunResult {
    steps: Vec<StepResult>,
    error: Option<String>,
}

#[derive(Serialize)]
struct StepResult {
    step: String,
    result: Value,
}

impl Transcript {
    pub fn push(&mut self, step: usize, label: String, answer: Answer) {
        self.0.push((step, label, answer));
    }

    /// What the step with this index answered, once for each time that it ran.
    pub fn answers_to(&self, step: usize) -> impl Iterator<Item = &Answer> {
        self.0.iter().filter(move |(index, ..)| *index == step).map(|(.., answer)| answer)
    }

    /// One reply for all the steps. They cannot be run again for a next page, so over `budget` the earliest give way.
    pub fn into_reply(self, failure: Option<Error>, budget: usize) -> Result<Reply> {
        let has_page_data = self.0.iter().any(|(.., answer)| answer.has_page_data);
        let mut parts = Vec::new();
        let mut steps = Vec::new();
        let mut images = Vec::new();
        let mut notes = Vec::new();
        for (_, label, answer) in self.0 {
            parts.push(format!("[{label}] {}", answer.text));
            let result = serde_json::from_str(&answer.text).unwrap_or(Value::String(answer.text));
            steps.push(StepResult { step: label, result });
            images.extend(answer.images);
            notes.extend(answer.remarks);
        }
        fold(&mut parts, budget);
        let dropped_images = images.len().saturating_sub(MAX_IMAGES);
        if dropped_images > 0 {
            notes.push(format!("{dropped_images} earlier images are left out"));
        }

        let typed = RunResult { steps, error: failure.as_ref().map(Error::to_string) };
        let mut reply = Reply::message(parts.join("\n")).with_typed(typed)?.with_notes(notes);
        for image in images.into_iter().skip(dropped_images) {
            reply = reply.with_image(image);
        }
        if let Some(failure) = failure {
            reply = reply.partial(failure);
        }
        Ok(reply.quoting_page_data(has_page_data))
    }
}

/// Cuts the earliest parts down to their first line, and then drops them, until all fit. The last stays whole.
fn fold(parts: &mut Vec<String>, budget: usize) {
    let size = |part: &String| part.chars().count() + 1;
    let mut total: usize = parts.iter().map(size).sum();
    let earlier = parts.len().saturating_sub(1);
    for part in &mut parts[..earlier] {
        let first_line = head(part.lines().next().unwrap_or_default(), FIRST_LINE_CHARS);
        let short = format!("{first_line} … (rest left out: give the step --output)");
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
