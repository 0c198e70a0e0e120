//! The form in which a field wants a date or a time, and whether it shows the one that was asked for.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::Regex;

use super::dates::{self, MIN_YEAR, Moment};

/// As `strftime` takes them, with `/` for any separator.
const NUMERIC_FORMS: [&str; 8] =
    ["%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%Y/%-m/%-d", "%-m/%-d/%Y", "%-d/%-m/%Y", "%m/%d/%y", "%d/%m/%y"];
const NAMED_FORMS: [&str; 13] = [
    "%B %-d, %Y",
    "%b %-d, %Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%-d %B %Y",
    "%-d %b %Y",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%a %b %d %Y",
    "%a, %b %-d, %Y",
    "%A, %B %-d, %Y",
    "%Y年%-m月%-d日",
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static NUMERIC_DATE: LazyLock<Regex> = LazyLock::new(|| regex(r"\b[0-9]{1,4}([-/.])[0-9]{1,2}[-/.][0-9]{1,4}\b"));
static CLOCK: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)(,? *)\b([0-9]{1,2}|hh?):(?:[0-9]{2}|mm)(:(?:[0-9]{2}|ss))?( ?(?:[ap]m|aa?)\b)?"));

/// Whether a text is a date in numbers, even if its day and month cannot be told apart.
pub(super) fn is_numeric_date(text: &str) -> bool {
    NUMERIC_DATE.find(text).is_some_and(|found| found.start() == 0) && !readings(text).is_empty()
}

/// The form that a pattern such as `dd.mm.yyyy` stands for, in the letters of the commoner languages.
fn form_of_pattern(sample: &str) -> Option<String> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let unit = "(y{2,4}|a{4}|j{4}|å{4}|r{4}|m{1,4}|d{1,2}|tt|jj|gg)";
        regex(&format!(r"(?i)\b{unit}([-/., ]+){unit}([-/., ]+){unit}\b"))
    });
    let parts = PATTERN.captures(sample)?;
    let field = |letters: &str| match &*letters.to_lowercase() {
        "mmmm" => "%B",
        "mmm" => "%b",
        "mm" => "%m",
        "m" => "%-m",
        "d" => "%-d",
        "dd" | "tt" | "jj" | "gg" => "%d",
        "yy" => "%y",
        _ => "%Y",
    };
    Some([field(&parts[1]), &parts[2], field(&parts[3]), &parts[4], field(&parts[5])].concat())
}

/// Each form in which a sample could have been written, with the date that it would then be.
fn readings(sample: &str) -> Vec<(String, Date)> {
    let without_time = CLOCK.replace_all(sample, "");
    let (text, forms) = match NUMERIC_DATE.captures(sample) {
        Some(found) => (found[0].to_owned(), NUMERIC_FORMS.map(|form| form.replace('/', &found[1])).to_vec()),
        None => (dates::split_range(&without_time)[0].to_owned(), NAMED_FORMS.map(String::from).to_vec()),
    };
    let mut found = Vec::new();
    for form in forms {
        if let Ok(date) = Date::strptime(&form, &text)
            && date.year() >= MIN_YEAR
            && date.strftime(&form).to_string() == text
        {
            found.push((form, date));
        }
    }
    found
}

fn is_day_first(form: &str) -> bool {
    form.find('d') < form.find(['m', 'b', 'B'])
}

/// The form of dates that the samples show beyond doubt.
pub(super) fn date_form(samples: &[String]) -> Option<String> {
    let of_example = |sample: &String| {
        let readings = readings(sample);
        let (form, _) = readings.first()?;
        readings.iter().all(|(other, _)| is_day_first(other) == is_day_first(form)).then(|| form.clone())
    };
    samples.iter().find_map(|sample| form_of_pattern(sample)).or_else(|| samples.iter().find_map(of_example))
}

/// The likelier form of a sample that can be read in two ways.
pub(super) fn likely_date_form(samples: &[String], day_first: bool) -> Option<String> {
    let mut forms = samples.iter().flat_map(|sample| readings(sample)).map(|(form, _)| form);
    forms.find(|form| is_day_first(form) == (day_first || form.contains('.')))
}

/// What comes between the date and the time, and the form of the time.
fn time_form(samples: &[String], time: Time) -> (String, String) {
    let Some(sample) = samples.iter().find_map(|sample| CLOCK.captures(sample)) else {
        return (" ".into(), if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" }.into());
    };
    let period = sample.get(4).map_or("", |found| found.as_str());
    let hour = match (period.is_empty(), sample[2].len()) {
        (true, _) => "%H",
        (false, 1) => "%-I",
        (false, _) => "%I",
    };
    let mut form = format!("{hour}:%M");
    if sample.get(3).is_some() || time.second() != 0 {
        form += ":%S";
    }
    if !period.is_empty() {
        form += if period.starts_with(' ') { " " } else { "" };
        form += if matches!(period.trim(), "am" | "pm") { "%P" } else { "%p" };
    }
    (if sample[1].is_empty() { " " } else { &sample[1] }.into(), form)
}

/// Whether any sample shows the form of a time.
pub(super) fn has_time_form(samples: &[String]) -> bool {
    samples.iter().any(|sample| CLOCK.is_match(sample))
}

/// Writes a date, a time or a range as the samples are written.
pub(super) fn write(moments: &[Moment], date_form: &str, samples: &[String]) -> String {
    let mut texts = Vec::new();
    for Moment { date, time } in moments {
        let mut text = date.map(|date| date.strftime(date_form).to_string()).unwrap_or_default();
        if let Some(time) = time {
            let (gap, form) = time_form(samples, *time);
            if date.is_some() {
                text += &gap;
            }
            text += &time.strftime(&form).to_string();
        }
        texts.push(text);
    }
    let separator = samples.iter().find_map(|sample| dates::range_separator(sample));
    texts.join(separator.unwrap_or(" - "))
}

/// Whether a field's text shows these dates and times, in whatever form.
pub(super) fn shows(held: &str, moments: &[Moment]) -> bool {
    let pieces = dates::split_range(held);
    if pieces.len() == moments.len() {
        return pieces.iter().zip(moments).all(|(piece, moment)| shows_moment(piece, *moment));
    }
    moments.len() > 1 && moments.iter().all(|moment| moment.date.is_some_and(|date| mentions(held, date)))
}

fn shows_moment(held: &str, Moment { date, time }: Moment) -> bool {
    let held_time = CLOCK.find(held).and_then(|found| dates::parse_time(found.as_str().trim_start_matches(',')));
    if time.is_some() && held_time != time {
        return false;
    }
    let Some(date) = date else { return true };
    let readings = readings(held);
    if readings.is_empty() { mentions(&CLOCK.replace(held, ""), date) } else { readings.iter().any(|it| it.1 == date) }
}

/// For forms that are not listed: the day, the month unless it is in another language, and the year if there is one.
fn mentions(text: &str, date: Date) -> bool {
    let numbers: Vec<i16> = text.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok()).collect();
    let names_month = |date: Date| text.to_lowercase().contains(&date.strftime("%b").to_string().to_lowercase());
    let names_any = (1..=12).any(|month| names_month(jiff::civil::date(2000, month, 1)));
    let is_foreign = !names_any && numbers.len() < 3;
    let has_month = names_month(date) || is_foreign || (!names_any && numbers.contains(&date.month().into()));
    let has_year = numbers.contains(&date.year()) || numbers.iter().all(|&number| number < MIN_YEAR);
    numbers.contains(&date.day().into()) && has_month && has_year
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_iso_date_is_written_as_the_field_shows_dates() {
        for (sample, given, written) in [
            ("TT.MM.JJJJ", "2027-03-04", "04.03.2027"),
            ("Start (mm/dd/yy)", "2027-03-04", "03/04/27"),
            ("e.g. 31/12/2020", "2027-03-04", "04/03/2027"),
            ("Fri Jan 15 2027", "2027-03-04", "Thu Mar 04 2027"),
            ("01/15/2027 9:00 AM", "2027-03-04T14:30", "03/04/2027 2:30 PM"),
            ("15.01.2027 – 19.01.2027", "2027-03-04 to 2027-03-09", "04.03.2027 – 09.03.2027"),
        ] {
            let (samples, moments) = ([sample.to_owned()], dates::parse_moments(given));
            assert_eq!(write(&moments, &date_form(&samples).unwrap(), &samples), written);
            assert!(shows(written, &moments), "{written}");
        }
        assert_eq!(date_form(&["03/04/2027".into(), "Pick a day".into()]), None);
    }

    #[test]
    fn another_day_is_not_taken_for_the_one_asked_for() {
        let moments = dates::parse_moments("2027-03-04");
        for held in ["2027-04-03", "April 3rd, 2027", "March 4th, 2026", "", "Pick a date"] {
            assert!(!shows(held, &moments), "{held}");
        }
        for held in ["March 4th, 2027", "4. März 2027", "Thu, Mar 4"] {
            assert!(shows(held, &moments), "{held}");
        }
    }
}
