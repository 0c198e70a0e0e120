//! The engines: what each is called, where people install it, and what it cannot do.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::{Error, Result};

/// A kind of browser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Chrome, Chromium, or a browser built on them.
    #[default]
    Chrome,
    /// Chrome's build without a user interface.
    HeadlessShell,
    /// A browser that runs scripts but has no layout.
    Lightpanda,
    /// A small browser with a renderer of its own.
    Obscura,
}

/// Something that not every engine can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is described in `action`")]
pub enum Capability {
    AllowList,
    Files,
    Keys,
    Secrets,
    Storage,
    Window,
    Profile,
    Tabs,
    Screenshots,
    Printing,
    Layout,
    Emulation,
    NetworkControl,
}

impl Capability {
    /// The words that complete "the engine cannot".
    fn action(self) -> &'static str {
        match self {
            Self::AllowList => "keep to --allow-domains",
            Self::Files => "open or upload local files",
            Self::Keys => "press chords, or keys other than characters, Enter, Backspace and Escape",
            Self::Secrets => "fill a secret out of reach of the page's scripts",
            Self::Storage => "save or restore what sites have stored",
            Self::Window => "show a window",
            Self::Profile => "keep a profile",
            Self::Tabs => "open a second tab",
            Self::Screenshots => "take screenshots",
            Self::Printing => "print pages",
            Self::Layout => "scroll, hover, drag, aim at a point or click in special ways",
            Self::Emulation => "emulate devices",
            Self::NetworkControl => "mock requests or emulate a network",
        }
    }
}

const CHROME: [&str; 14] = [
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
    "/snap/bin/chromium",
];

/// Where Chrome is, from the home folder, when it was installed without an administrator's rights.
const CHROME_IN_HOME: [&str; 2] = [
    "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"AppData\Local\Google\Chrome\Application\chrome.exe",
];

/// In older versions, CDP's markup of a page lacks shadow roots, and a navigation does not say that it is a download.
const MIN_CHROME_VERSION: u32 = 140;

impl Engine {
    /// Every engine.
    pub const ALL: [Self; 4] = [Self::Chrome, Self::HeadlessShell, Self::Lightpanda, Self::Obscura];

    /// The name that users give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chrome => "chrome",
            Self::HeadlessShell => "headless-shell",
            Self::Lightpanda => "lightpanda",
            Self::Obscura => "obscura",
        }
    }

    /// Whether it is a build of Chromium, one process of which holds many contexts.
    pub fn is_chromium(self) -> bool {
        matches!(self, Self::Chrome | Self::HeadlessShell)
    }

    /// Its program, in the places where people install it.
    pub fn find(self) -> Option<PathBuf> {
        let places: &[&str] = match self {
            Self::Chrome => &CHROME,
            Self::HeadlessShell => &["chromium-headless-shell", "chrome-headless-shell"],
            Self::Lightpanda => &["lightpanda"],
            Self::Obscura => &["obscura"],
        };
        let home = std::env::home_dir().filter(|_| self == Self::Chrome);
        let in_home = home.iter().flat_map(|home| CHROME_IN_HOME.map(|place| home.join(place)));
        places.iter().map(PathBuf::from).chain(in_home).find_map(|place| which::which(place).ok())
    }

    /// Whether it has the capability.
    pub fn can(self, capability: Capability) -> bool {
        use Capability::{AllowList, Files, Keys, Printing, Screenshots, Secrets, Storage};
        match self {
            Self::Chrome => true,
            Self::HeadlessShell => capability != Capability::Window,
            Self::Lightpanda => matches!(capability, AllowList | Files | Keys | Secrets | Storage),
            Self::Obscura => matches!(capability, Screenshots | Printing),
        }
    }

    /// Fails if it lacks the capability.
    pub fn require(self, capability: Capability) -> Result<()> {
        if self.can(capability) {
            Ok(())
        } else {
            Err(Error::Unsupported { engine: self.name(), action: capability.action() })
        }
    }

    /// A warning, if the browser that calls itself `product` is too old to be read whole.
    pub(crate) fn version_warning(self, product: &str) -> Option<String> {
        let version: u32 = product.split(['/', '.']).nth(1)?.parse().ok()?;
        if !self.is_chromium() || version >= MIN_CHROME_VERSION {
            return None;
        }
        Some(format!(
            "Chrome {version} is older than {MIN_CHROME_VERSION}, so parts of a page may be missed; {}",
            self.remedy()
        ))
    }

    /// The environment variable that names its program.
    pub(crate) fn variable(self) -> &'static str {
        match self {
            Self::Chrome => "WEBRAIN_CHROME",
            Self::HeadlessShell => "WEBRAIN_HEADLESS_SHELL",
            Self::Lightpanda => "WEBRAIN_LIGHTPANDA",
            Self::Obscura => "WEBRAIN_OBSCURA",
        }
    }

    /// How to get it.
    pub(crate) fn remedy(self) -> String {
        let flag = if self == Self::Chrome { String::new() } else { format!(" --engine {self}") };
        format!("run `webrain install{flag}`, or set {} to the program", self.variable())
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_lowercase().replace('_', "-").as_str() {
            "chrome" | "chromium" => Ok(Self::Chrome),
            "headless-shell" | "chrome-headless-shell" | "chromium-headless-shell" => Ok(Self::HeadlessShell),
            "lightpanda" => Ok(Self::Lightpanda),
            "obscura" => Ok(Self::Obscura),
            _ => Err(Error::Invalid(format!(
                "there is no engine {}; use chrome, headless-shell, lightpanda or obscura",
                crate::quote(name)
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_chrome_gets_a_warning() {
        assert!(
            Engine::Chrome.version_warning("HeadlessChrome/131.0.6778.85").unwrap().starts_with("Chrome 131 is older")
        );
        assert_eq!(Engine::Chrome.version_warning("Edg/140.0.3485.54"), None);
        assert_eq!(Engine::Lightpanda.version_warning("Chrome/124.0.6367.29"), None);
    }
}
