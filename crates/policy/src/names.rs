//! File names that a server or a page suggests, made safe to write on any platform.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Leaves room for a counter within the usual limit of 255 bytes.
const MAX_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 12;
const MAX_COPIES: u32 = 10_000;

/// A file name with no path, leading dot or hidden characters. Empty suggestions become `download`.
pub fn safe_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    // Bidirectional controls can make `gpj.exe` read as `exe.jpg`.
    let is_hidden = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let plain = last.replace(is_hidden, "").replace(['<', '>', ':', '"', '|', '?', '*'], "_");
    let is_padding = |letter: char| letter == '.' || letter.is_whitespace();
    let (stem, extension) =
        split(plain.trim_end_matches(is_padding).trim_start_matches(|letter| is_padding(letter) || letter == '-'));
    let stem = stem[..stem.floor_char_boundary(MAX_BYTES - extension.len())].trim_end_matches(is_padding);
    match stem {
        "" => format!("download{extension}"),
        _ if is_device_name(stem) => format!("_{stem}{extension}"),
        _ => format!("{stem}{extension}"),
    }
}

/// Whether Windows takes a file of this name for a device, as it does `nul` and `COM1.txt`.
pub fn is_device_name(name: &str) -> bool {
    let first_word = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let port = first_word.strip_prefix("com").or(first_word.strip_prefix("lpt"));
    let is_digit = |text: &str| text.chars().count() == 1 && text.starts_with(char::is_numeric);
    matches!(&*first_word, "aux" | "con" | "nul" | "prn") || port.is_some_and(is_digit)
}

/// Moves the finished file `from` into `folder` under a safe form of `name`, or as `name (1)` and so on if that is taken.
pub fn keep_as(from: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let name = safe_name(name);
    let (stem, extension) = split(&name);
    let mut file = TempPath::try_from_path(from)?;
    file.disable_cleanup(true);
    for copy in 0..MAX_COPIES {
        let path = folder.join(if copy == 0 { name.clone() } else { format!("{stem} ({copy}){extension}") });
        match file.persist_noclobber(&path) {
            Ok(()) => return Ok(path),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.path,
            Err(failed) => return Err(failed.error),
        }
    }
    Err(io::Error::new(io::ErrorKind::AlreadyExists, format!("the folder has {MAX_COPIES} files named like {name}")))
}

/// A name and its extension, dot included. `.tar.gz` is one extension.
fn split(name: &str) -> (&str, &str) {
    let dot = name.rfind('.').filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES).unwrap_or(name.len());
    name.split_at(name[..dot].strip_suffix(".tar").map_or(dot, str::len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_name_becomes_one_visible_file_name() {
        let cases = [
            ("../../notes.txt", "notes.txt"),
            ("C:\\Users\\a\\..\\b.pdf", "b.pdf"),
            ("..", "download"),
            ("", "download"),
            (".bashrc", "bashrc"),
            ("--help", "help"),
            ("a\r\nb\u{1b}:c?.csv. ", "ab_c_.csv"),
            ("photo\u{202e}gpj.exe", "photogpj.exe"),
            ("nul.tar.gz", "_nul.tar.gz"),
            ("Résumé 2024.pdf", "Résumé 2024.pdf"),
        ];
        for (suggested, safe) in cases {
            assert_eq!(safe_name(suggested), safe);
        }
        assert_eq!(safe_name(&format!("{}.pdf", "é".repeat(300))), format!("{}.pdf", "é".repeat(98)));
    }

    #[test]
    fn a_taken_name_gets_a_counter() {
        let folder = tempfile::tempdir().unwrap();
        for (content, expected) in [("first", "a.tar.gz"), ("second", "a (1).tar.gz")] {
            std::fs::write(folder.path().join("part"), content).unwrap();
            assert_eq!(
                keep_as(&folder.path().join("part"), folder.path(), "a.tar.gz").unwrap(),
                folder.path().join(expected)
            );
        }
        assert_eq!(std::fs::read(folder.path().join("a.tar.gz")).unwrap(), b"first");
        assert!(!folder.path().join("part").exists());
    }
}
