//! The list of the files that crawls have written in a folder, which tells them from the user's own.
//!
//! A file is listed before it is written, so a kill at any moment leaves none that is ours and not known to be.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::to_json;

const FILE: &str = ".webrain-pages.jsonl";
const LOCK: &str = ".webrain-pages.lock";
const STAGED: &str = ".webrain-staged";
const FORMAT: u32 = 1;

/// The first line.
#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// The first page of the crawl.
    url: String,
}

/// Each further line. A later one for the same page replaces an earlier.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The key of the page's address.
    pub page: i64,
    pub path: String,
    /// Of each text that we may have left there.
    pub digests: Vec<i64>,
}

pub(super) struct Manifest {
    root: PathBuf,
    url: String,
    pub entries: BTreeMap<i64, Entry>,
    journal: File,
    _lock: File,
}

impl Manifest {
    /// The first page of the crawl that wrote in `root`, if any did.
    pub fn crawl_in(root: &Path) -> io::Result<Option<String>> {
        Ok(read(root)?.map(|(header, _)| header.url))
    }

    pub fn open(root: &Path, url: &str) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let lock_path = root.join(LOCK);
        let lock = File::create_new(&lock_path).or_else(|_| File::open(&lock_path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another run is writing there"),
            TryLockError::Error(error) => error,
        })?;
        let listed = read(root)?.into_iter().flat_map(|(_, entries)| entries);
        // Anyone may have edited the list, and it must not lead out of the folder.
        let is_inside =
            |entry: &Entry| Path::new(&entry.path).components().all(|it| matches!(it, Component::Normal(_)));
        let entries = listed.filter(is_inside).map(|entry| (entry.page, entry)).collect();
        let journal = write(root, url, &entries)?;
        Ok(Self { root: root.to_owned(), url: url.to_owned(), entries, journal, _lock: lock })
    }

    /// Writes a page's file, whole or not at all.
    pub fn write_file(&mut self, mut entry: Entry, digest: i64, text: &str) -> io::Result<()> {
        entry.digests.push(digest);
        self.journal.write_all((to_json(&entry) + "\n").as_bytes())?;
        replace(&self.root, &entry.path, |file| file.write_all(text.as_bytes()))?;
        self.entries.insert(entry.page, Entry { digests: vec![digest], ..entry });
        Ok(())
    }

    /// Writes the list anew, with one line for each file.
    pub fn close(self) -> io::Result<()> {
        drop(self.journal);
        write(&self.root, &self.url, &self.entries).map(drop)
    }
}

fn read(root: &Path) -> io::Result<Option<(Header, impl Iterator<Item = Entry> + use<>)>> {
    let mut lines = match File::open(root.join(FILE)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => BufReader::new(file?).lines(),
    };
    let damaged = |_| io::Error::other(format!("its {FILE} is damaged; remove that, or choose another folder"));
    let header: Header = serde_json::from_str(&lines.next().transpose()?.unwrap_or_default()).map_err(damaged)?;
    if header.format > FORMAT {
        return Err(io::Error::other("a later webrain wrote its pages; update webrain"));
    }
    // A kill may have cut the last line short, before its file was written.
    Ok(Some((header, lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok()))))
}

/// Writes the list, and opens it for more.
fn write(root: &Path, url: &str, entries: &BTreeMap<i64, Entry>) -> io::Result<File> {
    replace(root, FILE, |file| {
        writeln!(file, "{}", to_json(&Header { format: FORMAT, url: url.to_owned() }))?;
        entries.values().try_for_each(|entry| writeln!(file, "{}", to_json(entry)))
    })?;
    File::options().append(true).open(root.join(FILE))
}

/// Fills a new file and gives it the name `path`. A link of that name is replaced, not followed.
fn replace(root: &Path, path: &str, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<()> {
    let (staged, path) = (root.join(STAGED), root.join(path));
    // It is there only after a kill.
    let _ = fs::remove_file(&staged);
    let mut file = BufWriter::new(File::create_new(&staged)?);
    fill(&mut file)?;
    drop(file.into_inner()?);
    fs::create_dir_all(path.parent().unwrap_or(root))?;
    fs::rename(staged, path)
}
