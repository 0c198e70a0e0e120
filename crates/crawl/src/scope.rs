//! Which addresses belong to a crawl, and how much a best-first crawl wants each.

use regex::RegexSet;
use url::{Position, Url};
use webrain_policy::{AddressPolicy, Source};

use crate::report::Skip;
use crate::unsafe_links::is_unsafe_address;
use crate::{Error, Plan, address, traps};

/// Endings of files that are not worth a request to find out that they are no page.
const FILES: &str = "7z apk avi avif bin bmp bz2 css deb dmg eot exe flac gif gz ico iso jar jpeg jpg m4a mkv mov mp3 \
    mp4 mpeg mpg msi ogg otf png rar rpm svg tar tgz tif tiff ttf wasm wav webm webp whl woff woff2 xz zip zst";

/// A plan's rules for addresses, compiled.
pub(crate) struct Scope {
    seed: String,
    /// Each with its subdomains, on any port unless one is given.
    domains: Vec<(String, Option<u16>)>,
    allow: RegexSet,
    deny: RegexSet,
    keywords: Vec<String>,
    policy: AddressPolicy,
    ignore_traps: bool,
    /// In a signed-in crawl, the folder of the first page, without a final slash.
    signed_in_folder: Option<String>,
}

impl Scope {
    pub fn new(plan: &Plan) -> Result<Self, Error> {
        let subject = &plan.subject;
        let words = subject.keywords.iter().flat_map(|words| words.split([',', ' '])).filter(|word| !word.is_empty());
        let domains = subject.allowed_domains.iter().flat_map(|typed| typed.split(',')).map(domain);
        Ok(Self {
            seed: address::site(&subject.url).to_owned(),
            domains: domains.collect::<Result<_, _>>()?,
            allow: patterns("allow", &subject.allow)?,
            deny: patterns("deny", &subject.deny)?,
            keywords: words.map(str::to_lowercase).collect(),
            policy: plan.policy.clone(),
            ignore_traps: subject.ignore_traps,
            signed_in_folder: subject.signed_in.then(|| folder_of(&subject.url)),
        })
    }

    /// Whether `url` is on a host of the crawl. `moved_to` is the site that the first page redirected to.
    pub fn covers(&self, url: &Url, moved_to: &str) -> bool {
        let (site, host) = (address::site(url), url.host_str().unwrap_or_default());
        let within = |(domain, port): &(String, Option<u16>)| {
            host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
                && port.is_none_or(|port| url.port_or_known_default() == Some(port))
        };
        site == self.seed || site == moved_to || self.domains.iter().any(within)
    }

    /// Whether `url` is on the first page's own site, which alone gets the session's cookies.
    pub fn is_first_site(&self, url: &Url) -> bool {
        address::site(url) == self.seed
    }

    /// Whether `url` is where a signed-in crawl goes on the first page's site.
    pub fn is_signed_in_area(&self, url: &Url) -> bool {
        self.is_first_site(url) && (!self.is_outside_folder(url) || matches(&self.allow, url))
    }

    fn is_outside_folder(&self, url: &Url) -> bool {
        let Some(folder) = self.signed_in_folder.as_ref().filter(|_| self.is_first_site(url)) else { return false };
        let path = address::normalise_escapes(url.path());
        !path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Why a link is not followed, as far as its address tells.
    pub fn skip_reason(&self, url: &Url, source: Source, moved_to: &str) -> Option<Skip> {
        if !self.covers(url, moved_to) {
            Some(Skip::OffSite)
        } else if self.policy.check_url(url, source).is_err() {
            Some(Skip::Refused)
        } else if self.signed_in_folder.is_some() && is_unsafe_address(url) {
            Some(Skip::Unsafe)
        } else if matches(&self.deny, url) {
            Some(Skip::Denied)
        } else if !self.allow.is_empty() && !matches(&self.allow, url) {
            Some(Skip::NotAllowed)
        } else if self.allow.is_empty() && self.is_outside_folder(url) {
            Some(Skip::OutsidePath)
        } else if is_file(url) {
            Some(Skip::NotAPage)
        } else {
            (!self.ignore_traps && traps::looks_endless(url)).then_some(Skip::Trap)
        }
    }

    /// How many of the keywords are in `text`, which is only made if there are any.
    pub fn hits<T: AsRef<str>>(&self, text: impl FnOnce() -> T) -> i64 {
        if self.keywords.is_empty() {
            return 0;
        }
        let text = text().as_ref().to_lowercase();
        self.keywords.iter().filter(|keyword| text.contains(*keyword)).count() as i64
    }
}

fn matches(patterns: &RegexSet, url: &Url) -> bool {
    !patterns.is_empty() && (patterns.is_match(url.as_str()) || patterns.is_match(&url[Position::BeforePath..]))
}

/// `/wiki` for `/wiki`, `/wiki/` and `/wiki/index.php`.
fn folder_of(url: &Url) -> String {
    let path = address::normalise_escapes(url.path());
    let is_file = |name: &str| name.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic));
    match path.rsplit_once('/') {
        Some((folder, name)) if name.is_empty() || is_file(name) => folder.to_owned(),
        _ => path.into_owned(),
    }
}

fn is_file(url: &Url) -> bool {
    let ending = url.path().rsplit_once('.').map(|(_, ending)| ending).filter(|ending| ending.len() <= 5);
    ending.is_some_and(|ending| FILES.split(' ').any(|known| known.eq_ignore_ascii_case(ending)))
}

/// A domain as people write it: also `*.example.com`, `www.example.com` or a whole address.
fn domain(typed: &str) -> Result<(String, Option<u16>), Error> {
    let bare = typed.trim().rsplit("://").next().unwrap_or_default().trim_start_matches(['*', '.']);
    let url = Url::parse(&format!("http://{bare}")).ok();
    let parts = url.and_then(|url| Some((url.host_str()?.trim_start_matches("www.").to_owned(), url.port())));
    parts.ok_or_else(|| Error::Plan(format!("allowed_domains has {typed:?}; give a domain such as example.com")))
}

fn patterns(argument: &str, typed: &[String]) -> Result<RegexSet, Error> {
    RegexSet::new(typed.iter().map(|pattern| as_regex(pattern)))
        .map_err(|error| Error::Plan(format!("{argument} has a pattern that cannot be read: {error}")))
}

/// A pattern is a regular expression if it has syntax that only those have. Otherwise it is text, with `*` for anything.
fn as_regex(pattern: &str) -> String {
    if pattern.contains(['^', '$', '\\', '(', '[', '|', '+', '{']) || pattern.contains(".*") || pattern.contains("s?:")
    {
        return pattern.to_owned();
    }
    let end = if pattern.contains('*') { r"(\?.*)?$" } else { "" };
    pattern.split('*').map(regex::escape).collect::<Vec<_>>().join(".*") + end
}

#[cfg(test)]
mod tests {
    use webrain_policy::Zone;

    use super::*;
    use crate::Subject;

    fn skip_reason(change: impl FnOnce(&mut Subject), url: &str) -> Option<Skip> {
        let mut plan = Plan::new("http://site.test/blog".parse().unwrap());
        change(&mut plan.subject);
        Scope::new(&plan).unwrap().skip_reason(&url.parse().unwrap(), Source::Content(Zone::Public), "moved.test")
    }

    #[test]
    fn the_scope_is_the_first_host_and_where_it_moved_to() {
        for url in ["https://www.site.test/post/1", "http://moved.test/", "http://site.test/Node.js"] {
            assert_eq!(skip_reason(|_| {}, url), None, "{url}");
        }
        for url in ["http://shop.site.test/", "http://site.test:81/", "http://site.test.other.test/"] {
            assert_eq!(skip_reason(|_| {}, url), Some(Skip::OffSite), "{url}");
        }
        assert_eq!(skip_reason(|_| {}, "http://site.test/a.JPG?w=1"), Some(Skip::NotAPage));
    }

    #[test]
    fn allowed_domains_add_their_subdomains_but_not_private_addresses_on_a_public_word() {
        let wider = |subject: &mut Subject| subject.allowed_domains = vec!["https://Other.test/, 10.0.0.1".into()];
        assert_eq!(skip_reason(wider, "http://docs.other.test:81/"), None);
        assert_eq!(skip_reason(wider, "http://another.test/"), Some(Skip::OffSite));
        assert_eq!(skip_reason(wider, "http://10.0.0.1/"), Some(Skip::Refused));
    }

    #[test]
    fn a_pattern_is_text_a_glob_or_a_regular_expression() {
        for pattern in ["/post/", "/post/*", "*.html", "?page=", r"^/post/\d+", "https?://site.test/p", ".*post.*"] {
            let allow = |subject: &mut Subject| subject.allow = vec![pattern.into()];
            assert_eq!(skip_reason(allow, "http://site.test/post/1.html?page=2"), None, "{pattern}");
            assert_eq!(skip_reason(allow, "http://site.test/about.html5"), Some(Skip::NotAllowed), "{pattern}");
        }
        let both = |subject: &mut Subject| (subject.allow, subject.deny) = (vec!["/a".into()], vec!["/b".into()]);
        assert_eq!(skip_reason(both, "http://site.test/a/b"), Some(Skip::Denied));
        assert!(patterns("deny", &["(".into()]).unwrap_err().to_string().starts_with("deny has a pattern"));
    }
}
