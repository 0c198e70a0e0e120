//! The `browse` and `inspect` groups, on real Chromium.

mod actions;
mod frames;
mod inspect;
mod loading;
mod replay;
mod settling;
mod tabs;
mod views;
mod widgets;

use std::ops::Deref;

use axum::Router;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::{any, get};
use serde_json::{Value, json};
use webrain_testkit::packages::npm;

use crate::support::{Server, Site, assert_has};

/// A site, and a server that has opened its front page.
struct Page {
    site: Site,
    server: Server,
    /// The reply to that first `navigate`.
    view: String,
}

impl Page {
    async fn serve(html: &str) -> Self {
        Self::serve_all(&[("/", html)], Router::new()).await
    }

    /// `{other}` and `{this}` in a page stand for the site's two origins, and npm packages are under `/npm/`.
    async fn serve_all(pages: &[(&str, &str)], more: Router) -> Self {
        let site = Site::serve_with(|port| {
            pages.iter().fold(more.route("/npm/{*file}", get(package_file)), |router, (path, html)| {
                let html = html.replace("{other}", &format!("http://localhost:{port}"));
                let html = html.replace("{this}", &format!("http://127.0.0.1:{port}"));
                router.route(path, any(Html(format!("<!doctype html><meta charset=utf-8>{html}"))))
            })
        })
        .await;
        let server = Server::start().await;
        let view = server.ok(&format!("navigate {}", site.url("/"))).await;
        Self { site, server, view }
    }

    async fn open(&self, path: &str) -> String {
        self.ok(&format!("navigate {}", self.site.url(path))).await
    }

    /// The reply to a step that must succeed and say each of `parts`. Refs are ignored in the comparison.
    async fn says(&self, step: &str, parts: &[&str]) -> String {
        has_all(self.ok(step).await, parts)
    }

    /// The same for a step that must fail.
    async fn refuses(&self, step: &str, parts: &[&str]) -> String {
        has_all(self.fails(step).await, parts)
    }

    async fn eval(&self, js: &str) -> Value {
        self.call("eval", json!({"js": js})).await.json()
    }
}

impl Deref for Page {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

async fn package_file(Path(file): Path<String>) -> ([(axum::http::HeaderName, &'static str); 1], Vec<u8>) {
    let kind = if file.ends_with(".css") { "text/css" } else { "text/javascript; charset=utf-8" };
    ([(CONTENT_TYPE, kind)], std::fs::read(npm("").join(file)).unwrap_or_default())
}

#[track_caller]
fn has_all(reply: String, parts: &[&str]) -> String {
    let plain = without_refs(&reply);
    parts.iter().for_each(|part| assert_has(&plain, part));
    reply
}

fn without_refs(reply: &str) -> String {
    let mut pieces = reply.split(" [e");
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + piece.split_once(']').map_or(piece, |(_, rest)| rest))
}

/// The first ref after `words` in a reply.
#[track_caller]
fn ref_after(reply: &str, words: &str) -> String {
    assert_has(reply, words);
    let rest = reply.split_once(words).unwrap().1;
    format!("e{}", rest.split_once("[e").unwrap().1.split_once(']').unwrap().0)
}

fn times(count: usize, make: impl Fn(usize) -> String) -> String {
    (1..=count).map(make).collect()
}
