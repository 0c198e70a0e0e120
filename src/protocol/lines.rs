//! MCP as lines of JSON, on stdio or a socket.
//!
//! rmcp's own reader drops a request that it cannot read, or refuses it without its id, and the client then waits for
//! ever. This one refuses it with its id and the cause.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use futures_util::StreamExt;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, Empty};
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, FramedRead};
use tokio_util::task::TaskTracker;

use super::input::{self, MAX_BYTES};
use crate::queue::Queue;

const MAX_ENVELOPE_BYTES: usize = 4096;
/// How long a client that has closed its end gets to read the last refusals.
const TIME_TO_FLUSH: Duration = Duration::from_millis(500);

pub struct Lines<R, W: AsyncWrite> {
    input: FramedRead<R, Splitter>,
    output: AsyncRwTransport<RoleServer, Empty, W>,
    unread: VecDeque<Value>,
    refusals: TaskTracker,
    queue: Option<Queue>,
}

impl<R: AsyncRead, W: AsyncWrite + Send + Unpin + 'static> Lines<R, W> {
    pub fn new(read: R, write: W) -> Self {
        Self {
            input: FramedRead::new(read, Splitter::default()),
            output: AsyncRwTransport::new(tokio::io::empty(), write),
            unread: VecDeque::new(),
            refusals: TaskTracker::new(),
            queue: None,
        }
    }

    /// Gives each call a ticket in `queue` as it is read, among the request's extensions.
    pub fn ordered_by(self, queue: Queue) -> Self {
        Self { queue: Some(queue), ..self }
    }

    /// Answers `message` with `error`, unless it is a notification or a response, which get no answer.
    fn refuse(&mut self, message: &Value, error: ErrorData) {
        let has = |key| message.get(key).is_some();
        if has("result") || has("error") || (has("method") && !has("id")) {
            return tracing::warn!("a message was dropped: {}", error.message);
        }
        let id = RequestId::deserialize(&message["id"]).ok();
        self.refusals.spawn(self.output.send(JsonRpcMessage::error(error, id)));
    }
}

impl<R, W> Transport<RoleServer> for Lines<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            while let Some(message) = self.unread.pop_front() {
                match ClientJsonRpcMessage::deserialize(&message) {
                    // We ask nothing, and before the handshake rmcp takes a stray response as a reason to end.
                    Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => {}
                    Ok(mut decoded) => {
                        if let Some(queue) = self.queue.as_ref().filter(|_| input::is_call(&message)) {
                            decoded.insert_extension(queue.ticket(""));
                        }
                        return Some(decoded);
                    }
                    Err(_) => {
                        let shape = "a request has jsonrpc \"2.0\", an id, a method, and an object for params";
                        self.refuse(&message, ErrorData::invalid_request(shape, None));
                    }
                }
            }
            match self.input.next().await {
                Some(Ok(Line::Messages(messages))) => self.unread.extend(messages),
                Some(Ok(Line::Unreadable(envelope, error))) => self.refuse(&envelope.into_message(), error),
                Some(Err(_)) | None => {
                    self.refusals.close();
                    let _ = tokio::time::timeout(TIME_TO_FLUSH, self.refusals.wait()).await;
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// Cuts the input into lines, and never holds much more of one than the limit.
#[derive(Default)]
struct Splitter {
    searched: usize,
    /// What is kept of a line that is being thrown away for its size.
    oversized: Option<Envelope>,
}

enum Line {
    Messages(Vec<Value>),
    Unreadable(Envelope, ErrorData),
}

impl Decoder for Splitter {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        let end = buffer[self.searched..].iter().position(|byte| *byte == b'\n').map(|at| self.searched + at + 1);
        if let Some(end) = end {
            return Ok(Some(self.finish(buffer.split_to(end))));
        }
        if self.oversized.is_some() || buffer.len() > MAX_BYTES {
            self.oversized.get_or_insert_default().add(&std::mem::take(buffer));
            buffer.reserve(64 << 10);
        }
        self.searched = buffer.len();
        Ok(None)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        let line = self.decode(buffer)?;
        if line.is_none() && (!buffer.is_empty() || self.oversized.is_some()) {
            return Ok(Some(self.finish(buffer.split())));
        }
        Ok(line)
    }
}

impl Splitter {
    fn finish(&mut self, mut line: BytesMut) -> Line {
        let Self { oversized, .. } = std::mem::take(self);
        let messages = match line.trim_ascii().len() {
            length if oversized.is_some() || length > MAX_BYTES => Err(input::too_large()),
            0 => Ok(Vec::new()),
            _ => input::messages(&mut line),
        };
        let unreadable = |error| {
            let mut envelope = oversized.unwrap_or_default();
            envelope.add(&line);
            Line::Unreadable(envelope, error)
        };
        messages.map_or_else(unreadable, Line::Messages)
    }
}

/// A message with its nested values left empty. The id is there wherever it stood: some SDKs write it last.
#[derive(Default)]
struct Envelope {
    kept: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Envelope {
    fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' if !self.in_string => self.depth += 1,
                b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if before.min(self.depth) <= 1 && self.kept.len() < MAX_ENVELOPE_BYTES {
                self.kept.push(byte);
            }
        }
    }

    fn into_message(self) -> Value {
        serde_json::from_slice(&self.kept).unwrap_or_default()
    }
}
