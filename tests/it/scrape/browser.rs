use axum::Router;
use axum::http::HeaderMap;
use axum::response::Html;
use axum::routing::get;
use serde_json::json;

use super::table;
use crate::support::{Server, Site, assert_has, assert_lacks};

#[tokio::test]
async fn fetch_renders_only_shells_shares_the_session_s_cookies_and_leaves_its_tab_alone() {
    let sent = async |headers: HeaderMap| Html(format!("<p>cookies: {:?}", headers.get("cookie")));
    let cyrillic = b"<meta charset=windows-1251><p>\xCF\xEE\xF0\xF2".to_vec();
    let router = Router::new()
        .route("/in", get(([("set-cookie", "id=7; HttpOnly")], Html("<p>Welcome</p><x-y></x-y><script>document.querySelector('x-y').attachShadow({mode: 'closed'}).innerHTML = '<p>In shadow'</script>"))))
        .route("/renew", get(([("set-cookie", "id=8; HttpOnly")], "renewed")))
        .route("/who", get(sent))
        .route("/shell", get(Html("<style>i{display:none}</style><div id=root></div><script>root.innerHTML = '<p>Filled <i>unseen</i>'</script>")))
        .route("/1251", get(([("content-type", "text/html")], cyrillic)))
        .route("/player", get(Html("<p>Watch the tide come in, live from the pier</p><script>fetch('/live' + '.m3u8')</script>")));
    let (site, server) = (Site::serve(router).await, Server::start().await);
    let fetch = async |path: &str| server.ok(&format!("fetch {}{path}", site.url(""))).await;
    let shell = fetch("/shell").await;
    assert_has(&shell, "via: browser\n<page>\nFilled\n</page>");
    assert_has(&server.fails("clean").await, "no page is open");

    server.ok(&format!("navigate {}", site.url("/in"))).await;
    assert_has(&fetch("/who").await, "via: http\n<page>\ncookies: Some(\"id=7\")");
    assert_lacks(&server.ok(&format!("fetch {}", site.other_url("/who"))).await, "id=7");
    fetch("/renew").await;
    assert_has(&fetch("/who --render always").await, "cookies: Some(\"id=8\")");
    for way in ["never", "always"] {
        assert_has(&fetch(&format!("/1251 --render {way}")).await, "Порт");
    }
    assert_eq!(
        server.json(&format!("media {}", site.url("/player"))).await["media"],
        json!([{"url": site.url("/live.m3u8"), "kind": "stream"}])
    );
    assert_has(&server.ok("clean").await, "Welcome\n\nIn shadow");
}

#[tokio::test]
async fn table_follows_a_scripted_pager_and_takes_a_ref_also_in_a_frame() {
    let script = |draw: &str| {
        format!("<button id=b>Next</button><script>let page = 0; const t = document.querySelector('table'); b.onclick = () => setTimeout(() => {{
            page += 1; {draw} t.insertRow().innerHTML = `<td>Hook ${{page}}<td>1`; b.disabled = page == 2 }}, 20)</script>")
    };
    let site = Site::pages([
        ("/replace", format!("{}{}", table(0..1), script("t.deleteRow(1);"))),
        (
            "/two",
            format!("<table><tr><th>A<th>B<tr><td>1<td>2</table>{}", table(0..400))
                .replace("<table><tr><th>Part", "<table aria-label=Parts><tr><th>Part"),
        ),
        ("/more", format!("{}{}", table(0..1), script(""))),
        ("/framed", "<h1>Stock</h1><iframe src=http://localhost:{port}/two></iframe>".to_owned()),
    ])
    .await;
    let server = Server::start().await;
    for path in ["/replace", "/more"] {
        let answer = server.json(&format!("table {} --pages 9", site.url(path))).await;
        let parts: Vec<_> = answer["tables"][0].as_array().unwrap().iter().map(|row| &row["Part"]).collect();
        assert_eq!(json!([parts, answer["stopped"]]), json!([["Rope 0", "Hook 1", "Hook 2"], "this is the last page"]));
    }
    let never = server.fails(&format!("table {} --pages 9 --render never", site.url("/more"))).await;
    assert_has(&never, "works by script");

    for path in ["/two", "/framed"] {
        let view = server.ok(&format!("navigate {}", site.url(path))).await;
        let line =
            view.lines().find(|line| line.contains("Parts") && line.contains("[e")).unwrap_or_else(|| panic!("{view}"));
        let target = line.split(['[', ']']).nth(1).unwrap();
        let tables = &server.json(&format!("table --target {target}")).await["tables"];
        assert_eq!((tables.as_array().unwrap().len(), tables[0].as_array().unwrap().len()), (1, 400));
    }
    assert_has(&server.fails("table").await, &site.other_url("/two"));
}

#[tokio::test]
async fn a_grid_says_how_much_of_it_is_drawn_and_keeps_the_lines_that_a_stylesheet_shows() {
    let grid = "<style>td{white-space:pre-wrap}</style><table role=grid aria-rowcount=51><tr><th>Part<th>Note\
        <tr><td>Rope<td>one\ntwo<tr><td>Hook<td>three</table>";
    let whole = grid.replace("=51", "=3");
    let (site, server) = (Site::pages([("/grid", grid), ("/whole", &whole)]).await, Server::start().await);
    let read = async |path: &str| server.step(&format!("table {}{path}", site.url(""))).await;
    let rendered = read("/grid --render always").await;
    assert_has(&rendered.fails(), r#""Note":"one\ntwo""#);
    for answer in [rendered, read("/grid --pages 3").await] {
        assert_has(&answer.fails(), "2 of 50 rows; it draws only those in view");
    }
    assert_eq!(read("/whole").await.json()["stopped"], json!(null));
}

#[tokio::test]
async fn a_pager_whose_request_fails_is_not_said_to_repeat() {
    let html = table(0..2) + "<button onclick=\"fetch('/missing')\">Next</button><script>0</script>";
    let (site, server) = (Site::page(html).await, Server::start().await);
    let answer = server.fails(&format!("table {} --pages 9", site.url("/"))).await;
    assert_has(&answer, "page 2 could not be read: request failed: GET");
}

#[tokio::test]
async fn a_virtual_grid_in_two_parts_is_read_whole_and_scrolled_back() {
    let html = r#"<div role=grid><div role=row aria-rowindex=1><div role=columnheader aria-colindex=1>Id</div></div>
        <div role=row aria-rowindex=1><div role=columnheader aria-colindex=2>Part</div></div>
        <div id=pane style="height:200px;overflow:auto" onscroll="draw()"><div style="height:1400px;display:flex">
        <div id=pinned></div><div id=rest></div></div></div></div>
        <script>function draw() {
            const first = Math.floor(pane.scrollTop / 20), shown = [...Array(11).keys()].map(n => first + n).filter(n => n < 70);
            [pinned, rest].forEach((part, at) => {
                part.style.paddingTop = first * 20 + 'px';
                part.innerHTML = shown.map(n => `<div><div role=row aria-rowindex=${n + 2} style=height:20px>
                    <div role=gridcell aria-colindex=${at + 1}>${at ? 'Rope' : n}</div></div></div>`).join('');
            });
        }
        pane.scrollTop = 300; draw()</script>"#;
    let (site, server) = (Site::page(html).await, Server::start().await);
    server.ok(&format!("navigate {}", site.url("/"))).await;
    let rows: Vec<_> = (0..70).map(|n| json!({"Id": n.to_string(), "Part": "Rope"})).collect();
    assert_eq!(server.json("table").await, json!({"tables": [rows]}));
    assert_eq!(server.json("eval pane.scrollTop").await, 300);
}

#[tokio::test]
async fn a_rendered_page_keeps_the_visible_child_of_an_invisible_element() {
    let page =
        "<p>Seen</p><div style=visibility:hidden>planted <i>planted</i><p><b style=visibility:visible>too</b></div>";
    let (site, server) = (Site::pages([("/", page)]).await, Server::start().await);
    assert_has(&server.ok(&format!("fetch {} --render always --format text", site.url("/"))).await, "\nSeen\n\ntoo\n");
}
