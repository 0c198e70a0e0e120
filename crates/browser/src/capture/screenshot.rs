//! Screenshots.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::future::join_all;
use serde_json::json;

use crate::script;
use crate::target::TargetKind;
use crate::{Capability, Error, Metrics, Point, Result, Size, Tab, Target, View, text};

/// The most device pixels that one capture may have.
const MAX_PIXELS: f64 = 64e6;
const MAX_LABELS: usize = 2000;
const MAX_SIDE: f64 = 32_000.0;
/// A window that is hidden draws nothing, and would keep us waiting for ever.
const SHORT_TIMEOUT: Duration = Duration::from_secs(4);
const LONG_TIMEOUT: Duration = Duration::from_secs(20);

/// What to capture. The default is the window.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    /// Only this element.
    pub target: Option<Target>,
    /// The whole page, however far it scrolls.
    pub full_page: bool,
    /// Draw each control's ref on it.
    pub annotate: bool,
}

/// A picture of a page. Passwords are dots, even where the page has revealed them.
pub struct Screenshot {
    /// The image.
    pub png: Vec<u8>,
    /// The size of what it shows, in CSS pixels.
    pub size: Size,
    /// The size of what was asked for, if that was too large to capture whole.
    pub cut_from: Option<Size>,
}

impl Tab {
    /// Takes a screenshot.
    pub async fn screenshot(&self, capture: &Capture) -> Result<Screenshot> {
        self.require(Capability::Screenshots)?;
        let (view, bounds) = match &capture.target {
            Some(target) => {
                let (view, found) = self.find_target(target, TargetKind::Pointer).await?;
                let (low, high) = self.bounds(found.node, true).await?;
                if high.x - low.x < 1.0 || high.y - low.y < 1.0 {
                    return Err(Error::Hidden(found.described));
                }
                (view, Some((low, high)))
            }
            None => (self.view().await?, None),
        };
        let Metrics { viewport, page, scroll, scale } = self.metrics().await?;
        let (origin, requested) = match bounds {
            Some((low, high)) => (
                Point { x: low.x + scroll.x, y: low.y + scroll.y },
                Size { width: high.x - low.x, height: high.y - low.y },
            ),
            None if capture.full_page => (Point::default(), page),
            None => (scroll, viewport),
        };
        let width = requested.width.min(MAX_SIDE / scale);
        let size = Size {
            width,
            height: requested.height.min(MAX_SIDE / scale).min((MAX_PIXELS / scale / scale / width).floor()),
        };
        let png = self.capture(origin, size, capture.annotate.then_some(&view)).await?;
        Ok(Screenshot { png, size, cut_from: (size != requested).then_some(requested) })
    }

    /// A PNG of one area of the page, with the refs of `annotated` drawn on it.
    pub(crate) async fn capture(&self, origin: Point, size: Size, annotated: Option<&View>) -> Result<Vec<u8>> {
        let Metrics { viewport, scroll, .. } = self.metrics().await?;
        let beyond_viewport = origin.y < scroll.y
            || origin.y + size.height > scroll.y + viewport.height
            || origin.x + size.width > scroll.x + viewport.width;
        let clip = json!({ "x": origin.x, "y": origin.y, "width": size.width, "height": size.height, "scale": 1 });
        let params = json!({
            "format": "png", "clip": clip, "captureBeyondViewport": beyond_viewport, "optimizeForSpeed": true,
        });
        let take = |time_limit| {
            self.page.unless_interrupted(
                self.page.session.call("Page.captureScreenshot", params.clone()).timeout(time_limit),
            )
        };
        let taking = async {
            match take(if beyond_viewport { LONG_TIMEOUT } else { SHORT_TIMEOUT }).await {
                Err(Error::Protocol(_)) if !beyond_viewport => {
                    // In the user's own browser a slow screenshot is better than taking their focus.
                    if !self.page.context.browser.is_users_own() {
                        self.page.session.send("Page.bringToFront", json!({}));
                    }
                    take(LONG_TIMEOUT).await
                }
                taken => taken,
            }
        };
        let taken = self.while_marked(annotated, taking).await;
        let taken =
            taken.map_err(|error| if let Error::Protocol(cause) = error { Error::Capture(cause) } else { error })?;
        STANDARD.decode(text(&taken["data"])).map_err(|error| Error::Capture(error.to_string()))
    }

    /// Does `work` while secrets are drawn as dots, and the refs of `annotated` are drawn too.
    pub(crate) async fn while_marked<T>(
        &self,
        annotated: Option<&View>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let worlds = self.worlds();
        let marked = worlds.iter().map(|world| async move {
            let controls = annotated.into_iter().flat_map(View::controls);
            let own = controls.filter(|control| control.node.document == world.document).take(MAX_LABELS);
            let labels: Vec<_> = own.map(|control| (control.node.number, control.reference.to_string())).collect();
            self.call_script(world, script::add_marks(&labels)).await.and(self.mask_echoes(world).await)
        });
        let mut errors = join_all(marked).await.into_iter().filter_map(Result::err);
        // A frame that could not mask its secrets must not be shown.
        let result = match errors.find(|error| !matches!(error, Error::Navigated)) {
            Some(error) => Err(error),
            None => work.await,
        };
        join_all(worlds.iter().map(|world| self.call_script(world, script::remove_marks()))).await;
        result
    }
}
