//! Downloads that a page starts. The browser writes each under its id, and we give it its name once it is complete.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::Value;
use webrain_policy::names::{keep_as, safe_name};

use crate::{quote, text};

/// The downloads of one context.
#[derive(Default)]
pub(crate) struct Downloads {
    active: Vec<Download>,
    /// The latest download to finish, and when it did.
    last_saved: Option<(Instant, PathBuf)>,
}

struct Download {
    id: String,
    name: String,
    bytes: u64,
}

impl Downloads {
    /// Records a `Browser.downloadWillBegin` event.
    pub fn begin(&mut self, event: &Value) {
        let name = safe_name(&text(&event["suggestedFilename"]));
        self.active.push(Download { id: text(&event["guid"]), name, bytes: 0 });
    }

    /// Records a `Browser.downloadProgress` event. Returns a notice if the download has ended.
    pub fn update(&mut self, event: &Value, folder: Option<&Path>) -> Option<String> {
        let index = self.active.iter().position(|download| event["guid"] == *download.id)?;
        self.active[index].bytes = event["receivedBytes"].as_f64().unwrap_or_default() as u64;
        if event["state"] == "inProgress" {
            return None;
        }
        let Download { id, name, bytes } = self.active.remove(index);
        if event["state"] != "completed" {
            return Some(format!("the download of {} failed after {bytes} bytes", quote(&name)));
        }
        let Some(folder) = folder else {
            return Some(format!("downloaded {} ({bytes} bytes) to the browser's own download folder", quote(&name)));
        };
        match keep_as(&folder.join(&id), folder, &name) {
            Ok(path) => {
                let notice = format!("downloaded {} ({bytes} bytes)", path.display());
                self.last_saved = Some((Instant::now(), path));
                Some(notice)
            }
            Err(error) => Some(format!("the download of {} could not be saved: {error}", quote(&name))),
        }
    }

    /// Whether no download is in progress.
    pub fn is_idle(&self) -> bool {
        self.active.is_empty()
    }

    /// The file of the latest download, if it finished after `start`.
    pub fn saved_since(&self, start: Instant) -> Option<PathBuf> {
        match &self.last_saved {
            Some((finished, path)) if *finished > start => Some(path.clone()),
            _ => None,
        }
    }

    /// What a report says of the downloads that have not been saved.
    pub fn take_notices(&mut self) -> Vec<String> {
        let mut notices = Vec::new();
        for download in &self.active {
            notices.push(format!("still downloading {} ({} bytes so far)", quote(&download.name), download.bytes));
        }
        notices
    }
}
