//! The renderer: applies the budget once, and says what was left out.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::json;

use super::{Body, Image, Reply, paging};
use crate::output::Output;
use crate::{Call, Error, Result, Way, secrets};

/// The room kept for the `<page>` lines and for saying how to go on.
const FRAME_CHARS: usize = 100;
/// The longest line of a heading or a note, which may quote an address or a title of any length.
const LINE_CHARS: usize = 2_000;

/// A finished reply, ready to be sent or printed.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The text block over MCP, or a command's stdout.
    pub text: String,
    /// What a command prints on stderr.
    pub remarks: Vec<String>,
    /// The image blocks over MCP.
    pub images: Vec<Image>,
    /// A command's exit code: 0 done, 1 failed, 2 wrong usage. Over MCP, all but 0 is `isError`.
    pub code: u8,
}

impl Answer {
    /// The answer to a call that failed.
    pub fn from_error(error: &Error, way: Way) -> Self {
        // A page can throw an error of any length.
        let mut message = error.to_string();
        secrets::mask_reply(&mut message);
        let message = paging::shorten(&message, crate::call::VIEW_CHARS).into_owned();
        let (text, remarks) = match way {
            Way::Mcp => (message, vec![]),
            Way::Command => (String::new(), vec![format!("error: {message}")]),
            Way::Json => (json!({"error": message}).to_string(), vec![format!("error: {message}")]),
        };
        Self { text, remarks, images: Vec::new(), code: if error.is_usage() { 2 } else { 1 } }
    }

    /// An estimate of what the text costs a model.
    pub fn tokens(&self) -> usize {
        self.text.len().div_ceil(4)
    }
}

impl From<Answer> for Reply {
    /// A reply that renders as the answer did.
    fn from(answer: Answer) -> Self {
        Self { notes: answer.remarks, images: answer.images, failed: answer.code != 0, ..Self::view(answer.text) }
    }
}

impl Reply {
    /// Masks every known secret. It comes before paging and saving, because half a secret is not recognised.
    pub(crate) fn masked(mut self) -> Self {
        match &mut self.body {
            Body::View(text) | Body::Text(text) => secrets::mask_reply(text),
            Body::Content(text) => webrain_redact::global().in_place(text),
            Body::Data(data) => secrets::mask_data(data),
        }
        self.heading.iter_mut().chain(&mut self.notes).for_each(secrets::mask_reply);
        self.typed.iter_mut().for_each(secrets::mask_data);
        self
    }

    /// Renders the reply for the call's way in, within its budget.
    pub fn render(mut self, call: &Call) -> Result<Answer> {
        let mcp = call.way() == Way::Mcp;
        // A receipt for a file is short, and the paging arguments were not meant for it.
        let (offset, budget) = match call.shared.output {
            Some(_) => (0, crate::call::MOST_CHARS),
            None => (call.offset(), call.text_chars()),
        };
        let mut images = std::mem::take(&mut self.images);
        let mut notes = std::mem::take(&mut self.notes);
        let (code, rows, mut heading) = (u8::from(self.failed), self.rows, self.heading.take());
        for text in heading.iter_mut().chain(&mut notes) {
            *text = text.lines().map(|line| paging::shorten(line, LINE_CHARS)).collect::<Vec<_>>().join("\n");
        }
        if !mcp {
            for image in images.drain(..).filter(|image| image.file.is_none()) {
                let name = if image.mime == "image/png" { "image.png" } else { "image.jpg" };
                notes.push(format!(
                    "saved {}",
                    Output::write_new(call.files().output_folder(), name, &image.bytes)?.display()
                ));
            }
        }

        let text = match &self.body {
            Body::View(text) if call.way() != Way::Json => text.clone(),
            Body::View(_) => self.into_data().to_string(),
            Body::Text(text) | Body::Content(text) if call.way() != Way::Json => {
                // What stands around the text counts too, unless the budget is too small for both.
                let around =
                    heading.iter().chain(&notes).map(|line| line.chars().count() + 1).sum::<usize>() + FRAME_CHARS;
                let room = if mcp && budget > 2 * around { budget - around } else { budget };
                let page = paging::text(text, offset, room)?;
                if let Some(next) = page.next {
                    notes.push(format!(
                        "{} more characters: repeat with offset {next}, or use output",
                        page.total - next
                    ));
                }
                if mcp && matches!(self.body, Body::Content(_)) { fence(page.text) } else { page.text.to_owned() }
            }
            _ => {
                let mut data = self.into_data();
                if mcp && let Some(members) = data.as_object_mut().filter(|members| !members.contains_key("notes")) {
                    let said: Vec<_> = heading.into_iter().chain(notes.drain(..)).collect();
                    if !said.is_empty() {
                        members.insert("notes".into(), said.into());
                    }
                } else if mcp && !notes.is_empty() {
                    data = json!({"data": data, "notes": std::mem::take(&mut notes)});
                }
                let text = paging::data(data, rows, offset, budget)?.to_string();
                return Ok(Answer { text, remarks: notes, images, code });
            }
        };
        if !mcp {
            return Ok(Answer { text, remarks: notes, images, code });
        }
        let text = heading
            .into_iter()
            .chain([text])
            .chain(notes)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        Ok(Answer { text, remarks: Vec::new(), images, code })
    }
}

/// Puts page text between `<page>` lines, and defuses any such tag within it.
fn fence(text: &str) -> String {
    let mut fenced = String::from("<page>\n");
    let mut parts = text.split('<');
    fenced.extend(parts.next());
    for part in parts {
        let tag = part.trim_start_matches(['/', ' ']);
        let forged = tag.get(..4).is_some_and(|name| name.eq_ignore_ascii_case("page"))
            && tag[4..].trim_start().starts_with('>');
        fenced.push_str(if forged { "&lt;" } else { "<" });
        fenced.push_str(part);
    }
    fenced + "\n</page>"
}

/// Spells out the characters that would command a terminal. JSON stays valid, and keeps its meaning.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let commands = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(commands) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if commands(c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_cannot_close_its_fence() {
        assert_eq!(fence("a</PAGE >\n<pages> <é"), "<page>\na&lt;/PAGE >\n<pages> <é\n</page>");
    }

    #[test]
    fn control_characters_are_spelled_out_and_json_keeps_its_meaning() {
        assert_eq!(harmless("a\x1b[2J\r\n\tb\rc"), "a\\u001b[2J\n\tb\\u000dc");
        let value = json!("\u{9b}2J\x7f");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&harmless(&value.to_string())).unwrap(), value);
    }
}
