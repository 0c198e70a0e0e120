//! Where Lightpanda differs from what CDP describes, and what we do about it.

use serde_json::json;
use webrain_cdp::{Event, Session};

use crate::page::Page;
use crate::target::Found;
use crate::{Ability, Button, Click, Error, Point, Result, Tab, clip, quote, text};

pub(crate) fn set_up(session: &Session) {
    session.send(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({ "source": include_str!("../page/lightpanda/beacon.js") }),
    );
}

/// Tells the caller of a dialog or a new tab, neither of which it can then reach. Says whether the event is dealt with.
pub(crate) fn explain(page: &Page, event: &Event<'_>) -> bool {
    match event.method {
        "Page.javascriptDialogOpening" => {
            let (kind, message) = (text(&event.value()["type"]), quote(&text(&event.value()["message"])));
            page.announce(format!(
                "the {kind} dialog {message} was dismissed, because lightpanda cannot wait for an answer"
            ));
            true
        }
        // A new tab is a frame that was never attached.
        "Page.frameRequestedNavigation" if !page.state().frames.contains_key(&text(&event.value()["frameId"])) => {
            let url = clip(&text(&event.value()["url"]), 300);
            page.announce(format!(
                "the page opened {url} in a second tab, which lightpanda cannot show; navigate there"
            ));
            true
        }
        _ => false,
    }
}

impl Tab {
    /// Its boxes are made up, so nothing is aimed at. The element need only be shown and, if `enabled`, usable.
    pub(crate) async fn aim_without_layout(&self, found: &Found, enabled: bool) -> Result<Point> {
        match self.ask_of::<Option<String>>(found.node, "hindrance", &[]).await?.as_deref() {
            Some("hidden") => Err(Error::Hidden(found.described.clone())),
            Some("disabled") if enabled => Err(Error::Disabled(found.described.clone())),
            _ => Ok(Point::default()),
        }
    }

    /// Its own command for a click takes an element, and knows only a plain one.
    pub(crate) async fn press_without_layout(&self, found: &Found, click: &Click) -> Result<()> {
        if click.button != Button::Left || click.count > 1 || !click.modifiers.is_empty() {
            self.require(Ability::Layout)?;
        }
        let node = self.world_of(found.node)?.backend_id(found.node.number).await?;
        self.command("LP.clickNode", json!({ "backendNodeId": node })).await.map(drop)
    }
}
