//! Moving one thumb of a slider, by its arrow keys or by the pointer, and reading its value after each move.

use super::readout::Readout;
use crate::act::keys::Key;
use crate::act::mouse::Button;
use crate::act::widget::recognize::Widget;
use crate::script::{self, NodeId, SliderState};
use crate::target::{Found, NameMatch, fit};
use crate::{Capability, Error, Point, Result, Tab};

/// A longer way is dragged.
const MAX_QUICK_STEPS: f64 = 150.0;
/// For a slider that cannot be dragged.
const MAX_STEPS: f64 = 2000.0;
/// How many times the keys or the pointer are corrected.
const MAX_ROUNDS: usize = 12;
/// How many named steps are tried in each direction.
const MAX_NAMED_STEPS: usize = 100;
/// How many pixels the first move of a drag goes. It doubles until the value changes.
const FIRST_DRAG: f64 = 16.0;
/// No track is longer than this many pixels.
const MAX_DRAG: f64 = 8000.0;
/// The relative error that arithmetic on decimal steps leaves.
const TOLERANCE: f64 = 1e-9;

pub(super) fn is_equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE * a.abs().max(1.0)
}

pub(super) struct Thumb<'a> {
    tab: &'a Tab,
    widget: &'a Widget,
    node: NodeId,
    pub state: SliderState,
    readout: Option<Readout>,
    /// Its value before the first move, and now. Unknown until a move has shown where it can be read.
    pub start: Option<f64>,
    pub now: Option<f64>,
}

impl<'a> Thumb<'a> {
    pub async fn read(tab: &'a Tab, widget: &'a Widget, node: NodeId) -> Result<Self> {
        let state = tab.call_script_on(script::read_slider(node)).await?;
        Ok(Self { tab, widget, node, readout: None, start: state.number(), now: state.number(), state })
    }

    pub fn is_at(&self, goal: f64) -> bool {
        self.now.is_some_and(|now| is_equal(now, goal))
    }

    pub async fn read_again(&mut self) -> Result<()> {
        self.state = match self.tab.call_script_on(script::read_slider(self.node)).await {
            Err(Error::Gone) if self.node == self.widget.found.node => {
                self.node = self.widget.found.node_in(&*self.tab.view().await?);
                self.tab.call_script_on(script::read_slider(self.node)).await?
            }
            state => state?,
        };
        self.now = self.state.number();
        if self.now.is_none() {
            let view = self.tab.view().await?;
            self.readout = self.readout.or_else(|| Readout::between(&self.widget.view, &view));
            self.start = self.readout.and_then(|readout| readout.read(&self.widget.view));
            self.now = self.readout.and_then(|readout| readout.read(&view));
        }
        Ok(())
    }

    /// Presses an arrow key this many times, backwards if negative. Says whether the slider moved.
    async fn press_arrows(&mut self, steps: f64) -> Result<bool> {
        let key = match (self.state.vertical, steps > 0.0) {
            (true, true) => "ArrowUp",
            (true, false) => "ArrowDown",
            (false, true) => "ArrowRight",
            (false, false) => "ArrowLeft",
        };
        let before = (self.now, self.state.text.clone());
        let mark = self.tab.begin_action().await;
        if !self.tab.call_script_on(script::focus_field(self.node, false)).await? {
            return Ok(false);
        }
        self.tab.send_keys(std::iter::repeat_n(Key::parse(key)?, steps.abs() as usize)).await?;
        self.tab.settle(mark).await?;
        self.read_again().await?;
        Ok((self.now, self.state.text.clone()) != before)
    }

    /// Moves as near to `goal` as the slider goes.
    pub async fn move_to(&mut self, goal: f64) -> Result<()> {
        if self.is_at(goal) {
            return Ok(());
        }
        let step = self.learn_step(goal).await?;
        let can_drag = self.state.is_thumb && self.tab.page.engine().can(Capability::Layout);
        let max_steps = if can_drag { MAX_QUICK_STEPS } else { MAX_STEPS };
        self.step_to(goal, step, max_steps).await?;
        // The keys of some sliders do nothing, or take longer steps than the pointer.
        if can_drag && !self.is_at(goal) {
            self.drag_to(goal).await?;
            self.step_to(goal, step, max_steps).await?;
        }
        Ok(())
    }

    /// Presses one key, and gives what a forward key adds to the value.
    async fn learn_step(&mut self, goal: f64) -> Result<Option<f64>> {
        let towards = if self.now.is_some_and(|now| goal < now) { -1.0 } else { 1.0 };
        for direction in [towards, -towards] {
            let before = self.now;
            if self.press_arrows(direction).await?
                && let (Some(before), Some(now)) = (before.or(self.start), self.now)
                && !is_equal(before, now)
            {
                return Ok(Some((now - before) * direction));
            }
        }
        Ok(None)
    }

    /// Goes by keys, unless that takes more than `max_steps`. Steps may differ in size, so each round measures them again.
    async fn step_to(&mut self, goal: f64, step: Option<f64>, max_steps: f64) -> Result<()> {
        let Some(mut step) = step else { return Ok(()) };
        for _ in 0..MAX_ROUNDS {
            let Some(before) = self.now else { break };
            let steps = ((goal - before) / step).round();
            if !(1.0..=max_steps).contains(&steps.abs()) || !self.press_arrows(steps).await? {
                break;
            }
            step = (self.now.unwrap_or(before) - before) / steps;
        }
        Ok(())
    }

    /// Drags the thumb in one press, correcting the distance by what each move has done to the value.
    async fn drag_to(&mut self, goal: f64) -> Result<()> {
        let (tab, view) = (self.tab, &self.widget.view);
        let found = Found { node: self.node, point: None, ..self.widget.found.clone() };
        let origin = tab.clickable_point(view, &found, true, 0).await?;
        let vertical = self.state.vertical;
        let at = |offset: f64| match vertical {
            true => Point { y: origin.y - offset, ..origin },
            false => Point { x: origin.x + offset, ..origin },
        };
        let mark = tab.begin_action().await;
        tab.prepare_pointer(view, &found, origin).await?;
        tab.unless_stopped(tab.mouse_move(origin, None)).await?;
        tab.unless_stopped(tab.mouse_button(origin, Button::Left, true, 1, 0)).await?;
        let mut offset = if self.now.is_some_and(|now| goal < now) { -FIRST_DRAG } else { FIRST_DRAG };
        let mut pointer = origin;
        let first = self.now;
        let moves = async {
            for _ in 0..MAX_ROUNDS {
                pointer = at(offset);
                tab.unless_stopped(tab.mouse_move(pointer, Some(Button::Left))).await?;
                tab.next_frame().await;
                self.read_again().await?;
                match first.or(self.start).zip(self.now) {
                    _ if self.is_at(goal) => break,
                    Some((first, now)) if !is_equal(first, now) => offset *= (goal - first) / (now - first),
                    _ => offset *= 2.0,
                }
                offset = offset.clamp(-MAX_DRAG, MAX_DRAG);
            }
            Ok(())
        };
        let moved: Result<()> = moves.await;
        tab.unless_stopped(tab.mouse_button(pointer, Button::Left, false, 1, 0)).await?;
        moved?;
        tab.settle(mark).await?;
        self.read_again().await
    }

    pub fn is_named(&self, name: &str) -> bool {
        fit(&self.state.text, name) == Some(NameMatch::Whole)
    }

    /// Steps forwards and then backwards until the value has this name. Gives the names that it passed.
    pub async fn move_to_name(&mut self, name: &str) -> Result<Vec<String>> {
        let mut passed = vec![self.state.text.clone()];
        for direction in [1.0, -1.0] {
            for _ in 0..MAX_NAMED_STEPS {
                if self.is_named(name) || !self.press_arrows(direction).await? {
                    break;
                }
                if !passed.contains(&self.state.text) {
                    passed.push(self.state.text.clone());
                }
            }
        }
        Ok(passed)
    }
}
