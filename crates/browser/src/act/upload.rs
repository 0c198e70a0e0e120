//! Giving files to a file input, or to the chooser that a button opens.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use super::mouse::Click;
use super::result::{ActionResult, delivered};
use crate::page::state::FileChooser;
use crate::script::{self, FileInput, NodeId};
use crate::target::Want;
use crate::{Error, Result, Tab, Target, quote};

const CHOOSER_TIMEOUT: Duration = Duration::from_secs(2);

impl Tab {
    /// Gives files to a target. The caller has checked that they may be read.
    pub async fn upload(&self, target: &Target, paths: &[PathBuf]) -> Result<ActionResult> {
        if let Some(path) = paths.iter().find(|path| !path.is_file()) {
            return Err(Error::Invalid(format!("{} is not a file; check the path", path.display())));
        }
        let (_, found) = self.find_target(target, Want::Pointer).await?;
        let chooser = match self.ask_of(script::file_input(found.node)).await? {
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
        if paths.is_empty() || (paths.len() > 1 && !chooser.multiple) {
            let takes = if chooser.multiple { "one file or more" } else { "one file" }.into();
            return Err(Error::NotTaken { target: found.described, given: format!("{} files", paths.len()), takes });
        }
        let mark = self.arm().await;
        self.page.record_user_gesture();
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let given =
            chooser.session.call("DOM.setFileInputFiles", json!({ "files": files, "backendNodeId": chooser.input }));
        delivered(self.unless_stopped(given).await)?;
        self.page.update(|state| state.file_chooser = None);
        let names: Vec<_> = paths.iter().filter_map(|path| Some(quote(&path.file_name()?.to_string_lossy()))).collect();
        self.finish(mark, ActionResult::on(&format!("gave {} to", names.join(", ")), &found), None).await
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
            self.click_target(target, Want::Pointer, &Click::default()).await?;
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
