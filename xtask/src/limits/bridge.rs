//! The bridge, against a stand-in for a Weles server, which is this program again.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::documents::{file_size, silence};
use super::site::BINARY;
use super::trial::{Answer, Limit, Trial, limit};
use super::{MB, pad};
use crate::Result;

pub const LIMITS: &[Limit] = &[
    limit("A config", config_size),
    limit("One line from a server", line).mb(200),
    limit("A server's words in an error", error_text),
    limit("A server's list of tools", tool_pages),
    limit("A server's answer", |t| drop(check(t, "silent", 0).fails("120 s").took(120, 126))).seconds(140).waits(),
    limit("`timeoutMs`", timeout),
    limit("An artifact", |t| file_size(t, |url| studio(t, url, 5_000))).mb(60),
    limit("An artifact", |t| silence(t, |url| studio(t, url, 5_000))).seconds(45).waits(),
];

pub const STAND_IN_FLAG: &str = "--stand-in";
const DAY_MS: usize = 86_400_000;

fn config(t: &Trial, kind: &str, value: &str, timeout_ms: usize) -> String {
    t.env("STUDIO_PASSWORD", "pebble-lantern");
    let server = json!({"command": std::env::current_exe().unwrap(), "args": ["limits", STAND_IN_FLAG, kind, value]});
    let studio = json!({
        "loginUrl": t.site.url("/login"),
        "generateUrl": t.site.url("/new"),
        "selectors": {"loginUser": "a", "loginPassword": "a", "loginSubmit": "a", "promptInput": "a", "generateSubmit": "a"},
        "artifact": {"expression": "artifact", "timeoutMs": timeout_ms},
    });
    let credentials = json!({"username": "ann", "password": "env://STUDIO_PASSWORD"});
    json!({"browser": {"weles": server}, "credentials": credentials, "studio": studio}).to_string()
}

#[track_caller]
fn check<'a>(t: &'a Trial, kind: &str, number: usize) -> Answer<'a> {
    t.run(format!("bridge check {}", t.file("config.json", config(t, kind, &number.to_string(), 5_000))))
}

fn studio<'a>(t: &'a Trial, artifact: &str, timeout_ms: usize) -> Answer<'a> {
    // Two may run at once.
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let name = format!("studio{}.json", COUNT.fetch_add(1, Ordering::Relaxed));
    t.run(format!("studio {} 'a boat'", t.file(&name, config(t, "artifact", artifact, timeout_ms))))
}

fn config_size(t: &Trial) {
    let sized =
        |size| t.run(format!("bridge check {}", t.file("config.json", pad(&config(t, "pages", "1", 5_000), size))));
    sized(MB).works("tool1");
    sized(MB + 1).refused("1 MB");
}

fn line(t: &Trial) {
    check(t, "line", 64 * MB - 1).works("tool1");
    check(t, "line", 64 * MB + 1).refused("64 MB");
    check(t, "line", 300 * MB).fails("64 MB").within(6);
}

fn error_text(t: &Trial) {
    let quoted = "x".repeat(4_000);
    check(t, "error", 4_000).refused(&quoted).lacks("more");
    check(t, "error", MB).refused(&quoted).says("more").lacks(&"x".repeat(4_001));
}

fn tool_pages(t: &Trial) {
    check(t, "pages", 100).works("tool100");
    check(t, "pages", 1_000_000_000).refused("100 pages");
}

fn timeout(t: &Trial) {
    let url = t.site.file("/boat.bin", BINARY, "boat");
    studio(t, &url, DAY_MS).works("boat.bin");
    studio(t, &url, DAY_MS + 1).refused("a day");
    studio(t, "not yet", 500).fails("500 ms").took(0.5, 3);
}

/// Plays a Weles server on stdio, in one of these ways:
///
/// - `line BYTES` pads its list of tools to that size;
/// - `error CHARACTERS` refuses to list them;
/// - `pages COUNT` lists them in that many pages;
/// - `silent 0` never lists them;
/// - `artifact URL` is a studio that makes that file.
pub fn serve_stand_in(kind: &str, value: &str) -> Result {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let (id, params) = (&request["id"], &request["params"]);
        let result = |result: Value| json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string();
        let response = match (request["method"].as_str().unwrap_or_default(), kind) {
            ("initialize", _) => {
                let info = json!({"name": "stand-in", "version": "1"});
                result(json!({"protocolVersion": params["protocolVersion"], "capabilities": {}, "serverInfo": info}))
            }
            ("tools/call", _) => {
                result(json!({"content": [{"type": "text", "text": tool_result(&request, value).to_string()}]}))
            }
            ("tools/list", "error") => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -1, "message": "x".repeat(value.parse()?)}})
                    .to_string()
            }
            ("tools/list", "line") => pad(&result(tool_page(1, 1)), value.parse::<usize>()? - 1),
            ("tools/list", "pages") => {
                result(tool_page(params["cursor"].as_str().unwrap_or("1").parse()?, value.parse()?))
            }
            ("tools/list", "artifact") => result(tool_page(1, 1)),
            _ => continue,
        };
        println!("{response}");
    }
    Ok(())
}

fn tool_page(page: usize, pages: usize) -> Value {
    let tool = |name: String| json!({"name": name, "inputSchema": {}});
    let mut tools = vec![tool(format!("tool{page}"))];
    if page < pages {
        return json!({"tools": tools, "nextCursor": (page + 1).to_string()});
    }
    tools.extend(["start", "close"].map(|verb| tool(format!("weles_browser_{verb}"))));
    tools.extend(
        ["new", "goto", "text", "click", "fill", "screenshot", "evaluate"]
            .map(|verb| tool(format!("weles_page_{verb}"))),
    );
    json!({"tools": tools})
}

fn tool_result(request: &Value, artifact: &str) -> Value {
    if request["params"]["name"] != "weles_page_evaluate" {
        json!({"browserId": "b", "pageId": "p"})
    } else if request["params"]["arguments"]["expression"] == "artifact" {
        json!(artifact)
    } else {
        // An address that is new each time passes for a sign-in that has taken effect.
        json!({"href": request["id"].to_string(), "origin": "", "visible": [true]})
    }
}
