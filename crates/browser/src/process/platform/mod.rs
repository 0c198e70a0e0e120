//! What this crate does differently on Unix and on Windows. Both files offer the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub(crate) use self::system::{holder, is_root, keep_private, kill_group, spawn_on_pipe, tethered};
