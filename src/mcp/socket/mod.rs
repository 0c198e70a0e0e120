//! MCP between webrain's own processes, over a socket that only the user can open.
//!
//! A request is a `tools/call` of revision 2026-07-28, which needs no handshake. Its `_meta` carries the [`Caller`],
//! so the call runs with the caller's folder, settings and rules, wherever it runs.

mod client;
mod listener;

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CustomNotification, CustomRequest, CustomResult, ErrorCode, ServerConfig,
    ServerNotification,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::client::Client;
pub use self::listener::Listener;
use crate::{App, Call, Caller, Way, app, platform};

const CALLER: &str = "webrain/caller";
const PROGRAM: &str = "webrain/program";
const COMMAND: &str = "webrain/command";
/// Unlike a cancellation, it lets the call answer with what it had done.
const INTERRUPT: &str = "notifications/webrain/interrupt";
const LINE: &str = "notifications/webrain/line";
const STOP: &str = "webrain/stop";
const OUTDATED: i32 = -31_000;
/// How often a server asks itself whether it is still wanted.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// A server on a socket.
pub struct Socket {
    /// Where it listens.
    pub listener: Listener,
    /// Whether it gives way to a caller that is another build of webrain.
    pub replaceable: bool,
}

#[derive(Clone)]
struct Connection {
    app: Arc<App>,
    program: Option<Arc<str>>,
    retired: CancellationToken,
    interrupted: CancellationToken,
}

/// Tells one build of this program from another.
fn program() -> String {
    let file = std::env::current_exe().and_then(|path| path.metadata());
    file.map(|file| format!("{} {:?}", file.len(), file.modified().ok())).unwrap_or_default()
}

impl Socket {
    /// Serves until the app stops, or until `done`, which is told how long no one has called, says so.
    /// The socket is given up first, and calls that are under way then finish.
    pub async fn serve(self, app: Arc<App>, done: impl Fn(Duration) -> bool) {
        let Self { mut listener, replaceable } = self;
        let (retired, connections) = (app.stopping.child_token(), TaskTracker::new());
        let program = replaceable.then(|| program().into());
        let mut checks = tokio::time::interval_at(tokio::time::Instant::now() + CHECK_EVERY, CHECK_EVERY);
        let mut last_call = std::time::Instant::now();
        loop {
            tokio::select! {
                () = retired.cancelled() => break,
                Ok(stream) = listener.accept() => {
                    last_call = std::time::Instant::now();
                    let (app, program, retired) = (Arc::clone(&app), program.clone(), retired.clone());
                    connections.spawn(Connection { app, program, retired, interrupted: CancellationToken::new() }.answer(stream));
                }
                _ = checks.tick() => {
                    if !connections.is_empty() {
                        last_call = std::time::Instant::now();
                    } else if done(last_call.elapsed()) || listener.is_removed() {
                        break;
                    }
                }
            }
        }
        drop(listener);
        connections.close();
        connections.wait().await;
    }
}

impl Connection {
    async fn answer(self, stream: platform::Accepted) {
        let (read, write) = tokio::io::split(stream);
        // A caller that is killed can say nothing; its call must end all the same.
        let gone = self.interrupted.clone();
        let read = InspectReader::new(read, move |bytes| {
            if bytes.is_empty() {
                gone.cancel();
            }
        });
        if let Ok(running) = self.serve(super::lines::Lines::new(read, write)).await {
            let _ = running.waiting().await;
        }
    }
}

impl ServerHandler for Connection {
    fn get_info(&self) -> ServerConfig {
        super::server_info()
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let meta = |key| context.meta.0.0.get(key).unwrap_or(&Value::Null);
        if self.program.as_deref().is_some_and(|program| meta(PROGRAM) != program) {
            self.retired.cancel();
            return Err(ErrorData::new(ErrorCode(OUTDATED), "this server is another build, and is ending", None));
        }
        let caller: Caller = serde_json::from_value(meta(CALLER).clone())
            .map_err(|error| ErrorData::invalid_params(format!("the caller is not understood: {error}"), None))?;
        let call = Call::new(Arc::clone(&self.app), Arc::new(caller));
        let (lines, mut printed) = tokio::sync::mpsc::unbounded_channel();
        if call.way() == Way::Command {
            call.results().printer.get_or_init(|| {
                Arc::new(move |line: &str| {
                    lines.send(line.to_owned()).map_err(|_| std::io::ErrorKind::BrokenPipe.into())
                })
            });
        }
        let print = async |line| {
            let notice = CustomNotification::new(LINE, Some(json!({"line": line})));
            let _ = context.peer.send_notification(ServerNotification::CustomNotification(notice)).await;
        };
        let (name, arguments) = (request.name.into_owned(), request.arguments.unwrap_or_default());
        let work = async {
            // Steps and commands wait as long as the work takes. An MCP caller makes its own job of this call.
            let mut work = std::pin::pin!(app::answer(call.clone(), name, arguments));
            let answer = loop {
                tokio::select! {
                    answer = &mut work => break answer,
                    Some(line) = printed.recv() => print(line).await,
                }
            };
            while let Ok(line) = printed.try_recv() {
                print(line).await;
            }
            answer
        };
        let mut answer = super::attend(&call, work, &context, &self.interrupted).await;
        let command = json!({"code": answer.code, "remarks": std::mem::take(&mut answer.remarks)});
        Ok(super::result(answer, &call, Some((COMMAND.into(), command))).into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        if request.method != STOP {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None));
        }
        self.app.shut_down().await;
        Ok(CustomResult::new(json!({})))
    }

    async fn on_custom_notification(&self, notification: CustomNotification, _: NotificationContext<RoleServer>) {
        if notification.method == INTERRUPT {
            self.interrupted.cancel();
        }
    }
}
