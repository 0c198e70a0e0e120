//! MCP between webrain's own processes, over a socket that only the user can open.
//!
//! A request is a `tools/call` of revision 2026-07-28, which needs no handshake. Its `_meta` carries the caller, so the
//! call runs with the caller's folder, settings and rules, wherever it runs.

mod client;
mod listener;
mod messages;
mod server;

pub use self::client::Client;
pub use self::listener::Listener;
pub use self::messages::Stop;
pub use self::server::Server;
