//! Clicking in Lightpanda, which has no layout, and in Obscura, whose layout we do not rely on.

use serde_json::json;

use super::mouse::{Button, Click};
use crate::script::{self, Obstacle};
use crate::target::Found;
use crate::{Capability, Engine, Error, Point, Result, Tab};

impl Tab {
    /// There is no point to aim at, so the element need only be shown and, if `enabled`, not disabled.
    pub(super) async fn aim_without_layout(&self, found: &Found, enabled: bool) -> Result<Point> {
        match self.call_script_on(script::obstacle_without_layout(found.node)).await? {
            Some(Obstacle::Hidden) => Err(Error::Hidden(found.described.clone())),
            Some(Obstacle::Disabled) if enabled => Err(Error::Disabled(found.described.clone())),
            _ => Ok(Point::default()),
        }
    }

    /// The click goes to the element, and can only be a single left one.
    pub(super) async fn click_without_layout(&self, found: &Found, click: &Click) -> Result<()> {
        if click.button != Button::Left || click.count > 1 || !click.modifiers.is_empty() {
            self.require(Capability::Layout)?;
        }
        let world = self.world_of(found.node)?;
        if self.page.engine() == Engine::Obscura {
            return self.unless_stopped(world.click_in_obscura(found.node.number)).await;
        }
        let node = world.backend_id(found.node.number).await?;
        self.command("LP.clickNode", json!({ "backendNodeId": node })).await?;
        Ok(())
    }
}
