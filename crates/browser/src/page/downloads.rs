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
    /// The downloads that were refused since the last report: how many, and the name of the first.
    refused: Option<(usize, String)>,
}

/// Whether a download may be saved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Permission {
    Granted,
    Refused,
    /// Refused with no notice, because none of the caller's tabs started it.
    RefusedSilently,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Running,
    Completed,
    Failed,
}

struct Download {
    id: String,
    name: String,
    bytes: u64,
    progress: Progress,
    /// `None` until it is decided. A small download can complete before that.
    permission: Option<Permission>,
}

impl Downloads {
    /// Records a `Browser.downloadWillBegin` event.
    pub fn begin(&mut self, event: &Value) {
        let name = safe_name(&text(&event["suggestedFilename"]));
        let id = text(&event["guid"]);
        self.active.push(Download { id, name, bytes: 0, progress: Progress::Running, permission: None });
    }

    pub fn set_permission(&mut self, id: &str, permission: Permission) {
        let Some(download) = self.active.iter_mut().find(|download| download.id == id) else { return };
        download.permission = Some(permission);
        if permission == Permission::Refused {
            let (count, _) = self.refused.get_or_insert_with(|| (0, download.name.clone()));
            *count += 1;
        }
    }

    /// Records a `Browser.downloadProgress` event.
    pub fn update(&mut self, event: &Value) {
        let Some(download) = self.active.iter_mut().find(|download| event["guid"] == *download.id) else { return };
        download.bytes = event["receivedBytes"].as_f64().unwrap_or_default() as u64;
        download.progress = match event["state"].as_str() {
            Some("inProgress") => Progress::Running,
            Some("completed") => Progress::Completed,
            _ => Progress::Failed,
        };
    }

    /// Names or deletes the file of each download that has ended, and returns the notices about them.
    pub fn finish_ended(&mut self, folder: Option<&Path>) -> Vec<String> {
        let has_ended =
            |download: &mut Download| download.progress != Progress::Running && download.permission.is_some();
        let mut notices = Vec::new();
        for download in self.active.extract_if(.., has_ended).collect::<Vec<_>>() {
            if download.permission == Some(Permission::Granted) {
                notices.push(self.save(download, folder));
            } else if let Some(folder) = folder {
                // It may have completed before the browser got our command to cancel it.
                let _ = std::fs::remove_file(folder.join(download.id));
            }
        }
        notices
    }

    fn save(&mut self, Download { id, name, bytes, progress, .. }: Download, folder: Option<&Path>) -> String {
        if progress == Progress::Failed {
            return format!("the download of {} failed after {bytes} bytes", quote(&name));
        }
        let Some(folder) = folder else {
            return format!("downloaded {} ({bytes} bytes) to the browser's own download folder", quote(&name));
        };
        match keep_as(&folder.join(&id), folder, &name) {
            Ok(path) => {
                let notice = format!("downloaded {} ({bytes} bytes)", path.display());
                self.last_saved = Some((Instant::now(), path));
                notice
            }
            Err(error) => format!("the download of {} could not be saved: {error}", quote(&name)),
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
        for download in self.active.iter().filter(|download| download.permission == Some(Permission::Granted)) {
            notices.push(format!("still downloading {} ({} bytes so far)", quote(&download.name), download.bytes));
        }
        if let Some((count, first)) = self.refused.take() {
            let refused = match count {
                1 => format!("refused 1 download, {}", quote(&first)),
                _ => format!("refused {count} downloads, the first {}", quote(&first)),
            };
            notices.push(format!("{refused}: a page may save one file for each click, key press or visit"));
        }
        notices
    }
}
