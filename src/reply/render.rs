//! The renderer: applies the fence, the budget, the notes and the exit code, once for every tool.

use std::path::Path;

use serde_json::{Value, json};

use super::answer::{Answer, error_message};
use super::fence::fence;
use super::paging;
use super::picture::Image;
use super::value::{Body, Paging, Reply};
use crate::output::Output;
use crate::text::shorten;
use crate::{Error, Frontend, Result};

/// The room kept for the `<page>` lines and for saying how to go on.
const FRAME_CHARS: usize = 100;
/// The longest line of a heading or a note, which may quote an address or a title of any length.
const MAX_LINE_CHARS: usize = 2_000;

/// How a caller wants a reply.
pub struct Rendering<'a> {
    /// The caller's frontend.
    pub frontend: Frontend,
    /// Where in a long reply to start.
    pub offset: usize,
    /// The characters that text or data may take.
    pub budget: usize,
    /// Where a command's pictures are saved.
    pub output_folder: &'a Path,
}

impl Reply {
    /// Renders the reply for its frontend, within its budget.
    pub fn render(mut self, rendering: &Rendering) -> Result<Answer> {
        if let Body::Rendered(answer) = self.body {
            return Ok(answer);
        }
        let (offset, budget) = match self.paging {
            Paging::AsAsked => (rendering.offset, rendering.budget),
            Paging::From(offset) => (offset, rendering.budget),
            Paging::Off => (0, usize::MAX),
        };
        self.heading.iter_mut().chain(&mut self.notes).for_each(shorten_lines);
        let code = u8::from(self.failure().is_some());
        let answer = match rendering.frontend {
            Frontend::Mcp => self.for_mcp(offset, budget)?,
            Frontend::Command | Frontend::Json => self.for_command(offset, budget, rendering)?,
        };
        Ok(Answer { code, ..answer })
    }

    /// One text block holds the heading, the body and the notes.
    fn for_mcp(mut self, offset: usize, budget: usize) -> Result<Answer> {
        let mut notes = std::mem::take(&mut self.notes);
        if let Some(cause) = self.failure().filter(|cause| !self.data_states(cause)) {
            shorten_lines(notes.push_mut(error_message(cause)));
        }
        notes.append(&mut self.routes);
        let mut answer =
            Answer { images: std::mem::take(&mut self.images), has_page_data: self.has_page_data, ..Answer::default() };
        let heading = self.heading.take();

        // What stands around paged text counts too, unless the budget is too small for both.
        let around = heading.iter().chain(&notes).map(|line| line.chars().count() + 1).sum::<usize>() + FRAME_CHARS;
        let room = if budget > 2 * around { budget - around } else { budget };
        let body = match self.body {
            Body::Message(text) | Body::Rendered(Answer { text, .. }) => text,
            Body::View(view) => view.text(),
            Body::Text(text) => page_of_text(&text, offset, room, &mut notes)?,
            Body::Content(text) => fence(&page_of_text(&text, offset, room, &mut notes)?),
            Body::Data(data) => {
                let data = with_notes(data, heading.into_iter().chain(notes).collect());
                answer.text = paging::data(data, self.rows, offset, budget)?.to_string();
                return Ok(answer);
            }
        };
        let mut parts: Vec<_> = heading.into_iter().chain([body]).chain(notes).collect();
        parts.retain(|part| !part.is_empty());
        answer.text = parts.join("\n");
        Ok(answer)
    }

    /// The body alone goes to stdout, so that it can be piped. Notes go to stderr, and pictures to files.
    fn for_command(mut self, offset: usize, budget: usize, rendering: &Rendering) -> Result<Answer> {
        let mut remarks = std::mem::take(&mut self.notes);
        for image in self.images.iter().filter(|image| image.file.is_none()) {
            remarks.push(save_image(image, rendering.output_folder)?);
        }
        let failure = self.failure().map(|cause| format!("error: {}", error_message(cause)));
        let routes = std::mem::take(&mut self.routes);
        let text = match (&self.body, rendering.frontend) {
            (Body::Message(_) | Body::View(_), Frontend::Json) => self.into_data().to_string(),
            (Body::Data(_), _) | (_, Frontend::Json) => {
                let rows = self.rows;
                paging::data(self.into_data(), rows, offset, budget)?.to_string()
            }
            (Body::Message(text) | Body::Rendered(Answer { text, .. }), _) => text.clone(),
            (Body::View(view), _) => view.text(),
            (Body::Text(text) | Body::Content(text), _) => page_of_text(text, offset, budget, &mut remarks)?,
        };
        remarks.extend(failure);
        remarks.extend(routes);
        Ok(Answer { text, remarks, ..Answer::default() })
    }

    /// Whether a member of the data, such as `error`, gives this cause already.
    fn data_states(&self, cause: &Error) -> bool {
        let Body::Data(Value::Object(members)) = &self.body else { return false };
        let cause = cause.in_one_line().replace('`', "");
        members.values().filter_map(Value::as_str).any(|text| text.replace('`', "").contains(&cause))
    }
}

fn shorten_lines(text: &mut String) {
    *text = text.lines().map(|line| shorten(line, MAX_LINE_CHARS)).collect::<Vec<_>>().join("\n");
}

/// The page at `offset`. If there is more, a note says how to get it.
fn page_of_text(text: &str, offset: usize, room: usize, notes: &mut Vec<String>) -> Result<String> {
    let page = paging::text(text, offset, room)?;
    if let Some(next) = page.next {
        notes.push(format!("{} more characters: repeat with offset {next}, or use output", page.total - next));
    }
    Ok(page.text.to_owned())
}

/// `data` with the member `notes`. Data that cannot take that member is wrapped in an object that can.
fn with_notes(mut data: Value, notes: Vec<String>) -> Value {
    if notes.is_empty() {
        return data;
    }
    if !data.is_object() || data.get("notes").is_some() {
        data = json!({"data": data});
    }
    data["notes"] = notes.into();
    data
}

fn save_image(image: &Image, folder: &Path) -> Result<String> {
    let name = if image.mime == "image/png" { "image.png" } else { "image.jpg" };
    Ok(format!("saved {}", Output::write_new(folder, name, &image.bytes)?.display()))
}
