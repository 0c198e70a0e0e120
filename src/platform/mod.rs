//! What this crate does differently on Unix and on Windows. Both files offer the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use self::system::{
    Accepted, Connected, Signals, Socket, as_ordinary_file, connect, detach, has_display, make_runnable,
};
