//! The way from `type`, `select` and `check` to the driver of a widget's pattern.

use super::recognize::Widget;
use super::text::Typing;
use super::verdict::{NOT_CONFIRMED, Outcome};
use super::{date_forms, dates};
use crate::act::keys::check_length;
use crate::script::{self, Pattern, Role};
use crate::target::TargetKind;
use crate::{ActionResult, Error, Result, Tab, Target};

const MAX_DATE_BYTES: usize = 100;

/// What a widget is asked to hold.
#[derive(Clone, Copy)]
enum Request<'a> {
    Type(Typing<'a>),
    Select(&'a str),
    Check(bool),
}

impl Tab {
    /// Replaces what a field holds with `text`, or appends to it, and then presses Enter if `submit`.
    pub async fn type_text(&self, target: &Target, text: &str, append: bool, submit: bool) -> Result<ActionResult> {
        check_length(text)?;
        let text = &text.replace("\r\n", "\n");
        let mut result = self.set(target, Request::Type(Typing { text, append, submit })).await?;
        if !submit || result.view.is_none() {
            return Ok(result);
        }
        let before = result.view.take();
        let mark = self.begin_action().await;
        self.tell_worlds(script::return_to_field()).await;
        self.send_chord("Enter").await?;
        result.summary += " and pressed Enter";
        result.notes.retain(|note| note.starts_with(NOT_CONFIRMED));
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
            // A date may be meant for a read-only field or a button that opens a calendar.
            Request::Type(typing) if is_date(typing.text) => self.usable_widget(target, TargetKind::Choice).await?,
            Request::Type(_) => self.usable_widget(target, TargetKind::Field).await?,
            Request::Select(_) => self.usable_choice(target).await?,
            Request::Check(_) => self.find_widget(target, TargetKind::Checkable).await?,
        };
        self.page.record_user_gesture();
        let mut result = self.drive(&widget, request).await?.into_answer(&widget.found)?;
        result.secret = widget.field.secret;
        Ok(result)
    }

    async fn drive(&self, widget: &Widget, request: Request<'_>) -> Result<Outcome> {
        let typing = match request {
            Request::Check(checked) => return self.set_toggle(widget, checked).await,
            Request::Select(value) => Typing { text: value, ..Typing::default() },
            Request::Type(typing) => typing,
        };
        let value = typing.text;
        let is_typed = matches!(request, Request::Type(_));
        let field = &widget.field;
        let is_date = !typing.append && is_date(value);
        // A driver's future is large, and only one of them is needed.
        match field.pattern {
            _ if !field.dates.is_empty() && is_date => Box::pin(self.set_date_parts(widget, value)).await,
            Pattern::Line if is_date && field.format != "search" && !field.secret && (is_typed || !field.suggests) => {
                Box::pin(self.set_date(widget, typing)).await
            }
            Pattern::Dropdown | Pattern::None if is_date && field.may_open_calendar => {
                Box::pin(self.set_date(widget, typing)).await
            }
            Pattern::Lines | Pattern::Rich | Pattern::Code if !is_typed && !field.suggests => {
                Box::pin(self.select_words(widget, value)).await
            }
            Pattern::Line if !is_typed && widget.found.described.role == Role::Spinbutton && !field.readonly => {
                Box::pin(self.fill(widget, typing)).await
            }

            Pattern::Select => self.choose_native(widget, value).await,
            Pattern::Dropdown => Box::pin(self.choose_scripted(widget, value)).await,
            Pattern::Slider => Box::pin(self.slide(widget, value)).await,
            Pattern::Picker => self.set_picker(widget, value).await,
            _ if !is_typed => Box::pin(self.choose_scripted(widget, value)).await,

            Pattern::None => Err(Error::WrongKind {
                target: widget.found.described.clone(),
                wanted: "a field that takes text",
                help: "name the field itself, or `click` it to open one",
            }),
            _ if field.readonly => Err(Error::ReadOnly(widget.found.described.clone())),
            Pattern::Line | Pattern::Lines => Box::pin(self.fill(widget, typing)).await,
            Pattern::Boxes => Box::pin(self.fill_boxes(widget, value)).await,
            Pattern::Rich => Box::pin(self.fill_rich(widget, typing)).await,
            Pattern::Code => Box::pin(self.fill_code_editor(widget, typing)).await,
            Pattern::Terminal => Box::pin(self.type_in_terminal(widget, value)).await,
        }
    }
}

/// Whether a text is a date, a time, or a range of them.
fn is_date(text: &str) -> bool {
    text.len() <= MAX_DATE_BYTES && (!dates::parse_moments(text).is_empty() || date_forms::is_numeric_date(text))
}
