//! Setting any field to a text, and reading it back.

use super::amounts;
use super::field::Entry;
use super::keys::{Key, MAX_KEYS};
use super::result::{ActionResult, delivered};
use crate::script::{self, ClipboardAction, FieldInfo, FieldKind, NodeId};
use crate::settle::Mark;
use crate::target::Want;
use crate::{Error, Result, Tab, Target, clip, quote};

const LONGEST_TEXT: usize = 1 << 20;
/// The time that Chrome takes to insert a text grows with the square of its lines.
const MAX_INSERTED_LINES: usize = 500;

impl Tab {
    /// Replaces what a field holds with `text`, or appends to it, and then presses Enter if `submit`.
    pub async fn type_text(&self, target: &Target, text: &str, append: bool, submit: bool) -> Result<ActionResult> {
        if text.len() > LONGEST_TEXT {
            return Err(Error::Invalid(format!("a text is at most {LONGEST_TEXT} bytes; append it in parts")));
        }
        let text = text.replace("\r\n", "\n");
        let entry = self.entry(target, Want::Field).await?;
        let mut done = match entry.field.kind {
            _ if !entry.field.date.is_empty() && text.parse::<u16>().is_err() && !text.is_empty() => {
                self.type_date(&entry, &text).await?
            }
            FieldKind::Select | FieldKind::Dropdown | FieldKind::Slider | FieldKind::Picker => {
                self.choose(&entry, &text).await?
            }
            FieldKind::None => {
                let (wanted, help) = ("a field that takes text", "name the field itself, or click it to open one");
                return Err(Error::WrongKind { target: entry.found.described, wanted, help });
            }
            _ => self.fill(&entry, &text, append).await?,
        };
        done.secret = entry.field.secret;
        if !submit || done.view.is_none() {
            return Ok(done);
        }
        let (before, mark) = (done.view.take(), self.arm().await);
        self.send_chord("Enter").await?;
        done.summary += " and pressed Enter";
        done.notes.clear();
        self.finish(mark, done, before.as_deref()).await
    }

    async fn fill(&self, entry: &Entry, text: &str, append: bool) -> Result<ActionResult> {
        let Entry { found, field, node, .. } = entry;
        let before = if append { self.held(entry, *node).await? } else { String::new() };
        if field.kind == FieldKind::Rich && text.lines().count() > MAX_INSERTED_LINES {
            let takes = format!("at most {MAX_INSERTED_LINES} lines, and append the rest");
            return Err(Error::NotTaken { target: found.described.clone(), given: "so many lines".into(), takes });
        }
        let wanted = before + text;
        refuse_misfit(entry, &wanted)?;
        let mark = self.enter(entry, text, append, false).await?;
        let mut done = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        for paced in [true, false] {
            // A field that has gone has been taken by the page, as the last box of a code often is.
            let Some(view) = &done.view else { break };
            let Ok(held) = self.held(entry, if *node == found.node { found.node_in(view) } else { *node }).await else {
                break;
            };
            if holds(&held, &wanted, field) {
                break;
            }
            // Masks that move the caret between keys scramble quick typing. An emptied field has done something else.
            if !paced || held.is_empty() || wanted.chars().count() > MAX_KEYS || field.kind == FieldKind::Code {
                let held = if field.secret {
                    "it holds something else".into()
                } else {
                    format!("it holds {}", quote(&clip(&held, 200)))
                };
                return Err(Error::NotKept { target: found.described.clone(), held });
            }
            let mark = self.enter(entry, &wanted, false, true).await?;
            done = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        }
        Ok(done)
    }

    /// Focuses a field and sends the text. If `paced`, the page draws a frame after each key.
    pub(super) async fn enter(&self, entry: &Entry, text: &str, append: bool, paced: bool) -> Result<Mark> {
        let Entry { view, found, field, node } = entry;
        let focus = async |node| self.ask_of(script::focus_field(node, !append)).await;
        // Only a real click tells the browser which frame gets the keys, and wakes an editor.
        let by_script = node.document == view.document && field.kind != FieldKind::Code;
        let mut mark = self.arm().await;
        if !(by_script && focus(*node).await?) {
            mark = self.click_found(view, found).await?;
            // Some widgets answer a click by putting a field of their own in the focus.
            if field.kind != FieldKind::Code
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
        match field.kind {
            FieldKind::Boxes => {
                for (&number, c) in field.boxes.iter().zip(text.chars().filter(|c| c.is_alphanumeric())) {
                    self.ask_of(script::focus_field(NodeId { number, ..*node }, true)).await?;
                    self.send_keys([Key::character(c)]).await?;
                }
            }
            FieldKind::Code => {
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
            FieldKind::Lines if text.lines().count() > MAX_INSERTED_LINES => {
                delivered(self.ask_of(script::replace_selection(*node, text)).await)?;
            }
            _ => {
                if field.kind == FieldKind::Rich && !append {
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

    async fn held(&self, Entry { field, .. }: &Entry, node: NodeId) -> Result<String> {
        match field.kind {
            FieldKind::Boxes => {
                let boxes =
                    field.boxes.iter().map(|&number| self.ask_of(script::field_value(NodeId { number, ..node })));
                Ok(futures_util::future::try_join_all(boxes).await?.concat())
            }
            FieldKind::Code => {
                self.ask_of(script::focus_editor(node)).await?;
                self.send_chord("Mod+A").await?;
                // An editor that leaves selecting to the browser hears of it a task later.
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
fn refuse_misfit(Entry { found, field, .. }: &Entry, text: &str) -> Result<()> {
    let length = text.encode_utf16().count();
    let takes = match (field.kind, field.max_length) {
        (FieldKind::Boxes, _) if essence(text).chars().count() > field.boxes.len() => {
            format!("at most {} characters", field.boxes.len())
        }
        (FieldKind::Line | FieldKind::Lines, Some(most)) if length > most && essence(text).len() > most => {
            format!("at most {most} characters")
        }
        (FieldKind::Line, _) if text.contains('\n') => "one line, and submit to press Enter after it".into(),
        (FieldKind::Line, _) if field.format == "number" && !text.is_empty() && text.trim().parse::<f64>().is_err() => {
            "a plain number, such as 1234.5".into()
        }
        _ => return Ok(()),
    };
    let given = if field.secret { "that text".into() } else { quote(&clip(text, 60)) };
    Err(Error::NotTaken { target: found.described.clone(), given, takes })
}

fn essence(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a field has taken the text. A mask may add to it or change its case, but not lose any of it.
fn holds(held: &str, wanted: &str, field: &FieldInfo) -> bool {
    let (held_essence, wanted_essence) = (essence(held), essence(wanted));
    match field.kind {
        _ if held == wanted => true,
        _ if field.secret && field.kind != FieldKind::Boxes => false,
        FieldKind::Code => held.trim_end() == wanted.trim_end(),
        FieldKind::Line if let Some(same) = amounts::is_same(held, wanted) => same,
        // A mask may show its own prefix, such as a country code, even when it is empty.
        FieldKind::Line if wanted_essence.chars().all(|c| c.is_ascii_digit()) => {
            held_essence.contains(&wanted_essence) && held_essence.len() <= wanted_essence.len() + 3
        }
        FieldKind::Line => {
            held_essence == wanted_essence
                || (!wanted.is_empty() && held.to_lowercase().starts_with(&wanted.to_lowercase()))
        }
        _ => held_essence == wanted_essence,
    }
}
