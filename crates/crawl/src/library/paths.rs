//! The path of a page's file: like its address, and safe on Linux, macOS and Windows alike.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use url::Url;
use webrain_policy::names::is_device_name;

use crate::address;

/// In bytes. Windows allows 260 characters for a whole path, which leaves room for the folder's own.
const MAX_NAME: usize = 80;
const MAX_FOLDERS: usize = 90;
/// The endings that `.md` replaces. Any other stays, so that `a.pdf` is not taken for `a.html`.
const PAGE_ENDINGS: [&str; 5] = ["htm", "html", "markdown", "md", "xhtml"];

/// Gives out the paths in one folder.
pub(super) struct Paths {
    root: PathBuf,
    /// The site whose pages are at the top. Each other has a folder.
    site: String,
    /// Hashes of the files' folded paths.
    taken: HashSet<i64>,
    /// How each folder is spelled, by the folded path that was wanted for it.
    folders: HashMap<String, String>,
}

impl Paths {
    pub fn new(root: PathBuf, site: &str) -> Self {
        Self { root, site: site.to_owned(), taken: HashSet::new(), folders: HashMap::new() }
    }

    /// Notes a path that an earlier run gave out.
    pub fn reserve(&mut self, path: &str) {
        self.taken.insert(address::digest(&[&folded(path)]));
        for (end, _) in path.match_indices('/') {
            self.folders.entry(folded(&path[..=end])).or_insert_with(|| path[..=end].to_owned());
        }
    }

    /// A path for `url` that no other page has, and where nothing is in the way.
    pub fn choose(&mut self, url: &Url) -> String {
        let (folders, stem) = names(&address::with_route_as_path(url), &self.site);
        let mut parent = String::new();
        for name in folders {
            let is_usable = |path: &String| {
                self.root.join(path.trim_end_matches('/')).symlink_metadata().ok().is_none_or(|found| found.is_dir())
            };
            let wanted = folded(&format!("{parent}{name}/"));
            let known = self.folders.get(&wanted).cloned().into_iter();
            let chosen = known.chain(candidates(&parent, &name, &wanted, "/")).find(is_usable);
            parent = chosen.expect("they never end");
            self.folders.insert(wanted, parent.clone());
        }
        let is_free = |path: &String| {
            self.root.join(path).symlink_metadata().is_err() && self.taken.insert(address::digest(&[&folded(path)]))
        };
        candidates(&parent, &stem, url.as_str(), ".md").find(is_free).expect("they never end")
    }
}

/// The plain name, and then names with a tag that `identity` decides.
fn candidates(parent: &str, name: &str, identity: &str, ending: &str) -> impl Iterator<Item = String> {
    (0..).map(move |attempt| match attempt {
        0 => format!("{parent}{name}{ending}"),
        _ => format!("{parent}{name}-{}{ending}", tag(&format!("{identity}{attempt}"))),
    })
}

fn tag(text: &str) -> String {
    format!("{:08x}", address::digest(&[text]) as u32)
}

/// Equal for paths that some file system takes for one.
fn folded(path: &str) -> String {
    path.to_uppercase().to_lowercase()
}

/// The folders of an address, and the name of its file without `.md`.
fn names(url: &Url, first_site: &str) -> (Vec<String>, String) {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (folders, file) = url.path().rsplit_once('/').unwrap_or_default();
    let site = Some(address::site(url)).filter(|site| *site != first_site);
    let mut length = 0;
    let mut names = Vec::new();
    for segment in site.into_iter().chain(folders.split('/')).filter(|segment| !segment.is_empty()) {
        let name = plain_name(&decoded(segment));
        length += name.len() + "/".len();
        if length > MAX_FOLDERS {
            names.push(tag(folders));
            break;
        }
        // Only files end in `.md`, so no folder can have the name of one.
        names.push(if folded(&name).ends_with(".md") { name + "_" } else { name });
    }
    let stem = match file.rsplit_once('.') {
        Some((stem, ending)) if PAGE_ENDINGS.contains(&&*ending.to_ascii_lowercase()) => stem,
        _ => file,
    };
    let stem = if stem.is_empty() { "index".to_owned() } else { decoded(stem) };
    let query = url.query().map(|query| format!("_{}", decoded(query))).unwrap_or_default();
    (names, plain_name(&(stem + &query)))
}

/// A name that no system refuses, hides or reads as a command's option, and that needs no escape in a link.
fn plain_name(text: &str) -> String {
    let is_invisible = |c: char| matches!(c, '\u{200b}'..='\u{206f}' | '\u{feff}' | '\u{fffd}'..='\u{ffff}');
    let is_safe = |c: char| match c {
        _ if c.is_ascii() => c.is_ascii_alphanumeric() || "-_.=+,@".contains(c),
        _ => !c.is_control() && !c.is_whitespace() && !is_invisible(c),
    };
    let mut name: String = text.nfc().map(|c| if is_safe(c) { c } else { '_' }).collect();
    if is_device_name(&name) || name.starts_with(['.', '-']) {
        name.insert(0, '_');
    }
    if name.len() > MAX_NAME {
        let tag = tag(text);
        name.truncate(name.floor_char_boundary(MAX_NAME - tag.len() - "-".len()));
        name += &format!("-{tag}");
    }
    if name.ends_with('.') { name + "_" } else { name }
}

/// The way from the file `from` to the file `to`.
pub(super) fn relative(from: &str, to: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (from.split('/').collect(), to.split('/').collect());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(ours, theirs)| ours == theirs).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn choose(addresses: &[impl AsRef<str>]) -> Vec<String> {
        let (root, base) = (tempfile::tempdir().unwrap(), Url::parse("http://site.test").unwrap());
        let mut paths = Paths::new(root.path().into(), "site.test");
        addresses.iter().map(|address| paths.choose(&base.join(address.as_ref()).unwrap())).collect()
    }

    #[test]
    fn a_path_mirrors_its_address() {
        let pairs = [
            ("/", "index.md"),
            ("/a", "a.md"),
            ("/a/b.html", "a/b.md"),
            ("/A/c/", "a/c/index.md"),
            ("/a.md/d.pdf", "a.md_/d.pdf.md"),
            ("/list?page=2&by=a/b", "list_page=2_by=a_b.md"),
            ("/caf%C3%A9%20au%2Flait", "café_au_lait.md"),
            ("/app/index.html#/users/7", "app/users/7.md"),
            ("/CON/com1.txt", "_CON/_com1.txt.md"),
            ("/.git/..%2F..%5Cx", "_.git/_.._.._x.md"),
            ("http://other.test:81/x", "other.test_81/x.md"),
        ];
        assert_eq!(choose(&pairs.map(|(address, _)| address)), pairs.map(|(_, path)| path));
        assert_eq!([relative("a/b/c.md", "a/d/e.md"), relative("a.md", "a/b.md")], ["../d/e.md", "a/b.md"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn paths_are_short_safe_and_never_collide(
            addresses in prop::collection::vec("/x(/|a|A|\\.|\\.md|%2e|%00|:|\\?|nul|é|e\u{301}|long{30}){0,12}", 1..20),
        ) {
            let paths = choose(&addresses);
            prop_assert_eq!(paths.iter().map(|path| folded(path)).collect::<HashSet<_>>().len(), paths.len());
            for path in &paths {
                prop_assert!(path.len() < 200 && !path.contains([':', '?', '\0', '%']), "{}", path);
                prop_assert!(path.split('/').all(|name| !name.starts_with('.') && !name.ends_with('.') && name != "nul"));
            }
        }
    }
}
