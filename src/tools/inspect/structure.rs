//! `page_info`, `a11y`, `semantic_tree` and `get_html`: how a page is built.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::LONG;
use crate::tools::browse::{given, optional};
use crate::{Call, Effect, Reply, Result, Shared, Tool};

/// The page's address, title and status, its size, and how far it is scrolled.
#[derive(Deserialize, JsonSchema)]
pub struct PageInfo {}

impl Tool for PageInfo {
    const NAME: &str = "page_info";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab().await?;
        let (view, metrics) = (tab.view().await?, tab.metrics().await?);
        let pixels =
            |x: f64, y: f64, [across, down]: [&str; 2]| json!({across: x.round() as i64, down: y.round() as i64});
        Reply::data(json!({
            "url": view.url, "title": view.title, "status": view.status, "tab": tab.id().to_string(),
            "viewport": pixels(metrics.viewport.width, metrics.viewport.height, ["width", "height"]),
            "page": pixels(metrics.page.width, metrics.page.height, ["width", "height"]),
            "scroll": pixels(metrics.scroll.x, metrics.scroll.y, ["x", "y"]),
            "scale": metrics.scale,
        }))
    }
}

/// Which nodes of the accessibility tree to show.
#[derive(Deserialize, JsonSchema)]
struct Nodes {
    /// Only nodes with this role, such as button, heading or text.
    role: Option<String>,
    /// Only nodes that hold these words.
    filter: Option<String>,
    /// Only this part of the page.
    target: Option<String>,
}

impl Nodes {
    async fn reply(&self, call: &Call, nested: bool) -> Result<Reply> {
        let tab = call.tab().await?;
        let view = match optional(&self.target)? {
            Some(target) => tab.part(&target).await?.into(),
            None => tab.view().await?,
        };
        let tree = view.accessibility_tree(nested, given(&self.role), given(&self.filter));
        Ok(if tree.is_empty() { Reply::view("no node matches") } else { Reply::content(tree) })
    }
}

/// The accessibility tree as a flat list: each region, heading, control and text, with its ref.
#[derive(Deserialize, JsonSchema)]
pub struct A11y {
    #[serde(flatten)]
    nodes: Nodes,
}

impl Tool for A11y {
    const NAME: &str = "a11y";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = LONG;

    async fn run(self, call: &Call) -> Result<Reply> {
        self.nodes.reply(call, false).await
    }
}

/// The accessibility tree, indented by the regions and headings that hold each node.
#[derive(Deserialize, JsonSchema)]
pub struct SemanticTree {
    #[serde(flatten)]
    nodes: Nodes,
}

impl Tool for SemanticTree {
    const NAME: &str = "semantic_tree";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = LONG;

    async fn run(self, call: &Call) -> Result<Reply> {
        self.nodes.reply(call, true).await
    }
}

/// The page's HTML as it is now, with shadow content in place and no passwords.
#[derive(Deserialize, JsonSchema)]
pub struct GetHtml {
    /// Only this element.
    target: Option<String>,
}

impl Tool for GetHtml {
    const NAME: &str = "get_html";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = LONG;

    async fn run(self, call: &Call) -> Result<Reply> {
        Ok(Reply::content(call.tab().await?.html(optional(&self.target)?.as_ref()).await?))
    }
}
