//! When a ref stays with an element, and when it must not. Most stories are told on several forms of the same page.

use serde_json::json;
use webrain_testkit::{Page, ref_after};

/// Ways to write one list, which must not change any answer: its tag, and the markup of a row.
const LISTS: [(&str, &str); 4] = [
    ("ul", "<li><span>NAME</span> <i>NOTE</i> <button>Open</button></li>"),
    ("table", "<tr><td><span>NAME</span><td><i>NOTE</i><td><button>Open</button></tr>"),
    (
        "div",
        "<div class=x1><div><div><span>NAME</span></div></div><p><i>NOTE</i></p><b><button>Open</button></b></div>",
    ),
    ("div", "<div class=card><h3><span>NAME</span></h3><i>NOTE</i> <button>Open</button></div>"),
];

/// Draws such a list, with a clock beside it. A click notes the name in its row.
async fn draw(page: &Page, (tag, row): (&str, &str)) -> String {
    let script = format!(
        "window.opened = []; window.redraw = () => {{
            const rows = ['Alba', 'Brio', 'Cora'].map((name) => '{row}'.replace('NAME', name).replace('NOTE', 'idle'));
            document.body.innerHTML = `<p>${{Math.random()}} <button>Help</button></p><{tag}>${{rows.join('')}}</{tag}>`;
        }};
        onclick = (event) => opened.push($$('span')[$$('button').indexOf(event.target) - 1]?.textContent ?? 'Help');
        window.$$ = (selector) => [...document.querySelectorAll(selector)]; redraw()"
    );
    page.eval(&script).await;
    page.ok("snapshot").await
}

/// The ref of the first button after these words.
fn button_after(view: &str, words: &str) -> String {
    ref_after(&view[view.find(words).unwrap()..], "button")
}

#[tokio::test]
async fn a_whole_name_wins_although_only_a_style_has_revealed_it() {
    let page = Page::serve(
        "<style>:not(:checked) + #one { display: none }</style><button>Delete all</button>
        <input id=ready type=checkbox hidden><button id=one>Delete</button>",
    )
    .await;
    page.eval("void setTimeout(() => { ready.checked = true; fetch('/revealed') }, 1200)").await;
    page.site.asked("/revealed").await;
    page.says("click Delete", &["clicked button \"Delete\""]).await;
}

#[tokio::test]
async fn a_button_keeps_its_ref_when_the_words_of_its_row_appear_elsewhere() {
    for row in ["li", "div"] {
        let rows = ["Rope", "Tar"].map(|name| format!("<{row}>{name} <button>Add</button></{row}>")).concat();
        let page = Page::serve(&format!("<p>In stock<ul onclick=\"cart.append('Rope')\">{rows}</ul><p id=cart>")).await;
        assert!(!page.ok(&format!("click {}", ref_after(&page.view, "\"Add\""))).await.contains("gone"), "{row}");
    }
}

#[tokio::test]
async fn twin_rows_do_not_take_the_words_of_the_row_above() {
    let rows = ["Design", "Review", "Review"].map(|name| format!("<tr><td>{name}<td><button>Remove</button>"));
    let page = Page::serve(&format!("<table>{}</table>", rows.concat())).await;
    assert_eq!(page.fails("click Remove").await.matches("Design").count(), 1);
}

#[tokio::test]
async fn a_ref_outlasts_a_change_of_the_words_beside_it_and_a_whole_redraw() {
    let page = Page::serve("").await;
    for list in LISTS {
        let view = draw(&page, list).await;
        let (brio, help) = (button_after(&view, "Brio"), ref_after(&view, "Help"));
        for change in ["$$('i')[1].textContent = 'running'", "redraw()"] {
            page.eval(change).await;
            page.ok(&format!("click {brio}")).await;
        }
        page.ok(&format!("click {help}")).await;
        assert_eq!(page.eval("opened").await, json!(["Brio", "Brio", "Help"]), "{list:?}");
    }
}

#[tokio::test]
async fn a_ref_does_not_follow_its_node_to_another_record() {
    let page = Page::serve("").await;
    for list in LISTS {
        let brio = button_after(&draw(&page, list).await, "Brio");
        page.eval("$$('span')[1].textContent = 'Dana'").await;
        assert!(!page.ok("snapshot").await.contains(&format!("[{brio}]")), "{list:?}");
    }
}

#[tokio::test]
async fn a_ref_outlasts_its_count_and_its_colour() {
    let page = Page::serve(
        r#"<style>span { padding: 9px; background: red } span:hover { background: blue }</style>
        <p><button onclick="textContent = `Cart (${++count})`">Cart (0)</button><button onclick="textContent = `${++count} likes`">0 likes</button>
        <p><span onclick="count += 10"></span><script>let count = 0</script>"#,
    )
    .await;
    for name in ["Cart", "likes", "red"] {
        let click = format!("click {}", ref_after(&page.view, name));
        page.ok(&click).await;
        page.ok(&click).await;
    }
    assert_eq!(page.eval("count").await, 24);
}

#[tokio::test]
async fn a_ref_never_passes_to_a_namesake() {
    let field = "<input aria-label=Title>";
    let changes = [
        (format!("{field}<div role=dialog id=old>{field}</div>"), "old.remove()"),
        (format!("<p id=other hidden>{field}<p id=old>{field}"), "old.remove(); other.hidden = false"),
        (format!("<p id=old>{field}"), "const p = old; p.after(p.cloneNode(true)); p.hidden = true"),
        (
            format!("<h2>Billing</h2>{field}"),
            "document.body.innerHTML = document.body.innerHTML.replace('Billing', 'Shipping')",
        ),
        (
            format!("<div role=dialog><p>Rename Alba</p>{field}</div>"),
            "document.body.innerHTML = document.body.innerHTML.replace('Alba', 'Brio')",
        ),
    ];
    let page = Page::serve("").await;
    for (html, change) in changes {
        page.eval(&format!("document.body.innerHTML = '{html}'")).await;
        let view = page.ok("snapshot").await;
        let old = ref_after(&view[view.rfind("textbox").unwrap()..], "Title");
        page.eval(change).await;
        assert!(!page.ok("snapshot").await.contains(&format!("[{old}]")), "{html}");
    }
}

#[tokio::test]
async fn a_fields_ref_does_not_follow_a_toolbar_to_a_new_cell() {
    let page = Page::serve(
        "<div id=cells></div><div id=bar><button>Delete the cell</button></div><button onclick=add()>Add</button><script>
        function add() { cells.insertAdjacentHTML('beforeend', '<div class=cell><p><input aria-label=Code></p></div>'); cells.lastChild.prepend(bar) }
        add(); add(); add()</script>",
    )
    .await;
    let third = ref_after(&page.ok("type 'textbox \"Code\" #3' first").await, "\"Code\"");
    page.ok("click Add").await;
    page.ok(&format!("type {third} second")).await;
    assert_eq!(page.eval("[...cells.querySelectorAll('input')].map((it) => it.value).join()").await, ",,second,");
}
