//! The loop that works on a crawl, and the service that joins every crawl in a shared store.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::frontier::{self, CrawlState, Finished, Frontier, Outcome, SyncRequest};
use crate::store::Waker;
use crate::visit::Visitor;
use crate::{Clients, Error, Plan, Store, blocking};

/// How many requests a worker has open over all hosts, unless `concurrency` allows one host more.
const OPEN_REQUESTS: usize = 64;
/// How long a finished task waits for others to share its sync.
const BATCH_WINDOW: Duration = Duration::from_millis(4);
/// A sync with a shared store costs more, so there a task waits this part of its own time, up to a limit.
const SHARED_WINDOW_PART: u32 = 10;
const MAX_SHARED_WINDOW: Duration = Duration::from_millis(50);
/// How often a service looks for crawls to join, should it have missed a notification.
const JOIN_POLL: Duration = Duration::from_secs(1);
/// How long a lost connection to the store is tried again.
const MAX_OUTAGE: Duration = Duration::from_secs(20);

/// A channel for the results of work in the background. `None` on it says that it is time to look at the store.
fn wakeable_channel<T: Send + 'static>(
    tasks: &mut JoinSet<()>,
    cancel: &CancellationToken,
) -> (Sender<Option<T>>, Receiver<Option<T>>, Waker) {
    let (sender, receiver) = mpsc::channel();
    let waking = sender.clone();
    let waker: Waker = Arc::new(move || drop(waking.send(None)));
    let (wake, cancel) = (Arc::clone(&waker), cancel.clone());
    tasks.spawn(async move {
        cancel.cancelled().await;
        wake();
    });
    (sender, receiver, waker)
}

/// Works on a crawl until it is over or `cancel` fires, calling `after` after each sync. Blocks.
///
/// Returns how many pages this worker read.
pub(crate) fn work(
    frontier: &mut Frontier,
    clients: &Clients,
    cancel: &CancellationToken,
    mut after: impl FnMut(&mut Frontier) -> Result<(), Error>,
) -> Result<u64, Error> {
    // Dropping this ends the requests that are still open.
    let mut running = JoinSet::new();
    let (sender, arrivals, waker) = wakeable_channel(&mut running, cancel);
    frontier.listen(waker);
    let mut visitor = visitor_of(frontier, clients, cancel)?;
    let (mut holding, mut finished, mut pages) = (Vec::new(), Vec::<Finished>::new(), 0);
    let mut failure = None;
    loop {
        let leaving = cancel.is_cancelled() || failure.is_some();
        holding.retain(|key| !leaving && finished.iter().all(|done| done.task.key != *key));
        let capacity = OPEN_REQUESTS.max(frontier.plan.concurrency).saturating_sub(holding.len());
        let turn = SyncRequest { finished: &finished, holding: &holding, capacity, leaving };
        if let Some(failure) = failure {
            // Only to hand the leases back. If that fails too, they run out by themselves.
            let _ = frontier.sync(&turn);
            return Err(failure);
        }
        let response = retry_during_outage(cancel, || frontier.sync(&turn))?;
        let is_page = |done: &Finished| matches!(done.outcome, Outcome::Page(_) | Outcome::Unchanged { .. });
        pages += finished.drain(..).filter(is_page).count() as u64;
        let CrawlState { moved_to, generation, .. } = &frontier.crawl_state;
        if visitor.plan != frontier.plan || visitor.moved_to != *moved_to || visitor.generation != *generation {
            visitor = visitor_of(frontier, clients, cancel)?;
        }
        for task in response.tasks {
            holding.push(task.key);
            let (visit, sender) = (Arc::clone(&visitor).visit(task), sender.clone());
            running.spawn(async move { drop(sender.send(Some(visit.await))) });
        }
        while running.try_join_next().is_some() {}
        match retry_during_outage(cancel, || after(frontier)) {
            Ok(()) if leaving || response.over && holding.is_empty() => return Ok(pages),
            Ok(()) => finished = receive_finished(&arrivals, response.wait_ms, holding.len(), frontier.is_shared),
            Err(error @ Error::Connection { .. }) => return Err(error),
            Err(error) => failure = Some(error),
        }
    }
}

fn visitor_of(frontier: &mut Frontier, clients: &Clients, cancel: &CancellationToken) -> Result<Arc<Visitor>, Error> {
    let controls =
        if frontier.unchecked() > 0 { retry_during_outage(cancel, || frontier.controls())? } else { Vec::new() };
    Visitor::new(clients, frontier, controls).map(Arc::new)
}

/// Waits for finished tasks. Half of those that are open make a batch, so the other half keeps the cores busy.
fn receive_finished(
    arrivals: &Receiver<Option<Finished>>,
    wait_ms: i64,
    open: usize,
    is_shared: bool,
) -> Vec<Finished> {
    let mut finished = Vec::new();
    if let Ok(Some(first)) = arrivals.recv_timeout(Duration::from_millis(wait_ms as u64)) {
        let shared_window = (first.took / SHARED_WINDOW_PART).clamp(BATCH_WINDOW, MAX_SHARED_WINDOW);
        let deadline = Instant::now() + if is_shared { shared_window } else { BATCH_WINDOW };
        finished.push(first);
        while finished.len() * 2 < open
            && let Ok(next) = arrivals.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            finished.extend(next);
        }
    }
    finished.extend(arrivals.try_iter().flatten());
    finished
}

/// Tries again, backing off, while the store cannot be reached.
fn retry_during_outage<T>(
    cancel: &CancellationToken,
    mut attempt: impl FnMut() -> Result<T, Error>,
) -> Result<T, Error> {
    let (began, mut pause) = (Instant::now(), Duration::from_millis(20));
    loop {
        match attempt() {
            Err(error @ Error::Connection { .. }) if began.elapsed() < MAX_OUTAGE && !cancel.is_cancelled() => {
                tracing::info!("{error}");
                std::thread::sleep(pause);
                pause = (pause * 2).min(Duration::from_secs(1));
            }
            result => return result,
        }
    }
}

/// Works on every running crawl in a store until `cancel` fires, or until there has been none for `idle`.
///
/// `make_clients` gives the clients for a crawl under its own policy. Returns how many pages were read.
pub async fn serve(
    store: Store,
    make_clients: impl Fn(&Plan) -> Result<Clients, Error> + Send + Sync + 'static,
    idle: Option<Duration>,
    cancel: &CancellationToken,
) -> Result<u64, Error> {
    let (cancel, make_clients) = (cancel.child_token(), Arc::new(make_clients));
    let _stop_with_us = cancel.clone().drop_guard();
    blocking(move || {
        let runtime = tokio::runtime::Handle::current();
        let mut db = store.open()?;
        let mut watching = JoinSet::new();
        let (sender, ended, waker) = wakeable_channel(&mut watching, &cancel);
        db.listen(waker);
        let (mut joined, mut declined) = (HashSet::new(), HashSet::new());
        let (mut pages, mut last_work) = (0, Instant::now());
        while !joined.is_empty() || !cancel.is_cancelled() && idle.is_none_or(|idle| last_work.elapsed() < idle) {
            let running = retry_during_outage(&cancel, || frontier::running_crawls(&mut *db))?;
            declined.retain(|crawl| running.contains(crawl));
            for crawl in running.into_iter().filter(|crawl| !cancel.is_cancelled() && !declined.contains(crawl)) {
                if joined.insert(crawl) {
                    let (store, make_clients, cancel, sender) =
                        (store.clone(), Arc::clone(&make_clients), cancel.clone(), sender.clone());
                    runtime.spawn_blocking(move || {
                        sender.send(Some((crawl, join(&store, crawl, &*make_clients, &cancel))))
                    });
                }
            }
            let Ok(Some((crawl, result))) = ended.recv_timeout(JOIN_POLL) else { continue };
            joined.remove(&crawl);
            last_work = Instant::now();
            match result {
                Ok(read) => pages += read,
                // The next look at the store tells whether the connection is really lost.
                Err(Error::Gone | Error::Connection { .. }) => {}
                Err(error @ Error::Plan(_)) => {
                    tracing::warn!("leaving a crawl to other workers: {error}");
                    declined.insert(crawl);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(pages)
    })
    .await
}

fn join(
    store: &Store,
    crawl: i64,
    make_clients: &impl Fn(&Plan) -> Result<Clients, Error>,
    cancel: &CancellationToken,
) -> Result<u64, Error> {
    let mut frontier = Frontier::join(store, crawl)?;
    if frontier.plan.subject.signed_in {
        return Err(Error::Plan("it is signed in, and its cookies stay with its spider".into()));
    }
    let clients = make_clients(&frontier.plan)?;
    let seed = crate::address::clean(frontier.plan.subject.url.clone());
    tracing::info!("joined the crawl of {seed}");
    let pages = work(&mut frontier, &clients, cancel, |_| Ok(()))?;
    tracing::info!("left the crawl of {seed} after {pages} pages");
    Ok(pages)
}
