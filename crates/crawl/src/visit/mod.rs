//! Carrying out one task: a request, and what its answer clients for the crawl.

mod page;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use url::Url;
use webrain_load::{Body, Loader};
use webrain_net::retry::RetryCause;
use webrain_net::{Request, Response, describe_status};
use webrain_policy::{Source, Zone};

use crate::frontier::{Finished, Kind, Link, Outcome, Task};
use crate::report::Skip;
use crate::robots::{self, AGENT, Robots};
use crate::scope::Scope;
use crate::sitemap::{self, Listing, MAX_NESTING, Unreadable};
use crate::throttle::Signal;
use crate::{Error, Plan};

/// Reads a PDF or an office document as Markdown, or says why it cannot.
pub type DocumentReader = Arc<dyn Fn(Url, Body) -> BoxFuture<'static, Result<String, String>> + Send + Sync>;

/// What a worker fetches and reads pages with. All of it must follow the crawl's address policy.
#[derive(Clone)]
pub struct Clients {
    /// For every request.
    pub loader: Loader,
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
}

/// What came of a task, and the links that it led to.
type Found = (Outcome, Vec<Link>);

impl Visitor {
    pub fn new(clients: &Clients, plan: &Plan, moved_to: &str) -> Result<Self, Error> {
        let mut clients = clients.clone();
        clients.loader.client = clients.loader.client.with_credentials(vec![plan.subject.url.clone()]);
        Ok(Self { clients, scope: Scope::new(plan)?, plan: plan.clone(), moved_to: moved_to.to_owned() })
    }

    pub async fn visit(self: Arc<Self>, task: Task) -> Finished {
        if task.wait_ms > 0 {
            tokio::time::sleep(Duration::from_millis(task.wait_ms as u64)).await;
        }
        let mut signal = Signal::None;
        let work = async {
            match task.kind {
                Kind::Page => self.page(&task, &mut signal).await,
                Kind::Robots => self.robots(&task, &mut signal).await,
                Kind::Sitemap | Kind::GuessedSitemap => self.sitemap(&task, &mut signal).await,
            }
        };
        // A page that trips a parser must not take the crawl down, on this run and on every one that resumes it.
        let (outcome, links) = match AssertUnwindSafe(work).catch_unwind().await {
            Ok(Ok(found)) => found,
            Ok(Err(error)) => {
                let retry_cause = RetryCause::of_error(&error);
                signal = retry_cause.map_or(signal, Signal::from);
                (retry(&task, retry_cause).unwrap_or_else(|| give_up(&task, &error)), Vec::new())
            }
            Err(_) => (failure(&task, "webrain failed while reading it; please report this".into()), Vec::new()),
        };
        Finished { task, outcome, links, signal }
    }

    fn request(&self, task: &Task) -> Request {
        let mut request = Request::get(task.url.clone(), task.source);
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
                let retry_cause = RetryCause::of_status(response.status, &response.headers);
                *signal = retry_cause.map_or(Signal::Failed, Signal::from);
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
        let retry_cause =
            RetryCause::of_status(response.status, &response.headers).filter(|_| task.kind == Kind::Sitemap);
        *signal = retry_cause.map_or(Signal::Answered(0), Signal::from);
        if response.status >= 300 {
            let failed = || failure(task, describe_status(response.status));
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

fn retry(task: &Task, retry_cause: Option<RetryCause>) -> Option<Outcome> {
    let delay = retry_cause?.delay(task.attempts as u32)?;
    Some(Outcome::Retry(delay.as_millis() as i64))
}

fn give_up(task: &Task, error: &webrain_net::Error) -> Outcome {
    match error {
        webrain_net::Error::Refused(_) if task.kind == Kind::Page && task.depth > 0 => Outcome::Skipped(Skip::Refused),
        webrain_net::Error::Connect { .. }
        | webrain_net::Error::Certificate { .. }
        | webrain_net::Error::Refused(_)
            if task.kind == Kind::Robots =>
        {
            Outcome::Closed(error.to_string())
        }
        _ => failure(task, error.to_string()),
    }
}

/// How each kind of task fails for good.
fn failure(task: &Task, cause: String) -> Outcome {
    match task.kind {
        Kind::Page => page::unread(task, cause),
        Kind::Sitemap => Outcome::Listed(Some(format!("the sitemap {} was not read: {cause}", task.url))),
        Kind::GuessedSitemap => Outcome::Listed(None),
        Kind::Robots => Outcome::Closed(format!("its robots.txt cannot be read, which forbids crawling: {cause}")),
    }
}
