//! The `account` group: signing in, and keeping that state.

pub(crate) mod profiles;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[Spec::of::<profiles::Profiles>()];
