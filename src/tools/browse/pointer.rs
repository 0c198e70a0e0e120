//! `click`, `hover`, `scroll`, `check`, `drag` and `dismiss_overlays`: what a person does with a mouse.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser as browser;

use super::{ACTION, act, optional};
use crate::{Call, Effect, Reply, Result, Shared, Tool};

/// Click; answers with what changed.
///
/// The click is a trusted one, at a point that really reaches the target. A covered, moving or disabled target gets
/// 2 s to become usable.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Click {
    /// A ref (e5), role "name", visible text, CSS selector or x,y.
    ///
    /// Also `xpath=...`. Namesakes are told apart by their row (`button "Edit" in "Alba"`) or their order
    /// (`button "Edit" #2`).
    target: String,
    /// Default left.
    button: Option<Button>,
    /// 2 for a double click.
    count: Option<u32>,
    /// Keys to hold: Shift, Control, Alt, Meta.
    #[serde(default)]
    modifiers: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Button {
    Left,
    Right,
    Middle,
}

impl Tool for Click {
    const NAME: &str = "click";
    const EFFECT: Effect = Effect::Acts;
    const STARRED: bool = true;
    const SHARED: &[Shared] = ACTION;
    const COMMAS: &[&str] = &["modifiers"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let button = match self.button {
            Some(Button::Left) | None => browser::Button::Left,
            Some(Button::Right) => browser::Button::Right,
            Some(Button::Middle) => browser::Button::Middle,
        };
        let click = browser::Click { button, count: self.count.unwrap_or(1), modifiers: self.modifiers.clone() };
        act(call, &self, async |tab| tab.click(&self.target.parse()?, &click).await).await
    }
}

/// Move the pointer onto a target.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Hover {
    /// As for click.
    target: String,
}

impl Tool for Hover {
    const NAME: &str = "hover";
    const EFFECT: Effect = Effect::Changes;
    const STARRED: bool = true;
    const SHARED: &[Shared] = ACTION;

    async fn run(self, call: &Call) -> Result<Reply> {
        act(call, &self, async |tab| tab.hover(&self.target.parse()?).await).await
    }
}

/// Scroll to load more. Clicks scroll by themselves.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Scroll {
    /// Default down.
    ///
    /// By most of a screen, or to an end.
    direction: Option<Direction>,
    /// Anything in the pane.
    target: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Down,
    Up,
    Left,
    Right,
    Top,
    Bottom,
}

impl Tool for Scroll {
    const NAME: &str = "scroll";
    const EFFECT: Effect = Effect::Changes;
    const STARRED: bool = true;
    const SHARED: &[Shared] = ACTION;
    const POSITIONAL: &[&str] = &["direction"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let direction = match self.direction {
            Some(Direction::Down) | None => browser::Direction::Down,
            Some(Direction::Up) => browser::Direction::Up,
            Some(Direction::Left) => browser::Direction::Left,
            Some(Direction::Right) => browser::Direction::Right,
            Some(Direction::Top) => browser::Direction::Top,
            Some(Direction::Bottom) => browser::Direction::Bottom,
        };
        let target = optional(&self.target)?;
        act(call, &self, async |tab| tab.scroll(direction, target.as_ref()).await).await
    }
}

/// Set a checkbox, radio button or switch, whatever its state, and read it back.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Check {
    /// As for click.
    target: String,
    /// True unless told.
    checked: Option<bool>,
}

impl Tool for Check {
    const NAME: &str = "check";
    const EFFECT: Effect = Effect::Acts;
    const SHARED: &[Shared] = ACTION;

    async fn run(self, call: &Call) -> Result<Reply> {
        act(call, &self, async |tab| tab.check(&self.target.parse()?, self.checked.unwrap_or(true)).await).await
    }
}

/// Drag one target onto another, in steps. Native drag-and-drop works too.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Drag {
    /// What to take: a target, as for `click`.
    from: String,
    /// Where to drop it: a target or a point.
    to: String,
}

impl Tool for Drag {
    const NAME: &str = "drag";
    const EFFECT: Effect = Effect::Acts;
    const SHARED: &[Shared] = ACTION;

    async fn run(self, call: &Call) -> Result<Reply> {
        act(call, &self, async |tab| tab.drag(&self.from.parse()?, &self.to.parse()?).await).await
    }
}

/// Clear what covers the page, never accepting terms or tracking.
///
/// It presses a button that refuses or closes. A notice that offers only agreement is hidden, unanswered.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct DismissOverlays {}

impl Tool for DismissOverlays {
    const NAME: &str = "dismiss_overlays";
    const EFFECT: Effect = Effect::Acts;
    const SHARED: &[Shared] = ACTION;

    async fn run(self, call: &Call) -> Result<Reply> {
        act(call, &self, async |tab| tab.dismiss_overlays().await).await
    }
}
