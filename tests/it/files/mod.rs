//! PDFs, office documents and downloads.

mod browser;
mod documents;
mod download;
mod pdf;
mod ytdlp;

use std::path::Path;

/// The names in a folder, sorted. Empty if there is no such folder.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
