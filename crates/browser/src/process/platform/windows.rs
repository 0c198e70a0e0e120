//! Windows.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use tokio::process::{Child, Command};
use webrain_cdp::{Connection, Listener};

pub fn is_root() -> bool {
    false
}

/// Chrome takes the pipes as inherited handles, named on its command line.
#[allow(unsafe_code, reason = "the standard library cannot make a handle inheritable")]
pub fn spawn_on_pipe(mut command: Command, listener: Arc<dyn Listener>) -> io::Result<(Child, Connection)> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};

    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    const INHERIT: u32 = 1;
    let (its_read, our_write) = std::io::pipe()?;
    let (our_read, its_write) = std::io::pipe()?;
    let handles = [its_read.as_raw_handle(), its_write.as_raw_handle()];
    // SAFETY: both handles are open, and owned by this function until after the spawn.
    if handles.iter().any(|&handle| unsafe { SetHandleInformation(handle, INHERIT, INHERIT) } == 0) {
        return Err(std::io::Error::last_os_error());
    }
    let pipes = format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize);
    let child = command.args(["--remote-debugging-pipe", &pipes]).spawn()?;
    let file = |handle: OwnedHandle| tokio::fs::File::from_std(handle.into());
    Ok((child, Connection::over_pipe(file(our_read.into()), file(our_write.into()), listener)))
}

/// Nothing ends such a program if we are killed.
pub fn command_that_dies_with_us(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    command
}

/// Chrome ends its own children.
pub fn kill_group(_: u32) {}

/// A folder takes its permissions from the one that it is in.
pub fn restrict_to_owner(_: &mut tempfile::Builder<'_, '_>) {}

/// The lock file is open without sharing for as long as its owner lives.
pub fn profile_owner(folder: &Path) -> Option<String> {
    let refused = std::fs::File::options().write(true).open(folder.join("lockfile")).err()?;
    (refused.kind() != std::io::ErrorKind::NotFound).then(|| "another browser".into())
}
