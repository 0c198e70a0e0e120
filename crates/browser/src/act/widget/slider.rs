//! Setting a scripted slider with its arrow keys.

use super::recognize::Widget;
use super::verdict::Outcome;
use crate::act::keys::Key;
use crate::act::result::ActionResult;
use crate::script::{self, NodeId};
use crate::{Error, Result, Tab, View, quote};

const MAX_STEPS: f64 = 2000.0;
const MAX_ROUNDS: usize = 6;
/// A value within this fraction of a step from the goal counts as the goal.
const TOLERANCE: f64 = 0.001;

fn numbers(text: &str) -> Vec<f64> {
    let plain = text.replace(',', "").replace('−', "-");
    plain.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '-').filter_map(|word| word.parse().ok()).collect()
}

/// Where a slider's value can be read: on the slider, or as one of the numbers in a line of text.
#[derive(Clone, Copy)]
struct Readout {
    block: NodeId,
    index: usize,
}

impl Readout {
    /// The number that differs between two views.
    fn between(before: &View, after: &View) -> Option<Self> {
        after.since(before, None).changed.into_iter().find_map(|at| {
            let block = after.lines[at].node;
            let [old, new] = [before, after].map(|view| Self::numbers_in(view, block));
            Some(Self { block, index: old.iter().zip(&new).position(|(old, new)| old != new)? })
        })
    }

    fn numbers_in(view: &View, block: NodeId) -> Vec<f64> {
        view.lines.iter().filter(|line| line.node == block).flat_map(|line| numbers(&line.plain())).collect()
    }

    fn read(self, view: &View) -> Option<f64> {
        Self::numbers_in(view, self.block).get(self.index).copied()
    }
}

impl Tab {
    /// Presses one key to learn where the value is shown and the size of a step, then as many as are needed.
    pub(super) async fn slide(&self, Widget { view, found, node, .. }: &Widget, value: &str) -> Result<Outcome> {
        let target = found.described.clone();
        let &[goal] = &*numbers(value) else {
            return Err(Error::NotTaken { target, given: quote(value), takes: "a number".into() });
        };
        let press_arrows = async |steps: f64| {
            let mark = self.arm().await;
            self.ask_of(script::focus_field(*node, false)).await?;
            let key = Key::parse(if steps > 0.0 { "ArrowUp" } else { "ArrowDown" })?;
            self.send_keys(std::iter::repeat_n(key, steps.abs().min(MAX_STEPS) as usize)).await?;
            self.read_after(mark).await
        };
        let mut direction = 1.0;
        let mut after = press_arrows(direction).await?;
        if Readout::between(view, &after).is_none() {
            direction = -1.0;
            after = press_arrows(direction).await?;
        }
        let readings = Readout::between(view, &after)
            .and_then(|readout| Some((readout, readout.read(view)?, readout.read(&after)?)));
        let Some((readout, start, mut now)) = readings else {
            return Err(Error::WrongKind {
                target,
                wanted: "showing a value that its arrow keys change",
                help: "`drag` it to a point instead",
            });
        };
        let step = (now - start) * direction;
        for _ in 0..MAX_ROUNDS {
            let steps = ((goal - now) / step).round();
            let last = now;
            if steps != 0.0 {
                after = press_arrows(steps).await?;
                now = readout.read(&after).unwrap_or(now);
            }
            if now == last {
                break;
            }
        }
        if (now - goal).abs() > step.abs() * TOLERANCE {
            press_arrows(((start - now) / step).round()).await?;
            return Err(Error::NotTaken {
                target,
                given: quote(value),
                takes: format!("a value that it can reach: the nearest is {now}"),
            });
        }
        let mut result = ActionResult::on("set", found);
        result.summary += &format!(" to {now}");
        Ok(Outcome::confirmed(ActionResult { view: Some(after), ..result }))
    }
}
