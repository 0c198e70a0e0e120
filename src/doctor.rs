//! `webrain doctor`: tries each part of the install for real, and gives a remedy for each fault.

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use axum::response::Html;
use serde::Serialize;
use url::Url;
use webrain_browser::{ContextOptions, Engine, Machine, Visit};
use webrain_documents::{HOW_TO_GET_TESSERACT, TESSERACT};
use webrain_net::{Client, Method, Options, Request, parse_headers};
use webrain_policy::Source;

use crate::mcp::http;
use crate::session::{Setup, program, start_browser};
use crate::settings::Settings;
use crate::{Context, Error, Result};

/// Its text is only there if its script has run.
const PAGE: &str = "<p id=p></p><script>document.getElementById('p').textContent='six times seven is '+6*7</script>";
const TRIAL_LIMIT: Duration = Duration::from_secs(45);

/// What `doctor` found.
#[derive(Serialize)]
pub struct Findings {
    /// Whether the main job works: opening a page in the engine that the settings choose.
    pub works: bool,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    /// `ok`, `absent` for an optional part that is not there, or `fault`.
    state: &'static str,
    detail: String,
}

impl Check {
    fn of(name: &'static str, outcome: Result<String>) -> Self {
        match outcome {
            Ok(detail) => Self { name, state: "ok", detail },
            Err(fault) => Self { name, state: "fault", detail: fault.to_string() },
        }
    }

    fn absent(name: &'static str, detail: impl fmt::Display) -> Self {
        Self { name, state: "absent", detail: detail.to_string() }
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Check { name, state, detail } in &self.checks {
            writeln!(out, "{state:7}{name:16}{}", detail.replace('\n', "; "))?;
        }
        out.write_str(if self.works { "webrain can open pages." } else { "webrain cannot open pages." })
    }
}

/// Runs every check.
pub async fn examine(settings: &Settings) -> Result<Findings> {
    let chosen = Setup::of(settings)?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.during("cannot listen on loopback")?;
    let page: Url = format!("http://{}/", listener.local_addr()?).parse()?;
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(Html(PAGE))).into_future());

    let mut checks = Vec::new();
    let main = if chosen.cdp_url.is_some() { "CDP_URL" } else { chosen.engine.unwrap_or_default().name() };
    for engine in Engine::ALL {
        let setup = Setup { engine: Some(engine), headed: chosen.headed && engine.name() == main, ..Setup::default() };
        checks.push(match program(engine, settings) {
            None if engine.name() != main => Check::absent(engine.name(), Machine::this_one().not_found(engine)),
            None => Check::of(main, Err(Machine::this_one().not_found(engine).into())),
            Some(program) => Check::of(engine.name(), try_engine(&setup, &program, &page, settings).await),
        });
    }
    if chosen.cdp_url.is_some() {
        // That browser may be on another machine, which cannot reach our page.
        let (setup, page) = (Setup { cdp_url: chosen.cdp_url, ..Setup::default() }, format!("data:text/html,{PAGE}"));
        checks.push(Check::of("CDP_URL", load(&setup, &page.parse()?, settings).await));
    }
    checks.push(match std::fs::read_to_string(http::address_file(settings)) {
        Ok(url) => Check::of("HTTP server", try_server(&url, settings).await),
        Err(_) => Check::absent("HTTP server", "none is running; `webrain mcp --http 8931` starts one"),
    });
    let vault = crate::secrets::vault(settings);
    checks.push(match tokio::task::spawn_blocking(move || vault.verify()).await?.transpose() {
        Some(key) => Check::of("vault", key.map(|place| format!("opens with {place}")).map_err(Error::from)),
        None => Check::absent("vault", "none yet; `webrain vault set` makes one"),
    });
    checks.push(Check::of("output folder", writable(&settings.folders.output).or_try("set WEBRAIN_OUTPUT_DIR")));
    checks.push(match crate::ytdlp::program() {
        Ok(program) => Check::of("yt-dlp", version(&program).await),
        Err(missing) => Check::absent("yt-dlp", missing),
    });
    checks.push(match which::which(TESSERACT) {
        Ok(program) => Check::of("Tesseract", try_tesseract(&program, settings).await),
        Err(_) => Check::absent("Tesseract", format!("scans cannot be read; {HOW_TO_GET_TESSERACT}")),
    });
    for check in &mut checks {
        check.detail = crate::invocation::fit_commands(&check.detail);
        webrain_redact::global().in_place(&mut check.detail);
    }
    Ok(Findings { works: checks.iter().any(|check| check.name == main && check.state == "ok"), checks })
}

async fn try_engine(setup: &Setup, program: &Path, page: &Url, settings: &Settings) -> Result<String> {
    let fault = match load(setup, page, settings).await {
        Ok(loaded) => return Ok(format!("{} {loaded}", program.display())),
        Err(fault) => fault,
    };
    let missing = missing_libraries(program).await;
    if !missing.is_empty() {
        return Err(Error::new(format!("{} lacks the libraries {}", program.display(), missing.join(", ")))
            .next("install the packages that hold them, or the system's own chromium package"));
    }
    // The error of a browser that never started has its remedy already.
    let cause = fault.to_string();
    match Machine::this_one().remedy(program, &cause) {
        Some(remedy) if !cause.contains("did not start") => Err(fault.next(remedy)),
        _ => Err(fault),
    }
}

async fn load(setup: &Setup, page: &Url, settings: &Settings) -> Result<String> {
    let started = Instant::now();
    let browser = start_browser(setup, settings).await?;
    let shown = tokio::time::timeout(TRIAL_LIMIT, async {
        let tab = browser.new_context(ContextOptions::default()).await?.tab().await?;
        tab.navigate(&Visit::to(page.clone())).await?;
        Ok::<_, Error>(tab.view().await?.shows("six times seven is 42"))
    });
    let (shown, took) = (shown.await, started.elapsed());
    browser.close().await;
    if !shown.unwrap_or(Ok(false))? {
        return Err(
            Error::new("it started, but did not show the test page").next("run `webrain install` for a fresh one")
        );
    }
    Ok(format!("ran a page's script after {} ms", took.as_millis()))
}

/// The loader names only the first library that it misses.
async fn missing_libraries(program: &Path) -> Vec<String> {
    let listing = tokio::process::Command::new("ldd").arg(program).output().await.map(|output| output.stdout);
    let listing = String::from_utf8_lossy(listing.as_deref().unwrap_or_default()).into_owned();
    listing.lines().filter_map(|line| line.trim().strip_suffix(" => not found")).map(str::to_owned).collect()
}

async fn try_server(url: &str, settings: &Settings) -> Result<String> {
    let headers = parse_headers(&[format!("Authorization: Bearer {}", http::token(settings)?)])?;
    let mut request = Request::get(url.parse()?, Source::Caller);
    // Only a request that has passed the token's check is told that its method is wrong.
    (request.method, request.headers, request.timeout) = (Method::PUT, headers, Some(Duration::from_secs(5)));
    let response = Client::new(Options::default())?.send(request).await;
    match response.during("it has ended without saying so").or_try("start it again with `webrain mcp --http`")?.status {
        405 => Ok(format!("{url} answers, and accepts the token")),
        401 => Err(Error::new(format!("{url} refuses the token")).next("set WEBRAIN_TOKEN as the server has it")),
        status => Err(Error::new(format!("{url} answers {status}, so it is not webrain")).next("start webrain again")),
    }
}

fn writable(folder: &Path) -> Result<String> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    tempfile::tempfile_in(existing).during(format!("cannot write in {}", existing.display()))?;
    Ok(folder.display().to_string())
}

async fn try_tesseract(program: &Path, settings: &Settings) -> Result<String> {
    let (installed, wanted) =
        (output_of(program, "--list-langs").await?, settings.ocr_languages.as_deref().unwrap_or("eng"));
    match wanted.split('+').find(|language| !installed.lines().any(|line| line == *language)) {
        Some(missing) => Err(Error::new(format!("{} lacks the language {missing}", program.display()))
            .next(format!("install it, as with apt install tesseract-ocr-{missing}, or set WEBRAIN_OCR_LANGUAGES"))),
        None => Ok(format!("{} reads {wanted}", program.display())),
    }
}

async fn version(program: &Path) -> Result<String> {
    Ok(format!("{} {}", program.display(), output_of(program, "--version").await?))
}

async fn output_of(program: &Path, flag: &str) -> Result<String> {
    let output = tokio::process::Command::new(program).arg(flag).output().await.or_try("install it again")?;
    if !output.status.success() {
        return Err(Error::new(format!("{} ended with {}", program.display(), output.status)).next("install it again"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
