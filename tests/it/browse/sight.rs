//! What the view shows and how it names it, by CSS's rules of painting and against Chrome's accessibility tree.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use webrain_cdp::{Connection, Event, Listener};
use webrain_testkit::{Home, Page, Site, assert_has, assert_lacks, has_all, without_refs};

/// Controls that are named, hidden and given roles in each way that the specifications know.
const CONTROLS: &str = r#"<!doctype html><meta charset=utf-8>
    <label for=a>First</label><input id=a><label>Wrapped <input type=number></label>
    <span id=b>Ship</span><span id=c hidden>to</span><input type=search aria-labelledby="b c" aria-label=Ignored>
    <input id=d aria-label=Own aria-labelledby="d b"><input placeholder=Hint><textarea title=Notes></textarea>
    <input type=submit><input type=button value=Count><input type=range aria-label=Volume>
    <label><input type=checkbox> Gift <b>wrap</b></label><input type=radio id=e><label for=e>Post</label>
    <label>Country <select><option>Norway</select></label><div role=switch aria-checked=false tabindex=0>Sound</div>
    <button><img alt=Print width=9 height=9></button><button><svg width=9 height=9><title>Undo</title></svg></button>
    <button aria-label=Close>×</button><button role=presentation>Focusable</button><a href=/x role=button>Go</a>
    <a href=/y>Read <span hidden>not</span>more</a><a>No link</a><div role=tablist><div role=tab>Billing</div></div>
    <button hidden>None</button><button style=visibility:hidden>Unseen</button><details><button>Folded</button></details>
    <div style=visibility:hidden><button style=visibility:visible>Revealed</button></div>
    <div style="position:absolute;inset:0 0 auto"><div role=menu style="position:absolute;top:400px"><div role=menuitem>Export</div></div></div>
    <img usemap=#m width=90 height=40 alt=Harbour src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
    <map name=m><area coords=0,0,30,30 alt="North quay" href=/north></map><canvas width=50 height=20><button>Zoom</button></canvas>
    <div id=host>Slotted</div><input id=f><span id=g>Reflected</span>
    <script>host.attachShadow({mode: 'open'}).innerHTML = '<button><slot></slot></button>'; f.ariaLabelledByElements = [g]</script>"#;

const ROLES: &str = "button link checkbox radio switch tab menuitem textbox searchbox combobox slider spinbutton";

struct IgnoresEvents;

impl Listener for IgnoresEvents {
    fn event(&self, _: &Connection, _: &Event<'_>) {}
    fn closed(&self) {}
}

/// The role and name of each control in Chrome's own tree of the page at `url`.
async fn controls_in_chrome(cdp_url: &str, url: &str) -> Vec<String> {
    let connection = Connection::over_websocket(cdp_url, Arc::new(IgnoresEvents)).await.unwrap();
    let targets = connection.root().call("Target.getTargets", json!({})).await.unwrap();
    let page = targets["targetInfos"].as_array().unwrap().iter().find(|target| target["url"] == url).unwrap();
    let attach = json!({"targetId": page["targetId"], "flatten": true});
    let attached = connection.root().call("Target.attachToTarget", attach).await.unwrap();
    let session = connection.session(attached["sessionId"].as_str().unwrap());
    let tree = session.call("Accessibility.getFullAXTree", json!({})).await.unwrap();
    let nodes = tree["nodes"].as_array().unwrap().iter().filter(|node| node["ignored"] == false);
    sorted_controls(nodes.map(|node| (&node["role"]["value"], &node["name"]["value"])))
}

fn sorted_controls<'a>(nodes: impl Iterator<Item = (&'a Value, &'a Value)>) -> Vec<String> {
    let mut controls = Vec::new();
    for (role, name) in nodes {
        if let Some(role) = ROLES.split(' ').find(|known| role == known) {
            controls.push(format!("{role} {}", name.as_str().unwrap_or_default().trim()));
        }
    }
    controls.sort();
    controls
}

#[tokio::test]
async fn controls_have_the_roles_and_names_that_chrome_gives_them() {
    let (site, home) = (Site::page(CONTROLS).await, Home::new());
    let mut chrome = home.command("chrome --port 0").spawn().unwrap();
    let line = BufReader::new(chrome.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let cdp_url = line.strip_prefix("CDP_URL=").unwrap();
    let server = home.env("CDP_URL", cdp_url).mcp("").await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    let view = server.json("snapshot --format json").await;
    let ours = sorted_controls(view["elements"].as_array().unwrap().iter().map(|it| (&it["role"], &it["name"])));
    assert_eq!(ours, controls_in_chrome(cdp_url, &site.url("/")).await);
    assert!(ours.len() > 20, "{ours:?}");
}

#[tokio::test]
async fn overflow_hides_only_what_css_clips() {
    let page = Page::serve(
        r#"<div style="height:0;overflow:hidden">HIDDEN<p><button style="position:absolute;top:100px">Escaped</button></div>
        <div style="height:0;overflow:hidden;position:relative"><button style="position:absolute">HIDDEN</button>
          <button style="position:fixed;top:140px">Pinned</button></div>
        <div style="height:0;overflow:hidden;transform:scale(1)"><button style="position:fixed">HIDDEN</button></div>
        <div style="position:fixed;inset:auto 0 0"><button style="position:absolute;bottom:9px">Toast</button></div>
        <div style="opacity:0">HIDDEN<div id=tip popover=manual><button>On top</button></div></div>
        <script>tip.showPopover(); onclick = (event) => document.title += event.target.textContent[0]</script>"#,
    )
    .await;
    assert_lacks(&page.view, "HIDDEN");
    page.transcript(&["click Escaped", "click Pinned", "click Toast", "click 'On top'"]).await;
    assert_eq!(page.eval("document.title").await, "EPTO");
}

#[tokio::test]
async fn an_area_of_an_image_map_is_clicked_in_its_shape() {
    let page = Page::serve(
        r#"<img usemap=#m width=300 height=200 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <map name=m><area shape=circle coords=250,30,20 alt=North href=#north><area shape=poly coords=0,0,90,0,0,90 alt=West href=#west></map>"#,
    )
    .await;
    page.says("click North", &["/#north"]).await;
    page.says("click West", &["/#west"]).await;
}

#[tokio::test]
async fn a_control_within_itself_is_one_line_and_one_match() {
    let page = Page::serve(
        r#"<ul role=menubar><li role=menuitem><a href=#docs>Docs</a></ul>
        <ul role=tree><li role=treeitem aria-expanded=true><div onclick="document.title = 'Teams'">Teams</div>
          <ul role=group><li role=treeitem><div onclick="">Web</div><li role=treeitem>App</ul></ul>
        <div role=combobox aria-label=Town><input></div>
        <p><button aria-label=Save><span onclick="" class=content style="padding:8px"></span></button>"#,
    )
    .await;
    let expected = "menubar:\nmenuitem \"Docs\"\n\ntree:\ntreeitem \"Teams\" expanded\ntreeitem \"Web\"\ntreeitem \"App\"\n\n\
        combobox \"Town\"\nbutton \"Save\"\n";
    assert_has(&without_refs(&page.view), expected);
    page.says("click Docs", &["/#docs"]).await;
    page.ok("click Teams").await;
    assert_eq!(page.eval("document.title").await, "Teams");
}

#[tokio::test]
async fn every_role_in_the_view_is_a_target() {
    let page = Page::serve(
        r#"<canvas role=img aria-label=Chart></canvas><p role=alert>Low tide</p><button>Delete "Alba"</button>
        <table><tr><th>Part<th>Price<tr><td>Rope<td>4</table><script>onclick = (event) => document.title += event.target.localName + ','</script>"#,
    )
    .await;
    for target in [r#"img "Chart""#, r#"alert "Low tide""#, r#"cell "Rope""#, r#"Delete "Alba""#] {
        page.ok(&format!("click '{target}'")).await;
    }
    assert_eq!(page.eval("document.title").await, "canvas,p,td,button,");
}

#[tokio::test]
async fn a_label_in_the_row_above_names_its_field() {
    let page = Page::serve("<table><tr><td>Street<td>Town:<tr><td><input><td><input id=town></table>").await;
    has_all(page.view.clone(), &["textbox \"Street\" | textbox \"Town\""]);
    page.ok("type Town Oslo").await;
    assert_eq!(page.eval("town.value").await, "Oslo");
}

#[tokio::test]
async fn wait_takes_whole_words_that_the_page_wrote() {
    let page = Page::serve(
        "<p>Status:incomplete, 3.5 kg<p>保存しました<input aria-label=Ask><input aria-label=Town value=Oslo>",
    )
    .await;
    page.ok("type Ask 'say done'").await;
    for part in ["complete", "5", "done"] {
        page.refuses(&format!("wait {part} --timeout-ms 1"), &["did not appear"]).await;
    }
    for step in ["wait incomplete", "wait '3.5 kg'", "wait 保存", "wait Oslo", "wait --gone complete"] {
        page.ok(step).await;
    }
}

#[tokio::test]
async fn nothing_is_called_absent_in_a_page_that_is_read_in_part() {
    let page = Page::serve(
        "<p id=top>Top</p><script>let at = document.body;
        for (let n = 0; n < 700; n++) at = at.appendChild(document.createElement('div'));
        at.textContent = 'Saving'</script>",
    )
    .await;
    page.refuses("wait --gone Saving --timeout-ms 1", &["larger than can be read", "may still be there"]).await;
    assert_lacks(&page.says("find Saving", &["only its start was searched"]).await, "hidden");
    page.ok("wait --gone '#spinner'").await;
}

#[tokio::test]
async fn clearing_overlays_answers_no_question() {
    let questions = [
        ("Your trip on Friday", "Cancel booking"),
        ("Stop the transfer?", "Cancel"),
        ("See our privacy policy", "Decline invitation"),
        ("Close this account?", "Close"),
        ("Till 4", "Close register"),
    ];
    let dialog = |(text, button)| {
        format!(
            "<div role=alertdialog><p>{text}</p><button onclick='pressed.push(textContent)'>{button}</button></div>"
        )
    };
    let notice = "<div role=alertdialog>New season! <button onclick='pressed.push(textContent); parentNode.remove()'>Close dialog</button></div>";
    let page =
        Page::serve(&format!("{}{notice}<script>const pressed = []</script>", questions.map(dialog).concat())).await;
    page.ok("dismiss-overlays").await;
    assert_eq!(page.eval("pressed").await, json!(["Close dialog"]));
}

#[tokio::test]
async fn a_submenu_that_opens_under_the_pointer_is_not_clicked_shut() {
    let page = Page::serve(
        r#"<div role=menu><div role=menuitem aria-expanded=false id=item onmouseenter="show(true)" onclick="show(sub.hidden)">Export</div>
        <div role=menuitem id=sub hidden>As PDF</div></div>
        <script>function show(open) { sub.hidden = !open; item.ariaExpanded = open }</script>"#,
    )
    .await;
    page.says("click Export", &["opened menuitem \"Export\"", "+ menuitem \"As PDF\""]).await;
}
