//! Where a document leads, and what it asks of crawlers.

use url::Url;

use crate::dom::{Document, Node};

/// A link to a web address.
#[derive(Clone, Debug)]
pub struct Link<'a> {
    /// The absolute address, with its fragment.
    pub url: Url,
    /// Whether it is marked `rel="nofollow"`.
    pub nofollow: bool,
    node: Node<'a>,
}

impl Link<'_> {
    /// The link's text.
    pub fn text(&self) -> String {
        self.node.text()
    }
}

/// What `<meta name="robots">` asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Robots {
    /// Do not index this page.
    pub noindex: bool,
    /// Do not follow its links.
    pub nofollow: bool,
}

impl Document {
    /// Each link and frame with its address as written, for callers that cache [`Self::resolve`].
    pub fn hrefs(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.root().descendants().filter_map(|node| match node.name() {
            "a" | "area" => Some((node.attr("href")?, node)),
            "frame" | "iframe" => Some((node.filled_attr("src")?, node)),
            _ => None,
        })
    }

    /// The links and frames that lead to `http` and `https` addresses, in document order and with repeats.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.hrefs().filter_map(|(href, node)| {
            let url = self.resolve(href).filter(|url| matches!(url.scheme(), "http" | "https"))?;
            Some(Link { url, nofollow: node.attr_has("rel", "nofollow"), node })
        })
    }

    /// The address that the page gives as its own.
    pub fn canonical(&self) -> Option<Url> {
        self.resolve(self.named("link").find(|link| link.attr_has("rel", "canonical"))?.filled_attr("href")?)
    }

    /// Where `<meta http-equiv="refresh">` sends a browser within a second.
    pub fn refresh(&self) -> Option<Url> {
        let content = self.named("meta").find(|meta| meta.attr_has("http-equiv", "refresh"))?.attr("content")?;
        let (delay, rest) = content.split_once([';', ','])?;
        let target = match rest.split_once('=') {
            Some((key, value)) if key.trim().eq_ignore_ascii_case("url") => value,
            _ => rest,
        };
        let target = self.resolve(target.trim().trim_matches(['"', '\'']))?;
        (delay.trim().parse::<f32>().ok()? <= 1.0 && target != *self.url()).then_some(target)
    }

    /// What the page asks of crawlers.
    pub fn robots(&self) -> Robots {
        let content = self.meta("robots").unwrap_or_default();
        let says = |rule: &str| {
            content.split([',', ' ']).any(|word| word.eq_ignore_ascii_case(rule) || word.eq_ignore_ascii_case("none"))
        };
        Robots { noindex: says("noindex"), nofollow: says("nofollow") }
    }
}
