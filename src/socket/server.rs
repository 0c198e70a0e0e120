//! The server's end of the socket: it runs other processes' calls.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CustomNotification, CustomRequest, CustomResult, ErrorCode,
    ServerCapabilities, ServerConfig, ServerNotification,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::listener::Listener;
use super::messages::{
    BUILD, CALLER, COMMAND, CommandResult, INTERRUPT, LINE, OUTDATED, STAY, STOP, Stop, Stopped, build,
};
use crate::call::Dispatch;
use crate::protocol::{Lines, exchange};
use crate::{App, Call, Caller, Frontend, platform};

/// How often a server asks itself whether it is still wanted.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// A server on a socket.
pub struct Server {
    /// Where it listens.
    pub listener: Listener,
    /// Whether it gives way to a caller that is another build of webrain.
    pub replaceable: bool,
    /// What runs the calls.
    pub dispatcher: &'static dyn Dispatch,
}

#[derive(Clone)]
struct Connection {
    app: Arc<App>,
    dispatcher: &'static dyn Dispatch,
    /// The build of this server, if it gives way to others.
    build: Option<Arc<str>>,
    /// Cancelled to make the server take no more connections.
    retired: CancellationToken,
    interrupted: CancellationToken,
}

impl Server {
    /// Serves until the app stops, or until `done`, which is told how long no one has called, says so.
    /// The socket is given up first, and calls that are under way then finish.
    pub async fn serve(self, app: Arc<App>, done: impl Fn(Duration) -> bool) {
        let Self { mut listener, replaceable, dispatcher } = self;
        let (retired, connections) = (app.stopping.child_token(), TaskTracker::new());
        let build = replaceable.then(|| build().into());
        let mut checks = tokio::time::interval_at(tokio::time::Instant::now() + CHECK_EVERY, CHECK_EVERY);
        let mut last_call = std::time::Instant::now();
        loop {
            tokio::select! {
                () = retired.cancelled() => break,
                Ok(stream) = listener.accept() => {
                    last_call = std::time::Instant::now();
                    let connection = Connection {
                        app: Arc::clone(&app),
                        dispatcher,
                        build: build.clone(),
                        retired: retired.clone(),
                        interrupted: CancellationToken::new(),
                    };
                    connections.spawn(connection.answer(stream));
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
        if let Ok(running) = self.serve(Lines::new(read, write)).await {
            let _ = running.waiting().await;
        }
    }
}

impl ServerHandler for Connection {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let meta = |key| context.meta.0.0.get(key).unwrap_or(&Value::Null);
        if self.build.as_deref().is_some_and(|build| meta(BUILD) != build) {
            self.retired.cancel();
            return Err(ErrorData::new(ErrorCode(OUTDATED), "this server is another build, and is ending", None));
        }
        let caller: Caller = serde_json::from_value(meta(CALLER).clone())
            .map_err(|error| ErrorData::invalid_params(format!("the caller is not understood: {error}"), None))?;
        let call = Call::new(Arc::clone(&self.app), self.dispatcher, Arc::new(caller));
        let (lines, mut printed) = tokio::sync::mpsc::unbounded_channel();
        if call.frontend() == Frontend::Command {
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
            let mut work = std::pin::pin!(self.dispatcher.answer(call.clone(), name, arguments));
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
        let mut answer = exchange::supervise(&call, work, &context, &self.interrupted).await;
        let command = CommandResult { code: answer.code, remarks: std::mem::take(&mut answer.remarks) };
        let mut result = exchange::result(answer, &call);
        result.meta.get_or_insert_default().0.insert(COMMAND.into(), json!(command));
        Ok(result.into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        if request.method == STAY {
            let client = request.params.unwrap_or_default()["client"].as_str().unwrap_or_default().to_owned();
            let (app, gone) = (Arc::clone(&self.app), self.interrupted.clone());
            tokio::spawn(async move {
                gone.cancelled().await;
                app.sessions.close_opened_by(&client).await;
            });
            return Ok(CustomResult::new(json!({})));
        }
        if request.method != STOP {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None));
        }
        let stop: Stop = serde_json::from_value(request.params.unwrap_or_default()).unwrap_or_default();
        let mut still_serving = false;
        if let Some(client) = &stop.client {
            self.app.sessions.close_opened_by(client).await;
            still_serving =
                self.app.sessions.has_sessions_of_others(client) || self.app.queue.has_calls_of_others(client);
        }
        if !still_serving {
            self.app.shut_down().await;
        }
        Ok(CustomResult::new(json!(Stopped { still_serving })))
    }

    async fn on_custom_notification(&self, notification: CustomNotification, _: NotificationContext<RoleServer>) {
        if notification.method == INTERRUPT {
            self.interrupted.cancel();
        }
    }
}
