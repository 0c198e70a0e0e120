//! `webrain mcp --dialect weles`, as a Weles client speaks to it.

use serde_json::{Value, json};

use crate::support::{Home, Server, Site, assert_has};

const PAGE: &str = r#"<title>Studio</title><h1>Make</h1><label>Your name <input id=name></label><p id=said></p>
    <div class=card>Boat <button onclick="said.append('boat')">Pick</button></div>
    <div class=card>Car <button onclick="said.append('car')">Pick</button></div>
    <button hidden>Go on</button><button onclick="said.append(confirm('Sure?'))">Go <b>on</b></button>
    <div id=host></div><script>
    setTimeout(() => host.attachShadow({mode: 'open'}).innerHTML = `<a onclick="said.append('late')">Late, "very"</a>`, 1500)
    </script>"#;

struct Client(Server);

impl Client {
    async fn start(flags: &str) -> Self {
        let server = Home::new().mcp_with_version(&format!("--dialect weles {flags}"), "2024-11-05").await;
        assert_eq!(server.server_info()["protocolVersion"], "2024-11-05");
        Self(server)
    }

    /// The text of the reply's one item, or the message of its error.
    async fn call(&self, tool: &str, mut arguments: Value) -> Result<String, String> {
        arguments.as_object_mut().unwrap().entry("pageId").or_insert("page-1".into());
        match self.0.request("tools/call", json!({"name": format!("weles_{tool}"), "arguments": arguments})).await {
            Ok(result) => {
                assert_eq!(result["content"].as_array().unwrap().len(), 1);
                Ok(result["content"][0]["text"].as_str().unwrap().into())
            }
            Err(error) => {
                assert_eq!(error["code"], -32000);
                Err(error["message"].as_str().unwrap().into())
            }
        }
    }

    async fn json(&self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.call(tool, arguments).await.unwrap()).unwrap()
    }
}

#[tokio::test]
async fn the_basic_tools_answer_in_their_shapes() {
    let (weles, site) = (Client::start("").await, Site::page(PAGE).await);
    assert_eq!(weles.0.tools().await.len(), 22);
    let start = json!({"headless": true, "browser": "chromium", "locale": "de-DE"});
    assert_eq!(weles.json("browser_start", start).await, json!({"browserId": "browser-1"}));
    assert_eq!(weles.json("page_new", json!({"browserId": "browser-1"})).await, json!({"pageId": "page-1"}));
    let loaded = weles.json("page_goto", json!({"url": site.url("/"), "waitUntil": "load"})).await;
    assert_eq!(loaded, json!({"url": site.url("/"), "status": 200, "title": "Studio"}));

    assert_eq!(
        weles.json("page_fill", json!({"selector": "role=textbox[name='Your name']", "value": "Åse"})).await,
        json!({"filled": "role=textbox[name='Your name']"})
    );
    for selector in [
        ".card:has-text('car') > button",
        "text=go ON",
        "text=Pick >> nth=0",
        r#"id=host >> a:text-is('Late, "very"')"#,
    ] {
        assert_eq!(weles.json("page_click", json!({"selector": selector})).await, json!({"clicked": selector}));
    }
    weles.json("page_click", json!({"selector": r#".card >> nth=1 >> role=button[name="pick" i]"#})).await;
    assert_eq!(weles.call("page_text", json!({"selector": "//p"})).await.unwrap(), "carfalseboatlatecar");
    for (selector, text) in [("role=heading[level=1]", "Make"), ("role=button[name=/^Go o/]", "Go on")] {
        assert_eq!(weles.call("page_text", json!({"selector": selector})).await.unwrap(), text);
    }
    assert!(weles.call("page_text", json!({})).await.unwrap().starts_with("Make\n"));
    let later =
        "new Promise((done) => setTimeout(done, 50, [document.querySelector('input').value, navigator.language]))";
    assert_eq!(weles.json("page_evaluate", json!({"expression": later})).await, json!(["Åse", "de-DE"]));
    assert_eq!(weles.call("page_evaluate", json!({"expression": "undefined"})).await.unwrap(), "null");

    let inline = weles.json("page_screenshot", json!({"type": "jpeg", "quality": 50})).await;
    assert!(inline["mimeType"] == "image/jpeg" && inline["base64"].as_str().unwrap().starts_with("/9j/"));
    let path = weles.0.home.path("shot.png");
    assert_eq!(weles.json("page_screenshot", json!({"path": path, "fullPage": true})).await, json!({"path": path}));
    assert!(std::fs::read(path).unwrap().starts_with(b"\x89PNG"));

    for (tool, arguments, cause) in [
        ("page_click", json!({"selector": "#none", "timeout": 100}), "Timeout 100ms exceeded"),
        ("page_click", json!({"selector": "role=button[name=Go]", "timeout": 100}), "Timeout 100ms exceeded"),
        ("page_click", json!({"selector": "_react=Button"}), "_react= is not supported"),
        ("page_evaluate", json!({"expression": "nothing.here"}), "ReferenceError"),
        ("page_screenshot", json!({"path": "../out.png"}), "outside the allowed folders"),
        ("browser_start", json!({"browser": "firefox"}), "firefox"),
        ("browser_start", json!({"chromiumPath": "/bin/true"}), "chromiumPath is refused"),
        ("browser_start", json!({"userDataDir": "profile"}), "userDataDir is refused"),
        ("page_init_script", json!({"script": "1"}), "weles_page_init_script is not supported"),
    ] {
        assert_has(&weles.call(tool, arguments).await.unwrap_err(), cause);
    }
    assert_eq!(weles.json("browser_close", json!({"browserId": "browser-1"})).await, json!({"closed": "browser-1"}));
    assert_eq!(weles.call("page_text", json!({})).await.unwrap_err(), "unknown pageId: page-1");
}

#[tokio::test]
async fn the_tools_for_a_journey_answer_in_their_shapes() {
    let form = r#"<label>E-mail address <input value=ann onkeydown="said.append(event.key)"></label><p id=said></p>
        <input type=checkbox id=terms><input type=file hidden onchange="said.append(this.files[0].name)"><script>
        console.error('broken'); const get = (path) => fetch(path).then((response) => response.text());
        Promise.all(['/report', '/reports'].map(get)).then((texts) => window.texts = texts)</script>"#;
    let site = Site::pages([("/", form), ("/report", "real"), ("/reports", "many")]).await;
    let weles = Client::start("").await;
    let started = weles.json("browser_start", json!({"browser": "chromium", "os": "windows"})).await;
    assert_eq!(started["note"].is_string(), !cfg!(windows));
    let cookie = json!({"name": "buyer", "value": "ann", "domain": "127.0.0.1", "path": "/", "expires": -1});
    let stored = json!({"origin": site.url(""), "localStorage": [{"name": "cart", "value": "rope"}]});
    let state = weles.0.home.write("state.json", json!({"cookies": [cookie], "origins": [stored]}).to_string());
    weles.json("page_new", json!({"browserId": "browser-1"})).await;
    let applied = weles.json("browser_storage", json!({"browserId": "browser-1", "path": state})).await;
    assert_eq!(applied, json!({"cookies": 1, "origins": 1}));
    let route = json!({"pattern": "**/report", "status": 200, "contentType": "text/plain", "body": "routed"});
    assert_eq!(weles.json("page_route", route).await, json!({"routed": "**/report", "status": 200}));
    weles.json("page_goto", json!({"url": site.url("/")})).await;

    let field = r#"internal:label="e-mail"i"#;
    let no_match = json!({"count": 0, "visible": false, "enabled": false, "attributes": {}});
    for (tool, arguments, reply) in [
        ("wait_for", json!({"expression": "window.texts"}), json!(["routed", "many"])),
        ("unroute", json!({"pattern": "**/report"}), json!({"unrouted": "**/report"})),
        (
            "reload",
            json!({"awaitResponse": "/reports"}),
            json!({"url": site.url("/"), "awaited": {"url": site.url("/reports"), "status": 200}}),
        ),
        ("wait_for", json!({"expression": "window.texts"}), json!(["real", "many"])),
        ("viewport", json!({"width": 500, "height": 400}), json!({"width": 500, "height": 400})),
        ("press", json!({"selector": field, "key": "End"}), json!({"pressed": "End", "selector": field})),
        ("check", json!({"selector": "#terms"}), json!({"selector": "#terms", "checked": true})),
        (
            "upload",
            json!({"selector": "[type=file]", "files": [state]}),
            json!({"selector": "[type=file]", "files": 1}),
        ),
        (
            "wait",
            json!({"selector": "[type=file]", "state": "hidden"}),
            json!({"selector": "[type=file]", "state": "hidden"}),
        ),
        ("query", json!({"selector": r#"internal:label="e-mail""#}), no_match),
        (
            "query",
            json!({"selector": "input", "attributes": ["value", "id"]}),
            json!({"count": 3, "visible": true, "enabled": true, "text": "", "attributes": {"value": "ann", "id": null}, "value": "ann"}),
        ),
        (
            "evaluate",
            json!({"expression": "[said.textContent, terms.checked, innerWidth, localStorage.cart]"}),
            json!(["Endstate.json", true, 500, "rope"]),
        ),
        (
            "request",
            json!({"url": site.url("/report"), "headers": {"X-Test": "1"}}),
            json!({"url": site.url("/report"), "status": 200, "ok": true, "body": "real"}),
        ),
    ] {
        assert_eq!(weles.json(&format!("page_{tool}"), arguments).await, reply, "{tool}");
    }
    let sent = site.requests().into_iter().find(|request| request.header("x-test").is_some()).unwrap();
    assert_eq!(sent.header("cookie"), Some("buyer=ann"));

    let events = weles.json("page_events", json!({"clear": true})).await;
    assert_eq!(events["consoleErrors"].as_array().unwrap().last().unwrap(), "broken");
    assert_eq!(events["responses"][0], json!({"url": site.url("/"), "status": 200, "method": "GET"}));
    let none = json!({"consoleErrors": [], "failedRequests": [], "responses": []});
    assert_eq!(weles.json("page_events", json!({})).await, none);
    let still_there = json!({"selector": "#terms", "state": "detached", "timeout": 100});
    assert_has(&weles.call("page_wait", still_there).await.unwrap_err(), "to be detached");
}

#[tokio::test]
async fn the_dialect_obeys_the_address_and_file_policy() {
    let (weles, site) = (Client::start("--allow-domains localhost --disable eval").await, Site::page(PAGE).await);
    weles.json("browser_start", json!({})).await;
    weles.json("page_new", json!({"browserId": "browser-1"})).await;
    assert_has(&weles.call("page_goto", json!({"url": site.url("/")})).await.unwrap_err(), "--allow-domains");
    assert_has(&weles.call("page_evaluate", json!({"expression": "1"})).await.unwrap_err(), "disabled");
    assert_has(&weles.call("page_wait_for", json!({"expression": "1"})).await.unwrap_err(), "disabled");
    assert_has(&weles.call("page_request", json!({"url": site.url("/")})).await.unwrap_err(), "--allow-domains");
    let outside = json!({"selector": "input", "files": [weles.0.home.write("../outside.txt", "")]});
    assert_has(&weles.call("page_upload", outside).await.unwrap_err(), "outside the allowed folders");
    assert!(site.requests().is_empty());
}
