//! A recording replays on the app as it was, and fails when the outcome differs.

use axum::Router;

use crate::support::{Page, assert_has, assert_lacks, assert_snapshot};

/// `FAULT` in the address of the page breaks one thing.
const SHOP: &str = r#"<h1>Chandlery</h1><p id=viewers></p>
    <ul><li>Rope <button onclick="add('Rope', 5)">Add</button><li>Tar <button onclick="add('Tar', 7)">Add</button></ul>
    <table id=cart></table><dl><dt>Total<dd id=total>$0</dl><button onclick=order()>Order</button><p role=status id=note></p>
    <script>
    const fault = location.search.slice(1), random = () => 10000 + Math.floor(Math.random() * 80000);
    let sum = 0;
    setInterval(() => viewers.textContent = random() % 900 + ' viewers', 30);
    function add(name, price) {
        if (fault == 'lost') cart.innerHTML = '';
        cart.insertRow().innerHTML = `<td>${name}<td>$${price}<td><button aria-label="Drop ${name}">x</button>`;
        cart.rows[cart.rows.length - 1].onclick = event => fault == 'dead' || event.currentTarget.remove();
        total.textContent = '$' + (sum += fault == 'total' ? price + 100 : price);
    }
    function order() {
        history.pushState(0, '', '/orders/' + random());
        note.textContent = `Order ${random()} placed at ${new Date().toLocaleTimeString()} for "\${x}" \\ it's`;
    }
    </script>"#;

#[tokio::test]
async fn a_recording_checks_what_changed_and_leaves_out_what_will_differ() {
    let page = Page::serve(SHOP).await;
    for step in [r#"click 'button "Add" #1'"#, r#"click 'button "Add" #2'"#, "click 'Drop Rope'", "click Order"] {
        page.ok(step).await;
    }
    let steps = page.ok("history").await;
    assert_snapshot!(steps.replace(&page.site.url("/"), "URL"), @r#"
    # webrain steps 2
    navigate URL
    expect 'heading "Chandlery"' --text Chandlery
    click 'button "Add" in "Rope"'
    expect --contains 'Total | $5'
    expect --contains 'Rope | $5'
    click 'button "Add" in "Tar"'
    expect --contains 'Total | $12'
    expect --contains 'Tar | $7'
    expect --contains 'Rope | $5'
    click 'button "Drop Rope"'
    expect 'button "Drop Rope"' --absent
    expect --contains 'Tar | $7'
    click 'button "Order"'
    expect --contains 'placed at'
    expect --contains 'for "$${x}" \ it'\''s'
    expect --url '/orders/*$'
    expect --contains 'Tar | $7'
    expect --contains 'Total | $12'
    "#);
    assert_lacks(&page.ok("history --no-expect").await, "expect");

    for fault in ["none", "lost", "dead", "total"] {
        let steps = steps.replace(&page.site.url("/"), &page.site.url(&format!("/?{fault}")));
        let timeout = if fault == "none" { "expect " } else { "expect --timeout-ms 0 " };
        page.home.write(&format!("{fault}.steps"), steps.replace("expect ", timeout));
    }
    let said = page.home.run("test .").await;
    for line in ["ok   none.steps", "FAIL lost.steps", "FAIL dead.steps", r#"got "Total | $105""#, "1 passed, 3 failed"]
    {
        assert_has(&said.stdout, line);
    }
}

#[tokio::test]
async fn targets_are_unique_and_no_step_with_an_effect_is_dropped() {
    let form = r#"<button aria-label=close type=button>x</button><button onclick="closed_.value = 'yes'">Close</button>
        <form action=/done><input type=hidden name=closed id=closed_><input type=password name=pw aria-label=Password>
        <input name=code aria-label=Code onchange="value = value.slice(0, 3)"><button class=b-1x>Send</button></form>"#;
    let page = Page::serve_all(&[("/", form), ("/done", "<h1>Sent</h1>")], Router::new()).await;
    page.ok(&format!("click {}", webrain_testkit::ref_after(&page.view, "\"Close\""))).await;
    page.fails("type Code abcdef").await;
    page.fails("check Password").await;
    page.ok("type Password hunter2").await;
    page.ok("click .b-1x").await;
    let steps = page.ok("history").await;
    for step in [r#"click 'button "Close" #2'"#, "abcdef --may-fail", "'${password}'", r#"click 'button "Send"'"#] {
        assert_has(&steps, step);
    }
    assert_lacks(&steps, "hunter2");
    assert_lacks(&steps, "check");
    page.home.write("a.steps", steps);
    assert_has(&page.home.run("run a.steps").await.fails(2), "no value for ${password}");
    page.home.run("run a.steps --var password=hunter2").await.ok();
    assert_eq!(page.site.hits("/done?closed=yes&pw=hunter2&code=abc"), 2);
}

#[tokio::test]
async fn a_click_on_words_in_an_editor_is_recorded_by_those_words() {
    let page = Page::serve("<div contenteditable aria-label=Body>The quay is closed today</div>").await;
    page.ok("click closed --count 2").await;
    page.says("history", &["click closed --count 2"]).await;
}

#[tokio::test]
async fn a_playwright_test_keeps_text_as_text_and_fails_at_a_step_that_it_lacks() {
    let html = r#"<label>Name: <input></label><input type=password aria-label=Password><p role=alert id=out></p>
        <button onclick="if (confirm('Sure?')) out.textContent = '`${x}` &quot;); \\ */ sent'">Say "hi"</button>"#;
    let page = Page::serve(html).await;
    for step in [
        "type Name O\"'\"Neil",
        "type Password hunter2",
        "click button",
        "dialog accept",
        "mock /api/*.json --status 500",
        "emulate --locale de-DE",
    ] {
        page.ok(step).await;
    }
    page.says("history --output a.spec.ts", &["not written for Playwright", "emulate --locale de-DE"]).await;
    let source = page.home.read("a.spec.ts").replace(&page.site.url("/"), "URL");
    assert_snapshot!(source.split_once("\n});").unwrap().0, @r#"
    import { test, expect, type Route } from "@playwright/test";

    test("a", async ({ page }) => {
      await page.goto("URL");
      await page.getByRole("textbox", { name: "Name" }).fill("O'Neil");
      await page.getByRole("textbox", { name: "Password" }).fill(secret("PASSWORD"));
      page.once("dialog", (dialog) => { void dialog.accept(dialog.defaultValue()); });
      await page.getByRole("button", { name: "Say \"hi\"", exact: true }).click();
      await expect(page.getByText(words("`${x}` \"); \\ */ sent")).filter({ visible: true }).first()).toBeVisible();
      await page.route(new RegExp("\\/api\\/.*\\.json"), mock({"status":500}));
      throw new Error("not written for Playwright, so the test fails there: emulate --locale de-DE");
    "#);
    assert_has(&source, "function secret(");
    assert_lacks(&source, "function choose(");
}

#[tokio::test]
async fn a_row_that_the_first_page_had_is_expected_to_outlast_a_new_one() {
    let html = "<ul id=jobs><li>Oil the deck<li>Pay the harbour</ul>
        <button onclick=\"jobs.insertAdjacentHTML('beforeend', '<li>Buy rope')\">Add</button>";
    let page = Page::serve(html).await;
    page.ok("click Add").await;
    page.says("history", &["--contains 'Buy rope'", "--contains 'Pay the harbour'"]).await;
}

#[tokio::test]
async fn the_wrong_row_and_a_dead_toggle_fail() {
    let html = r#"<ul><li>Milk <button>Delete</button><li>Milk shake <button>Delete</button><li>Tea <button>Delete</button></ul>
        <p><button aria-pressed=false onclick="ariaPressed = location.search != '?dead'">Star</button>
        <p><button onclick="disabled = true">Lock</button>
        <script>const rows = document.querySelectorAll('li');
        rows[0].querySelector('button').onclick = () => rows[location.search == '?wrong' ? 2 : 0].remove()</script>"#;
    let page = Page::serve(html).await;
    for step in [r#"click 'button "Delete" #1'"#, "click Star", "click Lock"] {
        page.ok(step).await;
    }
    let steps = page.ok("history").await;
    assert_has(&steps, r#"expect 'button "Lock"' --state disabled"#);
    for fault in ["none", "wrong", "dead"] {
        let steps = steps.replace(&page.site.url("/"), &page.site.url(&format!("/?{fault}")));
        let timeout = if fault == "none" { "expect " } else { "expect --timeout-ms 0 " };
        page.home.write(&format!("{fault}.steps"), steps.replace("expect ", timeout));
    }
    let said = page.home.run("test .").await;
    for line in ["ok   none.steps", r#"wanted the words "Milk shake""#, "wanted pressed, got unpressed"] {
        assert_has(&said.stdout, line);
    }
}

#[tokio::test]
async fn secrets_become_variables_wherever_they_were_given() {
    let html = r#"<input aria-label=Note oninput="out.textContent = 'Using ' + value"><p id=out></p>
        <input type=password aria-label=Code><button onclick="prompt('Password for Ann?')">Ask</button>"#;
    let page = Page::serve(html).await;
    page.ok(&format!("navigate {}", page.site.url("/?code=EUR&access_token=tok-123456"))).await;
    let steps = ["# webrain steps 2\ntype Note 'key ${api_key}'"];
    page.call("run", serde_json::json!({"steps": steps, "var": ["api_key=opensesame"]})).await.ok();
    for step in ["click Code", "press Q", "press Tab", "click Ask", "dialog accept --prompt-text hunter2"] {
        page.ok(step).await;
    }
    page.ok("history --output a.spec.ts").await;
    let (steps, source) = (page.ok("history").await, page.home.read("a.spec.ts"));
    for part in [
        "code=EUR&access_token=${access_token}",
        "'key ${api_key}'",
        "press '${password}'",
        "press Tab",
        "${password2}",
    ] {
        assert_has(&steps, part);
    }
    for part in
        [r#"token=" + secret("ACCESS_TOKEN")"#, r#""key " + secret("API_KEY")"#, r#"accept(secret("PASSWORD2"))"#]
    {
        assert_has(&source, part);
    }
    for secret in ["tok-123456", "opensesame", "press Q", "\"Q\"", "hunter2"] {
        assert_lacks(&format!("{steps}{source}"), secret);
    }
}
