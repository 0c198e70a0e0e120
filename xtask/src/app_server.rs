//! Third-party applications, served on loopback for as long as a chore needs them.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// The password of the account that a chore makes in an application, which finds it in `PASSWORD`.
pub const PASSWORD: &str = "Marker-pw&71";
/// The seed of that account's one-time codes, which it finds in `SEED`.
pub const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
const TIME_TO_START: Duration = Duration::from_secs(300);

/// An application's server, which ends when this is dropped.
pub struct AppServer {
    process: Child,
    pub port: u16,
}

impl AppServer {
    /// Runs the `command` for a free port in `folder`, which is also its home, and waits until it listens.
    pub fn start(folder: &Path, command: impl FnOnce(u16) -> Command) -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let log = folder.join(format!("{port}.log"));
        let mut command = command(port);
        command.current_dir(folder).env("HOME", folder).env("PASSWORD", PASSWORD).env("SEED", SEED);
        let process = command.stdout(Stdio::null()).stderr(std::fs::File::create(&log)?).spawn()?;
        let mut server = Self { process, port };
        let started = Instant::now();
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            if server.process.try_wait()?.is_some() || started.elapsed() > TIME_TO_START {
                return Err(format!("{command:?} did not start: {}", std::fs::read_to_string(&log)?).into());
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(server)
    }

    /// The address of `path` there.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

impl Drop for AppServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
