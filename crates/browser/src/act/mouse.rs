//! Mouse buttons, and sending single mouse events.

use serde_json::json;
use webrain_cdp::Reply;

use crate::{Point, Tab};

/// A mouse button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Button {
    /// The main button.
    #[default]
    Left,
    /// The one that opens a context menu.
    Right,
    /// The wheel.
    Middle,
}

/// How to click. The default is one click of the left button.
#[derive(Clone, Debug, Default)]
pub struct Click {
    /// Which button.
    pub button: Button,
    /// 2 for a double click; 0 counts as 1.
    pub count: u32,
    /// Keys held meanwhile: `Shift`, `Control`, `Alt`, `Meta`.
    pub modifiers: Vec<String>,
}

impl Button {
    fn name_and_bit(self) -> (&'static str, u8) {
        match self {
            Self::Left => ("left", 1),
            Self::Right => ("right", 2),
            Self::Middle => ("middle", 4),
        }
    }
}

impl Tab {
    pub(super) fn mouse_move(&self, Point { x, y }: Point, held: Option<Button>) -> Reply {
        crate::lock(&self.page.memory).pointer = Some(Point { x, y });
        let (button, buttons) = held.map_or(("none", 0), Button::name_and_bit);
        let event = json!({ "type": "mouseMoved", "x": x, "y": y, "button": button, "buttons": buttons });
        self.page.session.call("Input.dispatchMouseEvent", event)
    }

    pub(super) fn mouse_button(
        &self,
        Point { x, y }: Point,
        button: Button,
        down: bool,
        count: u32,
        modifiers: u8,
    ) -> Reply {
        if down {
            self.page.record_user_gesture();
        }
        let (button, bit) = button.name_and_bit();
        let (kind, buttons) = if down { ("mousePressed", bit) } else { ("mouseReleased", 0) };
        let event = json!({
            "type": kind, "x": x, "y": y, "button": button, "buttons": buttons,
            "clickCount": count, "modifiers": modifiers,
        });
        self.page.session.call("Input.dispatchMouseEvent", event)
    }
}
