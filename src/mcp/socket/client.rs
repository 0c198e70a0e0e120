//! The caller's end of the socket: one request a connection.

use std::path::Path;

use base64::Engine;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines, ReadHalf, WriteHalf};

use super::{CALLER, COMMAND, INTERRUPT, LINE, OUTDATED, PROGRAM, STOP};
use crate::platform::{self, Connected};
use crate::registry::Arguments;
use crate::{Answer, Call, Error, Image, Result};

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
    pub async fn call(mut self, call: &Call, name: &str, arguments: &Arguments) -> Result<Option<Answer>> {
        let meta = json!({CALLER: &**call.caller(), PROGRAM: super::program(), "progressToken": 1});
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
                None if error.is_object() => return Err(Error::new(&error["message"]).next("run `webrain stop`")),
                None => return answer(&message["result"]).map(Some),
            }
        }
    }

    /// Ends the server, and returns once its browsers are closed.
    pub async fn stop(mut self) -> Result<()> {
        self.request(STOP, json!({})).await?;
        self.receive().await.map(drop)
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
        .next("check what the call had done, then navigate again")
}

fn answer(result: &Value) -> Result<Answer> {
    let command = &result["_meta"][COMMAND];
    let (code, remarks) = serde_json::from_value(json!([command["code"], command["remarks"]]))?;
    let mut answer = Answer { code, remarks, ..Answer::default() };
    for block in result["content"].as_array().into_iter().flatten() {
        answer.text.push_str(block["text"].as_str().unwrap_or_default());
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
