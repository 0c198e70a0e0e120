//! Dragging with a series of mouse moves, which the browser turns into native drag-and-drop where the page uses that.

use super::aim::Actionable;
use super::mouse::Button;
use super::result::{ActionResult, delivered};
use super::retry::Retry;
use crate::target::TargetKind;
use crate::{Capability, Point, Result, Tab, Target};

const STEPS: u32 = 10;
/// How many pixels the pointer moves to start a drag, before the page is scrolled to its destination.
const DRAG_START_DISTANCE: f64 = 8.0;
/// Two items are of the same size if they differ by less than this fraction.
const SIZE_TOLERANCE: f64 = 0.3;

impl Tab {
    /// Drags one target onto another.
    pub async fn drag(&self, from: &Target, to: &Target) -> Result<ActionResult> {
        self.require(Capability::Layout)?;
        let mut retry = Retry::new();
        // Move first and measure afterwards: a menu may close when the pointer leaves it, and shift the page.
        let first = self.wait_actionable(from, TargetKind::Pointer, true, &mut retry).await?;
        self.unless_stopped(self.mouse_move(first.point, None)).await?;
        let destination = self.wait_actionable(to, TargetKind::Pointer, false, &mut retry).await?.found;
        let Actionable { view, found, point: start } =
            self.wait_actionable(from, TargetKind::Pointer, true, &mut retry).await?;
        let (low, high) = self.bounds(found.node, false).await?;
        let size = Point { x: high.x - low.x, y: high.y - low.y };
        let viewport = self.metrics().await?.viewport;
        let mut area = self.bounds(destination.node, false).await?;
        let mark = self.begin_action().await;
        self.prepare_pointer(&view, &found, start).await?;
        self.unless_stopped(self.mouse_move(start, None)).await?;
        let mut end = start;
        let moves = async {
            self.unless_stopped(self.mouse_button(start, Button::Left, true, 1, 0)).await?;
            let drop_at = |area| destination.point.unwrap_or_else(|| drop_point(start, size, area));
            if !(0.0..viewport.height).contains(&drop_at(area).y) || !(0.0..viewport.width).contains(&drop_at(area).x) {
                self.drag_in_steps(start, Point { x: start.x + DRAG_START_DISTANCE, ..start }, 2).await?;
                area = self.bounds(destination.node, true).await?;
            }
            end = drop_at(area);
            self.drag_in_steps(start, end, STEPS).await?;
            // A drop zone accepts only after a `dragover`, which needs a move within it.
            self.drag_in_steps(end, end, 1).await
        };
        let moved = moves.await;
        let released = self.unless_stopped(self.mouse_button(end, Button::Left, false, 1, 0)).await;
        delivered(moved.and(released))?;
        let mut result = ActionResult::on("dragged", &found);
        result.summary += &format!(" to {}", destination.described);
        result.targets.push(destination.stable_target);
        self.finish(mark, result, Some(&view)).await
    }

    async fn drag_in_steps(&self, from: Point, to: Point, steps: u32) -> Result<()> {
        for step in 1..=steps {
            let fraction = f64::from(step) / f64::from(steps);
            let point = Point { x: from.x + (to.x - from.x) * fraction, y: from.y + (to.y - from.y) * fraction };
            self.unless_stopped(self.mouse_move(point, Some(Button::Left))).await?;
        }
        Ok(())
    }
}

/// The middle of the destination. Sortable lists move an item only once it has passed its neighbour's middle, so on a
/// destination of the item's own size, in line with it, the point lies a little further on.
fn drop_point(start: Point, size: Point, (low, high): (Point, Point)) -> Point {
    let middle = Point { x: (low.x + high.x) / 2.0, y: (low.y + high.y) / 2.0 };
    let (width, height) = (high.x - low.x, high.y - low.y);
    let (dx, dy) = (middle.x - start.x, middle.y - start.y);
    let same_width = (width - size.x).abs() < size.x * SIZE_TOLERANCE;
    let same_height = (height - size.y).abs() < size.y * SIZE_TOLERANCE;
    let same_column = dx.abs() < width / 2.0;
    let same_row = dy.abs() < height / 2.0;
    if same_column && same_height {
        Point { y: middle.y + height / 4.0 * dy.signum(), ..middle }
    } else if same_row && same_width && same_height {
        Point { x: middle.x + width / 4.0 * dx.signum(), ..middle }
    } else {
        middle
    }
}
