//! `batch`: one job over many addresses.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webrain_crawl::Concurrency;
use webrain_extract::records::Field;
use webrain_load::Render;

use crate::arguments::{Arguments, given};
use crate::batch::{self, Task, Work};
use crate::crawling::addresses;
use crate::reading::{RecordQuery, TextFormat, TextQuery};
use crate::rows::Rows;
use crate::{Access, Call, Context, Effects, Reply, Result, Shared, Tool};

/// Any of the addresses may need a tab.
const DEFAULT_CONCURRENCY: usize = 8;
const MAX_TABS: usize = 32;

/// Fetch, extract from, interact with or photograph many addresses.
///
/// Answers `{count, failed, results}` with one result an address, in the order given. An address that fails has an
/// `error` and spoils nothing. Pages are read with the session's cookies. The command also takes files of addresses,
/// and `-` for stdin.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Batch {
    // Serialising gives the arguments that belong to the tool behind the op.
    /// What to do at each.
    #[serde(skip_serializing)]
    op: Op,
    /// The addresses.
    #[serde(skip_serializing)]
    urls: Vec<String>,
    /// Addresses at once.
    ///
    /// Otherwise 4 at each host and 8 in all. At most 32 tabs are opened.
    #[serde(skip_serializing)]
    concurrency: Option<usize>,
    /// Running browsers to spread the work over.
    ///
    /// Each uses its own cookies, and `render` then defaults to always.
    #[serde(default, skip_serializing)]
    cdp_urls: Vec<String>,
    /// For interact: steps as in run, taken after each page has loaded.
    #[serde(default)]
    steps: Vec<String>,
    /// For extract: CSS for each item; otherwise each page's main list.
    base_selector: Option<String>,
    /// For extract: as in extract_json.
    fields: Option<Vec<Field>>,
    /// For fetch: markdown, text or html.
    format: Option<TextFormat>,
    /// For fetch: keep menus and the like.
    whole: Option<bool>,
    /// For fetch: leave out link addresses.
    #[serde(default)]
    no_links: bool,
    /// For fetch: keep only the best passages for this.
    query: Option<String>,
    /// For fetch: a result for each passage of at most so many characters.
    chunks: Option<u32>,
    /// For fetch and extract: when to use the browser.
    render: Option<Render>,
    /// For screenshot: the whole page, not only the window.
    #[serde(default)]
    full_page: bool,
    /// For screenshot: the folder for the pictures; otherwise the output folder.
    #[serde(skip_serializing)]
    dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Op {
    Fetch,
    Extract,
    Interact,
    Screenshot,
}

impl Tool for Batch {
    type Output = Reply;

    const NAME: &str = "batch";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::OwnOutput];
    const COMMAS: &[&str] = &["cdp_urls"];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let urls = addresses::checked(&self.urls)?;
        let concurrency = addresses::concurrency(self.concurrency, DEFAULT_CONCURRENCY.max(self.cdp_urls.len()))?;
        let concurrency = Concurrency { total: concurrency.total.min(MAX_TABS), ..concurrency };
        self.check_arguments(call)?;
        let task = self.task()?;
        let rows = Rows::new(call, Self::NAME, task.columns(), None)?.with_records("data");
        let work = Work::new(call, task, self.render, &self.cdp_urls, concurrency.total).await?;
        batch::run(call, work, urls, concurrency, rows).await
    }

    fn access(&self) -> Access {
        Access::Background
    }

    fn from_command_line(arguments: &mut Arguments) -> Result<()> {
        addresses::read_files(arguments)
    }
}

impl Batch {
    /// Checks that the tool behind the op is enabled, and that it takes every argument that was given.
    fn check_arguments(&self, call: &Call) -> Result<()> {
        let mut arguments: Arguments = serde_json::from_value(serde_json::to_value(self)?)?;
        let unset = [Value::Null, false.into(), "".into(), Value::Array(Vec::new())];
        arguments.retain(|_, value| !unset.contains(value));
        let (tool, needs_url) = match self.op {
            Op::Fetch => ("fetch", true),
            Op::Extract => ("extract_json", true),
            Op::Interact => ("run", false),
            Op::Screenshot => ("screenshot", false),
        };
        if needs_url {
            arguments.insert("url".to_owned(), "http://site.test".into());
        }
        let is_missing_steps = self.op == Op::Interact && self.steps.is_empty();
        let doing = if is_missing_steps { "batch interact needs steps" } else { "batch passes its arguments on" };
        call.dispatcher().check(call, tool, arguments).during(doing)
    }

    fn task(&self) -> Result<Task<'_>> {
        Ok(match self.op {
            Op::Fetch => Task::Fetch(
                TextQuery::new(self.format, self.whole == Some(true), given(&self.query))?
                    .without_links_if(self.no_links)
                    .in_chunks(self.chunks)?,
            ),
            Op::Extract => Task::Extract(RecordQuery {
                base_selector: given(&self.base_selector),
                fields: self.fields.as_deref().unwrap_or_default(),
                adaptive: false,
                max_pages: 1,
            }),
            Op::Interact => Task::Interact(&self.steps),
            Op::Screenshot => Task::Screenshot { full_page: self.full_page, dir: self.dir.as_deref() },
        })
    }
}
