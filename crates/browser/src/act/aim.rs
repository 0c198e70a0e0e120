//! Finding the point in the window at which the pointer reaches an element, through any number of frames.

use std::sync::Arc;

use serde_json::{Value, json};

use super::retry::Retry;
use crate::page::frame::Frame;
use crate::page::world::World;
use crate::script::{self, HitTest, NodeId, Obstacle, Pattern, Role};
use crate::target::{Found, NameMatch, TargetKind, fit};
use crate::{Capability, Error, Metrics, Point, Result, Tab, Target, View, lock};

/// How many scroll alignments [`script::hit_test`] tries in turn.
const ALIGNMENTS: u32 = 3;
/// An element that shifts by more pixels than this in one frame is moving.
const MAX_DRIFT: f64 = 0.5;

/// A target that is ready for the pointer.
pub(super) struct Actionable {
    pub view: Arc<View>,
    pub found: Found,
    /// In the top frame's viewport.
    pub point: Point,
}

/// Where a frame's viewport lies in the top one: its origin and the directions of its axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    origin: Point,
    x_axis: Point,
    y_axis: Point,
}

impl Placement {
    const TOP: Self =
        Self { origin: Point { x: 0.0, y: 0.0 }, x_axis: Point { x: 1.0, y: 0.0 }, y_axis: Point { x: 0.0, y: 1.0 } };

    /// From the frame's coordinates to the top viewport's.
    pub fn to_top(self, Point { x, y }: Point) -> Point {
        Point {
            x: self.origin.x + x * self.x_axis.x + y * self.y_axis.x,
            y: self.origin.y + x * self.x_axis.y + y * self.y_axis.y,
        }
    }

    /// From the top viewport's coordinates to the frame's.
    fn to_frame(self, point: Point) -> Point {
        let (x, y) = (point.x - self.origin.x, point.y - self.origin.y);
        let determinant = self.x_axis.x * self.y_axis.y - self.x_axis.y * self.y_axis.x;
        Point {
            x: (x * self.y_axis.y - y * self.y_axis.x) / determinant,
            y: (y * self.x_axis.x - x * self.x_axis.y) / determinant,
        }
    }
}

impl HitTest {
    fn point(self, view: &View, found: &Found, document: u64) -> Result<Point> {
        let target = found.described.clone();
        match (self.point, self.cover, self.obstacle) {
            (Some(point), ..) => Ok(point),
            (_, Some(cover), _) => Err(Error::Covered { target, cover: cover.in_view(view, document).into() }),
            (.., Some(Obstacle::Disabled)) => Err(Error::Disabled(target)),
            (.., Some(Obstacle::Hidden)) => Err(Error::Hidden(target)),
            (.., Some(Obstacle::Moving)) => Err(Error::Moving(target)),
            _ => Err(Error::Unreachable(target)),
        }
    }
}

impl Tab {
    /// Finds a target and waits until the pointer can reach it and, if `enabled`, use it.
    pub(super) async fn wait_actionable(
        &self,
        target: &Target,
        target_kind: TargetKind,
        enabled: bool,
        retry: &mut Retry,
    ) -> Result<Actionable> {
        let mut covered = None;
        let mut is_first_try = retry.failures == 0 && (target.is_ref() || target.words().is_some());
        loop {
            let may_be_stale = std::mem::take(&mut is_first_try);
            let view = if may_be_stale { self.last_view_if_clean().await } else { self.view().await }?;
            let attempt = async {
                let found = self.locate(&view, target, target_kind).await?;
                // A change of style alone may have revealed an element whose name fits better.
                let fits_whole = |words| fit(&found.described.name, words) == Some(NameMatch::Whole);
                if may_be_stale && !target.is_ref() && !target.words().is_some_and(fits_whole) {
                    return Err(Error::Gone);
                }
                let point = match self.clickable_point(&view, &found, enabled, retry.failures).await {
                    Ok(point) if target_kind == TargetKind::Pointer => {
                        self.aim_at_words(target, &found).await?.unwrap_or(point)
                    }

                    Err(ref obstacle @ (Error::Covered { .. } | Error::Unreachable(_) | Error::Hidden(_)))
                        if matches!(target_kind, TargetKind::Field | TargetKind::Choice)
                            && self.is_out_of_reach_by_design(&found, obstacle).await =>
                    {
                        Point::default()
                    }
                    aimed => aimed?,
                };
                Ok((point, found))
            };
            match attempt.await {
                Ok((point, found)) => return Ok(Actionable { view, found, point }),
                // The last view lacks an element that only a change of style has revealed, so read the page again.
                Err(Error::Stale { .. }) if retry.failures == 0 => {
                    self.clear_view_cache().await;
                    retry.failures += 1;
                }
                // Only a miss in a fresh view counts against a name.
                Err(_) if may_be_stale && !target.is_ref() => {}
                Err(error @ Error::Covered { .. }) => {
                    covered = Some((retry.failures, error.clone()));
                    retry.after(self, error).await?;
                }
                // Scrolling a frame another way to avoid a cover can put the target outside the window.
                // The cover is then the real cause.
                Err(error @ Error::Unreachable(_)) => {
                    let error = match &covered {
                        Some((attempt, cover_error)) if retry.failures - attempt < ALIGNMENTS => cover_error.clone(),
                        _ => error,
                    };
                    retry.after(self, error).await?;
                }
                Err(error) => retry.after(self, error).await?,
            }
        }
    }

    /// A terminal hides its input, a code editor may let the pointer pass through its lines, and a slider's handle may
    /// be drawn by a pseudo-element alone.
    async fn is_out_of_reach_by_design(&self, found: &Found, obstacle: &Error) -> bool {
        let Ok(field) = self.call_script_on(script::field_info(found.node)).await else { return false };
        match field.pattern {
            Pattern::Terminal => true,
            Pattern::Code => field.part.is_some(),
            Pattern::Slider => matches!(obstacle, Error::Hidden(_)) && found.described.reference.is_some(),
            _ => false,
        }
    }

    /// Where the words of a target are, if it names a few of an element's words and not a control.
    async fn aim_at_words(&self, target: &Target, found: &Found) -> Result<Option<Point>> {
        let is_text = matches!(found.described.role, Role::Text | Role::Textbox | Role::Clickable);
        let Some(words) = target.words().filter(|_| is_text && self.page.engine().can(Capability::Layout)) else {
            return Ok(None);
        };
        match self.call_script_on(script::point_on_words(found.node, words)).await? {
            Some(point) => Ok(Some(self.to_top(found.node, point).await?)),
            None => Ok(None),
        }
    }

    /// From the coordinates of the frame of `node` to the top viewport's.
    pub(super) async fn to_top(&self, node: NodeId, point: Point) -> Result<Point> {
        Ok(self.placements(node).await?.pop().map_or(point, |(_, placement)| placement.to_top(point)))
    }

    /// The point in the top viewport at which the pointer reaches an element. `tries` counts the earlier failures.
    pub(super) async fn clickable_point(&self, view: &View, found: &Found, enabled: bool, tries: u32) -> Result<Point> {
        match self.aim(view, found, enabled, tries).await {
            // A frame cannot see that it lies outside the window, and scrolls only once it is told to.
            Err(Error::Unreachable(_)) if tries == 0 && found.node.document != view.document => {
                self.aim(view, found, enabled, 1).await
            }
            aimed => aimed,
        }
    }

    async fn aim(&self, view: &View, found: &Found, enabled: bool, tries: u32) -> Result<Point> {
        if let Some(point) = found.point {
            return Ok(point);
        }
        if !self.page.engine().can(Capability::Layout) {
            return self.aim_without_layout(found, enabled).await;
        }
        let in_frame = found.node.document != view.document;
        // The frame cannot see what covers it from outside, so after a miss it is told to scroll another way.
        let alignment = tries.checked_sub(1).filter(|_| in_frame);
        let aim = self.call_script_on(script::hit_test(found.node, enabled, alignment)).await?;
        let HitTest { may_be_moving, scrolled, needs_move_first, .. } = aim;
        let point = aim.point(view, found, found.node.document)?;
        let pointer = lock(&self.page.memory).pointer;
        if needs_move_first && let Some(pointer) = pointer {
            self.unless_stopped(self.mouse_move(pointer, None)).await?;
        }
        if may_be_moving {
            self.next_frame().await;
            let again = self.call_script_on(script::hit_test(found.node, enabled, None)).await?.point(
                view,
                found,
                found.node.document,
            )?;
            if (again.x - point.x).hypot(again.y - point.y) > MAX_DRIFT {
                return Err(Error::Moving(found.described.clone()));
            }
        }
        if !in_frame {
            return Ok(point);
        }
        if scrolled {
            // The frames around one in another process follow its scrolling a moment later.
            self.next_frame().await;
        }
        let placed = self.placements(found.node).await?;
        let point = placed[placed.len() - 1].1.to_top(point);
        for pair in placed.windows(2) {
            let ((outer, placement), (inner, _)) = (&pair[0], &pair[1]);
            let Point { x, y } = placement.to_frame(point);
            self.call_script(outer, script::hit_test_frame(&inner.frame, x, y)).await?.point(
                view,
                found,
                outer.document,
            )?;
        }
        Ok(point)
    }

    /// The frames from the top one down to that of `node`, and where each lies.
    pub(crate) async fn placements(&self, node: NodeId) -> Result<Vec<(Arc<World>, Placement)>> {
        let innermost = self.world_of(node)?;
        let frames: Vec<Frame> = self.page.state().ancestors(&innermost.frame).cloned().collect();
        let mut placed: Vec<(Arc<World>, Placement)> = Vec::new();
        // The browser measures boxes in the viewport of the outermost frame of each session.
        let mut session_root = Placement::TOP;
        for frame in frames.iter().rev() {
            let world = self.world(frame).await?;
            let Some((parent, _)) = placed.last() else {
                placed.push((world, Placement::TOP));
                continue;
            };
            let owner = parent.owner_of(&frame.id).await.ok_or(Error::Gone)?;
            let model = parent.session.call("DOM.getBoxModel", json!({ "backendNodeId": owner }));
            let Metrics { viewport, .. } = self.call_script(&world, script::metrics()).await?;
            let quad = self.unless_stopped(model).await.map_err(|_| Error::Gone)?["model"]["content"].take();
            let number = |index: usize| Value::as_f64(&quad[index]).unwrap_or_default();
            let [origin, right, below] =
                [0, 2, 6].map(|at| session_root.to_top(Point { x: number(at), y: number(at + 1) }));
            let axis = |end: Point, length: f64| Point {
                x: (end.x - origin.x) / length.max(1.0),
                y: (end.y - origin.y) / length.max(1.0),
            };
            let placement =
                Placement { origin, x_axis: axis(right, viewport.width), y_axis: axis(below, viewport.height) };
            if parent.session.id() != world.session.id() {
                session_root = placement;
            }
            placed.push((world, placement));
        }
        Ok(placed)
    }

    /// The corners of an element's box in the top frame's viewport, scrolling it into view first if asked.
    pub(crate) async fn bounds(&self, node: NodeId, scroll: bool) -> Result<(Point, Point)> {
        let corners: Vec<Point> = self.call_script_on(script::corners(node, scroll)).await?;
        if scroll {
            self.next_frame().await;
        }
        let placement = self.placements(node).await?.pop().map_or(Placement::TOP, |(_, placement)| placement);
        let extreme = |pick: fn(f64, f64) -> f64| {
            let placed = corners.iter().map(|&corner| placement.to_top(corner));
            placed.reduce(|a, b| Point { x: pick(a.x, b.x), y: pick(a.y, b.y) }).unwrap_or_default()
        };
        Ok((extreme(f64::min), extreme(f64::max)))
    }
}
