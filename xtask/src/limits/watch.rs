//! Watches a trial's webrain processes through /proc, and kills them past the cap on time or memory.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use crate::measure::{children, peak_kb};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const EXIT_TIMEOUT: Duration = Duration::from_secs(10);

/// The cap on memory holds for each process of the program, such as its PDF child. Browsers are not counted.
pub struct Watch {
    webrain: PathBuf,
    max_seconds: f64,
    max_mb: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// With a descriptor for each id, so that a signal cannot reach another process that has been given the id since.
    running: HashMap<u32, OwnedFd>,
    peak_mb: u64,
    breach: Option<String>,
}

impl State {
    fn add(&mut self, pid: u32) {
        if let Some(descriptor) = Pid::from_raw(pid as i32).and_then(|pid| pidfd_open(pid, PidfdFlags::empty()).ok()) {
            self.running.entry(pid).or_insert(descriptor);
        }
    }

    fn signal_all(&self, signal: Signal) {
        for descriptor in self.running.values() {
            // It may just have ended.
            let _ = pidfd_send_signal(descriptor, signal);
        }
    }
}

impl Watch {
    pub fn new(webrain: &Path, max_seconds: f64, max_mb: u64) -> Self {
        Self { webrain: webrain.into(), max_seconds, max_mb, state: Mutex::default() }
    }

    /// Adds a process that the trial has started.
    pub fn add(&self, pid: u32) {
        self.state.lock().unwrap().add(pid);
    }

    pub fn peak_mb(&self) -> u64 {
        self.state.lock().unwrap().peak_mb
    }

    /// Which cap was passed, if any.
    pub fn breach(&self) -> Option<String> {
        self.state.lock().unwrap().breach.clone()
    }

    /// Enforces the caps while `work` runs, and then ends the processes that are left.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = std::thread::scope(|threads| {
            let (_working, done) = mpsc::channel::<()>();
            threads.spawn(move || {
                while done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    self.poll();
                    self.enforce_caps(started);
                }
            });
            work()
        });
        // After SIGTERM, webrain takes its browsers with it.
        self.state.lock().unwrap().signal_all(Signal::TERM);
        let deadline = Instant::now() + EXIT_TIMEOUT;
        while self.poll() > 0 && Instant::now() < deadline {
            std::thread::sleep(POLL_INTERVAL);
        }
        self.state.lock().unwrap().signal_all(Signal::KILL);
        result
    }

    fn enforce_caps(&self, started: Instant) {
        let mut state = self.state.lock().unwrap();
        if state.peak_mb > self.max_mb {
            state.breach.get_or_insert(format!("killed past the cap of {} MB", self.max_mb));
        } else if started.elapsed().as_secs_f64() > self.max_seconds {
            state.breach.get_or_insert(format!("killed past the cap of {:.0} s", self.max_seconds));
        }
        if state.breach.is_some() {
            state.signal_all(Signal::KILL);
        }
    }

    /// Reads each process's memory, adds its webrain children, and gives the number that are running.
    pub fn poll(&self) -> usize {
        let is_webrain = |pid: u32| std::fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|exe| exe == self.webrain);
        let mut state = self.state.lock().unwrap();
        // A browser is webrain too, between its fork and its exec.
        state.running.retain(|pid, _| is_webrain(*pid));
        for pid in state.running.keys().copied().collect::<Vec<_>>() {
            state.peak_mb = state.peak_mb.max(peak_kb(pid).unwrap_or(0) / 1024);
            for child in children(pid) {
                if is_webrain(child) {
                    state.add(child);
                }
            }
        }
        state.running.len()
    }
}
