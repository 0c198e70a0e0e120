//! Jobs: any call over MCP that outlasts its time goes on in the background, and `job` follows it.
//!
//! A tool needs to know nothing of this. One that makes many rows hands them to [`crate::rows::Rows`] as they come,
//! and its job can then show them before it ends.

mod list;
mod results;

pub use self::list::{Job, JobStatus, Jobs, Progress};
pub use self::results::{Printer, Results};
