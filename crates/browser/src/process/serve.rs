//! Starting an engine as a CDP server on a loopback port, which is the only way to Lightpanda and Obscura.

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use tokio::process::Command;

use super::child::Process;
use super::platform::command_that_dies_with_us;
use crate::{Engine, Launch, Result};

const START_TIMEOUT: Duration = Duration::from_secs(30);

/// An engine that listens on loopback. It ends when this is dropped, or when our process dies.
pub struct CdpServer {
    /// Its WebSocket address.
    pub url: String,
    pub(crate) process: Process,
}

impl CdpServer {
    /// Waits until it ends by itself, and returns its exit status and last output.
    pub async fn ended(&mut self) -> String {
        self.process.ended().await
    }

    /// Ends it.
    pub async fn close(self) {
        self.process.end(Duration::ZERO).await;
    }
}

impl Launch {
    /// Starts the engine on `port`, or on a free one if that is 0.
    pub async fn serve(&self, port: u16) -> Result<CdpServer> {
        // Chrome would go on without its port, and whatever holds the port would be mistaken for Obscura.
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| listener.local_addr());
        let free = free.map_err(|error| self.failed(format!("port {port}: {error}"), "choose another port"))?.port();
        let port = if self.engine == Engine::Obscura { free } else { port };
        let (mut process, ()) = self.spawn(self.server_command(port)?, |mut command| Ok((command.spawn()?, ())))?;
        let listening = async {
            match self.engine {
                Engine::Chrome | Engine::HeadlessShell => process.wait_for_word_after("DevTools listening on ").await,
                Engine::Lightpanda => {
                    Some(format!("ws://127.0.0.1:{}/", process.wait_for_word_after(" address=127.0.0.1:").await?))
                }
                Engine::Obscura => tokio::select! {
                    _ = process.ended() => None,
                    () = wait_for_port(port) => Some(format!("ws://127.0.0.1:{port}/devtools/browser")),
                },
            }
        };
        match tokio::time::timeout(START_TIMEOUT, listening).await {
            Ok(Some(url)) => Ok(CdpServer { url, process }),
            Ok(None) => Err(process.launch_error().await),
            Err(_) => Err(process.timeout_error(START_TIMEOUT)),
        }
    }

    fn server_command(&self, port: u16) -> Result<Command> {
        let mut command = command_that_dies_with_us(&self.program()?);
        let port = port.to_string();
        match self.engine {
            Engine::Chrome | Engine::HeadlessShell => {
                // Other clients expect a first tab.
                command.args(self.flags().iter().filter(|flag| *flag != "--no-startup-window"));
                command.args([&format!("--remote-debugging-port={port}"), "about:blank"]);
            }
            Engine::Lightpanda => {
                command.args(["serve", "--host", "127.0.0.1", "--port", &port, "--cdp-max-connections", "256"]);
                command.args(["stylesheet", "iframe", "worker"].iter().flat_map(|kind| ["--load-resources", kind]));
                command.args(["--cdp-max-message-size", "67108864", "--disable-metrics"]);
                // It does not report the address that it connected to, so it checks that itself.
                command.args(["--block-cidrs", "169.254.0.0/16", "--block-cidrs", "fe80::/10"]);
                if self.policy.refuse_private {
                    command.arg("--block-private-networks");
                }
                command.env("LIGHTPANDA_DISABLE_TELEMETRY", "true");
            }
            Engine::Obscura => {
                command.args(["serve", "--port", &port]);
                if !self.policy.refuse_private {
                    command.arg("--allow-private-network");
                }
                command.env_remove("OBSCURA_CDP_TOKEN");
                if let Some(proxy) = &self.proxy {
                    command.env("OBSCURA_PROXY", proxy.full());
                }
            }
        }
        Ok(command)
    }
}

async fn wait_for_port(port: u16) {
    let mut pause = Duration::from_millis(2);
    while tokio::net::TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(100));
    }
}
