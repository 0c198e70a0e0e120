//! The outcomes that must not be mistaken for success, and the pages that must not be filled.

use serde_json::{Value, json};
use webrain_vault::Account;

use super::*;

const HOME: &str = "https://shop.example";

fn login_page(status: u16, state: u64, mut frame: Value) -> LoginPage {
    frame.as_object_mut().unwrap().entry("origin").or_insert(HOME.into());
    let path = frame["path"].as_str().unwrap_or(if frame["step"].is_null() { "/next" } else { "/in" });
    let url = format!("{}{path}", frame["origin"].as_str().unwrap()).parse().unwrap();
    frame["hasText"] = frame["text"].as_str().is_some_and(|text| !text.is_empty()).into();
    LoginPage { url, status: Some(status), frames: vec![serde_json::from_value(frame).unwrap()], state, waiting: false }
}

fn form(document: u64, more: Value) -> Value {
    let mut step = json!({"user": [document, 1], "password": [document, 2], "emptied": true});
    step.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    json!({"step": step})
}

/// Sends each form but the last, and gives the verdict on the last page. One after `Unproven` is the recheck.
fn verdict(pages: &[LoginPage]) -> String {
    let further = ["https://sso.example".to_owned()];
    let entry = Entry::new(Account::new("shop", "main").unwrap(), &format!("{HOME}/in"), "ann", &further).unwrap();
    let (mut progress, mut last) = (Progress::default(), Verdict::Undecided);
    for page in pages {
        if last == Verdict::Unproven {
            progress = progress.for_recheck();
        }
        last = Judge { entry: &entry, has_seed: true, progress: &progress, page, challenged: false }.judge().verdict;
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
        (200, json!({"text": "Väärin", "entrance": [2, 1], "controls": 1}), "Undecided"),
        (200, json!({"text": ""}), "Undecided"),
        (200, json!({"text": "Locked", "refuses": true, "alerts": ["Locked"], "controls": 9}), "Refused"),
        (200, json!({"text": "Approve it", "wantsPerson": true, "controls": 9}), "NeedsPerson"),
    ] {
        assert_eq!(
            verdict(&[login_page(200, 1, form(1, json!({}))), login_page(status, 2, page.clone())]),
            expected,
            "{page}"
        );
    }
}

#[test]
fn a_second_look_proves_a_sign_in_only_if_the_address_has_stopped_asking() {
    let mut with_menus = form(1, json!({}));
    with_menus["controls"] = 9.into();
    for (status, again, signed_in) in [
        (200, json!({"text": "Karibu"}), true),
        (404, json!({"text": "No such page"}), true),
        (200, json!({"text": "Karibu", "path": "/in", "controls": 20}), true),
        (200, form(3, json!({})), false),
        (200, json!({"text": "Imefungwa", "path": "/in", "controls": 9}), false),
        (200, json!({"text": "Imefungwa", "path": "/account/locked"}), false),
        (200, json!({"text": "Imefungwa", "alerts": ["Imefungwa"]}), false),
        (200, json!({"text": "Imefungwa", "entrance": [3, 1]}), false),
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
    let mut with_menu = form(1, json!({}));
    with_menu["holdsSignOut"] = true.into();
    assert_eq!(verdict(&[login_page(200, 1, form(1, json!({}))), inside(2)]), "SignedIn");
    for state in [1, 2] {
        assert_eq!(verdict(&[login_page(200, 1, with_menu.clone()), inside(state)]), "Unproven");
    }
}

#[test]
fn menus_and_the_users_name_are_not_success_without_a_new_state() {
    let page = login_page(200, 1, json!({"text": "Sorry, ann", "controls": 9}));
    assert_eq!(verdict(&[login_page(200, 1, form(1, json!({}))), page]), "Undecided");
}

#[test]
fn the_password_goes_again_only_to_a_step_that_has_grown_and_only_once() {
    let page = |document, more| login_page(200, 1, form(document, more));
    let (code, device) = (json!({"code": [[2, 3]]}), json!({"code": [[3, 3]], "choices": 1}));
    assert_eq!(verdict(&[page(1, json!({})), page(2, json!({}))]), "Refused");
    assert_eq!(verdict(&[page(1, json!({})), page(2, code.clone())]), "Send");
    assert_eq!(verdict(&[page(2, code.clone()), page(3, device.clone())]), "Send");
    assert_eq!(verdict(&[page(1, json!({})), page(2, code), page(3, device)]), "Refused");
}

#[test]
fn a_way_out_that_was_there_all_along_is_not_success() {
    let page = |document| {
        let mut page = form(document, json!({}));
        (page["signOut"], page["controls"]) = (true.into(), 12.into());
        login_page(200, document, page)
    };
    assert_eq!(verdict(&[page(1), page(2)]), "Refused");
}

#[test]
fn fields_inside_the_account_get_no_secret() {
    for step in [json!({"password": [2, 1]}), json!({"code": [[2, 1]], "lone": [2, 1]}), json!({"lone": [2, 1]})] {
        let inside = login_page(200, 2, json!({"step": step, "signOut": true, "controls": 12}));
        assert_eq!(verdict(&[login_page(200, 1, form(1, json!({}))), inside]), "SignedIn");
    }
}

#[test]
fn a_code_that_was_sent_is_not_guessed_from_the_seed() {
    let texted = login_page(200, 2, json!({"step": {"code": [[2, 1]], "surelyCode": true}, "codeWasSent": true}));
    assert_eq!(verdict(&[login_page(200, 1, form(1, json!({}))), texted]), "NeedsPerson");
}
