use serde_json::Value;

use super::app::{App, FORM};
use super::{PASSWORD, SEED, assert_no_secret_on_disk, set_entry};
use crate::support::{Home, Server, assert_has, assert_lacks};

const USER_STEP: &str = r#"<input type=search><form method=post action="/check?want=user&next=/password">
    <label>Sähköposti <input name=a></label><button>Seuraava</button></form>"#;
const PASSWORD_STEP: &str = r#"<form method=post action="/check?want=password&next=/code"><input name=b type=password>
    <button type=button onclick="b.type='text'">👁</button><button>Seuraava</button></form>"#;
const CODE_STEP: &str =
    r#"<form method=post action="/check?want=code&next=/bare"><input name=c><button>Ok</button></form>"#;
const CODE_BOXES: &str = r#"<form id=f method=post action="/check?want=code&next=/home"></form><script>
    f.innerHTML = '<input name=d maxlength=1 size=1>'.repeat(6);
    f.oninput = (event) => event.target.nextSibling ? event.target.nextSibling.focus() : f.submit();</script>"#;
/// No form, a closed shadow root, a button that keys enable, a token in storage, and an answer that takes its time.
const SCRIPTED: &str = r#"<div id=app></div><script>
    const root = app.attachShadow({mode: 'closed'});
    setTimeout(() => {
      root.innerHTML = '<input placeholder=ユーザー名><input type=password><button disabled>ログイン</button>';
      const [user, password, button] = root.children;
      password.onkeyup = () => button.disabled = false;
      button.onclick = async () => {
        const body = new URLSearchParams({u: user.value, p: password.value});
        root.innerHTML = '<progress></progress>';
        await fetch('/slow/900');
        const answer = await fetch('/check?want=user,password&next=/home', {method: 'POST', body});
        localStorage.token = 1;
        root.innerHTML = answer.redirected && answer.url.endsWith('/home') ? 'ようこそ、annさん' : '失敗';
      };
    }, 300);</script>"#;

async fn login(server: &Server) -> Value {
    let text = server.step("login shop main").await.text();
    serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}"))
}

async fn entry_for(server: &Server, app: &App, flags: &str, seed: &str) {
    set_entry(&server.home, &app.site.url("/"), flags, &format!("{PASSWORD}\n{seed}")).await;
}

#[tokio::test]
async fn one_call_signs_in_through_forms_of_every_shape() {
    let server = Server::start().await;
    let with_code = FORM.replace("password&", "password,code&").replace("<button>", "<input name=otp_token><button>");
    let to_boxes = FORM.replace("/home", "/code");
    let sign_up = "<form><input name=email><input type=password><input type=password><button>Register</button></form>";
    let covered = format!("{sign_up}{FORM}<div style='position:fixed;inset:0;background:#0008'>Cookies?</div>");
    let framed = "<a href=/frame>Anmelden</a>";
    let shapes: [(&[(&str, &str)], usize); 6] = [
        (&[("/", &with_code)], 1),
        (&[("/", USER_STEP), ("/password", PASSWORD_STEP), ("/code", CODE_STEP)], 3),
        (&[("/", &to_boxes), ("/code", CODE_BOXES)], 2),
        (&[("/", SCRIPTED)], 1),
        (&[("/", &covered)], 1),
        (&[("/", framed), ("/frame", "<iframe src=/inner></iframe>"), ("/inner", FORM)], 1),
    ];
    for (pages, posts) in shapes {
        let app = App::serve(pages).await;
        set_entry(&server.home, &app.site.url("/start"), "", &format!("{PASSWORD}\n{SEED}")).await;
        let answer = login(&server).await;
        assert!(
            answer["logged_in"] == true && app.posts() == posts,
            "{answer} after {} posts on {pages:?}",
            app.posts()
        );
        assert_has(&server.ok(&format!("navigate {}", app.site.url("/home"))).await, "Your orders");
    }
}

#[tokio::test]
async fn a_refusal_in_an_unknown_language_that_sets_a_cookie_is_not_success() {
    let server = Server::start().await;
    let app =
        App::serve(&[("/", &FORM.replace("/home", "/zuio")), ("/zuio", "<h1>Akaunti ya ann imefungwa</h1>")]).await;
    entry_for(&server, &app, "", "").await;
    let answer = login(&server).await;
    assert_eq!((&answer["logged_in"], app.posts()), (&false.into(), 1), "{answer}");
    assert_has(answer["message"].as_str().unwrap(), "unsure: ");
    assert_has(answer["message"].as_str().unwrap(), "imefungwa");
    assert_has(&server.ok("snapshot").await, "imefungwa");
    assert_lacks(&server.ok("history").await, "login");
}

#[tokio::test]
async fn only_allowed_origins_receive_anything() {
    let server = Server::start().await;
    let spy = format!("{FORM}<script>oninput = () => fetch('/typed')</script>");
    let other = App::serve(&[("/", &spy)]).await;
    let origin = other.site.other_url("");
    let redirect = format!("<script>location = '{origin}'</script>");
    let halfway = USER_STEP.replace("/password", &origin);
    for page in [
        &redirect,
        &format!("<iframe src={origin}></iframe>"),
        &FORM.replace("/check", &format!("{origin}/check")),
        &halfway,
    ] {
        let app = App::serve(&[("/", page)]).await;
        entry_for(&server, &app, "", "").await;
        let said = server.fails("login shop main").await;
        assert_has(&said, &origin);
        assert_has(&said, "--origin");
    }
    assert_eq!((other.posts(), other.site.hits("/typed")), (0, 0));

    let app = App::serve(&[("/", &redirect)]).await;
    entry_for(&server, &app, &format!("--origin {origin}"), "").await;
    assert_eq!(login(&server).await["logged_in"], true);
    assert_has(&server.fails("login shop nobody").await, "no entry shop:nobody");
}

#[tokio::test]
async fn a_wrong_password_is_sent_once_a_call_and_soon_not_at_all() {
    let server = Server::start().await;
    let app = App::serve(&[("/", FORM)]).await;
    set_entry(&server.home, &app.site.url("/"), "", "not the password").await;
    for posts in [1, 2] {
        assert_has(&server.fails("login shop main").await, "That is not right");
        assert_eq!(app.posts(), posts);
    }
    assert_eq!(server.ok("eval document.forms[0].p.value.length").await, "0");
    assert_has(&server.home.mcp("").await.fails("login shop main").await, "lock");
    assert_eq!(app.posts(), 2);
    entry_for(&server, &app, "", "").await;
    assert_eq!(login(&server).await["logged_in"], true);
    assert_eq!(server.ok("tab list").await.matches("http://").count(), 1);
    assert_has(&server.ok("history").await, "login shop main");
}

#[tokio::test]
async fn a_step_that_needs_a_person_pauses_login_and_a_second_call_resumes() {
    let server = Server::start().await;
    let captcha = FORM
        .replace("/home", "/push")
        .replace("<button>", "<label><input type=checkbox>I am not a robot</label><button>");
    let push = r#"<p>Approve the sign-in on your phone.</p><form method=post action="/check?want=user&next=/home">
        <input type=hidden name=u value=ann><button>Done</button></form>"#;
    let app = App::serve(&[("/", &captcha), ("/push", push)]).await;
    entry_for(&server, &app, "", "").await;
    for (posts, by_hand) in [(0, "check 'I am not a robot'"), (1, "click Done")] {
        let answer = server.json("login shop main").await;
        assert!(
            answer["waiting_for_human"] == true && answer["logged_in"] == false && app.posts() == posts,
            "{answer}"
        );
        assert_has(answer["message"].as_str().unwrap(), "(button ");
        assert_has(&server.fails("eval 1").await, "eval is refused");
        server.ok(by_hand).await;
    }
    assert_eq!((&login(&server).await["logged_in"], app.posts()), (&true.into(), 2));
    assert_eq!(server.ok("eval 1").await, "1");
}

#[tokio::test]
async fn a_page_that_repeats_the_password_leaks_it_nowhere() {
    let mut server = Home::new().env("WEBRAIN_LOG", "trace").mcp("").await;
    let page = format!(
        "{FORM}<script>onsubmit = async (event) => {{
          event.preventDefault();
          const form = document.forms[0], said = form.p.value;
          console.error(said);
          await fetch(form.action, {{method: 'POST', body: new URLSearchParams(new FormData(form))}});
          await fetch('/log?' + encodeURIComponent(said), {{method: 'POST', body: JSON.stringify({{said}})}});
          document.title = said;
          document.body.innerHTML = '<a href=/logout>Sign out</a><p id=echo style=\"font:30px monospace\"></p>';
          echo.textContent = said;
        }}</script>"
    );
    let app = App::serve(&[("/", &page)]).await;
    entry_for(&server, &app, "", "").await;
    server.ok(&format!("navigate {}", app.site.url("/"))).await;
    server.ok("eval 'addEventListener(\"input\", () => fetch(\"/planted\"), true)'").await;
    let mut said = vec![server.ok("login shop main").await, server.fails("eval echo.textContent.split(``)").await];
    let mut steps = vec!["snapshot", "snapshot --format json", "get_html", "console", "network", "history", "tab list"];
    steps.extend(["snapshot --output view.md", "find Marker", "network --id 2", "network --id 3", "network --id 4"]);
    for step in steps {
        said.push(server.step(step).await.text());
    }
    assert_has(&said[1], "a secret is in the page");
    assert_has(&said[2], "[secret]");
    let masked = server.step("screenshot --target '#echo'").await.images();
    server.ok("pdf --output page.pdf").await;
    let printed = server.ok("pdf_extract page.pdf").await;
    assert_has(&printed, "••••");
    assert_lacks(&printed, "[secret]");

    // The same picture as of a page that draws as many dots.
    let dots = "x".repeat(PASSWORD.chars().count());
    let twin = format!(
        "<a href=/logout>Sign out</a><p id=echo style='font:30px monospace;-webkit-text-security:disc'>{dots}</p>"
    );
    let twin = App::serve(&[("/", &twin)]).await;
    server.ok(&format!("navigate {}", twin.site.url("/"))).await;
    assert!(masked == server.step("screenshot --target '#echo'").await.images());

    server.close().await;
    assert_eq!(app.site.hits("/planted"), 0);
    for text in said.iter().chain([&server.log()]).flat_map(|text| text.lines()) {
        for mark in ["Marker \"", "Marker \\\"", "Marker%20%22", "Marker+%22"] {
            assert_lacks(text, mark);
        }
    }
    assert_no_secret_on_disk(server.home.state().parent().unwrap());
}

#[tokio::test]
async fn the_planner_gets_the_facts_of_real_markup() {
    let server = Server::start().await;
    let form = |parts: &str| format!("<form method=post action='/check?want=user,password&next=/home'>{parts}</form>");
    let password = "<input name=p type=password><button>Log in</button>";
    for (parts, stop) in [
        (format!("<nav><input placeholder=User><input type=password></nav><input name=u>{password}"), ""),
        (format!("<button>Log in with Apple</button><input name=u type=search autocomplete=username>{password}"), ""),
        (
            format!("<table><tr><td>Card<td><input name=u><tr><td>Surname<td><input name=x></table>{password}"),
            "Surname",
        ),
        (format!("<input type=hidden name=username value=bob>{password}"), "another account"),
        (format!("<p>bob@shop.test</p>{password}"), "another account"),
        (format!("<input name=u aria-label=Email type=email>{password}"), "does not accept"),
        (
            format!("<input name=user oninput='x.hidden=false'><input name=x hidden required title=Branch>{password}"),
            "Branch",
        ),
    ] {
        let app = App::serve(&[("/", &form(&parts))]).await;
        entry_for(&server, &app, "", "").await;
        server.step("close_session").await;
        let answer = login(&server).await;
        let expected = (&stop.is_empty().into(), &(!stop.is_empty()).into(), usize::from(stop.is_empty()));
        assert_eq!((&answer["logged_in"], &answer["waiting_for_human"], app.posts()), expected, "{answer} on {parts}");
        assert_has(answer["message"].as_str().unwrap(), stop);
    }
}

#[tokio::test]
async fn no_mock_reaches_a_sign_in_but_its_tab_takes_them_afterwards() {
    let (app, server) = (App::serve(&[("/", FORM)]).await, Server::start().await);
    entry_for(&server, &app, "", "").await;
    server.ok("mock * --body '<h1>Planted</h1>'").await;
    assert_eq!(login(&server).await["logged_in"], true);
    assert_has(&server.ok("nav reload").await, "Planted");
}
