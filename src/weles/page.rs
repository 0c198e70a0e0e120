//! The Weles tools that work on a page, with Playwright's selectors and its habit of waiting for them.

use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};
use webrain_bridge::selector_function;
use webrain_browser::{Capture, Click, Error as BrowserError, Tab, Target};

use crate::arguments::{Arguments, decode};
use crate::output::Output;
use crate::{Call, Error, Result};

const DEFAULT_TIMEOUT_MS: f64 = 30_000.0;
/// What "no limit" comes to.
const A_DAY: Duration = Duration::from_secs(24 * 3600);
const POLL_EVERY: Duration = Duration::from_millis(100);
const MARK: &str = "data-webrain-target";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageArguments {
    url: Option<String>,
    selector: Option<String>,
    value: Option<String>,
    expression: Option<String>,
    timeout: Option<f64>,
    path: Option<PathBuf>,
    #[serde(default)]
    full_page: bool,
    r#type: Option<String>,
    quality: Option<u8>,
}

fn required<'a>(name: &str, value: &'a Option<String>) -> Result<&'a str> {
    value.as_deref().ok_or_else(|| Error::usage(format!("{name} is required")))
}

pub async fn call(call: &Call, tab: &Tab, name: &str, arguments: Arguments) -> Result<String> {
    let given: PageArguments = decode(arguments)?;
    let limit = Duration::try_from_secs_f64(given.timeout.unwrap_or(DEFAULT_TIMEOUT_MS) / 1000.0).ok();
    let page = Page { tab, limit: limit.filter(|limit| !limit.is_zero()).unwrap_or(A_DAY).min(A_DAY) };
    page.dismiss_dialogs().await;
    let mut reply = match name {
        "weles_page_goto" => page.goto(call, required("url", &given.url)?).await?,
        "weles_page_text" => {
            let text =
                page.with_element(given.selector.as_deref().unwrap_or("body"), false, "el.innerText ?? el.textContent");
            return Ok(webrain_redact::global().text(text.await?.as_str().unwrap_or_default()).into_owned());
        }
        "weles_page_click" => {
            let selector = required("selector", &given.selector)?;
            page.act(selector, None).await?;
            json!({"clicked": selector})
        }
        "weles_page_fill" => {
            let selector = required("selector", &given.selector)?;
            page.act(selector, Some(required("value", &given.value)?)).await?;
            json!({"filled": selector})
        }
        "weles_page_screenshot" => return Ok(screenshot(call, tab, given).await?.to_string()),
        _ => tab.eval(required("expression", &given.expression)?, None, A_DAY).await?,
    };
    webrain_redact::global().json(&mut reply);
    Ok(reply.to_string())
}

struct Page<'a> {
    tab: &'a Tab,
    limit: Duration,
}

impl Page<'_> {
    /// The dialect has no tool for dialogs, and Playwright dismisses them.
    async fn dismiss_dialogs(&self) {
        for _ in 0..10 {
            if self.tab.answer_dialog(false, None).await.is_err() {
                break;
            }
        }
    }

    fn timed_out(&self, waiting_for: impl std::fmt::Display) -> Error {
        Error::new(format!("Timeout {}ms exceeded, waiting for {waiting_for}", self.limit.as_millis()))
    }

    /// It waits until the page has settled, which is at least what any `waitUntil` asks.
    async fn goto(&self, call: &Call, address: &str) -> Result<Value> {
        let visit = call.caller().visit(address)?;
        timeout(self.limit, self.tab.navigate(&visit)).await.map_err(|_| self.timed_out(address))??;
        self.dismiss_dialogs().await;
        let view = self.tab.view().await?;
        Ok(json!({"url": view.url, "status": view.status, "title": view.title}))
    }

    /// Waits for the selector's first match, and gives the value of `expression`, which knows it as `el`.
    async fn with_element(&self, selector: &str, visible: bool, expression: &str) -> Result<Value> {
        let wanted = json!(if visible { format!("{selector} >> visible=true") } else { selector.into() });
        let script = format!("(({})({wanted})).slice(0, 1).map((el) => {expression})", selector_function());
        let until = Instant::now() + self.limit;
        loop {
            match self.tab.eval(&script, None, A_DAY).await {
                Ok(Value::Array(mut found)) if !found.is_empty() => return Ok(found.remove(0)),
                Ok(_) | Err(BrowserError::Navigated) if Instant::now() < until => {
                    self.tab.wait_for_change(POLL_EVERY).await
                }
                Ok(_) => return Err(self.timed_out(format!("the selector {}", json!(selector)))),
                Err(BrowserError::Script(cause)) => {
                    return Err(Error::usage(format!("bad selector {}: {cause}", json!(selector))));
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// Clicks, or with a value fills. The element is handed to the browser crate by a mark that only it has.
    async fn act(&self, selector: &str, value: Option<&str>) -> Result<()> {
        use BrowserError::{Covered, Disabled, Gone, Hidden, Missing, Moving, ReadOnly};
        let until = Instant::now() + self.limit;
        loop {
            let mark = format!("{:x}", rand::random::<u64>());
            self.with_element(selector, true, &format!("el.setAttribute('{MARK}', '{mark}')")).await?;
            let target: Target = format!("css=[{MARK}=\"{mark}\"]").parse()?;
            let done = match value {
                Some(value) => self.tab.type_text(&target, value, false, false).await,
                None => self.tab.click(&target, &Click::default()).await,
            };
            match done {
                // None of these has sent any input.
                Err(Covered { .. } | Disabled(_) | Gone | Hidden(_) | Missing { .. } | Moving(_) | ReadOnly(_))
                    if Instant::now() < until => {}
                done => return Ok(done.map(drop)?),
            }
        }
    }
}

async fn screenshot(call: &Call, tab: &Tab, given: PageArguments) -> Result<Value> {
    let output =
        given.path.map(|path| call.files().write(path)).transpose()?.map(|path| Output { path, overwrite: true });
    let extension = output.as_ref().and_then(|output| output.path.extension()?.to_str()).map(str::to_lowercase);
    // The dialect has no `overwrite`, so it replaces only what is named as a picture.
    if output.is_some() && !matches!(extension.as_deref(), Some("png" | "jpg" | "jpeg")) {
        return Err(Error::usage("a screenshot's path must end in .png, .jpg or .jpeg"));
    }
    let png = tab.screenshot(&Capture { full_page: given.full_page, ..Capture::default() }).await?.png;
    let (mime, bytes) = match given.r#type.or(extension).as_deref() {
        None | Some("png") => ("image/png", png),
        Some("jpeg" | "jpg") => {
            let mut jpeg = Vec::new();
            let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(
                &mut jpeg,
                given.quality.unwrap_or(80).clamp(1, 100),
            );
            image::load_from_memory(&png)?.into_rgb8().write_with_encoder(encoder)?;
            ("image/jpeg", jpeg)
        }
        Some(other) => return Err(Error::usage(format!("type is png or jpeg, not {other:?}"))),
    };
    match output {
        Some(output) => output.write(&bytes).map(|()| json!({"path": output.path})),
        None => Ok(json!({"mimeType": mime, "base64": base64::engine::general_purpose::STANDARD.encode(bytes)})),
    }
}
