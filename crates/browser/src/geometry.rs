//! Points and sizes.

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
