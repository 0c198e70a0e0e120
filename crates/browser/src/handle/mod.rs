//! The handles that callers hold. A browser has contexts, and a context has tabs.

pub(crate) mod browser;
pub(crate) mod context;
pub(crate) mod cookies;
pub(crate) mod read;
pub(crate) mod tab;
mod tabs;
pub(crate) mod user_tabs;
