//! webrain's tools, and the ways in to them: MCP, the command line and the steps of `run`.
//!
//! A tool is an argument struct that implements [`Tool`]. It gets a [`Call`] and returns a [`Reply`].

pub mod app;
pub mod call;
pub mod cli;
mod doctor;
pub mod error;
mod install;
pub mod jobs;
pub mod mcp;
pub mod output;
mod platform;
pub mod registry;
pub mod reply;
pub mod secrets;
pub mod session;
pub mod settings;
pub mod tools;
mod weles;

pub use app::App;
pub use call::{Call, Caller, Way};
pub use error::{Context, Error, Result};
pub use registry::{Effect, Shared, Spec, Tool};
pub use reply::{Answer, Image, Reply};
