//! Leaving a field, so that the page commits, clamps or reverts its value.

use super::recognize::Widget;
use crate::page::attach::CHANNEL;
use crate::script::{self, NodeId};
use crate::{ActionResult, Result, Tab};

impl Tab {
    /// What a widget holds after an action, unless it has gone or a dialog is open.
    pub(super) async fn value_after(&self, widget: &Widget, result: &ActionResult) -> Option<String> {
        let view = result.view.as_ref()?;
        match self.call_script_on(script::field_value(widget.node)).await {
            Ok(value) => Some(value),
            Err(_) if widget.found.node_in(view) == widget.found.node => None,
            // The page has drawn the field anew.
            Err(_) => self.call_script_on(script::field_value(widget.found.node_in(view))).await.ok(),
        }
    }

    /// Leaves a field, reads it, and gives it the focus again.
    pub(super) async fn read_committed(
        &self,
        widget: &Widget,
        result: ActionResult,
    ) -> Result<(ActionResult, Option<String>)> {
        let mut result = self.leave(widget.node, false, None, result).await?;
        let held = self.value_after(widget, &result).await;
        if held.is_some() {
            self.tell_worlds(script::return_to_field()).await;
            result.view = self.view().await.ok();
        }
        Ok((result, held))
    }

    /// Takes the focus from the document of `near`, or moves it to `next`, and waits for what the page makes of that.
    pub(super) async fn leave(
        &self,
        near: NodeId,
        by_tab: bool,
        next: Option<u32>,
        result: ActionResult,
    ) -> Result<ActionResult> {
        let Ok(world) = self.world_of(near) else { return Ok(result) };
        let mark = self.begin_action().await;
        let activity = async {
            self.call_script(&world, script::leave_field(by_tab, next)).await?;
            self.call_script(&world, script::read_activity(&CHANNEL)).await
        };
        // Most pages are done at once, and then there is no need to wait for a frame.
        let is_done = activity.await.is_ok_and(|activity| activity.work.is_some_and(|work| work.is_empty()));
        let is_leaving = result.view.as_ref().is_none_or(|view| !self.still_shows(view));
        if is_done && !is_leaving && !by_tab {
            return Ok(result);
        }
        let mut result = self.finish(mark, result, None).await?;
        result.notes.dedup();
        Ok(result)
    }
}
