//! A person's own mouse and keys, passed on to a tab. What they type is kept out of all that the caller can read.

use std::collections::HashSet;
use std::time::Instant;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::keys::modifier_bits;
use super::mouse::Button;
use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::frame::Frame;
use crate::{Context, Error, Point, Result, Tab, script};

/// Masking one or two characters wherever they stand would ruin every page. Their field is masked all the same.
const MIN_MASKED_CHARS: usize = 3;

/// One thing that a person does. Points are in the CSS pixels of the viewport.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are those of the DOM's events")]
pub enum UserInput {
    /// The pointer moves, with or without its main button held.
    Move { x: f64, y: f64, held: bool },
    /// A button goes down or up.
    Button { x: f64, y: f64, button: u8, down: bool, count: u32, modifiers: Vec<String> },
    /// The wheel turns.
    Wheel { x: f64, y: f64, across: f64, down: f64 },
    /// A key that gives no text, or a chord.
    Key { chord: String },
    /// Typed or pasted text.
    Text { text: String },
    /// An answer to the page's dialog.
    Dialog { accept: bool, text: Option<String> },
}

/// The time for which a person has control of a context's tabs.
pub struct Takeover {
    context: Context,
    started: Instant,
    /// The documents that mask the fields that are typed into.
    prepared: HashSet<u64>,
    /// What has been typed since the last click or key that may have left the field.
    typed: String,
}

impl Takeover {
    /// Starts one.
    pub fn new(context: &Context) -> Self {
        Self { context: context.clone(), started: Instant::now(), prepared: HashSet::new(), typed: String::new() }
    }

    /// Passes input on to the current tab.
    pub async fn send(&mut self, input: UserInput) -> Result<()> {
        let tab = self.context.current().ok_or(Error::TabClosed)?;
        match input {
            UserInput::Move { x, y, held } => drop(tab.mouse_move(Point { x, y }, held.then_some(Button::Left))),
            UserInput::Button { x, y, button, down, count, modifiers } => {
                self.finish_typing();
                let button = [Button::Left, Button::Middle, Button::Right].get(usize::from(button)).copied();
                let modifiers = modifier_bits(modifiers.iter().map(String::as_str))?;
                drop(tab.mouse_button(Point { x, y }, button.unwrap_or_default(), down, count, modifiers));
            }
            UserInput::Wheel { x, y, across, down } => {
                let event = json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": across, "deltaY": down });
                tab.page.session.send("Input.dispatchMouseEvent", event);
            }
            UserInput::Key { chord } => {
                if chord == "Backspace" {
                    self.typed.pop();
                } else {
                    self.finish_typing();
                }
                tab.send_chord(&chord).await?;
            }
            UserInput::Text { text } => {
                self.prepare(&tab).await;
                self.typed += &text;
                tab.insert(&text).await?;
            }
            UserInput::Dialog { accept, text } => {
                self.finish_typing();
                self.typed = text.clone().unwrap_or_default();
                self.finish_typing();
                tab.answer_dialog(accept, text.as_deref()).await?;
            }
        }
        Ok(())
    }

    async fn prepare(&mut self, tab: &Tab) {
        tab.note_secret();
        let mut frames: Vec<_> = tab.page.state().frames.values().cloned().collect();
        frames.retain(|frame| self.prepared.insert(frame.document));
        join_all(frames.iter().map(|frame| timeout(FRAME_TIMEOUT, hide_typing(tab, frame))).collect::<Vec<_>>()).await;
    }

    /// Makes what has been typed so far known to the redactor, also without the spaces that a page may drop.
    pub fn mask_typed(&self) {
        for text in [self.typed.clone(), self.typed.replace([' ', '-'], "")] {
            if text.trim().chars().count() >= MIN_MASKED_CHARS {
                webrain_redact::global().add(&text);
            }
        }
    }

    fn finish_typing(&mut self) {
        self.mask_typed();
        self.typed.clear();
    }

    /// Gives control back. What the pages sent and logged meanwhile may hold single keys, so it is forgotten.
    pub async fn end(self) {
        self.mask_typed();
        for tab in self.context.tabs() {
            tab.tell_worlds(script::hide_typing(false)).await;
            let mut state = tab.page.state();
            for request in state.network.requests.iter_mut().filter(|request| request.started >= self.started) {
                request.request_body = None;
                request.url.truncate(request.url.find('?').unwrap_or(request.url.len()));
            }
            // Each of these quotes its request's whole address.
            state.network.take_failures();
            if !self.prepared.is_empty() {
                state.console.clear();
            }
        }
    }
}

impl Context {
    /// Whether its browser says that it has no window in which a person could work.
    pub async fn is_headless(&self) -> Result<bool> {
        let version = self.root().call("Browser.getVersion", json!({})).await?;
        Ok(crate::text(&version["userAgent"]).contains("HeadlessChrome"))
    }
}

async fn hide_typing(tab: &Tab, frame: &Frame) -> Result<()> {
    tab.call_script(&*tab.world(frame).await?, script::hide_typing(true)).await
}
