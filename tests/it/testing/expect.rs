//! `expect` passes only for the right reason.

use crate::support::{Home, Page, assert_has, assert_snapshot};

const CART: &str = r#"<h1>Your cart</h1><p id=total>Total: <b>$15.50</b></p><p hidden class=error>Failed</p>
    <ul><li>Rope<li>Tar<li hidden>Lamp</ul><input aria-label=Name value=Ada><input type=password aria-label=Pin value=hunter2>
    <select aria-label=Country><option value=no>Norway</select><label><input type=checkbox> Gift</label>
    <button onclick="toast.textContent = 'Cart saved'; setTimeout(() => toast.textContent = '', 400)">Save</button>
    <div role=status id=toast></div>"#;

#[tokio::test]
async fn each_check_passes_or_shows_what_it_got() {
    let page = Page::serve(CART).await;
    for check in [
        "h1 --text 'Your cart'",
        "#total --text 'Total: $15.50'",
        "Total --contains 15.50",
        "--contains 'Rope Tar' --url 127.0.0.1",
        "li --count 2",
        "listitem --count 2",
        "Name --value Ada",
        "Country --value Norway",
        "Country --value no",
        "Gift --checked false",
        ".error --absent",
        "status --absent",
        "'button \"Save\"'",
    ] {
        page.ok(&format!("expect {check}")).await;
    }
    let mut misses = Vec::new();
    for check in [
        "h1 --text Your",
        "#total --contains 5",
        "--contains 'Total: $15'",
        "--contains Ada",
        "li --text Rope",
        "li --count 3",
        "Name --value ''",
        "Pin --value hunter2",
        "Gift --checked",
        "Save --checked false",
        "Rope --absent",
        "Failed",
    ] {
        misses.push(page.fails(&format!("expect {check} --timeout-ms 0")).await.replace("; waited 0.0 s", ""));
    }
    assert_snapshot!(misses.join("\n"), @r##"
    "h1": wanted the text "Your", got the text "Your cart"
    "#total": wanted the words "5", got the text "Total: $15.50"
    the page: wanted the words "Total: $15", got "Total: $15.50" as the nearest
    the page: wanted the words "Ada", got nothing like them
    "li": wanted the text "Rope", got 2 matches
    "li": wanted 3 matches, got 2 matches
    "Name": wanted the value "", got the value "Ada"
    "Pin": wanted the value "hunter2", got a password, which is never read
    "Gift": wanted checked, got unchecked
    "Save": wanted unchecked, got something that cannot be checked
    "Rope": wanted no visible match, got 1 match
    "Failed": wanted a visible match, got no visible match
    "##);

    // A message counts until the next action, even once it has gone.
    for step in ["click Save", "expect status --absent", "expect --contains 'Cart saved'", "check Gift"] {
        page.ok(step).await;
    }
    page.fails("expect --contains 'Cart saved' --timeout-ms 0").await;
}

#[tokio::test]
async fn nothing_is_absent_until_the_page_has_done_its_work() {
    let gate = std::sync::Arc::new(tokio::sync::Notify::new());
    let opened = gate.clone();
    let held = axum::routing::get(async move || opened.notified().await);
    let html = "<button onclick=\"fetch('/held').then(() => out.textContent = 'Declined')\">Pay</button><p id=out>";
    let page = Page::serve_all(&[("/", html)], axum::Router::new().route("/held", held)).await;
    page.says("click Pay", &["still busy"]).await;
    page.refuses("expect Declined --absent --timeout-ms 200", &["still busy"]).await;
    let waiting = page.send("expect #out --text Declined --timeout-ms 20000").await;
    gate.notify_one();
    waiting.answer().await.ok();
}

#[tokio::test]
async fn checks_that_say_nothing_or_contradict_each_other_stop_all_steps() {
    let home = Home::new();
    for checks in ["", "--text a", "a --contains ''", "--url '*'", "a --absent --text b", "a --absent --count 2"] {
        let refusal = home.run_with_input("run -", format!("guide --output a.md\nexpect {checks}")).await.fails(2);
        assert_has(&refusal, "nothing was run: step 2");
    }
}
