//! A rendered reply, and the budgets that it keeps to.

use serde_json::json;

use super::picture::Image;
use crate::text::shorten;
use crate::{Error, Frontend, secrets};

/// The default budget of a view, in characters.
pub const VIEW_CHARS: usize = 6_000;
/// The default budget of text and data over MCP.
pub const TEXT_CHARS: usize = 20_000;
/// The largest budget over MCP.
pub const MAX_CHARS: usize = 40_000;

/// A finished reply, ready to be sent or printed.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The first text block over MCP, or a command's stdout.
    pub text: String,
    /// Whether the text holds JSON made from a page. No fence can mark that, so over MCP a second block says so.
    pub has_page_data: bool,
    /// What a command prints on stderr.
    pub remarks: Vec<String>,
    /// The image blocks over MCP.
    pub images: Vec<Image>,
    /// A command's exit code: 0 done, 1 failed, 2 wrong usage. Over MCP, all but 0 is `isError`.
    pub code: u8,
}

impl Answer {
    /// The answer to a call that failed.
    pub fn from_error(error: &Error, frontend: Frontend) -> Self {
        let message = error_message(error);
        let (text, remarks) = match frontend {
            Frontend::Mcp => (message, vec![]),
            Frontend::Command => (String::new(), vec![format!("error: {message}")]),
            Frontend::Json => (json!({"error": message}).to_string(), vec![format!("error: {message}")]),
        };
        Self { text, remarks, code: if error.is_usage() { 2 } else { 1 }, ..Self::default() }
    }

    /// An estimate of what the text costs a model.
    pub fn tokens(&self) -> usize {
        self.text.len().div_ceil(4)
    }
}

/// An error's text with its secrets masked, within the budget of a view: a page can throw an error of any length.
pub(super) fn error_message(error: &Error) -> String {
    let mut message = crate::invocation::fit_commands(&error.to_string());
    secrets::mask_reply(&mut message);
    shorten(&message, VIEW_CHARS).into_owned()
}
