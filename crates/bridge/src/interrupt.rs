//! Turns Ctrl-C into the end of a future, so that its sessions are closed before the program exits.

/// The user or the system asked the program to stop.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Runs `work`, and drops it on Ctrl-C (on Unix also on SIGTERM and SIGHUP). From the first call on, those signals
/// no longer end the process by themselves.
pub async fn until_interrupted<T>(work: impl Future<Output = T>) -> Result<T, Interrupted> {
    tokio::select! {
        // The handlers must be in place before `work` starts a server.
        biased;
        Ok(()) = stop_signal() => Err(Interrupted),
        done = work => Ok(done),
    }
}

#[cfg(unix)]
async fn stop_signal() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    tokio::select! {
        done = tokio::signal::ctrl_c() => done,
        _ = terminate.recv() => Ok(()),
        _ = hangup.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
use tokio::signal::ctrl_c as stop_signal;
