//! `fetch` and `clean`: a page's main content.

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_load::Render;

use crate::arguments::given;
use crate::reading::{Mode, Reader, TextFormat, TextQuery};
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool};

/// Read a page, PDF or Office file as Markdown: its main content, with a browser only if needed.
///
/// The reply says whether it came by `http`, from a `file` or from the `browser`, and gives the title, author and
/// date where the page does. With `--json`, `left_out` is the share of the page's text that only `whole` gives. It uses the session's cookies and leaves its tabs as they are. An error status, a
/// challenge and an empty page are failures.
#[derive(Deserialize, JsonSchema)]
pub struct Fetch {
    /// An address or a local file.
    url: String,
    /// Default markdown.
    format: Option<TextFormat>,
    /// Use the browser; default auto.
    ///
    /// `auto` uses it for a page that scripts have to fill, and never for a local file.
    render: Option<Render>,
    /// Keep menus and the like.
    #[serde(default)]
    whole: bool,
    /// Leave out link addresses.
    #[serde(default)]
    no_links: bool,
    /// Keep only the best passages for this.
    query: Option<String>,
    /// Split into passages of at most so many characters.
    ///
    /// Each is a line, `{url, anchor, headings, title, content}`. With `--json` and over MCP they are in `results`.
    chunks: Option<u32>,
}

impl Tool for Fetch {
    type Output = Reply;

    const NAME: &str = "fetch";
    const EFFECTS: Effects = Effects::READS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;
    const RARE: &[&str] = &["chunks"];

    async fn run(self, call: &Call) -> Result<Reply> {
        if self.url.trim().is_empty() {
            return Err(Error::usage("`url` is empty").next("give an address, or use `clean` for the current page"));
        }
        let query = TextQuery::new(self.format, self.whole, given(&self.query))?.without_links_if(self.no_links);
        let query = query.in_chunks(self.chunks)?;
        let reader = query.open(call, &self.url, self.render, Mode::Single).await?;
        query.read(call, &reader).await?.into_reply(call)
    }

    fn access(&self) -> Access {
        Access::Shared
    }
}

/// Read the current page's main content, shadow content included.
#[derive(Deserialize, JsonSchema)]
pub struct Clean {
    /// Default markdown.
    format: Option<TextFormat>,
    /// Keep menus and the like.
    #[serde(default)]
    whole: bool,
    /// Leave out link addresses.
    #[serde(default)]
    no_links: bool,
    /// Keep only the best passages for this.
    query: Option<String>,
}

impl Tool for Clean {
    type Output = Reply;

    const NAME: &str = "clean";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.tab()?;
        let query = TextQuery::new(self.format, self.whole, given(&self.query))?.without_links_if(self.no_links);
        let reader = Reader::open(call, None, None, Mode::Single).await?;
        query.read(call, &reader).await?.into_reply(call)
    }
}
