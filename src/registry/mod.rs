//! What a tool is. One definition gives its MCP listing, its command, its step and its reference page.

mod catalog;
mod effects;
mod outcome;
pub mod reference;
mod shared;
mod spec;
mod tool;

pub use self::catalog::{Catalog, Group, PREFIX};
pub use self::effects::{Annotations, Effects};
pub use self::outcome::{Action, Outcome, Recorded, ToolOutput};
pub use self::shared::Shared;
pub(crate) use self::spec::Invocation;
pub use self::spec::Spec;
pub use self::tool::Tool;
