//! `webrain mcp` on stdio.

use std::io;
use std::ops::Deref;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex};

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;

use crate::client::PROTOCOL_VERSION;
use crate::{Client, Home};

/// A running `webrain mcp` and its [`Client`]. It is killed when this is dropped.
pub struct Server {
    client: Client,
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Home {
    /// Starts `webrain mcp` with `flags`, and connects to it.
    pub async fn mcp(&self, flags: &str) -> Server {
        self.mcp_with_version(flags, PROTOCOL_VERSION).await
    }

    /// The same, asking for the protocol revision `version`.
    pub async fn mcp_with_version(&self, flags: &str, version: &str) -> Server {
        self.connect(self.command(&format!("mcp {flags}")), version).await
    }

    /// Connects to the server that a command from [`Home::program`] starts, such as one through a launcher.
    pub async fn mcp_from(&self, command: Command) -> Server {
        self.connect(command, PROTOCOL_VERSION).await
    }

    async fn connect(&self, mut command: Command, version: &str) -> Server {
        let mut child = command.spawn().unwrap();
        let log = Arc::default();
        tokio::spawn(copy_log(child.stderr.take().unwrap(), Arc::clone(&log)));
        let pipes = Pipes::new(child.stdin.take().unwrap(), child.stdout.take().unwrap());
        Server { client: Client::connect(self, pipes, version).await, child, log }
    }
}

async fn copy_log(stderr: ChildStderr, log: Arc<Mutex<String>>) {
    let mut lines = BufReader::new(stderr).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        eprintln!("webrain: {line}");
        *log.lock().unwrap() += &(line + "\n");
    }
}

impl Server {
    /// A server with default settings, in new folders.
    pub async fn start() -> Self {
        Home::new().mcp("").await
    }

    /// Its stderr so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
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
        self.client.disconnect().await;
        self.wait().await
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// Unlike `rmcp`'s own stdio transport, this keeps messages in order, and hangs up at a line that is not MCP.
struct Pipes {
    outgoing: Option<mpsc::UnboundedSender<String>>,
    incoming: Lines<BufReader<ChildStdout>>,
}

impl Pipes {
    fn new(mut stdin: ChildStdin, stdout: ChildStdout) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(line) = queue.recv().await {
                stdin.write_all(line.as_bytes()).await?;
            }
            io::Result::Ok(())
        });
        Self { outgoing: Some(outgoing), incoming: BufReader::new(stdout).lines() }
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let line = serde_json::to_string(&message).expect("a message is JSON") + "\n";
        let queued = self.outgoing.as_ref().is_some_and(|outgoing| outgoing.send(line).is_ok());
        std::future::ready(if queued { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) })
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let line = self.incoming.next_line().await.ok()??;
        serde_json::from_str(&line).inspect_err(|error| eprintln!("not MCP on stdout ({error}): {line}")).ok()
    }

    async fn close(&mut self) -> io::Result<()> {
        self.outgoing = None;
        Ok(())
    }
}
