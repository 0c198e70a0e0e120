//! `batch`: one job over many addresses.

use std::path::PathBuf;

use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use webrain_browser::Capture;
use webrain_crawl::{Concurrency, list, spread};
use webrain_load::Render;
use webrain_net::describe_status;
use webrain_net::retry::{Backoff, RetryCause};
use webrain_policy::Source;

use super::addresses;
use super::lanes::{Lane, Lanes};
use super::warnings::Warnings;
use crate::arguments::Arguments;
use crate::output::Output;
use crate::rendering::page_of;
use crate::reply::Status;
use crate::rows::Rows;
use crate::session::{Setup, parse_cdp_url};
use crate::{Access, Call, Context, Effects, Error, Reply, Result, Shared, Tool};

/// Addresses at once unless `concurrency` says otherwise: any of them may need a tab.
const AT_ONCE: usize = 8;
const MAX_TABS: usize = 32;

/// Fetch, extract from, interact with or photograph many addresses.
///
/// Answers `{count, failed, results}` with one result an address, in the order given. An address that fails has an
/// `error` and spoils nothing. Pages are read with the session's cookies. The command also takes files of addresses,
/// and `-` for stdin.
#[derive(Deserialize, JsonSchema)]
pub struct Batch {
    /// What to do at each.
    op: Op,
    /// The addresses.
    urls: Vec<String>,
    /// Addresses at once.
    ///
    /// Otherwise 4 at each host and 8 in all. At most 32 tabs are opened.
    concurrency: Option<usize>,
    /// Running browsers to spread the work over.
    ///
    /// Each uses its own cookies, and `render` then defaults to always.
    #[serde(default)]
    cdp_urls: Vec<String>,
    /// For interact: steps as in run, taken after each page has loaded.
    #[serde(default)]
    steps: Vec<String>,
    /// For extract: CSS for each item; otherwise each page's main list.
    base_selector: Option<String>,
    /// For extract: as in extract_json.
    #[schemars(with = "Option<Vec<webrain_extract::records::Field>>")]
    fields: Option<Value>,
    /// For fetch: markdown, text or html.
    format: Option<String>,
    /// For fetch: keep menus and the like.
    whole: Option<bool>,
    /// For fetch: keep only the best passages for this.
    query: Option<String>,
    /// For fetch and extract: when to use the browser.
    render: Option<Render>,
    /// For screenshot: the whole page, not only the window.
    #[serde(default)]
    full_page: bool,
    /// For screenshot: the folder for the pictures; otherwise the output folder.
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

impl Op {
    /// The tool that does the work, and the members of a result.
    fn shape(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Fetch => {
                ("fetch", &["url", "final_url", "status", "title", "content", "rendered", "challenge", "error"])
            }
            Self::Extract => ("extract_json", &["url", "count", "data", "error"]),
            Self::Interact => ("run", &["url", "final_url", "status", "title", "challenge", "steps", "error"]),
            Self::Screenshot => ("screenshot", &["url", "final_url", "status", "title", "challenge", "file", "error"]),
        }
    }
}

impl Tool for Batch {
    type Output = Reply;

    const NAME: &str = "batch";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::OwnOutput];
    const COMMAS: &[&str] = &["cdp_urls"];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (urls, (per_host, in_all)) = (addresses::checked(&self.urls)?, addresses::at_once(self.concurrency)?);
        let in_all = self.concurrency.map_or(AT_ONCE.max(self.cdp_urls.len()), |_| in_all).min(MAX_TABS);
        let (total, columns) = (urls.len(), self.op.shape().1);
        let mut rows = Rows::new(call, Self::NAME, columns, None)?.with_records("data");
        let work =
            Work { arguments: self.arguments(call)?, lanes: self.lanes(call, in_all).await?, batch: &self, call };
        let (mut count, mut failed, mut warnings) = (0, 0, Warnings::default());
        let mut last_error = String::new();
        let results = spread(urls, Concurrency { per_host, total: in_all }, |index, url| work.result(index, url));
        let mut results = Box::pin(results.take_until(call.cancellation().cancelled()));
        while let Some(result) = results.next().await {
            let mut result = result?;
            warnings.gather(&result);
            if let Some(error) = result["error"].as_str() {
                error.clone_into(&mut last_error);
            }
            rows.push(&columns.iter().map(|&name| (name.to_owned(), result[name].take())).collect::<Arguments>())?;
            (count, failed) = (count + 1, failed + usize::from(result["failed"] == true));
            call.progress(count as u64, Some(total as u64), format!("{failed} failed"));
        }
        drop(results);
        work.lanes.close().await;
        let mut summary = json!({"count": count, "failed": failed});
        if let warnings @ [_, ..] = [work.lanes.failures(), warnings.lines()].concat().as_slice() {
            summary["warnings"] = warnings.into();
        }
        let mut status = Status::Whole;
        if count < total {
            let cause = format!("cancelled with {} addresses left", total - count);
            summary["error"] = cause.as_str().into();
            status = Status::Partial(Error::new(cause));
        } else if failed == total {
            status = Status::Failed(Error::new(format!("every address failed, the last with: {last_error}")));
        }
        rows.finish(summary, status)
    }

    fn access(&self) -> Access {
        Access::Background
    }

    fn from_command_line(arguments: &mut Arguments) -> Result<()> {
        addresses::read_files(arguments)
    }
}

impl Batch {
    /// The arguments of the tool that does the work, checked once for all addresses.
    fn arguments(&self, call: &Call) -> Result<Arguments> {
        let reads = matches!(self.op, Op::Fetch | Op::Extract);
        let render = self.render.or((reads && !self.cdp_urls.is_empty()).then_some(Render::Always));
        let given = json!({
            "base_selector": self.base_selector, "fields": self.fields, "format": self.format, "whole": self.whole,
            "query": self.query, "render": render, "steps": self.steps, "full_page": self.full_page,
        });
        let is_set = |value: &Value| ![json!(null), json!(false), json!(""), json!([])].contains(value);
        let given = given.as_object().into_iter().flatten().filter(|(_, value)| is_set(value));
        let arguments: Arguments = given.map(|(name, value)| (name.clone(), value.clone())).collect();
        if self.op == Op::Interact {
            let steps = Arguments::from_iter([("steps".to_owned(), json!(self.steps))]);
            call.dispatcher().check(call, "run", steps).during("batch interact needs steps")?;
        }
        call.dispatcher()
            .check(call, self.op.shape().0, with_url(&arguments, if reads { "http://site.test" } else { "" }))
            .during("batch passes its arguments on")?;
        Ok(arguments)
    }

    async fn lanes(&self, call: &Call, size: usize) -> Result<Lanes> {
        if self.cdp_urls.is_empty() {
            let cookies = match call.running_session()? {
                Some(session) => session.context.cookies().await?,
                None => Vec::new(),
            };
            let setup = Setup { isolated: true, profile: None, headed: call.settings().headed, ..call.setup()? };
            return Ok(Lanes::new(call, vec![setup], size, cookies));
        }
        let mut browsers = Vec::new();
        for address in &self.cdp_urls {
            let (setup, mut url) = (Setup::of(call.settings())?, parse_cdp_url(address)?);
            // The policy knows only web addresses. This cannot fail between two of those.
            let _ = url.set_scheme("http");
            setup.policy.resolve(&url, Source::Caller).await?;
            browsers.push(Setup { cdp_url: Some(address.clone()), ..setup });
        }
        // The session's cookies stay here: whoever runs those browsers could read them.
        Ok(Lanes::new(call, browsers, size, Vec::new()))
    }
}

fn with_url(arguments: &Arguments, url: &str) -> Arguments {
    arguments.clone().into_iter().chain((!url.is_empty()).then(|| ("url".to_owned(), url.into()))).collect()
}

struct Work<'a> {
    batch: &'a Batch,
    call: &'a Call,
    arguments: Arguments,
    lanes: Lanes,
}

impl Work<'_> {
    /// An address that waits for a busy host keeps its slot there, so the host gets its pause.
    async fn result(&self, index: usize, url: String) -> Value {
        let mut result = self.attempt(index, &url).await.unwrap_or_else(|error| json!({"error": error.in_one_line()}));
        (result["final_url"], result["failed"]) = (result["url"].take(), result["error"].is_string().into());
        result["url"] = webrain_net::without_password(&url).into();
        result
    }

    async fn attempt(&self, index: usize, url: &str) -> Result<Value> {
        let Batch { op, cdp_urls, .. } = self.batch;
        if !(url.starts_with(['/', '.', '~']) || self.call.files().base().join(url).is_file()) {
            list::address(url)?;
        }
        let reads = matches!(op, Op::Fetch | Op::Extract);
        let read = async |mut call: Call| {
            call.batched = true;
            let mut result = perform(call, op.shape().0, with_url(&self.arguments, url)).await?;
            if result["error"].is_string() {
                result["content"] = Value::Null;
            }
            Ok(result)
        };
        if reads && cdp_urls.is_empty() {
            return read(self.call.child()).await;
        }
        let lane = self.lanes.take().await?;
        let result = if reads { read(lane.call()).await } else { self.in_tab(&lane, index, url).await };
        lane.clear().await;
        result
    }

    async fn in_tab(&self, lane: &Lane<'_>, index: usize, url: &str) -> Result<Value> {
        let mut page = open(lane, url).await?;
        match (page["challenge"].as_str(), page["status"].as_u64()) {
            _ if page["error"].is_string() => {}
            (Some(challenge), _) => page["error"] = format!("a challenge ({challenge}) stands in for the page").into(),
            (_, Some(status @ 400..)) => page["error"] = describe_status(status as u16).into(),
            _ if self.batch.op == Op::Screenshot => page["file"] = json!(self.photograph(lane, index).await?),
            _ => {
                let mut ran = perform(lane.call(), "run", self.arguments.clone()).await?;
                (page["steps"], page["error"]) = (ran["steps"].take(), ran["error"].take());
                page["url"] = json!(lane.session.context.current().map(|tab| tab.url()));
            }
        }
        Ok(page)
    }

    async fn photograph(&self, lane: &Lane<'_>, index: usize) -> Result<PathBuf> {
        let (tab, files) = (lane.call().tab()?, self.call.files());
        let shot = tab.screenshot(&Capture { target: None, full_page: self.batch.full_page, annotate: false }).await?;
        let address = tab.url();
        let words = address.split(|c: char| !c.is_ascii_alphanumeric()).skip(1).filter(|word| !word.is_empty());
        let name = format!("{:04}-{:.80}.png", index + 1, words.collect::<Vec<_>>().join("-"));
        let folder =
            self.batch.dir.as_ref().map_or_else(|| Ok(files.output_folder().to_owned()), |dir| files.write(dir))?;
        Output::write_new(&folder, &name, &shot.png)
    }
}

/// Loads `url` in the lane's tab, and again while its host says that it is busy.
async fn open(lane: &Lane<'_>, url: &str) -> Result<Value> {
    let mut backoff = Backoff::default();
    loop {
        let opened = perform(lane.call(), "navigate", with_url(&Arguments::new(), url)).await?;
        if opened["status"].as_u64() < Some(400) {
            return Ok(opened);
        }
        let page = page_of(&lane.call().tab()?).await?;
        if !backoff.wait(RetryCause::of_busy_status(page.status, &page.headers)).await {
            return Ok(opened);
        }
    }
}

/// Runs another tool, and gives its typed reply, with its `warnings`, and with `error` if it failed.
async fn perform(call: Call, tool: &str, arguments: Arguments) -> Result<Value> {
    let reply = call.dispatcher().run_tool(call, tool, arguments).await?;
    let (failure, warnings) = (reply.failure().map(Error::in_one_line), json!(reply.warnings()));
    let mut data = reply.into_data();
    data["warnings"] = warnings;
    if let Some(failure) = failure {
        data["error"] = failure.into();
    }
    Ok(data)
}
