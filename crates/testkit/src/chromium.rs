//! A Chromium that webrain has not started: the user's own, or the one in which they open a page of ours.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::process::Child;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::Home;

const GIVE_UP_AFTER: Duration = Duration::from_secs(60);
const POLL_EVERY: Duration = Duration::from_millis(50);

/// Asks `ready` until it gives a value, and panics with `what` if it never does.
pub async fn eventually<T>(what: &str, mut ready: impl AsyncFnMut() -> Option<T>) -> T {
    let polling = async {
        loop {
            if let Some(value) = ready().await {
                return value;
            }
            tokio::time::sleep(POLL_EVERY).await;
        }
    };
    tokio::time::timeout(GIVE_UP_AFTER, polling).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// A running Chromium with a profile folder of its own. It is killed when dropped.
pub struct Chromium {
    /// Its user data folder.
    pub folder: PathBuf,
    process: Child,
}

impl Chromium {
    /// Starts one with these arguments and this `Local State`, and waits until it has named its port.
    pub async fn start(home: &Home, local_state: Value, arguments: &[&str]) -> Self {
        let folder = home.write("browser/Local State", local_state.to_string()).parent().unwrap().to_owned();
        let mut command = home.program(std::env::var_os("WEBRAIN_CHROME").unwrap_or("chromium".into()));
        command.arg(format!("--user-data-dir={}", folder.display()));
        command.args(["--no-sandbox", "--test-type", "--no-first-run", "--disable-gpu", "--password-store=basic"]);
        command.args(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
        command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1");
        let process = command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let browser = Self { folder, process };
        eventually("the browser's port", async || browser.endpoint()).await;
        browser
    }

    /// Starts one with no window, and opens `url` in it.
    pub async fn showing(home: &Home, url: &str) -> (Self, DevTools) {
        let browser = Self::start(home, json!({}), &["--headless", "--remote-debugging-port=0"]).await;
        let mut tools = browser.connect().await;
        tools.open(url).await;
        (browser, tools)
    }

    /// The address of its WebSocket.
    pub fn endpoint(&self) -> Option<String> {
        let text = std::fs::read_to_string(self.folder.join("DevToolsActivePort")).ok()?;
        text.split_once('\n').map(|(port, path)| format!("ws://127.0.0.1:{port}{}", path.trim()))
    }

    /// Connects to it.
    pub async fn connect(&self) -> DevTools {
        let (socket, _) =
            tokio_tungstenite::connect_async_with_config(self.endpoint().unwrap(), None, true).await.unwrap();
        DevTools { socket, last_id: 0, session: None }
    }

    /// Whether it is still running.
    pub fn is_running(&mut self) -> bool {
        self.process.try_wait().unwrap().is_none()
    }
}

/// A connection to a [`Chromium`]. Commands go to the tab that it opened last, or else to the browser.
pub struct DevTools {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    last_id: u64,
    session: Option<Value>,
}

impl DevTools {
    /// Sends a command, and gives its result, or null if it was refused.
    pub async fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.socket.send(Message::text(command.to_string())).await.unwrap();
        loop {
            let mut message: Value =
                serde_json::from_slice(&self.socket.next().await.unwrap().unwrap().into_data()).unwrap();
            if message["id"] == self.last_id {
                return message["result"].take();
            }
        }
    }

    /// Opens a tab.
    pub async fn open(&mut self, url: &str) {
        self.session = None;
        let target = self.call("Target.createTarget", json!({"url": url})).await["targetId"].take();
        let mut attached = self.call("Target.attachToTarget", json!({"targetId": target, "flatten": true})).await;
        self.session = Some(attached["sessionId"].take());
    }

    /// The value of a script.
    pub async fn eval(&mut self, js: &str) -> Value {
        let params = json!({"expression": js, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", params).await["result"]["value"].take()
    }

    /// Waits until a script gives `true`.
    pub async fn until(&mut self, js: &str) {
        eventually(js, async || (self.eval(js).await == true).then_some(())).await;
    }

    /// Clicks an element, at these fractions of its width and height.
    pub async fn click(&mut self, selector: &str, across: f64, down: f64) {
        let area = self.eval(&format!("document.querySelector('{selector}').getBoundingClientRect().toJSON()")).await;
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| area[name].as_f64().unwrap());
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (x + across * width, y + down * height);
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            )
            .await;
        }
    }

    /// Presses a key for each character.
    pub async fn type_keys(&mut self, text: &str) {
        for key in text.chars() {
            self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": key})).await;
            self.call("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": key})).await;
        }
    }
}
