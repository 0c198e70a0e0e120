//! Answers say only what is new, and give each record one line.

use axum::Router;
use webrain_testkit::{Page, assert_lacks, assert_snapshot, ref_after, without_refs};

fn mail(initial: &str, sender: &str, subject: &str, date: &str, badge: &str) -> String {
    format!(
        "<div class=mail><div>{initial}</div><div><div>{sender}</div><p>{subject}</p>{badge}</div>\
         <div>{date}</div><div><button onclick='this.closest(`.mail`).remove()'>Archive</button></div></div>"
    )
}

#[tokio::test]
async fn a_record_is_one_line_and_is_known_by_its_words() {
    let mails = [
        mail("A", "Ann Lee", "Rope for berth 12", "2027-12-01", ""),
        mail("B", "Bo Chen", "Tide tables", "2027-12-02", "<div>Urgent</div>"),
        mail("C", "Cy Diaz", "Invoice", "2027-11-12", ""),
    ];
    let page = Page::serve(&format!("<h1>Inbox</h1>{}", mails.concat())).await;
    let steps = ["snapshot", "click Archive", "find 12", "click 'button \"Archive\" in \"Tide tables\"'"];
    assert_snapshot!(page.transcript(&steps).await, @r#"
    > snapshot
    http://127.0.0.1:PORT/
    <page>
    # Inbox
    A | Ann Lee | Rope for berth 12 | 2027-12-01 | button "Archive" [e1]
    B | Bo Chen | Tide tables | Urgent | 2027-12-02 | button "Archive" [e2]
    C | Cy Diaz | Invoice | 2027-11-12 | button "Archive" [e3]
    </page>
    > click Archive
    FAILED: "Archive" matches 3 elements; name one by its ref:
    button "Archive" [e1] in "Ann Lee"
    button "Archive" [e2] in "Bo Chen"
    button "Archive" [e3] in "Cy Diaz"
    > find 12
    <page>
    in heading "Inbox" [e4]:
    A | Ann Lee | Rope for berth 12 | 2027-12-01 | button "Archive" [e1]
    </page>
    > click 'button "Archive" in "Tide tables"'
    clicked button "Archive" [e2]
    <page>
    - B | Bo Chen | Tide tables | Urgent | 2027-12-02 | Archive
    </page>
    gone: e2
    "#);
}

#[tokio::test]
async fn a_new_route_does_not_repeat_the_menus_because_one_item_became_selected() {
    let links = |names: &[&str]| -> String {
        names.iter().map(|name| format!("<div><a href=/{name} onclick='return go(this)'>{name}</a></div>")).collect()
    };
    let header = links(&["Dashboard", "Projects", "Calendar", "Reports", "Settings"]);
    let side = links(&["Inbox", "Drafts", "Outbox", "Archive", "Trash", "Labels"]);
    let html = format!(
        "<nav>{header}</nav><div>{side}</div><div id=main></div><script>function go(link) {{
            for (const each of document.links) each.className = each == link ? 'active' : '';
            history.pushState(0, '', link.href);
            main.innerHTML = '<h1>' + link.text + '</h1>' + Array.from({{ length: 20 }}, (_, n) => `<p>${{link.text}} ${{n}}`).join('');
            return false }} go(document.links[0])</script>"
    );
    let page = Page::serve(&html).await;
    let same = ": same as on the last page";
    let reply = page.says("click Reports", &[&format!("navigation{same}, but link \"Reports\" selected")]).await;
    assert_lacks(&without_refs(&reply), "link \"Drafts\"");
    page.says("click Trash", &[&format!("\"Inbox\" to \"Labels\"{same}, but link \"Trash\" selected"), "# Trash"])
        .await;

    let reply =
        page.call("run", serde_json::json!({"steps": ["click Inbox", "click Projects", "click Drafts"]})).await.ok();
    assert_eq!(reply.matches("<page>").count(), 1, "{reply}");
}

#[tokio::test]
async fn a_button_in_a_side_bar_about_another_record_gets_another_ref() {
    let order = |n| format!("<aside><p>Order {n}</p><button>Delete</button></aside><a href=/18>Next</a>");
    let page = Page::serve_all(&[("/", &order(17)), ("/18", &order(18))], Router::new()).await;
    let delete = ref_after(&page.view, "\"Delete\"");
    page.ok("click Next").await;
    page.fails(&format!("click {delete}")).await;
}
