//! Private profiles. Each is locked by its process, so that those of a killed one can be told apart and removed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const LOCK: &str = "webrain.lock";

/// A profile that is removed when this is dropped.
pub(crate) struct PrivateProfile {
    pub path: PathBuf,
    _lock: File,
}

impl PrivateProfile {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        fs::create_dir_all(scratch)?;
        remove_stale_profiles(scratch);
        let mut builder = tempfile::Builder::new();
        super::platform::restrict_to_owner(&mut builder);
        let path = builder.prefix("profile-").tempdir_in(scratch)?.keep();
        // It gets its name only once it is held, so that no other process takes the profile for a stale one.
        let lock = File::create(path.join("new.lock"))?;
        lock.lock()?;
        fs::rename(path.join("new.lock"), path.join(LOCK))?;
        Ok(Self { path, _lock: lock })
    }
}

impl Drop for PrivateProfile {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

/// Removes the private profiles in `scratch` whose process has died.
pub fn remove_stale_profiles(scratch: &Path) {
    for profile in fs::read_dir(scratch).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if File::open(profile.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove(&profile);
        }
    }
}

fn remove(profile: &Path) {
    // Chrome keeps this socket in a folder of its own among the temporary files, and leaves it there when killed.
    if let Ok(socket) = fs::read_link(profile.join("SingletonSocket")) {
        let _ = fs::remove_file(&socket);
        let _ = fs::remove_file(socket.with_file_name("SingletonCookie"));
        let _ = socket.parent().map(fs::remove_dir);
    }
    // A browser that is still ending may add files. The profile must then stay marked for the next clean-up.
    if fs::remove_dir_all(profile).is_err() {
        let _ = File::options().create(true).append(true).open(profile.join(LOCK));
    }
}
