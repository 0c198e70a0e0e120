//! Scrolling a pane, and scrolling a feed to its end.

use std::collections::HashSet;
use std::fmt;

use super::result::ActionResult;
use crate::script::{self, BlockOffsets, GridText, NodeId, Scrolled};
use crate::target::TargetKind;
use crate::view::{Collection, Line, escape_fence};
use crate::{Capability, Error, Result, Scan, Tab, Target, View, lock};

const MAX_SCROLLS: u32 = 1000;

/// Which way to scroll: by most of a screen, or to an end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Direction {
    #[default]
    Down,
    Up,
    Left,
    Right,
    Top,
    Bottom,
}

impl fmt::Display for Direction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Tab {
    /// Scrolls the pane that holds `target` or, with none, the pane that a person would.
    pub async fn scroll(&self, direction: Direction, target: Option<&Target>) -> Result<ActionResult> {
        self.require(Capability::Layout)?;
        let (view, found) = match target {
            Some(target) => {
                self.find_target(target, TargetKind::Part).await.map(|(view, found)| (view, Some(found)))?
            }
            None => (self.view().await?, None),
        };
        let mark = self.begin_action().await;
        let Some((document, Scrolled { pane, moved })) =
            self.scroll_pane(&view, found.as_ref().map(|found| found.node), direction).await?
        else {
            return Ok(ActionResult::new("nothing scrolls that way: all of it is in view"));
        };
        let number = pane.as_ref().map(|pane| pane.node);
        let name = pane.map_or("the page".into(), |pane| pane.in_view(&view, document).to_string());
        let mut result = self.finish(mark, ActionResult::default(), None).await?;
        let horizontal = matches!(direction, Direction::Left | Direction::Right);
        let position = async {
            self.call_script(
                &*self.world_of(NodeId { document, number: 0 })?,
                script::scroll_position(number, horizontal),
            )
            .await
        };
        let place = match position.await {
            Ok((0, _)) => ", at the start".into(),
            Ok((at, max)) if at + 1 >= max => ", at the end".into(),
            Ok((at, max)) => format!(", at {at} of {max} px"),
            Err(_) => String::new(),
        };
        result.summary = if moved == 0 {
            format!("{name} did not move{place}")
        } else {
            format!("scrolled {name} by {moved} px{place}")
        };
        result.targets.extend(found.map(|found| found.stable_target));
        result.scrolled = moved > 0;
        Ok(result)
    }

    /// With no target, a page that does not scroll may hold a frame that does.
    async fn scroll_pane(
        &self,
        view: &View,
        node: Option<NodeId>,
        direction: Direction,
    ) -> Result<Option<(u64, Scrolled)>> {
        let shown: HashSet<_> = view.lines.iter().map(|line| line.node.document).chain([view.document]).collect();
        let mut worlds = self.worlds();
        worlds.retain(|world| shown.contains(&world.document));
        worlds.sort_by_key(|world| node.is_some_and(|node| node.document != world.document));
        for world in worlds {
            let number = node.filter(|node| node.document == world.document).map(|node| node.number);
            if let Some(scrolled) =
                self.call_script(&world, script::scroll_pane(number, &direction.to_string())).await?
            {
                return Ok(Some((world.document, scrolled)));
            }
        }
        Ok(None)
    }

    /// Scrolls down from the top, or from where the last scan stopped, until nothing new comes, at most `max_scrolls`
    /// times. It keeps the lines that a list recycles.
    pub async fn scan(&self, target: Option<&Target>, max_scrolls: u32) -> Result<Scan> {
        self.require(Capability::Layout)?;
        if max_scrolls > MAX_SCROLLS {
            return Err(Error::Invalid(format!("max_scrolls is at most {MAX_SCROLLS}; call again to go on")));
        }
        let node = match target {
            Some(target) => Some(self.find_target(target, TargetKind::Part).await?.1.node),
            None => None,
        };
        let scan = match self.scan_grid(node).await? {
            Some(scan) => scan,
            None => self.scan_lines(node, max_scrolls).await?,
        };
        self.show().await?;
        Ok(lock(&self.page.memory).scan.insert(scan).clone())
    }

    /// The rows of a grid whose lines would not be whole: it draws only some of its columns, or draws on a canvas.
    async fn scan_grid(&self, node: Option<NodeId>) -> Result<Option<Scan>> {
        let world = match node {
            Some(node) => self.world_of(node)?,
            None => self.top_world().await?,
        };
        if !self.scan_grids(&world, script::start_pane_grid_scan(node.map(|node| node.number))).await? {
            return Ok(None);
        }
        let GridText { rows, whole } = self.call_script(&world, script::finish_pane_grid_scan()).await?;
        let lines: Vec<_> = rows.iter().map(|cells| escape_fence(&cells.join(" | ")).into_owned()).collect();
        let summary = if whole { "scrolled through the grid and reached the end" } else { "scrolled through the grid" };
        Ok(Some(Scan { summary: summary.into(), text: lines.join("\n"), lacks_rows: !whole, resume_in: None }))
    }

    async fn scan_lines(&self, mut node: Option<NodeId>, max_scrolls: u32) -> Result<Scan> {
        let mut view = self.view().await?;
        let goes_on = self.last_scan().is_some_and(|scan| scan.resume_in == Some(view.document));
        let mut direction = if goes_on { Direction::Down } else { Direction::Top };
        let mut seen = Collection::default();
        if goes_on {
            seen.add(&view, &self.line_offsets(&view, node).await?.offsets);
        }
        let mut scrolls = 0;
        let has_ended = loop {
            let mark = self.begin_action().await;
            let scrolled = self.scroll_pane(&view, node, direction).await?;
            let moved = scrolled.as_ref().is_some_and(|(_, scrolled)| scrolled.moved > 0);
            // The row that was named may be recycled, but its pane stays.
            node = scrolled.and_then(|(document, scrolled)| Some(NodeId { document, number: scrolled.pane?.node }));
            let is_at_end = !moved && direction == Direction::Down;
            if is_at_end {
                self.wait_for_change(super::finish::FIRST_CHANGE_TIMEOUT).await;
            }
            self.next_frame().await;
            view = self.view().await?;
            let mut places = self.line_offsets(&view, node).await?;
            // Lists keep timers running after each scroll, so the page is waited for only if something is missing.
            if is_at_end || !places.filled || self.requests_since(mark) > 0 {
                view = self.read_after(mark).await?;
                places = self.line_offsets(&view, node).await?;
            }
            if seen.add(&view, &places.offsets) == 0 && is_at_end {
                break true;
            }
            if direction == Direction::Down {
                scrolls += 1;
            }
            if scrolls >= max_scrolls {
                break false;
            }
            direction = Direction::Down;
        };
        let ending =
            if has_ended { "reached the end" } else { "stopped at the limit; there may be more: call again to go on" };
        Ok(Scan {
            summary: format!("scrolled {scrolls} times and {ending}"),
            text: seen.write(),
            lacks_rows: false,
            resume_in: if has_ended { None } else { Some(view.document) },
        })
    }

    /// Where each line of `view` lies in the pane around `node`, or in the page.
    async fn line_offsets(&self, view: &View, node: Option<NodeId>) -> Result<BlockOffsets> {
        let document = node.map_or(view.document, |node| node.document);
        // No element has the number 0.
        let number_of = |line: &Line| if line.node.document == document { line.node.number } else { 0 };
        let blocks: Vec<_> = view.lines.iter().map(number_of).collect();
        let world = self.world_of(NodeId { document, number: 0 })?;
        self.call_script(&world, script::block_offsets(node.map(|node| node.number), &blocks)).await
    }

    /// What the tab's last scan collected.
    pub fn last_scan(&self) -> Option<Scan> {
        lock(&self.page.memory).scan.clone()
    }
}
