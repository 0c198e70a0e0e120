//! The way from `type`, `select` and `check` to the driver of a widget's pattern.

use super::recognize::Widget;
use super::verdict::Outcome;
use crate::script::Pattern;
use crate::target::Want;
use crate::{ActionResult, Error, Result, Tab, Target};

const MAX_TEXT_BYTES: usize = 1 << 20;

/// What a widget is asked to hold.
#[derive(Clone, Copy)]
enum Request<'a> {
    Type { text: &'a str, append: bool },
    Select(&'a str),
    Check(bool),
}

impl Tab {
    /// Replaces what a field holds with `text`, or appends to it, and then presses Enter if `submit`.
    pub async fn type_text(&self, target: &Target, text: &str, append: bool, submit: bool) -> Result<ActionResult> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::Invalid(format!("a text is at most {MAX_TEXT_BYTES} bytes; append it in parts")));
        }
        let mut result = self.set(target, Request::Type { text: &text.replace("\r\n", "\n"), append }).await?;
        if !submit || result.view.is_none() {
            return Ok(result);
        }
        let before = result.view.take();
        let mark = self.arm().await;
        self.send_chord("Enter").await?;
        result.summary += " and pressed Enter";
        result.notes.clear();
        self.finish(mark, result, before.as_deref()).await
    }

    /// Chooses an option of any drop-down or autocomplete, or sets a slider, and reads the result back.
    pub async fn select(&self, target: &Target, value: &str) -> Result<ActionResult> {
        self.set(target, Request::Select(value)).await
    }

    /// Sets a checkbox, radio button or switch, and reads it back.
    pub async fn check(&self, target: &Target, checked: bool) -> Result<ActionResult> {
        self.set(target, Request::Check(checked)).await
    }

    async fn set(&self, target: &Target, request: Request<'_>) -> Result<ActionResult> {
        let widget = match request {
            Request::Type { .. } => self.usable_widget(target, Want::Field).await?,
            Request::Select(_) => self.usable_widget(target, Want::Choice).await?,
            Request::Check(_) => self.find_widget(target, Want::Checkable).await?,
        };
        self.page.record_user_gesture();
        let mut result = self.drive(&widget, request).await?.into_answer(&widget.found)?;
        result.secret = widget.field.secret;
        Ok(result)
    }

    async fn drive(&self, widget: &Widget, request: Request<'_>) -> Result<Outcome> {
        let (value, append) = match request {
            Request::Check(checked) => return self.set_toggle(widget, checked).await,
            Request::Select(value) => (value, false),
            Request::Type { text, append } => (text, append),
        };
        let is_typed = matches!(request, Request::Type { .. });
        match widget.field.pattern {
            Pattern::Select => self.choose_native(widget, value).await,
            Pattern::Dropdown => self.choose_scripted(widget, value).await,
            Pattern::Slider => self.slide(widget, value).await,
            Pattern::Picker => self.set_picker(widget, value).await,
            _ if !is_typed => self.choose_scripted(widget, value).await,

            Pattern::None => Err(Error::WrongKind {
                target: widget.found.described.clone(),
                wanted: "a field that takes text",
                help: "name the field itself, or `click` it to open one",
            }),
            _ => self.fill(widget, value, append).await,
        }
    }
}
