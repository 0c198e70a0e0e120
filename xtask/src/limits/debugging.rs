//! Mocks, the console and other help in debugging.

use super::site::{JSON, reply};
use super::trial::{Limit, Trial, limit};
use super::{MB, list, pad};

pub const LIMITS: &[Limit] = &[
    limit("Mocks in a session", mocks).seconds(60).mb(300),
    limit("A logged object", logged_object),
    limit("Source maps that `console` reads", source_maps).seconds(60).mb(300),
    limit("A response's body in a HAR file", archive),
    limit("Overflowing elements that `page_info` names", overflow),
];

fn mocks(t: &Trial) {
    let client = t.page("<p>Hello");
    let (largest, larger) = (t.sparse_file("a.bin", "", 10 * MB), t.sparse_file("b.bin", "", 10 * MB + 1));
    client.step(format!("mock /large --file {largest}")).succeeds();
    client.eval("(await (await fetch('/large')).blob()).size").works("10485760");
    client.step(format!("mock /larger --file {larger}")).fails("10 MB");
    client.step(format!("mock {} --abort", "x".repeat(2_001))).fails("2000");
    client.step("mock /late --delay-ms 600001").fails("600000");
    for number in 2..=100 {
        client.step(format!("mock /{number}. --abort")).succeeds();
    }
    client.step("mock /101. --abort").fails("at most 100");
}

fn logged_object(t: &Trial) {
    let client = t.page("<p>Hello");
    client.eval("let deep = {}; for (let n = 9999; n > 0; n--) deep = {['d' + n]: deep}; console.log(deep)").succeeds();
    client.eval("console.log({list: Array.from({length: 100000}, (_, n) => `m${n}.`)})").succeeds();
    client.step("console").works("d6: …").lacks("d7").says("m198.").lacks("m199.");
}

fn source_maps(t: &Trial) {
    const MAP: &str = r#"{"version":3,"sources":["app.ts"],"names":[],"mappings":"AAAA"}"#;
    let script = |name: &str, map: &str| {
        let code = format!("console.log('{name}')\n//# sourceMappingURL={map}");
        format!("<script src={}></script>", t.site.file(&format!("/{name}.js"), "text/javascript", code))
    };
    let map = t.site.file("/small.map", JSON, MAP);
    let client = t.page(&list(21, |number| script(&format!("s{number}"), &map)).concat());
    t.equal(client.step("console").count("app.ts:1"), 20);

    let large = script("large", &t.site.file("/large.map", JSON, pad(MAP, 32 * MB + 1)));
    let slow = script("slow", &t.site.route("/slow.map", |_| reply(MAP).after(20)));
    client.step(format!("navigate {}", t.site.page("/unmapped", large + &slow))).succeeds();
    client.step("console").works("32 MB").says("within 5 s").says("slow.js:1").within(8);
}

fn archive(t: &Trial) {
    let client = t.page("<p>Hello");
    for (name, size) in [("kept", MB), ("dropped", MB + 1)] {
        let url = t.site.file(&format!("/{size}"), "text/plain", pad(name, size));
        client.eval(format!("(await (await fetch('{url}')).text()).length")).succeeds();
    }
    let receipt = client.step("network --output all.har").succeeds().json();
    let file = std::fs::read_to_string(receipt["output"].as_str().unwrap_or_default()).unwrap_or_default();
    t.equal((file.contains("kept  "), file.contains("dropped  ")), (true, false));
}

fn overflow(t: &Trial) {
    let client = t.page(&"<div class=wide style='width:9000px'>Wide</div>".repeat(50));
    t.equal(client.step("page-info").count("div.wide"), 10);
}
