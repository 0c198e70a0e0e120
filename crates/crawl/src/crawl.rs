//! Running a crawl: open it, work on it, write its lines and summarise it.

use tokio_util::sync::CancellationToken;
use webrain_policy::Source;

use crate::frontier::{Frontier, PreviousRun};
use crate::library::Index;
use crate::scope::Scope;
use crate::{
    Clients, Counts, EmptyAddresses, Error, Line, MAX_CONCURRENCY, Plan, Start, Stop, Store, Summary, blocking, worker,
};

/// Where a crawl's lines go. It is called on a thread that may block.
///
/// Every run is sent all lines from the first, so that the output is whole however the last run ended.
pub trait Sink: Send + 'static {
    /// Takes the next lines, or says why it cannot.
    fn write(&mut self, lines: &[Line]) -> Result<(), String>;

    /// Hears how far the crawl is.
    fn progress(&mut self, counts: &Counts);

    /// Hears that no more lines will come, and what a [`crate::library::Folder`] needs to know besides them.
    fn end(&mut self, _empty: &EmptyAddresses) -> Result<(), String> {
        Ok(())
    }
}

/// A crawl that has been looked up in its store, and not yet changed.
pub struct Crawl {
    frontier: Frontier,
    store: Store,
    previous: Option<PreviousRun>,
    start: Start,
}

impl Crawl {
    /// Checks the plan and opens the store.
    pub async fn open(plan: Plan, store: Store, start: Start) -> Result<Self, Error> {
        check(&plan)?;
        blocking(move || {
            Frontier::find(&store, plan, start).map(|(frontier, previous)| Self { frontier, store, previous, start })
        })
        .await
    }

    /// The output that the last run of this crawl was given, or an empty string.
    pub fn last_output(&self) -> &str {
        self.previous.as_ref().map_or("", |run| &run.output)
    }

    /// Whether this run begins a refresh or goes on with one.
    pub fn is_refresh(&self) -> bool {
        self.start == Start::Refresh || self.previous.as_ref().is_some_and(|run| run.is_refreshing)
    }

    /// Gives a refresh the limits of the last run, where it has none of its own. Returns `max_pages`.
    pub fn inherit_limits(&mut self, max_pages: Option<u64>, max_depth: Option<u32>) -> u64 {
        if let (Some(last), Start::Refresh) = (&self.previous, self.start) {
            self.frontier.plan.max_pages = max_pages.unwrap_or(last.plan.max_pages);
            self.frontier.plan.max_depth = max_depth.unwrap_or(last.plan.max_depth);
        }
        self.frontier.plan.max_pages
    }

    /// Crawls to the end or until `cancel` fires. `output` names what `sink` writes, for [`Self::last_output`].
    ///
    /// A failure on the way is in the summary, beside what was done before it. After a refresh, call
    /// [`Self::end_refresh`] once the output is safe.
    pub async fn run<S: Sink>(
        mut self,
        output: String,
        clients: Clients,
        mut sink: S,
        cancel: &CancellationToken,
    ) -> (Summary, S, Self) {
        let cancel = cancel.child_token();
        let _stop_with_us = cancel.clone().drop_guard();
        blocking(move || {
            let mut resumed = 0;
            let result = self.start(&output).and_then(|()| {
                resumed = self.frontier.counts().pages;
                self.crawl(&clients, &mut sink, &cancel)
            });
            let stopped = match &result {
                Err(_) => Stop::Failed,
                Ok(()) if cancel.is_cancelled() => Stop::Cancelled,
                Ok(()) => Stop::Complete,
            };
            let (counts, unchecked) = (self.frontier.counts(), self.frontier.unchecked());
            let counts = Counts { pages: counts.pages + unchecked, ..counts };
            let (skipped, mut warnings) = <(_, Vec<_>)>::default();
            if self.start == Start::Refresh && self.previous.is_none() {
                warnings.push("there was no kept crawl to refresh, so this is a new one".to_owned());
            }
            let mut summary = Summary { stopped, counts, unchecked, resumed, skipped, warnings, error: None };
            let summed = match result {
                Err(Error::Connection { .. }) => Ok(()),
                _ => self.frontier.summarise(&mut summary),
            };
            if let Err(error) = result.and(summed) {
                summary.stopped = Stop::Failed;
                summary.error = Some(error.to_string());
            } else if let Store::Folder(folder) = &self.store
                && let Err(error) = Index::open(folder).and_then(|it| it.update(self.frontier.database(), &cancel))
            {
                summary.warnings.push(format!("the pages were not indexed for search: {error}"));
            }
            (summary, sink, self)
        })
        .await
    }

    /// Notes that the changes of a refresh have been reported. Until then, the next run reports them again.
    pub async fn end_refresh(mut self) -> Result<(), Error> {
        blocking(move || self.frontier.end_refresh()).await
    }

    fn start(&mut self, output: &str) -> Result<(), Error> {
        if let Store::Folder(folder) = &self.store {
            Index::mark_outdated(folder);
        }
        self.frontier.start(output, self.start)
    }

    fn crawl(&mut self, clients: &Clients, sink: &mut impl Sink, cancel: &CancellationToken) -> Result<(), Error> {
        let mut cursor = self.frontier.cursor();
        let write_out = |frontier: &mut Frontier| loop {
            let lines = frontier.next_lines(&mut cursor)?;
            if lines.is_empty() {
                sink.progress(&frontier.counts());
                return Ok(());
            }
            sink.write(&lines).map_err(Error::Output)?;
        };
        worker::work(&mut self.frontier, clients, cancel, write_out)?;
        self.frontier.unchecked_lines(|lines| sink.write(lines).map_err(Error::Output))?;
        sink.end(&self.frontier.empty_addresses()?).map_err(Error::Output)
    }
}

fn check(plan: &Plan) -> Result<(), Error> {
    let wrong = |message: String| Err(Error::Plan(message));
    if !matches!(plan.subject.url.scheme(), "http" | "https") {
        return wrong(format!("a {}: address cannot be crawled; give an http or https one", plan.subject.url.scheme()));
    } else if !(1..=MAX_CONCURRENCY).contains(&plan.concurrency) {
        return wrong(format!("concurrency is {}; give 1 to {MAX_CONCURRENCY}", plan.concurrency));
    } else if plan.max_pages == 0 || plan.timeout_ms == 0 {
        return wrong("max_pages and timeout_ms must be at least 1".into());
    } else if plan.subject.strategy == crate::Strategy::Bestfirst && plan.subject.keywords.is_empty() {
        return wrong("a bestfirst crawl needs keywords to rank its links by; give some".into());
    }
    plan.policy.check_url(&plan.subject.url, Source::Caller).map_err(|refusal| Error::Plan(refusal.to_string()))?;
    Scope::new(plan).map(drop)
}
