//! Setting a scripted slider with its arrow keys.

use super::field::Entry;
use super::keys::Key;
use super::result::ActionResult;
use crate::script::{self, NodeId};
use crate::{Error, Result, Tab, View, quote};

const MAX_STEPS: f64 = 2000.0;
const MAX_ROUNDS: usize = 6;

fn numbers(text: &str) -> Vec<f64> {
    let plain = text.replace(',', "").replace('−', "-");
    plain.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '-').filter_map(|word| word.parse().ok()).collect()
}

/// Where a slider's value can be read: on the slider, or as one of the numbers in a line of text.
#[derive(Clone, Copy)]
struct Readout {
    block: NodeId,
    place: usize,
}

impl Readout {
    /// The number that differs between two views.
    fn between(before: &View, after: &View) -> Option<Self> {
        after.since(before, None).changed.into_iter().find_map(|at| {
            let block = after.lines[at].node;
            let [old, new] = [before, after].map(|view| Self::numbers_in(view, block));
            Some(Self { block, place: old.iter().zip(&new).position(|(old, new)| old != new)? })
        })
    }

    fn numbers_in(view: &View, block: NodeId) -> Vec<f64> {
        view.lines.iter().filter(|line| line.node == block).flat_map(|line| numbers(&line.plain())).collect()
    }

    fn read(self, view: &View) -> Option<f64> {
        Self::numbers_in(view, self.block).get(self.place).copied()
    }
}

impl Tab {
    /// One key shows where the value is read and how far a key moves it. The rest is arithmetic.
    pub(super) async fn slide(&self, Entry { view, found, node, .. }: &Entry, value: &str) -> Result<ActionResult> {
        let target = found.described.clone();
        let &[goal] = &*numbers(value) else {
            return Err(Error::NotTaken { target, given: quote(value), takes: "a number".into() });
        };
        let nudge = async |steps: f64| {
            let mark = self.arm().await;
            self.ask_of(script::focus_field(*node, false)).await?;
            let key = Key::parse(if steps > 0.0 { "ArrowUp" } else { "ArrowDown" })?;
            self.send_keys(std::iter::repeat_n(key, steps.abs().min(MAX_STEPS) as usize)).await?;
            self.read_after(mark).await
        };
        let (mut direction, mut after) = (1.0, nudge(1.0).await?);
        if Readout::between(view, &after).is_none() {
            (direction, after) = (-1.0, nudge(-1.0).await?);
        }
        let readings = Readout::between(view, &after)
            .and_then(|readout| Some((readout, readout.read(view)?, readout.read(&after)?)));
        let Some((readout, start, mut now)) = readings else {
            return Err(Error::WrongKind {
                target,
                wanted: "showing a value that its arrow keys change",
                help: "drag it to a point instead",
            });
        };
        let step = (now - start) * direction;
        for _ in 0..MAX_ROUNDS {
            let (steps, last) = (((goal - now) / step).round(), now);
            if steps != 0.0 {
                after = nudge(steps).await?;
                now = readout.read(&after).unwrap_or(now);
            }
            if now == last {
                break;
            }
        }
        if (now - goal).abs() > step.abs() / 1000.0 {
            nudge(((start - now) / step).round()).await?;
            return Err(Error::NotTaken {
                target,
                given: quote(value),
                takes: format!("a value that it can reach: the nearest is {now}"),
            });
        }
        let mut done = ActionResult::on("set", found);
        done.summary += &format!(" to {now}");
        Ok(ActionResult { view: Some(after), ..done })
    }
}
