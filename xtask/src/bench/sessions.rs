//! Many HTTP clients at once, and what a command costs beside the same call over MCP.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use webrain_testkit::{HttpClient, Site};

use crate::Result;
use crate::mcp::Client;
use crate::shell::{output, webrain};

const CLIENTS: usize = 16;
const CHECKOUTS: usize = 20;
const ROUNDS: usize = 101;

/// The program with its state in `home`.
pub fn at_home(program: &Path, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("WEBRAIN_HOME", home);
    command
}

/// The middle one of some times.
pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// How many milliseconds `work` takes.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    work().map(|_| started.elapsed().as_secs_f64() * 1e3)
}

/// `webrain mcp --http`, which is killed when this is dropped.
pub struct HttpServer {
    child: Child,
    /// A client made from the settings that it printed.
    pub client: HttpClient,
}

impl HttpServer {
    /// Starts it on a free port.
    pub fn start(program: &Path, home: &Path) -> Result<Self> {
        let mut child =
            at_home(program, home).args(["mcp", "--http", "0"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let line =
            BufReader::new(child.stdout.take().ok_or("no stdout")?).lines().next().ok_or("it did not start")??;
        let settings = &serde_json::from_str::<Value>(&line)?["mcpServers"]["webrain"];
        let token = settings["headers"]["Authorization"].as_str().ok_or("no token")?.trim_start_matches("Bearer ");
        Ok(Self { child, client: HttpClient::new(settings["url"].as_str().ok_or("no address")?, token) })
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Every checkout must end on a page with its own buyer's order and cookie.
pub fn parallel(_: &[String]) -> Result {
    let home = tempfile::tempdir()?;
    let server = HttpServer::start(&webrain()?, home.path())?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let (shop, started) = (Site::shop().await, Instant::now());
        let mut clients = tokio::task::JoinSet::new();
        for number in 0..CLIENTS {
            let (client, shop) = (server.client.clone(), shop.url("/"));
            clients.spawn(async move {
                let (client, mut faults) = (client.initialized().await, Vec::new());
                for round in 0..CHECKOUTS {
                    faults.extend(client.check_out(&shop, &format!("buyer-{number}-{round}")).await.err());
                }
                faults
            });
        }
        let faults = clients.join_all().await.concat();
        let (orders, seconds) = (shop.hits("/done"), started.elapsed().as_secs_f64());
        println!(
            "{CLIENTS} clients, {CHECKOUTS} checkouts each: {orders} orders, {} faults, {seconds:.0} s",
            faults.len()
        );
        if faults.is_empty() && orders == CLIENTS * CHECKOUTS { Ok(()) } else { Err(faults.join("\n").into()) }
    })
}

/// The two ways in take turns, each with a browser of its own on the same page.
pub fn commands(_: &[String]) -> Result {
    let (program, home, runtime) = (webrain()?, tempfile::tempdir()?, tokio::runtime::Runtime::new()?);
    let shop = runtime.block_on(Site::shop());
    let start = || Client::start(at_home(&program, home.path()).arg("mcp"));
    let handshakes = (0..ROUNDS).map(|_| timed(start)).collect::<Result<_>>()?;
    println!("From process start to the end of the handshake: {:.1} ms\n", median(handshakes));

    let (mut mcp, url) = (start()?, shop.url("/"));
    let command = |words: &[&str]| output(at_home(&program, home.path()).args(words));
    println!("| Call | Over MCP | As a command | More |\n|---|--:|--:|--:|");
    for (words, arguments) in [
        (&["navigate", &url][..], json!({"url": url})),
        (&["snapshot"], json!({})),
        (&["click", "I agree"], json!({"target": "I agree"})),
    ] {
        let round = |_| Ok((timed(|| mcp.call(words[0], arguments.clone()))?, timed(|| command(words))?));
        let (over_mcp, as_command) = (0..ROUNDS).map(round).collect::<Result<(Vec<_>, Vec<_>)>>()?;
        let (over_mcp, as_command) = (median(over_mcp), median(as_command));
        println!("| `{}` | {over_mcp:.1} ms | {as_command:.1} ms | {:.1} ms |", words[0], as_command - over_mcp);
    }
    command(&["stop"]).map(drop)
}
