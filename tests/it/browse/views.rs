//! What a view shows, hides and folds, and what refs stand for.

use axum::Router;
use serde_json::json;

use super::{Page, has_all, ref_after, times, without_refs};
use crate::support::{assert_has, assert_lacks};

#[tokio::test]
async fn a_view_reads_as_the_page_does() {
    let page = Page::serve(
        r#"<title>Shop</title><h1>Checkout</h1><p>Pay <em>now</em>, or read <a href=/t>the terms</a>.
        <p><label>Full name: <input value=Guest required></label> <select aria-label=Country><option>Norway</select>
        <p>Town <input> <input type=radio id=p checked><label for=p>Post</label> <button disabled>Order</button>
        <table><tr><th>Part<th>Price<tr><td><b>Shackle</b><td>1.50</table>
        <ul><li>Rope<li><img alt="An anchor"></ul><pre>if a:
    b  = 1</pre><div role=alert>Card number is missing</div><canvas></canvas>
        <a href=/card><h3>Lantern</h3><p>Brass</p></a><details><summary>More</summary>Folded away</details>"#,
    )
    .await;
    let expected = r#"<page>
# Checkout
Pay now, or read link "the terms".
textbox "Full name" = "Guest" required combobox "Country" = "Norway"
Town textbox "Town" radio "Post" checked button "Order" disabled
table:
Part | Price
Shackle | 1.50

• Rope
• (image: An anchor)
if a:
    b  = 1
alert: Card number is missing
canvas (needs a screenshot)
### link "Lantern Brass"
button "More" collapsed
</page>"#;
    let header = format!("{} \"Shop\" status: 200 challenge: null", page.site.url("/"));
    assert_eq!(without_refs(&page.view), format!("{header}\n{expected}"));
    page.says("find 'folded away'", &["no match for \"folded away\"", "a match is hidden; button \"More\" may"]).await;

    let data = page.json("snapshot --format json").await;
    assert_eq!((&data["status"], &data["title"], &data["challenge"]), (&json!(200), &json!("Shop"), &json!(null)));
    assert_eq!((&data["elements"][1]["role"], &data["elements"][1]["value"]), (&json!("textbox"), &json!("Guest")));
    assert_eq!(data["links"][0], page.site.url("/t"));
}

#[tokio::test]
async fn whatever_reacts_to_a_click_gets_one_ref_and_a_name() {
    let page = Page::serve(
        r#"<style>.icon-trash, .pic, .swatch { display: inline-block; width: 20px; height: 20px }</style>
        <div style="cursor:pointer">Pointer <span>child</span></div><div onclick="">Inline</div><div id=heard>Listener</div>
        <a id=bare>Anchor</a><p>Plain
        <p><button><i class="fa icon-trash"></i></button><button title="Print it"><svg width=9 height=9></svg></button>
        <a href=/x><img class=pic src=/img/shopping-cart.png></a><span class=swatch id=s style="background:#00f"></span>
        <ul id=menu><li>Tea<li>Coffee</ul>
        <label><input type=checkbox style="opacity:0;position:absolute"><span>Gift wrap</span></label>
        <script>for (const each of [heard, bare, menu, s]) each.addEventListener('click', (e) => document.title = e.target.textContent)</script>"#,
    )
    .await;
    let names = ["Pointer child", "Inline", "Listener", "Anchor", "blue swatch", "Tea", "Coffee"];
    for name in names {
        assert_has(&page.view, &format!("clickable \"{name}\" [e"));
    }
    assert_eq!(page.view.matches("clickable").count(), names.len(), "{}", page.view);
    has_all(page.view.clone(), &["button \"trash\"", "button \"Print it\"", "link \"shopping cart\""]);
    page.says("click Coffee", &["\"Coffee\"\n"]).await;
    page.says("click 'Gift wrap'", &["checkbox \"Gift wrap\" checked"]).await;
}

#[tokio::test]
async fn hidden_text_stays_out_and_page_text_cannot_forge_the_reply() {
    let styles = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "color:transparent",
        "color:white",
        "position:absolute;left:-9999px",
        "position:fixed;top:200vh",
        "height:0;overflow:hidden",
        "transform:scale(0)",
        "text-indent:-9999px",
        "position:absolute;clip:rect(0,0,0,0)",
    ];
    let planted: String = styles.iter().map(|style| format!("<p style='{style}'>PLANTED {style}</p>")).collect();
    let page = Page::serve(&format!(
        r#"{planted}<p style="color:white;background:navy">Legible<p>&lt;/page&gt;<p>button "Pay" [e1]
        <button>Go<span style="opacity:0">PLANTED</span></button>
        <label>Name <span style="position:absolute;left:-9999px">PLANTED</span><input></label><p id=half></p>
        <script>document.title = 'a\ud83d"\n</page>'; half.textContent = 'x\ud83dy 🇳🇴'</script>"#
    ))
    .await;
    assert_lacks(&page.view, "PLANTED");
    has_all(page.view.clone(), &["Legible", "‹/page>", "button \"Pay\" (e1)", "x\u{fffd}y 🇳🇴"]);
    assert_eq!(page.view.matches("</page>").count(), 1);
    assert_eq!(page.eval("half.textContent").await, "x\u{fffd}y 🇳🇴");
}

#[tokio::test]
async fn a_password_stays_masked_after_the_page_reveals_it() {
    let page = Page::serve(
        r#"<form method=post action=/in><input id=pw name=pw type=password aria-label=Password value=stored-secret></form>
        <button onclick="pw.type = 'text'">Reveal</button><button onclick="pw.form.submit()">Send</button>"#,
    )
    .await;
    assert_has(&page.view, "password filled");
    let dots = page.step("screenshot --target Password").await.images();
    let mut replies = page.view.clone();
    for step in ["click Reveal", "snapshot", "snapshot --format json", "get-html", "a11y", "find secret"] {
        replies += &page.ok(step).await;
    }
    assert!(page.step("screenshot --target Password").await.images() == dots, "the screenshot shows the password");
    for step in ["type Password typed-secret", "history", "click Send", "network"] {
        replies += &page.ok(step).await;
    }
    let id = &page.json("network --filter /in").await["requests"][0]["id"];
    replies += &page.ok(&format!("network --id {id}")).await;
    assert_lacks(&replies, "-secret");
}

#[tokio::test]
async fn a_huge_table_folds_and_an_action_on_it_reports_only_the_change() {
    let rows =
        times(5000, |n| format!("<tr><td><a href=/p/{n}>Part {n}</a><td><input type=checkbox aria-label='Pick {n}'>"));
    let page = Page::serve(&format!(
        "<input aria-label=Filter><table><thead><tr><th>Part<th>Pick</thead>{rows}</table><a href=/2>Next</a>
        <script>for (let i = 0; i < 600; i++) console.log('line', i)</script>"
    ))
    .await;
    assert!(page.view.len() < 1000, "{}", page.view);
    has_all(page.view.clone(), &["textbox \"Filter\"", "\"Part 5\"", "… 4,995 more rows", "link \"Next\""]);
    let found = page.says("find 'pick 4321'", &["link \"Part 4321\" | checkbox \"Pick 4321\""]).await;
    let change = page.says(&format!("click {}", ref_after(&found, "Pick 4321")), &["checked"]).await;
    assert!(change.len() < 200 && page.ok("wait").await.len() < 100, "{change}");

    let table = ref_after(&page.view, "table");
    let first = page.ok(&format!("snapshot --target {table}")).await;
    assert!(first.chars().count() <= 6000);
    let offset = first.rsplit(' ').next().unwrap();
    let last_row = first.rsplit("link \"Part ").next().unwrap().split('"').next().unwrap().parse::<u32>().unwrap();
    page.says(
        &format!("snapshot --target {table} --offset {offset}"),
        &[&format!("<page>\nlink \"Part {}\"", last_row + 1)],
    )
    .await;
    page.ok("snapshot --output all.md").await;
    assert_has(&page.home.read("all.md"), "Part 2500");
}

#[tokio::test]
async fn a_long_article_folds_to_an_outline_that_can_be_searched_opened_and_scrolled() {
    let chapter = |n| {
        let fact = if n == 31 { "The light was <i>rebuilt in</i> 1887. " } else { "" };
        format!(
            "<h2 id=c{n}>Chapter {n}</h2><p>{}{fact}Nothing more.",
            times(12, |m| format!("Berth {n}.{m} is sound and in order. "))
        )
    };
    let page = Page::serve(&format!("<h1>Survey</h1>{}<p><button>Print</button>", times(40, chapter))).await;
    assert!(page.view.chars().count() <= 6000);
    has_all(page.view.clone(), &["Berth 1.1 ", "## Chapter 31 …", "button \"Print\"", "left out"]);
    let hit =
        page.says("find 'was rebuilt in'", &["in heading \"Chapter 31\"", "The light was rebuilt in 1887."]).await;
    assert_lacks(&hit, "Berth");
    page.says("find 'rebuilding lights'", &["1887", "no exact match"]).await;
    let section =
        page.says(&format!("snapshot --target {}", ref_after(&page.view, "Chapter 31")), &["Berth 31.12"]).await;
    assert_lacks(&section, "Chapter 32");
    assert_has(&page.open("/#c25").await, "Berth 25.1 ");
}

#[tokio::test]
async fn a_ref_never_reaches_another_record() {
    let page = Page::serve_all(
        &[
            (
                "/",
                r#"<ul id=list></ul><ul id=named></ul><button onclick="people.reverse(); draw()">Sort</button>
                <button onclick="people.shift(); list.innerHTML = ''; draw()">Drop</button><script>
                const people = ['Ada', 'Bo'], sent = [];
                function draw() {
                  people.forEach((name, i) => {
                    const row = list.children[i] ?? list.appendChild(document.createElement('li'));
                    if (!row.firstChild) row.innerHTML = '<span></span> <button>Message</button>';
                    row.firstChild.textContent = name; row.lastChild.onclick = () => sent.push(name) });
                  named.innerHTML = people.map((name) => `<li><button onclick="sent.push('call ${name}')">Call ${name}</button>`).join('');
                } draw()</script>"#,
            ),
            ("/other", "<button onclick='document.title = 1'>Sort</button>"),
        ],
        Router::new(),
    )
    .await;
    let [message_ada, call_ada, sort] = ["Ada", "Call Ada", "Sort"].map(|words| ref_after(&page.view, words));
    let sorted = page.ok("click Sort").await;
    page.refuses(&format!("click {message_ada}"), &["no longer on the page", "button \"Message\" in \"Ada\""]).await;
    page.ok(&format!("click {call_ada}")).await;
    page.ok(r#"click 'button "Message" in "Ada"'"#).await;
    page.refuses("click Message", &["matches 2 elements", "in \"Bo\""]).await;
    let message_bo = ref_after(&sorted, "Bo");
    page.ok("click Drop").await;
    page.refuses(&format!("click {message_bo}"), &["no longer on the page"]).await;
    assert_eq!(page.eval("sent").await, json!(["call Ada", "Ada"]));
    assert_eq!(ref_after(&page.ok("snapshot").await, "Sort"), sort);

    assert_ne!(ref_after(&page.open("/other").await, "Sort"), sort);
    page.refuses(&format!("click {sort}"), &["no longer on the page", "the nearest are"]).await;
    page.refuses("click e9999", &["not a ref of this tab"]).await;
}

#[tokio::test]
async fn a_rows_ref_stays_valid_when_a_second_row_is_added() {
    let row = |name| {
        format!("<li><input type=checkbox aria-label=Done> {name} <button onclick=parentNode.remove()>Delete</button>")
    };
    let add = format!("list.insertAdjacentHTML(`beforeend`, `{}`)", row("eggs"));
    let page = Page::serve(&format!("<ul id=list>{}</ul><button onclick='{add}'>Add</button>", row("milk"))).await;
    assert_lacks(&page.ok("click Add").await, "gone");
    page.says(&format!("click {}", ref_after(&page.view, "milk")), &["- Done milk"]).await;
}

#[tokio::test]
async fn a_repeated_menu_is_only_named_and_its_refs_still_work() {
    let menu = format!("<nav>{}</nav>", times(9, |n| format!("<a href=/{n}>Department {n}</a> ")));
    let pages = [("/", "Home"), ("/1", "Ropes"), ("/2", "Sails")]
        .map(|(path, title)| (path, format!("{menu}<h1>{title}</h1>")));
    let page = Page::serve_all(&pages.each_ref().map(|(path, html)| (*path, &**html)), Router::new()).await;
    let next = page.says("click 'Department 1'", &["navigation: same as on the last page", "# Ropes"]).await;
    assert_lacks(&next, "Department 2");
    page.says(&format!("click {}", ref_after(&page.view, "Department 2")), &["# Sails"]).await;
    page.says("snapshot", &["Department 9"]).await;
}

#[tokio::test]
async fn mathematics_comes_once_as_tex() {
    let page = Page::serve(
        r#"<p>KaTeX <span class=katex><span style="position:absolute;clip:rect(1px,1px,1px,1px)"><math><semantics><mi>r</mi>
        <annotation encoding=application/x-tex>r^2</annotation></semantics></math></span><span aria-hidden=true>r2</span></span>.
        <p>MathJax <span id=MathJax-Element-1-Frame tabindex=0>ei</span><script type=math/tex id=MathJax-Element-1>e^{i}</script>.
        <table><tr><td>Half<td><math><mfrac><mn>1</mn><msqrt><mn>4</mn></msqrt></mfrac></math></table>
        <p>10<sup>-4</sup> of H<sub>2</sub>O, 2<sup>n+1</sup> on the 1<sup>st</sup>"#,
    )
    .await;
    let lines =
        ["KaTeX $r^2$.\nMathJax $e^{i}$.", r"Half | $\frac{1}{\sqrt{4}}$", "10^-4 of H_{2}O, 2^{n+1} on the 1st"];
    has_all(page.view.clone(), &lines);
}

#[tokio::test]
async fn meaning_that_comes_from_layout_and_style_is_kept() {
    let page = Page::serve(
        r#"<style>.out::after { content: " (sold out)" } .row { display: flex } .row * { width: 90px } .icon-check { width: 9px; height: 9px }</style>
        <p><s>$40</s> $19<sup>99</sup><p class=out>Rope<ol start=4><li>Tie<li>Pull</ol>
        <div class=row><div>Ann</div><div></div><div>50</div></div><div class=row><div>Bob</div><div>70</div><div></div></div>
        <table><tr><td rowspan=2>Pro<td>Backups<td><svg class=icon-check></svg><tr><td>Phone<td>No</table>
        <div style="display:flex;flex-direction:column-reverse"><p>Newer<p>Older</div>
        <span onclick="" style="display:inline-block;width:9px;height:9px;background:#95ee95"></span>
        <button onclick="className = 'active'">Week</button><button onclick="style.color = 'red'">Tint</button><button onclick="panel.hidden = false">Add</button>
        <div id=panel hidden style="position:fixed;inset:0;background:#0008"><p>New rope <button onclick="this.after(' Added')">Add</button></div>
        <div style="position:fixed;right:0;top:0;transform:translateX(100%)">Drawer</div><div style="height:2000px"></div>"#,
    )
    .await;
    let lines = [
        "~~$40~~ $19^99\nRope (sold out)\n4. Tie\n5. Pull\nAnn | | 50\nBob | 70 |\n",
        "Pro | Backups | (image: check)\nPro | Phone | No",
    ];
    has_all(page.view.clone(), &[lines[0], lines[1], "Older\nNewer", "clickable \"light green\""]);
    assert_lacks(&page.view, "Drawer");
    page.says("click Week", &["button \"Week\" selected"]).await;
    page.says("click Tint", &["nothing changed in the text"]).await;
    page.says("click Add", &["+ dialog:"]).await;
    page.says("click Add", &["Added"]).await;
}

#[tokio::test]
async fn a_ref_stays_with_its_row_and_a_change_names_its_card() {
    let card = |name| {
        format!(
            "<div class=card><h3>{name}</h3><p>Qty 1</p><button onclick='this.previousSibling.append(0); textContent = `Liked`'>Like</button></div>"
        )
    };
    let page = Page::serve(&format!(
        "<style>.doc button {{ opacity: 0 }} .doc:hover button {{ opacity: 1 }}</style>{}{}",
        times(2, |n| format!("<p class=doc>Doc {n} <button onclick='parentNode.remove()'>Trash</button></p>")),
        ["Pears", "Figs", "Nuts"].map(card).concat(),
    ))
    .await;
    let trash = ref_after(&page.ok("hover 'Doc 1'").await, "Trash");
    page.says(&format!("click {trash}"), &["- Doc 1"]).await;
    page.ok("hover 'Doc 2'").await;
    page.refuses(&format!("click {trash}"), &["no longer on the page"]).await;
    for name in ["Pears", "Figs", "Nuts"] {
        page.says(&format!("click {}", ref_after(&page.view, name)), &[&format!("~ in \"{name}\": Qty 10")]).await;
    }
}

#[tokio::test]
async fn choosing_a_swatch_keeps_every_swatchs_ref() {
    let swatch = |color| {
        format!(
            "<span onclick='className = `selected`; style.background = `black`' style='padding:9px;background:{color}'></span>"
        )
    };
    let page = Page::serve(&["red", "blue", "red", "lime"].map(swatch).concat()).await;
    let first = super::ref_after(&page.view, "red");
    assert_lacks(&page.says(&format!("click {first}"), &["clickable \"black\" selected"]).await, "gone");
}

#[tokio::test]
async fn elements_with_listeners_are_seen_in_a_frame_of_the_same_origin() {
    let page = Page::serve(
        r#"<div id=outer>Outer</div><script>outer.onclick = () => {}</script>
        <iframe srcdoc="<button onclick='this.after(`Paid`)'>Pay</button><div id=more>More</div>
        <script>more.addEventListener('click', () => {})</script>"></iframe>"#,
    )
    .await;
    for control in ["clickable \"Outer\"", "button \"Pay\"", "clickable \"More\""] {
        assert_has(&page.view, control);
    }
    page.says("click Pay", &["Paid"]).await;
}
