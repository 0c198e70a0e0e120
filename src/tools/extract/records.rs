//! `autoschema` and `extract_json`: a page's repeated items as records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use webrain_extract::records::{Candidate, Field, autoschema};
use webrain_load::Render;

use crate::arguments::given;
use crate::reading::{Mode, Reader, RecordQuery, no_list, page_limit};
use crate::{Access, Call, Effects, Reply, Result, Shared, Tool};

const CANDIDATES: usize = 3;

/// Propose schemas for a page's lists of like items, best first.
///
/// It answers with `{candidates: [{base_selector, count, fields, sample}]}`, ready for `extract_json`.
#[derive(Deserialize, JsonSchema)]
pub struct Autoschema {
    /// An address or a local file; default: the current page.
    url: Option<String>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

#[derive(Serialize)]
struct Candidates {
    candidates: Vec<Candidate>,
}

impl Tool for Autoschema {
    type Output = Reply;

    const NAME: &str = "autoschema";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let mut reader = Reader::open(call, given(&self.url), self.render, Mode::Single).await?;
        let propose =
            |reader: &Reader| block_in_place(|| reader.document().map(|document| autoschema(document, CANDIDATES)));
        let mut candidates = propose(&reader)?;
        if candidates.is_empty() && reader.retry_in_browser().await? {
            candidates = propose(&reader)?;
        }
        if candidates.is_empty() {
            return Err(no_list(reader.document()?));
        }
        Ok(reader.annotate(Reply::data(Candidates { candidates })?.with_rows("candidates")))
    }

    fn access(&self) -> Access {
        Access::to_read(given(&self.url))
    }
}

/// Get a page's repeated items (products, posts...) as records; needs no schema.
///
/// It answers with `{count, data}`, and `matches` says in how many records each field has a value. With no
/// `base_selector` it takes `autoschema`'s best list, and with no `fields` it proposes some.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractJson {
    /// Default: the current page.
    url: Option<String>,
    /// CSS for each item.
    ///
    /// An XPath works too.
    base_selector: Option<String>,
    /// What to take from each.
    ///
    /// A `selector` is CSS, or an XPath for type `xpath`; without one the field reads the item itself. `attr` takes an
    /// attribute in place of the text, `pattern` keeps its first group, and `fields` describes a nested record.
    #[serde(default)]
    fields: Vec<Field>,
    /// If the schema no longer fits, find the list and its fields again, and say so in `adapted`.
    #[serde(default)]
    adaptive: bool,
    /// Follow the pager for up to this many pages.
    pages: Option<u32>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

impl Tool for ExtractJson {
    type Output = Reply;

    const NAME: &str = "extract_json";
    const EFFECTS: Effects = Effects::CHANGES;
    const WATCHES_CANCELLATION: bool = true;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];
    const RARE: &[&str] = &["adaptive", "render"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let max_pages = page_limit(self.pages)?;
        let base_selector = given(&self.base_selector);
        let query = RecordQuery { base_selector, fields: &self.fields, adaptive: self.adaptive, max_pages };
        let opening = Reader::open(call, given(&self.url), self.render, Mode::for_pages(max_pages));
        let mut reader = call.unless_cancelled(opening).await?;
        query.read(call, &mut reader).await?.into_reply()
    }

    fn access(&self) -> Access {
        Access::to_page_through(given(&self.url), self.pages)
    }
}
