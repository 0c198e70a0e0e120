//! Starting Chrome on a pipe: it opens no port, and it exits when we do, however we end.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use webrain_cdp::{Connection, Listener};
use webrain_policy::AddressPolicy;

use crate::{Error, Result, clip, lock};

const STDERR_LINES: usize = 8;

/// Background traffic, first-run work, and the throttling of windows that nobody looks at.
const FLAGS: [&str; 25] = [
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-service-autorun",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-back-forward-cache",
    "--disable-smooth-scrolling",
    "--allow-pre-commit-input",
    "--site-per-process",
    "--password-store=basic",
    "--use-mock-keychain",
];

const DISABLED_FEATURES: &str = "Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PaintHolding,\
    HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,NetworkTimeServiceQuerying,LensOverlay,GlobalMediaControls";

/// How to start a browser.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The program, which may be a wrapper script.
    pub program: PathBuf,
    /// Whether to show a window.
    pub headed: bool,
    /// A profile that lasts. Without one, a private profile is made and later removed.
    pub profile: Option<PathBuf>,
    /// The folder in which private profiles are made.
    pub scratch: PathBuf,
    /// The addresses that its pages may reach.
    pub policy: AddressPolicy,
}

/// A browser that we started.
pub(crate) struct Process {
    child: Child,
    program: PathBuf,
    stderr: Arc<Mutex<Vec<String>>>,
    stderr_reader: JoinHandle<()>,
    private_profile: Option<TempDir>,
}

impl Launch {
    pub(crate) fn start(&self, listener: Arc<dyn Listener>) -> Result<(Process, Connection)> {
        let failed = |remedy| {
            move |error: std::io::Error| Error::Launch {
                program: self.program.clone(),
                cause: error.to_string(),
                remedy,
            }
        };
        let private = || {
            std::fs::create_dir_all(&self.scratch)?;
            tempfile::Builder::new().prefix("profile-").tempdir_in(&self.scratch)
        };
        let private_profile = self.profile.is_none().then(private).transpose().map_err(failed("check WEBRAIN_HOME"))?;
        let profile = self.profile.as_deref().or(private_profile.as_ref().map(TempDir::path));
        let mut command = Command::new(&self.program);
        command.args(self.flags()).args(profile.map(|path| format!("--user-data-dir={}", path.display())));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        let (mut child, connection) = spawn_on_pipe(command, listener)
            .map_err(failed("set WEBRAIN_CHROME to the program, or run `webrain install`"))?;
        let stderr = Arc::new(Mutex::new(Vec::new()));
        let (pipe, lines) = (child.stderr.take(), stderr.clone());
        let stderr_reader = tokio::spawn(async move {
            let Some(mut pipe) = pipe.map(|pipe| BufReader::new(pipe).split(b'\n')) else { return };
            while let Ok(Some(line)) = pipe.next_segment().await {
                let line = clip(String::from_utf8_lossy(&line).trim(), 300);
                tracing::debug!("browser: {line}");
                let mut lines = lock(&lines);
                lines.extend(Some(line).filter(|line| !line.is_empty() && !line.contains("dbus")));
                let surplus = lines.len().saturating_sub(STDERR_LINES);
                lines.drain(..surplus);
            }
        });
        Ok((Process { child, program: self.program.clone(), stderr, stderr_reader, private_profile }, connection))
    }

    fn flags(&self) -> Vec<String> {
        let mut flags: Vec<_> = FLAGS.map(String::from).into();
        flags.push(format!("--disable-features={DISABLED_FEATURES}"));
        if !self.headed {
            // A headless browser has no mouse, and pages would hide what they show on hover.
            let mouse = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";
            flags.extend(["--headless".into(), "--mute-audio".into(), format!("--blink-settings={mouse}")]);
        }
        if is_root() {
            flags.push("--no-sandbox".into());
        }
        if !self.policy.allow_domains.is_empty() {
            // Interception does not see WebSockets, prefetches or service workers. The resolver does.
            let allowed: String =
                self.policy.allowed_hosts().map(|host| format!(", EXCLUDE {host}, EXCLUDE *.{host}")).collect();
            flags.push(format!("--host-resolver-rules=MAP * ~NOTFOUND{allowed}"));
        }
        flags
    }
}

#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}

/// Chrome reads commands from descriptor 3 and answers on 4.
#[cfg(unix)]
fn spawn_on_pipe(mut command: Command, listener: Arc<dyn Listener>) -> std::io::Result<(Child, Connection)> {
    use command_fds::{CommandFdExt, FdMapping};
    use tokio::net::unix::pipe::{Receiver, Sender};

    let ((its_read, our_write), (our_read, its_write)) = (std::io::pipe()?, std::io::pipe()?);
    let mappings =
        [(its_read.into(), 3), (its_write.into(), 4)].map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
    // In a group of its own, it does not get the terminal's Ctrl-C before we can close it gently.
    command
        .arg("--remote-debugging-pipe")
        .process_group(0)
        .as_std_mut()
        .fd_mappings(mappings.into())
        .map_err(std::io::Error::other)?;
    let child = command.spawn()?;
    let (read, write) = (Receiver::from_owned_fd(our_read.into())?, Sender::from_owned_fd(our_write.into())?);
    Ok((child, Connection::over_pipe(read, write, listener)))
}

/// Chrome takes the pipes as inherited handles, named on its command line.
#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library cannot make a handle inheritable")]
fn spawn_on_pipe(mut command: Command, listener: Arc<dyn Listener>) -> std::io::Result<(Child, Connection)> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};

    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    const INHERIT: u32 = 1;
    let ((its_read, our_write), (our_read, its_write)) = (std::io::pipe()?, std::io::pipe()?);
    let handles = [its_read.as_raw_handle(), its_write.as_raw_handle()];
    // SAFETY: both handles are open, and owned by this function until after the spawn.
    if handles.iter().any(|&handle| unsafe { SetHandleInformation(handle, INHERIT, INHERIT) } == 0) {
        return Err(std::io::Error::last_os_error());
    }
    let pipes = format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize);
    let child = command.args(["--remote-debugging-pipe", &pipes]).spawn()?;
    let file = |handle: OwnedHandle| tokio::fs::File::from_std(handle.into());
    Ok((child, Connection::over_pipe(file(our_read.into()), file(our_write.into()), listener)))
}

impl Process {
    /// Explains a browser that never answered, in its own words.
    pub async fn failure(mut self) -> Error {
        let last_words = Duration::from_secs(2);
        let exit = tokio::time::timeout(last_words, self.child.wait()).await.ok().and_then(Result::ok);
        let _ = tokio::time::timeout(last_words, &mut self.stderr_reader).await;
        let said = lock(&self.stderr).join(" / ");
        let remedy = match said.to_lowercase() {
            said if said.contains("display") => "a window needs a display: leave out --headed, or set DISPLAY",
            said if said.contains("shared librar") => "install the library that it names",
            said if said.contains("sandbox") => "install its sandbox helper or allow user namespaces",
            _ => "check WEBRAIN_CHROME, or run `webrain doctor`",
        };
        let ending = exit.map_or("it did not answer".into(), |status| format!("it ended with {status}"));
        let cause = if said.is_empty() { ending } else { format!("{ending}, saying: {said}") };
        Error::Launch { program: self.program, cause, remedy }
    }

    /// Whether it has anything to save before it ends.
    pub fn keeps_profile(&self) -> bool {
        self.private_profile.is_none()
    }

    /// Gives it `grace` to exit by itself, then ends it with its children and removes a private profile.
    pub async fn end(mut self, grace: Duration) {
        #[cfg(unix)]
        let group = self.child.id().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?));
        let _ = tokio::time::timeout(grace, self.child.wait()).await;
        #[cfg(unix)]
        if let Some(group) = group {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        let _ = self.child.kill().await;
        // Its children hold the other end of this pipe, and may write to the profile for as long as they do.
        let _ = tokio::time::timeout(Duration::from_secs(2), &mut self.stderr_reader).await;
    }
}
