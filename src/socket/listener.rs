//! The server's end of the socket. A lock file beside it says who may listen.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::platform::{Accepted, Socket};

/// The one listener at a path. The path is free again when this is dropped, or its process dies.
pub struct Listener {
    // Declared before the lock, so that the socket is gone before the next server may make its own.
    socket: Socket,
    _lock: File,
    lock_path: PathBuf,
}

impl Listener {
    /// Listens at `path`. `None` if another process does.
    pub fn bind(path: &Path) -> io::Result<Option<Self>> {
        path.parent().map(webrain_vault::create_private_dir).transpose()?;
        let lock_path = path.with_added_extension("lock");
        let lock = File::options().create(true).write(true).truncate(false).open(&lock_path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { socket: Socket::bind(path)?, _lock: lock, lock_path })),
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
