//! Watches the soaked server and what it starts, through `ps`.

use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::Result;
use crate::shell::output;

/// The server's browser, one that is still ending, and a PDF reader.
const MAX_CHILDREN: usize = 3;

pub struct Process {
    pid: u32,
    parent: u32,
    ended: bool,
    resident_kb: u32,
    pub command: String,
}

fn all() -> Result<Vec<Process>> {
    let read = |line: &str| {
        let mut words = line.split_whitespace();
        let mut number = || words.next()?.parse().ok();
        let (pid, parent, resident_kb) = (number()?, number()?, number()?);
        let ended = words.next()?.starts_with('Z');
        Some(Process { pid, parent, ended, resident_kb, command: words.collect::<Vec<_>>().join(" ") })
    };
    Ok(output(Command::new("ps").args(["-Awwo", "pid=,ppid=,rss=,stat=,args="]))?.lines().filter_map(read).collect())
}

/// Kills a process, unless it has just ended by itself.
pub fn kill(pid: u32) {
    let _ = Command::new("kill").args(["-s", "KILL", &pid.to_string()]).stderr(Stdio::null()).status();
}

/// The server, and every process ever seen below it.
pub struct ProcessTree {
    server: u32,
    /// With its command, since a process id can be given out again.
    seen: HashSet<(u32, String)>,
}

impl ProcessTree {
    pub fn of(server: u32) -> Self {
        Self { server, seen: HashSet::new() }
    }

    /// The server and its descendants, nearest first.
    fn members(&mut self) -> Result<Vec<Process>> {
        let mut others = all()?;
        let mut members: Vec<_> = others.extract_if(.., |process| process.pid == self.server).collect();
        let mut next = 0;
        while let Some(parent) = members.get(next).map(|member| member.pid) {
            members.extend(others.extract_if(.., |process| process.parent == parent));
            next += 1;
        }
        self.seen.extend(members.iter().map(|member| (member.pid, member.command.clone())));
        Ok(members)
    }

    /// The server's own resident memory, in MB. Fails if its children pile up.
    pub fn measure(&mut self) -> Result<f64> {
        let members = self.members()?;
        let children = members.iter().filter(|member| member.parent == self.server).count();
        if children > MAX_CHILDREN {
            return Err(format!("the server has {children} children").into());
        }
        Ok(f64::from(members.first().ok_or("the server has ended")?.resident_kb) / 1024.0)
    }

    /// Kills the chosen ones among the server's descendants.
    pub fn kill(&mut self, chosen: impl Fn(&Process) -> bool) -> Result {
        let matching: Vec<_> = self.members()?.into_iter().skip(1).filter(chosen).collect();
        for process in &matching {
            kill(process.pid);
        }
        if matching.is_empty() { Err("found no process to kill".into()) } else { Ok(()) }
    }

    /// Waits until nothing runs that was seen below the server, or that names its `home`.
    pub fn check_gone(&self, home: &Path) -> Result {
        let home = home.to_string_lossy();
        let ours = |one: &Process| self.seen.contains(&(one.pid, one.command.clone())) || one.command.contains(&*home);
        let mut pause = Duration::from_millis(10);
        loop {
            let Some(left) = all()?.into_iter().find(|process| !process.ended && ours(process)) else { return Ok(()) };
            if pause > Duration::from_secs(5) {
                return Err(format!("process {} is left over: {:.200}", left.pid, left.command).into());
            }
            std::thread::sleep(pause);
            pause *= 2;
        }
    }
}
