use std::time::Instant;

use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::{PASSWORD, SEED, assert_no_secret_on_disk, set_entry};
use crate::support::{Home, assert_has, assert_lacks};

const URL: &str = "https://shop.example/in";

#[tokio::test]
async fn an_entry_is_set_listed_renamed_and_removed() {
    let home = Home::new();
    set_entry(&home, URL, "--origin sso.example", &format!("\u{feff}{PASSWORD}\r\n{SEED}\r\n\r\n")).await;
    home.run("vault user shop main bea").await.ok();
    assert_eq!(home.run("vault list").await.ok(), format!("shop\tmain\tbea\t{URL}\ttotp\thttps://sso.example\n"));
    let origins = ["https://shop.example", "https://sso.example"];
    let entry = json!({"service": "shop", "profile": "main", "url": URL, "username": "bea", "origins": origins,
        "totp": true, "saved_state": false});
    assert_eq!(home.mcp("").await.json("profiles").await, json!({"profiles": [entry]}));
    assert_no_secret_on_disk(&home.state());
    home.run("vault rm shop main").await.ok();
    assert_has(&home.run("vault rm shop main").await.fails(1), "no entry shop:main");
}

#[tokio::test]
async fn bad_input_names_its_cause_and_leaves_the_vault_unchanged() {
    let home = Home::new().env("WEBRAIN_VAULT_PASSPHRASE", "the right one");
    set_entry(&home, URL, "", PASSWORD).await;
    let before = home.read("../state/vault/vault.json");
    let wrong = home.clone().env("WEBRAIN_VAULT_PASSPHRASE", "another one");
    for (home, names, input, code, cause) in [
        (&home, "../shop main", "Marker", 2, "not a usable service name"),
        (&home, "shop main --password x", "", 2, "unexpected argument"),
        (&home, "shop main", "", 1, "stdin is empty"),
        (&home, "shop main", "Marker\nMarker!", 1, "is not base32"),
        (&home, "shop main", "Marker\n\nMarker", 1, "more than two lines"),
        (&home, "shop main", &"x".repeat(20_000), 1, "more than 16 KB"),
        (&wrong, "shop main", "Marker", 1, "wrong passphrase"),
    ] {
        let said =
            home.run_with_input(&format!("vault set {names} --url {URL} --username ann"), input).await.fails(code);
        assert_has(&said, cause);
        assert_lacks(&said, "Marker");
    }
    assert_eq!(home.read("../state/vault/vault.json"), before);
}

#[tokio::test]
async fn killed_and_simultaneous_writers_lose_no_entry() {
    let home = Home::new();
    let started = Instant::now();
    set_entry(&home, URL, "", PASSWORD).await;
    let one_write = started.elapsed();
    let writer = async |name: &str, kill: bool| {
        let mut saved = Vec::new();
        for round in 0..20 {
            let line = format!("vault set {name} p{round} --url {URL} --username ann");
            let mut child = home.command(&line).spawn().unwrap();
            child.stdin.take().unwrap().write_all(b"pw").await.unwrap();
            if kill {
                // The kills are spread over the life of a write.
                tokio::time::sleep(one_write * round / 16).await;
                child.start_kill().unwrap();
            }
            let succeeded = child.wait().await.unwrap().success();
            assert!(succeeded || kill);
            if succeeded {
                saved.push(format!("{name}\tp{round}\t"));
            }
        }
        saved
    };
    let (first, second, killed) = tokio::join!(writer("a", false), writer("b", false), writer("killed", true));
    let listed = home.run("vault list").await.ok();
    for entry in [first, second, killed, vec!["shop\tmain".into()]].concat() {
        assert_has(&listed, &entry);
    }
    let vault = webrain_vault::Vault::at(home.state().join("vault"), None);
    assert!(vault.verify().unwrap().is_some());
}
