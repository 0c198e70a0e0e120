//! Picks this machine's download from a list of releases: Chrome for Testing's, or GitHub's.

use std::env::consts::{ARCH, OS};

use serde_json::Value;
use url::Url;
use webrain_browser::Engine;

use crate::{Error, Result};

/// One download.
pub(super) struct Release {
    pub version: String,
    pub url: Url,
    pub bytes: Option<u64>,
    pub sha256: Option<String>,
}

/// Where the engine's makers list their newest release.
pub(super) fn index(engine: Engine) -> Url {
    let address = match engine {
        Engine::Chrome | Engine::HeadlessShell => {
            "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json"
        }
        Engine::Lightpanda => "https://api.github.com/repos/lightpanda-io/browser/releases/latest",
        Engine::Obscura => "https://api.github.com/repos/h4ckf0r0day/obscura/releases/latest",
    };
    address.parse().expect("the addresses are valid")
}

impl Release {
    pub fn pick(engine: Engine, list: &Value, index: &Url) -> Result<Self> {
        let stable = &list["channels"]["Stable"];
        let (version, files, key, wanted) = match engine {
            Engine::Chrome => (&stable["version"], &stable["downloads"]["chrome"], "platform", chrome_platform()),
            Engine::HeadlessShell => {
                (&stable["version"], &stable["downloads"]["chrome-headless-shell"], "platform", chrome_platform())
            }
            Engine::Lightpanda => {
                let name = format!("lightpanda-{ARCH}-{OS}{}", std::env::consts::EXE_SUFFIX);
                (&list["tag_name"], &list["assets"], "name", name)
            }
            Engine::Obscura => {
                let name = format!("obscura-{ARCH}-{OS}.{}", if cfg!(windows) { "zip" } else { "tar.gz" });
                (&list["tag_name"], &list["assets"], "name", name)
            }
        };
        let (Some(version), Some(files)) = (version.as_str(), files.as_array()) else {
            return Err(Error::new(format!("{index} is not a list of {engine}'s releases")).next("check --from"));
        };
        let file = files.iter().find(|file| file[key] == wanted).ok_or_else(|| {
            Error::new(format!("{engine} {version} has no download for this machine ({wanted})"))
                .next("install it with the system's package manager")
        })?;
        let address = file["browser_download_url"].as_str().or(file["url"].as_str()).unwrap_or_default();
        Ok(Self {
            version: version.to_owned(),
            url: index.join(address)?,
            bytes: file["size"].as_u64(),
            sha256: file["digest"].as_str().and_then(|digest| digest.strip_prefix("sha256:")).map(str::to_owned),
        })
    }
}

fn chrome_platform() -> String {
    match (OS, ARCH) {
        ("linux", "x86_64") => "linux64".into(),
        ("linux", "aarch64") => "linux-arm64".into(),
        ("macos", "aarch64") => "mac-arm64".into(),
        ("macos", _) => "mac-x64".into(),
        ("windows", _) => "win64".into(),
        _ => format!("{OS}-{ARCH}"),
    }
}
