//! Dates and times that have a field for each part.

use super::dates::{Moment, parse_moments};
use super::recognize::Widget;
use super::text::not_taken;
use super::verdict::{Outcome, Verdict};
use crate::act::result::delivered;
use crate::script::{self, DatePart, DateUnit, NodeId};
use crate::{ActionResult, Result, Tab, quote};

/// A part, and the number that it is to hold.
struct Step<'a> {
    part: &'a DatePart,
    number: u32,
}

impl Step<'_> {
    fn keys(&self) -> String {
        match self.part.unit {
            DateUnit::Period if self.number == 0 => "A".into(),
            DateUnit::Period => "P".into(),
            _ => format!("{:02}", self.number),
        }
    }
}

/// What each part is to hold, or `None` if the field has no place for the date or the time.
fn plan(parts: &[DatePart], Moment { date, time }: Moment) -> Option<Vec<Step<'_>>> {
    let has = |unit| parts.iter().any(|part| part.unit == unit);
    let has_seconds = time.is_some_and(|time| time.second() != 0);
    if (date.is_some() && !has(DateUnit::Day))
        || (time.is_some() && !has(DateUnit::Hour))
        || (has_seconds && !has(DateUnit::Second))
    {
        return None;
    }
    let mut steps = Vec::new();
    for part in parts {
        let number = match (part.unit, date, time) {
            (DateUnit::Year, Some(date), _) => date.year(),
            (DateUnit::Month, Some(date), _) => date.month().into(),
            (DateUnit::Day, Some(date), _) => date.day().into(),
            (DateUnit::Hour, _, Some(time)) if has(DateUnit::Period) => ((time.hour() + 11) % 12 + 1).into(),
            (DateUnit::Hour, _, Some(time)) => time.hour().into(),
            (DateUnit::Minute, _, Some(time)) => time.minute().into(),
            (DateUnit::Second, _, Some(time)) => time.second().into(),
            (DateUnit::Period, _, Some(time)) => (time.hour() / 12).into(),
            _ => continue,
        };
        steps.push(Step { part, number: number.unsigned_abs().into() });
    }
    steps.sort_by_key(|step| step.part.unit);
    Some(steps)
}

impl Tab {
    /// Sets all parts of a date, a time or a range.
    pub(super) async fn set_date_parts(&self, widget: &Widget, given: &str) -> Result<Outcome> {
        let moments = parse_moments(given);
        let Widget { found, field, node, .. } = widget;
        let plans: Option<Vec<_>> =
            field.dates.iter().zip(&moments).map(|(parts, &moment)| plan(parts, moment)).collect();
        let Some(plans) = plans.filter(|plans| !plans.is_empty() && plans.len() == moments.len()) else {
            let has_day = field.dates.iter().flatten().any(|part| part.unit == DateUnit::Day);
            let form = if has_day { "YYYY-MM-DD" } else { "HH:MM" };
            return Err(not_taken(widget, given, format!("{form}, or this part's number")));
        };
        let steps: Vec<_> = plans.into_iter().flatten().collect();
        let node_of = |step: &Step| NodeId { number: step.part.node, ..*node };
        let read = || {
            let values =
                steps.iter().map(|step| self.call_script_on(script::date_part_value(node_of(step), step.part.unit)));
            futures_util::future::try_join_all(values)
        };
        let before = read().await?;
        self.call_script_on(script::read_date_hints(*node)).await?;
        let mark = self.focus(widget, node_of(&steps[0]), true).await?;
        for step in &steps {
            let part = node_of(step);
            if self.call_script_on(script::date_part_value(part, step.part.unit)).await? == Some(step.number) {
                continue;
            }
            if !step.part.is_list {
                self.call_script_on(script::focus_field(part, true)).await?;
                self.call_script(&*self.world_of(part)?, script::caret_placed()).await?;
                self.insert_paced(part, &step.keys()).await?;
            } else if let Some(at) =
                self.call_script_on(script::date_part_option(part, step.part.unit, step.number)).await?
            {
                delivered(self.call_script_on(script::select_options(part, &[at])).await)?;
            }
        }
        let result = self.finish(mark, ActionResult::on(&format!("typed {} at", quote(given)), found), None).await?;
        let mut result = self.leave(*node, false, None, result).await?;
        // Some commit only when their calendar closes, and drop a range that has no end by then.
        if moments.len() == field.dates.len() {
            self.close_calendar(*node).await?;
        }
        result.view = self.view().await.ok();
        let Ok(held) = read().await else { return Ok(Outcome { result, verdict: Verdict::unreadable() }) };
        let shown = describe(&steps, &held);
        let verdict = if steps.iter().zip(&held).any(|(step, held)| *held != Some(step.number)) {
            if held == before { Verdict::Unchanged(shown) } else { Verdict::NowHolds(shown) }
        } else if self.call_script_on(script::is_marked_invalid(node_of(&steps[0]))).await? {
            Verdict::invalid(&shown)
        } else if self.call_script_on(script::is_calendar_open(*node)).await? {
            Verdict::NotConfirmed("its calendar is still open".into())
        } else {
            Verdict::Confirmed
        };
        Ok(Outcome { result, verdict })
    }
}

/// As in "year 2027, month 2, day 28".
fn describe(steps: &[Step], held: &[Option<u32>]) -> String {
    let mut parts = Vec::new();
    for (step, held) in steps.iter().zip(held) {
        let unit = format!("{:?}", step.part.unit).to_lowercase();
        parts.push(match (step.part.unit, held) {
            (DateUnit::Period, Some(0)) => "AM".into(),
            (DateUnit::Period, Some(_)) => "PM".into(),
            (_, Some(number)) => format!("{unit} {number}"),
            (_, None) => format!("no {unit}"),
        });
    }
    parts.join(", ")
}
