//! A page with Playwright's selectors, and its habit of waiting for them.

use std::fmt::Display;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;
use webrain_bridge::selector_function;
use webrain_browser::{ActionResult, Error as BrowserError, Tab, Target};

use crate::{Error, Result};

const DEFAULT_TIMEOUT_MS: f64 = 30_000.0;
/// What "no limit" comes to.
pub const A_DAY: Duration = Duration::from_secs(24 * 3600);
const POLL_EVERY: Duration = Duration::from_millis(100);
const MARK: &str = "data-webrain-target";

/// A tab, for the length of one call.
pub struct Page<'a> {
    pub tab: &'a Tab,
    pub limit: Duration,
    deadline: Instant,
}

/// What is done to an element.
pub enum Action<'a> {
    Click,
    Fill(&'a str),
    Check(bool),
}

impl<'a> Page<'a> {
    /// A `timeout_ms` of 0 means no limit.
    pub fn new(tab: &'a Tab, timeout_ms: Option<f64>) -> Self {
        let limit = Duration::try_from_secs_f64(timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS) / 1000.0).ok();
        let limit = limit.filter(|limit| !limit.is_zero()).unwrap_or(A_DAY).min(A_DAY);
        Self { tab, limit, deadline: Instant::now() + limit }
    }

    /// The dialect has no tool for dialogs, and Playwright dismisses them.
    pub async fn dismiss_dialogs(&self) {
        for _ in 0..10 {
            if self.tab.answer_dialog(false, None).await.is_err() {
                break;
            }
        }
    }

    pub fn timed_out(&self, waiting_for: impl Display) -> Error {
        Error::new(format!("Timeout {}ms exceeded, waiting for {waiting_for}", self.limit.as_millis()))
    }

    /// Waits until the page may have changed. Fails if the time is up.
    pub async fn pause(&self, waiting_for: impl Display) -> Result<()> {
        if Instant::now() >= self.deadline {
            return Err(self.timed_out(waiting_for));
        }
        self.tab.wait_for_change(POLL_EVERY).await;
        Ok(())
    }

    /// The value of `expression`, which knows the selector's matches as `all`. `None` if the page was replaced.
    pub async fn with_matches(&self, selector: &str, expression: &str) -> Result<Option<Value>> {
        let script = format!("((all) => {expression})(({})({}))", selector_function(), json!(selector));
        match self.tab.eval(&script, None, A_DAY).await {
            Ok(value) => Ok(Some(value)),
            Err(BrowserError::Navigated) => Ok(None),
            Err(BrowserError::Script(cause)) => Err(Error::usage(format!("bad selector {}: {cause}", json!(selector)))),
            Err(error) => Err(error.into()),
        }
    }

    /// Waits for the selector's first match, and gives the value of `expression`, which knows it as `el`.
    pub async fn with_element(&self, selector: &str, expression: &str) -> Result<Value> {
        let of_first = format!("all.slice(0, 1).map((el) => {expression})");
        loop {
            if let Some(Value::Array(mut found)) = self.with_matches(selector, &of_first).await?
                && !found.is_empty()
            {
                return Ok(found.remove(0));
            }
            self.pause(format!("the selector {}", json!(selector))).await?;
        }
    }

    /// Waits for the selector's first match, and hands it to the browser crate by a mark that only it has.
    pub async fn target(&self, selector: &str) -> Result<Target> {
        let mark = format!("{:x}", rand::random::<u64>());
        self.with_element(selector, &format!("el.setAttribute('{MARK}', '{mark}')")).await?;
        Ok(format!("css=[{MARK}=\"{mark}\"]").parse()?)
    }

    /// Acts on the selector's first visible match, once that can be done.
    pub async fn act(&self, selector: &str, action: Action<'_>) -> Result<ActionResult> {
        use BrowserError::{Covered, Disabled, Gone, Hidden, Missing, Moving, ReadOnly};
        loop {
            let target = self.target(&format!("{selector} >> visible=true")).await?;
            let done = match action {
                Action::Click => self.tab.click(&target, &Default::default()).await,
                Action::Fill(value) => self.tab.type_text(&target, value, false, false).await,
                Action::Check(checked) => self.tab.check(&target, checked).await,
            };
            match done {
                // None of these has sent any input.
                Err(Covered { .. } | Disabled(_) | Gone | Hidden(_) | Missing { .. } | Moving(_) | ReadOnly(_))
                    if Instant::now() < self.deadline => {}
                done => return Ok(done?),
            }
        }
    }
}
