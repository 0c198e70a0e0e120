//! Turns Word, Excel, PowerPoint, OpenDocument, RTF and EPUB files into HTML, which is then read as any page is.
//!
//! `anydoc` parses them. [`marks`] keeps what it would drop, [`hidden`] cuts what it should, [`html`] writes its model,
//! and [`sheet`] finds the tables on a spreadsheet.

mod hidden;
mod html;
mod marks;
mod sheet;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use anydoc::{ConvertError, Format};

use crate::{Converted, Error};

/// Words in those warnings of `anydoc` that mean lost text. It reports them in no other way.
const LOSSES: [&str; 8] = [
    "unreadable",
    "corrupt",
    "unusable",
    "malformed",
    "mid-record",
    "skipping sheet",
    "skipping slide",
    "skipping chapter",
];
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

thread_local! {
    static DAMAGE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Keeps the first warning of lost text.
struct DamageLog;

impl log::Log for DamageLog {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let message = record.args().to_string();
        if LOSSES.iter().any(|word| message.contains(word)) {
            DAMAGE.set(DAMAGE.take().or(Some(message)));
        }
    }

    fn flush(&self) {}
}

pub(crate) fn convert(mut bytes: Vec<u8>) -> Result<Converted, Error> {
    if bytes.is_empty() {
        return Err(Error::DocumentDamaged("it is empty".to_owned()));
    }
    if log::set_logger(&DamageLog).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    if bytes.starts_with(ZIP_SIGNATURE) {
        bytes = marks::add(bytes)?;
    }
    // An encrypted file does not show its format, and the reader of workbooks says that it is encrypted.
    let format = Format::from_bytes(&bytes);
    let document = anydoc::to_document(&bytes, format.unwrap_or(Format::Excel)).map_err(|error| match error {
        ConvertError::Encrypted => Error::DocumentEncrypted,
        ConvertError::ResourceLimit { limit, detail } => {
            Error::DocumentTooLarge(describe_limit(limit).unwrap_or(detail))
        }
        _ if format.is_none() => Error::UnknownDocument,
        error => Error::DocumentDamaged(error.to_string()),
    })?;
    let html = html::write(&document, matches!(format, Some(Format::Excel | Format::Ods)));
    Ok(Converted { html, damage: DAMAGE.take() })
}

fn describe_limit(limit: &str) -> Option<String> {
    let description = match limit {
        "max_entry_bytes" => marks::TOO_LARGE,
        "max_total_bytes" => "it unpacks to more than the limit of 512 MB",
        "max_xml_nodes" => "a part of it passes the limit of 2,000,000 XML nodes, which is about 600,000 cells",
        "max_grid_slots" | "max_expansion" => "its cells cover more than the limit of 4,000,000 places",
        _ => return None,
    };
    Some(description.to_owned())
}
