use serde_json::json;

use super::app::{App, FORM};
use super::{PASSWORD, assert_no_secret_on_disk, set_entry};
use crate::support::{Home, Server, Site, assert_has, assert_lacks};

const STORES: &str = r#"<script>
    const open = () => new Promise((done) => {
      const request = indexedDB.open('app', 3);
      request.onupgradeneeded = () => request.result.createObjectStore('tokens').createIndex('by', 'at');
      request.onsuccess = () => done(request.result.transaction('tokens', 'readwrite').objectStore('tokens'));
    });
    const result = (request) => new Promise((done) => request.onsuccess = () => done(request.result));
    async function keep() {
      localStorage.token = 'local-token';
      await result((await open()).put({at: new Date(5), key: new Uint8Array([1, 2]), list: [new Map([['a', NaN]])]}, ['k', 1]));
    }
    async function kept() {
      const found = await result((await open()).index('by').get(new Date(5)));
      return [localStorage.token, found?.at.getTime(), found?.key[1], found?.list[0].get('a')].join();
    }</script>"#;

async fn assert_signed_in(server: &Server, app: &App, session: &str) {
    assert_has(&server.ok(&format!("navigate {} {session}", app.site.url("/home"))).await, "Your orders");
    server.ok(&format!("navigate {} {session}", app.site.url("/stores"))).await;
    assert_has(&server.ok(&format!("eval kept() {session}")).await, "local-token,5,2,NaN");
}

#[tokio::test]
async fn a_sign_in_comes_back_after_a_restart_from_a_profile_and_from_a_saved_state() {
    const PROFILE: &str = "--session-id shop:main";
    let (home, app) = (Home::new(), App::serve(&[("/", FORM), ("/stores", STORES)]).await);
    set_entry(&home, &app.site.url("/"), "", PASSWORD).await;
    let mut first = home.mcp("").await;
    assert_has(&first.fails("save_state shop main").await, "no cookies or storage");
    first.ok("launch shop main --headless").await;
    assert_eq!(first.json("login shop main").await["session_id"], "shop:main");
    first.ok(&format!("navigate {} {PROFILE}", app.site.url("/stores"))).await;
    first.ok(&format!("eval keep() {PROFILE}")).await;
    let requests = app.site.requests().len();
    assert_eq!(first.json("save_state shop main").await["origins"][0]["indexed_db"], 1);
    assert!(app.site.requests()[requests..].iter().all(|seen| seen.path == "/favicon.ico"));
    first.close().await;
    assert_lacks(&home.read("../state/vault/states/shop~main~state"), "local-token");

    let second = home.mcp("").await;
    second.ok("restore_state shop main").await;
    assert_signed_in(&second, &app, "").await;
    second.ok("launch shop main --headless").await;
    assert_signed_in(&second, &app, PROFILE).await;
    assert_eq!(second.ok(&format!("tab list {PROFILE}")).await.matches("http://").count(), 1);
    second.ok("close_launch shop main").await;
    assert_has(&second.fails("close_launch shop main").await, "is not open");
    assert_has(&second.fails("launch ../shop main").await, "not a usable service name");
    assert_no_secret_on_disk(&home.state());
}

#[tokio::test]
async fn a_profile_opened_at_a_terminal_is_joined_by_a_running_server() {
    let (home, app) = (Home::new(), App::serve(&[("/", FORM)]).await);
    set_entry(&home, &app.site.url("/"), "", PASSWORD).await;
    let server = home.mcp("").await;
    assert_eq!(home.run("launch shop main --headless").await.json()["joined"], false);
    assert_eq!(home.run("login shop main").await.json()["logged_in"], true);

    assert_has(&server.ok("snapshot --session-id Shop:Main").await, "Your orders");
    assert_has(&server.ok("run 'snapshot --session-id shop:main'").await, "Your orders");
    assert_eq!(server.json("launch shop main").await["joined"], true);
    // The process that has the profile open applies the caller's file policy.
    assert_has(
        &server.fails("screenshot --session-id shop:main --output ../out.png").await,
        "outside the allowed folders",
    );
    server.ok("close_launch shop main").await;
    assert_eq!(server.json("launch shop main --headless").await["joined"], false);
    assert_has(
        &home.run(&format!("navigate {} --session-id shop:main", app.site.url("/home"))).await.ok(),
        "Your orders",
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_profile_opens_again_after_its_holder_and_browser_were_killed() {
    use crate::support::processes::{descendants, ended, signal};
    let mut first = Server::start().await;
    first.ok("launch shop main --headless").await;
    let browser = descendants(first.pid());
    signal(browser[0], "KILL");
    signal(first.pid(), "KILL");
    first.wait().await;
    ended(&browser).await;
    assert!(first.home.state().join("profiles/shop~main~/SingletonLock").is_symlink());
    assert_eq!(first.home.mcp("").await.json("launch shop main --headless").await["joined"], false);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn another_holder_of_a_profile_is_named() {
    let server = Server::start().await;
    let folder = server.home.state().join("profiles/shop~main~");
    std::fs::create_dir_all(&folder).unwrap();
    // What a running Chrome leaves in its profile.
    let _listening = std::os::unix::net::UnixListener::bind(server.home.path("socket")).unwrap();
    std::os::unix::fs::symlink(server.home.path("socket"), folder.join("SingletonSocket")).unwrap();
    std::os::unix::fs::symlink(format!("host-{}", std::process::id()), folder.join("SingletonLock")).unwrap();
    assert_has(
        &server.fails("launch shop main --headless").await,
        &format!("(process {} on host)", std::process::id()),
    );
}

#[tokio::test]
async fn cookies_move_through_private_files_and_never_through_replies() {
    let (server, site) = (Server::start().await, Site::page("<p>Hello").await);
    let cookies = json!([{"name": "sid", "value": "cookie-value", "url": site.url("/"), "httpOnly": true},
        {"name": "old", "value": "1", "domain": "127.0.0.1", "expires": 1000},
        {"name": "bad", "value": "a;b", "domain": "127.0.0.1"}]);
    let set = server.call("setcookies", json!({"cookies": cookies})).await.json();
    assert_eq!(
        (&set["cookies"], &set["expired_or_invalid"]),
        (&json!(1), &json!(["old of 127.0.0.1", "bad of 127.0.0.1"]))
    );
    server.ok(&format!("navigate {}", site.url("/"))).await;
    server.ok("eval localStorage.a=`kept`").await;
    let listed = server.ok("cookies").await;
    assert_has(&listed, "sid");
    assert_lacks(&listed, "cookie-value");

    for (number, (file, flags)) in [("a.json", ""), ("b.txt", ""), ("c.json", "--format playwright")].iter().enumerate()
    {
        assert_lacks(&server.ok(&format!("cookies --output {file} {flags}")).await, "cookie-value");
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&server.home.path(file).metadata().unwrap()) & 0o777, 0o600);
        assert_has(&server.fails(&format!("navigate ./{file}")).await, "only setcookies reads it");
        let session = format!("--session-id s{number}");
        server.ok(&format!("open_session {session}")).await;
        server.ok(&format!("setcookies {file} {session}")).await;
        server.ok(&format!("navigate {} {session}", site.url(&format!("/?{number}")))).await;
        assert_eq!(site.asked(&format!("/?{number}")).await.header("cookie"), Some("sid=cookie-value"));
    }
    assert_has(&server.ok("eval localStorage.a --session-id s2").await, "kept");
    assert_has(&server.fails("cookies --output a.json").await, "overwrite");
}
