//! Page ranges, as people write them in a print dialog.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Stands for the last page in a range such as `20-`.
const LAST: u32 = u32::MAX;

/// A set of page numbers, counted from 1. The default is every page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pages(Vec<(u32, u32)>);

impl Default for Pages {
    fn default() -> Self {
        Self(vec![(1, LAST)])
    }
}

impl Pages {
    /// The pages in a document of `count` pages, in order. A range may run past the end, but not start there.
    pub(crate) fn resolve(&self, count: u32) -> Result<Vec<u32>, Error> {
        let mut ranges = self.0.clone();
        ranges.sort_unstable();
        let mut numbers: Vec<u32> = Vec::new();
        for (first, last) in ranges {
            let first = if first == LAST { count } else { first };
            if first > count {
                return Err(Error::NoSuchPage { wanted: first, count });
            }
            let unlisted = numbers.last().map_or(1, |listed| listed + 1);
            numbers.extend(first.max(unlisted)..=last.min(count));
        }
        Ok(numbers)
    }

    /// `page 3` or `pages 3-5`.
    pub fn named(&self) -> String {
        format!("page{} {self}", if matches!(self.0[..], [(first, last)] if first == last) { "" } else { "s" })
    }

    /// Whether the set has no page.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<u32> for Pages {
    fn from_iter<I: IntoIterator<Item = u32>>(numbers: I) -> Self {
        let mut ranges: Vec<(u32, u32)> = Vec::new();
        for number in numbers {
            match ranges.last_mut() {
                Some((_, last)) if *last + 1 == number => *last = number,
                _ => ranges.push((number, number)),
            }
        }
        Self(ranges)
    }
}

impl FromStr for Pages {
    type Err = Error;

    fn from_str(input: &str) -> Result<Self, Error> {
        let normalized =
            input.trim().trim_matches(['[', ']']).to_lowercase().replace(['–', '—'], "-").replace("..", "-");
        if normalized.is_empty() || normalized == "all" {
            return Ok(Self::default());
        }
        let number = |text: &str, open: u32| match text.trim() {
            "" => Some(open),
            "last" | "end" => Some(LAST),
            digits => digits.parse().ok().filter(|number| *number > 0),
        };
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some((number(first, 1)?, number(last, LAST)?)).filter(|(first, last)| first <= last)
        };
        let ranges: Option<Vec<_>> =
            normalized.split([',', ';']).filter(|part| !part.trim().is_empty()).map(range).collect();
        ranges.filter(|ranges| !ranges.is_empty()).map(Self).ok_or_else(|| Error::BadRange(input.to_owned()))
    }
}

impl fmt::Display for Pages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.iter().map(|range| match *range {
            (LAST, _) => "last".to_owned(),
            (first, LAST) => format!("{first}-"),
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        });
        f.write_str(&parts.collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_ten(input: &str) -> Result<Vec<u32>, Error> {
        input.parse::<Pages>()?.resolve(10)
    }

    #[test]
    fn ranges_are_read_as_people_type_them() {
        assert_eq!(of_ten("3"), Ok(vec![3]));
        assert_eq!(of_ten(" 9- ; 2 – 3,3,"), Ok(vec![2, 3, 9, 10]));
        assert_eq!(of_ten("[1,4]"), Ok(vec![1, 4]));
        assert_eq!(of_ten("-2,Last"), Ok(vec![1, 2, 10]));
        assert_eq!(of_ten("8..4000000000"), Ok(vec![8, 9, 10]));
        assert_eq!(of_ten("ALL").unwrap().len(), 10);
    }

    #[test]
    fn a_bad_range_is_named() {
        for input in ["0", "5-2", "two", "1-2-3", ","] {
            assert_eq!(of_ten(input), Err(Error::BadRange(input.to_owned())));
        }
        assert_eq!(of_ten("2,11"), Err(Error::NoSuchPage { wanted: 11, count: 10 }));
    }

    #[test]
    fn numbers_print_as_a_range_that_reads_back() {
        let pages: Pages = [1, 2, 3, 5, 9, 10].into_iter().collect();
        assert_eq!(pages.to_string(), "1-3,5,9-10");
        assert_eq!(of_ten(&pages.to_string()), Ok(vec![1, 2, 3, 5, 9, 10]));
    }
}
