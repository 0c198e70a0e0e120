//! A small web site on loopback that records what it is asked for.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Path, Request};
use axum::http::{HeaderMap, header};
use axum::middleware::{self, Next};
use axum::response::Html;
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;

/// One request that a [`Site`] received.
#[derive(Clone, Debug)]
pub struct Seen {
    /// `GET`, `POST` and so on.
    pub method: String,
    /// The path with its query.
    pub path: String,
    /// The request's headers.
    pub headers: HeaderMap,
    /// The client's port, which tells its connections apart.
    pub port: u16,
}

impl Seen {
    /// A header's value, if it was sent as text.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

/// A server on a free loopback port, which stops accepting connections when dropped.
///
/// A browser takes it for two sites: `127.0.0.1` ([`Site::url`]) and `localhost` ([`Site::other_url`]).
/// Every site also has `/slow/MS`, which answers after that many milliseconds, and `/never`, which never answers.
pub struct Site {
    host: String,
    port: u16,
    seen: Arc<Mutex<Vec<Seen>>>,
    arrivals: watch::Receiver<()>,
    server: JoinHandle<()>,
}

impl Site {
    /// Serves one HTML page at `/`.
    pub async fn page(html: impl Into<String>) -> Self {
        Self::pages([("/", html.into())]).await
    }

    /// Serves each text at its path: as HTML, unless the path ends in `.js`, `.css`, `.json`, `.xml` or `.txt`.
    ///
    /// `{port}` in a text becomes the site's port, so that a page can embed `http://localhost:{port}/frame`.
    pub async fn pages<P: AsRef<str>, T: Into<String>>(pages: impl IntoIterator<Item = (P, T)>) -> Self {
        Self::serve_with(|port| {
            pages.into_iter().fold(Router::new(), |router, (path, text)| {
                let path = path.as_ref();
                let body = text.into().replace("{port}", &port.to_string());
                let reply = ([(header::CONTENT_TYPE, content_type(path))], body);
                router.route(path, any(move || std::future::ready(reply.clone())))
            })
        })
        .await
    }

    /// Serves any router.
    pub async fn serve(router: Router) -> Self {
        Self::serve_with(|_| router).await
    }

    /// Serves a router that needs to know its port.
    pub async fn serve_with(router: impl FnOnce(u16) -> Router) -> Self {
        Self::serve_on("127.0.0.1", router).await
    }

    /// The same on another loopback address, such as `127.0.0.2`, which Linux has.
    pub async fn serve_on(host: &str, router: impl FnOnce(u16) -> Router) -> Self {
        let listener = TcpListener::bind((host, 0)).await.expect("a free loopback port");
        let port = listener.local_addr().expect("a bound listener has an address").port();
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (arrived, arrivals) = watch::channel(());
        let log = Arc::clone(&seen);
        let record = move |ConnectInfo(peer): ConnectInfo<std::net::SocketAddr>, request: Request, next: Next| {
            log.lock().expect("no panic under this lock").push(Seen {
                method: request.method().to_string(),
                path: request.uri().path_and_query().map_or("/", |path| path.as_str()).to_owned(),
                headers: request.headers().clone(),
                port: peer.port(),
            });
            arrived.send_replace(());
            next.run(request)
        };
        let app = router(port)
            .route("/slow/{ms}", get(slow))
            .route("/never", any(std::future::pending::<()>))
            .layer(middleware::from_fn(record))
            .into_make_service_with_connect_info::<std::net::SocketAddr>();
        // Nagle's algorithm would add 40 ms to a reply that is written in two parts.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server = tokio::spawn(async move { axum::serve(listener, app).await.expect("the site serves") });
        Self { host: host.into(), port, seen, arrivals, server }
    }

    /// The port that the site listens on.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The address of `path`.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}:{}{path}", self.host, self.port)
    }

    /// The address of `path` on `localhost`, which is another site to a browser.
    pub fn other_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    /// Every request so far, in order of arrival.
    pub fn requests(&self) -> Vec<Seen> {
        self.seen.lock().expect("no panic under this lock").clone()
    }

    /// How many requests asked for exactly `path`, query included.
    pub fn hits(&self, path: &str) -> usize {
        self.requests().iter().filter(|seen| seen.path == path).count()
    }

    /// Waits until `path` has been asked for, and returns the first such request.
    pub async fn asked(&self, path: &str) -> Seen {
        let mut arrivals = self.arrivals.clone();
        let found = async {
            loop {
                if let Some(seen) = self.requests().into_iter().find(|seen| seen.path == path) {
                    return seen;
                }
                arrivals.changed().await.expect("the site is running");
            }
        };
        tokio::time::timeout(Duration::from_secs(60), found).await.unwrap_or_else(|_| panic!("no request for {path}"))
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn slow(Path(ms): Path<u64>) -> Html<String> {
    tokio::time::sleep(Duration::from_millis(ms)).await;
    Html(format!("<title>Slow</title><p>Answered after {ms} ms</p>"))
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit_once('.').map(|(_, extension)| extension) {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("json") => "application/json",
        Some("xml") => "application/xml",
        Some("txt") => "text/plain; charset=utf-8",
        _ => "text/html; charset=utf-8",
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn a_site_serves_its_pages_and_records_the_requests() {
        let site = Site::pages([("/a", "<p>port {port}</p>")]).await;
        let mut stream = tokio::net::TcpStream::connect(("127.0.0.1", site.port())).await.unwrap();
        stream.write_all(b"GET /a?x=1 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").await.unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.unwrap();
        assert!(reply.ends_with(&format!("<p>port {}</p>", site.port())), "{reply}");
        assert_eq!(site.asked("/a?x=1").await.header("host"), Some("localhost"));
        assert_eq!(site.hits("/a"), 0);
    }
}
