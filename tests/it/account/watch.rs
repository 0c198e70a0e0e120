//! The watch page, opened in a second browser.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;
use webrain_testkit::chromium::{Chromium, eventually};

use super::app::{App, FORM};
use super::{PASSWORD, set_entry};
use crate::support::{Home, Page, assert_has, assert_lacks};

const CODE: &str = "738291";

#[tokio::test]
async fn the_user_types_a_code_that_login_waits_for_and_hands_back() {
    let code_step = r#"<form method=post action="/check?want=user&next=/home"><input type=hidden name=u value=ann>
        <button>Verify</button><input name=otp aria-label="<b>Code</b>" oninput="fetch('/typed?' + value)"
        style="position:fixed;top:40%;left:0;width:100%;height:20%"></form>"#;
    let app = App::serve(&[("/", &FORM.replace("/home", "/code")), ("/code", code_step)]).await;
    let mut server = Home::new().env("WEBRAIN_LOG", "trace").mcp("").await;
    set_entry(&server.home, &app.site.url("/"), "", PASSWORD).await;
    let waiting = server.json("login shop main").await;
    let url = waiting["watch_url"].as_str().unwrap();
    assert_has(waiting["message"].as_str().unwrap(), url);
    assert_eq!(server.ok("watch").await.lines().next(), Some(url));

    let (_browser, mut user) = Chromium::showing(&server.home, url).await;
    user.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false}),
    )
    .await;
    user.until("picture.naturalWidth > 0 && address.textContent.endsWith('/code')").await;
    user.until("request.textContent.includes('<b>Code</b>') && document.body.scrollWidth <= innerWidth").await;
    user.click("#control", 0.5, 0.5).await;
    user.until("control.textContent === 'Hand back'").await;
    user.click("#picture", 0.5, 0.5).await;
    user.type_keys(CODE).await;
    app.site.asked(&format!("/typed?{CODE}")).await;
    assert_has(&server.fails("snapshot").await, "the user has control");
    let (finished, ()) = tokio::join!(server.json("login shop main"), user.click("#control", 0.5, 0.5));
    assert_eq!((&finished["logged_in"], app.posts()), (&json!(true), 2), "{finished}");
    user.until("actions.textContent.includes('login shop main') && request.hidden").await;

    let mut said = String::new();
    for step in ["snapshot", "history", "network", "network --id 1", "console"] {
        said += &server.step(step).await.text();
    }
    server.close().await;
    assert_lacks(&(said + &server.log()), CODE);
    user.until("control.disabled").await;
}

/// The status of a request for `path` at the server of `url`, or nothing if no server is there.
async fn status(url: &Url, line: &str, headers: &str, body: &str) -> Option<String> {
    let mut stream = tokio::net::TcpStream::connect(("127.0.0.1", url.port()?)).await.ok()?;
    let request =
        format!("{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).await.ok()?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.ok()?;
    Some(answer.split(' ').nth(1)?.to_owned())
}

#[tokio::test]
async fn only_the_user_reaches_the_page_and_what_they_type_stays_theirs() {
    let page = Page::serve("<input aria-label=Pin autofocus><input aria-label=Town>").await;
    page.ok("click Pin").await;
    let url: Url = page.ok("watch").await.lines().next().unwrap().parse().unwrap();
    let (path, host) = (url.path(), "Host: localhost:1");
    let typing = r#"[{"kind": "text", "text": "97"}]"#;
    for (line, headers, body, expected) in [
        (format!("GET {path}"), host, "", "200"),
        (format!("GET {}0/", path.trim_end_matches('/')), host, "", "404"),
        (format!("GET {path}"), "Host: other.test", "", "403"),
        (format!("POST {path}take-over"), "Host: localhost:1\r\nOrigin: http://localhost:2", "", "403"),
        (format!("POST {path}input"), host, typing, "409"),
        (format!("POST {path}take-over"), host, "", "200"),
        (format!("POST {path}input"), host, "{", "400"),
        (format!("POST {path}input"), host, typing, "200"),
        (format!("POST {path}hand-back"), host, "", "200"),
    ] {
        assert_eq!(status(&url, &line, headers, body).await.as_deref(), Some(expected), "{line}");
    }
    page.ok("type Town Bergen").await;
    let view = page.says("snapshot", &["Bergen", "filled"]).await;
    assert_lacks(view.split_once("Pin").unwrap().1, "97");

    for tool in ["navigate", "fetch", "fetch_http", "download"] {
        assert_has(&page.step(&format!("{tool} {url}")).await.text(), "only for the user");
    }
    page.open("/").await;
    assert_eq!(page.eval(&format!("fetch('{url}', {{mode: 'no-cors'}}).then(() => 1, () => 0)")).await, 0);
    page.ok("close_session").await;
    eventually("the server to end", async || status(&url, "GET /", host, "").await.is_none().then_some(())).await;
}

#[tokio::test]
async fn what_is_typed_into_an_editor_stays_out_of_views_markup_pictures_and_failed_requests() {
    let html =
        "<style>* { caret-color: transparent }</style><div contenteditable role=document aria-label=Note><p>To</div>
        <textarea aria-label=More></textarea><script>oninput = () => fetch('/gone?keys=a')</script>";
    let page = Page::serve(html).await;
    let url: Url = page.ok("watch").await.lines().next().unwrap().parse().unwrap();
    page.eval("document.querySelector('div').focus()").await;
    let post = async |action: &str, body: &str| {
        let answer = status(&url, &format!("POST {}{action}", url.path()), "Host: localhost:1", body).await;
        assert_eq!(answer.as_deref(), Some("200"), "{action}");
    };
    // Two characters are too few for the redactor, so only their fields keep them private.
    let (text, tab) = (json!({"kind": "text", "text": "ßø"}), json!({"kind": "key", "chord": "Tab"}));
    post("take-over", "").await;
    post("input", &json!([text, tab, text]).to_string()).await;
    eventually("the requests", async || (page.site.hits("/gone?keys=a") >= 2).then_some(())).await;
    post("hand-back", "").await;

    let view = page.ok("snapshot").await;
    assert_eq!(view.matches("private filled").count(), 2, "{view}");
    let said = view + &page.ok("get-html --target div").await + &page.ok("get-html --target More").await;
    for part in ["ß", "keys="] {
        assert_lacks(&(said.clone() + &page.ok("network").await), part);
    }
    let typed = page.step("screenshot").await.images();
    page.eval("document.querySelector('p').textContent = 'abcd'; document.querySelector('textarea').value = 'ef'")
        .await;
    assert!(page.step("screenshot").await.images() == typed, "any text of that length is the same dots");
}
