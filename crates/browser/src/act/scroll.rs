//! Scrolling a pane, and scrolling a feed to its end.

use std::collections::HashSet;
use std::fmt;

use super::result::ActionResult;
use crate::script::{self, NodeId, Scrolled};
use crate::target::Want;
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
            Some(target) => self.find_target(target, Want::Part).await.map(|(view, found)| (view, Some(found)))?,
            None => (self.view().await?, None),
        };
        let mark = self.arm().await;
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
            self.ask(&*self.world_of(NodeId { document, number: 0 })?, script::scroll_position(number, horizontal))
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
            if let Some(scrolled) = self.ask(&world, script::scroll_pane(number, &direction.to_string())).await? {
                return Ok(Some((world.document, scrolled)));
            }
        }
        Ok(None)
    }

    /// Scrolls down until nothing new comes, at most `max_scrolls` times, keeping the lines that a list recycles.
    pub async fn scan(&self, target: Option<&Target>, max_scrolls: u32) -> Result<Scan> {
        self.require(Capability::Layout)?;
        if max_scrolls > MAX_SCROLLS {
            return Err(Error::Invalid(format!("max_scrolls is at most {MAX_SCROLLS}; call again to go on")));
        }
        let mut node = match target {
            Some(target) => Some(self.find_target(target, Want::Part).await?.1.node),
            None => None,
        };
        let mut view = self.view().await?;
        let mut seen = crate::view::Collection::of(&view);
        let mut scrolls = 0;
        let ending = loop {
            if scrolls == max_scrolls {
                break "stopped at the limit; there may be more: call again to go on";
            }
            let mark = self.arm().await;
            let scrolled = self.scroll_pane(&view, node, Direction::Down).await?;
            let moved = scrolled.as_ref().is_some_and(|(_, scrolled)| scrolled.moved > 0);
            // The row that was named may be recycled, but its pane stays.
            node = scrolled.and_then(|(document, scrolled)| Some(NodeId { document, number: scrolled.pane?.node }));
            if !moved {
                self.wait_for_change(super::finish::FIRST_CHANGE_TIMEOUT).await;
            }
            view = self.read_after(mark).await?;
            if seen.add(&view) == 0 && !moved {
                break "reached the end";
            }
            scrolls += 1;
        };
        let scan = Scan { summary: format!("scrolled {scrolls} times and {ending}"), text: seen.write() };
        let mut memory = lock(&self.page.memory);
        memory.mark_reported(&view);
        Ok(memory.scan.insert(scan).clone())
    }

    /// What the tab's last scan collected.
    pub fn last_scan(&self) -> Option<Scan> {
        lock(&self.page.memory).scan.clone()
    }
}
