//! `run`, and replaying a recorded session.

use axum::Router;

use super::{Page, ref_after};
use crate::support::{assert_has, assert_lacks};

const SHOP: [(&str, &str); 2] = [
    (
        "/",
        r#"<form action=/done><input name=who aria-label="Full name"><select name=to aria-label=Country><option>Norway<option>Portugal</select>
        <table><tr><td>Rope<td><input type=checkbox name=rope aria-label=Add><tr><td>Tar<td><input type=checkbox name=tar aria-label=Add></table>
        <button type=button onclick="count.textContent++">More</button> Count <b id=count>0</b><button>Order</button></form>"#,
    ),
    ("/done", "<h1>Thank you</h1>"),
];

#[tokio::test]
async fn a_recorded_session_replays_in_a_fresh_browser() {
    let page = Page::serve_all(&SHOP, Router::new()).await;
    let [name, country, tar, order] =
        ["Full name", "Country", "Tar", "Order"].map(|words| ref_after(&page.view, words));
    for step in [
        format!("type {name} -- \"--O'Neil\""),
        format!("select {country} Portugal"),
        format!("check {tar}"),
        format!("click {order}"),
    ] {
        page.ok(&step).await;
    }
    page.says("history", &[r#"check 'checkbox "Add" in "Tar"'"#, r#"click 'button "Order"'"#]).await;
    page.ok("history --output order.steps").await;
    assert_has(&page.home.run("run order.steps").await.ok(), "# Thank you");
    assert_eq!(page.site.hits("/done?who=--O%27Neil&to=Portugal&tar=on"), 2);
}

#[tokio::test]
async fn run_gives_one_answer_and_says_how_far_it_got() {
    let page = Page::serve_all(&SHOP, Router::new()).await;
    let reply = page
        .says(
            r#"run "type 'Full name' Ada" "click More --until 'Count 3'" "select Country Portugal""#,
            &["Count 3", "= \"Ada\""],
        )
        .await;
    assert_eq!(reply.matches("<page>").count(), 1, "{reply}");
    let reply = page
        .refuses(
            r#"run "click More" "select Country Mars" "click Order""#,
            &["Count 4", "step 2 of 3 failed", "no option"],
        )
        .await;
    assert_lacks(&reply, "Thank you");
}
