//! The `crawl` group and jobs, through MCP and the command line.

mod browser;
mod durable;
mod jobs;
mod library;
mod lists;
mod signed_in;
mod spider;

use axum::Router;
use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use serde_json::Value;
use tokio::sync::watch;

use crate::support::Site;

/// Holds back the requests to a [`gated_site`], by their order of arrival.
#[derive(Clone, Default)]
struct Gate {
    open: watch::Sender<usize>,
    arrived: watch::Sender<usize>,
}

impl Gate {
    /// Lets the first `count` requests through.
    fn open(&self, count: usize) {
        self.open.send_replace(count);
    }

    /// Waits for the request number `count`.
    async fn reached(&self, count: usize) {
        let mut arrived = self.arrived.subscribe();
        let waited =
            tokio::time::timeout(std::time::Duration::from_secs(60), arrived.wait_for(|so_far| *so_far >= count));
        waited.await.expect("the request arrives").unwrap();
    }

    async fn pass(&self) {
        let mut place = 0;
        self.arrived.send_modify(|arrived| {
            place = *arrived;
            *arrived += 1;
        });
        let _ = self.open.subscribe().wait_for(|open| place < *open).await;
    }
}

/// A tree of `pages` pages from `/p/0`, each with three links, that answers its first `open` requests.
async fn gated_site(pages: usize, open: usize) -> (Site, Gate) {
    let gate = Gate::default();
    gate.open(open);
    let held = gate.clone();
    let page = async move |Path(number): Path<usize>| {
        held.pass().await;
        let links: String =
            (1..=3).map(|k| format!("<a href=/p/{}>on</a> ", (number * 3 + k).min(pages - 1))).collect();
        Html(format!("<title>Page {number}</title><main><p>This is marker{number}x.</p></main><nav>{links}</nav>"))
    };
    (Site::serve(Router::new().route("/p/{number}", get(page))).await, gate)
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
}

/// The number of a line's page, which must have its own text.
fn page_number(line: &Value) -> usize {
    let number: usize = line["url"].as_str().unwrap().rsplit('/').next().unwrap().parse().unwrap();
    assert!(line["content"].as_str().is_some_and(|text| text.contains(&format!("marker{number}x"))), "{line}");
    number
}

/// Asserts that `lines` hold so many different pages. Which ones a gate let through depends on their order of arrival.
#[track_caller]
fn assert_different_pages(lines: &[Value], pages: usize) {
    let different: std::collections::HashSet<_> = lines.iter().map(page_number).collect();
    assert_eq!((lines.len(), different.len()), (pages, pages));
}

/// Asserts that `lines` hold each page of a [`gated_site`] once, with its own text.
#[track_caller]
fn assert_each_page_once(lines: &[Value], pages: usize) {
    let mut numbers: Vec<_> = lines.iter().map(page_number).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, (0..pages).collect::<Vec<_>>());
}
