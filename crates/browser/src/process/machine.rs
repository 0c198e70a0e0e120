//! What Ubuntu, Windows and macOS do to a browser, and what the user can do about it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::platform::is_root;
use crate::{Engine, Error};

/// Ubuntu 23.10 and later set this to 1.
const NAMESPACE_RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const SNAP_CHROMIUM: &str = "/snap/bin/chromium";
/// A script that starts a snap names it within this many bytes.
const SCRIPT_HEAD_BYTES: u64 = 4096;
const PACKAGED_CHROME: &str = "install Google Chrome's .deb or the chromium snap";

/// The facts about a machine that decide whether a browser starts on it.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// As in [`std::env::consts::OS`].
    os: &'static str,
    /// Whether AppArmor denies user namespaces, which Chrome's sandbox needs, to programs that no package installed.
    pub restricts_downloaded_chrome: bool,
}

impl Machine {
    /// The one that we run on.
    pub fn this_one() -> Self {
        let is_restricted = fs::read_to_string(NAMESPACE_RESTRICTION).is_ok_and(|value| value.trim() == "1");
        Self { os: std::env::consts::OS, restricts_downloaded_chrome: is_restricted && !is_root() }
    }

    /// The error for when an engine is not installed.
    pub fn not_found(self, engine: Engine) -> Error {
        let mut remedy = engine.remedy();
        if self.restricts_downloaded_chrome && engine.is_chromium() {
            remedy =
                format!("{PACKAGED_CHROME}, since AppArmor keeps a downloaded one from starting here; or {remedy}");
        }
        Error::NoEngine { engine: engine.name(), remedy }
    }

    /// What to do about a `program` that failed with `cause`, if that is a known case.
    pub fn remedy(self, program: &Path, cause: &str) -> Option<String> {
        let cause = cause.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|words| cause.contains(words));
        let path = program.display();
        Some(match self.os {
            _ if says(&["display"]) => "a window needs a display: leave out --headed, or set DISPLAY".into(),
            _ if says(&["shared librar"]) => "install the library that it names".into(),
            "linux" if says(&["apparmor"]) || (self.restricts_downloaded_chrome && says(&["sandbox"])) => format!(
                "AppArmor denies it the user namespaces that its sandbox needs: {PACKAGED_CHROME}, \
                 or give {path} an AppArmor profile with the rule \"userns,\""
            ),
            "linux" if says(&["snap install"]) => format!("it only stands in for a snap: {PACKAGED_CHROME}"),
            "linux" if is_snap(program) && says(&["permission denied", "singleton", "data directory"]) => {
                "a snap cannot write to hidden folders: install Google Chrome's .deb, or set WEBRAIN_HOME to a folder \
                 such as ~/webrain"
                    .into()
            }
            "windows" if says(&["sandbox", "crashed"]) => format!(
                "its sandbox may lack the right to read {}: `webrain install` grants that for a Chrome of its own",
                program.parent().unwrap_or(program).display()
            ),
            "windows" if says(&["exit code: 0", "exit code: 38"]) => {
                "started as an administrator, Chrome starts itself again: let a wrapper pass on --do-not-de-elevate, \
                 or use an ordinary terminal"
                    .into()
            }
            "macos" if program.extension().is_some_and(|ending| ending == "app") => {
                format!("name the program inside it, in {path}/Contents/MacOS")
            }
            "macos" if says(&["bad cpu type"]) => "it is for another processor: run `webrain install`".into(),
            "macos" if says(&["sigkill", "operation not permitted"]) => {
                let app = program.ancestors().find(|folder| folder.extension().is_some_and(|ending| ending == "app"));
                let app = app.unwrap_or(program).display();
                format!(
                    "macOS may hold it in quarantine: if you trust it, run xattr -dr com.apple.quarantine \"{app}\""
                )
            }
            _ if says(&["sandbox"]) => "install its sandbox helper or allow user namespaces".into(),
            _ => return None,
        })
    }
}

fn is_snap(program: &Path) -> bool {
    program.parent().is_some_and(|folder| folder.ends_with("snap/bin"))
}

/// The snap that `program` starts, if it is a script such as Ubuntu's `chromium-browser`. Otherwise `program`.
pub(super) fn behind_snap_wrapper(program: PathBuf) -> PathBuf {
    let mut head = Vec::new();
    let _ = File::open(&program).and_then(|file| file.take(SCRIPT_HEAD_BYTES).read_to_end(&mut head));
    if String::from_utf8_lossy(&head).contains(SNAP_CHROMIUM) { SNAP_CHROMIUM.into() } else { program }
}

/// The folder for the private profiles of `program`, if it is a snap, which cannot write to our cache folder.
pub(super) fn snap_scratch(program: &Path, home: &Path) -> Option<PathBuf> {
    let snap = program.file_name().filter(|_| is_snap(program))?;
    Some(home.join("snap").join(snap).join("common/webrain"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const UBUNTU: Machine = Machine { os: "linux", restricts_downloaded_chrome: true };
    const DEBIAN: Machine = Machine { os: "linux", restricts_downloaded_chrome: false };
    const WINDOWS: Machine = Machine { os: "windows", ..DEBIAN };
    const MACOS: Machine = Machine { os: "macos", ..DEBIAN };

    #[test]
    fn each_systems_failures_get_their_own_remedy() {
        let inside_app = "/Users/ann/Chromium.app/Contents/MacOS/Chromium";
        for (machine, program, cause, remedy) in [
            (UBUNTU, "/cache/chrome", "The SUID sandbox helper binary was found", "give /cache/chrome an AppArmor"),
            (DEBIAN, "/cache/chrome", "No usable sandbox!", "allow user namespaces"),
            (UBUNTU, "/snap/bin/chromium", "Failed to create SingletonLock: Permission denied", "a snap cannot write"),
            (UBUNTU, "/usr/bin/chromium-browser", "Please install it with: snap install chromium", "stands in for"),
            (WINDOWS, "C:/cache/chrome.exe", "Sandbox cannot access executable", "the right to read C:/cache"),
            (WINDOWS, "C:/chrome.cmd", "it ended with exit code: 38", "--do-not-de-elevate"),
            (MACOS, "/Applications/Chromium.app", "there is no such program", "Chromium.app/Contents/MacOS"),
            (MACOS, inside_app, "it ended with signal: 9 (SIGKILL)", "quarantine \"/Users/ann/Chromium.app\""),
            (MACOS, inside_app, "Bad CPU type in executable", "another processor"),
        ] {
            let given = machine.remedy(Path::new(program), cause).unwrap_or_default();
            assert!(given.contains(remedy), "{cause}: {given}");
        }
        assert_eq!(DEBIAN.remedy(Path::new("/usr/bin/chromium"), "Permission denied (SIGKILL)"), None);
    }

    #[test]
    fn a_download_is_not_the_first_advice_where_it_would_not_start() {
        assert!(UBUNTU.not_found(Engine::Chrome).to_string().starts_with("chrome was not found; install Google"));
        assert!(UBUNTU.not_found(Engine::Lightpanda).to_string().starts_with("lightpanda was not found; run"));
        assert!(DEBIAN.not_found(Engine::Chrome).to_string().starts_with("chrome was not found; run"));
    }

    #[test]
    fn a_snap_gets_a_profile_in_its_own_folder_even_behind_a_script() {
        let folder = tempfile::tempdir().unwrap();
        let scratch = |script: &str| {
            let program = folder.path().join("chromium-browser");
            fs::write(&program, script).unwrap();
            snap_scratch(&behind_snap_wrapper(program), Path::new("/home/ann"))
        };
        let in_snap = scratch("#!/bin/sh\nexec /snap/bin/chromium \"$@\"");
        assert_eq!(in_snap, Some("/home/ann/snap/chromium/common/webrain".into()));
        assert_eq!(scratch("#!/bin/sh\nexec /usr/lib/chromium/chromium \"$@\""), None);
    }
}
