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
    let text = match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Some(text),
        // Excel and older editors save in the code page of Windows.
        _ => webrain_load::decode(&bytes, &Default::default()).filter(|it| !it.had_errors).map(|it| it.text),
    };
    let Some(text) = text.filter(|text| !text.contains('\0')) else {
        return Err(Error::usage(format!("{name} is not text, or is damaged")).next("save it as UTF-8"));
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[test]
fn the_code_page_of_windows_is_read() {
    for text in ["name;city\nZoë;Málaga\n", "name,price\nJosé Müller,5 €\n", "name\nSøren\n", "click “Café”\n"]
    {
        assert_eq!(read_text(&*encoding_rs::WINDOWS_1252.encode(text).0, "a").unwrap(), text);
    }
    assert!(read_text(&b"PK\x03\x04\0\xff"[..], "a").is_err());
}
