//! The steps that wait on the page. Neither layer reports events, so they ask until the page has what they need.

use std::time::Duration;

use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::config::{Selectors, address};
use super::{Failure, Secret};
use crate::{Error, Page, selector_function};

const PROBE_SCRIPT: &str = include_str!("../../page/probe.js");
const FIELD_WAIT: Duration = Duration::from_secs(10);
const SIGN_IN_WAIT: Duration = Duration::from_secs(15);
/// A navigation fails the evaluation that it interrupts; this many failures in a row are the expression's own.
const MAX_FAILURES: u32 = 6;

/// What the page shows at one moment.
#[derive(Deserialize)]
struct Probe {
    href: String,
    origin: String,
    /// For each selector, whether it matches something visible; `None` if only the server can tell.
    visible: Vec<Option<bool>>,
}

/// Asks a page again and again, less often as time passes.
struct Poll<'a> {
    page: &'a Page<'a>,
    pause: Duration,
    started: Instant,
}

impl<'a> Poll<'a> {
    fn new(page: &'a Page<'a>) -> Self {
        Self { page, pause: Duration::ZERO, started: Instant::now() }
    }

    async fn value(&mut self, expression: &str, deadline: Duration) -> Result<serde_json::Value, Error> {
        let mut failures = 0;
        loop {
            sleep(self.pause).await;
            self.pause = (self.pause * 2).clamp(Duration::from_millis(25), Duration::from_millis(500));
            match self.page.evaluate_within(expression, deadline).await {
                Err(Error::ToolFailed { .. } | Error::Answered { .. }) if failures < MAX_FAILURES => failures += 1,
                done => return done,
            }
        }
    }

    /// With a `mark`, the probed document's root element is given it.
    async fn probe(&mut self, selectors: &[&str], mark: Option<&str>) -> Result<Probe, Failure> {
        let (probe, select) = (crate::as_expression(PROBE_SCRIPT), selector_function());
        let expression = format!("({probe})({select}, {}, {})", json!(selectors), json!(mark));
        let value = self.value(&expression, Duration::ZERO).await?;
        Probe::deserialize(value).map_err(|_| "the server's evaluate did not give the expression's value".into())
    }

    /// Waits for a page that renders late. What stays missing is left for the server to report.
    async fn field(mut self, selector: &str, mark: Option<&str>) -> Result<Probe, Failure> {
        loop {
            let probe = self.probe(&[selector], mark).await?;
            if probe.visible != [Some(false)] || self.started.elapsed() > FIELD_WAIT {
                return Ok(probe);
            }
        }
    }
}

pub async fn fill_credential(page: &Page<'_>, selector: &str, secret: &Secret) -> Result<(), Failure> {
    let Some(allowed) = &secret.origins else {
        Poll::new(page).field(selector, None).await?;
        return Ok(page.fill(selector, secret.value.expose_secret()).await?);
    };
    if ["enter-frame", "aria-ref"].iter().any(|engine| selector.contains(engine)) {
        return Err("a vault credential is not filled into a frame, whose origin cannot be checked from here".into());
    }
    // The page may move on between the check and the fill, so the fill names the very document that was checked.
    let mark = format!("{:032x}", rand::random::<u128>());
    let Probe { origin, .. } = Poll::new(page).field(selector, Some(&mark)).await?;
    if !secret.may_go_to(&origin) {
        let allowed = allowed.join(", ");
        let advice = "nothing was filled; if that origin is right, add it with webrain vault set --origin";
        return Err(format!("the page is at {origin}, and the vault entry allows only {allowed}: {advice}").into());
    }
    Ok(page.fill(&format!("[data-webrain-checked=\"{mark}\"] >> {selector}"), secret.value.expose_secret()).await?)
}

pub async fn sign_in(page: &Page<'_>, selectors: &Selectors) -> Result<(), Failure> {
    let watched: Vec<_> =
        [&selectors.login_password].into_iter().chain(&selectors.signed_in).map(String::as_str).collect();
    let before = Poll::new(page).probe(&watched, None).await?;
    page.click(&selectors.login_submit).await?;
    let mut poll = Poll::new(page);
    loop {
        let now = poll.probe(&watched, None).await?;
        let (moved, field) = (now.href != before.href, now.visible.first().copied().flatten());
        let late = poll.started.elapsed() > SIGN_IN_WAIT;
        let done = match now.visible.get(1).copied().flatten() {
            Some(true) => true,
            // A form often gives way to a spinner before the sign-in takes effect, which is what `signedIn` is for.
            Some(false) => late && field == Some(false),
            None => moved || field == Some(false),
        };
        if done {
            return Ok(());
        }
        if late {
            let waited = SIGN_IN_WAIT.as_secs();
            let seen = format!("the sign-in form at {} is still there after {waited} s", now.href);
            return Err(format!("{seen}; check the credentials and selectors.loginSubmit").into());
        }
    }
}

pub async fn fill_prompt(page: &Page<'_>, selectors: &Selectors, prompt: &str) -> Result<(), Failure> {
    if Poll::new(page).field(&selectors.prompt_input, None).await?.visible == [Some(false)] {
        let now = Poll::new(page).probe(&[&selectors.login_password], None).await?;
        let (field, signed_out) = (&selectors.prompt_input, now.visible == [Some(true)]);
        let advice =
            if signed_out { "it asks to sign in, so check the credentials" } else { "check selectors.promptInput" };
        return Err(format!("{} shows nothing that matches {field}; {advice}", now.href).into());
    }
    Ok(page.fill(&selectors.prompt_input, prompt).await?)
}

pub async fn artifact(page: &Page<'_>, expression: &str, limit: Duration) -> Result<Url, Failure> {
    let mut last = "no answer".to_owned();
    let waiting = async {
        let mut poll = Poll::new(page);
        loop {
            let value = poll.value(expression, limit).await?;
            if let Some(url) = address(&value) {
                return Ok::<_, Error>(url);
            }
            last = page.quote(&value);
        }
    };
    match timeout(limit, waiting).await {
        Ok(found) => Ok(found?),
        Err(_) => {
            let waited = limit.as_millis();
            Err(format!("the expression gave no http address within {waited} ms (its last value: {last})").into())
        }
    }
}
