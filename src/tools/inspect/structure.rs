//! `page_info`, `a11y`, `semantic_tree` and `get_html`: how a page is built.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser::OverflowingElement;

use crate::arguments::{given, optional_target};
use crate::{Call, Effects, Reply, Result, Shared, Tool};

/// The page's address, title and status, its size, how far it is scrolled, and what makes it too wide.
#[derive(Deserialize, JsonSchema)]
pub struct PageInfo {}

#[derive(Serialize)]
struct PageFacts<'a> {
    url: &'a str,
    title: &'a str,
    status: Option<u16>,
    tab: String,
    viewport: Size,
    page: Size,
    scroll: Point,
    scale: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    overflowing: Vec<OverflowingElement>,
}

#[derive(Serialize)]
struct Size {
    width: i64,
    height: i64,
}

#[derive(Serialize)]
struct Point {
    x: i64,
    y: i64,
}

impl Tool for PageInfo {
    type Output = Reply;

    const NAME: &str = "page_info";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab()?;
        let view = tab.view().await?;
        let metrics = tab.metrics().await?;
        let (window, overflow) = (tab.window().await?, tab.overflow().await?);
        let pixels = |length: f64| length.round() as i64;
        let reply = Reply::data(PageFacts {
            url: &view.url,
            title: &view.title,
            status: view.status,
            tab: tab.id().to_string(),
            viewport: Size { width: pixels(window.width), height: pixels(window.height) },
            page: Size { width: pixels(metrics.page.width), height: pixels(metrics.page.height) },
            scroll: Point { x: pixels(metrics.scroll.x), y: pixels(metrics.scroll.y) },
            scale: metrics.scale,
            overflowing: overflow.elements,
        })?;
        if overflow.width <= window.width {
            return Ok(reply);
        }
        Ok(reply.with_note(format!(
            "the page is laid out {} px wide and shrunk to fit, since it has no viewport tag with width=device-width",
            overflow.width
        )))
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
        let tab = call.tab()?;
        let view = match optional_target(&self.target)? {
            Some(target) => tab.part(&target).await?.into(),
            None => tab.view().await?,
        };
        let tree = view.accessibility_tree(nested, given(&self.role), given(&self.filter));
        Ok(if tree.is_empty() { Reply::message("no node matches") } else { Reply::content(tree) })
    }
}

/// The accessibility tree as a flat list: each region, heading, control and text, with its ref.
#[derive(Deserialize, JsonSchema)]
pub struct A11y {
    #[serde(flatten)]
    nodes: Nodes,
}

impl Tool for A11y {
    type Output = Reply;

    const NAME: &str = "a11y";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;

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
    type Output = Reply;

    const NAME: &str = "semantic_tree";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;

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
    type Output = Reply;

    const NAME: &str = "get_html";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        Ok(Reply::content(call.tab()?.html(optional_target(&self.target)?.as_ref()).await?))
    }
}
