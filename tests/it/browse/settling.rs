//! An action answers when its own work is done, and not before.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::routing::get;
use futures_util::{SinkExt, StreamExt, stream};
use serde_json::json;
use tokio::sync::Notify;

use super::Page;
use crate::support::{assert_has, assert_lacks};

/// A stream of server-sent events that gives "First" at once, and "Last" and its end when the gate is opened.
fn gated_events(gate: &Arc<Notify>) -> Router {
    let gate = gate.clone();
    let events = async move || {
        let last = stream::once(async move {
            gate.notified().await;
            "data: Last\n\n"
        });
        let all = stream::iter(["data: First\n\n"]).chain(last).map(Ok::<_, std::io::Error>);
        ([("content-type", "text/event-stream")], Body::from_stream(all))
    };
    Router::new().route("/events", get(events))
}

#[tokio::test]
async fn a_stream_is_named_until_it_ends_and_wait_follows_it() {
    let html = r#"<p id=out></p><button>Idle</button>
        <button onclick="new EventSource('/events').onmessage = (e) => { out.append(e.data); if (e.data == 'Last') e.target.close() }">Events</button>
        <button onclick="read()">Body</button><script>async function read() {
          for await (const part of (await fetch('/events')).body.pipeThrough(new TextDecoderStream())) out.append(part) }</script>"#;
    let gate = Arc::new(Notify::new());
    let page = Page::serve_all(&[("/", html)], gated_events(&gate)).await;
    for button in ["Events", "Body"] {
        page.says(&format!("click {button}"), &["First", "still busy: the stream"]).await;
        page.says("click Idle", &["still busy: the stream"]).await;
        page.says("wait --timeout-ms 100", &["waited", "still busy: the stream"]).await;
        gate.notify_one();
        assert_lacks(&page.says("wait", &["the page has settled", "Last"]).await, "still busy");
    }
}

#[tokio::test]
async fn chains_retries_and_late_timers_are_followed_to_their_end() {
    let page = Page::serve(
        r#"<p id=out></p><script>const say = (text) => out.textContent = text, pause = (ms) => new Promise((go) => setTimeout(go, ms));
        async function drop() { for (let n = 1; n <= 8; n++) { await fetch('/slow/20'); say(`Deleted ${n} items`) } }
        async function save() { say('Saved'); await fetch('/slow/20'); await pause(1200); say('Rolled back') }
        function poll() { say('Sent'); let n = 0;
          const id = setInterval(async () => { await fetch('/slow/10'); if (++n == 6) { clearInterval(id); say('Exported') } }, 100) }
        async function spell() { say(''); for (const c of 'At an uneven pace') { out.append(c); await pause(70 + out.textContent.length) } }
        onpopstate = () => say('Went back');
        function idle() { say('Noted'); setTimeout(say, 60000); setInterval(() => {}, 50); fetch('/never', { keepalive: true }).catch(() => {}) }
        async function keep() { say('Kept'); await fetch('/slow/50', { keepalive: true }); say('Not kept') }
        function draw(end) { performance.now() > end ? say('Drawn') : requestAnimationFrame(() => draw(end)) }
        function hire() { say('Hired'); new Worker(URL.createObjectURL(new Blob(['setTimeout(postMessage, 200, 1)']))).onmessage = () => say('Worked') }</script>
        <button onclick=keep()>Keep</button><button onclick="draw(performance.now() + 900)">Draw</button><button onclick=hire()>Hire</button>
        <button onclick="drop()">Delete</button><button onclick=save()>Save</button>
        <button onclick=spell()>Write</button><button onclick="say('Going'); history.pushState(0, '', '#a'); history.back()">Back</button>
        <button onclick="say('Looking'); new IntersectionObserver(() => say('In sight')).observe(out)">Look</button>
        <button onclick=poll()>Export</button><button onclick=idle()>Note</button>
        <button onclick="out.innerHTML = '<span class=time-spinner><b>09</b><b>10</b></span>'">Time</button>"#,
    )
    .await;
    for (button, end) in [
        ("Delete", "Deleted 8 items"),
        ("Save", "Rolled back"),
        ("Export", "Exported"),
        ("Write", "uneven pace"),
        ("Back", "Went back"),
        ("Look", "In sight"),
        ("Keep", "Not kept"),
        ("Draw", "Drawn"),
        ("Hire", "Worked"),
    ] {
        let mut answer = page.ok(&format!("click {button}")).await;
        if answer.contains("still busy") {
            answer += &page.ok("wait").await;
        }
        assert_has(&answer, end);
    }
    assert_lacks(&page.says("click Note", &["Noted"]).await, "still busy");
    assert_lacks(&page.says("click Time", &["0910"]).await, "still busy");
}

#[tokio::test]
async fn the_pages_own_motion_stays_out_but_a_result_that_its_timer_draws_does_not() {
    let page = Page::serve(
        r#"<p>Time <span id=clock></span></p><table><tr><td>Rope<td class=price>1<tr><td>Tar<td class=price>2</table>
        <div id=chat></div><p id=out></p><button>Dead</button><button onclick="queued = 'Order ' + ++orders">Order</button><script>
        let beat = 0, orders = 0, queued;
        setInterval(() => {
          clock.textContent = ++beat; document.querySelectorAll('.price')[beat % 2].textContent = beat;
          chat.insertAdjacentHTML('beforeend', `<p>Visitor ${beat} joined`); if (beat > 3) chat.firstChild.remove();
          if (queued) out.textContent = queued; queued = '' }, 50)</script>"#,
    )
    .await;
    page.eval("new Promise((go) => setTimeout(go, 120))").await;
    for (step, said) in [("click Dead", "nothing changed"), ("click Order", "Order 1"), ("click Order", "Order 2")] {
        let answer = page.says(&step.replace("Order", "'button \"Order\"'"), &[said, "changing by itself"]).await;
        for moving in ["Time", "Rope", "Visitor", "still busy"] {
            assert_lacks(&answer, moving);
        }
    }
}

#[tokio::test]
async fn what_an_action_hands_to_the_pages_own_timer_is_its_work() {
    let html = r#"<p id=cart></p><button onclick="items++">Add</button><button onclick="dirty = true; this.after(' Saved')">Edit</button>
        <script>let items = 0, left = 9000, dirty; setInterval(() => cart.textContent = `${items} items, held for ${left--} s`, 30);
        setInterval(() => { if (dirty) fetch('/slow/400', { method: 'POST' }).then(() => cart.after('Rolled back')); dirty = false }, 50)</script>"#;
    let page = Page::serve(html).await;
    page.eval("new Promise((go) => { const end = left - 5; setInterval(() => left < end && go(), 20) })").await;
    page.says("click Add", &["1 items"]).await;
    let answer = page.ok("click Edit").await;
    page.site.asked("/slow/400").await;
    assert_has(&(answer + &page.ok("wait").await), "Rolled back");
}

#[tokio::test]
async fn reading_gives_a_page_that_loads_in_parts_whole_or_says_that_it_is_not() {
    let table = |script: &str| {
        format!(
            "<p>{}<table><tr><th>Part<th>Size<tbody id=rows><tr><td colspan=2>Loading...</table><script>{script}</script>",
            "The chandlery keeps these parts in stock. ".repeat(30)
        )
    };
    let parts = table(
        "(async () => { for (let n = 1; n <= 8; n++) {
          await fetch('/slow/30'); if (n == 1) rows.innerHTML = ''; rows.insertRow().innerHTML = `<td>Part ${n}<td>${n}` } })()",
    );
    let page = Page::serve_all(&[("/", "Home"), ("/parts", &parts)], Router::new()).await;
    let url = page.site.url("/parts");
    assert_lacks(&page.says(&format!("table {url}"), &["Part 1", "Part 8"]).await, "oading");
    page.says(&format!("fetch {url}"), &["Part 8"]).await;
    assert_lacks(&page.refuses(&format!("table {url} --render never"), &["still loading"]).await, "Loading...");
}

#[tokio::test]
async fn react_is_awaited_through_transitions_suspense_and_effects() {
    let page = Page::serve(
        r#"<div id=app></div><script src=/npm/react/umd/react.production.min.js></script>
        <script src=/npm/react-dom/umd/react-dom.production.min.js></script><script>
        const h = React.createElement;
        const Slow = ({ text }) => { for (const end = performance.now() + 3; performance.now() < end;); return h('i', null, text) };
        const Details = React.lazy(() => fetch('/slow/150').then(() => ({ default: () => h('p', null, 'Details arrived') })));
        function App() {
          const [query, setQuery] = React.useState(''), [found, setFound] = React.useState(''), [open, setOpen] = React.useState(false);
          React.useEffect(() => {
            const timer = query && setTimeout(() => fetch('/slow/80').then(() => React.startTransition(() => setFound(query))), 200);
            return () => clearTimeout(timer) }, [query]);
          return [h('input', { 'aria-label': 'Search', value: query, onChange: (e) => setQuery(e.target.value) }),
            found && h('p', null, 'Found ' + found, ...Array.from({ length: 20 }, () => h(Slow, { text: '' }))),
            h('div', { onClick: () => setOpen(true) }, 'Open'), open && h(React.Suspense, { fallback: 'Wait' }, h(Details))];
        }
        ReactDOM.createRoot(app).render(h(App))</script>"#,
    )
    .await;
    assert_eq!(page.view.matches("clickable").count(), 1, "{}", page.view);
    page.says("type Search 'Zoë 山田 🌊'", &["Found Zoë 山田 🌊"]).await;
    page.says("click Open", &["Details arrived"]).await;
}

#[tokio::test]
async fn vue_is_awaited_through_transitions_and_async_components() {
    let page = Page::serve(
        r#"<style>.v-enter-active, .v-leave-active { transition: opacity .2s } .v-enter-from, .v-leave-to { opacity: 0 }</style>
        <div id=app><input v-model=name aria-label=Name><button @click="step++">Next</button>
        <transition mode=out-in><p v-if="step == 0">Step one</p><div v-else><later :name=name></later></div></transition></div>
        <script src=/npm/vue/dist/vue.global.prod.js></script><script>
        const later = Vue.defineAsyncComponent(() => new Promise((done) => {
          const request = new XMLHttpRequest(); request.open('GET', '/slow/150');
          request.onload = () => done({ props: ['name'], template: '<p>Welcome, {{ name }}</p>' }); request.send() }));
        Vue.createApp({ data: () => ({ step: 0, name: '' }), components: { later } }).mount('#app')</script>"#,
    )
    .await;
    page.ok("type Name Ada").await;
    page.says("click Next", &["+ Welcome, Ada", "- Step one"]).await;
}

#[tokio::test]
async fn a_page_that_is_never_idle_delays_no_action() {
    let events = || async {
        let open = stream::iter([Ok::<_, std::io::Error>("data: open\n\n")]).chain(stream::pending());
        ([("content-type", "text/event-stream")], Body::from_stream(open))
    };
    let html = r#"<button onclick="this.after(' Muted')">Mute</button><button onclick="fetch('/never?mine')">Hang</button><script>
        (function draw() { requestAnimationFrame(draw) })(); (function tick() { setTimeout(tick, 200) })();
        (async () => { for (;;) await (await fetch('/slow/100')).text() })(); fetch('/never'); new EventSource('/events')</script>"#;
    let page = Page::serve_all(&[("/", html)], Router::new().route("/events", get(events))).await;
    assert_has(&page.view, "still busy: \"/never\"");
    assert_lacks(&page.says("click Mute", &["Muted"]).await, "still busy");
    page.says("click Hang", &["still busy: \"/never?mine\""]).await;
}

#[tokio::test]
async fn late_work_of_every_kind_is_in_the_same_reply() {
    let pages = [
        (
            "/",
            r#"<p id=out></p><script>const say = (text) => out.textContent = text; let queued;
            const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 100, "From the worker"); postMessage("Ready")'])));
            worker.onmessage = (e) => say(e.data); setInterval(() => { if (queued) say(queued); queued = '' }, 100)</script>
            <button onclick="say('Asked'); worker.postMessage(1)">Worker</button><button onclick="queued = 'From the queue'">Queue</button>
            <button onclick="say('Order saved'); setTimeout(say, 900, '')">Toast</button><button>Idle</button>
            <button onclick="out.innerHTML = '<span role=alert>Wrong code</span>'">Verify</button>
            <button onclick="fetch('/missing'); console.error('Out of rope')">Fail</button>
            <button onclick="say('Started'); setTimeout(say, 2500, 'Finished')">Long</button>"#,
        ),
        ("/shell", "<div id=root></div><script>setTimeout(() => root.textContent = 'Drawn late', 1300)</script>"),
        ("/late", "<h1>Top</h1><script>setTimeout(() => document.body.append('Drawn soon'), 300)</script>"),
        (
            "/paged",
            "<h1>List</h1><script>(async () => { for (const ms of [50, 60, 70]) await fetch('/slow/' + ms);
            document.body.append('All pages') })()</script>",
        ),
        ("/refresh", "<meta http-equiv=refresh content='0;url={other}/late'>Moved"),
    ];
    let page = Page::serve_all(&pages, Router::new()).await;
    page.ok("wait Ready").await;
    page.says("click Worker", &["From the worker"]).await;
    page.says("click Queue", &["From the queue"]).await;
    page.says("click Toast", &["shown for a moment: \"Order saved\""]).await;
    page.says("click Idle", &["nothing changed"]).await;
    page.says("click Verify", &["+ alert: Wrong code"]).await;
    page.says("click Verify", &["shown again: \"Wrong code\""]).await;
    page.says("click Fail", &["console error: \"Out of rope\"", "/missing\" 404"]).await;
    page.ok("click Long").await;
    page.says("wait Finished --gone Started --target #out --url 127.*/", &["\"Finished\" is there", "Finished\n"])
        .await;
    page.refuses("wait Never --timeout-ms 100", &["\"Never\" did not appear"]).await;
    assert_has(&page.open("/shell").await, "Drawn late");
    assert_has(&page.open("/paged").await, "All pages");
    assert_has(&page.open("/refresh").await, "Drawn soon");
}

#[tokio::test]
async fn an_answer_that_comes_over_a_socket_in_parts_is_awaited_whole() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let mut socket = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
        socket.next().await;
        for part in 1..=15 {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            socket.send(format!("Part {part}.").into()).await.unwrap();
        }
    });
    let page = Page::serve(&format!(
        "<button onclick='socket.send(1)'>Ask</button><p id=out></p><script>const socket = new WebSocket('ws://{address}');
        socket.onopen = socket.onmessage = (event) => out.textContent = event.data ?? 'Open'</script>"
    ))
    .await;
    page.ok("wait Open").await;
    page.says("click Ask", &["Part 15."]).await;
}

#[tokio::test]
async fn the_tracker_changes_no_behaviour() {
    let page = Page::serve("<p>Plain").await;
    let script = r#"
        const unhandled = new Promise((done) => onunhandledrejection = (e) => done(e.reason.name));
        fetch('http://');
        const order = [];
        clearTimeout(setTimeout(() => order.push('cleared')));
        await new Promise((done) => setTimeout(function (a) { order.push([a, this === window]); done() }, 5, 'given'));
        return [fetch.name, setTimeout.length, /native code/.test(setTimeout), await unhandled, order,
          new MessageChannel().constructor === MessageChannel, new (class extends MessageChannel { a = 1 })().a,
          Object.keys(window).filter((name) => /track|webrain/i.test(name))]"#;
    assert_eq!(page.eval(script).await, json!(["fetch", 1, true, "TypeError", [["given", true]], true, 1, []]));
}
