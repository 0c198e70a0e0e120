//! The client, against servers on loopback.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body as Stream;
use axum::response::Redirect;
use axum::routing::get;
use futures_util::{StreamExt, stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use webrain_net::retry::RetryCause;
use webrain_net::{Client, Error, Jar, Method, Options, Request, parse_address, parse_headers};
use webrain_policy::{AddressPolicy, Source};
use webrain_testkit::Site;

fn client() -> Client {
    Client::new(Options::default()).unwrap()
}

fn request(address: &str) -> Request {
    Request::get(parse_address(address).unwrap(), Source::Caller)
}

async fn redirecting_to(target: String) -> Site {
    Site::serve(Router::new().route("/", get(async move || Redirect::to(&target)))).await
}

#[tokio::test]
async fn credentials_do_not_follow_a_redirect_to_another_site() {
    let other = Site::page("there").await;
    let site = redirecting_to(other.other_url("/")).await;
    let mut request = request(&site.url("/"));
    request.headers = parse_headers(&["Authorization: Bearer marker", "X-Api-Key: marker"]).unwrap();
    let jar = Arc::new(Jar::default());
    jar.add(&request.url, "id=marker");
    assert_eq!(client().with_cookies(jar).send(request).await.unwrap().status, 200);
    assert_eq!(format!("{:?}", site.requests()[0].headers).matches("marker").count(), 3);
    assert!(!format!("{:?}", other.requests()[0].headers).contains("marker"));
}

#[tokio::test]
async fn a_redirect_out_of_the_allowed_domains_is_never_requested() {
    let other = Site::page("there").await;
    let site = redirecting_to(other.other_url("/")).await;
    let policy = AddressPolicy { allow_domains: vec!["127.0.0.1".into()], ..Default::default() };
    let confined = Client::new(Options { policy, ..Default::default() }).unwrap();
    assert!(matches!(confined.send(request(&site.url("/"))).await, Err(Error::Refused(_))));
    assert_eq!((site.requests().len(), other.requests().len()), (1, 0));
}

#[tokio::test]
async fn a_redirect_cannot_lead_to_a_file() {
    let site = redirecting_to("file:///marker.txt".into()).await;
    assert!(matches!(client().send(request(&site.url("/"))).await, Err(Error::Refused(_))));
}

#[tokio::test]
async fn a_redirect_loop_ends_with_its_name() {
    let site = redirecting_to("/".into()).await;
    assert!(matches!(client().send(request(&site.url("/"))).await, Err(Error::Redirects(_))));
    assert_eq!(site.requests().len(), 21);
}

#[tokio::test]
async fn bombs_endless_bodies_and_stalls_are_cut_off() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&vec![b' '; 4 << 20]).unwrap();
    let bomb = gzip.finish().unwrap();
    // 20 MB of spaces.
    let brotli =
        b"\xcb\xff\xff\x3f\xf8\x25\x40\xe2\xb1\x40\x20\xf7\xfe\x8f\xff\xff\x7f\xf0\x4b\x00\xc4\x61\x11\x80\xee\xfd\
        \x5f\xfe\xff\xff\xe0\x97\x00\x88\xc3\x02\x00\xdd\xfb\x1f";
    // A frame's head, and blocks that each repeat a space 128 K times.
    let zstd = [b"\x28\xb5\x2f\xfd\x00\x38".to_vec(), b"\x02\x00\x10 ".repeat(159), b"\x03\x00\x10 ".to_vec()].concat();
    let piece = || Ok::<_, std::io::Error>(vec![b'x'; 16 << 10]);
    let router = Router::new()
        .route("/gzip", get(async move || ([("content-encoding", "gzip")], bomb)))
        .route("/brotli", get(async move || ([("content-encoding", "br")], &brotli[..])))
        .route("/zstd", get(async move || ([("content-encoding", "zstd")], zstd)))
        .route("/endless", get(async move || Stream::from_stream(stream::repeat_with(piece))))
        .route("/stall", get(async move || Stream::from_stream(stream::iter([piece()]).chain(stream::pending()))));
    let site = Site::serve(router).await;
    let read = async |path: &str, timeout| {
        let mut request = request(&site.url(path));
        request.max_bytes = 1 << 20;
        request.timeout = timeout;
        client().send(request).await?.bytes().await
    };
    for path in ["/gzip", "/brotli", "/zstd", "/endless"] {
        assert!(matches!(read(path, None).await, Err(Error::TooLarge(_))), "{path}");
    }
    assert!(matches!(read("/stall", Some(Duration::from_millis(100))).await, Err(Error::Timeout { .. })));
}

#[tokio::test]
async fn a_proxy_carries_the_request() {
    let (proxy, site) = (Site::page("proxied").await, Site::page("direct").await);
    let client = Client::new(Options { proxy: Some(proxy.url("")), ..Default::default() }).unwrap();
    assert_eq!(client.send(request(&site.url("/"))).await.unwrap().bytes().await.unwrap(), "proxied");
}

/// Takes one connection and sends each of `answers` after a read. Gives its port, and then all that it read.
async fn scripted(answers: Vec<Vec<u8>>) -> (u16, tokio::task::JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let serve = async move {
        let (mut stream, mut received) = (listener.accept().await.unwrap().0, Vec::with_capacity(4096));
        for answer in answers {
            stream.read_buf(&mut received).await.unwrap();
            stream.write_all(&answer).await.unwrap();
        }
        String::from_utf8_lossy(&received).into_owned()
    };
    (port, tokio::spawn(serve))
}

#[tokio::test]
async fn malformed_headers_that_browsers_accept_are_accepted() {
    let many = "Link: </a>\r\n".repeat(300);
    let answer = format!("HTTP/1.1 200 OK\r\n{many}A: 1\r\n 2\r\nB : 3\r\nnot a header\r\nContent-Length: 2\r\n\r\nok");
    let (port, received) = scripted(vec![answer.into()]).await;
    assert_eq!(client().send(request(&format!("127.0.0.1:{port}"))).await.unwrap().bytes().await.unwrap(), "ok");
    assert!(!received.await.unwrap().contains("deflate"));
}

#[tokio::test]
async fn a_post_states_its_true_length() {
    let site = Site::serve(Router::new().route("/", axum::routing::post(async |body: String| body))).await;
    for body in [None, Some("a=12345")] {
        let mut post = request(&site.url("/"));
        post.method = Method::POST;
        post.body = body.map(Into::into);
        post.headers = parse_headers(body.map(|_| "Content-Length: 3").as_slice()).unwrap();
        assert_eq!(client().send(post).await.unwrap().bytes().await.unwrap(), body.unwrap_or_default());
    }
    assert_eq!(site.requests()[0].header("content-length"), Some("0"));
}

#[tokio::test]
async fn a_socks_proxy_is_given_the_name_and_is_named_when_it_fails() {
    let site = Site::page("direct").await;
    let through = async |answers: &[&[u8]]| {
        let (port, received) = scripted(answers.iter().map(|answer| answer.to_vec()).collect()).await;
        let options = Options { proxy: Some(format!("socks5://127.0.0.1:{port}")), ..Default::default() };
        (Client::new(options).unwrap().send(request(&site.other_url("/"))).await, received.await.unwrap())
    };
    let (answer, received) = through(&[b"\x05\0", b"\x05\0\0\x01\0\0\0\0\0\0", b"HTTP/1.1 204 No\r\n\r\n"]).await;
    assert_eq!(answer.unwrap().status, 204);
    assert!(received.contains("\x03\x09localhost"), "{received:?}");
    let error = through(&[b"\x05\xff"]).await.0.unwrap_err().to_string();
    assert!(error.contains("through the proxy"), "{error}");
}

#[tokio::test]
async fn an_address_too_long_for_http_is_not_worth_another_try() {
    let site = Site::page("here").await;
    let error = client().send(request(&site.url(&format!("/{}", "a".repeat(70_000))))).await.unwrap_err();
    assert!(matches!(error, Error::Unsendable(_)) && RetryCause::of_error(&error).is_none(), "{error}");
}

#[tokio::test]
async fn a_language_is_asked_for_unless_the_caller_names_one() {
    let site = Site::page("here").await;
    let mut german = request(&site.url("/"));
    german.headers = parse_headers(&["Accept-Language: de"]).unwrap();
    client().send(request(&site.url("/"))).await.unwrap();
    client().send(german).await.unwrap();
    assert_eq!(site.requests()[0].header("accept-language"), Some("en-US,en;q=0.9"));
    assert_eq!(site.requests()[1].header("accept-language"), Some("de"));
}

#[tokio::test]
async fn a_compressed_body_may_be_empty_or_in_parts_but_not_cut_short() {
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let read = async |body: &[u8]| {
        let (port, _) = scripted(vec![[b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", body].concat()]).await;
        client().send(request(&format!("127.0.0.1:{port}"))).await?.bytes().await
    };
    assert_eq!(read(b"").await.unwrap(), "");
    assert_eq!(read(&[gzip("one, "), gzip("two")].concat()).await.unwrap(), "one, two");
    assert!(matches!(read(&gzip("one, two")[..14]).await, Err(Error::Broken { .. })));
}
