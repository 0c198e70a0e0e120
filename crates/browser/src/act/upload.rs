//! Giving files to a file input, or to the chooser that a button opens.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use super::mouse::Click;
use super::result::{ActionResult, delivered};
use crate::page::state::FileChooser;
use crate::script::{self, FileInput, NodeId};
use crate::target::TargetKind;
use crate::{Capability, Error, Result, Tab, Target, quote};

const CHOOSER_TIMEOUT: Duration = Duration::from_secs(2);
const WAIT_FOR_FILES: &str = "function () {
    return this.files.length || new Promise((resolve) => this.addEventListener('change', () => resolve(), { once: true }));
}";

/// What was given and what the chooser takes, if they differ.
fn mismatch(paths: &[PathBuf], multiple: bool, takes_folder: bool) -> Option<(String, &'static str)> {
    let folders = paths.iter().filter(|path| path.is_dir()).count();
    let files = paths.len() - folders;
    let (fits, takes) = match (takes_folder, multiple) {
        (true, _) => (folders == 1 && files == 0, "one folder"),
        (false, true) => (folders == 0 && files > 0, "one file or more"),
        (false, false) => (folders == 0 && files == 1, "one file"),
    };
    let given = match (folders, files) {
        _ if fits => return None,
        (0, 1) => "a file".into(),
        (0, _) => format!("{files} files"),
        (1, 0) => "a folder".into(),
        _ => format!("{} paths", paths.len()),
    };
    Some((given, takes))
}

impl Tab {
    /// Gives files, or one folder, to a target. The caller has checked that they may be read, and all that is in a folder.
    pub async fn upload(&self, target: &Target, paths: &[PathBuf]) -> Result<ActionResult> {
        self.require(Capability::Files)?;
        if let Some(path) = paths.iter().find(|path| !path.is_file() && !path.is_dir()) {
            return Err(Error::Invalid(format!("{} is not a file or a folder; check the path", path.display())));
        }
        let (_, found) = self.find_target(target, TargetKind::Pointer).await?;
        let chooser = match self.call_script_on(script::file_input(found.node)).await? {
            Some(input) if input.disabled => return Err(Error::Disabled(found.described)),
            Some(FileInput { node: number, multiple, .. }) => {
                let world = self.world_of(NodeId { number, ..found.node })?;
                FileChooser {
                    session: world.session.clone(),
                    input: world.backend_id(number).await?,
                    multiple,
                    reported: true,
                }
            }
            None => self.open_chooser(target).await?.ok_or_else(|| Error::WrongKind {
                target: found.described.clone(),
                wanted: "a file input, and clicking it opened no chooser",
                help: "name the input by a selector, such as input[type=file]",
            })?,
        };
        let takes_folder = self.takes_folder(&chooser).await?;
        if let Some((given, takes)) = mismatch(paths, chooser.multiple, takes_folder) {
            return Err(Error::NotTaken { target: found.described, given, takes: takes.into() });
        }
        let mark = self.begin_action().await;
        self.page.record_user_gesture();
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let given =
            chooser.session.call("DOM.setFileInputFiles", json!({ "files": files, "backendNodeId": chooser.input }));
        delivered(self.unless_stopped(given).await)?;
        if takes_folder {
            self.wait_for_folder(&chooser).await;
        }
        self.page.update(|state| state.file_chooser = None);
        let names: Vec<_> = paths.iter().filter_map(|path| Some(quote(&path.file_name()?.to_string_lossy()))).collect();
        self.finish(mark, ActionResult::on(&format!("gave {} to", names.join(", ")), &found), None).await
    }

    async fn takes_folder(&self, chooser: &FileChooser) -> Result<bool> {
        let described = chooser.session.call("DOM.describeNode", json!({ "backendNodeId": chooser.input }));
        let attributes = self.unless_stopped(described).await?["node"]["attributes"].take();
        // Names and values alternate.
        Ok(attributes.as_array().is_some_and(|list| list.iter().step_by(2).any(|name| name == "webkitdirectory")))
    }

    /// The browser lists a folder after it has answered, and the page hears of it only then.
    async fn wait_for_folder(&self, chooser: &FileChooser) {
        let listed = async {
            let input = chooser.session.call("DOM.resolveNode", json!({ "backendNodeId": chooser.input })).await?;
            let params = json!({ "objectId": input["object"]["objectId"], "functionDeclaration": WAIT_FOR_FILES, "awaitPromise": true });
            chooser.session.call("Runtime.callFunctionOn", params).await
        };
        let _ = timeout(CHOOSER_TIMEOUT, self.unless_stopped(listed)).await;
    }

    /// Clicks a target and catches the chooser that it opens. If it opens none, one that is open already will do.
    async fn open_chooser(&self, target: &Target) -> Result<Option<FileChooser>> {
        let intercept = |enabled: bool| {
            let sessions = self.page.state().sessions();
            for session in sessions {
                session.send("Page.setInterceptFileChooserDialog", json!({ "enabled": enabled }));
            }
        };
        let earlier = self.page.update(|state| state.file_chooser.take());
        intercept(true);
        let opened = async {
            self.click_target(target, TargetKind::Pointer, &Click::default()).await?;
            let opened =
                self.page.wait_for(|state| state.file_chooser.as_ref().map(|chooser| Ok::<_, Error>(chooser.clone())));
            timeout(CHOOSER_TIMEOUT, self.unless_stopped(opened)).await.ok().transpose()
        };
        let opened = opened.await;
        intercept(!self.context.data.browser.interactive);
        match (opened, earlier) {
            (Ok(None) | Err(_), Some(earlier)) => Ok(Some(earlier)),
            (opened, _) => opened,
        }
    }
}
