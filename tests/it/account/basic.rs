//! A server that asks for HTTP Basic credentials, which come from the vault or stand in the address.

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;

use webrain_testkit::packages::python;

use super::set_entry;
use crate::support::{Home, Server, Site, assert_has, assert_lacks};

const APP: &str =
    "<div id=root></div><script>fetch('stock').then(async got => root.innerHTML = await got.text())</script>";

async fn guarded() -> Site {
    let check = async |request: Request, next: Next| match request.headers().get("authorization") {
        Some(given) if given == "Basic YW5uOk1hcmtlcjc3" => next.run(request).await,
        _ => (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"stock\"")]).into_response(),
    };
    Site::serve_with(|port| {
        Router::new()
            .route("/", get(Html(APP)))
            .route("/stock", get("<p>Twelve coils of <a href=rope>rope</a> are in the store</p>"))
            .route("/robots.txt", get(format!("Sitemap: http://127.0.0.1:{port}/map")))
            .route("/map", get(format!("<urlset><url><loc>http://127.0.0.1:{port}/</loc></url></urlset>")))
            .route("/away", get(Redirect::to(&format!("http://localhost:{port}/stock"))))
            .layer(from_fn(check))
            .route("/open", get(Redirect::to(&format!("http://localhost:{port}/stock"))))
    })
    .await
}

#[tokio::test]
async fn credentials_in_an_address_sign_the_session_in_and_show_nowhere() {
    let (site, server) = (guarded().await, Server::start().await);
    let signed = |credentials: &str| site.url("/").replace("//", &format!("//{credentials}@"));
    for url in [site.url("/"), signed("bob:wrong")] {
        assert_has(&server.ok(&format!("navigate {url}")).await, "HTTP Basic credentials");
    }
    let url = signed("ann:Marker77");
    for (step, words) in [
        (format!("navigate {url}"), "Twelve coils"),
        ("clean".to_owned(), "/rope"),
        (format!("fetch {url}"), "Twelve coils"),
        (format!("spider {url} --max-pages 1"), "Twelve coils"),
        (format!("sitemap {url}"), "/map"),
        (format!("batch screenshot {url}"), ".png"),
        (format!("validate_urls {url}"), r#""alive":1"#),
        (format!("download {url}stock {}", site.url("/map")), r#""failed":0"#),
        ("network".to_owned(), "/stock"),
        ("history".to_owned(), "navigate"),
    ] {
        let reply = server.ok(&step).await;
        assert_has(&reply, words);
        assert_lacks(&reply, "Marker77");
    }
    assert_has(&server.fails(&format!("fetch {}", site.other_url("/stock"))).await, "HTTP 401");
    assert_has(&server.fails(&format!("navigate {}", signed("bob:other"))).await, "signed in there as \"ann\"");
}

#[tokio::test]
async fn login_answers_from_the_vault_and_only_at_the_entrys_origins() {
    let (site, server) = (guarded().await, Server::start().await);
    let given = || site.requests().iter().filter(|seen| seen.header("authorization").is_some()).count();
    set_entry(&server.home, &site.url("/open"), "", "Marker77").await;
    assert_has(&server.fails("login shop main").await, "--origin");
    assert_eq!(given(), 0);

    set_entry(&server.home, &site.url("/"), "", "50% wrong").await;
    assert_has(&server.fails("login shop main").await, "refused");
    server.ok(&format!("navigate {}", site.url("/"))).await;
    assert_eq!(given(), 1);

    set_entry(&server.home, &site.url("/"), "", "Marker77").await;
    assert_has(&server.ok("login shop main").await, "signed in as ann");
    assert_has(&server.ok("login shop main").await, "already signed in");
    assert_has(&server.ok(&format!("fetch {}", site.url("/stock"))).await, "Twelve coils");
    assert_lacks(&(server.ok("eval location.href").await + &server.ok("history").await), "ann:");
}

#[tokio::test]
async fn no_engine_sends_credentials_to_another_origin() {
    let site = guarded().await;
    let signed = |path| site.url(path).replace("//", "//ann:Marker77@");
    for engine in ["chrome", "lightpanda"] {
        let server =
            Home::new().env("WEBRAIN_LIGHTPANDA", python("lightpanda")).mcp(&format!("--engine {engine}")).await;
        let reply = server.ok(&format!("navigate {}", signed("/"))).await;
        assert_has(&reply, "Twelve coils");
        assert_lacks(&(reply + &server.ok("network").await + &server.ok("clean").await), "Marker77");
        for path in ["/open", "/away"] {
            assert_has(&server.ok(&format!("navigate {}", signed(path))).await, "status: 401");
        }
    }
    let mut elsewhere = site.requests();
    elsewhere.retain(|seen| seen.header("host").is_some_and(|host| host.starts_with("localhost")));
    assert!(
        elsewhere.len() >= 4 && elsewhere.iter().all(|seen| seen.header("authorization").is_none()),
        "{elsewhere:?}"
    );
}
