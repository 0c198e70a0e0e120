//! A site on loopback whose routes a trial adds as it goes.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Response, Uri, response};
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{StreamExt, stream};

use crate::blocking::block_on;

pub const BINARY: &str = "application/octet-stream";
pub const JSON: &str = "application/json";

pub struct Request {
    pub path: String,
    /// The number that the address ends in, or else 0.
    pub number: usize,
    /// How many requests its route had before.
    pub earlier: usize,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct Reply {
    head: response::Builder,
    content_type: &'static str,
    delay: Duration,
    body: Body,
}

pub fn reply(body: impl Into<Body>) -> Reply {
    Reply {
        head: Response::builder(),
        content_type: "text/html; charset=utf-8",
        delay: Duration::ZERO,
        body: body.into(),
    }
}

/// A body that pauses for `seconds` after each piece.
pub fn drip(
    pieces: impl IntoIterator<Item = impl Into<Bytes>, IntoIter: Send + 'static> + 'static,
    seconds: u64,
) -> Reply {
    let sent = stream::unfold((pieces.into_iter(), Duration::ZERO), move |(mut pieces, pause)| async move {
        // Even without a pause, this lets a piece out before a body that is too short drops the connection.
        tokio::task::yield_now().await;
        if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
        let piece: Bytes = pieces.next()?.into();
        Some((piece, (pieces, Duration::from_secs(seconds))))
    });
    reply(Body::from_stream(sent.map(Ok::<_, std::io::Error>)))
}

/// A body of `start`, and then `piece` for ever.
pub fn endless(start: &str, piece: String) -> Reply {
    drip(std::iter::once(Bytes::from(start.to_owned())).chain(std::iter::repeat(Bytes::from(piece))), 0)
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

impl Reply {
    pub fn status(self, status: u16) -> Self {
        Self { head: self.head.status(status), ..self }
    }

    pub fn header(self, name: &str, value: impl ToString) -> Self {
        Self { head: self.head.header(name, value.to_string()), ..self }
    }

    pub fn content_type(self, content_type: &'static str) -> Self {
        Self { content_type, ..self }
    }

    pub fn after(self, seconds: impl Into<f64>) -> Self {
        Self { delay: Duration::from_secs_f64(seconds.into()), ..self }
    }
}

type Handler = Arc<dyn Fn(Request) -> Reply + Send + Sync>;
/// For each path, its handler and how often that was called.
type Routes = Mutex<HashMap<String, (Handler, usize)>>;

pub struct Site {
    server: webrain_testkit::Site,
    routes: Arc<Routes>,
}

impl Site {
    pub fn start() -> Self {
        Self::start_on("127.0.0.1")
    }

    /// Each loopback address is another host to a crawl.
    pub fn start_on(host: &str) -> Self {
        let routes = Arc::<Routes>::default();
        let shared = Arc::clone(&routes);
        let router = Router::new().fallback(async move |uri, headers, body| respond(&shared, uri, headers, body).await);
        Self { server: block_on(webrain_testkit::Site::serve_on(host, |_| router)), routes }
    }

    pub fn url(&self, path: &str) -> String {
        self.server.url(path)
    }

    /// Gives the address. A path such as `/name/` takes all that is under it. The handler may block.
    pub fn route(&self, path: &str, handler: impl Fn(Request) -> Reply + Send + Sync + 'static) -> String {
        self.routes.lock().unwrap().insert(path.into(), (Arc::new(handler), 0));
        self.url(path)
    }

    pub fn file(&self, path: &str, content_type: &'static str, content: impl Into<Vec<u8>>) -> String {
        let content = Bytes::from(content.into());
        self.route(path, move |_| reply(content.clone()).content_type(content_type))
    }

    pub fn page(&self, path: &str, html: impl Into<Vec<u8>>) -> String {
        self.file(path, "text/html; charset=utf-8", html)
    }

    /// An address that, with a number after it, redirects that many times and then answers with `end`.
    pub fn redirects(&self, end: impl Fn(Request) -> Reply + Send + Sync + 'static) -> String {
        self.route("/hop/", move |request| match request.number {
            0 => end(request),
            left => reply("").status(302).header("location", format!("/hop/{}", left - 1)),
        })
    }

    /// How many requests asked for a path that starts with `prefix`.
    pub fn hits(&self, prefix: &str) -> usize {
        self.server.requests().iter().filter(|seen| seen.path.starts_with(prefix)).count()
    }
}

async fn respond(routes: &Routes, uri: Uri, headers: HeaderMap, body: Bytes) -> Response<Body> {
    let path = uri.path().to_owned();
    let route = path[1..].find('/').map_or(&path[..], |slash| &path[..slash + 2]);
    let found = routes.lock().unwrap().get_mut(route).map(|(handler, calls)| {
        *calls += 1;
        (Arc::clone(handler), *calls - 1)
    });
    let Some((handler, earlier)) = found else {
        return Response::builder().status(404).body("not found".into()).unwrap();
    };
    let number = uri.to_string().rsplit(['/', '=']).next().and_then(|last| last.parse().ok()).unwrap_or(0);
    let request = Request { path, number, earlier, headers, body };
    let reply = tokio::task::spawn_blocking(move || handler(request)).await.unwrap();
    if !reply.delay.is_zero() {
        tokio::time::sleep(reply.delay).await;
    }
    reply.head.header("content-type", reply.content_type).body(reply.body).unwrap()
}
