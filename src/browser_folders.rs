//! What the setting `attach` names: the folders in which the user's browser may keep its profiles.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::{Context, Result};

/// Each browser's name, and its folder under the system's folder for such things.
const BROWSERS: [(&str, &str); 4] = if cfg!(target_os = "macos") {
    [
        ("chrome", "Google/Chrome"),
        ("chromium", "Chromium"),
        ("edge", "Microsoft Edge"),
        ("brave", "BraveSoftware/Brave-Browser"),
    ]
} else if cfg!(windows) {
    [
        ("chrome", "Google/Chrome/User Data"),
        ("chromium", "Chromium/User Data"),
        ("edge", "Microsoft/Edge/User Data"),
        ("brave", "BraveSoftware/Brave-Browser/User Data"),
    ]
} else {
    [
        ("chrome", "google-chrome"),
        ("chromium", "chromium"),
        ("edge", "microsoft-edge"),
        ("brave", "BraveSoftware/Brave-Browser"),
    ]
};

/// The folders of Snap and Flatpak builds, under the home folder.
const PACKAGED: [(&str, &str); 6] = [
    ("chrome", ".var/app/com.google.Chrome/config/google-chrome"),
    ("chromium", "snap/chromium/common/chromium"),
    ("chromium", ".var/app/org.chromium.Chromium/config/chromium"),
    ("edge", ".var/app/com.microsoft.Edge/config/microsoft-edge"),
    ("brave", "snap/brave/current/.config/BraveSoftware/Brave-Browser"),
    ("brave", ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser"),
];

/// Whether `word` is the name of a browser.
pub fn is_browser(word: &str) -> bool {
    BROWSERS.iter().any(|(name, _)| name.eq_ignore_ascii_case(word))
}

/// Whether `word` can only be meant as a folder.
pub fn is_folder(word: &str) -> bool {
    let path = Path::new(word);
    path.is_dir() || (!path.exists() && (path.is_absolute() || word.starts_with("./") || word.starts_with("~/")))
}

/// The folders that `attach` stands for: those of every browser, those of one, the one that it names, or none.
pub fn named_by(attach: &str) -> Result<Vec<PathBuf>> {
    let is_any = match crate::arguments::boolean(attach) {
        Some(false) => return Ok(Vec::new()),
        Some(true) => true,
        None if attach.is_empty() => return Ok(Vec::new()),
        None if is_browser(attach) => false,
        None => return Ok(vec![attach.into()]),
    };
    let system = etcetera::base_strategy::choose_native_strategy().or_try("give the browser's folder")?;
    let base = match std::env::consts::OS {
        "macos" => system.data_dir(),
        "windows" => system.cache_dir(),
        _ => system.config_dir(),
    };
    let usual = BROWSERS.iter().map(|(name, folder)| (name, base.join(folder)));
    let packaged = PACKAGED.iter().map(|(name, folder)| (name, system.home_dir().join(folder)));
    let wanted = usual.chain(packaged).filter(|(name, _)| is_any || name.eq_ignore_ascii_case(attach));
    Ok(wanted.map(|(_, folder)| folder).collect())
}
