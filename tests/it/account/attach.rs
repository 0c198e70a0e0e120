//! Working in a browser that the user is running.

use axum::Router;
use axum::http::{HeaderMap, header};
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};
use webrain_testkit::chromium::{Chromium, DevTools, eventually};

use crate::support::{Home, Site, assert_has, assert_lacks};

/// `/desk` sets a cookie, which `/orders` needs.
async fn site() -> Site {
    let desk = "<title>My desk</title><input aria-label=Note><a href=/orders target=_blank>Orders</a>
        <script>fetch('/ready'); onblur = document.onvisibilitychange = () => fetch('/left')</script>";
    let orders = async |headers: HeaderMap| match headers.contains_key(header::COOKIE) {
        true => Html("<h1>Orders</h1><table><tr><th>Item<th>Count<tr><td>Rope<td>12<tr><td>Tar<td>3</table>"),
        false => Html("<h1>Who are you?</h1>"),
    };
    Site::serve_with(|port| {
        let away = format!("<a href=http://localhost:{port}/outside target=_blank>Away</a>");
        Router::new()
            .route("/desk", get(([(header::SET_COOKIE, "sid=mine; HttpOnly")], Html(desk))))
            .route("/orders", get(orders))
            .route("/away", get(Html(away)))
    })
    .await
}

async fn tabs(tools: &mut DevTools) -> Vec<Value> {
    let mut found = tools.call("Target.getTargets", json!({"filter": [{"type": "page"}]})).await;
    serde_json::from_value(found["targetInfos"].take()).unwrap()
}

/// The row of `tab list` for the tab at `url`.
fn id_of(list: &str, url: &str) -> String {
    list.lines().find(|line| line.contains(url)).unwrap_or_else(|| panic!("{list}")).split(' ').next().unwrap().into()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn one_consent_serves_every_command_and_the_users_browser_outlives_them() {
    use tokio::io::{AsyncBufReadExt, BufReader};
    let (site, (screen, home)) = (site().await, crate::support::screen::Screen::for_home(Home::new()).await);
    let switch = json!({"devtools": {"remote_debugging": {"user-enabled": true}}});
    let arguments = ["--window-position=0,0", "--window-size=1200,900", &site.url("/desk")];
    let mut browser = Chromium::start(&home, switch, &arguments).await;
    site.asked("/ready").await;

    let mut first = home.command(&format!("navigate {} --attach browser", site.url("/orders"))).spawn().unwrap();
    let said = BufReader::new(first.stderr.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    assert_has(&said, "choose Allow");
    // "Allow" is the only button in this column, at a height that depends on the fonts. It ignores early clicks.
    let mut heights = (260..380).step_by(20).cycle();
    eventually("the consent", async || {
        let click = format!("mousemove 765 {} click 1 sleep 0.6", heights.next().unwrap());
        home.program("xdotool").args(click.split(' ')).output().await.unwrap();
        (site.hits("/orders") > 0).then_some(())
    })
    .await;
    assert_has(&String::from_utf8(first.wait_with_output().await.unwrap().stdout).unwrap(), "Rope");

    home.run("close-session --attach browser").await.ok();
    for command in ["fetch", "table"] {
        assert_has(&home.run(&format!("--attach browser {command} {}", site.url("/orders"))).await.ok(), "Rope");
    }
    home.run(&format!("download {} --attach browser", site.url("/orders"))).await.ok();
    assert!(site.requests().iter().all(|seen| seen.path != "/orders" || seen.header("cookie") == Some("sid=mine")));
    home.run(&format!("navigate {} --attach browser", site.url("/orders"))).await.ok();
    home.run("screenshot --attach browser").await.ok();
    let by_argument = home.run(&format!("open-session --cdp-url {}", browser.endpoint().unwrap())).await;
    assert_has(&by_argument.fails(1), "--attach");
    assert_has(&home.run("tab list --attach browser").await.ok(), "My desk");

    let mut server = home.mcp("--attach browser").await;
    assert_has(&server.ok(&format!("navigate {}", site.url("/orders"))).await, "Rope");
    server.close().await;

    let stopped = async || (home.run("stop").await.ok().trim() == "stopped").then_some(());
    eventually("the server's session to end with it", stopped).await;
    // Only the user's tab, still in front, answers this key.
    let visits = site.hits("/desk");
    eventually("the user's tab", async || {
        home.program("xdotool").args(["mousemove", "600", "700", "click", "1", "key", "F5"]).output().await.unwrap();
        (site.hits("/desk") > visits).then_some(())
    })
    .await;
    assert!(browser.is_running());
    drop(browser);
    screen.close().await;
}

#[tokio::test]
async fn only_an_adopted_tab_is_touched_and_only_visited_origins_give_their_cookies() {
    let (site, home) = (site().await, Home::new());
    let (browser, mut user) = Chromium::showing(&home, &site.other_url("/desk?bank")).await;
    user.until("document.title === 'My desk'").await;
    user.open(&site.url("/desk")).await;
    user.until("document.title === 'My desk'").await;
    drop(user);
    let mut user = browser.connect().await;
    let before = tabs(&mut user).await.len();
    std::fs::write(home.state().join("config.toml"), "attach = 'browser'").unwrap();
    let mut server = home.mcp("").await;

    let list = server.ok("tab list").await;
    assert_eq!(server.json("cookies").await["count"], 0);
    assert_has(&server.ok(&format!("tab switch --id {}", id_of(&list, &site.url("/desk")))).await, "Note");
    server.ok("type Note rope").await;
    let touched: Vec<_> = tabs(&mut user).await.into_iter().filter(|tab| tab["attached"] == true).collect();
    assert!(touched.len() == 1 && touched[0]["url"] == site.url("/desk"), "{touched:?}");
    assert_has(&server.fails("tab close").await, "user's");
    assert_has(&server.ok("click Orders").await, "Rope");
    let cookies = server.ok("cookies").await;
    assert_has(&cookies, "127.0.0.1");
    assert_lacks(&cookies, "localhost");
    super::set_entry(&home, &site.other_url("/"), "", "unused").await;
    assert_eq!(server.json("save_state shop main").await["cookies"], 1);
    server.close().await;
    assert_eq!(tabs(&mut user).await.len(), before);

    let confined = home.mcp("--allow-domains 127.0.0.1").await;
    assert_lacks(&confined.ok("tab list").await, "bank");
    confined.ok(&format!("navigate {}", site.url("/away"))).await;
    assert_has(&confined.step("click Away").await.text(), "--allow-domains");
    assert_eq!(site.hits("/outside"), 0);
}

#[tokio::test]
async fn a_browser_with_the_switch_off_is_left_as_it_is() {
    let home = Home::new();
    home.write("config/chromium/Local State", "{}");
    let home = home.clone().env("XDG_CONFIG_HOME", home.path("config")).env("HOME", home.path(""));
    for line in
        ["tab list --attach", "--attach tab list", "tab --attach chromium list", "tab list --attach config/chromium"]
    {
        assert_has(&home.run(line).await.fails(1), "chrome://inspect/#remote-debugging");
    }
    assert_has(&home.run("--attach firefox tab list").await.fails(1), "chrome, chromium, edge, brave");
    assert_eq!(home.read("config/chromium/Local State"), "{}");
}

#[tokio::test]
async fn a_browser_with_no_window_hands_over_on_the_watch_page() {
    let (site, home) =
        (Site::page("<form><input aria-label=Company><input name=user><input type=password>").await, Home::new());
    let (_browser, _user) = Chromium::showing(&home, &site.url("/")).await;
    super::set_entry(&home, &site.url("/"), "", super::PASSWORD).await;
    let waiting = home.mcp("--attach browser").await.json("login shop main").await;
    assert_has(waiting["watch_url"].as_str().unwrap(), "http://127.0.0.1:");
    assert_lacks(waiting["message"].as_str().unwrap(), "window");
}
