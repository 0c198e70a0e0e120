//! Targets, and the pointer: what is reached, and what is refused.

use serde_json::json;

use super::{Page, times};
use crate::support::{assert_lacks, assert_snapshot};

#[tokio::test]
async fn every_kind_of_target_finds_its_element() {
    let page = Page::serve(
        r#"<body style="margin:0"><button id=a style="width:99px;height:40px">Save  Draft</button><h2>Send</h2>
        <button id=b>Send</button><button id=c>Send later</button><p>Some <span id=d>loose words</span> here
        <p><label>E-mail: <input id=e></label><script>
        const hits = []; onclick = ondblclick = oncontextmenu = (e) => { e.preventDefault(); hits.push(e.target.id + (e.type == 'click' ? '' : e.type) + (e.shiftKey ? '+' : '')); document.title = hits.length }</script>"#,
    )
    .await;
    for target in
        ["'save draft'", r#"'button "SAVE"'"#, "#a", "xpath=//button[1]", "50,20", "Send", "later", "'loose words'"]
    {
        page.ok(&format!("click {target}")).await;
    }
    page.ok("click #b --count 2 --modifiers Shift").await;
    page.ok("click #c --button right").await;
    let expected = json!(["a", "a", "a", "a", "a", "b", "c", "d", "b+", "b+", "bdblclick+", "ccontextmenu"]);
    assert_eq!(page.eval("hits").await, expected);
    page.says("type e-mail a@b.c", &["textbox \"E-mail\" = \"a@b.c\""]).await;

    let steps = ["click button", "click 'div[=]'", "click 'Save drafts'", "type Send hello", "press Entr"];
    assert_snapshot!(page.transcript(&steps).await, @r#"
    > click button
    FAILED: "button" matches 3 elements; name one by its ref:
    button "Save Draft" [e1]
    button "Send" [e2]
    button "Send later" [e3]
    > click 'div[=]'
    FAILED: "div[=]" is not a valid selector; fix it, or use a ref or the words that you see
    > click 'Save drafts'
    FAILED: nothing matches "Save drafts"; the nearest are:
    button "Save Draft" [e1]
    > type Send hello
    FAILED: button "Send" [e2] is not a field that takes text; name the field itself, or click it to open one
    > press Entr
    FAILED: "Entr" is not a key; use Enter, Tab, Escape, ArrowDown, PageDown, F5, one character, or a chord such as Control+A; for text, use type
    "#);
    assert_eq!(page.eval("hits").await, expected);
}

#[tokio::test]
async fn a_far_target_is_reached_under_sticky_bars_and_smooth_scrolling() {
    let page = Page::serve(
        r#"<style>html { scroll-behavior: smooth } @keyframes in { from { translate: 400px } }</style>
        <div style="position:fixed;inset:0 0 auto;height:60vh;background:#ddd">Bar</div><div style="height:3000px"></div>
        <a href=# onclick="event.preventDefault(); this.after(' Reached'); late.hidden = false">Far link</a>
        <button id=late hidden style="animation: in 1.6s" onclick="this.after(this.getAnimations().length ? ' Moving' : ' Steady')">Late</button>
        <div style="height:3000px"></div>"#,
    )
    .await;
    page.says("click 'Far link'", &["Reached"]).await;
    page.says("click Late", &["Steady"]).await;
}

#[tokio::test]
async fn an_unusable_target_names_the_cause_and_changes_nothing() {
    let page = Page::serve(
        r#"<button>Pay</button><div id=veil style="position:absolute;left:0;top:0;width:200px;height:40px">Sale!</div>
        <p style="margin-top:60px"><button disabled>Export</button><input aria-label=Total readonly value=9><button id=gone hidden>Gone</button>
        <p><label style="position:relative"><input type=checkbox style="position:absolute"><span style="position:relative;background:#eee">Agree</span></label>
        <p><button id=shy onpointerenter="trap.hidden = false">Shy</button><div id=trap hidden style="position:fixed;inset:0">Trap</div>
        <dialog id=d>Cookies?</dialog><script>const events = []; onclick = oninput = (e) => events.push(e.target.localName)</script>"#,
    )
    .await;
    let steps = ["click Pay", "click Export", "type Total 1", "click #gone"];
    assert_snapshot!(page.transcript(&steps).await, @r#"
    > click Pay
    FAILED: button "Pay" [e1] is covered by div#veil "Sale!"; close that first, or try dismiss_overlays
    dismiss_overlays is not in your list: call run with the step "dismiss-overlays"
    > click Export
    FAILED: button "Export" [e2] is disabled; fill in what it depends on, or wait for it
    > type Total 1
    FAILED: textbox "Total" [e3] is read-only; click it if it opens a picker, or find what unlocks it
    > click #gone
    FAILED: button "Gone" is hidden; open or hover over what holds it first
    "#);
    assert_eq!(page.eval("events").await, json!([]));
    page.says("check Agree", &["checked checkbox \"Agree\""]).await;
    page.says("check Agree", &["was checked already"]).await;
    page.says("check Agree --checked false", &["unchecked checkbox"]).await;

    page.eval("events.length = 0").await;
    page.refuses("click Shy", &["covered by div#trap"]).await;
    page.eval("d.showModal()").await;
    page.refuses("click Agree", &["covered by dialog \"Cookies?\""]).await;
    assert_eq!(page.eval("events").await, json!([]));
}

#[tokio::test]
async fn scroll_moves_the_pane_that_scrolls() {
    let pane = |name: &str| {
        format!(
            "<div id={name} style='overflow:auto;flex:1'>{}</div>",
            times(30, |n| format!("<p style='height:40px'>{name} {n}"))
        )
    };
    let page = Page::serve(&format!(
        "<body style='display:flex;height:100vh;margin:0;overflow:hidden'>{}{}",
        pane("west"),
        pane("east")
    ))
    .await;
    page.says("scroll --target 'east 3'", &["scrolled div#east", " px, at "]).await;
    page.says("scroll bottom --target #east", &["at the end"]).await;
    page.says("scroll --target #east", &["did not move, at the end"]).await;
    assert_eq!(page.eval("[west.scrollTop, scrollY, east.scrollTop > 500]").await, json!([0, 0, true]));
    page.says("scroll right", &["nothing scrolls that way"]).await;
}

#[tokio::test]
async fn scan_keeps_recycled_rows_and_stops_at_its_cap() {
    let page = Page::serve(
        r#"<h1>Log</h1><div id=pane style="height:400px;overflow:auto"><div id=rail style="position:relative"></div></div><p>End of log<script>
        let total = 200;
        const rows = Array.from({ length: 12 }, () => rail.appendChild(document.createElement('div')));
        (pane.onscroll = () => { rail.style.height = total * 40 + 'px'; const first = Math.min(Math.floor(pane.scrollTop / 40), total - 12);
          rows.forEach((row, i) => { row.style = `position:absolute;top:${(first + i) * 40}px`; row.textContent = `Entry ${first + i + 1}.` }) })()</script>"#,
    )
    .await;
    let expected = format!("# Log\n{}End of log", times(200, |n| format!("Entry {n}.\n")));
    page.says("scan", &[&expected, "reached the end"]).await;
    page.eval("total = 1e5; pane.onscroll()").await;
    page.says("scan --max-scrolls 2", &["scrolled 2 times and stopped at the limit"]).await;
}

#[tokio::test]
async fn hover_and_both_kinds_of_drag_work() {
    let page = Page::serve(
        r#"<script src=/npm/jquery/dist/jquery.min.js></script><script src=/npm/jquery-ui-dist/jquery-ui.min.js></script>
        <style>#menu a { display: none } #menu:hover a { display: block }</style><div id=menu>Account <a href=#>Sign out</a></div>
        <ul id=order><li>Alba<li>Brio<li>Cora</ul><script>$('#order').sortable()</script>
        <div draggable=true ondragstart="event.dataTransfer.setData('text', 'Crate')">Crate</div><div style="height:1500px"></div>
        <div style="height:90px" ondragover="event.preventDefault()" ondrop="this.append(' holds ' + event.dataTransfer.getData('text'))">Hold</div>"#,
    )
    .await;
    page.says("hover Account", &["link \"Sign out\""]).await;
    page.ok("drag Alba Cora").await;
    assert_eq!(page.eval("order.innerText").await, "Brio\nCora\nAlba");
    page.says("drag Crate Hold", &["Hold holds Crate"]).await;
}

#[tokio::test]
async fn overlays_are_refused_or_hidden_but_never_accepted() {
    let page = Page::serve(
        r#"<body style="overflow:hidden"><header style="position:fixed;top:0;right:0"><nav><a href=/>Home</a></nav></header><button>Read on</button>
        <div style="position:fixed;inset:auto 0 0;height:90px;background:#eee">We use cookies.
          <button onclick="answers.push('all')">Accept all</button><button onclick="answers.push('none'); this.parentNode.remove()">Reject all</button></div>
        <div style="position:fixed;inset:0 0 100px;background:#fff9">New terms apply. <button onclick="answers.push('terms')">OK</button></div>
        <script>const answers = []</script>"#,
    )
    .await;
    let reply = page.says("dismiss-overlays", &["clicked button \"Reject all\"", "without answering it"]).await;
    assert_lacks(&reply, "Home");
    page.ok("click 'Read on'").await;
    assert_eq!(page.eval("answers").await, json!(["none"]));
    page.says("dismiss-overlays", &["nothing covers the page"]).await;
}
