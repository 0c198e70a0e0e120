//! Dialogs, tabs, downloads and uploads.

use axum::Router;
use axum::routing::get;

use super::{Page, ref_after};
use crate::support::{assert_has, assert_snapshot};

#[tokio::test]
async fn a_dialog_is_reported_at_once_and_never_freezes_the_session() {
    let pages = [
        (
            "/",
            r#"<button onclick="this.after(' sure=' + confirm('Empty it?'))">Now</button>
            <button onclick="setTimeout(() => this.after(' name=' + prompt('Who?', 'Bo')))">Soon</button>
            <button onclick="onbeforeunload = (e) => e.preventDefault(); this.after(' guarded')">Guard</button><a href=/alert>Leave</a>"#,
        ),
        ("/alert", "<script>alert('One'); alert('Two')</script>Through"),
    ];
    let page = Page::serve_all(&pages, Router::new()).await;
    page.says("click Now", &["a confirm dialog \"Empty it?\" is open"]).await;
    for step in ["snapshot", "click Soon", "eval 1"] {
        page.refuses(step, &["answer it with", "accept or dismiss"]).await;
    }
    page.says("tab list", &["t1"]).await;
    page.says("dialog dismiss", &["sure=false"]).await;
    page.says("click Soon", &["a prompt dialog \"Who?\""]).await;
    page.says("dialog accept --prompt-text Ada", &["name=Ada"]).await;
    page.refuses("dialog accept", &["no dialog is open"]).await;

    page.ok("click Guard").await;
    page.says("click Leave", &["beforeunload dialog"]).await;
    page.ok("dialog dismiss").await;
    assert_has(&page.open("/alert").await, "beforeunload dialog");
    page.says("dialog accept", &["an alert dialog \"One\""]).await;
    page.says("dialog accept", &["an alert dialog \"Two\""]).await;
    page.says("dialog accept", &["Through"]).await;
}

#[tokio::test]
async fn a_new_tab_is_followed_and_its_opener_is_current_again_when_it_closes() {
    let pages = [
        (
            "/",
            r#"<a href=/terms target=_blank>Terms</a><button onclick="setTimeout(() => open('{other}/allow', '', 'popup'), 200)">Sign in</button>
            <script>onmessage = (e) => document.body.append(e.data)</script>"#,
        ),
        ("/terms", "<title>Terms</title><h1>The terms</h1>"),
        ("/allow", r#"<button onclick="opener.postMessage('Signed in', '*'); window.close()">Allow</button>"#),
    ];
    let page = Page::serve_all(&pages, Router::new()).await;
    page.says("click Terms", &["tab t2 opened and is now the current tab", "# The terms"]).await;
    page.refuses(&format!("click {}", ref_after(&page.view, "Sign in")), &["it belongs to tab t1"]).await;
    page.says("tab list", &["\"Terms\" (current)"]).await;
    page.says("tab switch --id t1", &["button \"Sign in\""]).await;
    assert_eq!(page.step("screenshot").await.images().len(), 1, "the tab behind is captured");
    page.says("click 'Sign in'", &["tab t3 opened", "button \"Allow\""]).await;
    page.says("click Allow", &["tab t3 closed; the current tab is t1", "Signed in"]).await;

    page.refuses("tab switch --id t3", &["the open tabs are: t1 t2"]).await;
    page.says("tab close", &["the current tab is t2"]).await;
    page.says("tab close", &["no tab is open"]).await;
    page.says(&format!("tab new --url {}", page.site.url("/terms")), &["opened tab t4", "# The terms"]).await;
}

#[tokio::test]
async fn a_download_is_a_result_with_a_safe_name_and_the_page_stays() {
    let attachment = ([("content-disposition", "attachment; filename=\"../report.csv\"")], "a,b\n");
    let html = r#"<a href=/file>Report</a> <a id=made download=note.txt>Note</a><script>made.href = URL.createObjectURL(new Blob(['ahoy']))</script>"#;
    let page = Page::serve_all(&[("/", html)], Router::new().route("/file", get(attachment))).await;
    let saved = |reply: String| {
        let path = reply.split_once("downloaded ").unwrap_or_else(|| panic!("{reply}")).1.rsplit_once(" (").unwrap().0;
        assert_eq!(std::path::Path::new(path).parent().unwrap(), page.home.state().join("output"));
        (path.to_owned(), std::fs::read_to_string(path).unwrap())
    };
    let (first, content) = saved(page.says("click Report", &["report.csv (4 bytes)"]).await);
    assert_eq!(content, "a,b\n");
    assert_ne!(saved(page.open("/file").await).0, first, "nothing is overwritten");
    assert_eq!(saved(page.says("click Note", &["note.txt"]).await).1, "ahoy");
}

#[tokio::test]
async fn upload_takes_a_hidden_input_or_its_button_and_refuses_a_bad_path() {
    let page = Page::serve(
        r#"<input id=file type=file hidden><button onclick="file.click()">Attach</button><button>Other</button><p id=out></p>
        <script>file.onchange = async () => out.textContent = 'Got ' + await file.files[0].text()</script>"#,
    )
    .await;
    page.home.write("a.txt", "12 crates");
    page.home.write("b.txt", "3 casks");
    page.home.write("../secret.txt", "no");
    let steps = [
        "click Attach",
        "upload Attach missing.txt",
        "upload Attach ../secret.txt",
        "upload Attach a.txt",
        "upload input[type=file] b.txt",
        "upload #file a.txt b.txt",
        "upload Other a.txt",
    ];
    assert_snapshot!(page.transcript(&steps).await, @r#"
    > click Attach
    clicked button "Attach" [e1]
    a file chooser opened; give it files with upload, on the same target
    > upload Attach missing.txt
    FAILED: there is no file at HOME/work/missing.txt; check the path
    > upload Attach ../secret.txt
    FAILED: ../secret.txt is outside the allowed folders (HOME/work, HOME/state/output); use one of them, or start webrain with --allow-path
    > upload Attach a.txt
    gave "a.txt" to button "Attach" [e1]
    <page>
    + Got 12 crates
    </page>
    > upload input[type=file] b.txt
    gave "b.txt" to button
    <page>
    ~ Got 3 casks
    </page>
    > upload #file a.txt b.txt
    FAILED: button does not take 2 files; give one file
    > upload Other a.txt
    FAILED: button "Other" [e2] is not a file input, and clicking it opened no chooser; name the input by a selector, such as input[type=file]
    "#);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_tab_behind_another_in_a_real_window_can_be_captured_and_clicked() {
    use tokio::io::{AsyncBufReadExt, BufReader};

    use crate::support::{Home, Site, screen::Screen};

    let (screen, home) = Screen::for_home(Home::new()).await;
    let site = Site::page("<body style='background:#f00'><button onclick=\"this.after('Pressed')\">Go</button>").await;
    let mut chrome = home.command("chrome --headed --port 0").spawn().unwrap();
    let line = BufReader::new(chrome.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let home = home.env("CDP_URL", line.strip_prefix("CDP_URL=").unwrap());
    let (behind, in_front) = (home.mcp("").await, home.mcp("").await);
    behind.ok(&format!("navigate {}", site.url("/"))).await;
    in_front.ok("navigate about:blank").await;

    let picture = image::load_from_memory(&behind.step("screenshot").await.images()[0]).unwrap().into_rgb8();
    assert_eq!(picture.get_pixel(200, 200).0, [255, 0, 0]);
    super::has_all(behind.ok("click Go").await, &["Pressed"]);
    screen.close().await;
}
