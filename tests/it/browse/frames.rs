//! Frames, shadow roots, and pages with a strict CSP or patched built-ins.

use axum::Router;
use axum::response::Html;
use axum::routing::get;

use super::{Page, has_all};
use crate::support::{assert_lacks, assert_snapshot};

const SIGN: &str =
    r#"<input aria-label=Name id=who><button onclick="this.after(' Signed by ' + who.value)">Sign</button>"#;

#[tokio::test]
async fn nested_cross_site_and_transformed_frames_are_one_page() {
    let pages = [
        ("/", "<h1>Portal</h1><div style='height:1200px'></div>
            <iframe src={other}/middle width=600 height=400 style='margin:70px;border:9px solid;padding:20px;transform:scale(.7) rotate(8deg)'></iframe>
            <iframe sandbox srcdoc='<details><summary>Notes</summary>Kept dry</details>'></iframe>"),
        ("/middle", "<p>Viewer</p><iframe src=/same width=500 height=300></iframe>"),
        ("/same", "<iframe src={this}/inner style='margin:50px;transform:scale(1.2)'></iframe>"),
        ("/inner", SIGN),
    ];
    let page = Page::serve_all(&pages, Router::new()).await;
    has_all(page.view.clone(), &["# Portal\nframe:\nViewer\nframe:\nframe:\ntextbox \"Name\" button \"Sign\""]);
    page.ok("type Name Ada").await;
    page.says("click Sign", &["Signed by Ada"]).await;
    page.says("click Notes", &["Kept dry"]).await;
    assert_eq!(page.json("eval location.pathname --target #who").await, "/inner");
    page.eval("document.body.insertAdjacentHTML('beforeend', '<div id=veil style=position:fixed;inset:0></div>')")
        .await;
    page.refuses("click Sign", &["covered by div#veil"]).await;
}

#[tokio::test]
async fn a_frame_that_never_loads_is_marked_and_delays_no_action() {
    let html = "<button onclick='this.after(`Done`)'>Go</button><iframe title=Slow src={other}/never></iframe>
        <div style='height:9000px'></div><iframe title=Lazy loading=lazy src=/never></iframe>";
    let page = Page::serve(html).await;
    has_all(page.view.clone(), &["frame \"Slow\":\n(not loaded)", "frame \"Lazy\":\n(not loaded)", "still busy"]);
    assert_lacks(&page.says("click Go", &["Done"]).await, "still busy");
}

#[tokio::test]
async fn open_and_closed_shadow_roots_are_seen_and_used() {
    let page = Page::serve(
        r#"<input aria-label=Plain><x-card id=card><span slot=label>Save draft</span></x-card>
        <div><template shadowrootmode=closed><input aria-label=Declared></template></div><script>{
        const outer = card.attachShadow({ mode: 'open' });
        outer.innerHTML = '<div><slot name=label></slot></div><p></p>';
        const inner = outer.firstChild.attachShadow({ mode: 'closed' });
        inner.innerHTML = '<label>Note <input class=note></label><button><slot></slot></button>';
        inner.lastChild.onclick = () => outer.lastChild.textContent = 'Stored ' + inner.querySelector('input').value }</script>"#,
    )
    .await;
    let steps = ["snapshot", "type Plain a", "type Declared b", "type .note rope", "click 'Save draft'"];
    assert_snapshot!(page.transcript(&steps).await, @r#"
    > snapshot
    http://127.0.0.1:PORT/
    <page>
    textbox "Plain" [e1]
    textbox "Note" [e2] button "Save draft" [e3]
    textbox "Declared" [e4]
    </page>
    > type Plain a
    typed into textbox "Plain" [e1]
    <page>
    ~ textbox "Plain" [e1] = "a" focused
    </page>
    > type Declared b
    typed into textbox "Declared" [e4]
    <page>
    ~ textbox "Declared" [e4] = "b" focused
    </page>
    > type .note rope
    typed into textbox "Note" [e2]
    <page>
    ~ textbox "Note" [e2] = "rope" focused button "Save draft" [e3]
    </page>
    > click 'Save draft'
    clicked button "Save draft" [e3]
    <page>
    + Stored rope
    </page>
    "#);
    page.says("get-html", &[r#"<input class="note" value="rope">"#]).await;
}

#[tokio::test]
async fn strict_csp_and_patched_built_ins_change_nothing() {
    let with_policy =
        |policy: &'static str, html: &'static str| get(([("content-security-policy", policy)], Html(html)));
    let strict = "<form action=/><input name=q aria-label=Query><button>Go</button></form>";
    let routes = Router::new()
        .route("/strict", with_policy("default-src 'none'; require-trusted-types-for 'script'", strict))
        .route("/sandboxed", with_policy("sandbox", "<details><summary>Notes</summary>Kept dry</details>"));
    let patched = format!(
        r#"<form><input name=children><input name=id><input name=title><input name=style></form>{SIGN}<img name=body><script>
        const fail = () => {{ throw new Error('patched') }};
        JSON.stringify = JSON.parse = Array.from = Array.prototype.map = Array.prototype.push = Promise.prototype.then = fail;
        window.getComputedStyle = window.MutationObserver = Document.prototype.querySelectorAll = Element.prototype.getBoundingClientRect = fail;
        Object.prototype.toJSON = fail; Set.prototype.forEach = Set.prototype.add = Map.prototype.set = fail; setTimeout(() => {{}})</script>"#
    );
    let page = Page::serve_all(&[("/", &patched)], routes).await;
    assert_lacks(&page.view, "console error");
    page.ok("type Name Bo").await;
    page.says("click Sign", &["Signed by Bo"]).await;

    page.open("/strict").await;
    assert_eq!(page.eval("document.forms.length").await, 1);
    assert_eq!(page.step("screenshot --annotate").await.images().len(), 1);
    page.says("type Query rope --submit", &["/?q=rope"]).await;
    page.open("/sandboxed").await;
    page.says("click Notes", &["Kept dry"]).await;
}
