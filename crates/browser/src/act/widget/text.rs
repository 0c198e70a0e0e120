//! Setting any field to a text, and reading it back.

use super::recognize::Widget;
use super::verdict::Outcome;
use super::{amounts, dates};
use crate::act::keys::{Key, MAX_KEYS};
use crate::act::result::{ActionResult, delivered};
use crate::script::{self, ClipboardAction, FieldInfo, NodeId, Pattern};
use crate::settle::Mark;
use crate::{Error, Result, Tab, clip, quote};

/// The time that Chrome takes to insert a text grows with the square of its lines.
const MAX_INSERTED_LINES: usize = 500;
/// How many digits a mask may add to a number.
const MAX_MASK_PREFIX: usize = 3;

impl Tab {
    /// Types a whole date into a field that has a part for the year, the month and the day.
    async fn type_date(&self, Widget { found, field, node, .. }: &Widget, given: &str) -> Result<ActionResult> {
        let target = found.described.clone();
        let Some(date) = dates::parse_date(given) else {
            let takes = "YYYY-MM-DD, or this part's number".into();
            return Err(Error::NotTaken { target, given: quote(given), takes });
        };
        let numbers = ["%Y", "%m", "%d"].map(|format| date.strftime(format).to_string());
        let parts = || field.date.iter().map(|&number| NodeId { number, ..*node }).zip(&numbers);
        let mark = self.arm().await;
        for (part, digits) in parts() {
            self.ask_of(script::focus_field(part, true)).await?;
            self.insert(digits).await?;
        }
        let result = self.finish(mark, ActionResult::on(&format!("typed the date {date} at"), found), None).await?;
        for (part, digits) in parts() {
            let held = self.ask_of(script::field_value(part)).await.unwrap_or_default();
            if held.trim().parse::<u16>().is_ok_and(|number| Ok(number) != digits.parse()) {
                return Err(Error::NotKept { target, held: format!("it holds {} in place of {digits}", quote(&held)) });
            }
        }
        Ok(result)
    }

    pub(super) async fn fill(&self, widget: &Widget, text: &str, append: bool) -> Result<Outcome> {
        if !widget.field.date.is_empty() && text.parse::<u16>().is_err() && !text.is_empty() {
            return self.type_date(widget, text).await.map(Outcome::confirmed);
        }
        let Widget { found, field, node, .. } = widget;
        let before = if append { self.read_value(widget, *node).await? } else { String::new() };
        if field.pattern == Pattern::Rich && text.lines().count() > MAX_INSERTED_LINES {
            let takes = format!("at most {MAX_INSERTED_LINES} lines, and append the rest");
            return Err(Error::NotTaken { target: found.described.clone(), given: "so many lines".into(), takes });
        }
        let wanted = before + text;
        check_fits(widget, &wanted)?;
        let mark = self.send_text(widget, text, append, false).await?;
        let mut result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        for paced in [true, false] {
            // A field that has gone counts as accepted: pages often submit a code at its last digit.
            let Some(view) = &result.view else { break };
            let Ok(held) = self.read_value(widget, if *node == found.node { found.node_in(view) } else { *node }).await
            else {
                break;
            };
            if has_value(&held, &wanted, field) {
                break;
            }
            // Masks that move the caret scramble quick typing, so try again slowly, unless the page emptied the field.
            if !paced || held.is_empty() || wanted.chars().count() > MAX_KEYS || field.pattern == Pattern::Code {
                let held = if field.secret {
                    "it holds something else".into()
                } else {
                    format!("it holds {}", quote(&clip(&held, 200)))
                };
                return Err(Error::NotKept { target: found.described.clone(), held });
            }
            let mark = self.send_text(widget, &wanted, false, true).await?;
            result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        }
        Ok(Outcome::confirmed(result))
    }

    /// Focuses a field and sends the text. If `paced`, the page draws a frame after each key.
    pub(super) async fn send_text(&self, widget: &Widget, text: &str, append: bool, paced: bool) -> Result<Mark> {
        let Widget { view, found, field, node } = widget;
        let focus = async |node| self.ask_of(script::focus_field(node, !append)).await;
        // Only a real click tells the browser which frame gets the keys, and activates a code editor.
        let by_script = node.document == view.document && field.pattern != Pattern::Code;
        let mut mark = self.arm().await;
        if !(by_script && focus(*node).await?) {
            mark = self.click_found(view, found).await?;
            // Some widgets answer a click by putting a field of their own in the focus.
            if field.pattern != Pattern::Code
                && !focus(*node).await?
                && self.ask(&*self.world_of(*node)?, script::focused_text_field()).await?.is_none()
            {
                return Err(Error::WrongKind {
                    target: found.described.clone(),
                    wanted: "taking the focus",
                    help: "close what holds the focus first",
                });
            }
        }
        match field.pattern {
            Pattern::Boxes => {
                for (&number, c) in field.boxes.iter().zip(text.chars().filter(|c| c.is_alphanumeric())) {
                    self.ask_of(script::focus_field(NodeId { number, ..*node }, true)).await?;
                    self.send_keys([Key::character(c)]).await?;
                }
            }
            Pattern::Code => {
                self.send_chord(if append { "Mod+End" } else { "Mod+A" }).await?;
                self.next_frame().await;
                self.ask(&*self.world_of(*node)?, script::dispatch_clipboard(ClipboardAction::Paste, text)).await?;
            }
            _ if paced => {
                self.send_chord("Backspace").await?;
                for c in text.chars() {
                    self.next_frame().await;
                    self.insert(&c.to_string()).await?;
                }
            }
            Pattern::Lines if text.lines().count() > MAX_INSERTED_LINES => {
                delivered(self.ask_of(script::replace_selection(*node, text)).await)?;
            }
            _ => {
                if field.pattern == Pattern::Rich && !append {
                    // Editors that keep a selection of their own follow the key, not the script.
                    self.send_chord("Mod+A").await?;
                }
                self.insert(text).await?;
            }
        }
        if text.is_empty() && !append {
            self.send_chord("Backspace").await?;
        }
        Ok(mark)
    }

    async fn read_value(&self, Widget { field, .. }: &Widget, node: NodeId) -> Result<String> {
        match field.pattern {
            Pattern::Boxes => {
                let boxes =
                    field.boxes.iter().map(|&number| self.ask_of(script::field_value(NodeId { number, ..node })));
                Ok(futures_util::future::try_join_all(boxes).await?.concat())
            }
            Pattern::Code => {
                self.ask_of(script::focus_editor(node)).await?;
                self.send_chord("Mod+A").await?;
                // An editor that leaves selecting to the browser learns of it one task later.
                self.next_frame().await;
                let copied: String =
                    self.ask(&*self.world_of(node)?, script::dispatch_clipboard(ClipboardAction::Copy, "")).await?;
                self.send_chord("ArrowRight").await?;
                Ok(copied.replace("\r\n", "\n"))
            }
            _ => self.ask_of(script::field_value(node)).await,
        }
    }
}

/// Refuses, before anything changes, a text that the field could not hold.
fn check_fits(Widget { found, field, .. }: &Widget, text: &str) -> Result<()> {
    let length = text.encode_utf16().count();
    let takes = match (field.pattern, field.max_length) {
        (Pattern::Boxes, _) if normalized(text).chars().count() > field.boxes.len() => {
            format!("at most {} characters", field.boxes.len())
        }
        (Pattern::Line | Pattern::Lines, Some(most)) if length > most && normalized(text).len() > most => {
            format!("at most {most} characters")
        }
        (Pattern::Line, _) if text.contains('\n') => "one line, and submit to press Enter after it".into(),
        (Pattern::Line, _) if field.format == "number" && !text.is_empty() && text.trim().parse::<f64>().is_err() => {
            "a plain number, such as 1234.5".into()
        }
        _ => return Ok(()),
    };
    let given = if field.secret { "that text".into() } else { quote(&clip(text, 60)) };
    Err(Error::NotTaken { target: found.described.clone(), given, takes })
}

/// Only the letters and digits, in lower case.
fn normalized(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a field has taken the text. A mask may add to it or change its case, but not lose any of it.
fn has_value(held: &str, wanted: &str, field: &FieldInfo) -> bool {
    let (held_normalized, wanted_normalized) = (normalized(held), normalized(wanted));
    match field.pattern {
        _ if held == wanted => true,
        _ if field.secret && field.pattern != Pattern::Boxes => false,
        Pattern::Code => held.trim_end() == wanted.trim_end(),
        Pattern::Line if let Some(same) = amounts::is_same(held, wanted) => same,
        // A mask may show its own prefix, such as a country code, even when it is empty.
        Pattern::Line if wanted_normalized.chars().all(|c| c.is_ascii_digit()) => {
            held_normalized.contains(&wanted_normalized)
                && held_normalized.len() <= wanted_normalized.len() + MAX_MASK_PREFIX
        }
        Pattern::Line => {
            held_normalized == wanted_normalized
                || (!wanted.is_empty() && held.to_lowercase().starts_with(&wanted.to_lowercase()))
        }
        _ => held_normalized == wanted_normalized,
    }
}
