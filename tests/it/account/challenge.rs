use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Home, Server, Site, assert_has, assert_lacks};

/// A challenge whose clearance, like Cloudflare's, holds only for the user agent that earned it. `earn` says when.
async fn guarded(earn: &str) -> Site {
    let check = format!(
        "<title>Just a moment...</title><p id=challenge-running>Checking your browser</p><script>
        const pass = () => {{ document.cookie = 'clearance=' + btoa(navigator.userAgent); location.reload() }}; {earn}</script>"
    );
    let page = async move |headers: HeaderMap| {
        let agent = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, &headers[header::USER_AGENT]);
        match headers.get(header::COOKIE).is_some_and(|cookie| cookie.to_str().unwrap().contains(&agent)) {
            true => Html(format!("<article><h1>The article</h1><p>{}</article>", "Words of it. ".repeat(90)))
                .into_response(),
            false => (StatusCode::FORBIDDEN, Html(check)).into_response(),
        }
    };
    Site::serve(Router::new().route("/", get(page))).await
}

#[tokio::test]
async fn a_challenge_that_clears_by_itself_is_awaited_and_fetch_then_works() {
    let server = Home::new().env("DISPLAY", "").env("WAYLAND_DISPLAY", "").mcp("").await;
    let site =
        guarded("if (!navigator.webdriver && !/Headless/.test(navigator.userAgent)) setTimeout(pass, 2500)").await;
    let answer = server.json(&format!("solve_challenge {}", site.url("/"))).await;
    assert!(answer["challenge_cleared"] == true && answer["waiting_for_human"] == false, "{answer}");
    assert_has(&server.ok(&format!("fetch {} --render never", site.url("/"))).await, "The article");

    if cfg!(target_os = "linux") {
        let stuck = guarded("").await;
        let answer = server.json(&format!("solve_challenge {} --timeout-ms 200", stuck.other_url("/"))).await;
        assert!(answer["challenge_cleared"] == false && answer["waiting_for_human"] == true, "{answer}");
        assert_has(answer["message"].as_str().unwrap(), "no display");
        assert_has(answer["message"].as_str().unwrap(), answer["watch_url"].as_str().unwrap());
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_challenge_that_needs_a_person_opens_a_window_and_keeps_its_cookies() {
    let (screen, home) = crate::support::screen::Screen::for_home(Home::new()).await;
    let mut server = home.mcp("").await;
    // Stands in for the person: it passes only on that screen, and only with the session's cookie.
    let site = guarded("if (screen.width === 1400 && document.cookie.includes('seen')) setTimeout(pass, 1500); document.cookie = 'seen=1'").await;
    let first = server.json(&format!("solve_challenge {} --timeout-ms 100", site.url("/"))).await;
    assert_has(first["message"].as_str().unwrap(), "a window has opened");
    assert_eq!(server.json("solve_challenge --timeout-ms 20000").await["challenge_cleared"], true);
    assert_has(&server.ok("snapshot").await, "The article");
    server.close().await;
    screen.close().await;
}

#[tokio::test]
async fn pages_frames_and_workers_all_see_an_ordinary_browser() {
    let tell = "const tell = async () => {
        const hints = await navigator.userAgentData.getHighEntropyValues(['fullVersionList']);
        const sent = await (await fetch('/agent')).text();
        return {agent: navigator.userAgent, sent, driven: !!navigator.webdriver, languages: navigator.languages,
          brands: hints.brands, full: hints.fullVersionList};
      };";
    let worker = format!(
        "{tell} onmessage = (event) => tell().then((told) => event.ports[0].postMessage(told));
        onconnect = (event) => event.ports[0].onmessage = onmessage"
    );
    let page = format!(
        "<script>{worker}
        const ask = (to, ...origin) => new Promise((done) => {{
          const {{port1, port2}} = new MessageChannel();
          port1.onmessage = (event) => done(event.data);
          to.postMessage(0, ...origin, [port2]);
        }});
        async function everywhere() {{
          const frame = Object.assign(document.createElement('iframe'), {{src: 'http://localhost:' + location.port}});
          await new Promise((done) => {{ frame.onload = done; document.body.append(frame) }});
          navigator.serviceWorker.register('w.js');
          return Promise.all([tell(), ask(frame.contentWindow, '*'), ask(new Worker('w.js')),
            ask(new SharedWorker('w.js').port), ask((await navigator.serviceWorker.ready).active)]);
        }}</script><p>Hello"
    );
    let router = Router::new()
        .route("/", get(async || Html(page)))
        .route("/w.js", get(async || ([(header::CONTENT_TYPE, "text/javascript")], worker)))
        .route("/agent", get(async |headers: HeaderMap| headers[header::USER_AGENT].to_str().unwrap().to_owned()));
    let (server, site) = (Server::start().await, Site::serve(router).await);
    server.ok(&format!("navigate {}", site.url("/"))).await;
    let told: Vec<Value> = serde_json::from_value(server.json("eval everywhere()").await).unwrap();
    assert!(told.len() == 5 && told.iter().all(|each| *each == told[0]), "{told:#?}");
    assert_lacks(&told[0].to_string(), "Headless");
    assert_eq!((&told[0]["driven"], &told[0]["sent"]), (&json!(false), &told[0]["agent"]));
    let chromium = told[0]["full"].as_array().unwrap().iter().find(|brand| brand["brand"] == "Chromium").unwrap();
    let major = chromium["version"].as_str().unwrap().split('.').next().unwrap();
    assert_has(told[0]["agent"].as_str().unwrap(), &format!(" Chrome/{major}."));
    assert_eq!(server.ok("eval 'screen.width >= outerWidth && screen.height >= outerHeight'").await, "true");
}

/// A site that gives `check` with this status and header until its script has set a cookie.
async fn behind_script(status: u16, declared: (&'static str, &'static str), check: &str) -> Site {
    let check = format!("{check}<script>const pass = () => document.cookie = 'ok' + location.port + '=1'</script>");
    Site::serve_with(|port| {
        let page = async move |headers: HeaderMap| match headers
            .get(header::COOKIE)
            .is_some_and(|it| it.to_str().unwrap().contains(&format!("ok{port}")))
        {
            true => Html(format!("<h1>The article</h1><p>{}", "Words of it. ".repeat(90))).into_response(),
            false => (StatusCode::from_u16(status).unwrap(), [declared], Html(check)).into_response(),
        };
        let hop = "<script>setTimeout(() => location = '/', 1500)</script>";
        Router::new().route("/", get(page)).route("/hop", get(Html(hop)))
    })
    .await
}

#[tokio::test]
async fn checks_by_script_are_waited_out_until_the_page_behind_has_come() {
    let server = Home::new().env("DISPLAY", "").env("WAYLAND_DISPLAY", "").mcp("").await;
    let anubis = format!(
        "<script id=anubis_challenge type=application/json>{{}}</script>{}",
        "<p>Why this is here.".repeat(400)
    );
    let then = |done: &str| format!("<script>setTimeout(() => {{ {done} }}, 1500)</script>");
    let (plain, reload) = (("x-plain", "1"), then("pass(); location.reload()"));
    let akamai = |done| format!("<body><div id=sec-if-cpt-container>Wait</div>{}", then(done));
    for (tool, status, declared, check) in [
        ("fetch", 202, ("x-amzn-waf-action", "challenge"), reload.clone()),
        ("navigate", 200, plain, format!("{anubis}{reload}")),
        ("solve_challenge", 429, ("x-vercel-mitigated", "challenge"), then("pass(); location = '/hop'")),
        ("solve_challenge", 200, plain, akamai("pass(); document.body.innerHTML = 'Done'")),
    ] {
        let site = behind_script(status, declared, &check).await;
        let mut said = server.ok(&format!("{tool} {}", site.url("/"))).await;
        if tool == "solve_challenge" {
            assert_has(&said, r#""challenge_cleared":true"#);
            said = server.ok("snapshot").await;
        }
        assert_has(&said, "The article");
    }
    if cfg!(target_os = "linux") {
        let stuck = behind_script(200, plain, &anubis).await;
        let answer = server.json(&format!("solve_challenge {} --timeout-ms 200", stuck.url("/"))).await;
        assert_eq!(answer["challenge_cleared"], false, "{answer}");
    }
}
