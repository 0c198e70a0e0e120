//! Linux, macOS and their kin.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// The signals that ask a program to end. They are caught from the moment this is made.
pub struct Signals([Signal; 2]);

impl Signals {
    pub fn new() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

/// Sets a child apart from the terminal, so that Ctrl-C there does not end it.
pub fn detach(command: &mut tokio::process::Command) {
    command.process_group(0);
}

/// Whether a window can be shown. The browser inherits this process's environment, not the caller's.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

pub fn make_runnable(program: &Path) -> io::Result<()> {
    std::fs::set_permissions(program, PermissionsExt::from_mode(0o755))
}

/// Temporary files are private by default. This one gets the permissions of the file at `path`, or of any new file.
pub fn as_ordinary_file(file: &mut tempfile::Builder, path: &Path) {
    file.permissions(path.metadata().map_or_else(|_| PermissionsExt::from_mode(0o666), |old| old.permissions()));
}

pub type Accepted = UnixStream;
pub type Connected = UnixStream;

/// A Unix socket that only the user can open.
pub struct Socket(UnixListener, PathBuf);

/// A socket's path can have only about a hundred bytes.
fn address(path: &Path) -> PathBuf {
    if path.as_os_str().len() < 100 {
        return path.to_owned();
    }
    let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
    digest[..12].iter().fold("/tmp/webrain-".to_owned(), |name, byte| format!("{name}{byte:02x}")).into()
}

/// Both ends check, because a call carries the caller's keys.
fn ours(stream: UnixStream) -> io::Result<UnixStream> {
    let same_user = stream.peer_cred()?.uid() == rustix::process::geteuid().as_raw();
    if same_user { Ok(stream) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

pub async fn connect(path: &Path) -> io::Result<Connected> {
    ours(UnixStream::connect(address(path)).await?)
}

impl Socket {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let address = address(path);
        let _ = std::fs::remove_file(&address);
        let listener = UnixListener::bind(&address)?;
        std::fs::set_permissions(&address, PermissionsExt::from_mode(0o600))?;
        Ok(Self(listener, address))
    }

    pub async fn accept(&mut self) -> io::Result<Accepted> {
        loop {
            if let Ok(stream) = ours(self.0.accept().await?.0) {
                return Ok(stream);
            }
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.1);
    }
}
