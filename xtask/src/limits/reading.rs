//! Reading and extraction.

use serde_json::{Value, json};

use super::site::{JSON, drip, endless, gzip, reply};
use super::trial::{Answer, Limit, Trial, limit};
use super::{GB, KB, MB, list, pad};

pub const LIMITS: &[Limit] = &[
    limit("A body over HTTP", body_size).mb(350),
    limit("A body over HTTP", body_time).seconds(45).waits(),
    limit("A response's headers", headers),
    limit("A local file, or a rendered page's HTML", local_file).seconds(60).mb(900),
    limit("A local file, or a rendered page's HTML", rendered_page).seconds(90).mb(900),
    limit("Elements and texts in a page", nodes).seconds(60).mb(900),
    limit("Nesting", nesting).mb(200),
    limit("Time to parse", parse_time).seconds(40),
    limit("A table's grid", grid).mb(200),
    limit("Scrolling a grid that draws only the rows in view", virtual_grid).seconds(120),
    limit("The tables or records of one page", extracted_size).seconds(60).mb(1_100),
    limit("`pages`", pages).seconds(60).mb(600),
    limit("A schema", schema).mb(400),
    limit("A CSS selector; an XPath", selector_size),
    limit("The work of one selector or XPath on a page", selector_cost).seconds(40),
    limit("The work of a page's style rules", style_cost).seconds(40),
    limit("Frames that `fetch` reads", frames),
    limit("Patterns", patterns).mb(400),
    limit("Microdata", microdata),
    limit("`search`", search),
    limit("`bm25`", bm25).mb(600),
];

/// What [`prose`] ends in.
pub const LAST_WORDS: &str = "The very last words";

pub fn paragraph() -> String {
    format!("<p>{}</p>\n", "The tide came in over the flats, and the boats lifted one by one. ".repeat(15))
}

/// A page of exactly `size` bytes.
pub fn prose(size: usize) -> String {
    let (paragraph, end) = (paragraph(), format!("<p>{LAST_WORDS}.</p>"));
    let room = size - end.len();
    pad(&paragraph.repeat(room / paragraph.len()), room) + &end
}

pub fn table(rows: &str) -> String {
    format!("<table><tr><th>Name<th>Value</tr>{rows}</table>")
}

/// Runs a command on a file that holds `html`.
#[track_caller]
fn on_file<'a>(t: &'a Trial, tool: &str, html: &str, flags: &str) -> Answer<'a> {
    t.run(format!("{tool} {} {flags}", t.file("page.html", html)))
}

fn body_size(t: &Trial) {
    let fetch_compressed = |size| {
        let body = gzip(prose(size).as_bytes());
        t.run(format!(
            "fetch {}",
            t.site.route("/gzip", move |_| reply(body.clone()).header("content-encoding", "gzip"))
        ))
    };
    fetch_compressed(32 * MB).works(LAST_WORDS);
    fetch_compressed(32 * MB + 1).refused("32 MB");
    let url = t.site.route("/endless", |_| endless("", paragraph().repeat(64)));
    for tool in ["fetch", "fetch-http", "table"] {
        t.run(format!("{tool} {url}")).refused("32 MB");
    }
    let hops = t.site.redirects(|_| reply(prose(4 * KB)));
    t.run(format!("fetch {hops}20")).works(LAST_WORDS);
    t.run(format!("fetch {hops}21")).refused("20");
}

fn body_time(t: &Trial) {
    let url = t.site.route("/drip/", |request| drip(vec![paragraph(); request.number], 1));
    t.together(&[&|| drop(t.run(format!("fetch {url}26")).works("The tide")), &|| {
        drop(t.run(format!("fetch {url}60")).fails("30 s").took(30, 33))
    }]);
}

fn headers(t: &Trial) {
    // The server adds the type, the length and the date.
    let url = t.site.route("/headers/", |request| {
        (3..request.number).fold(reply(prose(4 * KB)), |reply, n| reply.header(&format!("x-{n}"), n))
    });
    t.run(format!("fetch {url}1000")).works(LAST_WORDS);
    t.run(format!("fetch {url}1001")).refused("headers");
    t.not_tried("HTTP/2", "the trials' server has no TLS");
}

fn local_file(t: &Trial) {
    on_file(t, "fetch", &prose(128 * MB), "").works(LAST_WORDS);
    for size in [128 * MB + 1, 20 * GB] {
        t.run(format!("fetch {}", t.sparse_file("past.html", paragraph(), size))).refused("128 MB");
    }
}

fn rendered_page(t: &Trial) {
    let render = |size: usize| {
        // Hidden, the bulk costs the browser no layout.
        let html =
            format!("{}<div hidden id=bulk></div><script>bulk.append('x'.repeat({size}))</script>", prose(4 * KB));
        t.run(format!("fetch {} --render always", t.site.page("/", html)))
    };
    render(127 * MB).works(LAST_WORDS);
    render(129 * MB).fails("128 MB").within(20);
}

fn nodes(t: &Trial) {
    on_file(t, "fetch", &("<p>word</p>".repeat(1_999_000) + LAST_WORDS), "--whole").works(LAST_WORDS);
    on_file(t, "fetch", &"<p>word</p>".repeat(2_001_000), "").fails("4,000,000").within(6);
    // The parser opens each unclosed element again in every paragraph.
    let reopened = format!("<p>{}{}", list(100, |n| format!("<b id={n}>")).concat(), "<p>x".repeat(100_000));
    on_file(t, "fetch", &reopened, "").refused("more than it has bytes");
}

fn nesting(t: &Trial) {
    for tags in ["<div>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<span><b>"] {
        let html = list(20_000, |n| format!("{tags}word{n} ")).concat();
        t.equal(on_file(t, "fetch", &html, "--whole --format text").succeeds().within(3).count("word"), 20_000);
    }
    let html = "<div><section>".repeat(125) + "<p>Leaf</p>";
    on_file(t, "extract-regex", &html, "--patterns leaf=Leaf").works("Leaf");
    let fields = json!([{"name": "depth", "type": "xpath", "selector": "count(ancestor::*)"}]);
    on_file(t, "extract-json", &html, &format!("--base-selector p --fields '{fields}'")).works("252");
}

fn parse_time(t: &Trial) {
    let fetch = |start: String| on_file(t, "fetch", &(start + &prose(4 * KB)), "");
    let attributes = |count| format!("<p {}>Hello</p>", list(count, |n| format!("a{n}")).join(" "));
    fetch(r#"<img src="a.png"><video src="a.mp4"></video>"#.repeat(100_000)).works(LAST_WORDS).within(2);
    fetch(attributes(5_000)).works(LAST_WORDS);
    fetch(attributes(400_000)).fails("too long to parse").took(13, 20);
}

fn grid(t: &Trial) {
    let read = |columns: usize| {
        let head = list(columns, |n| format!("<th>h{n}")).concat();
        let rows = list(2_000, |n| format!("<tr><td>r{n}<td colspan={}>v{n}", columns - 1)).concat();
        on_file(t, "table", &format!("<table><tr>{head}{rows}</table>"), "--json")
    };
    t.equal(read(100).succeeds().json()["tables"][0][1_999]["h99"].as_str(), Some("v1999"));
    read(1_000).refused("50 places");
}

fn virtual_grid(t: &Trial) {
    let client = t.page(
        r#"<div id=pane style="height:200px;overflow:auto" onscroll="draw()"><div style="height:2000000px">
        <table id=grid><thead><tr><th>Id<th>Part<tbody id=rows></table></div></div><script>function draw() {
            const first = Math.floor(pane.scrollTop / 20);
            grid.style.cssText = `border-spacing:0;transform:translateY(${first * 20}px)`;
            rows.innerHTML = [...Array(12).keys()].map(n => `<tr style=height:20px><td>${first + n}<td>Rope`).join('');
        } draw()</script>"#,
    );
    client.step_to_end("table --output rows.csv").fails("of an unknown number of rows");
    let rows: Vec<_> = t.home().read("rows.csv").lines().skip(1).map(str::to_owned).collect();
    let in_order = rows == list(rows.len(), |n| format!("{n},Rope"));
    t.check(rows.len() > 2_000 && in_order, format!("{} rows, or not in order", rows.len()));
}

fn extracted_size(t: &Trial) {
    let is_whole = |name| t.home().path(name).metadata().is_ok_and(|file| file.len() > 235 * MB as u64);
    let items = format!("<div class=item>{}</div>", "word ".repeat(2_000)).repeat(200);
    let records = |count: usize| {
        let fields = list(count, |n| format!(r#"{{"name":"f{n}"}}"#)).join(",");
        on_file(
            t,
            "extract-json",
            &items,
            &format!("--base-selector .item --fields '[{fields}]' --output {count}.jsonl"),
        )
    };
    records(125).succeeds();
    t.check(is_whole("125.jsonl"), "records are missing");
    records(140).fails("256 MB").within(6);
    let rows = |count: usize| {
        let rows = format!("<tr><td rowspan={count}>{}<td>0{}", "word ".repeat(MB / 5), "<tr><td>1".repeat(count - 1));
        on_file(t, "table", &table(&rows), &format!("--output {count}.csv"))
    };
    rows(240).succeeds();
    t.check(is_whole("240.csv"), "rows are missing");
    rows(270).refused("256 MB");
}

fn pages(t: &Trial) {
    let pager = |path: &'static str, rows: usize| {
        t.site.route(path, move |request| {
            let cells = list(rows, |n| format!("<tr><td>p{}<td>{n}", request.number)).concat();
            reply(format!("{}<a rel=next href='{path}?page={}'>Next</a>", table(&cells), request.number + 1))
        })
    };
    let (short, long) = (pager("/short", 3), pager("/long", 50_000));
    t.run(format!("table {short}?page=1 --pages 1000")).works("p1000").lacks("p1001");
    t.run(format!("table {short}?page=1 --pages 1001")).refused("1,000");
    t.run(format!("table {long}?page=1 --pages 1000 --output rows.csv")).works("1,000,000 rows");
    t.equal(t.site.hits("/long"), 20);
}

fn schema(t: &Trial) {
    let (page, client) = (t.file("item.html", "<div>Rope</div>"), t.mcp(""));
    let extract =
        |fields: Value| client.call("extract_json", json!({"url": page, "base_selector": "div", "fields": fields}));
    let flat = |count| (0..count).map(|n| json!({"name": format!("f{n}")})).collect();
    let nested = |depth| {
        (1..depth)
            .fold(json!([{"name": "leaf"}]), |fields, _| json!([{"name": "in", "type": "nested", "fields": fields}]))
    };
    extract(flat(200)).works(r#""f199":"Rope""#);
    extract(flat(201)).refused("200 fields");
    extract(flat(200_000)).refused("200 fields");
    extract(nested(8)).works(r#""leaf":"Rope""#);
    extract(nested(10)).refused("8 deep");
    extract(nested(50)).refused("8 deep");
}

fn selector_size(t: &Trial) {
    let (page, client) = (t.file("item.html", "<div><p>Rope</p></div>"), t.mcp(""));
    let extract =
        |base: &str, field| client.call("extract_json", json!({"url": page, "base_selector": base, "fields": [field]}));
    let css = |selector: String| extract(&selector, json!({"name": "text"}));
    let xpath = |path: String| extract("div", json!({"name": "text", "type": "xpath", "selector": path}));
    let nested = |opening: &str, depth| opening.repeat(depth) + "p" + &")".repeat(depth);
    css(format!("p,.{}", "a".repeat(7_997))).works("Rope");
    css(format!("p,.{}", "é".repeat(7_997))).works("Rope");
    css(format!("p,.{}", "a".repeat(7_998))).refused("8,000");
    css(nested(":is(", 8)).works("Rope");
    css(nested(":is(", 9)).refused("8 levels");
    xpath(format!("p|{}", "a".repeat(998))).works("Rope");
    xpath(format!("p|{}", "a".repeat(999))).refused("1,000");
    xpath(nested("(", 15)).works("Rope");
    xpath(nested("(", 17)).refused("16");
}

fn selector_cost(t: &Trial) {
    let extract = |html: &str, selector: &str| {
        on_file(t, "extract-json", html, &format!(r#"--base-selector '{selector}' --fields '[{{"name":"text"}}]'"#))
    };
    let items = format!("<ul>{}</ul>", "<li><a>Rope</a></li>".repeat(1_000));
    extract(&items, "//li[count(//li) > 1]").works(r#""count":1000"#);
    extract(&items, "//li[count(//li[count(//li) > 1]) > 1]").fails("too much work").within(6);
    let deep = "<div><section>".repeat(100) + "Rope";
    extract(&deep, &(":is(".repeat(6) + "b" + &" div)".repeat(6))).fails("too much work").within(6);
}

fn style_cost(t: &Trial) {
    let page = |rules: usize| {
        let sheet = list(rules, |n| format!(".n{n} > * {{ display: none }}")).concat();
        format!("<style>{sheet}</style>{}{LAST_WORDS}", "<p>word".repeat(20_000))
    };
    on_file(t, "fetch", &page(100), "--whole").works(LAST_WORDS);
    on_file(t, "fetch", &page(20_000), "--whole").fails("style rules").within(20);
}

fn frames(t: &Trial) {
    let inner = t.site.page("/inner", prose(4 * KB));
    let fetch = |count: usize| {
        let outer = t.site.page(&format!("/outer-{count}"), format!("<iframe src={inner}></iframe>").repeat(count));
        t.run(format!("fetch {outer}"))
    };
    t.equal(fetch(8).succeeds().count(LAST_WORDS), 8);
    fetch(9).says("first 8 of 9 frames");
}

fn patterns(t: &Trial) {
    let find = |words: usize, patterns: Vec<String>| {
        let html = format!("<p>{}", list(words, |n| format!("k{n}")).join(" "));
        on_file(t, "extract-regex", &html, &format!("--patterns '{}'", json!(patterns)))
    };
    find(60, list(50, |n| format!(r"p{n}=\bk{n}\b"))).works("k49");
    find(60, list(51, |n| format!(r"p{n}=\bk{n}\b"))).refused("50 patterns");
    find(60, list(50, |n| format!(r"p{n}=k{n}\w{{0,70}}"))).works("k49");
    find(60, vec![r"big=(\w{500}){500}".into()]).refused("limit");
    find(100_000, vec![r"code=k\d+".into()]).works("k99999");
    find(100_001, vec![r"code=k\d+".into()]).refused("100,000");
}

fn microdata(t: &Trial) {
    let read = |html: String| on_file(t, "get-jsonld", &html, "");
    let nested = |depth: usize| {
        format!("<div itemscope>{}<b itemprop=name>Leaf</b>", "<div itemprop=in itemscope>".repeat(depth - 1))
    };
    read(nested(32)).works("Leaf").lacks("problems");
    read(nested(33)).works("problems").lacks("Leaf");
    // Each item holds the next one twice.
    let item = |side, n: usize| format!("<p id={side}{n} itemprop=in itemscope itemref='a{0} b{0}'></p>", n + 1);
    let pairs = list(30, |n| item("a", n) + &item("b", n)).concat();
    read(format!("<div itemscope itemref='a0 b0'></div>{pairs}")).works("problems").within(3);
}

fn search(t: &Trial) {
    let hit = |n| json!({"title": format!("Hit {n}"), "url": t.site.url(&format!("/{n}")), "content": "Rope"});
    t.site.file("/search", JSON, json!({"results": (0..80).map(hit).collect::<Value>()}).to_string());
    t.env("SEARXNG_URL", &t.site.url(""));
    let client = t.mcp("");
    let search = |query: &str, limit| client.call("search", json!({"engine": "searxng", "q": query, "limit": limit}));
    t.equal(search(&"é".repeat(2_000), 50).succeeds().json()["results"].as_array().map(Vec::len), Some(50));
    search(&"é".repeat(2_001), 5).refused("2,000");
    search("rope", 51).refused("50");
}

fn bm25(t: &Trial) {
    let (client, items) = (t.mcp(""), list(1_000_001, |n| format!("w{n}")));
    let rank = |query: &str, count: usize| client.call("bm25", json!({"query": query, "items": items[..count]}));
    rank("w999999", 1_000_000).works(r#""index":999999"#);
    rank("w1", 1_000_001).refused("1,000,000");
    rank(&items[..100_000].join(" "), 100_000).works("index").within(3);
}
