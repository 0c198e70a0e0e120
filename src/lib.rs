//! webrain's tools, and their frontends: MCP and the command line.
//!
//! A frontend decodes a call and gives it to the [`dispatch::Dispatcher`]. That runs a [`Tool`], which gets a [`Call`]
//! and returns a typed result, and renders the result as an [`Answer`]. ARCHITECTURE.md lists the layers.

pub mod app;
pub mod arguments;
mod batch;
mod browser_folders;
pub mod call;
pub mod caller;
mod challenge;
mod chunks;
pub mod cli;
mod crawling;
pub mod dispatch;
mod doctor;
mod documents;
mod engine_cache;
pub mod error;
mod hand_over;
mod har;
mod host_check;
mod http_client;
mod install;
mod invocation;
pub mod jobs;
pub mod mcp;
pub mod named_secrets;
pub mod output;
mod platform;
mod playwright;
pub mod profiles;
mod protocol;
pub mod queue;
mod reading;
pub mod registry;
pub mod rendering;
pub mod reply;
pub mod rows;
mod saved_files;
pub mod secrets;
pub mod session;
mod session_pool;
pub mod settings;
mod signin;
mod socket;
mod source_maps;
mod testing;
pub mod text;
pub mod tools;
mod vision;
pub mod watch;
mod weles;
mod ytdlp;

pub use app::App;
pub use call::Call;
pub use caller::{Caller, Frontend};
pub use error::{Context, Error, Result};
pub use queue::Access;
pub use registry::{Effects, Shared, Spec, Tool};
pub use reply::{Answer, Image, Reply};
