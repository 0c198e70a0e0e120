//! Finding the element that names the page, as opposed to the site.

use html5ever::local_name;

use crate::dom::{Display, Document, Node};
use crate::text::clip;

const CANDIDATES: usize = 40;
const MAX_TITLE_CHARS: usize = 600;
const MAX_HEADLINE_BYTES: usize = 400;
/// An `<h1>` that the title repeats ranks this much above its length.
const TITLED_H1_BONUS: usize = 20;
/// The rank of any other `<h1>`.
const PLAIN_H1_RANK: usize = 35;
/// A lesser heading has to be the whole title, or more of it than this.
const MIN_OVERLAP: usize = 20;

impl Document {
    /// The heading most like the page's title, or else the first `<h1>` outside the menus, or else a box named "title"
    /// that has the title's words.
    pub(crate) fn headline(&self) -> Option<Node<'_>> {
        let title = self.title().unwrap_or_default().to_lowercase();
        let titles = format!("{title} {}", self.meta("og:title").unwrap_or_default().to_lowercase());
        let titles = clip(&titles, MAX_TITLE_CHARS);
        let outside_menus = |node: Node| {
            node.display() != Display::None
                && !matches!(node.name(), "nav" | "footer")
                && node.known_attr(&local_name!("id")) != Some("comments")
        };
        let elements = || self.body().descendants_where(outside_menus);
        let overlap = |text: &str| if text.len() <= titles.len() && titles.contains(text) { text.len() } else { 0 };
        let first_h1 = elements().find(|node| node.name() == "h1").map(|heading| heading.text().to_lowercase());
        let is_site_suffix = |rest: &str| {
            let name = rest.trim_start().strip_prefix(['|', '-', '–', '—', '·']).map(str::trim);
            name.is_some() && name == first_h1.as_deref() && self.named("h1").nth(1).is_none()
        };
        let rank = |heading: Node| {
            let text = heading.text().to_lowercase();
            match (heading.name(), overlap(&text)) {
                _ if text.is_empty() || text.len() > MAX_HEADLINE_BYTES || names_site(heading) => 0,
                // The title ends in the site's name, and opens with the page's.
                ("h2", _) if title.strip_prefix(&text).is_some_and(is_site_suffix) => usize::MAX,
                ("h1", 0) => PLAIN_H1_RANK,
                ("h1", overlap) => TITLED_H1_BONUS + overlap,
                (_, overlap) if overlap > MIN_OVERLAP || text == title => overlap,
                _ => 0,
            }
        };
        let headings = elements().filter(|node| matches!(node.name(), "h1" | "h2")).take(CANDIDATES);
        let mut ranked: Vec<(usize, Node)> = headings.map(|it| (rank(it), it)).filter(|(rank, _)| *rank > 0).collect();
        // Of two `<h1>` that the title has both, with no paragraph between them, the first is the site's.
        if let [(_, first), (_, second), ..] = ranked[..]
            && [first, second].iter().all(|it| it.name() == "h1" && overlap(&it.text().to_lowercase()) > 0)
            && !first.text().contains(&second.text())
            && (first.index()..second.index()).all(|index| self.node(index).name() != "p")
        {
            ranked.remove(0);
        }
        if ranked.is_empty() {
            let is_named = |node: &Node| {
                node.heading_level().is_some()
                    || node.has_class_word(&["title", "headline"])
                    || node.attr("role") == Some("heading")
            };
            let boxes =
                elements().filter(is_named).filter(|node| node.range().len() <= CANDIDATES && !names_site(*node));
            let is_part = |text: &str| {
                title.split(['|', ':', '—', '–', '·']).flat_map(|it| it.split(" - ")).any(|part| part.trim() == text)
                    || text == title
            };
            let texts = boxes.take(CANDIDATES).map(|node| (node.text().to_lowercase(), node));
            ranked.extend(
                texts.filter(|(text, _)| !text.is_empty() && is_part(text)).map(|(text, node)| (text.len(), node)),
            );
        }
        ranked.into_iter().min_by_key(|(rank, _)| std::cmp::Reverse(*rank)).map(|(_, heading)| heading)
    }
}

/// Whether a heading is the site's name: it links to the front page, or is named as a logo.
pub(super) fn names_site(heading: Node) -> bool {
    let leads_home = |link: Node| {
        let href = link.attr("href").unwrap_or("#");
        let path = href.split_once("//").map_or(href, |(_, rest)| rest.find('/').map_or("/", |at| &rest[at..]));
        let is_front =
            !path.is_empty() && matches!(path.trim_start_matches(['.', '/']), "" | "index.html" | "index.php");
        link.attr_has("rel", "home") || (is_front && link.text() == heading.text())
    };
    let is_link = |node: &Node| node.name() == "a";
    heading.descendants().chain(heading.parent()).filter(is_link).any(leads_home)
        || heading.has_class_word(&["logo"])
        || heading
            .classes()
            .chain(heading.attr("id"))
            .any(|name| matches!(name, "site-title" | "site-name" | "sitename"))
}
