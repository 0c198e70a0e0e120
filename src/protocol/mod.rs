//! What webrain's MCP servers share, on any transport: reading messages, and following and answering a call.

pub mod exchange;
pub mod input;
mod lines;

pub use self::lines::Lines;
