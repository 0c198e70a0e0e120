//! Where a document leads, and what it asks of crawlers.

use url::Url;

use crate::dom::{Document, Node};

/// A link to a web address.
#[derive(Clone, Debug)]
pub struct Link<'a> {
    /// The absolute address, with its fragment.
    pub url: Url,
    /// Its element.
    pub node: Node<'a>,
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

    /// Whether `<meta name="robots">` asks crawlers not to follow the page's links.
    pub fn is_nofollow(&self) -> bool {
        let mut rules = self.meta("robots").unwrap_or_default().split([',', ' ']);
        rules.any(|rule| rule.eq_ignore_ascii_case("nofollow") || rule.eq_ignore_ascii_case("none"))
    }
}
