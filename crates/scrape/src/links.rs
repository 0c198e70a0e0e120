//! Where a document leads, and what it asks of crawlers.

use url::Url;

use crate::dom::{Document, Node};

/// A page with more text than this is read, even if it asks to be refreshed to another.
const FORWARDING_TEXT: usize = 400;

/// A link to a web address.
#[derive(Clone, Debug)]
pub struct Link<'a> {
    /// The absolute address, with its fragment.
    pub url: Url,
    node: Node<'a>,
}

impl Link<'_> {
    /// The link's text.
    pub fn text(&self) -> String {
        self.node.text()
    }
}

impl Document {
    /// The links and frames that lead to `http` and `https` addresses, in document order and with repeats.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.root().descendants().filter_map(|node| {
            let href = match node.name() {
                "a" | "area" => node.attr("href")?,
                "frame" | "iframe" => node.filled_attr("src")?,
                _ => return None,
            };
            let url = self.resolve(href).filter(|url| matches!(url.scheme(), "http" | "https"))?;
            Some(Link { url, node })
        })
    }

    /// The address that the page gives as its own.
    pub(crate) fn canonical(&self) -> Option<Url> {
        self.resolve(self.named("link").find(|link| link.attr_has("rel", "canonical"))?.filled_attr("href")?)
    }

    /// Where `<meta http-equiv="refresh">` sends a browser within a second, from a page with next to no text.
    pub fn refresh(&self) -> Option<Url> {
        let content = self.named("meta").find(|meta| meta.attr_has("http-equiv", "refresh"))?.attr("content")?;
        let (delay, rest) = content.split_once([';', ','])?;
        let target = match rest.split_once('=') {
            Some((key, value)) if key.trim().eq_ignore_ascii_case("url") => value,
            _ => rest,
        };
        let target = self.resolve(target.trim().trim_matches(['"', '\'']))?;
        let forwards = delay.trim().parse::<f32>().ok()? <= 1.0 && target != *self.url();
        (forwards && self.body().text().len() < FORWARDING_TEXT).then_some(target)
    }

    /// Whether `<meta name="robots">` asks crawlers not to follow the page's links.
    pub fn is_nofollow(&self) -> bool {
        let mut rules = self.meta("robots").unwrap_or_default().split([',', ' ']);
        rules.any(|rule| rule.eq_ignore_ascii_case("nofollow") || rule.eq_ignore_ascii_case("none"))
    }
}
