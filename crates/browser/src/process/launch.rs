//! Starting Chrome on a pipe: it opens no port, and it exits when we do, however we end.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use tokio::process::{Child, Command};
use webrain_cdp::{Connection, Listener};
use webrain_policy::AddressPolicy;

use super::child::Process;
use super::machine::{Machine, behind_snap_wrapper, snap_scratch};
use super::platform::{is_root, spawn_on_pipe};
use super::scratch::PrivateProfile;
use crate::{Capability, Engine, Error, Proxy, Result};

/// These turn off background traffic, first-run work, and the throttling of windows that nobody looks at.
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

/// The last six are for speed. The address bar's pop-ups alone take as much CPU time as the rest of the start, and
/// deferring tasks makes each key and click wait for a frame.
const DISABLED_FEATURES: &str = "Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PaintHolding,\
    HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,NetworkTimeServiceQuerying,LensOverlay,GlobalMediaControls,\
    WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,RenderDocument,\
    DeferRendererTasksAfterInput";

/// How to start a browser.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The engine that the program is.
    pub engine: Engine,
    /// The program, which may be a wrapper script.
    pub program: PathBuf,
    /// Whether to show a window.
    pub headed: bool,
    /// A persistent profile folder. Without one, a private profile is made and later removed.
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

    /// The error for `cause`, with `remedy` unless a better one is known for this machine.
    pub(crate) fn failed(&self, cause: impl ToString, remedy: &str) -> Error {
        let cause = cause.to_string();
        let remedy = Machine::this_one().remedy(&self.program, &cause).unwrap_or_else(|| remedy.into());
        Error::Launch { program: self.program.clone(), cause, remedy }
    }

    /// The program, if it exists and can do what is asked of it.
    pub(crate) fn program(&self) -> Result<PathBuf> {
        if self.headed {
            self.engine.require(Capability::Window)?;
        }
        if self.profile.is_some() {
            self.engine.require(Capability::Profile)?;
        }
        which::which(&self.program).map_err(|_| self.failed("there is no such program", &self.engine.remedy()))
    }

    /// Gives `command` its profile, proxy and streams, and starts it with `spawn`.
    pub(crate) fn spawn<T>(
        &self,
        mut command: Command,
        spawn: impl FnOnce(Command) -> std::io::Result<(Child, T)>,
    ) -> Result<(Process, T)> {
        let mut private = None;
        let program = behind_snap_wrapper(self.program()?);
        if self.engine.is_chromium() {
            let in_snap = std::env::home_dir().and_then(|home| snap_scratch(&program, &home));
            let scratch = in_snap.as_ref().unwrap_or(&self.scratch);
            let unusable = |error| self.failed(format!("{}: {error}", scratch.display()), "check WEBRAIN_HOME");
            let profile = match &self.profile {
                Some(profile) => profile,
                None => &private.insert(PrivateProfile::new(scratch).map_err(unusable)?).path,
            };
            command.arg(format!("--user-data-dir={}", profile.display()));
            if let Some(proxy) = &self.proxy {
                command.arg(format!("--proxy-server={}", proxy.for_chromium()?));
                command.arg(format!("--proxy-bypass-list={}", Proxy::NO_BYPASS));
            }
        }
        command.stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        let (child, channel) = spawn(command).map_err(|error| self.failed(error, &self.engine.remedy()))?;
        Ok((Process::new(child, program, private), channel))
    }

    pub(crate) fn flags(&self) -> Vec<String> {
        let mut flags: Vec<_> = FLAGS.map(String::from).into();
        flags.push(format!("--disable-features={DISABLED_FEATURES}"));
        // Chrome sets `navigator.webdriver` whenever it is driven over a pipe.
        flags.push("--disable-blink-features=AutomationControlled".into());
        if self.profile.is_some() {
            flags.push(super::profile::KEEP_SESSION_COOKIES.into());
        }
        if !self.headed {
            // The headless screen would be 800 by 600, smaller than the window on it.
            flags.push("--screen-info={1920x1080}".into());
            // A headless browser has no mouse, and pages would hide what they show on hover.
            let mouse = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";
            flags.extend(["--headless".into(), "--mute-audio".into(), format!("--blink-settings={mouse}")]);
        }
        // On Windows, a Chrome that an administrator starts would start itself again, without our pipe.
        flags.push("--do-not-de-elevate".into());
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
