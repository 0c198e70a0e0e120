//! A page's title, author and date, taken only from markup that says so.

use serde::Serialize;
use serde_json::Value;

use crate::dom::{Document, Node};
use crate::text::{clip, collapse_whitespace};

/// Who wrote a page, when, and what they called it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct About {
    /// Its title, without the site's name where the page tells the two apart.
    pub title: Option<String>,
    /// Its authors.
    pub author: Option<String>,
    /// When it was published, as the page writes it.
    pub date: Option<String>,
}

const DATE_KEYS: [&str; 7] =
    ["article:published_time", "datePublished", "date", "pubdate", "dc.date", "dcterms.date", "citation_date"];

impl Document {
    /// The title, author and date, where given.
    pub fn about(&self) -> About {
        let blocks = super::json_ld::read(self, &mut Vec::new());
        let things: Vec<&Value> =
            blocks.iter().flat_map(|block| one_or_many(block.get("@graph").unwrap_or(block))).collect();
        let name = |person: &Value| {
            let described =
                things.iter().find(|thing| person.get("@id").is_some() && thing.get("@id") == person.get("@id"));
            [Some(person), person.get("name"), described.and_then(|thing| thing.get("name"))]
                .into_iter()
                .flatten()
                .find_map(Value::as_str)
                .map(collapse_whitespace)
        };
        let authors = things
            .iter()
            .find_map(|thing| thing.get("author"))
            .map(|authors| one_or_many(authors).iter().take(20).filter_map(name).collect::<Vec<_>>().join(", "));
        let marked = |wanted: &dyn Fn(Node) -> bool| self.body().shown().find(|&node| wanted(node));
        let is_name = |text: &String| !text.is_empty() && !text.starts_with("http");
        let author = authors
            .filter(is_name)
            .or_else(|| {
                ["author", "article:author", "dc.creator"]
                    .iter()
                    .filter_map(|key| self.meta(key))
                    .map(collapse_whitespace)
                    .find(is_name)
            })
            .or_else(|| {
                let byline = marked(&|node| node.attr_has("itemprop", "author") || node.attr_has("rel", "author"))?;
                Some(byline.descendants().find(|node| node.attr_has("itemprop", "name")).unwrap_or(byline).text())
                    .filter(is_name)
            });
        let headline = self.headline();
        let date = things
            .iter()
            .find_map(|thing| thing.get("datePublished")?.as_str())
            .or_else(|| DATE_KEYS.iter().find_map(|key| self.meta(key)))
            .or_else(|| {
                let in_own_article = |node: Node| {
                    node.ancestors()
                        .find(|above| above.name() == "article")
                        .zip(headline)
                        .is_some_and(|(article, headline)| article.contains(headline))
                };
                let time = marked(&|node| {
                    node.attr_has("itemprop", "datePublished") || (node.name() == "time" && in_own_article(node))
                })?;
                time.filled_attr("datetime").or_else(|| time.filled_attr("content"))
            });
        let titled = self.meta("og:title").map(collapse_whitespace).or_else(|| self.title());
        let title = match (headline.map(Node::text), titled) {
            (Some(heading), Some(title)) if !title.starts_with(&heading) => Some(title),
            (heading, title) => heading.or(title),
        };
        let brief = |text: &str| clip(&collapse_whitespace(text), 300);
        About { title: title.as_deref().map(brief), author: author.as_deref().map(brief), date: date.map(brief) }
    }
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
