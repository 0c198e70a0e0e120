//! The connection to the user's own browser. Chrome asks them about each one, so it is made once and then kept.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::time::timeout;
use webrain_browser::{Browser, Error as BrowserError};

use super::slot::lock;
use crate::{Error, Result};

/// A browser that asks nobody has answered by then.
const ASKING_AFTER: Duration = Duration::from_millis(700);
/// How long one call waits for the user. The question stays open for the next.
const CALL_WAITS: Duration = Duration::from_secs(20);
const MAX_PORT_FILE_BYTES: u64 = 1024;
const ASKING: &str = "the browser is asking the user whether to allow remote debugging";

type Attempt = Shared<BoxFuture<'static, Result<Browser, BrowserError>>>;

/// The connections that are open or awaiting consent, by address.
#[derive(Default)]
pub struct Attached(Mutex<Vec<(String, Attempt)>>);

impl Attached {
    /// The first running browser among `folders`. `tell` is given what the user should know while it waits for them.
    pub async fn browser(&self, folders: &[PathBuf], tell: impl Fn(&str)) -> Result<Browser> {
        for endpoint in folders.iter().filter_map(|folder| endpoint_in(folder)) {
            let attempt = self.attempt(endpoint);
            if timeout(ASKING_AFTER, attempt.clone()).await.is_err() {
                tell(&format!("{ASKING}: choose Allow in its window"));
            }
            match timeout(CALL_WAITS, attempt).await {
                Ok(Ok(browser)) => return Ok(browser),
                Ok(Err(declined @ BrowserError::Declined)) => return Err(declined.into()),
                // The file outlasts the browser that wrote it.
                Ok(Err(error)) => tracing::debug!(%error, "no browser is at the port that its folder names"),
                Err(_) => return Err(Error::new(ASKING).next("have them choose Allow in its window, then call again")),
            }
        }
        Err(switched_off(folders))
    }

    fn attempt(&self, endpoint: String) -> Attempt {
        let mut attempts = lock(&self.0);
        attempts.retain(|(_, attempt)| attempt.peek().is_none_or(|it| it.as_ref().is_ok_and(|it| !it.is_gone())));
        if let Some((_, attempt)) = attempts.iter().find(|(known, _)| *known == endpoint) {
            return attempt.clone();
        }
        let attempt = Browser::attach(endpoint.clone()).boxed().shared();
        // It goes on when the call has given up.
        tokio::spawn(attempt.clone().map(drop));
        attempts.push((endpoint, attempt.clone()));
        attempt
    }

    /// Ends the connections. The browsers go on.
    pub async fn close(&self) {
        let attempts = std::mem::take(&mut *lock(&self.0));
        for (_, attempt) in attempts {
            if let Some(Ok(browser)) = attempt.now_or_never() {
                browser.close().await;
            }
        }
    }
}

/// The WebSocket that a browser has named in its folder. The folder of one of its profiles will do.
fn endpoint_in(folder: &Path) -> Option<String> {
    let above = folder.parent().filter(|_| folder.join("Preferences").is_file());
    let file = [folder].into_iter().chain(above).map(|it| it.join("DevToolsActivePort")).find(|it| it.is_file())?;
    let mut text = String::new();
    std::fs::File::open(file).ok()?.take(MAX_PORT_FILE_BYTES).read_to_string(&mut text).ok()?;
    parse_port_file(&text)
}

fn parse_port_file(text: &str) -> Option<String> {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let (port, path) = (lines.next()?.parse::<u16>().ok()?, lines.next()?);
    path.starts_with('/').then(|| format!("ws://127.0.0.1:{port}{path}"))
}

fn switched_off(folders: &[PathBuf]) -> Error {
    let switch_on = "have the user start it, open chrome://inspect/#remote-debugging and switch remote debugging on \
        (Chrome 144 or later), then call again";
    match folders {
        [folder] if !folder.is_dir() => Error::new(format!("there is no folder {} to attach to", folder.display()))
            .next("give --attach chrome, chromium, edge, brave, or the folder that holds a browser's profiles"),
        _ => {
            let present = folders.iter().filter(|folder| folder.is_dir()).map(|folder| folder.display().to_string());
            let places: String = present.map(|folder| format!("; looked in {folder}")).collect();
            Error::new(format!("no running browser has remote debugging switched on{places}")).next(switch_on)
        }
    }
}

#[test]
fn a_port_file_leads_only_to_loopback() {
    assert_eq!(parse_port_file("9222\r\n/devtools/browser/a\r\n").unwrap(), "ws://127.0.0.1:9222/devtools/browser/a");
    for text in ["", "9222", "port\n/a", "70000\n/a", "9222\n@other.test/a"] {
        assert_eq!(parse_port_file(text), None, "{text}");
    }
}
