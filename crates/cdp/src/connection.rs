//! Matching replies to commands, and failing the commands that can no longer be answered.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot, watch};

use crate::message::{Envelope, Event, replace_lone_surrogates};
use crate::{Error, transport};

/// Chrome's buffer for one command. Past it the connection ends, and every session with it.
const MAX_COMMAND_BYTES: usize = 100 << 20;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Receives a connection's events. It runs on the reading task, so it may send commands but never waits for a reply.
pub trait Listener: Send + Sync + 'static {
    /// Handles one event.
    fn event(&self, connection: &Connection, event: &Event<'_>);
    /// Called when the connection has ended.
    fn closed(&self);
}

/// A connection to one browser. It ends on [`close`](Self::close), or when the last handle is dropped.
#[derive(Clone)]
pub struct Connection(Arc<Shared>);

struct Shared {
    outgoing: mpsc::UnboundedSender<String>,
    last_id: AtomicU64,
    /// `None` once the connection has ended.
    pending: Mutex<Option<HashMap<u64, Pending>>>,
    ended: watch::Sender<bool>,
}

struct Pending {
    session: Option<Arc<str>>,
    method: &'static str,
    answer: oneshot::Sender<Result<String, Error>>,
}

impl Connection {
    /// Speaks over the pipes of a browser that was started with `--remote-debugging-pipe`.
    pub fn over_pipe(
        read: impl AsyncRead + Send + Unpin + 'static,
        write: impl AsyncWrite + Send + Unpin + 'static,
        listener: Arc<dyn Listener>,
    ) -> Self {
        let (incoming, outgoing) = transport::pipe(read, write);
        Self::start(incoming, outgoing, listener)
    }

    /// Connects to a `ws:` or `wss:` endpoint.
    pub async fn over_websocket(url: &str, listener: Arc<dyn Listener>) -> Result<Self, Error> {
        Self::over_websocket_within(url, listener, DEFAULT_TIMEOUT).await
    }

    /// The same, for an endpoint that may take as long as `limit` to agree.
    pub async fn over_websocket_within(url: &str, listener: Arc<dyn Listener>, limit: Duration) -> Result<Self, Error> {
        let connected = tokio::time::timeout(limit, transport::websocket(url.to_owned())).await;
        let (incoming, outgoing) = connected.map_err(|_| Error::Connect("the handshake timed out".into()))??;
        Ok(Self::start(incoming, outgoing, listener))
    }

    fn start(
        incoming: impl Stream<Item = Vec<u8>> + Send + 'static,
        sink: impl Sink<String> + Send + 'static,
        listener: Arc<dyn Listener>,
    ) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let (ended, mut end) = watch::channel(false);
        let shared =
            Arc::new(Shared { outgoing, last_id: AtomicU64::new(0), pending: Mutex::new(Some(HashMap::new())), ended });
        let weak = Arc::downgrade(&shared);
        tokio::spawn(async move {
            let write = async {
                let mut sink = pin!(sink);
                while let Some(message) = queue.recv().await
                    && sink.send(message).await.is_ok()
                {}
            };
            tokio::select! {
                () = read(incoming, &weak, &*listener) => {}
                () = write => {}
                _ = end.wait_for(|ended| *ended) => {}
            }
            // The listener is told first, so that a caller whose command fails can already see why.
            listener.closed();
            if let Some(shared) = weak.upgrade() {
                Self(shared).close();
            }
        });
        Self(shared)
    }

    /// The browser's own session.
    pub fn root(&self) -> Session {
        Session { connection: self.clone(), id: None }
    }

    /// The session of an attached target.
    pub fn session(&self, id: &str) -> Session {
        Session { connection: self.clone(), id: Some(id.into()) }
    }

    /// Ends the connection and fails every pending command.
    pub fn close(&self) {
        self.pending().take();
        self.0.ended.send_replace(true);
    }

    /// Whether the connection has ended.
    pub fn is_closed(&self) -> bool {
        *self.0.ended.borrow()
    }

    fn pending(&self) -> MutexGuard<'_, Option<HashMap<u64, Pending>>> {
        self.0.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_pending(&self, id: u64) -> Option<Pending> {
        self.pending().as_mut()?.remove(&id)
    }

    fn receive(&self, mut bytes: Vec<u8>, listener: &dyn Listener) {
        replace_lone_surrogates(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        match serde_json::from_str::<Envelope<'_>>(&text) {
            Ok(Envelope { id: Some(id), result, error, .. }) => {
                let Some(Pending { method, answer, .. }) = self.take_pending(id) else { return };
                let _ = answer.send(match error {
                    Some(error) => {
                        Err(Error::Refused { method, message: error["message"].as_str().unwrap_or_default().into() })
                    }
                    None => Ok(result.map_or("{}", |raw| raw.get()).to_owned()),
                });
            }
            Ok(Envelope { method: Some(method), session_id, params, .. }) => {
                let event = Event { method, session: session_id, params: params.map_or("{}", |raw| raw.get()) };
                listener.event(self, &event);
                if method == "Target.detachedFromTarget" {
                    self.fail_session(event.value()["sessionId"].as_str().unwrap_or_default());
                }
            }
            Ok(_) => {}
            Err(error) => self.fail_unreadable(&text, &error),
        }
    }

    fn fail_session(&self, id: &str) {
        if let Some(pending) = self.pending().as_mut() {
            for (_, call) in pending.extract_if(|_, call| call.session.as_deref() == Some(id)) {
                let _ = call.answer.send(Err(Error::Detached));
            }
        }
    }

    /// A reply opens with its id, so even one that is not JSON can fail its caller.
    fn fail_unreadable(&self, text: &str, error: &serde_json::Error) {
        tracing::warn!("the browser sent a message that is not JSON: {error}");
        let id = text.strip_prefix(r#"{"id":"#).and_then(|rest| rest.split(',').next()?.parse().ok());
        if let Some(Pending { method, answer, .. }) = id.and_then(|id| self.take_pending(id)) {
            let _ = answer.send(Err(Error::Malformed { method, reason: error.to_string() }));
        }
    }
}

async fn read(incoming: impl Stream<Item = Vec<u8>>, shared: &Weak<Shared>, listener: &dyn Listener) {
    let mut incoming = pin!(incoming);
    while let Some(bytes) = incoming.next().await
        && let Some(shared) = shared.upgrade()
    {
        Connection(shared).receive(bytes, listener);
    }
}

/// Where commands go: the browser itself, or one of its targets.
#[derive(Clone)]
pub struct Session {
    connection: Connection,
    id: Option<Arc<str>>,
}

impl Session {
    /// The session's id, or `None` for the browser's own.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The connection that it runs over.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Sends a command at once. Several can be sent before the first reply is awaited.
    pub fn call(&self, method: &'static str, params: Value) -> Reply {
        let id = self.next_id();
        let (answer, receiver) = oneshot::channel();
        if let Some(pending) = self.connection.pending().as_mut() {
            pending.insert(id, Pending { session: self.id.clone(), method, answer });
        }
        self.write(id, method, params);
        Reply { connection: self.connection.clone(), id, method, receiver, timeout: DEFAULT_TIMEOUT }
    }

    /// Sends a command whose reply does not matter.
    pub fn send(&self, method: &'static str, params: Value) {
        self.write(self.next_id(), method, params);
    }

    fn next_id(&self) -> u64 {
        self.connection.0.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn write(&self, id: u64, method: &'static str, params: Value) {
        // Parameters are never logged: they carry what is typed, passwords included.
        tracing::trace!(id, method, "command");
        let mut message = json!({ "id": id, "method": method });
        message["params"] = params;
        if let Some(session) = self.id() {
            message["sessionId"] = session.into();
        }
        let message = message.to_string();
        if message.len() < MAX_COMMAND_BYTES {
            let _ = self.connection.0.outgoing.send(message);
        } else if let Some(Pending { answer, .. }) = self.connection.take_pending(id) {
            let message = format!("a command is at most {} MB", MAX_COMMAND_BYTES >> 20);
            let _ = answer.send(Err(Error::Refused { method, message }));
        }
    }
}

/// The coming answer to a command that has been sent. Awaiting it gives the result as a JSON value.
#[must_use = "use `Session::send` for a command whose reply does not matter"]
pub struct Reply {
    connection: Connection,
    id: u64,
    method: &'static str,
    receiver: oneshot::Receiver<Result<String, Error>>,
    timeout: Duration,
}

impl Reply {
    /// Replaces the default timeout of 30 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Waits for the result and decodes only the fields of `T`.
    pub async fn read<T: DeserializeOwned>(mut self) -> Result<T, Error> {
        let method = self.method;
        let answer = tokio::time::timeout(self.timeout, &mut self.receiver).await;
        let answer = answer.map_err(|_| Error::Timeout { method, seconds: self.timeout.as_secs() })?;
        let result = answer.map_err(|_| Error::Closed)??;
        serde_json::from_str(&result).map_err(|error| Error::Malformed { method, reason: error.to_string() })
    }
}

impl IntoFuture for Reply {
    type Output = Result<Value, Error>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.read())
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.connection.take_pending(self.id);
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncWriteExt, DuplexStream};

    use super::*;

    #[derive(Default)]
    struct EventLog(Mutex<Vec<String>>);

    impl Listener for EventLog {
        fn event(&self, _: &Connection, event: &Event<'_>) {
            self.0.lock().unwrap().push(event.method.into());
        }
        fn closed(&self) {
            self.0.lock().unwrap().push("closed".into());
        }
    }

    fn connect() -> (Connection, DuplexStream, Arc<EventLog>) {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        let (read, write) = tokio::io::split(ours);
        let log = Arc::new(EventLog::default());
        (Connection::over_pipe(read, write, log.clone()), theirs, log)
    }

    async fn send_from(browser: &mut DuplexStream, messages: &[&str]) {
        browser.write_all(format!("{}\0", messages.join("\0")).as_bytes()).await.unwrap();
    }

    #[tokio::test]
    async fn replies_find_their_callers_past_unknown_events_and_values() {
        let (connection, mut browser, log) = connect();
        let (first, second) = (connection.root().call("A.a", json!({})), connection.root().call("B.b", json!({})));
        let event = r#"{"method":"Future.event","params":{"kind":"unheardOf"},"extra":1}"#;
        send_from(
            &mut browser,
            &[event, r#"{"id":2,"result":{"n":"\ud83d"}}"#, r#"{"id":1,"error":{"message":"no"}}"#],
        )
        .await;
        assert_eq!(second.await.unwrap()["n"], "\u{fffd}");
        assert_eq!(*log.0.lock().unwrap(), ["Future.event"]);
        assert_eq!(first.await.unwrap_err().to_string(), "the browser refused A.a: no");
    }

    #[tokio::test]
    async fn no_caller_is_left_hanging() {
        let (connection, mut browser, log) = connect();
        let garbled = connection.root().call("A.a", json!({}));
        let orphan = connection.session("s").call("B.b", json!({}));
        let silent = connection.root().call("C.c", json!({})).timeout(Duration::from_millis(1));
        let last = connection.root().call("D.d", json!({}));
        let detached = r#"{"method":"Target.detachedFromTarget","params":{"sessionId":"s"}}"#;
        send_from(&mut browser, &[r#"{"id":1,"result":{oops}}"#, detached]).await;
        assert!(matches!(garbled.await, Err(Error::Malformed { .. })));
        assert!(matches!(orphan.await, Err(Error::Detached)));
        assert!(matches!(silent.await, Err(Error::Timeout { .. })));
        drop(browser);
        assert!(matches!(last.await, Err(Error::Closed)));
        assert!(matches!(connection.root().call("E.e", json!({})).await, Err(Error::Closed)));
        assert_eq!(log.0.lock().unwrap().last().unwrap(), "closed");
    }
}
