//! Reading dates and times as people write them in English or in numbers. What has two readings is not read at all.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::Regex;

/// In these formats, `-` stands for any separator.
const DATE_FORMATS: [&str; 9] =
    ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%B-%Y", "%d-%b-%Y", "%B-%d-%Y", "%b-%d-%Y", "%Y-%B-%d", "%Y-%b-%d"];
const WEEKDAY_PREFIXES: [&str; 3] = ["", "%A-", "%a-"];
const MONTH_FORMATS: [&str; 6] = ["%Y-%m", "%m-%Y", "%B-%Y", "%b-%Y", "%Y-%B", "%Y-%b"];
const TIME_FORMATS: [&str; 5] = ["%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p", "%I:%M:%S%p"];
/// A shorter year leaves its century, and its place in the date, to be guessed.
pub(super) const MIN_YEAR: i16 = 1000;
const RANGE_SEPARATORS: [&str; 7] = [" - ", " – ", " — ", " to ", " ~ ", " → ", ".."];

/// A date, a time, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Moment {
    pub date: Option<Date>,
    pub time: Option<Time>,
}

/// The one moment that a text names, or the two of a range. None if it is not understood.
pub(super) fn parse_moments(text: &str) -> Vec<Moment> {
    let moments: Option<_> = split_range(text).into_iter().map(parse_moment).collect();
    moments.unwrap_or_default()
}

fn parse_moment(text: &str) -> Option<Moment> {
    if let Some((date, time)) = parse_date_time(text) {
        return Some(Moment { date: Some(date), time: Some(time) });
    }
    let (date, time) = (parse_date(text), parse_time(text));
    if date.is_none() && time.is_none() { None } else { Some(Moment { date, time }) }
}

pub(super) fn range_separator(text: &str) -> Option<&'static str> {
    RANGE_SEPARATORS.into_iter().find(|separator| text.contains(separator))
}

/// The two ends of a range, or else the whole text. ISO dates may also have a slash or a comma between them.
pub(super) fn split_range(text: &str) -> Vec<&str> {
    let iso_ends = || text.split_once(['/', ',']).filter(|(start, end)| is_iso(start) && is_iso(end));
    match range_separator(text).and_then(|separator| text.split_once(separator)).or_else(iso_ends) {
        Some((start, end)) => vec![start.trim(), end.trim()],
        None => vec![text.trim()],
    }
}

/// Whether a text starts with a date as YYYY-MM-DD.
pub(super) fn is_iso(text: &str) -> bool {
    text.trim().get(.."YYYY-MM-DD".len()).is_some_and(|start| Date::strptime("%Y-%m-%d", start).is_ok())
}

/// `given` in the form that an `<input>` of this type takes. What is not understood is returned as it is, for the input
/// to refuse.
pub(super) fn to_input_value(given: &str, input_type: &str) -> String {
    let converted = match input_type {
        "date" => parse_date(given).map(|date| date.to_string()),
        "month" => parse_month(given).map(|date| date.strftime("%Y-%m").to_string()),
        "time" => parse_time(given).map(format_time),
        "datetime-local" => parse_date_time(given).map(|(date, time)| format!("{date}T{}", format_time(time))),
        _ => None,
    };
    converted.unwrap_or_else(|| given.trim().into())
}

fn parse_date(text: &str) -> Option<Date> {
    let formats = WEEKDAY_PREFIXES.iter().flat_map(|weekday| DATE_FORMATS.map(|date| format!("{weekday}{date}")));
    only_reading(&normalize_date(text), formats)
}

/// The first day of the month that `text` names.
fn parse_month(text: &str) -> Option<Date> {
    only_reading(&format!("{}-1", normalize_date(text)), MONTH_FORMATS.map(|month| format!("{month}-%d")))
}

/// The date that `text` stands for, if every format that fits it agrees.
fn only_reading(text: &str, formats: impl IntoIterator<Item = String>) -> Option<Date> {
    let parsed = formats.into_iter().filter_map(|format| Date::strptime(format, text).ok());
    let readings: BTreeSet<_> = parsed.filter(|date| date.year() >= MIN_YEAR).collect();
    if readings.len() == 1 { readings.first().copied() } else { None }
}

/// Turns `the 4th of Sept., 2027` into `4-sep-2027`.
fn normalize_date(text: &str) -> String {
    static ORDINAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([0-9])(?:st|nd|rd|th)\b").expect("the pattern is valid"));
    let text = ORDINAL.replace_all(&text.to_lowercase(), "$1").into_owned();
    let mut words = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || "-/.,年月日".contains(c)) {
        match word {
            "" | "the" | "of" => {}
            "sept" => words.push("sep"),
            _ => words.push(word),
        }
    }
    words.join("-")
}

pub(super) fn parse_time(text: &str) -> Option<Time> {
    static MERIDIEM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\s*([ap])\.?m\.?$").expect("the pattern is valid"));
    let text = MERIDIEM.replace(text.trim(), "${1}m");
    TIME_FORMATS.iter().find_map(|format| Time::strptime(format, &*text).ok())
}

fn parse_date_time(text: &str) -> Option<(Date, Time)> {
    // The time starts at the first number that a colon, "am" or "pm" follows.
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(.+?)(?:T|\s+at\s+|\s+)([0-9]{1,2}(?::.*|\s*[ap]\.?m\.?))$").expect("the pattern is valid")
    });
    let parts = PARTS.captures(text.trim())?;
    Some((parse_date(&parts[1])?, parse_time(&parts[2])?))
}

fn format_time(time: Time) -> String {
    time.strftime(if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" }).to_string()
}

#[cfg(test)]
mod tests {
    use super::to_input_value;

    #[test]
    fn a_date_with_one_reading_is_converted() {
        for given in [
            "2027-03-14",
            "2027/3/14",
            "2027年3月14日",
            "14.3.2027",
            "3/14/2027",
            "14/03/2027",
            "March 14th, 2027",
            "14 mar 2027",
            "14-Mar-2027",
            "Sunday, the 14th of March 2027",
            "Sun Mar. 14 2027",
        ] {
            assert_eq!(to_input_value(given, "date"), "2027-03-14", "{given}");
        }
        assert_eq!(to_input_value("4 May 2027", "date"), "2027-05-04");
        assert_eq!(to_input_value("9/9/2027", "date"), "2027-09-09");
        assert_eq!(to_input_value("Sept 9, 2027", "date"), "2027-09-09");
    }

    #[test]
    fn months_and_times_are_converted() {
        for (input_type, given, value) in [
            ("month", "March 2027", "2027-03"),
            ("month", "February 2027", "2027-02"),
            ("month", "3/2027", "2027-03"),
            ("time", "2:05 PM", "14:05"),
            ("time", "12am", "00:00"),
            ("time", "7 p.m.", "19:00"),
            ("time", "9:30:15", "09:30:15"),
            ("datetime-local", "2027-03-04 9:30", "2027-03-04T09:30"),
            ("datetime-local", "4 March 2027 9:30 am", "2027-03-04T09:30"),
            ("datetime-local", "March 4, 2027 at 9pm", "2027-03-04T21:00"),
        ] {
            assert_eq!(to_input_value(given, input_type), value, "{given}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        let dates = [
            "martes 4 de mayo de 2027",
            "4 marraskuuta 2027",
            "03/04/2027",
            "03.04.2027",
            "4 March 27",
            "31 February 2027",
            "Monday 14 March 2027",
            "the day after 4 March 2027",
            "May 2027",
            "2027111",
        ];
        let times = ["14:00 pm", "9:30 tonight", "9:30 UTC", "25:00", "9"];
        let date_times = ["2027-03-04T09:30+02", "2027-03-04T09:30Z", "03/04/2027 9:30"];
        let months = ["marraskuu 2027", "3/27"];
        for (input_type, texts) in
            [("date", &dates[..]), ("time", &times), ("datetime-local", &date_times), ("month", &months)]
        {
            for given in texts {
                assert_eq!(to_input_value(given, input_type), *given);
            }
        }
    }
}
