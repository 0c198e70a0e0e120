//! Signing a session in with a vault entry, in a tab of its own. `webrain_signin` decides each step.

mod attempt;
mod drive;

pub use self::attempt::{PendingSignIns, SignInRequest};
pub use self::drive::Ending;
