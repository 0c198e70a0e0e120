//! An engine's process: starting it with a profile, explaining why it failed, and ending it. Knows nothing of pages.

pub(crate) mod child;
pub(crate) mod launch;
pub(crate) mod machine;
mod platform;
pub(crate) mod profile;
pub(crate) mod scratch;
pub(crate) mod serve;
