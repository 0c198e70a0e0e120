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
        let hints = self.call_script_on(script::read_date_hints(widget.node)).await?;
        let (Some(number), &[start, end]) = (hints.range_end, &dates::split_range(typing.text)[..]) else {
            return self.set_one_date_field(widget, typing, &hints).await;
        };
        let first = self.set_one_date_field(widget, Typing { text: start, ..typing }, &hints).await?;
        if first.verdict.is_miss() {
            return Ok(first);
        }
        let second = self.widget_at(widget, number).await?;
        let hints = self.call_script_on(script::read_date_hints(second.node)).await?;
        let mut outcome = self.set_one_date_field(&second, Typing { text: end, ..typing }, &hints).await?;
        let held_start = self.value_after(widget, &outcome.result).await;
        let held_end = self.value_after(&second, &outcome.result).await;
        if let (Some(held_start), Some(held_end)) = (held_start, held_end) {
            let keeps_start = held_start == start || date_forms::shows(&held_start, &dates::parse_moments(start));
            if !keeps_start || outcome.verdict.is_miss() {
                outcome.verdict = Verdict::NowHolds(format!("{} to {}", quote(&held_start), quote(&held_end)));
            }
        }
        Ok(outcome)
    }

    async fn set_one_date_field(&self, widget: &Widget, typing: Typing<'_>, hints: &DateHints) -> Result<Outcome> {
        let Widget { found, field, node, .. } = widget;
        let moments = dates::parse_moments(typing.text);
        let days: Vec<_> = moments.iter().filter(|it| it.time.is_none()).filter_map(|it| it.date).collect();
        let is_only_days = !days.is_empty() && days.len() == moments.len();
        let takes_keys = field.pattern == Pattern::Line && !field.readonly;
        let before = self.call_script_on(script::field_value(*node)).await?;
        if !takes_keys && !moments.is_empty() && dates::parse_moments(&before) == moments {
            return Ok(Outcome::already("set to that date", found));
        }

        let mut text = known_spelling(typing.text, &moments, hints);
        let is_open = self.call_script_on(script::is_calendar_open(*node)).await?;
        if is_only_days && (is_open || !takes_keys || text.is_none()) {
            if let Some(picked) = self.pick_date(widget, typing.text, &days, &before, hints).await? {
                return Ok(picked);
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
        let mark = self.focus(widget, *node, true).await?;
        self.let_focus_handlers_run(*node, true).await?;
        // Typed key by key, each half-written date would be parsed. Some fields wait for a key all the same.
        self.insert_whole(text).await?;
        self.send_chord("End").await?;
        let result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        let mut outcome = self.commit_date(widget, result, typing.text, &before, hints).await?;
        // Some fields take text only key by key or on Enter, which might send their form. The calendar is safe.
        if is_only_days
            && matches!(outcome.verdict, Verdict::Unchanged(_))
            && let Some(picked) = self.pick_date(widget, typing.text, &days, &before, hints).await?
        {
            return Ok(picked);
        }
        if guess.is_some() && matches!(outcome.verdict, Verdict::Confirmed) {
            outcome.verdict =
                Verdict::NotConfirmed("the field does not show whether the day or the month is first".into());
        }
        Ok(outcome)
    }

    /// Picks the days in the field's calendar, and reads the field. Gives `None` if there is no calendar.
    async fn pick_date(
        &self,
        widget: &Widget,
        given: &str,
        days: &[Date],
        before: &str,
        hints: &DateHints,
    ) -> Result<Option<Outcome>> {
        let Widget { found, node, .. } = widget;
        let Some(mark) = self.pick_days(widget, days, hints).await? else { return Ok(None) };
        let result = self.finish(mark, ActionResult::on("picked the date in", found), None).await?;
        if hints.is_inline {
            return Ok(Some(Outcome { verdict: self.marked_verdict(*node, days[0]).await, result }));
        }
        // The calendar waits for the end, and would drop the start if it were closed.
        if hints.range_end.is_some() && self.call_script_on(script::is_calendar_open(*node)).await? {
            return Ok(Some(Outcome { result, verdict: unfinished_range() }));
        }
        self.commit_date(widget, result, given, before, hints).await.map(Some)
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
        if let Ok(Some(button)) = self.call_script_on(script::confirm_button(*node)).await {
            let mark = self.click_part(widget, button).await?;
            result = self.finish(mark, result, None).await?;
        }
        // A range drops its start if it is left before it has an end.
        let mut empty_end = None;
        if let Some(number) = hints.range_end
            && self
                .call_script_on(script::field_value(NodeId { number, ..*node }))
                .await
                .is_ok_and(|end| end.is_empty())
        {
            empty_end = Some(number);
        }
        if field.pattern == Pattern::Line && !field.is_inline_editor {
            result = self.leave(*node, true, empty_end, result).await?;
        }
        if empty_end.is_none() && !field.is_inline_editor && self.close_calendar(*node).await? {
            result.view = self.view().await.ok();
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
        } else if self.call_script_on(script::is_marked_invalid(*node)).await.unwrap_or_default() {
            Verdict::invalid(&quote(&held))
        } else if empty_end.is_some() {
            unfinished_range()
        } else {
            Verdict::Confirmed
        };
        Ok(Outcome { result, verdict })
    }

    /// Opens the field's calendar and presses these days. Gives `None` if there is no calendar.
    async fn pick_days(&self, widget: &Widget, days: &[Date], hints: &DateHints) -> Result<Option<Mark>> {
        let Widget { view, found, node, .. } = widget;
        let mut mark = self.begin_action().await;
        if !hints.is_inline && !self.call_script_on(script::is_calendar_open(*node)).await? {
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
                    let held = self.call_script_on(script::field_value(*node)).await?;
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
            let found = self.call_script_on(script::find_day(field, year, month, day)).await?;
            if found.state == DayState::Turned {
                continue;
            }
            if page == 0 {
                return Ok(found);
            }
            // While a page slides in, the one before it is still there.
            self.settle(mark).await?;
            return self.call_script_on(script::find_day(field, year, month, day)).await;
        }
        Ok(CalendarDay { state: DayState::Unavailable, node: None })
    }

    /// Says whether there was one to close. Escape comes last, since it may close a dialog as well.
    pub(super) async fn close_calendar(&self, field: NodeId) -> Result<bool> {
        let is_open = async || self.call_script_on(script::is_calendar_open(field)).await.unwrap_or_default();
        if !is_open().await {
            return Ok(false);
        }
        let mark = self.begin_action().await;
        self.call_script_on(script::press_beside(field)).await?;
        self.settle(mark).await?;
        if is_open().await {
            let mark = self.begin_action().await;
            self.send_chord("Escape").await?;
            self.settle(mark).await?;
        }
        Ok(true)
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

fn unfinished_range() -> Verdict {
    Verdict::NotConfirmed("the range has no end yet".into())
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
