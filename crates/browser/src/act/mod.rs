//! Actions. Each finds its target, waits until it can be used, arms the trackers, sends its input once, and settles.

mod aim;
mod dialog;
mod drag;
pub(crate) mod emulate;
mod eval;
mod expect;
mod finish;
pub(crate) mod keys;
mod mac_commands;
mod mock;
pub(crate) mod mouse;
pub(crate) mod navigate;
mod overlays;
mod pointer;
pub(crate) mod result;
mod retry;
mod route;
pub(crate) mod scroll;
mod signin;
pub(crate) mod storage;
pub(crate) mod takeover;
mod upload;
pub(crate) mod wait;
mod widget;
mod without_layout;
