//! Signs in to real applications from the registries, and checks that the state survives a restart of webrain.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use webrain_testkit::Home;

use crate::app_server::{AppServer, PASSWORD, SEED};
use crate::blocking::{Server, block_on};
use crate::{Result, shell};

const PYTHON: [&str; 4] =
    ["django==5.2.20", "django-otp==1.8.1", "django-allauth[mfa]==65.23.4", "jupyter-server==2.21.3"];

pub fn run(_: &[String]) -> Result {
    let (webrain, python) = (shell::webrain()?, shell::venv("signin", &PYTHON)?.join("python"));
    let modules = shell::npm("signin", &["node-red@4.1.18"])?;
    let folder = tempfile::tempdir()?;
    let program = |program: &Path, args: &[&str]| {
        let mut command = Command::new(program);
        command.args(args);
        command
    };

    let script = shell::root().join("xtask/signin/django_site.py");
    let django =
        AppServer::start(folder.path(), |port| program(&python, &[&script.to_string_lossy(), &port.to_string()]))?;
    let hash = format!("from jupyter_server.auth import passwd; print(passwd({PASSWORD:?}))");
    let hash = format!(
        "--PasswordIdentityProvider.hashed_password={}",
        shell::output(&mut program(&python, &["-c", &hash]))?.trim()
    );
    let jupyter = AppServer::start(folder.path(), |port| {
        program(&python, &["-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1", &format!("--port={port}"), &hash])
    })?;
    let hash = format!("require({}).hashSync(process.env.PASSWORD, 8)", json!(modules.join("bcryptjs")));
    let users = format!("{{type: 'credentials', users: [{{username: 'ann', password: {hash}, permissions: '*'}}]}}");
    let settings = "uiHost: '127.0.0.1', telemetry: {enabled: false}, editorTheme: {tours: false}, externalModules: {palette: {allowInstall: false}}";
    std::fs::write(folder.path().join("settings.js"), format!("module.exports = {{{settings}, adminAuth: {users}}}"))?;
    let red = modules.join("node-red/red.js");
    let node_red = AppServer::start(folder.path(), |port| {
        program(Path::new("node"), &[&red.to_string_lossy(), "--userDir", ".", "--port", &port.to_string()])
    })?;

    let apps = [
        App {
            name: "django-otp",
            port: django.port,
            sign_in: "/admin/",
            inside: "/admin/",
            shows: "Website-Verwaltung",
            seed: SEED,
        },
        App {
            name: "allauth",
            port: django.port,
            sign_in: "/accounts/login/",
            inside: "/accounts/email/",
            shows: "E-Mail-Adresse hinzufügen",
            seed: SEED,
        },
        App {
            name: "jupyter",
            port: jupyter.port,
            sign_in: "/login",
            inside: "/api/status",
            shows: "last_activity",
            seed: "",
        },
        App { name: "node-red", port: node_red.port, sign_in: "/", inside: "/", shows: "Flow 1", seed: "" },
    ];
    let mut failed = false;
    for app in apps {
        let outcome = app.check(&webrain);
        failed |= outcome.is_err();
        eprintln!("{:12} {}", app.name, outcome.unwrap_or_else(|error| format!("FAILED: {error}")));
    }
    if failed { Err("a sign-in failed".into()) } else { Ok(()) }
}

struct App {
    name: &'static str,
    port: u16,
    sign_in: &'static str,
    /// A page that shows `shows` only to someone who is signed in.
    inside: &'static str,
    shows: &'static str,
    seed: &'static str,
}

impl App {
    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    fn check(&self, program: &Path) -> Result<String> {
        let home = Home::with_binary(program);
        let set = format!("vault set {} main --url {} --username ann", self.name, self.url(self.sign_in));
        block_on(home.run_with_input(&set, format!("{PASSWORD}\n{}", self.seed))).ok();
        let (account, profile) = (json!({"service": self.name, "profile": "main"}), format!("{}:main", self.name));
        let launch = json!({"service": self.name, "profile": "main", "headless": true});

        let first = Server::start(&home, "");
        first.call("launch", launch.clone())?;
        if first
            .call("navigate", json!({"url": self.url(self.inside), "session_id": profile}))
            .is_ok_and(|view| view.contains(self.shows))
        {
            return Err("the page is open to everyone".into());
        }
        let started = Instant::now();
        let answer = first.json("login", account.clone())?;
        let took = started.elapsed().as_secs_f64();
        if answer["logged_in"] != true {
            return Err(answer.to_string().into());
        }
        first.call("save_state", account.clone())?;
        drop(first);

        let second = Server::start(&home, "");
        second.call("restore_state", account)?;
        second.call("launch", launch)?;
        for session in ["", &profile] {
            second.call("navigate", json!({"url": self.url(self.inside), "session_id": session}))?;
            second.call("wait", json!({"text": self.shows, "session_id": session}))?;
        }
        Ok(format!("signed in with one call in {took:.1} s; the profile and the saved state survive a restart"))
    }
}
