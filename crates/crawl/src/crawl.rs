//! Running a crawl: open it, work on it, write its lines and summarise it.

use tokio_util::sync::CancellationToken;
use webrain_policy::Source;

use crate::frontier::{Frontier, PreviousRun};
use crate::scope::Scope;
use crate::{Clients, Counts, Error, MAX_CONCURRENCY, Plan, Stop, Store, Summary, blocking, worker};

/// Where a crawl's lines go. It is called on a thread that may block.
///
/// Every run is sent all lines from the first, so that the output is whole however the last run ended.
pub trait Sink: Send + 'static {
    /// Takes the next lines, each a JSON object, or says why it cannot.
    fn write(&mut self, lines: &[String]) -> Result<(), String>;

    /// Hears how far the crawl is.
    fn progress(&mut self, counts: &Counts);
}

/// A crawl that has been looked up in its store, and not yet changed.
pub struct Crawl {
    frontier: Frontier,
    store: Store,
    previous: PreviousRun,
    fresh: bool,
}

impl Crawl {
    /// Checks the plan and opens the store. With `fresh`, what the store has of the crawl will be dropped.
    pub async fn open(plan: Plan, store: Store, fresh: bool) -> Result<Self, Error> {
        check(&plan)?;
        blocking(move || {
            Frontier::find(&store, plan, fresh).map(|(frontier, previous)| Self { frontier, store, previous, fresh })
        })
        .await
    }

    /// The output that the last run of this crawl was given, or an empty string.
    pub fn last_output(&self) -> &str {
        &self.previous.output
    }

    /// Crawls to the end or until `cancel` fires. `output` names what `sink` writes, for [`Self::last_output`].
    ///
    /// A failure on the way is in the summary, beside what was done before it.
    pub async fn run<S: Sink>(
        mut self,
        output: String,
        clients: Clients,
        mut sink: S,
        cancel: &CancellationToken,
    ) -> (Summary, S) {
        let cancel = cancel.child_token();
        let _stop_with_us = cancel.clone().drop_guard();
        blocking(move || {
            let result = self.crawl(&output, &clients, &mut sink, &cancel);
            let stopped = match &result {
                Err(_) => Stop::Failed,
                Ok(()) if cancel.is_cancelled() => Stop::Cancelled,
                Ok(()) => Stop::Complete,
            };
            let mut summary = Summary {
                stopped,
                counts: self.frontier.crawl_state.counts,
                resumed: self.previous.pages,
                skipped: Default::default(),
                warnings: Vec::new(),
                error: None,
            };
            let summed = match result {
                Err(Error::Connection { .. }) => Ok(()),
                _ => self.frontier.summarise(&mut summary),
            };
            if let Err(error) = result.and(summed) {
                summary.stopped = Stop::Failed;
                summary.error = Some(error.to_string());
            }
            (summary, sink)
        })
        .await
    }

    fn crawl(
        &mut self,
        output: &str,
        clients: &Clients,
        sink: &mut impl Sink,
        cancel: &CancellationToken,
    ) -> Result<(), Error> {
        let (mut written, temporary) = (0, matches!(self.store, Store::Temporary));
        let mut write_out = |frontier: &mut Frontier| {
            while written < frontier.crawl_state.counts.pages {
                let lines = frontier.lines(written)?;
                if lines.is_empty() {
                    return Err(Error::Gone);
                }
                sink.write(&lines).map_err(Error::Output)?;
                written += lines.len() as u64;
                if temporary {
                    frontier.discard_lines(written)?;
                }
            }
            sink.progress(&frontier.crawl_state.counts);
            Ok(())
        };
        self.frontier.start(&self.store, output, self.fresh)?;
        worker::work(&mut self.frontier, clients, cancel, &mut write_out).map(drop)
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
