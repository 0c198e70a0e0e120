//! `webrain test`.

use crate::support::{Home, Site, assert_has, assert_lacks};

const APP: &str = r#"<p id=seen></p><input type=password aria-label=Code oninput="echo.textContent = value"><p id=echo></p>
    <button onclick="setTimeout(() => location = '/other'); throw new Error('boom <b>')">Break</button>
    <script>seen.textContent = 'Visit ' + (localStorage.n = +(localStorage.n ?? 0) + 1);
    console.log('<script>hello'); fetch('/api?token=tok-12345678', {headers: {Authorization: 'Bearer sent-1234567'}});
    console.log('with sent-1234567', {password: 'logged'})</script>"#;

#[tokio::test]
async fn each_file_has_a_fresh_session_and_each_failure_a_page() {
    let site = Site::pages([("/", APP), ("/other", "<p>Other")]).await;
    let home = Home::new().env("WEBRAIN_ENGINE", "headless-shell");
    let write = |name: &str, steps: &str| home.write(name, format!("navigate {}\n{steps}", site.url("/")));
    write("t/a/fresh.steps", "expect #seen --text 'Visit 1'");
    write("t/b/fresh.steps", "expect #seen --text 'Visit 1'");
    write("t/allowed.steps", "# allow exceptions\nclick Break");
    write("t/a/bad.steps", "click Break");
    write("t/b/bad.steps", "type Code hunter2\nexpect #echo --text '<&\u{1b}' --timeout-ms 0\ntype Password swordfish");
    home.write("t/empty.steps", "# nothing yet\n");

    let said = home.run("test t t/allowed.steps --junit junit.xml --output-dir pages").await;
    assert_eq!(said.code, 1);
    for line in ["3 passed, 3 failed", "uncaught exception: \"Error: boom <b>\"", "there are no steps"] {
        assert_has(&said.stdout, line);
    }
    let (junit, page) = (home.read("junit.xml"), home.read("pages/t-b-bad-failed.html"));
    assert_has(&junit, r#"tests="6" failures="3""#);
    assert_has(&junit, r"&lt;&amp;\u{1b}");
    assert_has(&home.read("pages/t-a-bad-failed.html"), "boom &lt;b&gt;");
    for part in
        ["typed into", "data:image/png;base64,", "&lt;script&gt;hello", "/api?token=[secret]", "class=\"skipped\""]
    {
        assert_has(&page, part);
    }
    for secret in ["hunter2", "swordfish", "tok-12345678", "sent-1234567", "logged", "<script"] {
        assert_lacks(&format!("{}{junit}{page}", said.stdout), secret);
    }
}

#[tokio::test]
async fn no_tests_is_no_pass() {
    let home = Home::new();
    home.write("t/notes.txt", "guide");
    assert_has(&home.run("test t").await.fails(2), "no .steps file in t");
    assert_has(&home.run("test missing.steps").await.fails(2), "missing.steps");
}
