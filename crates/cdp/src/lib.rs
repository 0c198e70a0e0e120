//! A connection to a browser's DevTools protocol, over a pipe or a WebSocket.
//!
//! This crate knows envelopes, ids and sessions, and nothing of pages. Events go to one [`Listener`], in order and on
//! the reading task, so whoever sees a reply knows that every event sent before it has been handled.

mod connection;
mod message;
mod transport;

pub use connection::{Connection, Listener, Reply, Session};
pub use message::{Event, parse, replace_lone_surrogates};

/// Why a command has no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The WebSocket could not be opened.
    #[error("cannot connect: {0}")]
    Connect(String),
    /// The connection has ended.
    #[error("the connection to the browser has closed")]
    Closed,
    /// The command's session has ended.
    #[error("the tab or frame has closed")]
    Detached,
    /// No reply came in time.
    #[error("the browser did not answer {method} within {seconds} s")]
    Timeout {
        /// The command.
        method: &'static str,
        /// How long it was given.
        seconds: u64,
    },
    /// The browser answered with an error.
    #[error("the browser refused {method}: {message}")]
    Refused {
        /// The command.
        method: &'static str,
        /// The browser's message.
        message: String,
    },
    /// The reply lacks a field that we read.
    #[error("the browser's answer to {method} could not be read: {reason}")]
    Malformed {
        /// The command.
        method: &'static str,
        /// The parser's message.
        reason: String,
    },
}
