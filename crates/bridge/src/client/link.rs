//! The server's three streams, and the requests that wait on them.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::Options;
use super::process::{self, Force};
use crate::Error;

const MAX_LINE_BYTES: u64 = 64 << 20;
const MAX_QUOTE_CHARS: usize = 4000;
/// How long the server gets after each request to end: a closed stdin, then a signal, then force.
const EXIT_GRACE: Duration = Duration::from_secs(2);

type Answer = Box<dyn FnOnce(Result<Value, Error>) + Send>;

pub struct Link {
    pub command: String,
    pub options: Options,
    process_id: u32,
    state: Mutex<State>,
    exited: Condvar,
}

struct State {
    stdin: Option<mpsc::Sender<String>>,
    last_id: u64,
    pending: HashMap<String, Answer>,
    exit: Option<Error>,
}

/// A request in flight. Dropped unanswered, it tells the server that nobody waits any more.
pub struct Pending<'a> {
    link: &'a Link,
    id: String,
    cancellable: bool,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let unanswered = self.link.state().pending.remove(&self.id).is_some();
        if unanswered && self.cancellable {
            let params = json!({"requestId": self.id});
            self.link.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
        }
    }
}

impl Link {
    pub fn spawn(command: &str, args: &[String], options: Options) -> Result<Arc<Self>, Error> {
        let failed = |error: std::io::Error| Error::Start { command: command.into(), reason: error.to_string() };
        let (child, mut stdin, stdout, stderr) = process::spawn(command, args).map_err(failed)?;
        let (lines, to_write) = mpsc::channel::<String>();
        let state = Mutex::new(State { stdin: Some(lines), last_id: 0, pending: HashMap::new(), exit: None });
        let link = Self { command: command.into(), options, process_id: child.id(), state, exited: Condvar::new() };
        let link = Arc::new(link);

        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (reading, drained) = mpsc::channel();
        link.read_lines(stdout, reading.clone(), Self::receive);
        link.read_lines(stderr, reading, |link, line| (link.options.log)(&link.quote(line)));
        let watcher = Arc::clone(&link);
        thread::spawn(move || watcher.watch(child, &drained));
        Ok(link)
    }

    pub fn request(
        &self,
        method: &str,
        params: Value,
        answer: impl FnOnce(Result<Value, Error>) + Send + 'static,
    ) -> Pending<'_> {
        let mut state = self.state();
        state.last_id += 1;
        let id = state.last_id.to_string();
        match &state.exit {
            Some(exit) => answer(Err(exit.clone())),
            None => drop(state.pending.insert(id.clone(), Box::new(answer))),
        }
        drop(state);
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        Pending { link: self, id, cancellable: method != "initialize" }
    }

    pub fn send(&self, message: &Value) {
        if let Some(stdin) = &self.state().stdin {
            // A server that no longer reads is reported by its exit or by the deadline.
            let _ = stdin.send(format!("{message}\n"));
        }
    }

    /// Masks secrets, then shortens, then escapes terminal codes.
    pub fn quote(&self, text: &str) -> String {
        let masked = self.options.redactor.text(text);
        let mut characters = masked.chars().map(|c| if c.is_control() && !"\n\t".contains(c) { '\u{fffd}' } else { c });
        let kept: String = characters.by_ref().take(MAX_QUOTE_CHARS).collect();
        match characters.count() {
            0 => kept,
            more => format!("{kept}... ({more} more characters)"),
        }
    }

    /// Ends the server, as gently as it allows.
    pub fn end(&self) {
        let mut state = self.state();
        state.stdin = None;
        for next in [Some(Force::Ask), Some(Force::Kill), None] {
            let waited = self.exited.wait_timeout_while(state, EXIT_GRACE, |state| state.exit.is_none());
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            match next {
                Some(force) if state.exit.is_none() => process::end_tree(self.process_id, force),
                _ => return,
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_lines(
        self: &Arc<Self>,
        stream: impl Read + Send + 'static,
        reading: mpsc::Sender<()>,
        each: fn(&Self, &str),
    ) {
        let link = Arc::clone(self);
        thread::spawn(move || {
            let (_reading, mut stream) = (reading, BufReader::new(stream));
            loop {
                let mut line = Vec::new();
                match stream.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
                    Ok(0) | Err(_) => break,
                    Ok(length) if length as u64 == MAX_LINE_BYTES => {
                        link.fail_pending(&Error::LineTooLong { command: link.command.clone() });
                        let _ = stream.skip_until(b'\n');
                    }
                    Ok(_) if line.trim_ascii().is_empty() => {}
                    Ok(_) => each(&link, String::from_utf8_lossy(&line).trim_end()),
                }
            }
        });
    }

    fn receive(&self, line: &str) {
        // A server in JavaScript passes on half of a UTF-16 pair that a page holds.
        let mut message: Value = webrain_cdp::parse(line.to_owned()).unwrap_or_default();
        let id = message.get("id").filter(|id| !id.is_null()).cloned();
        let error = message.get("error").filter(|error| !error.is_null()).map(|error| self.answered(error));
        match (message["method"].as_str(), id, error) {
            (Some(method), Some(id), _) => self.serve(method, &id),
            (Some(_), None, _) => {}
            (None, Some(id), Some(error)) => self.resolve(&id, Err(error)),
            (None, Some(id), None) if message.get("result").is_some() => {
                self.resolve(&id, Ok(message["result"].take()))
            }
            (None, None, Some(error)) if message.get("jsonrpc").is_some() => (self.options.log)(&error.to_string()),
            _ => {
                let line = self.quote(line);
                (self.options.log)(&format!("MCP server {} wrote a line that is not JSON-RPC: {line}", self.command));
            }
        }
    }

    fn answered(&self, error: &Value) -> Error {
        let message = self.quote(&error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned));
        Error::Answered { command: self.command.clone(), code: error["code"].as_i64().unwrap_or_default(), message }
    }

    fn resolve(&self, id: &Value, result: Result<Value, Error>) {
        let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        if let Some(answer) = self.state().pending.remove(&id) {
            answer(result);
        }
    }

    fn serve(&self, method: &str, id: &Value) {
        let root = self.options.workspace.as_ref().and_then(|path| url::Url::from_file_path(path).ok());
        self.send(&match (method, root) {
            ("ping", _) => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
            ("roots/list", Some(root)) => json!({"jsonrpc": "2.0", "id": id, "result": {"roots": [{"uri": root}]}}),
            _ => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}}),
        });
    }

    fn watch(&self, mut child: Child, drained: &mpsc::Receiver<()>) {
        let status = child.wait().ok();
        process::end_leftovers(self.process_id);
        // Its last answer may still be in the pipe. A descendant that left the group may hold the pipe for ever.
        let _ = drained.recv_timeout(Duration::from_secs(1));
        let (code, signal) = (status.as_ref().and_then(ExitStatus::code), status.and_then(process::signal_name));
        let exit = Error::Exited { command: self.command.clone(), code, signal };
        self.state().exit = Some(exit.clone());
        self.fail_pending(&exit);
        self.exited.notify_all();
    }

    fn fail_pending(&self, error: &Error) {
        self.state().pending.drain().for_each(|(_, answer)| answer(Err(error.clone())));
    }
}
