//! Commands keep their browser in a background server.

use crate::support::processes::eventually;
use crate::support::{Home, Output, Site, assert_has};

fn is_running(home: &Home) -> bool {
    std::fs::File::open(home.state().join("run/commands.lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

#[tokio::test]
async fn commands_share_one_browser_until_stop() {
    let (home, shop) = (Home::new(), Site::shop().await);
    home.run("guide").await.ok();
    home.run("click").await.fails(2);
    assert!(!is_running(&home));

    // Two commands that start it at once must end up with one server.
    let navigate = format!("navigate {}?buyer=ann --engine headless-shell", shop.url("/"));
    let (first, second) = tokio::join!(home.run(&navigate), home.run("list-sessions"));
    assert_has(&first.ok(), "Full name");
    second.ok();
    home.run("type 'Full name' Ann").await.ok();
    assert_has(&home.run("click 'button \"Place order\"'").await.ok(), "Order: Ann, no, -; cookies: buyer=ann.");
    assert_has(&home.run("click Nowhere").await.fails(1), "nothing matches");
    assert_has(&home.run("snapshot --disable snapshot").await.fails(1), "disabled");

    std::fs::create_dir(home.path("elsewhere")).unwrap();
    let mut shot = home.command(&format!("screenshot {} --output shot.png", shop.url("/")));
    Output::from(shot.current_dir(home.path("elsewhere")).output().await.unwrap()).ok();
    assert!(std::fs::read(home.path("elsewhere/shot.png")).unwrap().starts_with(b"\x89PNG"));

    assert_has(&home.run("stop").await.ok(), "stopped");
    assert_eq!(home.state().join("scratch").read_dir().unwrap().count(), 0);
    assert_has(&home.run("stop").await.ok(), "no background server");
    assert_has(&home.run("snapshot").await.fails(1), "no page is open");
}

#[tokio::test]
async fn the_server_exits_when_idle() {
    let home = Home::new();
    home.run("list-sessions --idle-seconds 1").await.ok();
    assert!(home.state().join("run/commands.lock").exists());
    eventually("the server exits", async || !is_running(&home)).await;
}

#[tokio::test]
async fn another_build_replaces_the_server_even_under_a_long_path() {
    let home = Home::new();
    let home = home.clone().env("WEBRAIN_HOME", home.state().join("long".repeat(30)));
    home.run("open-session old --engine headless-shell").await.ok();
    let copy = home.path("webrain");
    assert!(home.program("cp").arg(env!("CARGO_BIN_EXE_webrain")).arg(&copy).status().await.unwrap().success());
    let ran = Output::from(home.program(&copy).arg("list-sessions").output().await.unwrap());
    assert_has(&ran.stderr, "replaced");
    assert_eq!(ran.json()["sessions"], serde_json::json!([]));
    assert_has(&home.run("stop").await.ok(), "stopped");
}

#[cfg(unix)]
#[tokio::test]
async fn an_interrupted_or_killed_command_frees_the_browser() {
    let (home, site) = (Home::new().env("WEBRAIN_ENGINE", "headless-shell"), Site::page("<p>still here").await);
    for ending in ["INT", "KILL"] {
        let path = format!("/never?{ending}");
        let command = home.command(&format!("navigate {}", site.url(&path))).spawn().unwrap();
        site.asked(&path).await;
        crate::support::processes::signal(command.id().unwrap(), ending);
        let ran = Output::from(command.wait_with_output().await.unwrap());
        assert_eq!(ran.stderr.contains("cancelled"), ending == "INT", "{ran:?}");
        assert_has(&home.run(&format!("navigate {}", site.url("/"))).await.ok(), "still here");
    }
}
