//! Every tool, written out: it is listed, and it does its job over MCP. A new tool fails here until it has a row.

use std::collections::BTreeSet;

use crate::support::{Home, Site};

/// A step and what its answer says, in an order that one session can follow. `SITE` stands for the site's address.
const TOUR: &[(&str, &str)] = &[
    ("guide", "fetch"),
    ("navigate SITE/", "Chandlery"),
    ("dismiss_overlays", "Reject all"),
    ("snapshot", "textbox \"Name\""),
    ("find metre", "Rope is sold"),
    ("type Name Ann", "Ann"),
    ("press Tab", "left Ann"),
    ("select Country Portugal", "Portugal"),
    ("check Gift", "checked"),
    ("hover Help", "hovered over help"),
    ("drag Crate Hold", "stowed"),
    ("upload Plan plan.txt", "got plan.txt"),
    ("click Ask", "Sure?"),
    ("dialog accept", "answer true"),
    ("wait 'answer true'", "answer true"),
    ("expect Gift --checked", "as expected"),
    ("scroll", "scrolled the page by"),
    ("scan", "The keel"),
    ("eval '6 * 7'", "42"),
    ("run 'type Name Bo'", "Bo"),
    ("history", "Portugal"),
    ("screenshot --output view.png", "view.png"),
    ("page_info", "Shop"),
    ("a11y --role button", "Ask"),
    ("semantic_tree", "Chandlery"),
    ("get_html", "<select"),
    ("console", "shop is open"),
    ("network", "flag.svg"),
    ("mock /api/stock --status 503", "status 503"),
    ("clean", "Rope is sold"),
    ("pdf --output shop.pdf", "shop.pdf"),
    ("pdf_extract shop.pdf --pages 1", "Chandlery"),
    ("pdf_render shop.pdf --pages 1 --dpi 20", ".png"),
    ("pdf_images shop.pdf", ".png"),
    ("pixel --max-tiles 1", "tiles"),
    ("vision_index --tag shop", "shop"),
    ("vision_retrieve metre --k 1", "Rope is sold"),
    ("emulate --width 500 --height 400", "500"),
    ("tab new --url SITE/parts", "Shackle"),
    ("nav reload", "Parts"),
    ("fetch SITE/parts", "Shackle"),
    ("fetch_http SITE/parts", "<table>"),
    ("search rope", "Rope guide"),
    ("table SITE/parts", r#"{"Part":"Shackle","Price":"1.50"}"#),
    ("autoschema SITE/parts", "base_selector"),
    ("extract_json SITE/parts --base-selector li", "Buoy"),
    ("extract_regex SITE/parts --patterns email", "sales@shop.test"),
    ("get_jsonld SITE/parts", "Product"),
    ("get_images SITE/", "flag.svg"),
    ("media SITE/parts", "tour.mp4"),
    (r#"bm25 rope '["a cleat", "a rope"]' --top-k 1"#, "a rope"),
    ("spider SITE/parts --max-pages 1", "Shackle"),
    ("batch fetch SITE/parts", "Shackle"),
    ("sitemap SITE/", "/parts"),
    ("validate_urls SITE/missing", "404"),
    ("job list", "[]"),
    ("download SITE/sitemap.xml", "sitemap.xml"),
    ("open_session --session-id second", "second"),
    ("list_sessions", "second"),
    ("close_session --session-id second", "second"),
    ("solve_challenge SITE/parts", r#""challenge_cleared":true"#),
    ("watch", "http://127.0.0.1:"),
    (r#"setcookies --cookies '[{"name": "basket", "value": "7", "domain": "127.0.0.1"}]'"#, r#""cookies":1"#),
    ("cookies", "basket"),
    ("profiles", "ann"),
    ("launch shop main --headless", "shop:main"),
    ("login shop main", r#""logged_in":true"#),
    ("save_state shop main", "cookies"),
    ("restore_state shop main", "cookies"),
    ("close_launch shop main", "shop:main"),
];

const SHOP: &str = r#"<title>Shop</title><h1>Chandlery</h1><p>Rope is sold by the metre.</p><p id=out role=status></p>
    <label>Name <input onblur="say('left ' + value)"></label><label><input type=checkbox>Gift</label>
    <label>Country <select><option>Norway<option>Portugal</select></label>
    <label>Plan <input type=file onchange="say('got ' + files[0].name)"></label>
    <button onmouseenter="say('hovered over help')">Help</button>
    <button onclick="say('answer ' + confirm('Sure?'))">Ask</button>
    <p draggable=true>Crate</p><p ondragover="event.preventDefault()" ondrop="say('stowed')">Hold</p>
    <img src=flag.svg alt=Flag width=200 height=100><canvas id=chart></canvas><p style="margin-top: 1200px">The keel</p>
    <div role=dialog style="position: fixed; inset: 0; background: white">We use cookies.
    <button onclick="parentNode.remove()">Reject all</button></div>
    <script>
    say = (words) => out.textContent = words;
    chart.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(40000).map((_, i) => i), 100), 0, 0);
    console.log('shop is open');
    </script>"#;

const PARTS: &str = r#"<title>Parts</title><h1>Parts</h1><p>Write to sales@shop.test for more.</p>
    <table><tr><th>Part<th>Price<tr><td>Shackle<td>1.50</table><video src=tour.mp4></video>
    <ul><li><a href=/a>Anchor</a> <b>9</b><li><a href=/b>Buoy</a> <b>7</b><li><a href=/c>Chain</a> <b>3</b></ul>
    <script type=application/ld+json>{"@type": "Product"}</script>"#;

const SIGN_IN: &str = r#"<title>Sign in</title><form onsubmit="document.cookie = 'user=ann'; location = '/account'; return false">
    <label>User <input name=username></label><label>Password <input type=password></label><button>Sign in</button></form>"#;

#[tokio::test]
async fn all_tools_are_listed_and_each_has_a_row() {
    let tools = Home::new().mcp("--tools all").await.tools().await;
    let listed: BTreeSet<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect();
    let toured = TOUR.iter().map(|(step, _)| format!("webrain_{}", step.split(' ').next().unwrap())).collect();
    assert_eq!(listed.symmetric_difference(&toured).collect::<Vec<_>>(), [] as [&String; 0]);
}

#[tokio::test]
async fn every_tool_does_its_job_over_mcp_in_one_session() {
    let site = Site::pages([
        ("/", SHOP),
        ("/parts", PARTS),
        ("/sign-in", SIGN_IN),
        ("/account", "<title>Account</title><h1>Welcome, Ann</h1><a href=/out>Sign out</a>"),
        ("/sitemap.xml", "<urlset><url><loc>http://127.0.0.1:{port}/parts</loc></url></urlset>"),
        ("/search", r#"{"results": [{"title": "Rope guide", "url": "https://shop.test/rope", "content": "Rope"}]}"#),
    ])
    .await;
    let home = Home::new().env("SEARXNG_URL", site.url("/"));
    home.write("plan.txt", "a plan");
    crate::account::set_entry(&home, &site.url("/sign-in"), "", crate::account::PASSWORD).await;
    let mut server = home.mcp("--tools all").await;
    let mut faults = Vec::new();
    for (step, words) in TOUR {
        let answer = server.step(&step.replace("SITE", &site.url(""))).await;
        if answer.is_error() || !answer.text().contains(words) {
            faults.push(format!("`{step}` should say {words:?}, but gave: {}", answer.text()));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(server.close().await.success());
}
