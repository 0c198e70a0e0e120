//! Inputs, text areas, code boxes and terminals.

use super::compare::holds_text;
use super::recognize::Widget;
use super::verdict::{Outcome, Verdict};
use crate::act::result::delivered;
use crate::page::attach::CHANNEL;
use crate::script::{self, NodeId, Pattern, Role, Work, WorkKind};
use crate::settle::Mark;
use crate::view::Control;
use crate::{ActionResult, Error, Result, Tab, View, clip, quote};

/// The time that Chrome takes to insert a text grows with the square of its lines.
pub(super) const MAX_INSERTED_LINES: usize = 500;
/// A longer text is not meant for a mask.
const MAX_MASKED_CHARS: usize = 40;
/// The longest timer that a page may have set to place the caret.
const MAX_CARET_DELAY_MS: f64 = 150.0;
const MAX_CARET_FRAMES: usize = 12;

/// What `type` was given.
#[derive(Clone, Copy, Default)]
pub(super) struct Typing<'a> {
    pub text: &'a str,
    pub append: bool,
    /// Whether Enter follows.
    pub submit: bool,
}

impl Tab {
    /// Sets an input or a text area, and reads it once it has been left.
    pub(super) async fn fill(&self, widget: &Widget, typing: Typing<'_>) -> Result<Outcome> {
        let Widget { found, field, node, .. } = widget;
        let before = self.call_script_on(script::field_value(*node)).await?;
        let wanted = if typing.append { format!("{before}{}", typing.text) } else { typing.text.into() };
        check_fits(widget, &wanted)?;
        let mark = self.enter_text(widget, typing).await?;
        let mut result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        let mut held = self.value_after(widget, &result).await;

        // Leaving would close suggestions and inline editors, and may empty a field that Enter is meant to send.
        let is_number = super::amounts::is_amount(&wanted);
        let suggests =
            field.suggests || result.view.as_ref().is_some_and(|view| shows_suggestions(widget, view, &wanted));
        let stays = suggests || field.is_inline_editor || (typing.submit && !is_number);
        if held.is_some() && !stays {
            (result, held) = self.read_committed(widget, result).await?;
        }
        let Some(held) = held else { return Ok(Outcome { result, verdict: Verdict::unreadable() }) };
        let is_completed = suggests && !wanted.is_empty() && held.to_lowercase().starts_with(&wanted.to_lowercase());
        let verdict = if !is_completed && !holds_text(&held, &wanted, field) {
            Verdict::missed(&before, &held, field.secret)
        } else if is_number && !stays && self.is_refused_number(widget).await {
            Verdict::invalid(&quote(&held))
        } else if field.suggests && found.described.role == Role::Combobox && !typing.submit && !wanted.is_empty() {
            Verdict::NotConfirmed("no option is chosen yet; `select` one, or `press` Enter".into())
        } else {
            Verdict::Confirmed
        };
        Ok(Outcome { result, verdict })
    }

    /// A spin button that is marked invalid shows its text, but keeps its old number.
    async fn is_refused_number(&self, widget: &Widget) -> bool {
        widget.found.described.role == Role::Spinbutton
            && self.call_script_on(script::is_marked_invalid(widget.node)).await.unwrap_or_default()
    }

    /// Focuses an input or a text area and sends the text.
    async fn enter_text(&self, widget: &Widget, Typing { text, append, .. }: Typing<'_>) -> Result<Mark> {
        let Widget { field, node, .. } = widget;
        let mark = self.focus(widget, *node, !append).await?;
        if text.is_empty() && !append {
            self.send_chord("Backspace").await?;
        } else if field.pattern == Pattern::Line && may_be_masked(text) && !field.secret {
            self.let_focus_handlers_run(*node, !append).await?;
            self.insert_paced(*node, text).await?;
        } else if text.lines().count() > MAX_INSERTED_LINES {
            delivered(self.call_script_on(script::replace_selection(*node, text)).await)?;
        } else {
            self.insert(text).await?;
        }
        Ok(mark)
    }

    /// Masks and editors place the caret a moment after they get the focus, which would be in the middle of the text.
    pub(super) async fn let_focus_handlers_run(&self, node: NodeId, select_all: bool) -> Result<()> {
        let world = self.world_of(node)?;
        let is_due =
            |work: &Work| work.kind == WorkKind::Timer && work.repeats == 0 && work.delay <= MAX_CARET_DELAY_MS;
        for _ in 0..MAX_CARET_FRAMES {
            let activity = self.call_script(&world, script::read_activity(&CHANNEL)).await?;
            if !activity.work.iter().flatten().any(is_due) {
                break;
            }
            self.next_frame().await;
        }
        self.call_script_on(script::focus_field(node, select_all)).await?;
        Ok(())
    }

    /// Masks move the caret a moment after each key, and scramble keys that come sooner.
    pub(super) async fn insert_paced(&self, near: NodeId, text: &str) -> Result<()> {
        let world = self.world_of(near)?;
        for c in text.chars() {
            self.insert(&c.to_string()).await?;
            match self.call_script(&world, script::caret_placed()).await {
                Ok(()) => {}
                // What is left of the text must not go to another page, or into a dialog.
                stopped => return delivered(stopped),
            }
        }
        Ok(())
    }

    /// Gives the focus to `node`, which is the widget or a part of it.
    pub(super) async fn focus(
        &self,
        Widget { view, found, .. }: &Widget,
        node: NodeId,
        select_all: bool,
    ) -> Result<Mark> {
        let mark = self.begin_action().await;
        // Only a real click tells the browser which frame gets the keys.
        if node.document == view.document && self.call_script_on(script::focus_field(node, select_all)).await? {
            return Ok(mark);
        }
        let mark = self.click_found(view, found).await?;
        // Some widgets answer a click by putting a field of their own in the focus.
        if self.call_script_on(script::focus_field(node, select_all)).await?
            || self.call_script(&*self.world_of(node)?, script::focused_text_field()).await?.is_some()
        {
            return Ok(mark);
        }
        let (wanted, help) = ("taking the focus", "close what holds the focus first");
        Err(Error::WrongKind { target: found.described.clone(), wanted, help })
    }

    /// Types one character into each box of a code, and empties the boxes after them.
    pub(super) async fn fill_boxes(&self, widget: &Widget, text: &str) -> Result<Outcome> {
        let Widget { found, field, node, .. } = widget;
        let code: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
        let length = code.chars().count();
        if length > field.boxes.len() {
            return Err(not_taken(widget, text, format!("at most {} characters", field.boxes.len())));
        }
        // One character is meant for the box that was named.
        let count = if length == 1 { 1 } else { field.boxes.len() };
        let boxes: Vec<_> = field.boxes[..count].iter().map(|&number| NodeId { number, ..*node }).collect();
        let read =
            || futures_util::future::try_join_all(boxes.iter().map(|&it| self.call_script_on(script::field_value(it))));
        let before = read().await?;
        let mark = self.focus(widget, *node, true).await?;
        for (&each, held) in boxes.iter().zip(&before).skip(length).rev() {
            if !held.is_empty() {
                self.call_script_on(script::focus_field(each, true)).await?;
                self.send_chord("Backspace").await?;
            }
        }
        for (&each, c) in boxes.iter().zip(code.chars()) {
            self.call_script_on(script::focus_field(each, true)).await?;
            self.insert_paced(each, &c.to_string()).await?;
        }
        let result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        let verdict = match read().await.map(|held| held.concat()) {
            Ok(held) if held.to_lowercase() == code.to_lowercase() => Verdict::Confirmed,
            Ok(held) => Verdict::missed(&before.concat(), &held, field.secret),
            Err(_) => Verdict::unreadable(),
        };
        Ok(Outcome { result, verdict })
    }

    /// Sends keys to an input that passes them on and keeps nothing.
    pub(super) async fn type_in_terminal(&self, widget: &Widget, text: &str) -> Result<Outcome> {
        let mark = self.focus(widget, widget.node, false).await?;
        self.send_lines(text).await?;
        let result = self.finish(mark, ActionResult::on("typed into", &widget.found), None).await?;
        Ok(Outcome { result, verdict: Verdict::NotConfirmed("it takes keys, but holds no text to read back".into()) })
    }
}

/// Masks are for numbers and codes, in which at least every fourth character is a digit.
fn may_be_masked(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    text.len() <= MAX_MASKED_CHARS && digits > 0 && digits * 4 >= text.chars().filter(|c| c.is_alphanumeric()).count()
}

/// Whether typing has brought up something to choose from, with or without the roles for it.
fn shows_suggestions(Widget { view: before, found, .. }: &Widget, after: &View, text: &str) -> bool {
    let text = text.to_lowercase();
    let has_letters = text.contains(char::is_alphabetic);
    let mentions = |words: &str| !text.is_empty() && words.to_lowercase().contains(&text);
    let is_suggestion = |control: &Control| match control.role {
        Role::Option | Role::MenuItem => true,
        Role::Clickable | Role::Link => has_letters || mentions(&control.name),
        _ => false,
    };
    let field = found.node_in(after);
    let change = after.since(before, None);
    for line in change.added().filter(|line| line.controls().all(|control| control.node != field)) {
        if line.controls().any(is_suggestion) || (has_letters && mentions(&line.plain())) {
            return true;
        }
    }
    has_letters && after.controls().any(|control| control.role == Role::Option && mentions(&control.name))
}

/// Refuses, before anything changes, a text that the field could not hold.
fn check_fits(widget: &Widget, text: &str) -> Result<()> {
    let field = &widget.field;
    // A mask may drop the separators that would make the text too long.
    let length = text.chars().filter(|c| c.is_alphanumeric()).map(char::len_utf16).sum();
    let takes = match field.max_length {
        Some(most) if most < length => format!("at most {most} characters"),
        _ if field.pattern == Pattern::Line && text.contains('\n') => {
            "one line, and submit to press Enter after it".into()
        }
        _ if field.format == "number" && !text.is_empty() && text.trim().parse::<f64>().is_err() => {
            "a plain number, such as 1234.5".into()
        }
        _ => match (text.trim().parse::<f64>(), field.min, field.max) {
            (Ok(number), Some(min), _) if number < min => format!("a number of at least {min}"),
            (Ok(number), _, Some(max)) if number > max => format!("a number of at most {max}"),
            _ => return Ok(()),
        },
    };
    Err(not_taken(widget, text, takes))
}

pub(super) fn not_taken(Widget { found, field, .. }: &Widget, text: &str, takes: String) -> Error {
    let given = if field.secret { "that text".into() } else { quote(&clip(text, 60)) };
    Error::NotTaken { target: found.described.clone(), given, takes }
}
