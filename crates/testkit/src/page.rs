//! A page that is open in a real browser, where a story starts.

use std::ops::Deref;

use axum::Router;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};
use axum::routing::{any, get};
use regex::Regex;
use serde_json::{Value, json};

use crate::packages::npm;
use crate::{Server, Site, assert_has};

/// A site, and a server that has opened its front page.
pub struct Page {
    /// The site.
    pub site: Site,
    /// The server, whose methods can also be called on the page.
    pub server: Server,
    /// The reply to the first `navigate`.
    pub view: String,
}

impl Page {
    /// Serves `html` at `/`, and opens it.
    pub async fn serve(html: &str) -> Self {
        Self::serve_all(&[("/", html)], Router::new()).await
    }

    /// Serves each page at its path, beside the routes of `router`, and opens `/`.
    ///
    /// `{this}` and `{other}` in a page stand for the site's two origins, and npm packages are under `/npm/`.
    pub async fn serve_all(pages: &[(&str, &str)], router: Router) -> Self {
        let site = Site::serve_with(|port| {
            let mut router = router.route("/npm/{*file}", get(package_file));
            for (path, html) in pages {
                let html = html.replace("{other}", &format!("http://localhost:{port}"));
                let html = html.replace("{this}", &format!("http://127.0.0.1:{port}"));
                router = router.route(path, any(Html(format!("<!doctype html><meta charset=utf-8>{html}"))));
            }
            router
        })
        .await;
        let server = Server::start().await;
        let view = server.ok(&format!("navigate {}", site.url("/"))).await;
        Self { site, server, view }
    }

    /// Navigates to a path of the site.
    pub async fn open(&self, path: &str) -> String {
        self.ok(&format!("navigate {}", self.site.url(path))).await
    }

    /// The reply to a step that must succeed and contain each of `parts`. Refs are ignored in the comparison.
    pub async fn says(&self, step: &str, parts: &[&str]) -> String {
        has_all(self.ok(step).await, parts)
    }

    /// The same for a step that must fail.
    pub async fn refuses(&self, step: &str, parts: &[&str]) -> String {
        has_all(self.fails(step).await, parts)
    }

    /// The value of a script, which tells the page's own state.
    pub async fn eval(&self, js: &str) -> Value {
        self.call("eval", json!({"js": js})).await.json()
    }
}

impl Deref for Page {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

async fn package_file(Path(file): Path<String>) -> impl IntoResponse {
    let kind = if file.ends_with(".css") { "text/css" } else { "text/javascript; charset=utf-8" };
    ([(CONTENT_TYPE, kind)], std::fs::read(npm("").join(file)).unwrap_or_default())
}

/// Gives `reply` back, after asserting that it contains each of `parts` once its refs are removed.
#[track_caller]
pub fn has_all(reply: String, parts: &[&str]) -> String {
    let plain = without_refs(&reply);
    for part in parts {
        assert_has(&plain, part);
    }
    reply
}

/// A reply without its refs, such as ` [e4]`.
pub fn without_refs(reply: &str) -> String {
    Regex::new(r" \[e[^\]]*\]").unwrap().replace_all(reply, "").into_owned()
}

/// The first ref after `words` in a reply.
#[track_caller]
pub fn ref_after(reply: &str, words: &str) -> String {
    assert_has(reply, words);
    let rest = reply.split_once(words).unwrap().1;
    format!("e{}", rest.split_once("[e").unwrap().1.split_once(']').unwrap().0)
}
