//! The warnings of many addresses, each reported once.

/// Different warnings past this many are only counted.
const MAX_KINDS: usize = 20;

/// The warnings so far.
#[derive(Default)]
pub struct Warnings {
    kinds: Vec<Kind>,
    left_out: usize,
}

struct Kind {
    warning: String,
    first_url: String,
    other_urls: usize,
}

impl Warnings {
    /// Adds the warnings for one address.
    pub fn add(&mut self, url: &str, warnings: Vec<String>) {
        for warning in warnings {
            if let Some(kind) = self.kinds.iter_mut().find(|kind| kind.warning == warning) {
                kind.other_urls += 1;
            } else if self.kinds.len() < MAX_KINDS {
                self.kinds.push(Kind { warning, first_url: url.to_owned(), other_urls: 0 });
            } else {
                self.left_out += 1;
            }
        }
    }

    /// One line for each.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for Kind { warning, first_url, other_urls } in &self.kinds {
            lines.push(match other_urls {
                0 => format!("{first_url}: {warning}"),
                _ => format!("{first_url} and {other_urls} more: {warning}"),
            });
        }
        if self.left_out > 0 {
            lines.push(format!("and {} more", self.left_out));
        }
        lines
    }
}
