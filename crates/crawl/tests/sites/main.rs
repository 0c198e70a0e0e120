//! Whole crawls of sites on loopback.

mod bad_input;
mod listing;
mod outages;
mod pages;
mod politeness;
mod refresh;

use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use url::Url;
use webrain_crawl::{Clients, Counts, Crawl, Line, Plan, Sink, Start, Store, Summary};
use webrain_load::{Loader, RenderError, Rendered, Renderer};
use webrain_net::{Client, Jar, Options};
use webrain_policy::Source;
use webrain_testkit::Site;

/// A site whose every answer is a function of the path and query.
async fn site(answer: impl Fn(&str) -> Option<Response> + Send + Sync + 'static) -> Site {
    let answer = Arc::new(answer);
    let serve = move |uri: Uri| std::future::ready(answer(&uri.to_string()).unwrap_or_else(|| status(404)));
    Site::serve(Router::new().fallback(serve)).await
}

fn status(code: u16) -> Response {
    StatusCode::from_u16(code).unwrap().into_response()
}

fn redirect(to: &str) -> Response {
    (StatusCode::FOUND, [("location", to.to_owned())]).into_response()
}

fn page<T: std::fmt::Display>(text: &str, links: impl IntoIterator<Item = T>) -> Response {
    let links: String = links.into_iter().map(|link| format!("<li><a href='{link}'>on</a>")).collect();
    Html(format!("<title>{text}</title><main><p>This is {text}.</p></main><nav><ul>{links}</ul></nav>")).into_response()
}

fn leaf(text: &str) -> Response {
    page(text, [""; 0])
}

fn urlset(paths: &[&str]) -> String {
    format!("<urlset>{}</urlset>", paths.iter().map(|path| format!("<url><loc>{path}</loc></url>")).collect::<String>())
}

fn index(paths: &[&str]) -> String {
    let entries: String = paths.iter().map(|path| format!("<sitemap><loc>{path}</loc></sitemap>")).collect();
    format!("<sitemapindex>{entries}</sitemapindex>")
}

struct NoBrowser;

impl Renderer for NoBrowser {
    fn render<'a>(&'a self, _: &'a Url, _: Source) -> BoxFuture<'a, Result<Rendered, RenderError>> {
        Box::pin(async { Err(RenderError("none is installed".into())) })
    }
}

fn client() -> Client {
    Client::new(Options::default()).unwrap().with_cookies(Arc::new(Jar::default()))
}

fn clients() -> Clients {
    Clients {
        loader: Loader { client: client(), renderer: Arc::new(NoBrowser), files: None },
        signed_in: None,
        documents: Arc::new(|_, _| Box::pin(async { Err("no reader".into()) })),
    }
}

/// Keeps lines, and runs out of room at `room` of them.
struct Lines {
    lines: Vec<Value>,
    room: usize,
}

impl Sink for Lines {
    fn write(&mut self, lines: &[Line]) -> Result<(), String> {
        self.lines.extend(lines.iter().map(|line| serde_json::from_str::<Value>(&line.json).unwrap()));
        if self.lines.len() < self.room { Ok(()) } else { Err("no space left".into()) }
    }

    fn progress(&mut self, _: &Counts) {}
}

struct Crawled {
    summary: Summary,
    lines: Vec<Value>,
}

impl Crawled {
    fn path_of(line: &Value) -> String {
        line["url"].as_str().unwrap().parse::<Url>().unwrap()[url::Position::BeforePath..].to_owned()
    }

    fn paths(&self) -> Vec<String> {
        let mut paths: Vec<_> = self.lines.iter().map(Self::path_of).collect();
        paths.sort();
        paths
    }

    fn line(&self, path: &str) -> &Value {
        self.lines.iter().find(|line| Self::path_of(line) == path).expect(path)
    }

    fn error(&self, path: &str) -> &str {
        self.line(path)["error"].as_str().unwrap_or_default()
    }

    fn skipped(&self, reason: &str) -> u64 {
        self.summary.skipped.get(reason).map_or(0, |skipped| skipped.count)
    }

    fn warns(&self, words: &str) -> bool {
        self.summary.warnings.iter().any(|warning| warning.contains(words))
    }
}

async fn run(store: Store, start: Start, room: usize, url: &str, change: impl FnOnce(&mut Plan)) -> Crawled {
    let mut plan = Plan::new(url.parse().unwrap());
    change(&mut plan);
    let crawl = Crawl::open(plan, store, start).await.unwrap();
    let (summary, sink, crawl) =
        crawl.run(String::new(), clients(), Lines { lines: Vec::new(), room }, &CancellationToken::new()).await;
    if crawl.is_refresh() && summary.is_at_end() {
        crawl.end_refresh().await.unwrap();
    }
    Crawled { summary, lines: sink.lines }
}

async fn crawl_in(store: Store, room: usize, url: &str, change: impl FnOnce(&mut Plan)) -> Crawled {
    run(store, Start::Resume, room, url, change).await
}

async fn crawl(url: &str, change: impl FnOnce(&mut Plan)) -> Crawled {
    crawl_in(Store::Temporary, usize::MAX, url, change).await
}
