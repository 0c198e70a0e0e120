//! The official SDK clients complete a checkout, on both transports and in both generations of the protocol.

use serde_json::json;
use tokio::io::AsyncWriteExt;
use webrain_testkit::packages::{project, python};

use crate::support::{Home, Output, Server, Site, assert_has};

async fn check_out(program: impl AsRef<std::ffi::OsStr>, script: &str, on_stdio: &[&str], on_http: &[&str]) {
    let (home, shop) = (Home::new().env("WEBRAIN_ENGINE", "headless-shell"), Site::shop().await);
    let server = home.http("").await;
    let stdio = on_stdio.iter().map(|mode| (mode, vec![env!("CARGO_BIN_EXE_webrain")]));
    let http = on_http.iter().map(|mode| (mode, vec![server.endpoint.url.as_str(), &server.endpoint.token]));
    for (mode, server) in stdio.chain(http) {
        let mut client = home.program(&program);
        let ran = client.arg(project("tests/clients").join(script)).args([mode, &*shop.url("/")]).args(server).output();
        assert_has(&Output::from(ran.await.unwrap()).ok(), "Order: Zoë 山田 🌊, pt, on");
    }
}

#[tokio::test]
async fn the_typescript_clients_complete_the_checkout() {
    check_out("node", "checkout.mjs", &["v1", "v2"], &["v1", "v2"]).await;
}

#[tokio::test]
async fn the_python_client_completes_the_checkout() {
    check_out(python("python"), "checkout.py", &["auto"], &["auto", "legacy"]).await;
}

#[tokio::test]
async fn the_default_list_costs_at_most_3500_tokens() {
    let server = Server::start().await;
    let tools = json!(server.tools().await);
    let mut counter = server.home.program("node").arg(project("tests/clients/tokens.mjs")).spawn().unwrap();
    counter.stdin.take().unwrap().write_all(tools.to_string().as_bytes()).await.unwrap();
    let tokens: usize = Output::from(counter.wait_with_output().await.unwrap()).ok().trim().parse().unwrap();
    assert!((500..=3_500).contains(&tokens), "{tokens} tokens: shorten descriptions, or list arguments as RARE");
}
