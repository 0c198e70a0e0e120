//! What a batch does at one address.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webrain_browser::Capture;
use webrain_crawl::list;
use webrain_extract::passages::Passage;
use webrain_load::{Challenge, Render};
use webrain_net::retry::{Backoff, RetryCause};
use webrain_net::{describe_status, without_password};

use crate::arguments::Arguments;
use crate::output::Output;
use crate::reading::{Mode, Reader, RecordQuery, TextQuery};
use crate::rendering::headers_of;
use crate::saved_files::folder;
use crate::session::{Setup, State, check_cdp_argument};
use crate::session_pool::SessionPool;
use crate::{Call, Error, Reply, Result, secrets};

/// What to do at each address.
pub enum Task<'a> {
    Fetch(TextQuery<'a>),
    Extract(RecordQuery<'a>),
    /// Take these steps once the page has loaded.
    Interact(&'a [String]),
    Screenshot {
        full_page: bool,
        dir: Option<&'a Path>,
    },
}

impl Task<'_> {
    /// The members of a [`Row`] that this task reports.
    pub fn columns(&self) -> &'static [&'static str] {
        match self {
            Self::Fetch(query) if query.wants_passages() => &[
                "url",
                "anchor",
                "headings",
                "final_url",
                "status",
                "title",
                "content",
                "rendered",
                "challenge",
                "error",
            ],
            Self::Fetch(_) => &["url", "final_url", "status", "title", "content", "rendered", "challenge", "error"],
            Self::Extract(_) => &["url", "count", "data", "error"],
            Self::Interact(_) => &["url", "final_url", "status", "title", "challenge", "steps", "error"],
            Self::Screenshot { .. } => &["url", "final_url", "status", "title", "challenge", "file", "error"],
        }
    }
}

/// The result at one address, of any task.
#[derive(Default, Serialize)]
struct Row {
    url: String,
    final_url: Option<String>,
    status: Option<u16>,
    title: Option<String>,
    content: Option<String>,
    rendered: Option<bool>,
    challenge: Option<Challenge>,
    count: Option<usize>,
    data: Option<Vec<Value>>,
    steps: Option<Value>,
    file: Option<PathBuf>,
    error: Option<String>,
    #[serde(skip)]
    passages: Vec<Passage>,
    #[serde(skip)]
    warnings: Vec<String>,
}

/// What is used of `navigate`'s reply.
#[derive(Deserialize)]
struct Opened {
    url: Option<String>,
    status: Option<u16>,
    title: Option<String>,
    challenge: Option<Challenge>,
}

/// A row with only its task's columns and with secrets masked, as it may wait in a temporary file.
#[derive(Serialize, Deserialize)]
pub struct Finished {
    pub row: Value,
    /// With `chunks`, the parts of the content, which each get a copy of the row.
    pub passages: Option<Vec<Passage>>,
    pub warnings: Vec<String>,
}

/// A task, and the sessions that it runs in.
pub struct Work<'a> {
    call: &'a Call,
    task: Task<'a>,
    render: Option<Render>,
    pool: SessionPool,
    /// Whether the caller named browsers to spread the work over.
    is_remote: bool,
}

impl<'a> Work<'a> {
    /// Work in up to `max_sessions`, on the browsers at `cdp_urls` or else on the caller's own kind.
    pub async fn new(
        call: &'a Call,
        task: Task<'a>,
        render: Option<Render>,
        cdp_urls: &[String],
        max_sessions: usize,
    ) -> Result<Self> {
        if cdp_urls.is_empty() {
            let session = call.session_with_cookies().await?;
            // In the user's own browser the work gets tabs of its profile, so that no copy of their cookies is made.
            let isolated = !session.as_ref().is_some_and(|session| session.context.is_users_profile());
            // Pages that are only read are loaded in the session itself.
            let uses_pool = matches!(task, Task::Interact(_) | Task::Screenshot { .. });
            let state = match session.filter(|_| isolated && uses_pool) {
                Some(session) => State::of(&session.context, &[]).await?,
                None => State::default(),
            };
            let setup = Setup { isolated, profile: None, headed: call.settings().headed, ..call.setup()? };
            let pool = SessionPool::new(call, vec![setup], max_sessions, state);
            return Ok(Self { call, task, render, pool, is_remote: false });
        }
        let mut browsers = Vec::new();
        for address in cdp_urls {
            let setup = Setup::of(call.settings())?.launched();
            check_cdp_argument(address, &setup.policy).await?;
            browsers.push(Setup { cdp_url: Some(address.clone()), ..setup });
        }
        // The session's cookies stay here: whoever runs those browsers could read them.
        let pool = SessionPool::new(call, browsers, max_sessions, State::default());
        Ok(Self { call, task, render: render.or(Some(Render::Always)), pool, is_remote: true })
    }

    /// Closes the sessions, and says why any browsers were left out.
    pub async fn close(self) -> Vec<String> {
        self.pool.close().await;
        self.pool.failures()
    }

    /// Does the task at one address. While it waits for a busy host it keeps its slot, so the host gets its pause.
    pub async fn visit(&self, index: usize, url: String) -> Finished {
        // A page that trips a parser must not cost the other addresses their results.
        let outcome = AssertUnwindSafe(Box::pin(self.attempt(index, &url))).catch_unwind().await;
        let outcome = outcome.unwrap_or_else(|_| Err(Error::new("webrain failed while reading it").next("report it")));
        let mut row = outcome.unwrap_or_else(|error| Row { error: Some(error.in_one_line()), ..Row::default() });
        row.url = without_password(&url);
        let mut members = json!(row);
        let mut columns: Value = self.task.columns().iter().map(|&name| (name, members[name].take())).collect();
        secrets::mask_data(&mut columns);
        let wants_passages = matches!(&self.task, Task::Fetch(query) if query.wants_passages());
        Finished { row: columns, passages: wants_passages.then_some(row.passages), warnings: row.warnings }
    }

    async fn attempt(&self, index: usize, url: &str) -> Result<Row> {
        let is_path = url.starts_with(['/', '.', '~']) || self.call.files().base().join(url).is_file();
        if !is_path {
            list::address(url)?;
        }
        if matches!(self.task, Task::Fetch(_) | Task::Extract(_)) && !self.is_remote {
            return self.in_session(&self.call.child(), index, url).await;
        }
        let session = self.pool.take().await?;
        let row = self.in_session(&session.call(), index, url).await;
        session.clear().await;
        row
    }

    async fn in_session(&self, call: &Call, index: usize, url: &str) -> Result<Row> {
        match &self.task {
            Task::Fetch(query) => {
                let reader = query.open(call, url, self.render, Mode::Batch).await?;
                let text = query.read(call, &reader).await?;
                Ok(Row {
                    final_url: Some(text.info.url.into()),
                    status: Some(text.info.status),
                    title: text.info.title,
                    content: if text.failure.is_none() && text.passages.is_none() { Some(text.content) } else { None },
                    passages: text.passages.unwrap_or_default(),
                    rendered: Some(text.info.rendered),
                    challenge: text.info.challenge,
                    error: text.failure.as_ref().or(text.cut_short.as_ref()).map(Error::in_one_line),
                    warnings: text.warnings,
                    ..Row::default()
                })
            }
            Task::Extract(query) => {
                let mut reader = Reader::open(call, Some(url), self.render, Mode::Batch).await?;
                let records = query.read(call, &mut reader).await?;
                let count = Some(records.data.len());
                let error = reader.cut_short().as_ref().map(Error::in_one_line);
                Ok(Row { count, data: Some(records.data), error, warnings: records.warnings, ..Row::default() })
            }
            Task::Interact(steps) => {
                let mut row = navigate(call, url).await?;
                if row.error.is_none() {
                    let reply = run_tool(call, "run", "steps", json!(steps)).await?;
                    row.error = reply.failure().map(Error::in_one_line);
                    row.steps = Some(reply.into_data()["steps"].take());
                    row.final_url = call.tab().ok().map(|tab| tab.url());
                }
                Ok(row)
            }
            Task::Screenshot { full_page, dir } => {
                let mut row = navigate(call, url).await?;
                if row.error.is_none() {
                    row.file = Some(save_screenshot(call, index, *full_page, *dir).await?);
                }
                Ok(row)
            }
        }
    }
}

/// Loads `url` in the session's tab, and again while its host says that it is busy.
async fn navigate(call: &Call, url: &str) -> Result<Row> {
    let mut backoff = Backoff::default();
    loop {
        let reply = run_tool(call, "navigate", "url", url.into()).await?;
        let (failure, warnings) = (reply.failure().map(Error::in_one_line), reply.warnings().to_vec());
        let Opened { url: final_url, status, title, challenge } = serde_json::from_value(reply.into_data())?;
        if let Some(status @ 400..) = status
            && backoff.wait(RetryCause::of_busy_status(status, &headers_of(&call.tab()?).await?)).await
        {
            continue;
        }
        let error = match (failure, challenge, status) {
            (Some(failure), ..) => Some(failure),
            (None, Some(challenge), _) => Some(format!("a challenge ({challenge}) stands in for the page")),
            (None, None, Some(status @ 400..)) => Some(describe_status(status)),
            (None, None, _) => None,
        };
        return Ok(Row { final_url, status, title, challenge, error, warnings, ..Row::default() });
    }
}

async fn run_tool(call: &Call, tool: &str, argument: &str, value: Value) -> Result<Reply> {
    call.dispatcher().run_tool(call.child(), tool, Arguments::from_iter([(argument.to_owned(), value)])).await
}

async fn save_screenshot(call: &Call, index: usize, full_page: bool, dir: Option<&Path>) -> Result<PathBuf> {
    let tab = call.tab()?;
    let shot = tab.screenshot(&Capture { target: None, full_page, annotate: false }).await?;
    let address = tab.url();
    let words = address.split(|c: char| !c.is_ascii_alphanumeric()).skip(1).filter(|word| !word.is_empty());
    let name = format!("{:04}-{:.80}.png", index + 1, words.collect::<Vec<_>>().join("-"));
    Output::write_new(&folder(call, dir)?, &name, &shot.png)
}
