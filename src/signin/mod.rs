//! Signing a session in with a vault entry, in a tab of its own.

mod attempt;
mod drive;
mod evidence;
mod judge;

pub use self::attempt::{PendingSignIns, SignInRequest};
pub use self::drive::Ending;
