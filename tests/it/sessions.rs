//! Sessions: isolation, limits, proxies, recovery, and attaching to a browser that is not ours.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse};
use base64::Engine;
use serde_json::json;
#[cfg(unix)]
use tokio::io::{AsyncBufReadExt, BufReader};
use webrain_testkit::packages::python;

use crate::support::processes::{descendants, ended};
#[cfg(unix)]
use crate::support::processes::{eventually, signal};
use crate::support::{Home, Site, assert_has, assert_lacks, assert_snapshot};

#[tokio::test]
async fn parallel_sessions_keep_their_own_cookies_and_tabs() {
    let (server, shop) = (Home::new().mcp("--max-sessions 2").await, Site::shop().await);
    let buy = async |id: &str| {
        assert_eq!(server.json(&format!("open_session {id}")).await["session_id"], id);
        server.ok(&format!("navigate {}?buyer={id} --session-id {id}", shop.url("/"))).await;
        server.ok(&format!("type 'Full name' {id} --session-id {id}")).await;
        let done = server.ok(&format!("run 'click \"Place order\"' --session-id {id}")).await;
        assert_has(&done, &format!("Order: {id}, no, -; cookies: buyer={id}."));
    };
    tokio::join!(buy("ann"), buy("bob"));
    assert_eq!(server.json("list_sessions").await["sessions"][1]["url"], shop.url("/done"));
    let steps = [
        "snapshot",
        "snapshot --session-id cyd",
        "open_session ann",
        "open_session cyd",
        "open_session ../x",
        "open_session --engine firefox",
    ];
    assert_snapshot!(server.transcript(&steps).await, @r#"
    > snapshot
    FAILED: no page is open
    next: navigate to one
    > snapshot --session-id cyd
    FAILED: there is no session "cyd": it was never opened, was closed, or lay idle for N s
    next: leave session_id out, or use open_session
    open_session is not in your list: call run with the step "open-session [SESSION_ID]"
    > open_session ann
    FAILED: the session "ann" is already open
    next: use it, or close_session first
    close_session is not in your list: call run with the step "close-session [SESSION_ID]"
    > open_session cyd
    FAILED: 2 sessions are open, which is the limit
    next: use close_session, or raise --max-sessions
    close_session is not in your list: call run with the step "close-session [SESSION_ID]"
    > open_session ../x
    FAILED: a session cannot be called "../x"
    next: use up to 64 letters, digits, - and _, other than "default"
    > open_session --engine firefox
    FAILED: there is no engine "firefox"; use chrome, headless-shell, lightpanda or obscura
    "#);

    server.ok("close_session ann").await;
    assert_has(&server.fails("close_session ann").await, "there is no session");
    server.ok("open_session ann").await;
    assert_has(&server.ok(&format!("navigate {} --session-id ann", shop.url("/whoami"))).await, "cookies: none");
    assert_has(&server.ok("snapshot --session-id bob").await, "buyer=bob");
}

#[tokio::test]
async fn an_idle_session_expires_with_its_browser_but_not_during_a_call() {
    let (server, site) = (Home::new().mcp("--idle-seconds 1 --engine headless-shell").await, Site::page("").await);
    assert_has(&server.ok(&format!("navigate {}", site.url("/slow/1800"))).await, "Answered after");
    let browser = descendants(server.pid());
    assert!(!browser.is_empty());
    ended(&browser).await;
    assert_eq!(server.json("list_sessions").await["sessions"], json!([]));
    assert_has(&server.fails("snapshot").await, "lay idle");
    assert_has(&server.ok(&format!("navigate {}", site.url("/"))).await, "lay idle");
}

#[tokio::test]
async fn a_session_goes_through_its_own_proxy_with_a_password() {
    let expected = format!("Basic {}", base64::engine::general_purpose::STANDARD.encode("me:p@ss/word"));
    let answer = async move |uri: Uri, headers: HeaderMap| match headers.get("proxy-authorization") {
        Some(given) if *given == expected => Html(format!("<p>the proxy was asked for {uri}")).into_response(),
        _ => (StatusCode::PROXY_AUTHENTICATION_REQUIRED, [("proxy-authenticate", "Basic realm=\"p\"")]).into_response(),
    };
    let (proxy, site) = (Site::serve(Router::new().fallback(answer)).await, Site::page("<p>direct").await);
    let server = Home::new().env("WEBRAIN_LIGHTPANDA", python("lightpanda")).mcp("").await;
    let (address, page) = (format!("127.0.0.1:{}", proxy.port()), site.url("/"));
    for engine in ["chrome", "lightpanda"] {
        let opened =
            server.ok(&format!("open_session {engine} --engine {engine} --proxy me:p%40ss%2Fword@{address}")).await;
        assert_lacks(&opened, "word");
        assert_has(&server.ok(&format!("navigate {page} --session-id {engine}")).await, "the proxy was asked for");
        assert_has(&server.ok(&format!("fetch_http {page} --session-id {engine}")).await, "the proxy was asked for");
    }
    server.ok(&format!("open_session wrong --proxy me:mistaken@{address}")).await;
    assert_has(&server.step(&format!("navigate {page} --session-id wrong")).await.text(), "407");
    assert_eq!(site.hits("/"), 0);
    assert_has(&server.ok(&format!("navigate {page}")).await, "direct");
}

#[cfg(unix)]
#[tokio::test]
async fn after_a_crash_pending_calls_fail_and_the_next_says_what_was_lost() {
    for engine in ["chrome", "lightpanda"] {
        let home = Home::new().env("WEBRAIN_LIGHTPANDA", python("lightpanda"));
        let (server, shop) = (home.mcp(&format!("--engine {engine}")).await, Site::shop().await);
        assert_has(&server.ok(&format!("navigate {}?buyer=ann", shop.url("/"))).await, "[e1]");
        let pending = format!("navigate {}", shop.url("/never"));
        let (failure, ()) = tokio::join!(server.fails(&pending), async {
            shop.asked("/never").await;
            signal(descendants(server.pid())[0], "KILL");
        });
        assert_has(&failure, "the browser has exited");
        assert_has(&server.fails("click 'Place order'").await, "nothing was repeated");
        let fresh = server.ok(&format!("navigate {}", shop.url("/"))).await;
        assert_has(&fresh, "this is a new one");
        assert_lacks(&fresh, "[e1]");
        assert_has(&server.ok(&format!("navigate {}", shop.url("/whoami"))).await, "cookies: none");
        assert_eq!((shop.hits("/never"), shop.hits("/done")), (1, 0));
        assert!(home.state().join("scratch").read_dir().into_iter().flatten().count() <= 1);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_crashed_tab_says_so_and_the_session_keeps_its_cookies() {
    let (server, shop) = (Home::new().mcp("").await, Site::shop().await);
    server.ok(&format!("navigate {}?buyer=ann", shop.url("/"))).await;
    let pending = "eval 'fetch(\"/never\")'".to_owned();
    let (failure, ()) = tokio::join!(server.fails(&pending), async {
        shop.asked("/never").await;
        let line = |pid: &u32| std::fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        for pid in descendants(server.pid()) {
            if line(&pid).contains("--type=renderer") {
                signal(pid, "KILL");
            }
        }
    });
    assert_has(&failure, "crashed");
    assert_has(&server.ok(&format!("navigate {}", shop.url("/whoami"))).await, "buyer=ann");
}

#[cfg(unix)]
#[tokio::test]
async fn in_the_users_browser_we_use_its_cookies_and_close_only_our_own_tab() {
    let (home, shop) = (Home::new(), Site::shop().await);
    let mut served = home.command("chrome --port 0").spawn().unwrap();
    let line = BufReader::new(served.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let socket: url::Url = line.strip_prefix("CDP_URL=").unwrap().parse().unwrap();
    let address = format!("http://127.0.0.1:{}", socket.port().unwrap());
    let http = webrain_testkit::Endpoint::new(&format!("{address}/json/list"), "");
    let tabs = async || {
        let targets: Vec<serde_json::Value> = http.request("GET").send().await.unwrap().json().await.unwrap();
        targets
            .iter()
            .filter(|target| target["type"] == "page")
            .map(|target| target["url"].to_string())
            .collect::<Vec<_>>()
    };

    // One of the user's tabs is stuck, which must not block ours.
    let stuck = webrain_testkit::Endpoint::new(&format!("{address}/json/new?{}", shop.url("/never")), "");
    stuck.request("PUT").send().await.unwrap();
    shop.asked("/never").await;
    let mut first = home.clone().env("CDP_URL", &address).mcp("").await;
    first.ok(&format!("navigate {}?buyer=ann", shop.url("/"))).await;
    assert_eq!(tabs().await.len(), 3);
    assert!(descendants(first.pid()).is_empty());
    first.close().await;
    eventually("our tab is closed", async || tabs().await.len() == 2).await;
    assert_lacks(&tabs().await.concat(), "buyer");

    let second = home.mcp("").await;
    for (id, cookies) in [("profile", "buyer=ann"), ("apart", "cookies: none")] {
        second.ok(&format!("open_session {id} --cdp-url {socket}")).await;
        assert_has(&second.ok(&format!("navigate {} --session-id {id}", shop.url("/whoami"))).await, cookies);
    }
    let browser = descendants(served.id().unwrap());
    served.kill().await.unwrap();
    ended(&browser).await;
    // The first call may start before the connection is seen to close, and then says only that.
    let step = format!("navigate {} --session-id profile", shop.url("/"));
    eventually("the address is tried anew", async || second.fails(&step).await.contains("no browser answers")).await;
}

#[tokio::test]
async fn an_endpoint_without_a_version_page_is_explained() {
    let site = Site::page("").await;
    let server = Home::new().env("CDP_URL", site.url("")).mcp("").await;
    assert_has(&server.fails("navigate about:blank").await, "Chrome 136");
    assert_eq!(server.json("list_sessions").await["sessions"], json!([]));
}
