//! Carrying out one task: a request, and what its answer means for the crawl.

mod failure;
mod frames;
mod page;
mod secrets;
mod sign_in;
mod stand_in;
mod validators;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use url::Url;
use webrain_load::{Body, Loader};
use webrain_net::retry::RetryCause;
use webrain_net::{Request, Response, describe_status};
use webrain_policy::{Source, Zone};

use self::failure::{cause_of, failure, failure_for_now, give_up, keep_delay, retry, signal_of};
use self::secrets::Secrets;
use crate::frontier::{Control, CrawlState, Finished, Frontier, Kind, Link, Outcome, Task};
use crate::report::Skip;
use crate::robots::{self, AGENT, Robots};
use crate::scope::Scope;
use crate::sitemap::{self, Listing, MAX_NESTING, Unreadable};
use crate::throttle::Signal;
use crate::{Error, Plan, unsafe_links};

/// Reads a PDF or an office document as Markdown, or says why it cannot.
pub type DocumentReader = Arc<dyn Fn(Url, Body) -> BoxFuture<'static, Result<String, String>> + Send + Sync>;

/// What a worker fetches and reads pages with. All of it must follow the crawl's address policy.
#[derive(Clone)]
pub struct Clients {
    /// For every request that is not signed in.
    pub loader: Loader,
    /// In a signed-in crawl, for the pages on the first page's site.
    pub signed_in: Option<Loader>,
    /// For PDFs and office documents.
    pub documents: DocumentReader,
}

/// Carries out the tasks of one crawl.
pub(crate) struct Visitor {
    clients: Clients,
    scope: Scope,
    pub plan: Plan,
    /// The site that the first page redirected to.
    pub moved_to: String,
    /// Whether the crawl is kept, and so may be refreshed and searched.
    is_kept: bool,
    /// That of the crawl when the controls were chosen.
    pub generation: u32,
    /// In a refresh, the pages that tell whether their site is up.
    controls: Vec<Control>,
    /// The key of the one that last showed that.
    last_good_control: AtomicI64,
}

/// What came of a task, and the links that it led to.
type Found = (Outcome, Vec<Link>);

impl Visitor {
    pub fn new(clients: &Clients, frontier: &Frontier, controls: Vec<Control>) -> Result<Self, Error> {
        let (plan, CrawlState { moved_to, generation, .. }) = (frontier.plan.clone(), frontier.crawl_state.clone());
        let mut clients = clients.clone();
        for loader in [&mut clients.loader].into_iter().chain(&mut clients.signed_in) {
            loader.client = loader.client.with_credentials(vec![plan.subject.url.clone()]);
        }
        let (scope, is_kept, last_good_control) = (Scope::new(&plan)?, frontier.is_kept, AtomicI64::default());
        Ok(Self { clients, scope, plan, moved_to, is_kept, generation, controls, last_good_control })
    }

    pub async fn visit(self: Arc<Self>, task: Task) -> Finished {
        if task.wait_ms > 0 {
            tokio::time::sleep(Duration::from_millis(task.wait_ms as u64)).await;
        }
        let started = Instant::now();
        let ((outcome, links), signal) = self.attempt_if_host_is_up(&task).await;
        Finished { task, outcome, links, signal, took: started.elapsed() }
    }

    /// A failure is final only if the host was up both before and after it.
    async fn attempt_if_host_is_up(self: &Arc<Self>, task: &Task) -> (Found, Signal) {
        let put_back = |cause: RetryCause| ((Outcome::Outage, Vec::new()), cause.into());
        if let Some(cause) = self.outage(task).await {
            return put_back(cause);
        }
        let (found, signal) = self.attempt(task).await;
        // A host that has named a pause gets no further request now.
        let has_failed =
            matches!(signal, Signal::Failed | Signal::FailedAgain | Signal::NoResponse | Signal::Busy(None));
        if task.is_last_try && has_failed {
            keep_delay(task).await;
            if let Some(cause) = self.outage(task).await {
                return put_back(cause);
            }
        }
        (found, signal)
    }

    async fn attempt(self: &Arc<Self>, task: &Task) -> (Found, Signal) {
        let mut signal = Signal::None;
        let work = async {
            match task.kind {
                Kind::Page => self.checked_page(task, &mut signal).await,
                Kind::Robots => self.robots(task, &mut signal).await,
                Kind::Sitemap | Kind::GuessedSitemap => self.sitemap(task, &mut signal).await,
            }
        };
        // A page that trips a parser must not take the crawl down, on this run and on every one that resumes it.
        let found = match AssertUnwindSafe(work).catch_unwind().await {
            Ok(Ok(found)) => found,
            Ok(Err(error)) => {
                let retry_cause = RetryCause::of_error(&error);
                signal = retry_cause.map_or(signal, Signal::from);
                (retry(task, retry_cause).unwrap_or_else(|| give_up(task, &error)), Vec::new())
            }
            Err(_) => (failure(task, "webrain failed while reading it; please report this".into()), Vec::new()),
        };
        (found, signal)
    }

    /// Visits a page, and lets through nothing that only stands in for it or that belongs to the session.
    async fn checked_page(self: &Arc<Self>, task: &Task, signal: &mut Signal) -> Result<Found, webrain_net::Error> {
        let mut found = self.page(task, signal).await?;
        if let Some(secrets) = self.secrets(&task.url).await {
            found.1.iter_mut().for_each(|link| secrets.remove_from_link(link));
        }
        // Boxed, since few pages get here and every task would have to make room for a second visit.
        let instead = if task.is_kept { Box::pin(self.stand_in(task, &found, signal)).await } else { None };
        Ok(instead.map_or(found, |outcome| (outcome, Vec::new())))
    }

    /// Those of the session, if `url` is asked for with its cookies.
    async fn secrets(&self, url: &Url) -> Option<Secrets> {
        let header = self.signed_in_loader(url)?.client.cookie_header(url).await;
        Some(Secrets::in_cookie_header(&header.unwrap_or_default()))
    }

    fn signed_in_loader(&self, url: &Url) -> Option<&Loader> {
        self.clients.signed_in.as_ref().filter(|_| self.scope.is_first_site(url))
    }

    /// What a page is loaded with.
    fn loader(&self, url: &Url) -> &Loader {
        self.signed_in_loader(url).unwrap_or(&self.clients.loader)
    }

    fn request(&self, task: &Task) -> Request {
        self.request_for(task.url.clone(), task)
    }

    /// A request that `task` needs, on its own host.
    fn request_for(&self, url: Url, task: &Task) -> Request {
        let mut request = Request::get(url, task.source);
        request.timeout = Some(Duration::from_millis(self.plan.timeout_ms));
        request
    }

    /// RFC 9309: a missing file allows everything, and one that cannot be reached forbids everything.
    async fn robots(&self, task: &Task, signal: &mut Signal) -> Result<Found, webrain_net::Error> {
        let mut request = self.request(task);
        request.max_bytes = u64::MAX;
        let mut response = match self.clients.loader.client.send(request).await {
            Err(webrain_net::Error::Redirects(_)) => return Ok((Outcome::Rules(String::new()), Vec::new())),
            answer => answer?,
        };
        *signal = Signal::Answered(0);
        let text = match response.status {
            200..300 => robots::read_text(&mut response).await?,
            429 | 500.. if !self.plan.subject.ignore_robots => {
                let mut retry_cause = cause_of(response.status, &response.headers);
                *signal = retry_cause.map_or(Signal::Refused, Signal::from);
                // A gateway that answers for its server shows that the address is right.
                if retry_cause == Some(RetryCause::Connection) {
                    retry_cause = Some(RetryCause::Unavailable(None));
                }
                let status = describe_status(response.status);
                let why = format!("its robots.txt answers {status}, which forbids crawling until it can be read");
                return Ok((retry(task, retry_cause).unwrap_or(Outcome::Closed(why)), Vec::new()));
            }
            _ => String::new(),
        };
        let mut links = Vec::new();
        if !self.plan.subject.ignore_sitemap && self.plan.max_depth > 0 && self.scope.covers(&task.url, &self.moved_to)
        {
            let source = source_of_links(task, response.zone);
            let named =
                Robots::parse(&text, AGENT).sitemaps.into_iter().filter_map(|named| response.url.join(&named).ok());
            links.extend(named.filter(is_web).map(|url| Link::new(url, Kind::Sitemap, source)));
            if links.is_empty() {
                links
                    .extend(task.url.join("/sitemap.xml").map(|url| Link::new(url, Kind::GuessedSitemap, task.source)));
            }
        }
        Ok((Outcome::Rules(text), links))
    }

    async fn sitemap(&self, task: &Task, signal: &mut Signal) -> Result<Found, webrain_net::Error> {
        let mut request = self.request(task);
        request.max_bytes = sitemap::MAX_BYTES;
        let mut response = self.clients.loader.client.send(request).await?;
        // Some sites answer 500 for any address that they do not have.
        let is_plain_miss = |cause: &RetryCause| task.kind == Kind::GuessedSitemap && *cause == RetryCause::ServerError;
        let retry_cause = cause_of(response.status, &response.headers).filter(|cause| !is_plain_miss(cause));
        *signal = retry_cause.map_or(Signal::Answered(0), |cause| signal_of(task, cause));
        if response.status >= 300 {
            let fail = if retry_cause.is_some() { failure_for_now } else { failure };
            let failed = || fail(task, describe_status(response.status));
            return Ok((retry(task, retry_cause).unwrap_or_else(failed), Vec::new()));
        }
        let bytes = response.bytes().await?;
        Ok(self.listed(task, &response, bytes).await.unwrap_or_else(|why| (failure(task, why.to_string()), Vec::new())))
    }

    async fn listed(&self, task: &Task, response: &Response, bytes: Bytes) -> Result<Found, Unreadable> {
        let (base, source) = (response.url.clone(), source_of_links(task, response.zone));
        let Listing { pages, mut sitemaps, mut damage } =
            crate::blocking(move || sitemap::parse(&bytes, &base)).await?;
        if task.hops > MAX_NESTING && !sitemaps.is_empty() {
            sitemaps.clear();
            damage = Some(format!("sitemaps more than {MAX_NESTING} indexes deep were not read"));
        }
        let pages = pages.into_iter().map(|url| self.link(url, source, String::new));
        let links = pages.chain(sitemaps.into_iter().map(|url| Link::new(url, Kind::Sitemap, source))).collect();
        Ok((Outcome::Listed(damage.map(|damage| format!("{}: {damage}", task.url))), links))
    }

    /// A link to a page, judged and scored.
    fn link(&self, url: url::Url, source: Source, text: impl FnOnce() -> String) -> Link {
        let mut link = Link::new(url, Kind::Page, source);
        link.skip = link.skip.or_else(|| self.scope.skip_reason(&link.url, source, &self.moved_to));
        if link.skip == Some(Skip::Unsafe) {
            // A token belongs to the session, and so in no store or summary.
            if unsafe_links::has_token(&crate::address::with_route_as_path(&link.url)) {
                link.url.set_fragment(None);
            }
            if unsafe_links::has_token(&link.url) {
                link.url.set_query(None);
            }
        }
        link.score = 2 * self.scope.hits(|| {
            let path = percent_encoding::percent_decode_str(&link.url[url::Position::BeforePath..]).decode_utf8_lossy();
            format!("{path} {}", text())
        });
        link
    }
}

fn is_web(url: &url::Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The source of the addresses in a response. A chain that has passed through a public server stays untrusted.
fn source_of_links(task: &Task, zone: Zone) -> Source {
    if task.source == Source::Content(Zone::Public) { task.source } else { Source::Content(zone) }
}
