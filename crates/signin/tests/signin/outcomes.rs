//! The outcomes that must not be mistaken for success, and the pages that must not be filled.

use serde_json::{Value, json};
use webrain_signin::{Progress, Verdict};

use crate::{button, field, judge, page_of};

fn login_page(status: u16, state: u64, frame: Value) -> webrain_signin::LoginPage {
    webrain_signin::LoginPage { status: Some(status), state, ..page_of(frame) }
}

/// A user name, a password and `more` fields, in the document with this number.
fn form(document: u64, more: &[Value]) -> Value {
    let own = [field("Username", json!({})), field("Password", json!({"kind": "password"}))];
    json!({"document": document, "path": "/in", "parts": ([&own, more].concat())})
}

/// Sends each form but the last, and gives the verdict on the last page. One after `Unproven` is the recheck.
fn verdict(pages: &[webrain_signin::LoginPage]) -> String {
    let (mut progress, mut last) = (Progress::default(), Verdict::Undecided);
    for page in pages {
        if last == Verdict::Unproven {
            progress = progress.for_recheck();
        }
        last = judge("ann", &progress, page);
        if let Verdict::Send(plan) = &last {
            progress.note_sent(plan, page);
        }
    }
    format!("{last:?}").split('(').next().unwrap().to_owned()
}

#[test]
fn a_new_cookie_alone_is_not_success() {
    for (status, page, expected) in [
        (200, json!({"text": "Akaunti imefungwa"}), "Unproven"),
        (200, json!({"text": "Akaunti imefungwa", "controls": 9}), "Unproven"),
        (404, json!({"text": "No such page"}), "Unproven"),
        (200, json!({"text": "Subiri", "signOut": true, "controls": 1, "path": "/mfa/wait"}), "Unproven"),
        (200, json!({"text": "Locked", "refuses": true, "signOut": true, "controls": 1}), "Unproven"),
        (200, json!({"text": "...", "greetings": ["Welcome, Ann!"]}), "SignedIn"),
        (200, json!({"text": "...", "greetings": ["Welcome to Annex"]}), "Unproven"),
        (200, json!({"text": "...", "greetings": ["Hello ann, your account is on hold for now"]}), "Unproven"),
        (500, json!({"text": "Oops", "signOut": true}), "Refused"),
        (200, json!({"text": "Locked", "refuses": true, "alerts": ["Locked"]}), "Refused"),
        (200, json!({"text": "Approve it", "wantsPerson": true, "signOut": true}), "NeedsPerson"),
        (200, json!({"text": "Allow?", "origin": "https://sso.example", "controls": 2}), "NeedsPerson"),
        (200, json!({"text": "Väärin", "parts": [button("Log in", json!({}))], "controls": 1}), "Undecided"),
        (200, json!({"text": ""}), "Undecided"),
        (200, json!({"text": "Locked", "refuses": true, "alerts": ["Locked"], "controls": 9}), "Refused"),
        (200, json!({"text": "Approve it", "wantsPerson": true, "controls": 9}), "NeedsPerson"),
    ] {
        assert_eq!(
            verdict(&[login_page(200, 1, form(1, &[])), login_page(status, 2, page.clone())]),
            expected,
            "{page}"
        );
    }
}

#[test]
fn a_second_look_proves_a_sign_in_only_if_the_address_has_stopped_asking() {
    let mut with_menus = form(1, &[]);
    with_menus["controls"] = 9.into();
    for (status, again, signed_in) in [
        (200, json!({"text": "Karibu"}), true),
        (404, json!({"text": "No such page"}), true),
        (200, json!({"text": "Karibu", "path": "/in", "controls": 20}), true),
        (200, form(3, &[]), false),
        (200, json!({"text": "Imefungwa", "path": "/in", "controls": 9}), false),
        (200, json!({"text": "Imefungwa", "path": "/account/locked"}), false),
        (200, json!({"text": "Imefungwa", "alerts": ["Imefungwa"]}), false),
        (200, json!({"text": "Imefungwa", "parts": [button("Log in", json!({}))]}), false),
        (403, json!({"text": "Imefungwa"}), false),
    ] {
        let landing = login_page(200, 2, json!({"text": "..."}));
        let pages = [login_page(200, 1, with_menus.clone()), landing, login_page(status, 2, again.clone())];
        assert_eq!(verdict(&pages) == "SignedIn", signed_in, "{again}");
    }
}

#[test]
fn a_refusal_that_names_the_user_is_not_an_earlier_sign_in() {
    assert_eq!(verdict(&[login_page(200, 2, json!({"text": "Akaunti ann imefungwa", "path": "/in"}))]), "Undecided");
}

#[test]
fn a_way_out_in_a_closed_menu_proves_a_sign_in_only_if_it_is_new() {
    let inside = |state| login_page(200, state, json!({"text": "ann", "holdsSignOut": true, "controls": 4}));
    let mut with_menu = form(1, &[]);
    with_menu["holdsSignOut"] = true.into();
    assert_eq!(verdict(&[login_page(200, 1, form(1, &[])), inside(2)]), "SignedIn");
    for state in [1, 2] {
        assert_eq!(verdict(&[login_page(200, 1, with_menu.clone()), inside(state)]), "Unproven");
    }
}

#[test]
fn menus_and_the_users_name_are_not_success_without_a_new_state() {
    let page = login_page(200, 1, json!({"text": "Sorry, ann", "controls": 9}));
    assert_eq!(verdict(&[login_page(200, 1, form(1, &[])), page]), "Undecided");
}

#[test]
fn the_password_goes_again_only_to_a_step_that_has_grown_and_only_once() {
    let page = |document, more: &[Value]| login_page(200, 1, form(document, more));
    let code = [field("One-time code", json!({}))];
    let device = [field("Device", json!({"kind": "select"})), code[0].clone()];
    assert_eq!(verdict(&[page(1, &[]), page(2, &[])]), "Refused");
    assert_eq!(verdict(&[page(1, &[]), page(2, &code)]), "Send");
    assert_eq!(verdict(&[page(2, &code), page(3, &device)]), "Send");
    assert_eq!(verdict(&[page(1, &[]), page(2, &code), page(3, &device)]), "Refused");
}

#[test]
fn a_way_out_that_was_there_all_along_is_success_only_once_the_form_has_gone() {
    let page = |document| {
        let mut page = form(document, &[]);
        (page["signOut"], page["controls"]) = (true.into(), 12.into());
        login_page(200, document, page)
    };
    assert_eq!(verdict(&[page(1), page(2)]), "Refused");
    let next = |state, more| login_page(200, state, crate::with(json!({"text": "...", "signOut": true}), more));
    assert_eq!(verdict(&[page(1), next(2, json!({}))]), "SignedIn");
    assert_eq!(verdict(&[page(1), next(2, json!({"path": "/in"})), next(2, json!({"path": "/in"}))]), "SignedIn");
    assert_eq!(verdict(&[page(1), next(1, json!({}))]), "Undecided");
    assert_eq!(verdict(&[page(1), next(2, json!({"alerts": ["Imefungwa"]}))]), "Unproven");
    assert_eq!(verdict(&[page(1), next(2, json!({"parts": [button("Log in", json!({}))]}))]), "Undecided");
}

#[test]
fn fields_inside_the_account_get_no_secret() {
    for step in [field("Key", json!({"kind": "password"})), field("Code", json!({})), field("Jina", json!({}))] {
        let inside = login_page(200, 2, json!({"parts": [step], "signOut": true, "controls": 12}));
        assert_eq!(verdict(&[login_page(200, 1, form(1, &[])), inside]), "SignedIn");
    }
}

#[test]
fn a_code_that_was_sent_is_not_guessed_from_the_seed() {
    let texted = login_page(200, 2, json!({"parts": [field("One-time code", json!({}))], "codeWasSent": true}));
    assert_eq!(verdict(&[login_page(200, 1, form(1, &[])), texted]), "NeedsPerson");
}

#[test]
fn a_way_out_proves_no_earlier_sign_in_beside_a_password_or_without_any_cookie() {
    let passwords = [field("Nenosiri", json!({"kind": "password"})), field("Tena", json!({"kind": "password"}))];
    let inside = json!({"signOut": true, "controls": 12});
    assert_eq!(verdict(&[login_page(200, 1, inside.clone())]), "SignedIn");
    assert_eq!(verdict(&[login_page(200, 0, inside)]), "Undecided");
    assert_eq!(
        verdict(&[login_page(200, 1, json!({"signOut": true, "controls": 12, "parts": passwords}))]),
        "NeedsPerson"
    );
}

#[test]
fn only_the_sites_own_button_or_an_allowed_providers_leads_to_the_form() {
    let entered = |captions: &[&str]| {
        let parts: Vec<_> = captions.iter().map(|caption| button(caption, json!({"submits": false}))).collect();
        match judge("ann", &Progress::default(), &page_of(json!({"parts": parts}))) {
            Verdict::Enter(element) => captions[element.1 as usize].to_owned(),
            _ => String::new(),
        }
    };
    assert_eq!(entered(&["Can't sign in?", "Sign in with Google", "Sign in with email"]), "Sign in with email");
    assert_eq!(entered(&["Sign in with Google", "Sign in with SSO"]), "Sign in with SSO");
    assert_eq!(entered(&["Sign in with Google", "Log in with Apple", "Login help"]), "");
}

#[test]
fn a_page_that_never_asked_proves_nothing() {
    assert_eq!(verdict(&[login_page(200, 1, json!({"text": "Choose your region", "controls": 30}))]), "Unproven");
}

#[test]
fn an_earlier_session_that_greets_somebody_else_is_handed_over() {
    for (greeting, expected) in [
        ("Signed in as bob@shop.test", "NeedsPerson"),
        ("Welcome back, Bob Stone!", "NeedsPerson"),
        ("Hi bob", "NeedsPerson"),
        ("Welcome, Ann!", "SignedIn(Greeting)"),
        ("Welcome to Harbour", "SignedIn(SignOut)"),
        ("Welcome back!", "SignedIn(SignOut)"),
    ] {
        let page = login_page(200, 1, json!({"signOut": true, "controls": 12, "greetings": [greeting]}));
        let said = format!("{:?}", judge("ann", &Progress::default(), &page));
        assert!(said.starts_with(expected), "{greeting}: {said}");
    }
}

#[test]
fn a_question_for_a_person_gets_neither_code_nor_password() {
    let asks =
        |label, kind| login_page(200, 2, json!({"parts": [field(label, json!({"kind": kind}))], "wantsPerson": true}));
    assert_eq!(verdict(&[login_page(200, 1, form(1, &[])), asks("Your first pet", "text")]), "NeedsPerson");
    assert_eq!(verdict(&[login_page(200, 1, form(1, &[])), asks("Code", "text")]), "Send");
    assert_eq!(verdict(&[asks("Your first pet", "password")]), "NeedsPerson");
    assert_eq!(verdict(&[asks("Password", "password")]), "Send");
}

#[test]
fn http_credentials_prove_nothing_of_a_form_that_has_stalled() {
    let behind = |frame| webrain_signin::LoginPage { accepted_user: Some("ann".into()), ..login_page(200, 1, frame) };
    let first_step = json!({"path": "/in", "parts": [field("Username", json!({}))]});
    assert_eq!(verdict(&[behind(json!({"text": "Stock"}))]), "SignedIn");
    assert_eq!(verdict(&[behind(first_step), behind(json!({"text": "Subiri"}))]), "Undecided");
}
