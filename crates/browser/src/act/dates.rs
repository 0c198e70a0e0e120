//! Dates and times as people type them, in the form that pickers take.

use super::field::Entry;
use super::result::ActionResult;
use crate::script::{self, NodeId};
use crate::{Error, Result, Tab, quote};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// `given` as an input of this type takes it. What is ambiguous, such as 03/04/2027, is left for the input to refuse.
pub(super) fn standard(given: &str, input_type: &str) -> String {
    let given = given.trim();
    let lower = given.to_lowercase();
    let converted = match input_type {
        "date" => date(&lower),
        "month" => {
            date(&format!("{lower} 31st")).or_else(|| date(&format!("{lower}-01"))).map(|day| day[..7].to_owned())
        }
        "time" => time(&lower),
        "datetime-local" => lower.find(':').and_then(|colon| {
            let (day, clock) = lower.split_at(lower[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
            Some(format!("{}T{}", date(day.trim_end_matches('t'))?, time(clock)?))
        }),
        _ => None,
    };
    converted.unwrap_or_else(|| given.into())
}

fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

fn date(text: &str) -> Option<String> {
    let named = MONTHS.iter().zip(1..).find(|(name, _)| text.contains(*name)).map(|(_, month)| month);
    let (year, month, day) = match (&*numbers(text), named) {
        (&[day @ ..=31, year @ 1000..=9999] | &[year @ 1000..=9999, day], Some(month))
        | (&[year @ 1000..=9999, month, day], None) => (year, month, day),
        (&[day @ 13..=31, month, year @ 1000..=9999] | &[month, day @ 13..=31, year @ 1000..=9999], None) => {
            (year, month, day)
        }
        (&[day, month, year @ 1000..=9999], None) if day == month || text.contains('.') => (year, month, day),
        _ => return None,
    };
    Some(format!("{year}-{month:02}-{day:02}"))
}

fn time(text: &str) -> Option<String> {
    let half = [("am", 0), ("pm", 12)].into_iter().find(|(mark, _)| text.replace('.', "").ends_with(mark));
    let (hour, rest) = match &*numbers(text) {
        &[hour] if half.is_some() => (hour, ":00".into()),
        [hour, minute] => (*hour, format!(":{minute:02}")),
        [hour, minute, second] => (*hour, format!(":{minute:02}:{second:02}")),
        _ => return None,
    };
    Some(format!("{:02}{rest}", half.map_or(hour, |(_, shift)| hour % 12 + shift)))
}

impl Tab {
    /// Types a whole date into a field that has a part for the year, the month and the day.
    pub(super) async fn type_date(
        &self,
        Entry { found, field, node, .. }: &Entry,
        given: &str,
    ) -> Result<ActionResult> {
        let (target, date) = (found.described.clone(), standard(given, "date"));
        let numbers: Vec<_> = date.split('-').collect();
        if numbers.iter().map(|number| number.parse::<u16>().map(|_| number.len()).ok()).ne([4, 2, 2].map(Some)) {
            return Err(Error::NotTaken {
                target,
                given: quote(given),
                takes: "YYYY-MM-DD, or this part's number".into(),
            });
        }
        let parts = || field.date.iter().map(|&number| NodeId { number, ..*node }).zip(&numbers);
        let mark = self.arm().await;
        for (part, digits) in parts() {
            self.ask_of(script::focus_field(part, true)).await?;
            self.insert(digits).await?;
        }
        let done = self.finish(mark, ActionResult::on(&format!("typed the date {date} at"), found), None).await?;
        for (part, digits) in parts() {
            let held = self.ask_of(script::field_value(part)).await.unwrap_or_default();
            if held.trim().parse::<u16>().is_ok_and(|number| Ok(number) != digits.parse()) {
                return Err(Error::NotKept { target, held: format!("it holds {} in place of {digits}", quote(&held)) });
            }
        }
        Ok(done)
    }
}

#[cfg(test)]
mod tests {
    use super::standard;

    #[test]
    fn unambiguous_spellings_are_converted_and_others_are_not_guessed() {
        for given in
            ["2027-03-14", "2027/3/14", "14.3.2027", "3/14/2027", "14/03/2027", "March 14th, 2027", "14 mar 2027"]
        {
            assert_eq!(standard(given, "date"), "2027-03-14", "{given}");
        }
        assert_eq!(standard("03/04/2027", "date"), "03/04/2027");
        assert_eq!([standard("2:05 PM", "time"), standard("12am", "time")], ["14:05", "00:00"]);
        assert_eq!([standard("March 2027", "month"), standard("2027-03", "month")], ["2027-03", "2027-03"]);
        for given in ["2027-03-04T09:30", "4 March 2027 9:30 am"] {
            assert_eq!(standard(given, "datetime-local"), "2027-03-04T09:30");
        }
    }
}
