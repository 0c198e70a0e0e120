//! Setting a scripted slider: one thumb to a number or a named step, or all the thumbs of a range.

mod readout;
mod thumb;

use self::readout::numbers;
use self::thumb::Thumb;
use super::recognize::Widget;
use super::verdict::{Outcome, Verdict};
use crate::script::{self, NodeId};
use crate::{ActionResult, Error, Result, Tab, quote};

fn list(values: impl IntoIterator<Item = f64>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(", ")
}

impl Tab {
    pub(super) async fn slide(&self, widget: &Widget, value: &str) -> Result<Outcome> {
        let found = &widget.found;
        let refusal = |takes: String| Error::NotTaken { target: found.described.clone(), given: quote(value), takes };
        let goals = numbers(&value.replace(", ", " "));
        let mut nodes = vec![widget.node];
        if goals.len() > 1 {
            let numbers = self.call_script_on(script::slider_thumbs(widget.node)).await?;
            nodes = numbers.into_iter().map(|number| NodeId { number, ..widget.node }).collect();
        }
        if goals.len() != nodes.len() {
            return self.slide_to_name(widget, value).await;
        }
        let mut thumbs = Vec::new();
        for node in nodes {
            thumbs.push(Thumb::read(self, widget, node).await?);
        }
        if thumbs.iter().zip(&goals).all(|(thumb, &goal)| thumb.is_at(goal)) {
            return Ok(Outcome::already(&format!("set to {}", list(goals)), found));
        }
        if let ([thumb], [goal]) = (&thumbs[..], &goals[..])
            && let (Some(min), Some(max)) = (thumb.state.min, thumb.state.max)
            && thumb.now == thumb.state.value
            && thumb.state.text.is_empty()
            && !(min..=max).contains(goal)
        {
            return Err(refusal(format!("a number from {min} to {max}")));
        }

        let mark = self.begin_action().await;
        move_all(&mut thumbs, &goals).await?;
        let Some(starts) = thumbs.iter().map(|thumb| thumb.start).collect::<Option<Vec<_>>>() else {
            let (wanted, help) = ("showing a value that moves with it", "`drag` it to a point instead");
            return Err(Error::WrongKind { target: found.described.clone(), wanted, help });
        };
        let is_at = |thumbs: &[Thumb], values: &[f64]| thumbs.iter().zip(values).all(|(it, &value)| it.is_at(value));
        let reached = list(thumbs.iter().filter_map(|thumb| thumb.now));
        let mut verdict = Verdict::Confirmed;
        if !is_at(&thumbs, &goals) {
            move_all(&mut thumbs, &starts).await?;
            if is_at(&thumbs, &starts) {
                return Err(refusal(format!("a value that it can reach: the nearest is {reached}")));
            }
            verdict = Verdict::NowHolds(list(thumbs.iter().filter_map(|thumb| thumb.now)));
        }
        let mut result = ActionResult::on("set", found);
        result.summary += &format!(" to {reached}");
        Ok(Outcome { result: self.finish(mark, result, None).await?, verdict })
    }

    /// Sets a slider whose steps have names, such as "Medium".
    async fn slide_to_name(&self, widget: &Widget, name: &str) -> Result<Outcome> {
        let found = &widget.found;
        let target = found.described.clone();
        let mut thumb = Thumb::read(self, widget, widget.node).await?;
        let start = thumb.state.text.clone();
        if start.is_empty() || numbers(&start).len() == 1 {
            return Err(Error::NotTaken {
                target,
                given: quote(name),
                takes: "a number for each of its thumbs".into(),
            });
        }
        let mark = self.begin_action().await;
        let passed = thumb.move_to_name(name).await?;
        let mut verdict = Verdict::Confirmed;
        if !thumb.is_named(name) {
            thumb.move_to_name(&start).await?;
            if thumb.is_named(&start) {
                let offered = passed.iter().map(|name| quote(name)).collect::<Vec<_>>().join(", ");
                return Err(Error::NoSuchOption { target, wanted: quote(name), offered });
            }
            verdict = Verdict::NowHolds(quote(&thumb.state.text));
        }
        let mut result = ActionResult::on("set", found);
        result.summary += &format!(" to {}", quote(&thumb.state.text));
        Ok(Outcome { result: self.finish(mark, result, None).await?, verdict })
    }
}

/// Thumbs cannot pass each other, so the last goes first if the range moves up.
async fn move_all(thumbs: &mut [Thumb<'_>], goals: &[f64]) -> Result<()> {
    let mut order: Vec<_> = (0..thumbs.len()).collect();
    if thumbs[0].now.is_some_and(|now| goals[0] > now) {
        order.reverse();
    }
    for &at in &order {
        thumbs[at].move_to(goals[at]).await?;
    }
    // One thumb may have pushed another.
    for &at in &order[..order.len() - 1] {
        thumbs[at].read_again().await?;
    }
    Ok(())
}
