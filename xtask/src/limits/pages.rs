//! Pages and actions.

use serde_json::json;

use super::calls::MAX_IMAGE_BYTES;
use super::reading::paragraph;
use super::site::{Site, drip, reply};
use super::trial::{Limit, Trial, limit};
use super::{MB, list, pad};

pub const LIMITS: &[Limit] = &[
    limit("Waiting for a target to become usable", usable).waits(),
    limit("Waiting for an action's work", settling).seconds(45).waits(),
    limit("Waiting for a page's parts before it is read", parts).seconds(45).waits(),
    limit("Waiting for a server to answer a navigation", navigation).seconds(50).waits(),
    limit("A page that does not answer", frozen).seconds(50).waits(),
    limit("`wait` and `eval`", waits).seconds(60).waits(),
    limit("Elements read in one document", elements).seconds(90).mb(300),
    limit("Frames read", frames).seconds(60),
    limit("A control's name and value in a view", names),
    limit("A target; a `find` query", targets),
    limit("A text to type; a script", texts).seconds(60),
    limit("Options that `select` searches", options).seconds(120),
    limit("A folder to `upload`", folder).seconds(60),
    limit("A value from `eval`", value).seconds(60).mb(400),
    limit("One message from the browser; one to it", browser_message).seconds(60).mb(600),
    limit("`press --repeat`; `click --count`; `scan --max-scrolls`", counts).seconds(90),
    limit("Tabs in a session", tabs).seconds(120).mb(150),
    limit("Console messages and requests kept for a page", logs).seconds(60),
    limit("`expect`", expect).seconds(60).waits(),
    limit("Assertions that `history` writes for one action", assertions),
    limit("Steps kept by `history`", history).seconds(90),
    limit("A screenshot", screenshot).seconds(90).mb(600),
    limit("An emulated window", window).mb(200),
];

fn usable(t: &Trial) {
    let client = t.page(r#"<button id=pay disabled onclick="this.after('Paid')">Pay</button>"#);
    client.step("click #pay").fails("disabled").took(1.9, 4);
    client.eval("void setTimeout(() => pay.disabled = false, 1800)").succeeds();
    client.step("click #pay").works("Paid");
}

fn settling(t: &Trial) {
    let client = t.page(
        r#"<button onclick="fetch('/slow/2000').then(r => r.text()).then(text => this.after(text))">Soon</button>
        <button onclick="fetch('/never')">Never</button>"#,
    );
    client.step("click Soon").works("Answered after");
    client.step("click Never").works("still busy").took(3, 5);
    let arriving = t.site.route("/arriving/", |request| {
        let start = pad("<!doctype html><title>Slow</title>", 2_000);
        drip([vec![start], vec![" ".into(); request.number], vec![paragraph()]].concat(), 1)
    });
    client.step(format!("navigate {arriving}6")).works("The tide");
    client.step(format!("navigate {arriving}60")).says("still").took(10, 13);
}

fn parts(t: &Trial) {
    let read = |count: u32| {
        let client = t.page(&format!(
            "<table id=t><tr><th>Part<th>Size</table><script>(async () => {{ for (let n = 1; n <= {count}; n++) {{
              await fetch('/slow/200?' + n); t.insertRow().innerHTML = '<td>Part ' + n + '<td>1' }} }})()</script>"
        ));
        client.step("table")
    };
    read(45).works("Part 45");
    read(1000).fails("still loading").took(10, 13);
}

fn navigation(t: &Trial) {
    let navigate = |path| t.page("<p>Hello").step(format!("navigate {}", t.site.url(path)));
    t.together(&[&|| drop(navigate("/slow/20000").works("Answered after")), &|| {
        drop(navigate("/never").fails("25 s").took(25, 28))
    }]);
}

fn frozen(t: &Trial) {
    let client = t.page(r#"<button onclick="for (;;);">Freeze</button>"#);
    client.step("click Freeze").fails("20 s").took(20, 28);
    client.step("snapshot").works("Freeze");
}

fn waits(t: &Trial) {
    t.together(&[
        &|| drop(t.page("<p>Hello").step("wait --text Never --timeout-ms 100000").fails("waited 2").took(25, 29)),
        &|| drop(t.page("<p>Hello").eval("new Promise(() => {})").fails("did not finish").took(25, 29)),
        &|| {
            t.run(format!("navigate {}", t.site.page("/", "<p>Hello"))).succeeds();
            t.run(r#"eval "new Promise(done => setTimeout(done, 35000, 'Done'))""#).works("Done");
        },
    ]);
    t.not_tried("a command's eval for all 10 minutes", "that is too long; one of 35 s works");
}

fn elements(t: &Trial) {
    let client = t.page("<p>Hello");
    let after = |script: String, step: &str| {
        let url = t.site.page("/made", format!("<body><p>First words</p><script>{script}</script><p>Last words"));
        client.step(format!("navigate {url}")).succeeds();
        client.step(step)
    };
    let thousands =
        |n| format!("document.body.insertAdjacentHTML('beforeend', `<p>${{'<i></i>'.repeat(1000)}}</p>`.repeat({n}))");
    after(thousands(199), "snapshot").works("Last words").lacks("larger than");
    after(thousands(201), "snapshot").works("First words").says("larger than");
    let nested = |depth| {
        format!(
            "let e = document.body; for (let n = 0; n < {depth}; n++) e = e.appendChild(document.createElement('div')); e.append('Leaf')"
        )
    };
    after(nested(595), "snapshot").works("Leaf").says("Last words");
    // What comes after the deep part is not past any limit.
    after(nested(700), "snapshot").works("First words").says("Last words").says("than can be read").lacks("Leaf");
    let listeners = |count| {
        format!(
            "for (let n = 1; n <= {count}; n++) {{ const e = document.body.appendChild(document.createElement('div'));
            e.append(`Item ${{n}}.`); e.addEventListener('click', () => document.title = `Hit ${{n}}`) }}"
        )
    };
    after(listeners(5_000), "find 'Item 5000.'").works(r#"clickable "Item 5000.""#);
    after(listeners(20_000), "click 'Item 20000.'").succeeds();
    client.step("page_info").works("Hit 20000");
}

fn frames(t: &Trial) {
    let client = t.mcp("");
    let open = |url: String| client.step(format!("navigate {url}"));
    let side_by_side =
        |count| t.site.page("/wide", list(count, |n| format!("<iframe srcdoc='Frame {}.'></iframe>", n + 1)).concat());
    open(side_by_side(50)).works("Frame 50.").lacks("not read");
    open(side_by_side(51)).works("Frame 50.").says("too many frames").lacks("Frame 51.");
    let nested = t.site.route("/nest/", |request| match request.number {
        0 => reply("Leaf"),
        left => reply(format!("<iframe src=/nest/{} width=100% height=600></iframe>", left - 1)),
    });
    open(format!("{nested}8")).works("Leaf");
    open(format!("{nested}9")).works("too many frames").lacks("Leaf");
    let other = Site::start_on("127.0.0.2");
    let stuck = other.page(
        "/",
        "<p>Inside<script>onmessage = () => { const r = new XMLHttpRequest; r.open('GET', '/never', false); r.send() }</script>",
    );
    open(t.site.page("/", format!("<p>Outside</p><iframe src='{stuck}'></iframe>"))).works("Inside");
    client.eval("frames[0].postMessage(1, '*')").succeeds();
    client.step("snapshot").works("Outside").says("not").lacks("Inside").took(3, 5);
}

fn names(t: &Trial) {
    let (name, value) = ("n".repeat(119) + "N", "v".repeat(1_999) + "V");
    let client = t.page(&format!("<input aria-label={name} value={value}>"));
    client.step("snapshot --target input").works(&name).says(&value);
    let past = t.site.page("/past", format!("<input aria-label={} value={}>", "n".repeat(MB), "v".repeat(MB)));
    client.step(format!("navigate {past}")).works("n…").says("v…").lacks(&"n".repeat(121)).lacks(&"v".repeat(2_001));
}

fn targets(t: &Trial) {
    for letter in ["a", "é"] {
        let client = t.page(&format!("<button>Pay</button><p>{}", letter.repeat(1_000)));
        client.step(format!("hover button,.{}", letter.repeat(3_992))).works("Pay");
        client.step(format!("hover button,.{}", letter.repeat(3_993))).refused("4,000");
        client.step(format!("find {}", letter.repeat(1_000))).works(&letter.repeat(50));
        client.step(format!("find {}", letter.repeat(1_001))).refused("1,000");
    }
}

fn texts(t: &Trial) {
    let client = t.page("<textarea id=box></textarea><div id=rich contenteditable>Draft</div>");
    let type_into = |target, text: String| client.call("type", json!({"target": target, "text": text}));
    client.eval(pad("6 * 7", MB)).works("42");
    client.eval(pad("6 * 7", MB + 1)).refused("1048576");
    type_into("#box", "x".repeat(MB + 1)).refused("1048576");
    type_into("#box", ("word ".repeat(12) + "end\n").repeat(MB / 64)).succeeds().within(15);
    client.eval("box.value.length").works("1048576");
    type_into("#rich", ["line"; 501].join("\n")).refused("500 lines");
    type_into("#rich", ["line"; 500].join("\n")).succeeds().within(10);
}

fn value(t: &Trial) {
    let client = t.page("<p>Hello");
    client.eval(format!("'x'.repeat({})", 32 * MB - 2)).works("offset");
    for size in [32 * MB + 1, 300 * MB] {
        client.eval(format!("'x'.repeat({size})")).fails("32 MB").within(6);
    }
}

fn browser_message(t: &Trial) {
    let client = t.page("<p>Hello");
    client.eval(format!("console.log('x'.repeat({}))", 100 * MB)).succeeds();
    client.step("console").works("a message of 100 MB");
    t.not_tried("512 MB", "Chrome takes a minute to send that; one of 100 MB is read");
    t.not_tried("100 MB to the browser", "the limits on scripts, texts and files come first");
}

fn counts(t: &Trial) {
    let client = t.page(
        "<button>Go</button><script>keys = clicks = 0; onkeydown = () => keys++; onclick = () => clicks++</script>",
    );
    client.step("press a --repeat 500").succeeds();
    client.step("press a --repeat 501").refused("500");
    client.step("click Go --count 3").succeeds();
    client.step("click Go --count 4").refused("at most 3");
    client.eval("[keys, clicks]").works("[500,3]");
    client.step("scan --max-scrolls 1001").refused("1,000");
    let feed = t.site.page("/feed", list(10, |n| format!("<p style='height: 90vh'>Row {n}.")).concat());
    client.step(format!("navigate {feed}")).succeeds();
    client.step("scan --max-scrolls 1000").works("Row 9.");
    t.not_tried("scrolling all 1,000 screens", "that takes minutes");
}

fn options(t: &Trial) {
    let client = t.page(
        r#"<div id=list role=listbox aria-label=Rows style="height:40px;overflow:auto"><div id=rows style="height:1e6px"></div></div>
        <div id=tree role=tree aria-label=Tree></div><script>
        (list.onscroll = () => rows.innerHTML = `<div role=option style="position:relative;top:${list.scrollTop}px">Row ${list.scrollTop}</div>`)();
        for (let n = 0; n < 60; n++) tree.innerHTML += `<div role=treeitem aria-expanded=false><button style="width:20px;height:9px" onclick="parentNode.ariaExpanded = true"></button> Branch ${n}</div>`
        </script>"#,
    );
    client.step("select Rows Last").fails("not searched");
    client.step("select Tree Leaf").fails("not searched");
    client.eval("[list.scrollTop / 20, tree.querySelectorAll('[aria-expanded=true]').length]").works("[300,50]");
}

fn folder(t: &Trial) {
    let client = t.page(r#"<input type=file webkitdirectory onchange="this.after('Got ' + files.length)">"#);
    for n in 0..10_000 {
        t.file(&format!("album/{n}"), "");
    }
    client.step("upload input album").works("Got 10000");
    t.file("album/more", "");
    client.step("upload input album").refused("10000");
}

fn tabs(t: &Trial) {
    let client = t.page("<p>Hello");
    for _ in 0..99 {
        client.step("tab new").succeeds();
    }
    client.step("tab new").refused("100 tabs");
    client.eval("void open()").succeeds();
    client.step("tab list").works("t100").lacks("t101");
}

fn logs(t: &Trial) {
    let (client, too_long) = (t.page("<p>Hello"), "x".repeat(2_000));
    t.site.page("/ping/", "Pong");
    client.eval("for (let n = 1; n <= 5000; n++) console.log(`m${n}.`.padEnd(10000, 'x'))").succeeds();
    client.step("console --output console.txt").succeeds();
    client
        .step("console --filter m4501.")
        .works("m4501.")
        .says("4,500 earlier")
        .says(&too_long[100..])
        .lacks(&too_long);
    client.step("console --filter m4500.").succeeds().lacks("m4500.x");
    client
        .eval("for (let n = 1; n <= 600; n++) await (await fetch(`/ping/${n}.`.padEnd(3000, 'x'))).text()")
        .succeeds();
    client.step("network --filter /ping/600.").works("/ping/600.x").says("earlier").lacks(&too_long);
    client.step("network --filter /ping/103.").works("/ping/103.x");
    client.step("network --filter /ping/100.").succeeds().lacks("/ping/100.x");
}

fn expect(t: &Trial) {
    let client = t.page("<p>Hello");
    client.step("expect Goodbye").fails("wanted").took(5, 7);
    client.step("expect Goodbye --timeout-ms 1000000000").fails("wanted").took(25, 30);
}

fn assertions(t: &Trial) {
    let fill = "for (let n = 0; n < 900; n++) out.insertAdjacentHTML('beforeend', `<p>Sum ${n}</p><li>Part ${n}</li>`)";
    let client = t.page(&format!("<button onclick=\"{fill}\">Fill</button><div id=out></div>"));
    client.step("click Fill").succeeds();
    t.equal(client.step("history").count("expect "), 10);
}

fn history(t: &Trial) {
    let client = t.page("<p>Hello");
    for number in 0..1_999 {
        client.eval(number.to_string());
    }
    client.step("history").works("navigate").lacks("no longer kept");
    client.eval("1999").succeeds();
    client.step("history").works("1 earlier steps").lacks("navigate");
    for _ in 0..3 {
        client.eval(format!("'{}'.length", "x".repeat(900_000))).succeeds();
    }
    client.step("history").works("2,002 earlier steps");
}

fn screenshot(t: &Trial) {
    let client = t.page("<body style='margin: 0'><div id=box style='background: teal'>Hello</div>");
    let resize = |width, height| client.eval(format!("box.style.width = '{width}px'; box.style.height = '{height}px'"));
    for (width, height, saved_height) in [(1_000, 32_000, 32_000), (1_000, 1_000_000, 32_000), (8_000, 20_000, 8_000)] {
        resize(width, height).succeeds();
        let answer = client.step("screenshot --target #box --output shot.png --overwrite").succeeds();
        t.equal(image::image_dimensions(t.home().path("shot.png")).ok(), Some((width, saved_height)));
        t.equal(answer.text.contains("too much to capture"), height != saved_height);
        t.equal(answer.text.contains("top 3000 px"), width == 1_000);
        t.check(answer.images[0].len() <= MAX_IMAGE_BYTES, "the reply's image is over 700 KB");
    }
    resize(40_000, 100).succeeds();
    client.step("screenshot --target #box").works("32000 by 100").says("too much to capture");
}

fn window(t: &Trial) {
    let client = t.page("<p>Hello");
    for (width, height) in [(100, 8_000), (8_000, 100)] {
        client.step(format!("emulate --width {width} --height {height}")).succeeds();
        client.eval("[innerWidth, innerHeight]").works(&format!("[{width},{height}]"));
    }
    client.step("emulate --width 99").refused("100");
    client.step("emulate --height 8001").refused("8,000");
}
