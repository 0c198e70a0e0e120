//! What the scripts report about date fields and calendars.

use serde::{Deserialize, Serialize};

/// One field of a date or time that is typed in parts.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DatePart {
    pub node: u32,
    pub unit: DateUnit,
    /// Whether it is a `<select>`.
    pub is_list: bool,
}

/// In the order in which parts are set: the month and year decide how many days there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DateUnit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    /// AM or PM.
    Period,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DateHints {
    /// The field's placeholder, value and labels, which may show the form that it wants.
    pub samples: Vec<String>,
    /// Whether the page's language puts the day before the month.
    pub is_day_first: bool,
    /// The second input, if this is the first of a range.
    pub range_end: Option<u32>,
    /// Whether the element holds a calendar itself.
    pub is_inline: bool,
}

#[derive(Deserialize)]
pub(crate) struct CalendarDay {
    pub state: DayState,
    /// Its cell, if that can be pressed.
    pub node: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DayState {
    NoCalendar,
    /// The calendar has been turned one page towards the day.
    Turned,
    Unavailable,
    Shown,
    Selected,
}
