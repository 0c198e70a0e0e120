//! A site with accounts, whose forms the tests write.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::extract::Query;
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};
use webrain_vault::{ExposeSecret, Seed};

use super::{PASSWORD, SEED};
use crate::support::Site;

pub const FORM: &str = r#"<form method=post action="/check?want=user,password&next=/home">
    <input name=u placeholder=Username><input name=p type=password><button>Sign in</button></form>"#;

/// `/check?want=user,password,code&next=PATH` checks what was posted under any names and goes on to `next`, or back to
/// `/?wrong`. Going on to `/home` or `/bare` signs in. `/start` passes those who are signed in on to `/bare`.
pub struct App {
    pub site: Site,
    posts: Arc<Mutex<Vec<String>>>,
}

impl App {
    pub async fn serve(pages: &[(&str, &str)]) -> Self {
        let posts = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&posts);
        let site = Site::serve_with(|port| {
            let check = async move |Query(query): Query<HashMap<String, String>>, body: String| {
                seen.lock().unwrap().push(body.clone());
                if !query["want"].split(',').all(|wanted| holds(&body, wanted)) {
                    return ([(header::SET_COOKIE, "tried=1")], Redirect::to("/?wrong")).into_response();
                }
                let stage = if matches!(&*query["next"], "/home" | "/bare") { "in" } else { "half" };
                let cookie = format!("k{port}={stage}-cookie-value; Path=/; HttpOnly");
                ([(header::SET_COOKIE, cookie)], Redirect::to(&query["next"])).into_response()
            };
            let inside = move |page: &'static str| {
                get(async move |headers: HeaderMap| {
                    let cookies = headers.get(header::COOKIE).map_or("", |cookies| cookies.to_str().unwrap());
                    if cookies.contains(&format!("k{port}=in")) {
                        Html(page).into_response()
                    } else {
                        Redirect::to("/").into_response()
                    }
                })
            };
            let router = Router::new()
                .route("/check", post(check))
                .route(
                    "/home",
                    inside("<h1>Your orders</h1><input placeholder='Promo code'><a href=/logout>Sign out</a>"),
                )
                .route("/bare", inside("<h1>Karibu</h1>"))
                .route("/start", inside("<script>location = '/bare'</script>"));
            pages.iter().fold(router, |router, (path, page)| {
                let page = page.replace("{port}", &port.to_string());
                router.route(
                    path,
                    get(async move |Query(query): Query<HashMap<String, String>>| {
                        let alert =
                            if query.contains_key("wrong") { "<p role=alert>That is not right</p>" } else { "" };
                        Html(format!("<!doctype html>{alert}{page}"))
                    }),
                )
            })
        });
        Self { site: site.await, posts }
    }

    pub fn posts(&self) -> usize {
        self.posts.lock().unwrap().len()
    }
}

fn holds(body: &str, wanted: &str) -> bool {
    let values: Vec<_> = url::form_urlencoded::parse(body.as_bytes()).map(|(_, value)| value.into_owned()).collect();
    let code = |age| Seed::parse(SEED).unwrap().code_at(SystemTime::now() - Duration::from_secs(age));
    match wanted {
        "user" => values.contains(&"ann".into()),
        "password" => values.contains(&PASSWORD.into()),
        _ => [0, 30].into_iter().any(|age| values.concat().contains(code(age).expose_secret())),
    }
}
