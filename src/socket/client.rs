//! The caller's end of the socket: one request a connection.

use std::path::Path;

use base64::Engine;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines, ReadHalf, WriteHalf};

use super::messages::{
    BUILD, CALLER, COMMAND, CommandResult, INTERRUPT, LINE, OUTDATED, STAY, STOP, Stop, Stopped, build,
};
use crate::arguments::Arguments;
use crate::platform::{self, Connected};
use crate::reply::PAGE_DATA_NOTICE;
use crate::{Answer, Call, Caller, Error, Image, Result};

/// A connection to another webrain process of this user.
pub struct Client {
    lines: Lines<BufReader<ReadHalf<Connected>>>,
    write: WriteHalf<Connected>,
}

impl Client {
    /// Connects to the server at `path`, if one is there.
    pub async fn connect(path: &Path) -> Option<Self> {
        let (read, write) = tokio::io::split(platform::connect(path).await.ok()?);
        Some(Self { lines: BufReader::new(read).lines(), write })
    }

    /// Runs a tool there as `call`'s caller, with its progress and cancellation. `None` if the server is another
    /// build of webrain: it has then run nothing, and is ending.
    pub async fn call(self, call: &Call, name: &str, arguments: &Arguments) -> Result<Option<Answer>> {
        self.call_as(call.caller(), call, name, arguments).await
    }

    /// The same as another caller.
    pub async fn call_as(
        mut self,
        caller: &Caller,
        call: &Call,
        name: &str,
        arguments: &Arguments,
    ) -> Result<Option<Answer>> {
        let meta = json!({CALLER: caller, BUILD: build(), "progressToken": 1});
        self.request("tools/call", json!({"name": name, "arguments": arguments, "_meta": meta})).await?;
        let mut interrupted = false;
        loop {
            let message = tokio::select! {
                message = self.receive() => message?,
                () = call.cancellation().cancelled(), if !interrupted => {
                    interrupted = true;
                    self.send(json!({"jsonrpc": "2.0", "method": INTERRUPT})).await?;
                    continue;
                }
            };
            let (params, error) = (&message["params"], &message["error"]);
            let figure = |key| params[key].as_f64().map(|figure| figure as u64);
            match message["method"].as_str() {
                Some(LINE) => {
                    let (print, line) = (call.results().printer.get(), params["line"].as_str().unwrap_or_default());
                    if print.is_some_and(|print| print(line).is_err()) {
                        call.cancellation().cancel();
                    }
                }
                Some(_) => {
                    call.progress(
                        figure("progress").unwrap_or(0),
                        figure("total"),
                        params["message"].as_str().unwrap_or(""),
                    );
                }
                None if error["code"] == OUTDATED => return Ok(None),
                None if error.is_object() => return Err(Error::new(&error["message"]).next("run `webrain stop --all`")),
                None => return answer(&message["result"]).map(Some),
            }
        }
    }

    /// Ends sessions, and the server if no others are left. Once they are closed, it says whether the server goes on.
    pub async fn stop(mut self, stop: Stop) -> Result<bool> {
        self.request(STOP, json!(stop)).await?;
        let stopped: Stopped = serde_json::from_value(self.receive().await?["result"].take())?;
        Ok(stopped.still_serving)
    }

    /// Keeps the connection until the server ends. When this process ends, the server closes the sessions of `client`.
    pub async fn stay(mut self, client: &str) {
        if self.request(STAY, json!({"client": client})).await.is_ok() {
            while self.receive().await.is_ok() {}
        }
    }

    async fn request(&mut self, method: &str, mut params: Value) -> Result<()> {
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        meta["io.modelcontextprotocol/clientInfo"] = json!({"name": "webrain", "version": env!("CARGO_PKG_VERSION")});
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).await
    }

    async fn send(&mut self, message: Value) -> Result<()> {
        self.write.write_all(format!("{message}\n").as_bytes()).await.map_err(|_| ended())
    }

    async fn receive(&mut self) -> Result<Value> {
        Ok(serde_json::from_str(&self.lines.next_line().await.ok().flatten().ok_or_else(ended)?)?)
    }
}

fn ended() -> Error {
    Error::new("the webrain process that holds the browser ended during the call, and its pages are gone")
        .next("check what the call had done, then `navigate` again")
}

fn answer(result: &Value) -> Result<Answer> {
    let CommandResult { code, remarks } = serde_json::from_value(result["_meta"][COMMAND].clone())?;
    let mut answer = Answer { code, remarks, ..Answer::default() };
    answer.text = result["content"][0]["text"].as_str().unwrap_or_default().to_owned();
    for block in result["content"].as_array().into_iter().flatten().skip(1) {
        answer.has_page_data |= block["text"] == PAGE_DATA_NOTICE;
        if let Some(data) = block["data"].as_str() {
            let mime = if block["mimeType"] == "image/png" { "image/png" } else { "image/jpeg" };
            answer.images.push(Image {
                bytes: base64::engine::general_purpose::STANDARD.decode(data)?,
                mime,
                file: None,
            });
        }
    }
    Ok(answer)
}
