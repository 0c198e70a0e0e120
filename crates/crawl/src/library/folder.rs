//! A crawl as a folder with a Markdown file for each page.
//!
//! A link can be made relative only once it is known whether its page is in the crawl. So the pages wait in a temporary
//! file, and are written when the crawl ends.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use url::Url;
use webrain_extract::passages::Outline;

use super::manifest::{Entry, Manifest};
use super::page_file::{self, LinkedIds, Links, digest_of, key_of};
use super::paths::Paths;
use crate::{EmptyAddresses, Record, address, to_json};

/// How many of the files that the user has edited are named.
const MAX_NAMED_EDITS: usize = 20;

/// A folder that takes a crawl's pages.
pub struct Folder {
    root: PathBuf,
    first_url: Url,
    /// Whether files that the user has edited may be replaced.
    overwrite: bool,
    waiting: BufWriter<File>,
    /// The pages that have text to write.
    urls: Vec<Url>,
    linked_ids: LinkedIds,
}

/// What was done in a folder.
#[derive(Debug, Default, Serialize)]
pub struct Files {
    written: u64,
    unchanged: u64,
    removed: u64,
    /// Files that were left as they are, although their pages have changed or gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edited_by_you: Vec<String>,
}

/// What is at the path of a page's file.
#[derive(PartialEq)]
enum Found {
    Nothing,
    /// A text that we wrote, by its digest.
    Ours(i64),
    Edited,
    /// A link or a folder, or a way that leads through a link.
    Foreign,
}

impl Folder {
    /// Checks that `root` can take the crawl from `first_url`.
    pub fn new(root: PathBuf, first_url: &Url, overwrite: bool) -> io::Result<Self> {
        let first_url = address::clean(first_url.clone());
        if root.exists() && !root.is_dir() {
            return Err(io::Error::other("it is a file; name a folder"));
        }
        if let Some(other) = Manifest::crawl_in(&root)?.filter(|url| *url != first_url.as_str() && !overwrite) {
            return Err(io::Error::other(format!(
                "it has the pages of {other}; choose another folder, or set overwrite"
            )));
        }
        let waiting = BufWriter::new(tempfile::tempfile()?);
        Ok(Self { root, first_url, overwrite, waiting, urls: Vec::new(), linked_ids: LinkedIds::default() })
    }

    /// Where it is.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Takes a page. One without text gets no file.
    pub fn add(&mut self, record: &Record, outline: &Outline) -> io::Result<()> {
        if record.hash.is_some() {
            writeln!(self.waiting, "{}", to_json(&(record, outline)))?;
            let url = Url::parse(&record.url).map_err(io::Error::other)?;
            self.linked_ids.add(record.content.as_deref().unwrap_or_default(), &url);
            self.urls.push(url);
        }
        Ok(())
    }

    /// Writes the files that differ, and removes those of pages that are gone.
    pub fn write(&mut self, empty: &EmptyAddresses) -> io::Result<Files> {
        let mut files = Files::default();
        if self.urls.is_empty() && !self.root.exists() {
            return Ok(files);
        }
        let mut manifest = Manifest::open(&self.root, self.first_url.as_str())?;
        self.remove_gone(&mut manifest, &empty.gone, &mut files)?;
        let links = Links::new(self.place_pages(&mut manifest), &empty.redirects, &self.linked_ids);
        self.waiting.rewind()?;
        for line in BufReader::new(self.waiting.get_ref().try_clone()?).lines() {
            let (record, outline): (Record, Outline) = serde_json::from_str(&line?)?;
            let url = Url::parse(&record.url).map_err(io::Error::other)?;
            let entry = manifest.entries[&key_of(&url)].clone();
            let text = page_file::text(&record, &outline, &url, &entry.path, &links);
            let digest = digest_of(&text);
            match self.look_at(&entry)? {
                Found::Ours(found) if found == digest => files.unchanged += 1,
                Found::Edited if !self.overwrite && entry.digests.contains(&digest) => files.unchanged += 1,
                Found::Edited if !self.overwrite => files.name_edit(entry.path),
                _ => {
                    manifest.write_file(entry, digest, &text)?;
                    files.written += 1;
                }
            }
        }
        manifest.close()?;
        Ok(files)
    }

    fn remove_gone(&self, manifest: &mut Manifest, gone: &HashSet<i64>, files: &mut Files) -> io::Result<()> {
        for (_, entry) in manifest.entries.extract_if(.., |page, _| gone.contains(page)) {
            match self.look_at(&entry)? {
                Found::Ours(_) => {
                    fs::remove_file(self.root.join(&entry.path))?;
                    files.removed += 1;
                    // This fails for a folder that has anything in it.
                    let mut folders = Path::new(&entry.path).ancestors().skip(1).filter(|it| *it != Path::new(""));
                    let _ = folders.try_for_each(|folder| fs::remove_dir(self.root.join(folder)));
                }
                Found::Edited => files.name_edit(entry.path),
                Found::Nothing | Found::Foreign => {}
            }
        }
        Ok(())
    }

    /// Gives each page a path: the one that it has, or else a new one. Returns them with their addresses.
    fn place_pages(&mut self, manifest: &mut Manifest) -> Vec<(Url, String)> {
        // The first page may have moved to another site, and comes first if it has text.
        let sites = || self.urls.iter().map(address::site);
        let site = sites().find(|site| *site == address::site(&self.first_url)).or(sites().next()).unwrap_or_default();
        let mut paths = Paths::new(self.root.clone(), site);
        manifest.entries.values().for_each(|entry| paths.reserve(&entry.path));
        // So that it does not depend on the order of the crawl which of two like addresses gets the plain name.
        self.urls.sort_unstable();
        let mut placed = Vec::new();
        for url in std::mem::take(&mut self.urls) {
            let page = key_of(&url);
            let path = match manifest.entries.get(&page) {
                Some(entry) if !self.is_foreign(&entry.path) => entry.path.clone(),
                _ => {
                    let path = paths.choose(&url);
                    manifest.entries.insert(page, Entry { page, path: path.clone(), digests: Vec::new() });
                    path
                }
            };
            placed.push((url, path));
        }
        placed
    }

    fn is_foreign(&self, path: &str) -> bool {
        let kind_of = |path: &Path| self.root.join(path).symlink_metadata().ok().map(|found| found.file_type());
        let mut folders = Path::new(path).ancestors().skip(1).filter(|it| *it != Path::new(""));
        kind_of(Path::new(path)).is_some_and(|kind| !kind.is_file())
            || folders.any(|folder| kind_of(folder).is_some_and(|kind| !kind.is_dir()))
    }

    fn look_at(&self, entry: &Entry) -> io::Result<Found> {
        if self.is_foreign(&entry.path) {
            return Ok(Found::Foreign);
        }
        let digest = match fs::read(self.root.join(&entry.path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Found::Nothing),
            bytes => digest_of(&String::from_utf8_lossy(&bytes?)),
        };
        Ok(if entry.digests.contains(&digest) { Found::Ours(digest) } else { Found::Edited })
    }
}

impl Files {
    fn name_edit(&mut self, path: String) {
        match self.edited_by_you.len() {
            ..MAX_NAMED_EDITS => self.edited_by_you.push(path),
            MAX_NAMED_EDITS => self.edited_by_you.push("and more".to_owned()),
            _ => {}
        }
    }
}
