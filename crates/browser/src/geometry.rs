//! Points, sizes and boxes.

use serde::{Deserialize, Serialize};

/// A place, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// From the left.
    pub x: f64,
    /// From the top.
    pub y: f64,
}

/// A size, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// How large a page is, and which part of it is in the window.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Metrics {
    /// The window's inside.
    pub viewport: Size,
    /// The whole page.
    pub page: Size,
    /// The window's corner on the page.
    pub scroll: Point,
    /// Device pixels to a CSS pixel.
    pub scale: f64,
}

/// What does not fit the width that a page is laid out for.
#[derive(Clone, Debug, Deserialize)]
pub struct Overflow {
    /// That width, without a scroll bar.
    pub width: f64,
    /// The outermost elements that reach past it.
    pub elements: Vec<OverflowingElement>,
}

/// An element that widens its page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OverflowingElement {
    /// Its tag, id and first classes, as a selector.
    pub element: String,
    /// The start of its text.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// How many CSS pixels it sticks out.
    pub by: u32,
}

/// A rectangle in whole CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Area {
    /// The part that is in `other` too.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        if x >= right || y >= bottom {
            return None;
        }
        Some(Self { x, y, width: right - x, height: bottom - y })
    }

    /// Whether a point is in it.
    pub fn contains(self, x: f64, y: f64) -> bool {
        (self.x.into()..self.right().into()).contains(&x) && (self.y.into()..self.bottom().into()).contains(&y)
    }

    pub(crate) fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    pub(crate) fn bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }
}

/// A box as the browser measures it, which may start outside the window.
#[derive(Deserialize)]
pub(crate) struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}
