//! The bridge against a scripted server. The root package's tests run it against real ones.

mod client;
mod config;
mod session;
mod studio;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use webrain_bridge::{Client, Layer, Options};

struct Server {
    folder: tempfile::TempDir,
    args: Vec<String>,
    logged: Arc<Mutex<Vec<String>>>,
}

impl Server {
    fn on(rules: Value) -> Self {
        Self::scripted(json!({"on": rules}))
    }

    fn scripted(mut script: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        script["log"] = json!(folder.path().join("log"));
        let args = vec![concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server.mjs").into(), script.to_string()];
        Self { folder, args, logged: Arc::default() }
    }

    fn options(&self) -> Options {
        let logged = Arc::clone(&self.logged);
        Options { log: Arc::new(move |line| logged.lock().unwrap().push(line.into())), ..Options::default() }
    }

    async fn client(&self) -> Client {
        Client::start("node", &self.args, self.options()).await.unwrap()
    }

    fn layer(&self, name: &str) -> Layer {
        Layer::from_config(&json!({"browser": {name: {"command": "node", "args": self.args}}})).unwrap()
    }

    fn records(&self) -> Vec<Value> {
        let log = std::fs::read_to_string(self.folder.path().join("log")).unwrap();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn calls(&self) -> Vec<String> {
        let calls = self.records().into_iter().filter(|record| record["args"].is_object());
        calls.map(|call| format!("{} {}", call["name"].as_str().unwrap(), call["args"])).collect()
    }

    fn assert_ended(&self) {
        let alive = format!("process.kill({}, 0)", self.records()[0]["pid"]);
        assert!(!std::process::Command::new("node").args(["-e", &alive]).output().unwrap().status.success());
    }

    fn assert_closed(&self) {
        assert_eq!(self.calls().last().unwrap(), r#"weles_browser_close {"browserId":"browser-1"}"#);
        self.assert_ended();
    }
}
