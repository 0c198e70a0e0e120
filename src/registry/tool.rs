//! The trait that every tool implements.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use webrain_vault::Account;

use super::effects::Effects;
use super::outcome::ToolOutput;
use super::shared::Shared;
use crate::arguments::{Arguments, Script};
use crate::{Access, Call, Result};

/// A tool: its arguments are the struct's fields, and its description is the struct's doc comment.
///
/// The first paragraph of each doc comment is listed over MCP, where every token counts. The rest shows only in
/// `guide`, `--help` and the reference.
pub trait Tool: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// What it returns: a reply, or the result of an action, which the dispatcher records and reports.
    type Output: ToolOutput;

    /// The name, without the `webrain_` prefix.
    const NAME: &'static str;
    /// What it can do to pages, files and the network.
    const EFFECTS: Effects;
    /// Whether MCP lists it by default.
    const STARRED: bool = false;
    /// The shared arguments that it takes. Their values are on the [`Call`].
    const SHARED: &'static [Shared] = &[];
    /// Optional arguments that a command takes by position, after the required ones.
    const POSITIONAL: &'static [&'static str] = &[];
    /// Arguments left out of the MCP listing. They work all the same, and `guide` explains them.
    const RARE: &'static [&'static str] = &[];
    /// Lists that may be written as one string with commas, because no item holds one.
    const COMMAS: &'static [&'static str] = &[];
    /// Whether it watches [`Call::cancellation`] and returns what it has. The dispatcher drops any other tool at once.
    const WATCHES_CANCELLATION: bool = false;

    /// Refuses arguments that make no sense together. In `run`, that is before the first step.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Does the work.
    fn run(self, call: &Call) -> impl Future<Output = Result<Self::Output>> + Send;

    /// How this call uses its session, which decides its place in the order of calls.
    fn access(&self) -> Access {
        if Self::SHARED.contains(&Shared::Session) { Access::Exclusive } else { Access::None }
    }

    /// The account that this call is about. If its profile is open, the call runs there.
    fn account(&self) -> Option<Result<Account>> {
        None
    }

    /// The steps that this call will run, which are checked before the first one does.
    fn steps(&self) -> Option<Script<'_>> {
        None
    }

    /// Rewrites a command's arguments in the user's own process, where stdin can be read.
    fn from_command_line(_arguments: &mut Arguments) -> Result<()> {
        Ok(())
    }
}
