//! Starting Chrome on a pipe: it opens no port, and it exits when we do, however we end.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use tokio::process::{Child, Command};
use webrain_cdp::{Connection, Listener};
use webrain_policy::AddressPolicy;

use crate::process::Process;
use crate::scratch::PrivateProfile;
use crate::{Ability, Engine, Error, Proxy, Result};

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

/// The last five are for speed: the address bar's pop-ups alone take as much CPU time as the rest of the start.
const DISABLED_FEATURES: &str = "Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PaintHolding,\
    HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,NetworkTimeServiceQuerying,LensOverlay,GlobalMediaControls,\
    WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,RenderDocument";

/// How to start a browser.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The engine that the program is.
    pub engine: Engine,
    /// The program, which may be a wrapper script.
    pub program: PathBuf,
    /// Whether to show a window.
    pub headed: bool,
    /// A profile that lasts. Without one, a private profile is made and later removed.
    pub profile: Option<PathBuf>,
    /// A proxy for all its contexts.
    pub proxy: Option<Proxy>,
    /// The folder in which private profiles are made.
    pub scratch: PathBuf,
    /// The addresses that its pages may reach.
    pub policy: AddressPolicy,
}

impl Launch {
    pub(crate) fn start(&self, listener: Arc<dyn Listener>) -> Result<(Process, Connection)> {
        let mut command = Command::new(self.program()?);
        command.args(self.flags()).stdin(Stdio::null());
        self.spawn(command, |command| spawn_on_pipe(command, listener))
    }

    pub(crate) fn failed(&self, cause: impl ToString, remedy: &str) -> Error {
        Error::Launch { program: self.program.clone(), cause: cause.to_string(), remedy: remedy.into() }
    }

    /// The program, if it exists and can do what is asked of it.
    pub(crate) fn program(&self) -> Result<PathBuf> {
        self.headed.then(|| self.engine.require(Ability::Window)).transpose()?;
        self.profile.as_ref().map(|_| self.engine.require(Ability::Profile)).transpose()?;
        which::which(&self.program).map_err(|_| self.failed("there is no such program", &self.engine.remedy()))
    }

    /// Gives `command` its profile, proxy and streams, and starts it with `spawn`.
    pub(crate) fn spawn<T>(
        &self,
        mut command: Command,
        spawn: impl FnOnce(Command) -> std::io::Result<(Child, T)>,
    ) -> Result<(Process, T)> {
        let mut private = None;
        if self.engine.is_chromium() {
            let unusable = |error| self.failed(format!("{}: {error}", self.scratch.display()), "check WEBRAIN_HOME");
            let profile = match &self.profile {
                Some(profile) => profile,
                None => &private.insert(PrivateProfile::new(&self.scratch).map_err(unusable)?).path,
            };
            command.arg(format!("--user-data-dir={}", profile.display()));
            if let Some(proxy) = &self.proxy {
                command.arg(format!("--proxy-server={}", proxy.for_chromium()?));
                command.arg(format!("--proxy-bypass-list={}", Proxy::NO_BYPASS));
            }
        }
        command.stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        let (child, made) = spawn(command).map_err(|error| self.failed(error, &self.engine.remedy()))?;
        Ok((Process::new(child, self.program.clone(), private), made))
    }

    pub(crate) fn flags(&self) -> Vec<String> {
        let mut flags: Vec<_> = FLAGS.map(String::from).into();
        flags.push(format!("--disable-features={DISABLED_FEATURES}"));
        flags.push(crate::presentation::FLAG.into());
        flags.extend(self.profile.as_ref().map(|_| crate::profile::KEEP_SESSION_COOKIES.into()));
        if !self.headed {
            flags.push(crate::presentation::HEADLESS_FLAG.into());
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
