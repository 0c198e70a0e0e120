//! Sign-in.

use std::io::{Read, Write};

use serde_json::json;

use super::site::{Site, reply};
use super::trial::{Answer, Limit, Trial, limit};
use super::{KB, MB, list, pad, pad_with};

pub const LIMITS: &[Limit] = &[
    limit("A service or profile name", names),
    limit("A username or password", credentials),
    limit("An entry's address; its TOTP seed", address_and_seed),
    limit("Stdin of `vault set`", stdin),
    limit("Further origins of an entry", origins),
    limit("One step of `login`", login_step).seconds(60).waits(),
    limit("Controls that `login` reads in a frame", login_controls).seconds(60).waits(),
    limit("Origins with HTTP Basic credentials", basic_origins).seconds(90),
    limit("Refused sign-ins with one entry", refusals).waits(),
    limit("Waiting for consent to `--attach`", consent).seconds(60).waits(),
    limit("The watch page", watch_page).seconds(60).waits(),
    limit("Waiting out a check by script while a page loads", script_check).waits(),
    limit("A saved state", state_size).seconds(120).mb(1_000),
    limit("A saved state", state_origins).seconds(120),
    limit("A cookie file", cookie_file).seconds(60).mb(600),
    limit("`timeout_ms` of `solve_challenge`", challenge).waits(),
];

const PASSWORD: &str = "pebble-lantern";

fn form(attributes: &str) -> String {
    let fields = "<input name=user><input name=pass type=password><button>Sign in</button>";
    format!("<form method=post action=/in {attributes}>{fields}</form>")
}

/// Runs `vault set` for the site's `path`. `arguments` are the names and the username.
#[track_caller]
fn set<'a>(t: &'a Trial, arguments: &str, path: &str, stdin: &str) -> Answer<'a> {
    t.run_with_input(format!("vault set {arguments} --url {}", t.site.url(path)), stdin)
}

const ENTRY: &str = "shop me --username ann";

fn names(t: &Trial) {
    let named = |service: &str, profile: &str| set(t, &format!("{service} {profile} --username ann"), "/", PASSWORD);
    named(&"s".repeat(64), &"p".repeat(64)).succeeds();
    named(&"é".repeat(60), &"é".repeat(60)).succeeds();
    named(&"s".repeat(65), "me").refused("64");
    named("shop", &"p".repeat(65)).refused("64");
    named("shop", &"é".repeat(61)).refused("120");
}

fn credentials(t: &Trial) {
    let sized = |username, password| {
        set(t, &format!("shop me --username {}", "é".repeat(username)), "/", &"ü".repeat(password))
    };
    sized(1_024, 1_024).succeeds();
    sized(1_025, 9).refused("username").says("1,024");
    sized(9, 1_025).refused("password").says("1,024");
}

fn address_and_seed(t: &Trial) {
    let sized = |address: usize, seed| {
        let path = pad_with("/", "a", address - t.site.url("").len());
        set(t, ENTRY, &path, &format!("{PASSWORD}\n{}", "A".repeat(seed)))
    };
    sized(8 * KB, 4 * KB).succeeds();
    sized(8 * KB + 1, 0).refused("8,192");
    sized(KB, 4 * KB + 8).refused("4,096");
}

fn stdin(t: &Trial) {
    set(t, ENTRY, "/", &pad_with(PASSWORD, "\n", 16 * KB)).succeeds();
    set(t, ENTRY, "/", &pad_with(PASSWORD, "\n", 16 * KB + 1)).refused("16 KB");
    set(t, ENTRY, "/", &"x".repeat(200 * MB)).refused("16 KB");
}

fn sites(count: usize) -> Vec<Site> {
    (0..count).map(|_| Site::start()).collect()
}

fn origins(t: &Trial) {
    let sites = sites(65);
    let with_origins = |count| {
        let flags = list(count, |n| format!("--origin={}", sites[n].url(""))).join(" ");
        set(t, &format!("{ENTRY} {flags}"), "/", PASSWORD)
    };
    with_origins(64).succeeds();
    t.run("vault list").works(&sites[63].url(""));
    with_origins(65).refused("64 origins");
}

fn login_step(t: &Trial) {
    t.site.route("/in", |_| reply("<a href=/logout>Sign out</a>").after(10));
    t.site.page("/late", form(""));
    t.site.page("/inert", form("onsubmit='return false'"));
    set(t, "shop late --username ann", "/late", PASSWORD).succeeds();
    set(t, "shop inert --username ann", "/inert", PASSWORD).succeeds();
    let client = t.page("<p>Hello");
    client.step("login shop late").works("true");
    client.step("login shop inert").fails("15 s").took(15, 22);
    t.not_tried("the second look's 7 s", "the answer does not tell them from the step's own time");
}

fn login_controls(t: &Trial) {
    t.site.page("/in", "<a href=/logout>Sign out</a>");
    let client = t.page("<p>Hello");
    let after_searches = |count: usize| {
        t.site.page(&format!("/{count}"), "<input type=search>".repeat(count) + &form(""));
        set(t, ENTRY, &format!("/{count}"), PASSWORD).succeeds();
        client.step("login shop me")
    };
    after_searches(300).fails("no sign-in form");
    after_searches(298).works("signed in as");
}

fn basic_origins(t: &Trial) {
    let (client, sites) = (t.mcp(""), sites(101));
    for site in &sites {
        let url = site.route("/", |request| match request.headers.get("authorization") {
            Some(_) => reply("<p>Inside"),
            None => reply("<p>Who?").status(401).header("www-authenticate", "Basic"),
        });
        client.step(format!("navigate {}", url.replace("//", "//ann:rope@"))).works("Inside");
    }
    client.step(format!("fetch_http {}", sites[1].url("/"))).says("Inside");
    client.step(format!("fetch_http {}", sites[0].url("/"))).says("401");
}

fn refusals(t: &Trial) {
    t.site.page("/in", format!("<p role=alert>Wrong password</p>{}", form("")));
    t.site.page("/", form(""));
    set(t, ENTRY, "/", PASSWORD).succeeds();
    let client = t.mcp("");
    client.step("login shop me").fails("Wrong password");
    client.step("login shop me").fails("Wrong password");
    client.step("login shop me").refused("twice").says("10 minutes");
    t.equal(t.site.hits("/in"), 2);
    t.not_tried("the end of the 10 minutes", "that is too long");
}

fn consent(t: &Trial) {
    // Like a browser that is asking, it takes the connection and does not answer.
    let asking = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = asking.local_addr().unwrap().port();
    t.home().write("browser/DevToolsActivePort", format!("{port}\n/devtools/browser"));
    t.mcp("--attach browser").step("tab list").fails("is asking").took(20, 25);
    t.not_tried("the end of the 10 minutes", "that is too long");
}

fn watch_page(t: &Trial) {
    let client = t.page("<p>Hello");
    let url: url::Url = client.step("watch").succeeds().text.lines().next().unwrap().parse().unwrap();
    let post = |name: &str, body: String| {
        let mut stream = std::net::TcpStream::connect(("127.0.0.1", url.port().unwrap())).unwrap();
        let head = format!("POST {}{name} HTTP/1.0\r\nHost: localhost\r\nContent-Length: {}", url.path(), body.len());
        write!(stream, "{head}\r\n\r\n{body}").unwrap();
        let mut status_line = [0; 12];
        stream.read_exact(&mut status_line).unwrap();
        String::from_utf8_lossy(&status_line[9..]).into_owned()
    };
    t.equal(post("take-over", String::new()), "200".to_owned());
    t.equal(post("input", pad("[]", 64 * KB)), "200".to_owned());
    t.equal(post("input", pad("[]", 64 * KB + 1)), "413".to_owned());
    client.step("snapshot").fails("has control").took(10, 14);
    t.not_tried("the end of the 5 minutes", "that is too long");
}

fn script_check(t: &Trial) {
    let url = t.site.page("/check", "<script id=anubis_challenge></script><p>Working");
    t.page("<p>Hello").step(format!("navigate {url}")).works("script_challenge").took(10, 14);
}

fn state_size(t: &Trial) {
    let client = t.page("<p>Hello");
    let store_megabytes = |from: usize, to: usize| {
        client.eval(format!(
            "const open = indexedDB.open('big'); open.onupgradeneeded = () => open.result.createObjectStore('s');
            await new Promise(done => open.onsuccess = done);
            const work = open.result.transaction('s', 'readwrite');
            for (let n = {from}; n < {to}; n++) work.objectStore('s').put('x'.repeat({MB}), n);
            await new Promise(done => work.oncomplete = done); open.result.close()"
        ))
    };
    store_megabytes(0, 126).succeeds();
    client.step("save_state shop me").succeeds().lacks("running");
    store_megabytes(126, 129).succeeds();
    client.step("save_state shop me").fails("128 MB").within(15);
}

fn state_origins(t: &Trial) {
    let (client, sites) = (t.mcp(""), sites(201));
    for site in &sites {
        client
            .step(format!("navigate {}", site.page("/", "<p>Hello<script>localStorage.kept = 1</script>")))
            .succeeds();
    }
    client.step_to_end("save_state shop me").works("last 200 origins").says("left out");
}

fn cookie_file(t: &Trial) {
    // A browser keeps 180 for a domain. These are set, and never sent.
    let cookie = |n: usize| format!(r#"{{"name":"c{n}","value":"v","domain":"127.0.1.{}"}}"#, n / 100 % 250 + 1);
    let cookies = |count| format!("[{}]", list(count, cookie).join(","));
    let client = t.page("<p>Hello");
    let set_from = |path: String| client.call("setcookies", json!({"path": path}));
    set_from(t.file("full.json", pad(&cookies(1), 64 * MB))).succeeds();
    set_from(t.sparse_file("over.json", cookies(1), 64 * MB + 1)).refused("64 MB");
    set_from(t.file("past.json", cookies(20_001))).refused("20,000");
    set_from(t.file("many.json", cookies(1_000_000))).refused("20,000");
    let answer = set_from(t.file("at.json", cookies(20_000))).succeeds();
    client.step("cookies --output kept.json").succeeds();
    // A browser may keep fewer than it is given, and then the answer must not claim them all.
    let kept: Vec<serde_json::Value> = serde_json::from_str(&t.home().read("kept.json")).unwrap();
    answer.says(&kept.len().to_string());
}

fn challenge(t: &Trial) {
    let client = t.page("<p>Hello");
    let solve = |ms| client.call("solve_challenge", json!({"url": t.site.url("/"), "timeout_ms": ms}));
    solve(600_000).succeeds();
    solve(600_001).refused("600,000");
    t.not_tried("waiting all 10 minutes, and the window's 15", "they are too long");
}
