//! Steps to run, and the files that they and their values come from.

use std::io::Read;
use std::path::Path;

use crate::{Context, Error, Result};

const MAX_FILE_BYTES: u64 = 4 << 20;

/// Steps, and where their variables get values.
#[derive(Clone, Copy, Default)]
pub struct Script<'a> {
    /// Each text may hold many steps.
    pub steps: &'a [String],
    /// Values, each written `name=value`.
    pub var: &'a [String],
    /// A CSV file, for each of whose rows the steps are run.
    pub each: Option<&'a Path>,
}

/// The text of a file of steps or values, with its lines ending in `\n`.
pub fn read_text_file(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    read_text(std::fs::File::open(path).during(format!("cannot read {name}"))?, &name)
}

/// The same from any source, which errors call `name`.
pub fn read_text(source: impl Read, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).during(format!("cannot read {name}"))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::usage(format!("{name} is over 4 MB")).next("split it"));
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged || text.contains('\0') {
        return Err(Error::usage(format!("{name} is not UTF-8 or UTF-16 text")).next("save it as UTF-8"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
