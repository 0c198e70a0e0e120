//! `table`: a page's tables as rows.

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_load::Render;

use crate::arguments::given;
use crate::reading::{Mode, Reader, page_limit, read_tables};
use crate::{Access, Call, Effects, Reply, Result, Shared, Tool};

/// Get the tables of a page, PDF or Office file as rows.
///
/// It answers with `{tables: [[{header: cell}]]}`; every cell is text. Merged cells fill each place that they cover,
/// stacked headers are joined with " / ", and layout tables are skipped. With `pages`, one table (the target, or else
/// the largest) is followed through its pager, and `stopped` says why that ended.
#[derive(Deserialize, JsonSchema)]
pub struct Tables {
    /// Default: the current page.
    url: Option<String>,
    /// One table: a ref, selector, caption or header.
    target: Option<String>,
    /// Follow the pager for up to this many pages.
    ///
    /// A pager that works by script is clicked, which moves the current page on if there is no `url`.
    pages: Option<u32>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

impl Tool for Tables {
    type Output = Reply;

    const NAME: &str = "table";
    const EFFECTS: Effects = Effects::CHANGES;
    const WATCHES_CANCELLATION: bool = true;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];
    const RARE: &[&str] = &["render"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let max_pages = page_limit(self.pages)?;
        let opening = Reader::open(call, given(&self.url), self.render, Mode::for_pages(max_pages));
        let mut reader = call.unless_cancelled(opening).await?;
        read_tables(call, &mut reader, given(&self.target), max_pages).await?.into_reply()
    }

    fn access(&self) -> Access {
        Access::to_page_through(given(&self.url), self.pages)
    }
}
