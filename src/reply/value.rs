//! A tool's result as a value: what it holds, which of that came from a page, and whether it is whole.

use serde::Serialize;
use serde_json::{Value, json};
use webrain_browser::Report;

use super::answer::Answer;
use super::fence::fence;
use super::picture::Image;
use super::status::Status;
use crate::{Error, Result, secrets};

/// The members of data in which webrain speaks to the caller, at any depth.
const ADVICE_MEMBERS: [&str; 5] = ["error", "message", "next", "stopped", "left"];

/// A tool's result, before any budget is applied.
#[derive(Clone, Debug)]
pub struct Reply {
    pub(super) body: Body,
    pub(super) status: Status,
    pub(super) heading: Option<String>,
    pub(super) notes: Vec<String>,
    pub(super) warnings: Vec<String>,
    pub(super) routes: Vec<String>,
    /// What `--json` gives in place of a body in text.
    pub(super) typed: Option<Value>,
    /// The member of the data that holds its rows.
    pub(super) rows: Option<&'static str>,
    pub(super) images: Vec<Image>,
    /// Whether any JSON in it was made from a page.
    pub(super) has_page_data: bool,
    pub(super) paging: Paging,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    /// webrain's own words, never cut.
    Message(String),
    /// A browser's view, which has folded itself into the budget.
    View(View),
    /// webrain's own words, paged.
    Text(String),
    /// A page's text, paged.
    Content(String),
    /// JSON, paged.
    Data(Value),
    /// What another webrain process has answered for us.
    Rendered(Answer),
}

/// A page's lines, with webrain's own above and below.
#[derive(Clone, Debug)]
pub(super) struct View {
    pub above: Vec<String>,
    pub page: String,
    pub below: Vec<String>,
}

impl View {
    pub fn text(&self) -> String {
        let mut lines = self.above.clone();
        if !self.page.is_empty() {
            lines.push(fence(self.page.trim_end()));
        }
        lines.extend(self.below.iter().cloned());
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Paging {
    /// By the call's `offset` and `max_chars`.
    AsAsked,
    /// From this offset, which the tool has taken as an argument of its own.
    From(usize),
    /// It is short, or the tool has cut it to the budget.
    Off,
}

impl From<Value> for Reply {
    /// As [`Reply::data`], without making a copy.
    fn from(data: Value) -> Self {
        // A number or a truth value can hold no instruction.
        let has_page_data = !matches!(data, Value::Null | Value::Bool(_) | Value::Number(_));
        Self { has_page_data, ..Self::of(Body::Data(data)) }
    }
}

impl From<Report> for Reply {
    /// What a tab shows, or what an action changed.
    fn from(report: Report) -> Self {
        let (page, below) = (report.page_text().to_owned(), report.notes().cloned().collect());
        Self::of(Body::View(View { above: vec![report.summary, report.header], page, below }))
    }
}

impl Reply {
    pub(super) fn of(body: Body) -> Self {
        Self {
            body,
            status: Status::Whole,
            heading: None,
            notes: Vec::new(),
            warnings: Vec::new(),
            routes: Vec::new(),
            typed: None,
            rows: None,
            images: Vec::new(),
            has_page_data: false,
            paging: Paging::AsAsked,
        }
    }

    /// A few words of webrain's own, which are never cut.
    pub fn message(text: impl Into<String>) -> Self {
        Self::of(Body::Message(text.into()))
    }

    /// Text of webrain's own, paged by `max_chars` and `offset`.
    pub fn text(text: impl Into<String>) -> Self {
        Self::of(Body::Text(text.into()))
    }

    /// A page's text: paged, and over MCP put between `<page>` lines that it cannot forge.
    pub fn content(text: impl Into<String>) -> Self {
        Self::of(Body::Content(text.into()))
    }

    /// JSON made from a page. Over budget it stays valid, with a part of its main list and `more` to say how to go on.
    pub fn data(data: impl Serialize) -> Result<Self> {
        Ok(serde_json::to_value(data)?.into())
    }

    /// As [`Self::data`], with `rows` moved into its list `member`. Serialising them with the rest would copy them.
    pub fn data_with_rows(data: impl Serialize, member: &'static str, rows: impl Into<Value>) -> Result<Self> {
        let mut data = serde_json::to_value(data)?;
        data[member] = rows.into();
        Ok(Self::from(data).with_rows(member))
    }

    /// JSON that holds nothing from a page, such as a list of sessions.
    pub fn own_data(data: impl Serialize) -> Result<Self> {
        Ok(Self::of(Body::Data(serde_json::to_value(data)?)))
    }

    /// What another webrain process has answered for us.
    pub(crate) fn rendered(answer: Answer) -> Self {
        let status = match answer.code {
            0 => Status::Whole,
            _ => Status::Failed(Error::new(answer.remarks.last().unwrap_or(&answer.text))),
        };
        Self { status, ..Self::of(Body::Rendered(answer)) }
    }

    /// Names the member of the data that holds its rows, for paging and for files. Otherwise it is the largest.
    pub fn with_rows(self, member: &'static str) -> Self {
        Self { rows: Some(member), ..self }
    }

    /// Lines above the text over MCP, such as address and title. A command prints the text alone.
    pub fn with_heading(self, heading: impl Into<String>) -> Self {
        Self { heading: Some(heading.into()), ..self }
    }

    /// A remark: below the text over MCP, in `notes` of data, and on stderr for a command.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Any number of remarks, such as an `Option` of one.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Any number of warnings.
    pub fn with_warnings(self, warnings: impl IntoIterator<Item = String>) -> Self {
        warnings.into_iter().fold(self, Self::with_warning)
    }

    /// A note that the result may not be what was wanted. A tool that runs this one passes it on.
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        let warning = warning.into();
        self.warnings.push(warning.clone());
        self.with_note(warning)
    }

    /// What `--json` and `.json` files give for a reply in text. [`Reply::content`] adds its text as `content`.
    pub fn with_typed(self, typed: impl Serialize) -> Result<Self> {
        Ok(Self { typed: Some(serde_json::to_value(typed)?), ..self })
    }

    /// Adds a picture.
    pub fn with_image(mut self, image: Image) -> Self {
        self.images.push(image);
        self
    }

    /// Says whether a message quotes JSON that was made from a page.
    pub(crate) fn quoting_page_data(self, has_page_data: bool) -> Self {
        Self { has_page_data, ..self }
    }

    /// Pages it from `offset`, for a tool that takes that as an argument of its own.
    pub fn starting_at(self, offset: usize) -> Self {
        match self.paging {
            Paging::Off => self,
            Paging::AsAsked | Paging::From(_) => Self { paging: Paging::From(offset), ..self },
        }
    }

    /// Marks data that has been cut to the budget already, and says how to go on.
    pub(crate) fn already_paged(self) -> Self {
        Self { paging: Paging::Off, ..self }
    }

    /// Says whether it is whole.
    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// Marks it as a part of the result: `cause` kept the rest from being made.
    pub fn partial(self, cause: Error) -> Self {
        Self { status: Status::Partial(cause), ..self }
    }

    /// Marks it as a failure that still has something to show, such as an error page.
    pub fn failed(self, cause: Error) -> Self {
        Self { status: Status::Failed(cause), ..self }
    }

    /// Why it is not whole, if it is not.
    pub fn failure(&self) -> Option<&Error> {
        match &self.status {
            Status::Whole => None,
            Status::Partial(cause) | Status::Failed(cause) => Some(cause),
        }
    }

    /// The notes that are warnings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What webrain itself says around the body, which is where a tool may be recommended.
    pub(crate) fn advice_mut(&mut self) -> Vec<&mut String> {
        let mut advice: Vec<_> = self.notes.iter_mut().collect();
        if let Status::Partial(cause) | Status::Failed(cause) = &mut self.status {
            advice.extend(cause.texts_mut());
        }
        if let Body::View(view) = &mut self.body {
            advice.extend(view.above.first_mut());
            advice.extend(&mut view.below);
        }
        advice
    }

    /// The members of its data that may recommend a tool.
    pub(crate) fn advice_in_data(&self) -> Vec<String> {
        let mut advice = Vec::new();
        if let Body::Data(data) = &self.body {
            collect_advice(data, &mut advice);
        }
        advice
    }

    /// Adds the lines that say how to call the tools that it recommends. They come last.
    pub(crate) fn with_routes(self, routes: Vec<String>) -> Self {
        Self { routes, ..self }
    }

    /// Masks every known secret. It comes before paging and saving, because half a secret is not recognised.
    pub(crate) fn masked(mut self) -> Self {
        match &mut self.body {
            Body::Message(text) | Body::Text(text) => secrets::mask_reply(text),
            Body::View(View { above, page, below }) => {
                above.iter_mut().chain([page]).chain(below).for_each(secrets::mask_reply);
            }
            Body::Content(text) => webrain_redact::global().in_place(text),
            Body::Data(data) => secrets::mask_data(data),
            Body::Rendered(_) => {}
        }
        self.heading.iter_mut().chain(&mut self.notes).for_each(secrets::mask_reply);
        self.typed.iter_mut().for_each(secrets::mask_data);
        self
    }

    /// The reply as JSON.
    pub(crate) fn into_data(self) -> Value {
        match (self.body, self.typed) {
            (Body::Data(data), _) => data,
            (Body::Content(text), typed) => {
                let mut data = typed.filter(Value::is_object).unwrap_or_else(|| json!({}));
                data["content"] = text.into();
                data
            }
            (_, Some(typed)) => typed,
            (Body::View(view), None) => json!({"text": view.text()}),
            (Body::Message(text) | Body::Text(text), None) => json!({"text": text}),
            (Body::Rendered(Answer { text, .. }), None) => {
                serde_json::from_str(&text).unwrap_or_else(|_| json!({"text": text}))
            }
        }
    }
}

fn collect_advice(data: &Value, advice: &mut Vec<String>) {
    match data {
        Value::Array(items) => items.iter().for_each(|item| collect_advice(item, advice)),
        Value::Object(members) => {
            for (name, value) in members {
                match value {
                    Value::String(text) if ADVICE_MEMBERS.contains(&name.as_str()) && text.contains('`') => {
                        advice.push(text.clone());
                    }
                    _ => collect_advice(value, advice),
                }
            }
        }
        _ => {}
    }
}
