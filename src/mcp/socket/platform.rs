//! The socket itself: a Unix socket, or on Windows a named pipe. A lock file beside it says who may listen.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub(super) use self::system::{Accepted, Connected, connect};

/// The one listener at a path. The path is free again when this is dropped, or its process dies.
pub struct Listener {
    // Declared before the lock, so that the socket is gone before the next server may make its own.
    socket: system::Socket,
    _lock: File,
    lock_path: PathBuf,
}

impl Listener {
    /// Listens at `path`. `None` if another process does.
    pub fn bind(path: &Path) -> io::Result<Option<Self>> {
        path.parent().map(webrain_vault::create_private_dir).transpose()?;
        let lock_path = path.with_added_extension("lock");
        let lock = File::create(&lock_path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { socket: system::Socket::bind(path)?, _lock: lock, lock_path })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(super) async fn accept(&mut self) -> io::Result<Accepted> {
        self.socket.accept().await
    }

    /// Whether its folder was deleted, after which no caller can find it.
    pub(super) fn is_removed(&self) -> bool {
        !self.lock_path.exists()
    }
}

fn short_name(path: &Path) -> String {
    let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
    digest[..12].iter().fold("webrain-".to_owned(), |name, byte| format!("{name}{byte:02x}"))
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::fs::PermissionsExt;
    use std::path::{Path, PathBuf};

    use tokio::net::{UnixListener, UnixStream};

    pub type Accepted = UnixStream;
    pub type Connected = UnixStream;

    pub struct Socket(UnixListener, PathBuf);

    /// A socket's path can have only about a hundred bytes.
    fn address(path: &Path) -> PathBuf {
        if path.as_os_str().len() < 100 { path.to_owned() } else { Path::new("/tmp").join(super::short_name(path)) }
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
}

/// By default, only a pipe's owner and administrators can write to it. Its name is random, and kept at the path.
#[cfg(windows)]
mod system {
    use std::io;
    use std::path::Path;
    use std::time::Duration;

    use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};

    const PIPE_BUSY: i32 = 231;

    pub type Accepted = NamedPipeServer;
    pub type Connected = NamedPipeClient;

    pub struct Socket(NamedPipeServer, String);

    pub async fn connect(path: &Path) -> io::Result<Connected> {
        let name = std::fs::read_to_string(path)?;
        loop {
            match ClientOptions::new().open(&name) {
                Err(error) if error.raw_os_error() == Some(PIPE_BUSY) => {
                    tokio::time::sleep(Duration::from_millis(5)).await
                }
                opened => return opened,
            }
        }
    }

    impl Socket {
        pub fn bind(path: &Path) -> io::Result<Self> {
            let name = format!(r"\\.\pipe\{}-{:x}", super::short_name(path), rand::random::<u64>());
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
}
