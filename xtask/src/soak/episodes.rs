//! What the soak does. An episode checks its answers, and starts and ends on the form.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use webrain_testkit::Pending;

use super::Soak;
use crate::Result;
use crate::blocking::block_on;

/// A name, a weight and the calls.
pub type Episode = (&'static str, u32, fn(&mut Soak) -> Result);

const HISTORY_STEPS: usize = 2_000;

pub const PAGES: [(&str, &str); 3] = [
    (
        "/",
        r#"<title>Form</title><h1>Chandlery</h1><p>Rope is sold by the metre.</p><a href="/parts">Parts</a>
        <label>Name <input></label><label><input type=checkbox>Gift</label>
        <label>Country <select><option>Norway<option>Portugal</select></label>
        <button onclick="out.textContent = 'Added ' + ++window.n; console.log(n)">Add</button>
        <button onclick="fetch('/slow/5').then(() => out.textContent = 'Loaded ' + ++window.n)">Load</button>
        <button onclick="out.textContent = 'Answer ' + ++window.n + ' ' + confirm('Sure?')">Ask</button>
        <p id=out role=status></p><script>n = 0</script>"#,
    ),
    (
        "/parts",
        r#"<title>Parts</title><h1>Parts</h1><table><tr><th>Part<th>Price<tr><td>Shackle<td>1.50<tr><td>Cleat<td>4.00
        </table><ul><li><a href="/?a">Anchor</a> <b>9</b><li><a href="/?b">Buoy</a> <b>7</b>
        <li><a href="/?c">Chain</a> <b>3</b></ul>"#,
    ),
    ("/framed", r#"<title>Framed</title><h1>Outside</h1><iframe src="http://localhost:{port}/parts"></iframe>"#),
];

pub const BROWSING: &[Episode] = &[
    ("look", 5_000, look),
    ("eval", 2_000, |soak| {
        soak.ok("eval", json!({"js": format!("{} + 1", soak.calls)}), &(soak.calls + 1).to_string())
    }),
    ("wrong call", 500, wrong_call),
    ("click", 500, |soak| soak.ok("click", json!({"target": "Add"}), "Added")),
    ("request", 150, |soak| soak.ok("click", json!({"target": "Load"}), "Loaded")),
    ("fill", 150, fill),
    ("expect", 300, expect),
    ("mock", 40, mock),
    ("offline", 10, go_offline),
    ("recording", 20, write_recording),
    ("watch", 5, |soak| soak.ok("watch", json!({}), "http://127.0.0.1:")),
    ("link", 40, follow_link),
    ("tab", 15, second_tab),
    ("screenshot", 15, |soak| soak.ok("screenshot", json!({}), "")),
    ("session", 5, second_session),
];

pub const FAULTS: &[Episode] = &[
    ("dialog", 60, dialog),
    ("cancelled wait", 30, cancel_wait),
    ("cancelled load", 20, cancel_load),
    ("tab crash", 12, crash_tab),
    ("browser kill", 10, kill_browser),
];

pub const READING: &[Episode] = &[
    ("read", 4_000, read),
    ("crawl", 30, |soak| soak.ok("spider", json!({"url": soak.site.url("/"), "max_pages": 3}), "Shackle")),
    ("library", 30, refresh_and_search),
    ("print", 15, print),
    ("cancelled fetch", 60, cancel_fetch),
    ("stalled server", 20, stall),
];

pub fn open_form(soak: &mut Soak) -> Result {
    soak.ok("navigate", json!({"url": soak.site.url("/")}), "Chandlery")
}

/// A session keeps its last [`HISTORY_STEPS`] steps, in 2 to 3 MB. Until it has that many, its memory has reason to grow.
pub fn fill_history(soak: &mut Soak) -> Result {
    (0..HISTORY_STEPS).try_for_each(|_| expect(soak))
}

fn expect(soak: &mut Soak) -> Result {
    soak.ok("expect", json!({"target": "heading", "text": "Chandlery"}), "as expected")
}

fn one_of(soak: &mut Soak, calls: &[(&str, Value, &str)]) -> Result {
    let (tool, arguments, words) = calls.choose(&mut soak.random).ok_or("no calls")?;
    soak.ok(tool, arguments.clone(), words)
}

fn look(soak: &mut Soak) -> Result {
    let calls = [
        ("snapshot", json!({}), "Chandlery"),
        ("find", json!({"query": "rope"}), "metre"),
        ("page_info", json!({}), "Form"),
        ("a11y", json!({"role": "button"}), "Add"),
        ("get_html", json!({}), "Chandlery"),
        ("console", json!({}), ""),
        ("network", json!({}), ""),
        ("tab", json!({"action": "list"}), "Form"),
    ];
    one_of(soak, &calls)
}

fn wrong_call(soak: &mut Soak) -> Result {
    let (tool, arguments, words) = match soak.random.random_range(0..3) {
        0 => ("click", json!({"target": "e999999999"}), "not a ref"),
        1 => ("eval", json!({"js": "missing()"}), "missing"),
        _ => ("type", json!({"target": "Name"}), "text"),
    };
    let call = soak.send(tool, arguments)?;
    soak.fails(call, words)
}

fn fill(soak: &mut Soak) -> Result {
    let (name, on) = (format!("Zoë {}", soak.calls), soak.random.random_bool(0.5));
    soak.ok("type", json!({"target": "Name", "text": name}), &name)?;
    soak.ok("select", json!({"target": "Country", "value": if on { "Norway" } else { "Portugal" }}), "Country")?;
    soak.ok("check", json!({"target": "Gift", "checked": on}), "Gift")
}

fn mock(soak: &mut Soak) -> Result {
    let body = format!("reply {}", soak.calls);
    soak.ok("mock", json!({"pattern": "/api", "body": body}), "/api")?;
    soak.ok("eval", json!({"js": "fetch('/api').then(reply => reply.text())"}), &body)?;
    soak.ok("network", json!({"output": "requests.har", "overwrite": true}), "requests.har")?;
    soak.ok("mock", json!({"clear": true}), "removed")
}

fn go_offline(soak: &mut Soak) -> Result {
    soak.ok("emulate", json!({"network": "offline"}), "offline")?;
    soak.ok("eval", json!({"js": "fetch('/parts').then(() => 'reached', () => 'failed')"}), "failed")?;
    soak.ok("emulate", json!({"network": "online"}), "online")
}

fn write_recording(soak: &mut Soak) -> Result {
    let output = if soak.random.random_bool(0.5) { "soak.steps" } else { "soak.spec.ts" };
    soak.ok("history", json!({"output": output, "overwrite": true}), output)
}

/// The query has signs that SQLite's search would take for operators.
fn refresh_and_search(soak: &mut Soak) -> Result {
    let crawl = json!({"url": soak.site.url("/"), "crawldir": "kept", "refresh": true, "output": "pages/"});
    soak.ok("spider", crawl, "complete")?;
    let signs: String =
        ["\"", "*", "(", ":", "^", "-", " NOT ", " NEAR(", "'"].sample(&mut soak.random, 3).copied().collect();
    soak.ok("search", json!({"q": format!("{signs} shackles {signs}"), "crawldir": "kept"}), "Shackle")
}

fn follow_link(soak: &mut Soak) -> Result {
    soak.ok("click", json!({"target": "Parts"}), "Shackle")?;
    soak.ok("nav", json!({"op": "back"}), "Chandlery")
}

fn second_tab(soak: &mut Soak) -> Result {
    soak.ok("tab", json!({"action": "new", "url": soak.site.url("/framed")}), "Outside")?;
    soak.ok("tab", json!({"action": "close"}), "closed")
}

fn second_session(soak: &mut Soak) -> Result {
    let id = format!("s{}", soak.calls);
    soak.ok("open_session", json!({"session_id": id}), &id)?;
    soak.ok("navigate", json!({"session_id": id, "url": soak.site.url("/parts")}), "Shackle")?;
    soak.ok("close_session", json!({"session_id": id}), &id)
}

fn dialog(soak: &mut Soak) -> Result {
    soak.ok("click", json!({"target": "Ask"}), "Sure?")?;
    match soak.random.random_range(0..3) {
        0 => soak.ok("dialog", json!({"action": "accept"}), "true"),
        1 => soak.ok("dialog", json!({"action": "dismiss"}), "false"),
        _ => {
            let call = soak.send("click", json!({"target": "Add"}))?;
            soak.fails(call, "is open")?;
            soak.ok("dialog", json!({"action": "dismiss"}), "false")
        }
    }
}

/// Sends a call that asks for an address that never answers, and waits until its request has arrived.
fn send_stalling(soak: &mut Soak, tool: &str) -> Result<Pending> {
    let path = format!("/never?{}", soak.calls);
    let arguments =
        if tool == "eval" { json!({"js": format!("fetch('{path}')")}) } else { json!({"url": soak.site.url(&path)}) };
    let call = soak.send(tool, arguments)?;
    block_on(soak.site.asked(&path));
    Ok(call)
}

/// The cancellation races with the start of the call.
fn cancel_wait(soak: &mut Soak) -> Result {
    let call = soak.send("wait", json!({"text": "never shown"}))?;
    block_on(call.cancel());
    look(soak)
}

fn cancel_load(soak: &mut Soak) -> Result {
    let call = send_stalling(soak, "navigate")?;
    block_on(call.cancel());
    open_form(soak)
}

fn cancel_fetch(soak: &mut Soak) -> Result {
    let call = send_stalling(soak, "fetch")?;
    block_on(call.cancel());
    Ok(())
}

fn stall(soak: &mut Soak) -> Result {
    let call = send_stalling(soak, "fetch_http")?;
    soak.stalled.push(call);
    Ok(())
}

fn crash_tab(soak: &mut Soak) -> Result {
    let call = send_stalling(soak, "eval")?;
    soak.processes.kill(|process| process.command.contains("--type=renderer"))?;
    soak.fails(call, "crashed")?;
    open_form(soak)
}

fn kill_browser(soak: &mut Soak) -> Result {
    let tool = if soak.random.random_bool(0.5) { "eval" } else { "navigate" };
    let call = send_stalling(soak, tool)?;
    soak.processes
        .kill(|process| process.command.contains("--remote-debugging-pipe") && !process.command.contains("--type="))?;
    soak.fails(call, "has exited")?;
    open_form(soak)
}

fn read(soak: &mut Soak) -> Result {
    let url = soak.site.url("/parts");
    let calls = [
        ("fetch", json!({"url": url, "render": "never"}), "Shackle"),
        ("fetch", json!({"url": url, "render": "never", "chunks": 50}), "headings"),
        ("fetch_http", json!({"url": url}), "Shackle"),
        ("table", json!({"url": url}), "Cleat"),
        ("extract_json", json!({"url": url, "base_selector": "li"}), "Buoy"),
        ("clean", json!({}), "Rope"),
        ("bm25", json!({"query": "rope", "items": ["a cleat", "a rope"]}), "rope"),
    ];
    one_of(soak, &calls)
}

fn print(soak: &mut Soak) -> Result {
    soak.ok("pdf", json!({"output": "form.pdf", "overwrite": true}), "form.pdf")?;
    soak.ok("pdf_extract", json!({"path": "form.pdf"}), "Chandlery")
}
