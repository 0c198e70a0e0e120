//! Dates and times in one field: typed in the form that it wants, or else picked in its calendar.

use jiff::civil::Date;

use super::compare::holds_text;
use super::date_forms;
use super::dates::{self, Moment};
use super::recognize::Widget;
use super::text::{Typing, not_taken};
use super::verdict::{Outcome, Verdict};
use crate::script::{self, CalendarDay, DateHints, DayState, NodeId, Pattern};
use crate::settle::Mark;
use crate::{ActionResult, Error, Result, Tab, quote};

/// How many pages of a calendar are turned: a lifetime of months.
const MAX_CALENDAR_PAGES: usize = 1200;

impl Tab {
    pub(super) async fn set_date(&self, widget: &Widget, typing: Typing<'_>) -> Result<Outcome> {
        let hints = self.ask_of(script::read_date_hints(widget.node)).await?;
        let (Some(number), &[start, end]) = (hints.range_end, &dates::split_range(typing.text)[..]) else {
            return self.set_one_date_field(widget, typing, &hints).await;
        };
        let first = self.set_one_date_field(widget, Typing { text: start, ..typing }, &hints).await?;
        if matches!(first.verdict, Verdict::NowHolds(_) | Verdict::Unchanged(_)) {
            return Ok(first);
        }
        let second = self.widget_at(widget, number).await?;
        let hints = self.ask_of(script::read_date_hints(second.node)).await?;
        let mut outcome = self.set_one_date_field(&second, Typing { text: end, ..typing }, &hints).await?;
        if let Verdict::NowHolds(held) | Verdict::Unchanged(held) = &outcome.verdict {
            let start = self.value_after(widget, &outcome.result).await.unwrap_or_default();
            outcome.verdict = Verdict::NowHolds(format!("{} to {held}", quote(&start)));
        }
        Ok(outcome)
    }

    async fn set_one_date_field(&self, widget: &Widget, typing: Typing<'_>, hints: &DateHints) -> Result<Outcome> {
        let Widget { found, field, node, .. } = widget;
        let moments = dates::parse_moments(typing.text);
        let days: Vec<_> = moments.iter().filter(|it| it.time.is_none()).filter_map(|it| it.date).collect();
        let is_only_days = !days.is_empty() && days.len() == moments.len();
        let takes_keys = field.pattern == Pattern::Line && !field.readonly;
        let before = self.ask_of(script::field_value(*node)).await?;
        if !takes_keys && !moments.is_empty() && dates::parse_moments(&before) == moments {
            return Ok(Outcome::already("set to that date", found));
        }

        let mut text = known_spelling(typing.text, &moments, hints);
        if is_only_days && (!takes_keys || text.is_none()) {
            if let Some(mark) = self.pick_days(widget, &days, hints).await? {
                let result = self.finish(mark, ActionResult::on("picked the date in", found), None).await?;
                if hints.is_inline {
                    return Ok(Outcome { verdict: self.marked_verdict(*node, days[0]).await, result });
                }
                return self.commit_date(widget, result, typing.text, &before, hints).await;
            }
            if field.pattern != Pattern::Line {
                let (wanted, help) = ("a date field", "name the field itself");
                let cause = Error::WrongKind { target: found.described.clone(), wanted, help };
                return Err(Error::After { done: "it was clicked".into(), cause: cause.into() });
            }
        }
        if !takes_keys {
            return Err(Error::ReadOnly(found.described.clone()));
        }
        let guess = date_forms::likely_date_form(&hints.samples, hints.is_day_first).filter(|_| text.is_none());
        if let Some(form) = &guess {
            text = Some(date_forms::write(&moments, form, &hints.samples));
        }
        let text = text.as_deref().unwrap_or(typing.text);
        let mark = self.enter_text(widget, Typing { text, ..typing }).await?;
        let result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        let mut outcome = self.commit_date(widget, result, typing.text, &before, hints).await?;
        if guess.is_some() && matches!(outcome.verdict, Verdict::Confirmed) {
            outcome.verdict =
                Verdict::NotConfirmed("the field does not show whether the day or the month is first".into());
        }
        Ok(outcome)
    }

    /// Accepts and closes the field's popup, leaves the field, and reads it.
    async fn commit_date(
        &self,
        widget: &Widget,
        mut result: ActionResult,
        given: &str,
        before: &str,
        hints: &DateHints,
    ) -> Result<Outcome> {
        let Widget { field, node, .. } = widget;
        if let Ok(Some(button)) = self.ask_of(script::confirm_button(*node)).await {
            let mark = self.click_part(widget, button).await?;
            result = self.finish(mark, result, None).await?;
        }
        // A range drops its start if it is left before it has an end.
        let mut empty_end = None;
        if let Some(number) = hints.range_end
            && self.ask_of(script::field_value(NodeId { number, ..*node })).await.is_ok_and(|end| end.is_empty())
        {
            empty_end = Some(number);
        }
        if field.pattern == Pattern::Line && !field.is_inline_editor {
            result = self.leave(*node, true, empty_end, result).await?;
        } else if field.pattern != Pattern::Line {
            let mark = self.arm().await;
            self.close_calendar(*node).await?;
            result = self.finish(mark, result, None).await?;
        }

        let Some(held) = self.value_after(widget, &result).await else {
            return Ok(Outcome { result, verdict: Verdict::unreadable() });
        };
        let moments = dates::parse_moments(given);
        let is_shown =
            if moments.is_empty() { holds_text(&held, given, field) } else { date_forms::shows(&held, &moments) };
        let verdict = if field.pattern != Pattern::Line && !held.contains(|c: char| c.is_ascii_digit()) {
            Verdict::NotConfirmed("it shows no date".into())
        } else if !is_shown && held != given {
            Verdict::missed(before, &held, false)
        } else if self.ask_of(script::is_marked_invalid(*node)).await.unwrap_or_default() {
            Verdict::invalid(&quote(&held))
        } else if empty_end.is_some() {
            Verdict::NotConfirmed("the range has no end yet".into())
        } else {
            Verdict::Confirmed
        };
        Ok(Outcome { result, verdict })
    }

    /// Opens the field's calendar and presses these days. Gives `None` if there is no calendar.
    async fn pick_days(&self, widget: &Widget, days: &[Date], hints: &DateHints) -> Result<Option<Mark>> {
        let Widget { view, found, node, .. } = widget;
        let mut mark = self.arm().await;
        if !hints.is_inline && !self.ask_of(script::is_calendar_open(*node)).await? {
            mark = self.click_found(view, found).await?;
        }
        for (index, &date) in days.iter().enumerate() {
            self.settle(mark).await?;
            let day = self.turn_to(*node, date).await?;
            match (day.state, day.node) {
                (DayState::NoCalendar, _) if index == 0 => return Ok(None),
                // Pressing a chosen day again may clear it.
                (DayState::Selected, _) if hints.is_inline && days.len() == 1 => {}
                (_, Some(cell)) => mark = self.click_part(widget, cell).await?,
                _ => {
                    self.close_calendar(*node).await?;
                    let cause = not_taken(widget, &date.to_string(), "a day that its calendar offers".into());
                    if index == 0 {
                        return Err(cause);
                    }
                    let held = self.ask_of(script::field_value(*node)).await?;
                    let done = format!("the first day was picked, so it now holds {}", quote(&held));
                    return Err(Error::After { done, cause: cause.into() });
                }
            }
        }
        Ok(Some(mark))
    }

    async fn turn_to(&self, field: NodeId, date: Date) -> Result<CalendarDay> {
        let [year, month, day] =
            [date.year(), date.month().into(), date.day().into()].map(|number| number.unsigned_abs().into());
        for page in 0..MAX_CALENDAR_PAGES {
            let mark = self.mark();
            let found = self.ask_of(script::find_day(field, year, month, day)).await?;
            if found.state == DayState::Turned {
                continue;
            }
            if page == 0 {
                return Ok(found);
            }
            // While a page slides in, the one before it is still there.
            self.settle(mark).await?;
            return self.ask_of(script::find_day(field, year, month, day)).await;
        }
        Ok(CalendarDay { state: DayState::Unavailable, node: None })
    }

    /// Escape is sent only to an open calendar, since it would close a dialog otherwise.
    async fn close_calendar(&self, field: NodeId) -> Result<()> {
        if self.ask_of(script::is_calendar_open(field)).await.unwrap_or_default() {
            self.send_chord("Escape").await?;
        }
        Ok(())
    }

    async fn marked_verdict(&self, calendar: NodeId, date: Date) -> Verdict {
        match self.turn_to(calendar, date).await {
            Ok(day) if day.state == DayState::Selected => Verdict::Confirmed,
            _ => Verdict::NotConfirmed("the calendar does not mark the day as selected".into()),
        }
    }

    async fn click_part(&self, widget: &Widget, number: u32) -> Result<Mark> {
        let mut part = widget.found.clone();
        part.node.number = number;
        part.point = None;
        self.click_found(&widget.view, &part).await
    }
}

/// The text to type, unless an ISO date was given and the field does not show which form it wants.
fn known_spelling(given: &str, moments: &[Moment], hints: &DateHints) -> Option<String> {
    let samples = &hints.samples;
    if moments.is_empty() {
        return Some(given.into());
    }
    if moments[0].date.is_none() {
        let has_form = date_forms::has_time_form(samples);
        return Some(if has_form { date_forms::write(moments, "", samples) } else { given.into() });
    }
    match date_forms::date_form(samples) {
        Some(form) => Some(date_forms::write(moments, &form, samples)),
        None if dates::is_iso(given) => None,
        None => Some(given.into()),
    }
}
