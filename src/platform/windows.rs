//! Windows.

use std::io::{self, stderr, stdin, stdout};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::path::Path;
use std::time::Duration;

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};

/// The signal that asks a program to end. It is caught from the moment this is made.
pub struct Signals(tokio::signal::windows::CtrlC);

impl Signals {
    pub fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}

/// Sets a child apart from the console. It would also inherit our streams, and whoever reads them would wait for it.
#[expect(unsafe_code, reason = "the standard library cannot keep a handle from being inherited")]
pub fn detach(command: &mut tokio::process::Command) {
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    const INHERIT: u32 = 1;
    for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: it changes only a flag, and fails harmlessly on a stream that is not open.
        unsafe { SetHandleInformation(handle, INHERIT, 0) };
    }
    command.creation_flags(0x0800_0200); // CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP
}

pub fn has_display() -> bool {
    true
}

/// A program's extension makes it one.
pub fn make_runnable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A temporary file has its folder's permissions, like any other.
pub fn as_ordinary_file(_: &mut tempfile::Builder, _: &Path) {}

const PIPE_BUSY: i32 = 231;

pub type Accepted = NamedPipeServer;
pub type Connected = NamedPipeClient;

/// A named pipe, which only its owner and administrators can write to. Its name is random, and kept at the path.
pub struct Socket(NamedPipeServer, String);

pub async fn connect(path: &Path) -> io::Result<Connected> {
    let name = std::fs::read_to_string(path)?;
    loop {
        match ClientOptions::new().open(&name) {
            Err(error) if error.raw_os_error() == Some(PIPE_BUSY) => tokio::time::sleep(Duration::from_millis(5)).await,
            opened => return opened,
        }
    }
}

impl Socket {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let name = format!(r"\\.\pipe\webrain-{:032x}", rand::random::<u128>());
        let first = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        std::fs::write(path, &name)?;
        Ok(Self(first, name))
    }

    pub async fn accept(&mut self) -> io::Result<Accepted> {
        self.0.connect().await?;
        let next = ServerOptions::new().create(&self.1)?;
        Ok(std::mem::replace(&mut self.0, next))
    }
}
