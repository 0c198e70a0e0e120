//! Calls and replies.

use std::time::Instant;

use serde_json::json;
use webrain_testkit::RawServer;

use super::reading::{prose, table};
use super::trial::{Limit, Trial, limit};
use super::{MB, list, pad_with};
use crate::blocking::block_on;

pub const LIMITS: &[Limit] = &[
    limit("A reply over MCP", reply),
    limit("An image in a reply", image).mb(200),
    limit("An error's text", error_text),
    limit("A reply's heading, and each of its notes", heading),
    limit("A call over MCP", call_time).seconds(70).waits(),
    limit("Calls of one client that wait or run", queued_calls).seconds(60).mb(200),
    limit("One MCP message on stdio", message_size).mb(200),
    limit("Steps in one `run`", steps).seconds(60).mb(300),
    limit("Steps for all rows of `--each`", rows).seconds(120).mb(500),
    limit("Tests in one `webrain test`", tests).seconds(60),
    limit("Repeats of a step (`--max`)", repeats).seconds(60),
    limit("Images in the answer of `run`", images),
];

/// The most that an image in a reply may have, before base64 makes it 700 KB.
pub const MAX_IMAGE_BYTES: usize = 700_000 / 4 * 3;

fn reply(t: &Trial) {
    let rows = list(3_000, |n| format!("<tr><td>Part {n}<td><button>Edit {n}</button>")).concat();
    let client = t.page(&(prose(100_000) + &table(&rows)));
    let fetch = format!("fetch {}", t.site.url("/"));
    for (step, default, note) in
        [("snapshot", 6_000, "left out"), (&fetch, 20_000, "offset"), ("table", 20_000, "offset")]
    {
        for (flag, max) in [("", default), ("--max-chars 1000000000", 40_000)] {
            let size = client.step(format!("{step} {flag}")).works(note).chars();
            t.check(max / 3 < size && size <= max, format!("{step} {flag} gave {size} characters"));
        }
    }
    let long = "x".repeat(MB);
    let wide = t.site.page("/wide", format!("<title>{long}</title>{}", table(&format!("<tr><td>{long}<td>y"))));
    for tool in ["navigate", "fetch", "table"] {
        let size = client.call(tool, json!({"url": wide})).succeeds().chars();
        t.check(size <= 20_000, format!("{tool} gave {size} characters of one long title and cell"));
    }
}

fn image(t: &Trial) {
    let client = t.page(
        "<canvas id=c width=2000 height=2000></canvas><script>const d = new ImageData(2000, 2000);
        d.data.forEach((_, at) => d.data[at] = Math.random() * 256); c.getContext('2d').putImageData(d, 0, 0)</script>",
    );
    let width_and_bytes = || {
        let file = client.step("screenshot --target #c").works("saved").images.remove(0);
        let reader = image::ImageReader::new(std::io::Cursor::new(&file)).with_guessed_format().unwrap();
        (reader.into_dimensions().unwrap().0, file.len())
    };
    let (width, bytes) = width_and_bytes();
    t.check(width <= 1568 && bytes <= MAX_IMAGE_BYTES, format!("the image has {width} px and {bytes} bytes"));
    client.eval("c.width = 2000").succeeds();
    t.equal(width_and_bytes().0, 1568);
}

fn error_text(t: &Trial) {
    let (client, long) = (t.page("<p>Hello"), "x".repeat(100_000));
    for answer in [
        client.eval("throw new Error('x'.repeat(1e6))"),
        client.step(format!("fetch {}{}", t.site.url("/"), &long[..50_000])),
        client.step(format!("snapshot --format {long}")),
        client.step(format!("guide --{long} 1")),
        client.step(&long),
    ] {
        let size = answer.refused("xxx").chars();
        t.check(size <= 6_000, format!("an error has {size} characters"));
    }
}

fn heading(t: &Trial) {
    let (client, url) = (t.mcp(""), t.site.page("/", prose(4_000)) + "?");
    let [long, too_long] = [1_900, 50_000].map(|size| pad_with(&url, "x", size));
    client.step(format!("fetch {long}")).works(&long);
    let answer = client.step(format!("fetch {too_long} --query {}", "y".repeat(50_000))).works("left out");
    t.check(answer.text.lines().all(|line| line.chars().count() <= 2_000), format!("a line is too long in: {answer}"));
}

fn call_time(t: &Trial) {
    let client = t.mcp("");
    client.step(format!("validate_urls {} --timeout-ms 200000", t.site.url("/never"))).works("running").took(32, 35);
    client.step("job status --wait-ms 1000000000").works("running").took(30, 33);
}

fn queued_calls(t: &Trial) {
    let mcp = t.page("<p>Hello");
    let stalled = block_on(mcp.client.send(&format!("navigate {}", t.site.url("/never"))));
    let mut waiting: Vec<_> = (1..1_000).map(|_| block_on(mcp.client.send("tab list"))).collect();
    mcp.step("tab list").refused("1,000 calls");
    block_on(stalled.cancel());
    let last = block_on(waiting.pop().unwrap().answer());
    t.check(!last.is_error(), format!("call 1,000 failed: {}", last.text()));
}

/// A `bm25` call of exactly `size` bytes, which answers with "rope".
pub fn call_of_size(size: usize) -> String {
    let params = json!({"name": "webrain_bm25", "arguments": {"query": "rope", "items": ["rope", "@"]}});
    let line = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
    line.replace('@', &" ".repeat(size - line.len() + 1))
}

fn message_size(t: &Trial) {
    let mut server = block_on(async { RawServer::start(&t.home()) });
    t.watch.add(server.pid());
    block_on(server.initialize("2025-06-18"));
    let mut ask = |line: String| {
        let started = Instant::now();
        block_on(server.send(line));
        let response = block_on(server.receive(|message| message.get("method").is_none())).to_string();
        t.answer(started, if response.contains(r#""error":"#) { Err(response) } else { Ok(response) })
    };
    ask(call_of_size(16 * MB - 1)).works("rope");
    ask(call_of_size(16 * MB + 1)).refused("16 MB");
    // All of it has to pass through the pipe before the answer, while the other trials start their browsers.
    ask(call_of_size(300 * MB)).fails("16 MB").within(15);
    let ping = |depth: usize| {
        let nested = "[".repeat(depth) + &"]".repeat(depth);
        format!(r#"{{"jsonrpc":"2.0","id":7,"method":"ping","params":{{"_meta":{{"deep":{nested}}}}}}}"#)
    };
    ask(ping(124)).succeeds();
    ask(ping(100_000)).refused("128 deep");
    let notification = r#"{"jsonrpc":"2.0","method":"notifications/initialized"},"#;
    ask(format!("[{}{}]", notification.repeat(100), ping(1))).refused("100 messages");
    ask(format!("[{}{}]", notification.repeat(99), ping(1))).succeeds();
}

fn steps(t: &Trial) {
    let step = "bm25 rope rope\n";
    let run = |steps: String| t.run(format!("run {}", t.file("all.steps", steps)));
    run(step.repeat(9_999) + "bm25 sail sail").works("sail");
    run(step.repeat(10_001)).refused("10,000 steps");
    run("\n".repeat(4 * MB - step.len()) + step).works("rope");
    run("\n".repeat(4 * MB - step.len() + 1) + step).refused("4 MB");
    let client = t.mcp("");
    client.call("run", json!({"steps": vec![step; 500_000]})).refused("10,000 steps");
    client.call("run", json!({"steps": ["run ".repeat(5_000) + "guide"]})).refused("");
}

fn rows(t: &Trial) {
    let run = |steps: usize, csv: String| {
        let steps = format!("# webrain steps 2\n{}", "bm25 ${word} sail\n".repeat(steps));
        t.run(format!("run {} --each {}", t.file("each.steps", steps), t.file("each.csv", csv)))
    };
    run(10, format!("word\n{}", "sail\n".repeat(10_000))).works("row 10000, 10");
    run(10, format!("word\n{}", "sail\n".repeat(10_001))).fails("100,000");
    run(100, format!("word\n{}", "x".repeat(MB))).refused("64 MB");
    run(1, format!("word\n{}", "x".repeat(4 * MB))).refused("4 MB");
    run(1, "title\n".repeat(49) + "word\nsail").works("sail");
    run(1, "title\n".repeat(50) + "word\nsail").refused("no row names");
}

fn tests(t: &Trial) {
    for number in 0..=10_000 {
        t.file(&format!("many/{number}.steps"), "guide");
    }
    t.run("test many").refused("10,000 tests");
    t.run("test many/0.steps --workers 32").works("1 passed");
    t.run("test many/0.steps --workers 33").refused("32");
}

fn repeats(t: &Trial) {
    let (client, url) = (t.mcp(""), t.site.page("/count", "Counted"));
    client.step(format!("run 'fetch-http {url} --max 1000'")).succeeds();
    client.step(format!("run 'fetch-http {url} --max 1001'")).refused("1,000");
    t.equal(t.site.hits("/count"), 1_000);
}

fn images(t: &Trial) {
    let client = t.page("<p>Hello");
    let screenshots = |count| client.call("run", json!({"steps": vec!["screenshot"; count]}));
    t.equal(screenshots(4).succeeds().lacks("left out").images.len(), 4);
    t.equal(screenshots(6).works("2 earlier images").images.len(), 4);
}
