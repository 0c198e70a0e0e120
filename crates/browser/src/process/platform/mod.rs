//! What this crate does differently on Unix and on Windows. Both files offer the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub(crate) use self::system::{
    command_that_dies_with_us, is_root, kill_group, profile_owner, restrict_to_owner, spawn_on_pipe,
};
