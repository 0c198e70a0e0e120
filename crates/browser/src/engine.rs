//! Finding a browser's program.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

const ON_PATH: [&str; 7] = [
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "chromium-headless-shell",
];

const INSTALLED: [&str; 7] = [
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

/// Chrome or a browser built on it, in the places where people install one.
pub fn find_chrome() -> Result<PathBuf> {
    let on_path = ON_PATH.iter().find_map(|name| which::which(name).ok());
    let installed = || INSTALLED.iter().map(Path::new).find(|path| path.is_file()).map(Path::to_owned);
    on_path.or_else(installed).ok_or(Error::NoBrowser)
}
