//! Downloads that a page starts. The browser writes each under its id, and it gets its name only when it is whole.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};
use webrain_policy::names::{keep_as, safe_name};

use crate::context::ContextInner;
use crate::{Context, quote, text};

/// A download in progress.
#[derive(Clone)]
pub(crate) struct Download {
    id: String,
    pub name: String,
    pub bytes: u64,
}

impl Context {
    /// The file of the latest download, if it finished after `start`.
    pub fn saved_since(&self, start: Instant) -> Option<PathBuf> {
        self.0.state().saved.clone().filter(|(at, _)| *at > start).map(|(_, path)| path)
    }
}

impl ContextInner {
    pub fn direct_downloads(&self) {
        let behavior = match &self.options.downloads {
            Some(folder) => {
                json!({ "behavior": "allowAndName", "downloadPath": folder.to_string_lossy(), "eventsEnabled": true })
            }
            None => json!({ "behavior": "default", "eventsEnabled": true }),
        };
        self.browser.0.root.send("Browser.setDownloadBehavior", self.scoped(behavior));
    }

    pub fn download_began(&self, event: &Value) {
        let download =
            Download { id: text(&event["guid"]), name: safe_name(&text(&event["suggestedFilename"])), bytes: 0 };
        self.state().downloads.push(download);
    }

    pub fn download_went_on(&self, event: &Value) {
        let mut state = self.state();
        let Some(at) = state.downloads.iter().position(|download| event["guid"] == *download.id) else { return };
        state.downloads[at].bytes = event["receivedBytes"].as_f64().unwrap_or_default() as u64;
        if event["state"] == "inProgress" {
            return;
        }
        let Download { id, name, bytes } = state.downloads[at].clone();
        drop(state);
        let whole = event["state"] == "completed";
        let placed =
            self.options.downloads.as_ref().filter(|_| whole).map(|folder| keep_as(&folder.join(&id), folder, &name));
        if let Some(Ok(path)) = &placed {
            self.state().saved = Some((Instant::now(), path.clone()));
        }
        self.announce(match placed {
            _ if !whole => {
                format!("the download of {} failed after {bytes} bytes", quote(&name))
            }
            Some(Ok(path)) => format!("downloaded {} ({bytes} bytes)", path.display()),
            Some(Err(error)) => format!("the download of {} could not be saved: {error}", quote(&name)),
            None => format!("downloaded {} ({bytes} bytes) to the browser's own download folder", quote(&name)),
        });
        self.state().downloads.retain(|download| download.id != id);
        self.changed.send_replace(());
    }
}
