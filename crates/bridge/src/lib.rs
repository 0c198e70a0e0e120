//! Drive a browser through whichever MCP server a config declares, for pipelines that must never launch a browser
//! or touch a profile themselves.
//!
//! A [`Layer`] names the server: Weles (or `webrain mcp --dialect weles`), or the Playwright MCP server. A
//! [`Session`] starts it and hands out [`Page`]s, which work alike on both. However a session ends, by
//! [`Session::close`], an early return, a panic or [`until_interrupted`], its browser is closed and its process ends.
//!
//! ```
//! use serde_json::json;
//! use webrain_bridge::{Layer, Options, Session};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let config = json!({"browser": {"weles": {"command": "webrain", "args": ["mcp", "--dialect", "weles"]}}});
//! # let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server.mjs");
//! # let config = json!({"browser": {"weles": {"command": "node", "args": [server]}}});
//! let session = Session::open(&Layer::from_config(&config)?, Options::default()).await?;
//! let page = session.page().await?;
//! page.goto("https://studio.example/").await?;
//! assert_eq!(page.evaluate("6 * 7").await?, json!(42));
//! session.close().await?;
//! # Ok(()) }
//! ```
//!
//! [`Client`] is the MCP client underneath, usable for any server, and [`studio`] is a whole job built on pages.

mod client;
mod config;
mod error;
mod interrupt;
mod reply;
mod session;
pub mod studio;

pub use client::{Client, Options, ToolInfo};
pub use config::{ConfigError, Layer, read_config};
pub use error::Error;
pub use interrupt::{Interrupted, until_interrupted};
pub use session::{Page, Session};

/// The source of a JavaScript function from a Playwright selector to the elements that it matches in a page.
pub fn selector_function() -> &'static str {
    as_expression(include_str!("../page/select.js"))
}

/// Each script is one statement, to be put in brackets.
fn as_expression(script: &str) -> &str {
    script.trim_end().trim_end_matches(';')
}
