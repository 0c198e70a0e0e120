//! Clicking and hovering, with trusted input.

use super::aim::Actionable;
use super::keys::modifier_bits;
use super::mouse::Click;
use super::result::{ActionResult, delivered};
use super::retry::Retry;
use crate::script::{self, Role};
use crate::settle::Mark;
use crate::target::{Found, Want};
use crate::{Capability, Error, Point, Result, Tab, Target, View};

const MAX_CLICKS: u32 = 3;
/// After a scroll the browser takes a few frames to learn which frame lies under a point.
const MAX_HIT_TEST_FRAMES: usize = 20;

impl Tab {
    /// Clicks a target.
    pub async fn click(&self, target: &Target, click: &Click) -> Result<ActionResult> {
        if click.count > MAX_CLICKS {
            return Err(Error::Invalid(format!("count is at most {MAX_CLICKS}; to click again and again, use `run`")));
        }
        let (Actionable { view, found, .. }, mark) = self.click_target(target, Want::Pointer, click).await?;
        let mut result = self.finish(mark, ActionResult::on("clicked", &found), Some(&view)).await?;
        // A native list opens outside the page, where no view can show it.
        if found.described.role == Role::Combobox
            && let Ok(offered) = self.native_options(found.node).await
        {
            result.notes.push(format!("it offers {offered}; choose with `select`"));
        }
        Ok(result)
    }

    /// Moves the pointer onto a target and leaves it there.
    pub async fn hover(&self, target: &Target) -> Result<ActionResult> {
        self.require(Capability::Layout)?;
        let Actionable { view, found, point } =
            self.wait_actionable(target, Want::Pointer, false, &mut Retry::new()).await?;
        let mark = self.arm().await;
        delivered(self.prepare_pointer(&view, &found, point).await)?;
        delivered(self.unless_stopped(self.mouse_move(point, None)).await)?;
        self.finish(mark, ActionResult::on("hovering over", &found), Some(&view)).await
    }

    /// Clicks a target once it can be used. If the layout shifts at the last moment, a guard keeps the click from the
    /// page, so it can be tried again.
    pub(super) async fn click_target(&self, target: &Target, want: Want, click: &Click) -> Result<(Actionable, Mark)> {
        let mut retry = Retry::new();
        loop {
            let actionable = self.wait_actionable(target, want, true, &mut retry).await?;
            let mark = self.arm().await;
            match self.click_at(&actionable.view, &actionable.found, actionable.point, click).await {
                Ok(()) => return Ok((actionable, mark)),
                Err(error) => retry.after(self, error).await?,
            }
        }
    }

    /// Clicks an element that has been found already, as part of a larger action.
    pub(super) async fn click_found(&self, view: &View, found: &Found) -> Result<Mark> {
        let mut retry = Retry::new();
        loop {
            let attempt = async {
                let point = self.aim(view, found, true, retry.failures).await?;
                let mark = self.arm().await;
                self.click_at(view, found, point, &Click::default()).await.map(|()| mark)
            };
            match attempt.await {
                Err(error) if !matches!(error, Error::Gone) => retry.after(self, error).await?,
                outcome => return outcome,
            }
        }
    }

    pub(super) async fn click_at(&self, view: &View, found: &Found, point: Point, click: &Click) -> Result<()> {
        if !self.page.engine().can(Capability::Layout) {
            return delivered(self.click_without_layout(found, click).await);
        }
        let modifiers = modifier_bits(click.modifiers.iter().flat_map(|names| names.split('+')))?;
        let top = self.top().await?;
        let world = self.world_of(found.node)?;
        self.prepare_pointer(view, found, point).await?;
        if found.point.is_none() {
            self.ask_of(script::start_click_guard(found.node)).await?;
        }
        // Sent together, so that the browser delivers the move at once and not with its next frame.
        let mut sent = vec![self.mouse_move(point, None)];
        for count in 1..=click.count.max(1) {
            sent.extend([true, false].map(|down| self.mouse_button(point, click.button, down, count, modifiers)));
        }
        for reply in sent {
            delivered(self.unless_stopped(reply).await)?;
        }
        // If the guard does not answer, the click has navigated away.
        match self.in_document(&top, self.ask(&world, script::stop_click_guard())).await {
            Ok(true) if found.point.is_none() => Err(Error::Moving(found.described.clone())),
            _ => Ok(()),
        }
    }

    /// Closes any native drop-down list, and moves the pointer until the target's own frame gets the event.
    pub(super) async fn prepare_pointer(&self, view: &View, found: &Found, point: Point) -> Result<()> {
        self.tell_worlds(script::close_native_list()).await;
        if found.point.is_some() || (found.node.document == view.document && self.page.state().sessions().len() == 1) {
            return Ok(());
        }
        let world = self.world_of(found.node)?;
        self.ask(&world, script::watch_pointer()).await?;
        for _ in 0..MAX_HIT_TEST_FRAMES {
            self.unless_stopped(self.mouse_move(point, None)).await?;
            if self.ask(&world, script::pointer_arrived()).await? {
                return Ok(());
            }
            self.next_frame().await;
        }
        Err(Error::Unreachable(found.described.clone()))
    }
}
