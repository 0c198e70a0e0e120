//! The MCP frontend: webrain's tools on stdio or over HTTP, and the Weles dialect.

pub mod http;
mod server;
mod stdio;
mod weles;

pub use self::stdio::{serve_stdio, serve_weles};
