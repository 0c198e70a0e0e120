//! An action answers when its own work is done, and not before.

use axum::Router;
use axum::body::Body;
use axum::routing::get;
use futures_util::{SinkExt, StreamExt, stream};
use serde_json::json;

use super::Page;
use crate::support::{assert_has, assert_lacks};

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
          Object.keys(window).filter((name) => /track|webrain/i.test(name))]"#;
    assert_eq!(page.eval(script).await, json!(["fetch", 1, true, "TypeError", [["given", true]], []]));
}
