//! The dispatcher: all that happens to every call between its frontend and its tool.
//!
//! It decodes the call, waits for its turn, runs the tool under the call's cancellation, records the history, reports
//! what an action changed, writes the output file, and renders the reply. It also runs steps and starts jobs.

mod attached;
mod claims;
mod dispatcher;
mod invoke;
mod record;
mod report;
mod respond;
mod step;
mod step_file;
mod steps;
mod transcript;

pub use self::dispatcher::Dispatcher;
pub(crate) use self::step::Plan;
pub(crate) use self::steps::Run;
