//! Linux and macOS.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use tokio::process::{Child, Command};
use webrain_cdp::{Connection, Listener};

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Chrome reads commands from descriptor 3 and answers on 4.
pub fn spawn_on_pipe(mut command: Command, listener: Arc<dyn Listener>) -> io::Result<(Child, Connection)> {
    use command_fds::{CommandFdExt, FdMapping};
    use tokio::net::unix::pipe::{Receiver, Sender};

    let (its_read, our_write) = std::io::pipe()?;
    let (our_read, its_write) = std::io::pipe()?;
    let mappings =
        [(its_read.into(), 3), (its_write.into(), 4)].map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
    // In a group of its own, it does not get the terminal's Ctrl-C before we can close it gently.
    command
        .arg("--remote-debugging-pipe")
        .process_group(0)
        .as_std_mut()
        .fd_mappings(mappings.into())
        .map_err(std::io::Error::other)?;
    let child = command.spawn()?;
    let (read, write) = (Receiver::from_owned_fd(our_read.into())?, Sender::from_owned_fd(our_write.into())?);
    Ok((child, Connection::over_pipe(read, write, listener)))
}

/// A program that cannot outlive us. A watcher in its process group, which is a new one, waits on a pipe of which we
/// hold the only other end, and ends the group when that closes. It does so even after a SIGKILL, and through wrappers.
pub fn command_that_dies_with_us(program: &Path) -> Command {
    const WATCH: &str = r#"exec 3<&0 </dev/null; { read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 & exec "$@" 3<&-"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCH, "webrain-engine"]).arg(program).stdin(Stdio::piped()).process_group(0);
    command
}

pub fn kill_group(leader: u32) {
    if let Some(group) = leader.try_into().ok().and_then(rustix::process::Pid::from_raw) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

pub fn restrict_to_owner(folder: &mut tempfile::Builder<'_, '_>) {
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
}

/// The process that has a profile open, if any. A lock can outlive its owner, but only a living one listens on the
/// socket beside it.
pub fn profile_owner(folder: &Path) -> Option<String> {
    std::os::unix::net::UnixStream::connect(std::fs::read_link(folder.join("SingletonSocket")).ok()?).ok()?;
    let lock = std::fs::read_link(folder.join("SingletonLock")).unwrap_or_default();
    let Some((host, id)) = lock.to_str().and_then(|lock| lock.rsplit_once('-')) else {
        return Some("another browser".into());
    };
    let name = std::fs::read_to_string(format!("/proc/{id}/comm")).unwrap_or_else(|_| "a browser".into());
    Some(format!("{} (process {id} on {host})", name.trim()))
}
