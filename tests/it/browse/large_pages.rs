//! A large page is read again only where it has changed, and no kind of change may be missed.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use serde_json::json;
use webrain_testkit::{Page, assert_has, assert_lacks};

/// Enough rows for the view to be cached, and with 800 for CDP to be asked only about what has changed.
fn rows(count: usize) -> String {
    let row = |n| {
        format!(
            "<div class=row id=r{n}><span>Part {n}</span> <b class=price>{n} kr</b> <i class=more>Berth {n}</i> \
             <input id=f{n} aria-label='Note {n}'> <button aria-labelledby=verb{n}>x</button></div>"
        )
    };
    (0..count).map(row).collect()
}

const STYLE: &str = ".more { display: none } .row:hover .more { display: inline } .brief #r9 .price { display: none }
    #plain:checked ~ main #r7 .price { visibility: hidden } main:has(.alarm) #r8 .more { display: inline }";

/// Runs a script in the page, and gives what the next answer says has changed.
async fn after(page: &Page, js: &str) -> String {
    page.call("eval", json!({ "js": format!("void ({js})") })).await.ok() + &page.ok("wait").await
}

#[tokio::test]
async fn every_kind_of_change_is_seen_in_a_cached_view() {
    let html = format!(
        "<link rel=stylesheet href={{other}}/style.css><label><span id=verb3>Keep</span></label>
         <input type=checkbox id=plain aria-label=Plain><main>{}</main>",
        rows(900)
    );
    let style = get(([(CONTENT_TYPE, "text/css")], STYLE));
    let page = Page::serve_all(&[("/", &html)], Router::new().route("/style.css", style)).await;
    page.ok("wait").await;
    for (js, change) in [
        ("r400.firstChild.firstChild.data = 'Shackle'", "Shackle"),
        ("f401.value = 'set by a script'", "set by a script"),
        ("plain.checked = true", "~ Part 7 textbox"),
        ("r800.classList.add('alarm')", "Berth 8 "),
        ("document.body.className = 'brief'", "~ Part 9 textbox"),
        ("verb3.textContent = 'Drop'", "button \"Drop\""),
        ("r402.remove()", "- Part 402"),
        ("f403.focus()", "focused"),
        ("r409.lastChild.focus()", "Part 409"),
        ("r410.lastChild.focus()", "Part 410"),
        ("r404.animate({ opacity: [0, 0] }, { fill: 'forwards' })", "- Part 404"),
        (
            "r405.append(Object.assign(document.createElement('u'), { textContent: 'More', onclick() {} }))",
            "clickable \"More\"",
        ),
        ("r406.appendChild(document.createElement('p')).attachShadow({ mode: 'closed' }).append('Shut in')", "Shut in"),
        ("document.head.appendChild(document.createElement('style')).append('#r407 { display: none }')", "- Part 407"),
    ] {
        assert_has(&after(&page, js).await, change);
    }
    page.says("hover 'Part 500'", &["Berth 500"]).await;

    // A rule that a script edits in place is the kind of change that only a full read finds.
    assert_lacks(&after(&page, "document.styleSheets[1].cssRules[0].selectorText += ', #r408'").await, "Part 408");
    page.ok("snapshot").await;
    page.says("find 'Part 408'", &["a match is hidden"]).await;
    after(&page, "document.styleSheets[1].cssRules[0].selectorText = '#r407'").await;
    page.ok("wait 'Part 408' --timeout-ms 100").await;
}

#[tokio::test]
async fn markup_that_was_once_absent_is_found_when_it_comes() {
    let page = Page::serve("<table><tr><td id=port>Oslo<td>Mon<tr id=next><td>Bergen<td>Tue</table>").await;
    page.ok("snapshot").await;
    assert_has(&after(&page, "port.rowSpan = 2, next.firstChild.remove()").await, "Oslo | Tue");
}

#[tokio::test]
async fn a_menu_that_is_only_its_button_takes_one_line() {
    let page = Page::serve("<div role=menu aria-label=Create><button aria-expanded=false>Create</button></div>").await;
    let view = page.ok("snapshot").await;
    assert_has(&view, "button \"Create\"");
    assert_lacks(&view, "menu");
}
