//! Dragging, in steps as a hand would. The browser turns the same steps into native drag-and-drop where the page uses it.

use super::aim::Actionable;
use super::mouse::Button;
use super::result::{ActionResult, delivered};
use super::retry::Retry;
use crate::target::Want;
use crate::{Point, Result, Tab, Target};

const STEPS: u32 = 10;

impl Tab {
    /// Drags one target onto another.
    pub async fn drag(&self, from: &Target, to: &Target) -> Result<ActionResult> {
        self.require(crate::Capability::Layout)?;
        let mut retry = Retry::new();
        // Wherever the pointer was, a menu may close when it leaves, and shift the page.
        let first = self.wait_actionable(from, Want::Pointer, true, &mut retry).await?;
        self.unless_stopped(self.mouse_move(first.point, None)).await?;
        let goal = self.wait_actionable(to, Want::Pointer, false, &mut retry).await?.found;
        let Actionable { view, found, point: start } =
            self.wait_actionable(from, Want::Pointer, true, &mut retry).await?;
        let (low, high) = self.bounds(found.node, false).await?;
        let size = Point { x: high.x - low.x, y: high.y - low.y };
        let viewport = self.metrics().await?.viewport;
        let mut area = self.bounds(goal.node, false).await?;
        let mark = self.arm().await;
        self.arrive(&view, &found, start).await?;
        self.unless_stopped(self.mouse_move(start, None)).await?;
        let mut end = start;
        let moves = async {
            self.unless_stopped(self.mouse_button(start, Button::Left, true, 1, 0)).await?;
            let landing = |area| goal.point.unwrap_or_else(|| landing_point(start, size, area));
            if !(0.0..viewport.height).contains(&landing(area).y) || !(0.0..viewport.width).contains(&landing(area).x) {
                self.glide(start, Point { x: start.x + 8.0, ..start }, 2).await?;
                area = self.bounds(goal.node, true).await?;
            }
            end = landing(area);
            self.glide(start, end, STEPS).await?;
            // A drop zone accepts only after a `dragover`, which needs a move within it.
            self.glide(end, end, 1).await
        };
        let moved = moves.await;
        let released = self.unless_stopped(self.mouse_button(end, Button::Left, false, 1, 0)).await;
        delivered(moved.and(released))?;
        let mut done = ActionResult::on("dragged", &found);
        done.summary += &format!(" to {}", goal.described);
        done.targets.push(goal.stable_target);
        self.finish(mark, done, Some(&view)).await
    }

    async fn glide(&self, from: Point, to: Point, steps: u32) -> Result<()> {
        for step in 1..=steps {
            let share = f64::from(step) / f64::from(steps);
            let point = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
            self.unless_stopped(self.mouse_move(point, Some(Button::Left))).await?;
        }
        Ok(())
    }
}

/// The middle of the goal. Sortable lists move an item only once it has passed its neighbour's middle, so on a goal of
/// the item's own size, in line with it, the point lies a little further on.
fn landing_point(start: Point, size: Point, (low, high): (Point, Point)) -> Point {
    let middle = Point { x: (low.x + high.x) / 2.0, y: (low.y + high.y) / 2.0 };
    let (width, height) = (high.x - low.x, high.y - low.y);
    let (dx, dy) = (middle.x - start.x, middle.y - start.y);
    if dx.abs() < width / 2.0 && (height - size.y).abs() < size.y * 0.3 {
        Point { y: middle.y + height / 4.0 * dy.signum(), ..middle }
    } else if dy.abs() < height / 2.0 && (width - size.x).abs() < size.x * 0.3 && (height - size.y).abs() < size.y * 0.3
    {
        Point { x: middle.x + width / 4.0 * dx.signum(), ..middle }
    } else {
        middle
    }
}
