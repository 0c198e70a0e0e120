//! Times every tool over MCP and as a command, on a small input and on one ten times as large, beside its peers.

mod inputs;
mod jobs;
mod peers;

use std::path::Path;

use serde_json::json;
use webrain_testkit::Home;

use self::inputs::Inputs;
use self::jobs::{JOBS, Job, NOT_TIMED};
use self::peers::Peers;
use super::gauntlet;
use crate::blocking::{Server, block_on};
use crate::measure::{median, time_ms};
use crate::{Result, shell};

const SCALES: [usize; 2] = [1, 10];
const ROUNDS: usize = 3;

/// Everything that works on the inputs of one scale.
struct Bench {
    inputs: Inputs,
    mcp: Server,
    commands: Home,
    peers: Peers,
}

/// One job's median times at one scale, in ms.
struct Times {
    mcp: f64,
    command: f64,
    playwright: Option<f64>,
    other_command: Option<f64>,
}

/// `tools` are those to time. The default is all.
pub fn run(tools: &[String]) -> Result {
    if let [unknown, ..] = jobs::missing(tools.iter().map(String::as_str))[..] {
        return Err(format!("no job is for a tool named {unknown}").into());
    }
    let program = shell::webrain()?;
    let [small, large] = [Bench::start(&program, SCALES[0])?, Bench::start(&program, SCALES[1])?];
    let listed = small.tools();
    if let missing @ [_, ..] = &jobs::missing(listed.iter().map(String::as_str))[..] {
        return Err(format!("add a job or a reason to bench/all/jobs.rs for: {}", missing.join(", ")).into());
    }
    let tools = if tools.is_empty() { &listed } else { tools };

    println!("Medians in ms, small / large. A peer's last figure is its time over ours on the large input.\n");
    println!("| Tool | Over MCP | Playwright MCP | As a command | Other command |\n|---|--:|--:|--:|--:|");
    let mut faults = Vec::new();
    for job in JOBS.iter().filter(|job| tools.iter().any(|tool| tool == job.tool())) {
        match small.time(job).and_then(|small| Ok((small, large.time(job)?))) {
            Ok((small, large)) => println!("{}", row(job, &small, &large)),
            Err(fault) => faults.push(format!("{}: {:.500}", job.tool(), fault.to_string())),
        }
    }
    for (tool, reason) in NOT_TIMED {
        println!("| `{tool}` | Not timed: {reason} | | | |");
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn row(job: &Job, small: &Times, large: &Times) -> String {
    let peer = |small: Option<f64>, large: Option<f64>, ours: f64| match small.zip(large) {
        Some((small, large)) => format!("{small:.0} / {large:.0}, {:.1}×", large / ours),
        None => String::new(),
    };
    let program = job.command.and_then(|line| line.split(' ').next()).unwrap_or_default();
    let cells = [
        format!("`{}`", job.tool()),
        format!("{:.0} / {:.0}", small.mcp, large.mcp),
        peer(small.playwright, large.playwright, large.mcp),
        format!("{:.0} / {:.0}", small.command, large.command),
        format!("{program} {}", peer(small.other_command, large.other_command, large.command)),
    ];
    format!("| {} |", cells.join(" | "))
}

impl Bench {
    fn start(program: &Path, scale: usize) -> Result<Self> {
        let inputs = Inputs::new(scale);
        let home = || inputs.furnish(Home::with_binary(program).env("WEBRAIN_CHROME", gauntlet::chromium()));
        let (mcp, commands, peers) = (Server::start(&home(), "--tools all"), home(), Peers::start(home())?);

        let shop = inputs.site.url("/");
        mcp.call("navigate", json!({"url": shop}))?;
        block_on(commands.run(&format!("navigate {shop}"))).ok();
        peers.call_playwright("browser_navigate", &json!({"url": shop}).to_string())?;
        peers.run(&format!("agent-browser open {shop}"))?;
        Ok(Self { inputs, mcp, commands, peers })
    }

    /// The names of the program's tools.
    fn tools(&self) -> Vec<String> {
        let listed = block_on(self.mcp.0.tools());
        listed.iter().filter_map(|tool| Some(tool["name"].as_str()?.strip_prefix("webrain_")?.to_owned())).collect()
    }

    fn time(&self, job: &Job) -> Result<Times> {
        let over_mcp = |step: &str| Ok(block_on(self.mcp.0.step(step)).to_result()?);
        let as_command = |step: &str| match block_on(self.commands.run(step)) {
            ended if ended.code == 0 => Ok(ended.stdout + &ended.stderr),
            ended => Err(ended.stderr.into()),
        };
        Ok(Times {
            mcp: self.time_ours(job, job.step, &over_mcp)?,
            command: self.time_ours(job, job.line, &as_command)?,
            playwright: job.playwright.map(|(tool, arguments)| self.time_playwright(tool, arguments)).transpose()?,
            other_command: job.command.map(|line| self.time_other_command(line)).transpose()?,
        })
    }

    fn time_ours(&self, job: &Job, step: &str, take: &dyn Fn(&str) -> Result<String>) -> Result<f64> {
        let time_round = |round| {
            for step in job.before {
                let _ = take(&self.inputs.fill(step, round));
            }
            let step = self.inputs.fill(step, round);
            time_ms(|| match take(&step)? {
                answer if answer.contains(job.shows) => Ok(()),
                answer => Err(format!("no {:?} in: {answer}", job.shows).into()),
            })
        };
        let time = median_of_rounds(time_round);
        for step in job.undo {
            take(step)?;
        }
        time
    }

    fn time_playwright(&self, tool: &str, arguments: &str) -> Result<f64> {
        median_of_rounds(|round| {
            let arguments = self.inputs.fill(arguments, round);
            time_ms(|| self.peers.call_playwright(tool, &arguments))
        })
    }

    fn time_other_command(&self, line: &str) -> Result<f64> {
        median_of_rounds(|round| {
            let line = self.inputs.fill(line, round);
            time_ms(|| self.peers.run(&line))
        })
    }
}

fn median_of_rounds(time_round: impl Fn(usize) -> Result<f64>) -> Result<f64> {
    Ok(median((1..=ROUNDS).map(time_round).collect::<Result<_>>()?))
}
