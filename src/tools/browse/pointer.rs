//! `click`, `hover`, `scroll`, `check`, `drag` and `dismiss_overlays`: what a person does with a mouse.

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_browser::{self as browser, ActionResult};

use crate::arguments::optional_target;
use crate::{Call, Effects, Result, Shared, Tool};

/// Click; answers with what changed.
///
/// The click is a trusted one, at a point that really reaches the target. A covered, moving or disabled target gets
/// 2 s to become usable.
#[derive(Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Button {
    Left,
    Right,
    Middle,
}

impl Tool for Click {
    type Output = ActionResult;

    const NAME: &str = "click";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;
    const COMMAS: &[&str] = &["modifiers"];

    async fn run(self, call: &Call) -> Result<ActionResult> {
        let button = match self.button {
            Some(Button::Left) | None => browser::Button::Left,
            Some(Button::Right) => browser::Button::Right,
            Some(Button::Middle) => browser::Button::Middle,
        };
        let click = browser::Click { button, count: self.count.unwrap_or(1), modifiers: self.modifiers };
        Ok(call.tab()?.click(&self.target.parse()?, &click).await?)
    }
}

/// Move the pointer onto a target.
#[derive(Deserialize, JsonSchema)]
pub struct Hover {
    /// As for click.
    target: String,
}

impl Tool for Hover {
    type Output = ActionResult;

    const NAME: &str = "hover";
    const EFFECTS: Effects = Effects::CHANGES;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        Ok(call.tab()?.hover(&self.target.parse()?).await?)
    }
}

/// Scroll to load more. Clicks scroll by themselves.
#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    /// Default down.
    ///
    /// By most of a screen, or to an end.
    direction: Option<Direction>,
    /// Anything in the pane.
    target: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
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
    type Output = ActionResult;

    const NAME: &str = "scroll";
    const EFFECTS: Effects = Effects::CHANGES;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;
    const POSITIONAL: &[&str] = &["direction"];

    async fn run(self, call: &Call) -> Result<ActionResult> {
        let direction = match self.direction {
            Some(Direction::Down) | None => browser::Direction::Down,
            Some(Direction::Up) => browser::Direction::Up,
            Some(Direction::Left) => browser::Direction::Left,
            Some(Direction::Right) => browser::Direction::Right,
            Some(Direction::Top) => browser::Direction::Top,
            Some(Direction::Bottom) => browser::Direction::Bottom,
        };
        let target = optional_target(&self.target)?;
        Ok(call.tab()?.scroll(direction, target.as_ref()).await?)
    }
}

/// Set a checkbox, radio button or switch, whatever its state, and read it back.
#[derive(Deserialize, JsonSchema)]
pub struct Check {
    /// As for click.
    target: String,
    /// True unless told.
    checked: Option<bool>,
}

impl Tool for Check {
    type Output = ActionResult;

    const NAME: &str = "check";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        Ok(call.tab()?.check(&self.target.parse()?, self.checked.unwrap_or(true)).await?)
    }
}

/// Drag one target onto another, in steps. Native drag-and-drop works too.
#[derive(Deserialize, JsonSchema)]
pub struct Drag {
    /// What to take: a target, as for `click`.
    from: String,
    /// Where to drop it: a target or a point.
    to: String,
}

impl Tool for Drag {
    type Output = ActionResult;

    const NAME: &str = "drag";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        Ok(call.tab()?.drag(&self.from.parse()?, &self.to.parse()?).await?)
    }
}

/// Clear what covers the page, never accepting terms or tracking.
///
/// It presses a button that refuses or closes. A notice that offers only agreement is hidden, unanswered.
#[derive(Deserialize, JsonSchema)]
pub struct DismissOverlays {}

impl Tool for DismissOverlays {
    type Output = ActionResult;

    const NAME: &str = "dismiss_overlays";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        Ok(call.tab()?.dismiss_overlays().await?)
    }
}
