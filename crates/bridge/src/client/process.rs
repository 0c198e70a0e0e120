//! Starting and ending the server's process tree: the only code here that differs by platform.

use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

/// Windows programs cannot open a socket without `SystemRoot`.
const INHERITED: &[&str] = if cfg!(windows) { &["PATH", "HOME", "SystemRoot"] } else { &["PATH", "HOME"] };

#[derive(Clone, Copy, PartialEq)]
pub enum Force {
    Ask,
    Kill,
}

pub fn spawn(program: &str, args: &[String]) -> io::Result<(Child, ChildStdin, ChildStdout, ChildStderr)> {
    // By itself Windows finds only `.exe` files, and `npx` is a `.cmd`.
    let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    // In a group of its own, the server does not get the terminal's Ctrl-C before it is told to close its browser.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    }
    let mut child = command.spawn()?;
    match (child.stdin.take(), child.stdout.take(), child.stderr.take()) {
        (Some(stdin), Some(stdout), Some(stderr)) => Ok((child, stdin, stdout, stderr)),
        _ => unreachable!("all three streams are piped"),
    }
}

/// A failure means that the tree has already gone.
pub fn end_tree(leader: u32, force: Force) {
    #[cfg(unix)]
    if let Some(group) = i32::try_from(leader).ok().and_then(rustix::process::Pid::from_raw) {
        use rustix::process::Signal;
        let _ =
            rustix::process::kill_process_group(group, if force == Force::Ask { Signal::TERM } else { Signal::KILL });
    }
    #[cfg(windows)]
    let _ = Command::new("taskkill")
        .args(["/T", "/PID", &leader.to_string()])
        .args((force == Force::Kill).then_some("/F"))
        .output();
}

/// Ends what an exited leader left behind. Windows cannot find a tree without its root.
pub fn end_leftovers(leader: u32) {
    if cfg!(unix) {
        end_tree(leader, Force::Kill);
    }
}

#[cfg(unix)]
pub fn signal_name(status: ExitStatus) -> Option<String> {
    use rustix::process::Signal;
    let number = std::os::unix::process::ExitStatusExt::signal(&status)?;
    let names = [
        (Signal::HUP, "SIGHUP"),
        (Signal::INT, "SIGINT"),
        (Signal::QUIT, "SIGQUIT"),
        (Signal::ILL, "SIGILL"),
        (Signal::TRAP, "SIGTRAP"),
        (Signal::ABORT, "SIGABRT"),
        (Signal::BUS, "SIGBUS"),
        (Signal::KILL, "SIGKILL"),
        (Signal::SEGV, "SIGSEGV"),
        (Signal::PIPE, "SIGPIPE"),
        (Signal::TERM, "SIGTERM"),
    ];
    let name = names.iter().find(|(signal, _)| signal.as_raw() == number);
    Some(name.map_or_else(|| number.to_string(), |(_, name)| (*name).to_owned()))
}

#[cfg(not(unix))]
pub fn signal_name(_: ExitStatus) -> Option<String> {
    None
}
