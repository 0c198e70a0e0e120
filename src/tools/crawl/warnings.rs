//! The warnings of many addresses, each said once.

use serde_json::Value;

/// Different warnings past this many are only counted.
const MAX_KINDS: usize = 20;

/// The warnings so far.
#[derive(Default)]
pub struct Warnings {
    /// Each with the first address that it was given for, and the number of others.
    kinds: Vec<(String, String, usize)>,
    left_out: usize,
}

impl Warnings {
    /// Takes in the `warnings` of a result for a `url`. One that failed has said what is wrong in its own row.
    pub fn gather(&mut self, result: &Value) {
        let warnings = result["warnings"].as_array().filter(|_| result["error"].is_null());
        for warning in warnings.into_iter().flatten().filter_map(Value::as_str) {
            match self.kinds.iter().position(|(known, ..)| known == warning) {
                Some(at) => self.kinds[at].2 += 1,
                None if self.kinds.len() < MAX_KINDS => {
                    self.kinds.push((warning.into(), result["url"].as_str().unwrap_or_default().into(), 0));
                }
                None => self.left_out += 1,
            }
        }
    }

    /// One line for each.
    pub fn lines(&self) -> Vec<String> {
        let line = |(warning, first, others): &(String, String, usize)| match others {
            0 => format!("{first}: {warning}"),
            _ => format!("{first} and {others} more: {warning}"),
        };
        let rest = (self.left_out > 0).then(|| format!("and {} more", self.left_out));
        self.kinds.iter().map(line).chain(rest).collect()
    }
}
