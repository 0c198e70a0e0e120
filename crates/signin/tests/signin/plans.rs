//! What is filled and pressed on forms of many shapes.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use webrain_signin::{Element, Plan, Progress, Verdict};

use crate::{button, field, judge, page_of};

const ANN: &str = "ann@shop.test";

fn plain(label: &str) -> Value {
    field(label, json!({}))
}

fn masked(label: &str) -> Value {
    field(label, json!({"kind": "password"}))
}

fn new_password() -> Value {
    field("Password", json!({"kind": "password", "autocomplete": "new-password"}))
}

fn hidden(name: &str, value: &str) -> Value {
    field("", json!({"kind": "hidden", "shown": false, "name": name, "value": value}))
}

/// An empty text field that is not drawn.
fn unseen(name: &str) -> Value {
    field("", json!({"shown": false, "name": name}))
}

fn link(caption: &str) -> Value {
    button(caption, json!({"submits": false, "link": true, "leadsTo": "https://shop.example/other"}))
}

fn submit(caption: &str) -> Value {
    button(caption, json!({}))
}

fn scripted(caption: &str) -> Value {
    button(caption, json!({"submits": false}))
}

/// Does as the driver does: fills the user name, and judges again. Gives what is then sent, or why nothing is.
fn attempt(parts: &mut [Value], progress: &Progress) -> Result<Plan, String> {
    loop {
        match judge(ANN, progress, &page_of(json!({"path": "/in", "parts": parts}))) {
            Verdict::Send(plan) if plan.has_user => return Ok(*plan),
            Verdict::Send(plan) => {
                for Element(_, index) in plan.user {
                    (parts[index as usize]["value"], parts[index as usize]["filled"]) = (ANN.into(), true.into());
                }
            }
            Verdict::NeedsPerson(reason) => return Err(reason),
            other => return Err(format!("{other:?}")),
        }
    }
}

/// The labels of what is filled and pressed, or the reason to stop.
fn outcome(mut parts: Vec<Value>) -> String {
    attempt(&mut parts, &Progress::default()).map_or_else(
        |reason| reason,
        |plan| {
            let used = plan.user.iter().chain(&plan.password).chain(&plan.code).chain(&plan.button);
            let name = |part: &Value| part.get("caption").unwrap_or(&part["label"]).as_str().unwrap().to_owned();
            used.map(|element| name(&parts[element.1 as usize])).collect::<Vec<_>>().join(", ")
        },
    )
}

#[test]
fn the_user_name_and_password_find_their_fields_and_the_right_button() {
    let (user, password) = (|| plain("Email"), || masked("Password"));
    let unfilled_by_browser =
        field("Email", json!({"kind": "password", "unmasked": true, "autocomplete": "new-password"}));
    let prefix = field("", json!({"kind": "search", "id": "countryCode", "readOnly": true}));
    for (parts, expected) in [
        (
            vec![plain("Access card"), plain("Description (optional)"), password(), submit("Go")],
            "Access card, Password, Go",
        ),
        (vec![plain("Jina"), masked("Nenosiri"), submit("Ingia")], "Jina, Nenosiri, Ingia"),
        (vec![masked("User ID"), masked("Passcode"), submit("Log on")], "User ID, Passcode, Log on"),
        (vec![user(), password(), plain("Show password"), submit(""), submit("Ingia")], "Email, Password, Ingia"),
        (vec![submit("Continue with Apple"), user(), password(), submit("Continue")], "Email, Password, Continue"),
        (vec![user(), password(), scripted("Can't sign in?"), scripted("Sign in")], "Email, Password, Sign in"),
        (vec![user(), password(), scripted("Saidia"), scripted("Ingia")], "Email, Password"),
        (vec![user(), submit("Email me a link"), scripted("Next")], "Email, Next"),
        (
            vec![plain("User *"), masked("Password *"), plain("Client code"), submit("Login")],
            "User *, Password *, Login",
        ),
        (
            vec![plain("New email"), masked("Choose one"), submit("Register"), user(), password(), submit("Log in")],
            "Email, Password, Log in",
        ),
        (
            vec![user(), password(), submit("Log in"), plain("Your email"), submit("Reset password")],
            "Email, Password, Log in",
        ),
        (vec![hidden("user[email]", "Ann@shop.test"), password(), submit("Next")], "Password, Next"),
        (
            vec![user(), plain("Phone"), plain(""), password(), submit("Log in to Helpdesk")],
            "Email, Password, Log in to Helpdesk",
        ),
        (
            vec![field("Email", json!({"form": 2})), password(), submit("Sign in with Harbour ID")],
            "Email, Password, Sign in with Harbour ID",
        ),
        (vec![hidden("login", "Anmelden"), user(), password(), submit("Go")], "Email, Password, Go"),
        (vec![user(), password(), submit("Go"), scripted("Sign in with email link")], "Email, Password, Go"),
        (vec![user(), password(), submit("Log in with email code"), submit("Next")], "Email, Password, Next"),
        (vec![user(), password(), submit("Go"), submit("Log in with one-time password")], "Email, Password, Go"),
        (vec![user(), new_password(), submit("Log in")], "Email, Password, Log in"),
        (vec![hidden("username", ""), user(), password(), submit("Go")], "Email, Password, Go"),
        (vec![unseen("fake_username"), user(), password(), submit("Go")], "Email, Password, Go"),
        (
            vec![hidden("email", ""), field("User", json!({"name": "u"})), password(), submit("Go")],
            "User, Password, Go",
        ),
        (vec![unfilled_by_browser, password(), submit("Log in")], "Email, Password, Log in"),
        (vec![prefix, plain("User"), password(), submit("Go")], "User, Password, Go"),
        (vec![user(), new_password(), submit("Continue"), link("Forgot password?")], "Email, Password, Continue"),
        (vec![user(), new_password(), submit("Continue"), link("Sign up")], "Email, Password, Continue"),
        (vec![user(), password(), submit("Log back in")], "Email, Password, Log back in"),
        (vec![password(), submit("Unlock")], "Password, Unlock"),
    ] {
        assert_eq!(outcome(parts), expected);
    }
}

#[test]
fn traps_decoys_and_settings_beside_the_real_user_name_are_left_alone() {
    for other in [
        field("", json!({"shown": false, "name": "username", "skipped": true})),
        field("", json!({"shown": false, "name": "username", "autocomplete": "off"})),
        field("", json!({"shown": false, "id": "username"})),
        field("Username", json!({"shown": false, "name": "username"})),
        hidden("showUsername", "Y"),
        hidden("encryptedUserName", ""),
    ] {
        let mut parts = [other, field("Email", json!({"name": "email"})), masked("Password"), submit("Log in")];
        let plan = attempt(&mut parts, &Progress::default());
        assert!(plan.is_ok() && parts[0]["value"] != ANN, "{}: {plan:?}", parts[0]);
    }
}

#[test]
fn of_two_forms_the_one_with_room_for_the_user_name_is_taken() {
    let short = vec![field("Member ID", json!({"maxLength": 9})), masked("PIN"), submit("Log in")];
    let long = [plain("Username"), masked("Password"), submit("Log in")].map(|it| crate::with(it, json!({"form": 2})));
    assert_eq!(outcome([short, long.into()].concat()), "Username, Password, Log in");
}

#[test]
fn a_form_that_cannot_be_completed_is_handed_over_by_the_name_of_its_field() {
    let terms = field("I accept the terms", json!({"kind": "toggle", "required": true}));
    let locked = field("Email", json!({"value": "bob@shop.test", "readOnly": true}));
    let anothers = field("", json!({"name": "username", "value": "bob", "shown": false}));
    for (mut parts, expected) in [
        (vec![anothers, plain("Email"), masked("Password")], "another account: \"username\""),
        (vec![unseen("username"), plain("Email"), masked("Password")], "\"username\", is empty"),
        (
            vec![plain("Email"), masked("Password"), field("Verification code", json!({"maxLength": 4}))],
            "also asks for \"Verification code\"",
        ),
        (vec![masked("Security answer")], "an answer in \"Security answer\""),
        (vec![plain("Membership number"), plain("Last name"), masked("PIN")], "also asks for \"Last name\""),
        (vec![plain("Company ID"), plain("User ID"), masked("Password")], "also asks for \"Company ID\""),
        (vec![plain("Jina"), plain("Ukoo"), masked("Nenosiri")], "also asks for \"Jina\""),
        (vec![plain("Email"), masked("Password"), masked("PIN")], "also asks for \"PIN\""),
        (vec![plain("Email"), masked("Password"), terms], "also asks for \"I accept the terms\""),
        (vec![locked, masked("Password")], "another account: \"Email\""),
        (vec![hidden("who", "bob@shop.test"), masked("Password")], "another account: \"who\""),
        (vec![hidden("username", ""), masked("Password")], "\"username\", is empty"),
    ] {
        parts.push(submit("Log in"));
        let said = outcome(parts);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn no_other_kind_of_form_gets_the_password() {
    for parts in [
        vec![plain("Email"), masked("Password"), submit("Create account")],
        vec![plain("Email"), masked("Password"), masked("Repeat it"), submit("Continue")],
        vec![field("Email", json!({"heading": "Sign up"})), masked("Password"), submit("Continue")],
        vec![plain("Email"), masked("Password"), submit("Sign in with Google")],
        vec![plain("Email"), new_password(), submit("Start free trial")],
        vec![plain("Email"), new_password(), submit("Claim my seat")],
        vec![plain("Email"), new_password(), submit("Continue")],
        vec![new_password(), submit("Continue")],
        vec![plain("Email"), masked("Password (at least 8 characters)"), submit("Next")],
        vec![field("Email", json!({"id": "signupEmail"})), masked("Password"), submit("Continue")],
        vec![plain("Email"), masked("Password"), field("I agree", json!({"kind": "toggle"})), submit("Continue")],
        vec![link("Sign up"), plain("Email"), masked("Password"), submit("Continue"), link("Log in")],
        vec![plain("Email"), submit("Subscribe")],
        vec![plain("Email"), submit("Reset my password")],
    ] {
        assert!(attempt(&mut parts.clone(), &Progress::default()).is_err(), "{parts:?}");
    }
}

#[test]
fn a_form_that_only_says_continue_is_known_by_its_page() {
    for (mut page, signs_in) in [
        (json!({"title": "Sign up | Harbour"}), false),
        (json!({"outline": ["Create your account"]}), false),
        (json!({"outline": ["Already have an account? (button Go there)"]}), false),
        (json!({"outline": ["(link Sign up)", "New here? (link Create an account)"]}), true),
        (json!({"title": "Log in or sign up"}), true),
    ] {
        page["parts"] = json!([plain("Email"), masked("Password"), submit("Continue")]);
        let verdict = judge(ANN, &Progress::default(), &page_of(page.clone()));
        assert_eq!(matches!(verdict, Verdict::Send(_)), signs_in, "{page}");
    }
}

/// A user name's label, a password's, a button that signs in, one that helps, and a last name.
const LANGUAGES: [[&str; 5]; 7] = [
    ["Username", "Password", "Sign in", "Forgot password", "Last name"],
    ["Benutzername", "Kennwort", "Anmelden", "Passwort vergessen", "Nachname"],
    ["Identifiant", "Mot de passe", "Se connecter", "Mot de passe oublié", "Nom de famille"],
    ["Correo electrónico", "Contraseña", "Entrar", "Ayuda", "Apellidos"],
    ["Логин", "Пароль", "Войти", "Забыли пароль", "Фамилия"],
    ["メールアドレス", "パスワード", "ログイン", "ヘルプ", "姓"],
    ["Jina la mtumiaji", "Nenosiri", "Ingia", "Umesahau?", "Jina la ukoo"],
];

/// The form's user name in each state, or none. It is marked with `isUser`.
fn user_fields(label: &str) -> Vec<Option<Value>> {
    let mut fields = vec![None];
    for value in ["", ANN, "bob@shop.test", "bob"] {
        for state in [
            json!({}),
            json!({"readOnly": true}),
            json!({"disabled": true}),
            json!({"shown": false, "autocomplete": "username"}),
            json!({"shown": false, "name": "username"}),
            json!({"shown": false, "kind": "hidden", "name": "username"}),
            json!({"shown": false, "kind": "hidden", "name": "user[email]"}),
        ] {
            fields.push(Some(field(label, crate::with(state, json!({"value": value, "isUser": true})))));
        }
    }
    fields
}

fn shuffled_form() -> impl Strategy<Value = Vec<Value>> {
    select(&LANGUAGES[..]).prop_flat_map(|[user, password, sign_in, help, last_name]| {
        let decoys = vec![
            field("Search", json!({"kind": "search"})),
            field("Newsletter", json!({"kind": "email", "form": 2})),
            field("Remember me", json!({"kind": "toggle"})),
            field(last_name, json!({"isNeeded": true})),
            field("", json!({"shown": false, "kind": "password"})),
            hidden("csrf", "x1"),
            button(help, json!({"isWrong": true})),
            button("Continue with Google", json!({"isWrong": true})),
            button("Show", json!({"submits": false, "isWrong": true})),
        ];
        // Many forms have the user name twice: once for the user, and once hidden.
        let mut unseen_fields = user_fields("");
        unseen_fields.retain(|field| field.as_ref().is_none_or(|field| field["shown"] == false));
        let users = (select(user_fields(user)), select(unseen_fields));
        (users, subsequence(decoys, 0..5)).prop_flat_map(move |((user, second), decoys)| {
            let parts: Vec<_> = user.into_iter().chain(second).chain([masked(password)]).chain(decoys).collect();
            Just(parts).prop_shuffle().prop_map(move |parts| [parts, vec![submit(sign_in)]].concat())
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, max_shrink_iters: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_password_goes_while_a_user_name_shown_or_hidden_is_empty_or_anothers(mut parts in shuffled_form()) {
        let Ok(plan) = attempt(&mut parts, &Progress::default()) else { return Ok(()) };
        prop_assert!(plan.button.is_none_or(|button| parts[button.1 as usize]["isWrong"].is_null()));
        if plan.password.is_some() {
            prop_assert!(parts.iter().all(|part| part["isUser"].is_null() || part["value"] == ANN), "{plan:?}");
            // In a language that it cannot read, the only field before the password is taken for the user name.
            prop_assert!(parts.iter().all(|part| part["isNeeded"].is_null() || part["label"] == LANGUAGES[6][4]));
        }
    }
}
