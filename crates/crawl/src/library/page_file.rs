//! The text of a page's file: its front matter, its anchors and its links to other files.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use percent_encoding::percent_decode_str;
use url::Url;
use webrain_extract::markdown;
use webrain_extract::passages::{self, Outline};
use webrain_net::MAX_REDIRECTS;

use super::paths;
use crate::{Record, address, to_json};

/// The ids that links lead to, as hashes of a page and an id.
#[derive(Default)]
pub(super) struct LinkedIds(HashSet<i64>);

impl LinkedIds {
    /// Adds those of the links in `content`, which is at `base`.
    pub fn add(&mut self, content: &str, base: &Url) {
        let addresses = content.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for url in addresses.filter(|address| address.contains('#')).flat_map(|address| spellings(address, base)) {
            let id = percent_decode_str(url.fragment().unwrap_or_default()).decode_utf8_lossy();
            self.0.insert(address::content_key(&url, &id));
        }
    }

    fn has(&self, page: &Url, id: &str) -> bool {
        self.0.contains(&address::content_key(page, id))
    }
}

/// The whole text for the page at `url`, whose file is at `path`.
pub(super) fn text(record: &Record, outline: &Outline, url: &Url, path: &str, links: &Links) -> String {
    let body = with_anchors(record.content.as_deref().unwrap_or_default(), outline, |id| links.ids.has(url, id));
    let body = markdown::with_addresses(&body, |address| links.resolve(address, url, path));
    format!("{}\n{}\n", front_matter(record), body.trim_end())
}

/// Which file each address leads to.
pub(super) struct Links<'a> {
    /// By the key of the page's address.
    paths: HashMap<i64, String>,
    /// The key of a page by its [`address::twin_key`].
    twins: HashMap<i64, i64>,
    redirects: &'a HashMap<i64, i64>,
    ids: &'a LinkedIds,
}

impl<'a> Links<'a> {
    pub fn new(pages: Vec<(Url, String)>, redirects: &'a HashMap<i64, i64>, ids: &'a LinkedIds) -> Self {
        let twins = pages.iter().map(|(url, _)| (address::twin_key(url), key_of(url))).collect();
        Self { paths: pages.into_iter().map(|(url, path)| (key_of(&url), path)).collect(), twins, redirects, ids }
    }

    fn path_of(&self, url: Url) -> Option<&String> {
        let page = address::clean(url);
        let mut hops = std::iter::successors(Some(key_of(&page)), |key| self.redirects.get(key).copied())
            .take(usize::from(MAX_REDIRECTS) + 1)
            .chain(self.twins.get(&address::twin_key(&page)).copied());
        hops.find_map(|key| self.paths.get(&key))
    }

    /// What `address` becomes in the page at `base`, whose file is at `from`.
    fn resolve(&self, address: &str, base: &Url, from: &str) -> Option<String> {
        let url = base.join(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let Some(to) = spellings(address, base).find_map(|url| self.path_of(url)) else { return Some(url.into()) };
        // A route that leads to no page of its own has turned out to be a place in another.
        let is_page =
            address::route(&url).is_some() && !self.redirects.contains_key(&key_of(&address::clean(url.clone())));
        Some(match url.fragment().filter(|_| !is_page) {
            Some(fragment) if to == from => format!("#{fragment}"),
            Some(fragment) => format!("{}#{fragment}", paths::relative(from, to)),
            None => paths::relative(from, to),
        })
    }
}

/// What a link in Markdown may have been in its page, where parentheses need no escapes.
fn spellings(address: &str, base: &Url) -> impl Iterator<Item = Url> {
    let unescaped = Some(address.replace("%28", "(").replace("%29", ")")).filter(|it| it != address);
    [base.join(address).ok(), unescaped.and_then(|it| base.join(&it).ok())].into_iter().flatten()
}

pub(super) fn key_of(url: &Url) -> i64 {
    address::key("page", url)
}

/// Each value is in double quotes, where nothing that a page can put in its title has a meaning to YAML.
fn front_matter(record: &Record) -> String {
    let url = Some(record.url.clone());
    let fields = [("url", &url), ("title", &record.title), ("hash", &record.hash), ("fetched_at", &record.fetched_at)];
    let escaped = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    let lines =
        fields.map(|(name, value)| format!("{name}: {}\n", to_json(value).chars().map(escaped).collect::<String>()));
    format!("---\n{}---\n", lines.concat())
}

/// Of a file's text without its time, which changes at every refresh.
pub(super) fn digest_of(text: &str) -> i64 {
    let (before, rest) = text.split_once("\nfetched_at: ").unwrap_or((text, ""));
    address::digest(&[before, rest.split_once('\n').unwrap_or_default().1])
}

/// Adds the ids of the headings, and the others that links lead to, unless a Markdown viewer makes the same of a heading.
fn with_anchors(content: &str, outline: &Outline, is_linked: impl Fn(&str) -> bool) -> String {
    let mut ids = BTreeMap::<usize, BTreeSet<String>>::new();
    for target in passages::targets(content, outline) {
        ids.entry(target.start)
            .or_default()
            .extend(target.ids.into_iter().filter(|id| is_linked(id)).map(String::from));
    }
    for heading in passages::headings(content, outline) {
        let own = ids.entry(heading.start).or_default();
        own.extend(heading.anchor.filter(|id| heading.start > 0 || is_linked(id)));
        let letters = heading.text.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"-_ ".contains(c), "");
        own.remove(&letters.replace(' ', "-"));
    }
    let tag = |id: String| format!("<a id=\"{}\"></a>", quick_xml::escape::escape(id.replace(char::is_control, "")));
    let (mut text, mut copied) = (String::new(), 0);
    for (start, ids) in ids.into_iter().filter(|(_, ids)| !ids.is_empty()) {
        text += &format!("{}{}\n\n", &content[copied..start], ids.into_iter().map(tag).collect::<String>());
        copied = start;
    }
    text + &content[copied..]
}

#[test]
fn a_link_finds_a_page_with_parentheses_in_its_address() {
    let (page, redirects, ids) =
        (Url::parse("http://site.test/Mercury_(planet)").unwrap(), HashMap::new(), LinkedIds::default());
    let links = Links::new(vec![(page.clone(), "Mercury__planet_.md".into())], &redirects, &ids);
    assert_eq!(links.resolve("/Mercury_%28planet%29#orbit", &page, "index.md").unwrap(), "Mercury__planet_.md#orbit");
}
