//! What we remember of a tab between calls: its refs, and the views that the caller has seen.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use crate::view::{FrameView, Refs, escape_fence};
use crate::{Point, View};

const MAX_MESSAGES: usize = 20;

/// The text of a feed, collected by scrolling it.
#[derive(Clone, Debug)]
pub struct Scan {
    /// How far it went, and why it stopped.
    pub summary: String,
    /// Every line that was seen, once.
    pub text: String,
    /// Whether a grid has rows or columns that it did not draw.
    pub lacks_rows: bool,
    /// The document in which the next scan goes on, if this one stopped at its limit.
    pub(crate) resume_in: Option<u64>,
}

pub(crate) struct Memory {
    pub refs: Refs,
    /// The view that the last full report showed. The next report is compared with it.
    pub last_reported: Option<Arc<View>>,
    /// The view after the last action, even if its report was only a brief one.
    pub after_last_action: Option<Arc<View>>,
    /// The view that was read last, for any purpose.
    pub last_read: Option<Arc<View>>,
    /// What that view was built from.
    pub last_frames: FrameView,
    /// The view that was read last when the current step first sent input.
    pub before_input: Option<Arc<View>>,
    /// The messages that have appeared since the latest action began, each with the top document then.
    action_messages: Vec<(u64, String)>,
    /// When the latest action began.
    pub acted: Option<Instant>,
    /// Whether any document of the tab has been seen to change by itself.
    pub has_motion: bool,
    pub scan: Option<Scan>,
    /// Where the pointer was left.
    pub pointer: Option<Point>,
    /// The short texts that have appeared since the last report, and whether each is marked as a message.
    pub messages: Vec<(String, bool)>,
}

impl Memory {
    pub fn new(last_ref: Arc<AtomicU64>) -> Self {
        Self {
            refs: Refs::new(last_ref),
            last_reported: None,
            after_last_action: None,
            last_read: None,
            last_frames: FrameView::default(),
            before_input: None,
            action_messages: Vec::new(),
            acted: None,
            has_motion: false,
            scan: None,
            pointer: None,
            messages: Vec::new(),
        }
    }

    pub fn begin_action(&mut self, at: Instant) {
        self.acted = Some(at);
        self.action_messages.clear();
        if self.before_input.is_none() {
            self.before_input = self.last_read.clone();
        }
    }

    /// The texts that the page has marked as messages since the latest action began, if it still is `document`.
    pub fn messages_since_action(&self, document: u64) -> Vec<String> {
        self.action_messages.iter().filter(|(of, _)| *of == document).map(|(_, text)| text.clone()).collect()
    }

    pub fn record_messages(&mut self, messages: &[(String, bool)]) {
        // A document gives no messages at its first read, so these are of the one that was read last.
        let document = self.last_read.as_ref().map_or(0, |view| view.document);
        let marked = messages.iter().filter(|(_, is_marked)| *is_marked);
        self.action_messages.extend(marked.map(|(text, _)| (document, escape_fence(text).into_owned())));
        self.action_messages.drain(..self.action_messages.len().saturating_sub(MAX_MESSAGES));
        self.messages.extend_from_slice(messages);
        self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES));
    }

    /// Records that the caller has been shown a view, and returns the one that was shown before.
    pub fn mark_reported(&mut self, view: &Arc<View>) -> Option<Arc<View>> {
        self.after_last_action = Some(view.clone());
        self.last_reported.replace(view.clone())
    }
}
