//! Commands: their streams and exit codes, help, and settings.

use crate::support::{Home, assert_has, assert_lacks};

#[tokio::test]
async fn results_go_to_stdout_and_wrong_usage_exits_with_two() {
    let home = Home::new();
    let text = home.run("guide run").await.ok();
    assert_eq!(home.run("--json guide run").await.json()["text"], text.trim_end());
    assert_eq!(home.run("guide run --format text").await.ok(), text);
    assert_has(&home.run("guide --topik run").await.fails(2), "there is no --topik");
    assert_has(&home.run("guide one two").await.fails(2), "one word too many");
    assert_has(&home.run("giude").await.fails(2), "guide");
    assert_lacks(&home.run("guide '\x1b[2J'").await.fails(2), "\x1b");
    home.run("guide --output ../anywhere.md").await.ok();
    assert_has(&home.run("guide --output ../anywhere.md").await.fails(1), "already exists");
}

#[tokio::test]
async fn help_and_completions_cover_the_tools() {
    let home = Home::new();
    assert_has(&home.run("--help").await.ok(), "guide");
    assert_has(&home.run("guide --help").await.ok(), "[TOPIC]");
    assert_has(&home.run("completions bash").await.ok(), "--max-chars");
}

#[tokio::test]
async fn flags_override_the_environment_which_overrides_the_file() {
    let home = Home::new();
    let config = |text: &str| std::fs::write(home.state().join("config.toml"), text).unwrap();
    config("\u{feff}version = 1\r\ndisable = \"guide\"\r\n");
    home.run("guide").await.fails(1);
    home.clone().env("WEBRAIN_DISABLE", "run").run("guide").await.ok();
    home.clone().env("WEBRAIN_DISABLE", "run").run("--disable run,guide guide").await.fails(1);

    config(&"# more\n".repeat(200_000));
    assert_has(&home.run("guide").await.fails(2), "over 1 MB");
    config("version = 2");
    assert_has(&home.run("guide").await.fails(2), "format version is 2");
    config("haeded = true");
    assert_has(&home.run("guide").await.fails(2), "no setting \"haeded\"");
    config("\ntoken = \"marker");
    let refusal = home.run("guide").await.fails(2);
    assert_has(&refusal, "config.toml: line 2");
    assert_lacks(&refusal, "marker");
}
