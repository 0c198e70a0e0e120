//! Actions. Each finds its target, waits until it can be used, arms the trackers, sends its input once, and settles.

mod aim;
mod amounts;
mod dates;
mod dialog;
mod drag;
pub(crate) mod emulate;
mod eval;
mod field;
mod finish;
mod keys;
mod lightpanda;
pub(crate) mod mouse;
pub(crate) mod navigate;
mod overlays;
mod pointer;
pub(crate) mod result;
mod retry;
pub(crate) mod scroll;
mod select;
pub mod signin;
mod slider;
pub(crate) mod storage;
mod typing;
mod upload;
pub(crate) mod wait;
