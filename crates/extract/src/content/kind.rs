//! What sort of page this is, as far as its publisher says.

use html5ever::local_name;

use crate::dom::{Document, Node};

/// The sorts of page that call for different treatment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// One text, to which nothing around it belongs.
    Article,
    /// Mostly one text, but not plainly an article. Many sites tell Open Graph that every page is one.
    Prose,
    /// Posts and replies.
    Thread,
    /// One thing for sale, among offers of others.
    Product,
    /// Sections, cards and lists that belong together: listings, manuals, home pages.
    General,
}

impl Kind {
    pub fn declared(document: &Document) -> Option<Self> {
        let blocks: Vec<&str> = document
            .named("script")
            .filter(|script| script.attr_has("type", "application/ld+json"))
            .filter_map(|script| script.children().next()?.as_text())
            .collect();
        let item_types: Vec<&str> =
            document.root().descendants().filter_map(|node: Node| node.attr("itemtype")).collect();
        let has_type = |name: &str| {
            let quoted = format!("{name}\"");
            blocks.iter().any(|block| block.contains(&quoted)) || item_types.iter().any(|item| item.ends_with(name))
        };
        let canonical = document.canonical();
        let address =
            document.meta("og:url").or(canonical.as_ref().map(url::Url::as_str)).unwrap_or(document.url().as_str());
        let is_forum_word = |word: &str| {
            matches!(
                word,
                "forum" | "forums" | "thread" | "threads" | "showthread" | "viewtopic" | "discussion" | "discussions"
            )
        };
        let open_graph = document.meta("og:type").unwrap_or_default().to_ascii_lowercase();
        if has_type("DiscussionForumPosting")
            || has_type("QAPage")
            || document.body().descendants().filter(is_numbered_post).nth(1).is_some()
            || (address.split(['/', '.']).any(is_forum_word) && !has_type("NewsArticle"))
        {
            Some(Self::Thread)
        } else if open_graph.ends_with("product") || open_graph == "product.item" {
            Some(Self::Product)
        } else if open_graph.contains("product")
            || (has_type("CollectionPage") && document.meta("article:published_time").is_none())
        {
            Some(Self::General)
        } else if has_type("Product")
            && has_type("Offer")
            && !["ItemList", "Article", "BlogPosting"].into_iter().any(has_type)
        {
            // A shop that is built on a blog's software tells Open Graph that its products are articles.
            Some(Self::Product)
        } else if open_graph == "website"
            && document.meta("article:published_time").is_none()
            && item_types.iter().filter(|item| item.ends_with("Article") || item.ends_with("BlogPosting")).count() > 2
        {
            // Each card of a blog's front page may say that it is an article.
            Some(Self::General)
        } else if has_type("Article") || has_type("BlogPosting") || document.meta("article:published_time").is_some() {
            Some(Self::Article)
        } else if open_graph == "article"
            || ["pubdate", "publishdate", "publish-date", "news_keywords", "parsely-pub-date"]
                .iter()
                .any(|key| document.meta(key).is_some())
        {
            Some(Self::Prose)
        } else {
            has_type("Product").then(|| if has_type("ItemList") { Self::General } else { Self::Product })
        }
    }
}

/// Forums give each post an id such as `post_123`. A blog's front page has `post-123`.
fn is_numbered_post(node: &Node) -> bool {
    let number = node.known_attr(&local_name!("id")).and_then(|id| id.strip_prefix("post_"));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
}
