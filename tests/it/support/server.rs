//! A bare MCP client on the program's stdio, which shows tests the messages as they are.

use std::collections::HashMap;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use base64::Engine;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin};
use tokio::sync::oneshot;
use webrain::registry::words;

use super::Home;

#[derive(Default)]
struct Heard {
    waiting: HashMap<u64, oneshot::Sender<Value>>,
    notifications: Vec<Value>,
    log: String,
    ended: bool,
}

/// A running `webrain mcp`. Calls may run at the same time. A line on stdout that is not JSON fails them all.
pub struct Server {
    /// Its folders.
    pub home: Home,
    child: Child,
    stdin: tokio::sync::Mutex<Option<ChildStdin>>,
    heard: Arc<Mutex<Heard>>,
    last_id: AtomicU64,
}

impl Server {
    /// A server with default settings, in new folders.
    pub async fn start() -> Self {
        Home::new().mcp("").await
    }

    /// Starts the program, with no handshake.
    pub fn spawn(home: &Home, flags: &str) -> Self {
        let mut child = home.command(&format!("mcp {flags}")).spawn().unwrap();
        let heard = Arc::new(Mutex::new(Heard::default()));
        let (mut stdout, messages) = (BufReader::new(child.stdout.take().unwrap()).lines(), Arc::clone(&heard));
        tokio::spawn(async move {
            while let Ok(Some(line)) = stdout.next_line().await {
                let mut heard = messages.lock().unwrap();
                let Ok(message) = serde_json::from_str::<Value>(&line) else {
                    heard.log += &format!("not JSON on stdout: {line}\n");
                    break;
                };
                match message["id"].as_u64().and_then(|id| heard.waiting.remove(&id)) {
                    Some(caller) => drop(caller.send(message)),
                    None => heard.notifications.push(message),
                }
            }
            let mut heard = messages.lock().unwrap();
            heard.ended = true;
            heard.waiting.clear();
        });
        let (mut stderr, log) = (BufReader::new(child.stderr.take().unwrap()).lines(), Arc::clone(&heard));
        tokio::spawn(async move {
            while let Ok(Some(line)) = stderr.next_line().await {
                eprintln!("webrain: {line}");
                log.lock().unwrap().log += &(line + "\n");
            }
        });
        let stdin = child.stdin.take().into();
        Self { home: home.clone(), child, stdin, heard, last_id: AtomicU64::new(0) }
    }

    /// Shakes hands in the protocol revision `version`, and gives the result.
    pub async fn initialize(&self, version: &str) -> Value {
        let client =
            json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let result = self.request("initialize", client).await["result"].take();
        self.notify("notifications/initialized", json!({})).await;
        result
    }

    /// Writes one line to its stdin.
    pub async fn send_line(&self, line: &str) {
        self.stdin.lock().await.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    /// Sends a notification.
    pub async fn notify(&self, method: &str, params: Value) {
        self.send_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()).await;
    }

    /// Sends a request, and gives its id and where its response will arrive.
    pub async fn send(&self, method: &str, params: Value) -> (u64, oneshot::Receiver<Value>) {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (sender, response) = oneshot::channel();
        {
            let mut heard = self.heard.lock().unwrap();
            assert!(!heard.ended, "the server has ended:\n{}", heard.log);
            heard.waiting.insert(id, sender);
        }
        self.send_line(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()).await;
        (id, response)
    }

    /// Sends a request, and gives the whole response.
    pub async fn request(&self, method: &str, params: Value) -> Value {
        let (_, response) = self.send(method, params).await;
        response.await.unwrap_or_else(|_| panic!("the server ended during {method}:\n{}", self.log()))
    }

    /// Calls a tool, named without its prefix.
    pub async fn call(&self, tool: &str, arguments: Value) -> Answer {
        let mut response =
            self.request("tools/call", json!({"name": format!("webrain_{tool}"), "arguments": arguments})).await;
        assert!(response.get("error").is_none(), "{response}");
        Answer(response["result"].take())
    }

    /// Calls a tool over MCP with the arguments of a step, such as `type e4 rope --submit`.
    pub async fn step(&self, step: &str) -> Answer {
        let mut words = words::split(step).expect("closed quotes");
        let spec = webrain::tools::find(&words.remove(0)).unwrap_or_else(|| panic!("no such tool: {step}"));
        self.call(spec.name, words::parse(&spec.params(), words).unwrap().into()).await
    }

    /// The text of a step that must succeed.
    pub async fn ok(&self, step: &str) -> String {
        let answer = self.step(step).await;
        assert!(!answer.is_error(), "`{step}` failed: {}", answer.text());
        answer.text()
    }

    /// The JSON of a step that must succeed.
    pub async fn json(&self, step: &str) -> Value {
        self.step(step).await.json()
    }

    /// The text of a step that must fail.
    pub async fn fails(&self, step: &str) -> String {
        let answer = self.step(step).await;
        assert!(answer.is_error(), "`{step}` succeeded: {}", answer.text());
        answer.text()
    }

    /// The messages so far that answered no request.
    pub fn notifications(&self) -> Vec<Value> {
        self.heard.lock().unwrap().notifications.clone()
    }

    /// Its stderr so far.
    pub fn log(&self) -> String {
        self.heard.lock().unwrap().log.clone()
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.child.id().expect("the server is running")
    }

    /// Waits for it to end.
    pub async fn wait(&mut self) -> ExitStatus {
        self.child.wait().await.unwrap()
    }

    /// Closes its stdin, and waits for it to end.
    pub async fn close(&mut self) -> ExitStatus {
        self.stdin.lock().await.take();
        self.wait().await
    }
}

/// The result of a tool call.
#[derive(Debug)]
pub struct Answer(pub Value);

impl Answer {
    fn blocks(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0["content"].as_array().unwrap().iter().filter(move |block| block["type"] == kind)
    }

    /// Whether the call failed.
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// Its text.
    pub fn text(&self) -> String {
        self.blocks("text").map(|block| block["text"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
    }

    /// Its images, decoded from base64.
    pub fn images(&self) -> Vec<Vec<u8>> {
        let decode = |block: &Value| base64::engine::general_purpose::STANDARD.decode(block["data"].as_str().unwrap());
        self.blocks("image").map(|block| decode(block).unwrap()).collect()
    }

    /// The text of a call that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert!(!self.is_error(), "the call failed: {}", self.text());
        self.text()
    }

    /// The JSON of a call that must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.ok()).unwrap_or_else(|error| panic!("{error}: {}", self.text()))
    }

    /// The text of a call that must have failed.
    #[track_caller]
    pub fn fails(&self) -> String {
        assert!(self.is_error(), "the call succeeded: {}", self.text());
        self.text()
    }
}
