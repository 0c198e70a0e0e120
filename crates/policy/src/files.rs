//! Which files a call may read and write, and where a relative path leads.

use std::path::{Component, Path, PathBuf};

/// The folders that the rules for files are made from.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// The caller's working folder.
    pub working: PathBuf,
    /// Where files go when the working folder is not allowed.
    pub output: PathBuf,
    /// Further folders that the user allowed.
    pub allowed: Vec<PathBuf>,
    /// webrain's own state, which is refused even inside an allowed folder.
    pub private: Vec<PathBuf>,
    /// The user's home directory.
    pub home: Option<PathBuf>,
}

/// Why a path may not be used.
#[derive(Debug, thiserror::Error)]
pub enum FileRefusal {
    /// The path leads out of every allowed folder.
    #[error("{path} is outside the allowed folders ({allowed}); use one of them, or start webrain with --allow-path")]
    Outside {
        /// The path as given.
        path: PathBuf,
        /// The allowed folders, as a list for people.
        allowed: String,
    },
    /// The path is a dotfile, or lies in a dot folder.
    #[error("{0} is a dotfile or lies in a dot folder, which often hold secrets; use another name")]
    Dotfile(PathBuf),
    /// The path leads into webrain's own state.
    #[error("{0} is part of webrain's own private state; use another path")]
    Private(PathBuf),
    /// The file is one of webrain's own cookie exports.
    #[error("{0} holds cookies that webrain exported; only setcookies reads it")]
    Export(PathBuf),
    /// There is nothing to read at the path.
    #[error("there is no file at {0}; check the path")]
    Missing(PathBuf),
    /// The path leads to a device, pipe or socket.
    #[error("{0} is not an ordinary file; use one that is")]
    Special(PathBuf),
    /// A link on the path leads nowhere.
    #[error("{0} goes through a broken link; use another path")]
    BrokenLink(PathBuf),
}

/// The rules for files. Use the path that it returns, never the one that was given.
#[derive(Clone, Debug)]
pub struct FilePolicy {
    places: Places,
    confined: bool,
}

impl FilePolicy {
    /// The rules for a person at a shell, whose own paths all work.
    pub fn open(places: Places) -> Self {
        Self { places, confined: false }
    }

    /// The rules for an agent: the working, output and allowed folders only.
    pub fn confined(places: Places) -> Self {
        Self { places, confined: true }
    }

    /// Where the existing file or folder `path` is. A relative path is tried in the output folder too.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileRefusal> {
        let path = self.read_unseen(path)?;
        let exported =
            self.confined && self.places.private.iter().any(|state| crate::exports::is_registered(state, &path));
        if exported { Err(FileRefusal::Export(path)) } else { Ok(path) }
    }

    /// Like [`FilePolicy::read`], for content that the caller will not see, so a cookie export is allowed.
    pub fn read_unseen(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileRefusal> {
        let given = self.expand(path.as_ref());
        let mut path = self.base().join(&given);
        if !path.exists() && self.places.output.join(&given).exists() {
            path = self.places.output.join(&given);
        }
        let path = self.check(&given, path)?;
        if path.exists() { Ok(path) } else { Err(FileRefusal::Missing(path)) }
    }

    /// Where a file or folder named `path` may be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileRefusal> {
        let given = self.expand(path.as_ref());
        self.check(&given, self.base().join(&given))
    }

    /// The folder of relative paths: the working folder where that is allowed, else the output folder.
    pub fn base(&self) -> &Path {
        if !self.confined || self.is_working_folder_allowed() { &self.places.working } else { &self.places.output }
    }

    /// The folder for files that the caller did not name.
    pub fn output_folder(&self) -> &Path {
        &self.places.output
    }

    /// Clients start servers in `/` or the home directory when they have no project, which must not allow every file.
    fn is_working_folder_allowed(&self) -> bool {
        let working = canonical(&self.places.working);
        working.parent().is_some()
            && !self.places.home.as_deref().is_some_and(|home| canonical(home).starts_with(&working))
            && !self.places.private.iter().any(|private| working.starts_with(canonical(private)))
    }

    fn expand(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.places.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.to_owned(),
        }
    }

    fn check(&self, given: &Path, path: PathBuf) -> Result<PathBuf, FileRefusal> {
        if !self.confined {
            return Ok(resolve(&path).unwrap_or(path));
        }
        let path = resolve(&path).ok_or_else(|| FileRefusal::BrokenLink(given.to_owned()))?;
        let mut roots = Vec::new();
        if self.is_working_folder_allowed() {
            roots.push(canonical(&self.places.working));
        }
        roots.push(canonical(&self.places.output));
        roots.extend(self.places.allowed.iter().map(|folder| canonical(folder)));
        let Some(root) =
            roots.iter().filter(|root| path.starts_with(root)).max_by_key(|root| root.components().count())
        else {
            let allowed = roots.iter().map(|root| root.display().to_string()).collect::<Vec<_>>().join(", ");
            return Err(FileRefusal::Outside { path: given.to_owned(), allowed });
        };
        // The output folder may lie inside a private one, so the nearer of the two decides.
        if self.places.private.iter().map(|p| canonical(p)).any(|p| path.starts_with(&p) && p.starts_with(root)) {
            return Err(FileRefusal::Private(given.to_owned()));
        }
        if path.iter().skip(root.iter().count()).any(|name| name.as_encoded_bytes().starts_with(b".")) {
            return Err(FileRefusal::Dotfile(given.to_owned()));
        }
        if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Err(FileRefusal::Special(given.to_owned()));
        }
        Ok(path)
    }
}

fn canonical(folder: &Path) -> PathBuf {
    resolve(folder).unwrap_or_else(|| folder.to_owned())
}

/// `path` without links or `..`, even if its end does not exist yet. `None` if a link on it is broken.
fn resolve(path: &Path) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Prefix(_) | Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                if resolved.symlink_metadata().is_ok() {
                    resolved = resolved.canonicalize().ok()?;
                }
            }
        }
    }
    Some(resolved)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn tree() -> (tempfile::TempDir, Places) {
        let top = tempfile::tempdir().unwrap();
        let home = top.path().canonicalize().unwrap();
        fs::create_dir_all(home.join("project/state/output")).unwrap();
        for file in ["marker", "project/a.txt", "project/.env", "project/state/vault", "project/state/output/b.txt"] {
            fs::write(home.join(file), "x").unwrap();
        }
        let places = Places {
            working: home.join("project"),
            output: home.join("project/state/output"),
            allowed: vec![],
            private: vec![home.join("project/state")],
            home: Some(home),
        };
        (top, places)
    }

    #[test]
    fn relative_paths_work_in_the_working_and_output_folders() {
        let (_top, places) = tree();
        let policy = FilePolicy::confined(places.clone());
        assert_eq!(policy.read("a.txt").unwrap(), places.working.join("a.txt"));
        assert_eq!(policy.read("b.txt").unwrap(), places.output.join("b.txt"));
        assert_eq!(policy.write("new/../new/c.csv").unwrap(), places.working.join("new/c.csv"));
        assert!(matches!(policy.read("c.txt"), Err(FileRefusal::Missing(_))));
    }

    #[test]
    fn paths_cannot_climb_out_and_the_refusal_names_the_allowed_folders() {
        let (_top, places) = tree();
        let policy = FilePolicy::confined(places.clone());
        for path in ["../marker", "new/../../marker", "~/marker", "../project-two/x"] {
            assert!(matches!(policy.read(path), Err(FileRefusal::Outside { .. })), "{path}");
            let refusal = policy.write(path).unwrap_err().to_string();
            assert!(refusal.contains(places.working.to_str().unwrap()), "{refusal}");
        }
        assert!(FilePolicy::open(places).read("../marker").is_ok());
    }

    #[cfg(unix)]
    #[test]
    fn symlinks_are_checked_by_their_target() {
        let (top, places) = tree();
        let link = |to: &str, name: &str| std::os::unix::fs::symlink(top.path().join(to), places.working.join(name));
        link("marker", "out").unwrap();
        link("not-yet", "dangling").unwrap();
        link("project/.env", "plain").unwrap();
        let policy = FilePolicy::confined(places.clone());
        assert!(matches!(policy.read("out"), Err(FileRefusal::Outside { .. })));
        assert!(matches!(policy.write("dangling"), Err(FileRefusal::BrokenLink(_))));
        assert!(matches!(policy.read("plain"), Err(FileRefusal::Dotfile(_))));
    }

    #[test]
    fn dotfiles_and_private_state_are_refused() {
        let (_top, places) = tree();
        let policy = FilePolicy::confined(places);
        assert!(matches!(policy.read(".env"), Err(FileRefusal::Dotfile(_))));
        assert!(matches!(policy.write(".git/hooks/x"), Err(FileRefusal::Dotfile(_))));
        assert!(matches!(policy.read("state/vault"), Err(FileRefusal::Private(_))));
    }

    #[test]
    fn the_home_directory_does_not_count_as_a_working_folder() {
        let (_top, mut places) = tree();
        let project = std::mem::replace(&mut places.working, places.home.clone().unwrap());
        let policy = FilePolicy::confined(places.clone());
        assert_eq!(policy.write("c.csv").unwrap(), places.output.join("c.csv"));
        assert!(policy.read(project.join("a.txt")).is_err());
        places.allowed.push(project.clone());
        assert!(FilePolicy::confined(places).read(project.join("a.txt")).is_ok());
    }
}
