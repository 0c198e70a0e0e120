//! How talking to a server fails. Programs match on these messages, so their wording is fixed.

/// A failure of the server or of its reply. Whatever the server said has been through the session's redactor.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[non_exhaustive]
pub enum Error {
    #[error("MCP server {command} process failed to start: {reason}")]
    Start { command: String, reason: String },
    #[error("MCP server {command} process exited (code {}, signal {})", or_null(.code), or_null(.signal))]
    Exited { command: String, code: Option<i32>, signal: Option<String> },
    #[error("MCP server {command} answered error {code}: {message}")]
    Answered { command: String, code: i64, message: String },
    #[error("MCP server {command} tool {name} failed: {content}")]
    ToolFailed { command: String, name: String, content: String },
    #[error("MCP server {command} did not answer {method} within {seconds} s")]
    NoAnswer { command: String, method: String, seconds: f64 },
    #[error("MCP server {command} wrote a line longer than 64 MB")]
    LineTooLong { command: String },
    #[error("MCP server {command} answered tools/list with no list of tools: {reply}")]
    NoToolList { command: String, reply: String },
    #[error("MCP server {command} has more than {limit} pages of tools")]
    TooManyTools { command: String, limit: usize },
    #[error("weles MCP reply is not one text item: {0}")]
    NotOneText(String),
    #[error("weles MCP reply is not JSON ({reason}): {text}")]
    NotJson { reason: String, text: String },
    #[error("weles MCP reply carries no {field}: {reply}")]
    NoId { field: &'static str, reply: String },
    #[error("playwright MCP browser_evaluate reply has no Result section: {0}")]
    NoResult(String),
    #[error("playwright MCP browser_evaluate Result is not JSON ({reason}): {body}")]
    ResultNotJson { reason: String, body: String },
}

fn or_null(value: &Option<impl ToString>) -> String {
    value.as_ref().map_or_else(|| "null".into(), ToString::to_string)
}
