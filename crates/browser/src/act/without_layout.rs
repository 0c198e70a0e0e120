//! Clicking in Lightpanda, which has no layout.

use serde_json::json;

use super::mouse::{Button, Click};
use crate::script::{self, Obstacle};
use crate::target::Found;
use crate::{Capability, Error, Point, Result, Tab};

impl Tab {
    /// Lightpanda's boxes are made up, so the element need only be shown and, if `enabled`, not disabled.
    pub(super) async fn aim_without_layout(&self, found: &Found, enabled: bool) -> Result<Point> {
        match self.call_script_on(script::obstacle_without_layout(found.node)).await? {
            Some(Obstacle::Hidden) => Err(Error::Hidden(found.described.clone())),
            Some(Obstacle::Disabled) if enabled => Err(Error::Disabled(found.described.clone())),
            _ => Ok(Point::default()),
        }
    }

    /// Lightpanda's own command takes an element, and can only do a single left click.
    pub(super) async fn click_without_layout(&self, found: &Found, click: &Click) -> Result<()> {
        if click.button != Button::Left || click.count > 1 || !click.modifiers.is_empty() {
            self.require(Capability::Layout)?;
        }
        let node = self.world_of(found.node)?.backend_id(found.node.number).await?;
        self.command("LP.clickNode", json!({ "backendNodeId": node })).await?;
        Ok(())
    }
}
