//! Clicking and hovering, with trusted input.

use super::aim::Actionable;
use super::keys::modifier_bits;
use super::mouse::Click;
use super::result::{ActionResult, delivered};
use super::retry::Retry;
use crate::script::{self, Role};
use crate::settle::Mark;
use crate::target::{Found, TargetKind};
use crate::{Capability, Control, Error, Point, Result, Tab, Target, View, lock};

const MAX_CLICKS: u32 = 3;
/// After a scroll the browser takes a few frames to learn which frame lies under a point.
const MAX_HIT_TEST_FRAMES: usize = 20;

impl Tab {
    /// Clicks a target.
    pub async fn click(&self, target: &Target, click: &Click) -> Result<ActionResult> {
        if click.count > MAX_CLICKS {
            return Err(Error::Invalid(format!("count is at most {MAX_CLICKS}; to click again and again, use `run`")));
        }
        if let Some(result) = self.open_submenu(target, click).await? {
            return Ok(result);
        }
        let (Actionable { view, found, .. }, mark) = self.click_target(target, TargetKind::Pointer, click).await?;
        let mut result = self.finish(mark, ActionResult::on("clicked", &found), Some(&view)).await?;
        // A native list opens outside the page, where no view can show it.
        if found.described.role == Role::Combobox
            && let Ok(offered) = self.native_options(found.node).await
        {
            result.notes.push(format!("it offers {offered}; choose with `select`"));
        }
        Ok(result)
    }

    /// Some submenus open as the pointer arrives, and a press would close them again. `None` for any other target.
    async fn open_submenu(&self, target: &Target, click: &Click) -> Result<Option<ActionResult>> {
        let has_submenu = |control: &Control| {
            let leads_elsewhere = !control.href.is_empty() && !control.href.ends_with('#');
            control.role == Role::MenuItem && control.is("collapsed") && !leads_elsewhere
        };
        let last_view = lock(&self.page.memory).last_read.clone();
        let may_apply = last_view.is_some_and(|view| view.controls().any(has_submenu));
        let is_plain = click.count <= 1 && click.modifiers.is_empty() && click.button == Click::default().button;
        if !may_apply || !is_plain || !self.page.engine().can(Capability::Layout) {
            return Ok(None);
        }
        let view = self.last_view_if_clean().await?;
        let Ok(found) = self.locate(&view, target, TargetKind::Pointer).await else { return Ok(None) };
        if !view.control_of(found.node).is_some_and(|(_, control)| has_submenu(control)) {
            return Ok(None);
        }
        let Ok(point) = self.clickable_point(&view, &found, true, 0).await else { return Ok(None) };
        let mark = self.begin_action().await;
        delivered(self.unless_stopped(self.mouse_move(point, None)).await)?;
        self.next_frame().await;
        let after = self.view().await?;
        if !after.control_of(found.node_in(&after)).is_some_and(|(_, control)| control.is("expanded")) {
            return Ok(None);
        }
        Ok(Some(self.finish(mark, ActionResult::on("opened", &found), Some(&view)).await?))
    }

    /// Moves the pointer onto a target and leaves it there.
    pub async fn hover(&self, target: &Target) -> Result<ActionResult> {
        self.require(Capability::Layout)?;
        let Actionable { view, found, point } =
            self.wait_actionable(target, TargetKind::Pointer, false, &mut Retry::new()).await?;
        let mark = self.begin_action().await;
        delivered(self.prepare_pointer(&view, &found, point).await)?;
        delivered(self.unless_stopped(self.mouse_move(point, None)).await)?;
        self.finish(mark, ActionResult::on("hovering over", &found), Some(&view)).await
    }

    /// Clicks a target once it can be used. If the layout shifts at the last moment, a guard keeps the click from the
    /// page, so it can be tried again.
    pub(super) async fn click_target(
        &self,
        target: &Target,
        target_kind: TargetKind,
        click: &Click,
    ) -> Result<(Actionable, Mark)> {
        let mut retry = Retry::new();
        loop {
            let actionable = self.wait_actionable(target, target_kind, true, &mut retry).await?;
            let mark = self.begin_action().await;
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
                let point = self.clickable_point(view, found, true, retry.failures).await?;
                let mark = self.begin_action().await;
                self.click_at(view, found, point, &Click::default()).await.map(|()| mark)
            };
            match attempt.await {
                Err(error) if !matches!(error, Error::Gone) => retry.after(self, error).await?,
                outcome => return outcome,
            }
        }
    }

    /// A rating takes its value from the star that it has last drawn as hovered, so it needs a frame before the press.
    pub(super) async fn rest_pointer_on(&self, view: &View, found: &Found) -> Result<()> {
        if self.page.engine().can(Capability::Layout)
            && let Ok(point) = self.clickable_point(view, found, true, 0).await
        {
            delivered(self.unless_stopped(self.mouse_move(point, None)).await)?;
            self.next_frame().await;
        }
        Ok(())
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
            self.call_script_on(script::start_click_guard(found.node)).await?;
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
        match self.in_document(&top, self.call_script(&world, script::stop_click_guard())).await {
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
        self.call_script(&world, script::watch_pointer()).await?;
        for _ in 0..MAX_HIT_TEST_FRAMES {
            self.unless_stopped(self.mouse_move(point, None)).await?;
            if self.call_script(&world, script::pointer_arrived()).await? {
                return Ok(());
            }
            self.next_frame().await;
        }
        Err(Error::Unreachable(found.described.clone()))
    }
}
