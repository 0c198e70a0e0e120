//! Decides what a sign-in does next. It touches no browser and sees no secret.
//!
//! A [`LoginPage`] describes a page's fields, buttons and messages. The [`Judge`] answers with a [`Verdict`]: a
//! [`Plan`] to carry out, a reason to stop, or an outcome with its [`Proof`]. [`Progress`] carries what was sent from
//! one page to the next.
//!
//! | Module | Decides |
//! |---|---|
//! | `purpose` | What one field is for |
//! | `button` | What one button does, and which one sends a step |
//! | `step`, `sign_up` | Which fields belong together, and which group is the sign-in |
//! | `identity`, `user_name` | Whose account a step is for |
//! | `plan` | Whether a step may be sent, and with what |
//! | `judge`, `evidence` | Where the sign-in stands |

mod button;
mod evidence;
mod identity;
mod judge;
mod page;
mod plan;
mod progress;
mod purpose;
mod sign_up;
mod step;
mod user_name;
mod words;

pub use judge::{Judge, Judgement, Proof, Verdict};
pub use page::{Element, LoginButton, LoginField, LoginFieldKind, LoginFrame, LoginPage, LoginPlace};
pub use plan::{Goal, Plan};
pub use progress::Progress;
