//! Many HTTP clients at once, and what a command costs beside the same call over MCP.

use std::time::Instant;

use futures_util::future::join_all;
use webrain_testkit::{Home, Site};

use crate::Result;
use crate::blocking::{Server, block_on};
use crate::measure::{median, time_ms};
use crate::shell::webrain;

const CLIENTS: usize = 16;
const CHECKOUTS: usize = 20;
const ROUNDS: usize = 101;

/// Every checkout must end on a page with its own buyer's order and cookie.
pub fn parallel(_: &[String]) -> Result {
    let server = block_on(Home::with_binary(webrain()?).http(""));
    let shop = block_on(Site::shop());
    let buyer = async |number: usize| {
        let client = server.connect().await;
        let mut faults = Vec::new();
        for round in 0..CHECKOUTS {
            if let Err(fault) = client.check_out(&shop.url("/"), &format!("buyer-{number}-{round}")).await {
                faults.push(fault);
            }
        }
        faults
    };
    let started = Instant::now();
    let faults = block_on(join_all((0..CLIENTS).map(buyer))).concat();
    let (orders, seconds) = (shop.hits("/done"), started.elapsed().as_secs_f64());
    println!("{CLIENTS} clients, {CHECKOUTS} checkouts each: {orders} orders, {} faults, {seconds:.0} s", faults.len());
    if faults.is_empty() && orders == CLIENTS * CHECKOUTS { Ok(()) } else { Err(faults.join("\n").into()) }
}

/// The two frontends take turns, each with a browser of its own on the same page.
pub fn commands(_: &[String]) -> Result {
    let home = Home::with_binary(webrain()?);
    let shop = block_on(Site::shop());
    let mut handshakes = Vec::new();
    for _ in 0..ROUNDS {
        let started = Instant::now();
        let _server = Server::start(&home, "");
        handshakes.push(started.elapsed().as_secs_f64() * 1e3);
    }
    println!("From process start to the end of the handshake: {:.1} ms\n", median(handshakes));

    let server = Server::start(&home, "");
    println!("| Call | Over MCP | As a command | More |\n|---|--:|--:|--:|");
    for step in [&format!("navigate {}", shop.url("/")), "snapshot", "click 'I agree'"] {
        let (tool, arguments) = server.0.parse_step(step);
        let (mut over_mcp, mut as_command) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            over_mcp.push(time_ms(|| server.call(&tool, arguments.clone()))?);
            as_command.push(time_ms(|| Ok(block_on(home.run(step)).ok()))?);
        }
        let (over_mcp, as_command) = (median(over_mcp), median(as_command));
        println!("| `{tool}` | {over_mcp:.1} ms | {as_command:.1} ms | {:.1} ms |", as_command - over_mcp);
    }
    Ok(())
}
