//! The site that the fixtures were recorded on.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, Response, header};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use webrain_testkit::Site;
use webrain_vault::{ExposeSecret, Seed};

pub use crate::account::{PASSWORD, SEED};

pub const PAGES: usize = 4;
pub const PAGES_BEFORE_STALL: usize = 2;
pub const BYTES_BEFORE_CUT: usize = 100;

const SIGN_IN: &str = "<form method=post action=/in><input name=user placeholder=Username><input name=pass type=password><button>Sign in</button></form>";
const CODE: &str = "<form method=post action=/code><input name=code autocomplete=one-time-code aria-label=Code><button>Verify</button></form>";
const REFUSAL: &str = "<p role=alert>That is not right";
const STORES: &str = "<p>Stores<script>
    const result = (request) => new Promise((done) => request.onsuccess = () => done(request.result));
    async function tokens() {
      const request = indexedDB.open('app', 3);
      request.onupgradeneeded = () => request.result.createObjectStore('tokens').createIndex('by', 'at');
      return (await result(request)).transaction('tokens', 'readwrite').objectStore('tokens');
    }
    async function store() {
      localStorage.token = 'local-token';
      await result((await tokens()).put({at: new Date(5), key: new Uint8Array([1, 2]), map: new Map([['a', 'b']])}, ['k', 1]));
    }
    async function stored() {
      const found = await result((await tokens()).index('by').get(new Date(5)));
      return [document.cookie, localStorage.token, found.at.getTime(), found.key[1], found.map.get('a')];
    }</script>";
const TILES: &str = "<!doctype html><title>Harbour</title><style>body, p { margin: 0; line-height: 100px }</style>
    <p>Winter berth 480<p>The café's e-mail costs 1.50<p>東京の天気は晴れです";
const ORDER: &str = "<form action=/done><input name=who aria-label='Full name'>
    <select name=to aria-label=Country><option>Norway<option>Portugal</select>
    <table><tr><td>Rope<td><input type=checkbox name=rope aria-label=Add><tr><td>Tar<td><input type=checkbox name=tar aria-label=Add></table>
    <input type=hidden name=count value=0><button type=button onclick='count.value++'>More</button><button>Order</button></form>";

type Fields = Form<HashMap<String, String>>;

/// While `is_recording`, the crawl stalls and the download is cut off, so that both are left unfinished.
pub async fn serve(is_recording: bool) -> Site {
    let router = Router::new()
        .route("/", get(Html(SIGN_IN)))
        .route("/in", post(check_password))
        .route("/code", post(check_code))
        .route("/stores", get(Html(STORES)))
        .route("/tiles", get(Html(TILES)))
        .route("/order", get(Html(ORDER)))
        .route("/done", get(Html("<h1>Thank you</h1>")))
        .route("/v1/embeddings", post(async |Json(body): Json<Value>| Json(embeddings(&body["input"]))))
        .route("/p/{number}", get(move |Path(number)| page(number, is_recording)))
        .route("/file.bin", get(move |headers| download(headers, is_recording)));
    Site::serve(router).await
}

async fn check_password(Form(fields): Fields) -> Html<&'static str> {
    Html(if fields["user"] == "Zoë" && fields["pass"] == PASSWORD { CODE } else { REFUSAL })
}

async fn check_code(Form(fields): Fields) -> Response<Body> {
    let code = |age| Seed::parse(SEED).unwrap().code_at(SystemTime::now() - Duration::from_secs(age));
    if ![0, 30].into_iter().any(|age| fields["code"] == code(age).expose_secret()) {
        return Html(REFUSAL).into_response();
    }
    let cookie = [(header::SET_COOKIE, "sid=signed-in; Path=/; HttpOnly")];
    (cookie, Html("<h1>Your orders</h1><a href=/logout>Sign out</a>")).into_response()
}

/// Texts about berths point one way, and all others another.
pub fn embeddings(inputs: &Value) -> Value {
    let vector = |text: &Value| json!({"embedding": if text.to_string().contains("berth") { [1, 0] } else { [0, 1] }});
    json!({"data": inputs.as_array().unwrap().iter().map(vector).collect::<Value>()})
}

async fn page(number: usize, is_recording: bool) -> Html<String> {
    if is_recording && number >= PAGES_BEFORE_STALL {
        std::future::pending::<()>().await;
    }
    let next = (number + 1) % PAGES;
    Html(format!("<title>Page {number}</title><main><p>Blåbær number {number}.</p></main><a href=/p/{next}>On</a>"))
}

pub fn file() -> Vec<u8> {
    (0..=255).collect()
}

async fn download(headers: HeaderMap, is_recording: bool) -> Response<Body> {
    let (file, mut start) = (file(), 0);
    let mut response = Response::builder().header(header::ETAG, "\"1\"");
    if let Some(range) = headers.get(header::RANGE) {
        start = range.to_str().unwrap().trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap();
        let range = format!("bytes {start}-{}/{}", file.len() - 1, file.len());
        response = response.status(206).header(header::CONTENT_RANGE, range);
    }
    let end = if is_recording { BYTES_BEFORE_CUT } else { file.len() };
    // Yielding lets the bytes out before a body that is too short drops the connection.
    let body = stream::iter([file[start..end].to_vec(), Vec::new()]).then(async |bytes| {
        tokio::task::yield_now().await;
        std::io::Result::Ok(bytes)
    });
    response.header(header::CONTENT_LENGTH, file.len() - start).body(Body::from_stream(body)).unwrap()
}
