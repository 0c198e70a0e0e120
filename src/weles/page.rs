//! The Weles tools that work on a page.

use std::path::PathBuf;

use base64::Engine;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use webrain_browser::{Capture, Emulation, Error as BrowserError, History, Tab};

use super::network::{self, Cleared, HttpRequest, Route};
use super::waiting::{A_DAY, Action, Page};
use crate::arguments::{Arguments, decode};
use crate::output::Output;
use crate::{Call, Error, Result};

/// Whether the element `el` is visible, as Playwright judges it.
const IS_VISIBLE: &str = "(el.checkVisibility({ visibilityProperty: true }) && el.getBoundingClientRect().width > 0 \
    && el.getBoundingClientRect().height > 0)";

/// An open page.
pub struct OpenPage {
    pub tab: Tab,
    pub cleared: Cleared,
}

/// The arguments of all but the tools for requests.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageArguments {
    url: Option<String>,
    selector: Option<String>,
    value: Option<String>,
    expression: Option<String>,
    timeout: Option<f64>,
    await_response: Option<String>,
    state: Option<String>,
    key: Option<String>,
    checked: Option<bool>,
    #[serde(default)]
    attributes: Vec<String>,
    files: Option<Vec<PathBuf>>,
    width: Option<u32>,
    height: Option<u32>,
    pattern: Option<String>,
    #[serde(default)]
    clear: bool,
    path: Option<PathBuf>,
    #[serde(default)]
    full_page: bool,
    r#type: Option<String>,
    quality: Option<u8>,
}

fn required<'a, T>(name: &str, value: &'a Option<T>) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| Error::usage(format!("{name} is required")))
}

/// Runs a tool in the session of the page's browser, and gives the text of its reply.
pub async fn call(
    call: &Call,
    OpenPage { tab, cleared }: &OpenPage,
    name: &str,
    arguments: Arguments,
) -> Result<String> {
    let given: PageArguments = decode(arguments.clone())?;
    let selector = || required("selector", &given.selector);
    let page = Page::new(tab, given.timeout);
    page.dismiss_dialogs().await;
    let mut reply = match name.trim_start_matches("weles_page_") {
        "goto" => goto(call, &page, required("url", &given.url)?).await?,
        "reload" => reload(&page, given.await_response.as_deref()).await?,
        "text" => {
            let text = page.with_element(given.selector.as_deref().unwrap_or("body"), "el.innerText ?? el.textContent");
            return Ok(webrain_redact::global().text(text.await?.as_str().unwrap_or_default()).into_owned());
        }
        "query" => query(&page, selector()?, &given.attributes).await?,
        "wait" => wait(&page, selector()?, given.state.as_deref().unwrap_or("visible")).await?,
        "wait_for" => wait_for(&page, required("expression", &given.expression)?).await?,
        "click" => {
            page.act(selector()?, Action::Click).await?;
            json!({"clicked": given.selector})
        }
        "fill" => {
            page.act(selector()?, Action::Fill(required("value", &given.value)?)).await?;
            json!({"filled": given.selector})
        }
        "check" => {
            let checked = given.checked.unwrap_or(true);
            page.act(selector()?, Action::Check(checked)).await?;
            json!({"selector": given.selector, "checked": checked})
        }
        "press" => {
            let key = required("key", &given.key)?;
            page.with_element(selector()?, "el.focus()").await?;
            tab.press("", Some(key), 1).await?;
            json!({"pressed": key, "selector": given.selector})
        }
        "upload" => upload(call, &page, selector()?, required("files", &given.files)?).await?,
        "viewport" => {
            let (width, height) = (*required("width", &given.width)?, *required("height", &given.height)?);
            tab.emulate(&Emulation { width: Some(width), height: Some(height), ..Emulation::default() }).await?;
            json!({"width": width, "height": height})
        }
        "route" => decode::<Route>(arguments)?.add_to(tab).await?,
        "unroute" => {
            tab.unroute(required("pattern", &given.pattern)?).await;
            json!({"unrouted": given.pattern})
        }
        "request" => decode::<HttpRequest>(arguments)?.send(call).await?,
        "events" => network::events(tab, cleared, given.clear).await,
        "screenshot" => return Ok(screenshot(call, tab, given).await?.to_string()),
        _ => tab.eval(required("expression", &given.expression)?, None, A_DAY).await?,
    };
    webrain_redact::global().json(&mut reply);
    Ok(reply.to_string())
}

/// It waits until the page has settled, which is at least what any `waitUntil` asks.
async fn goto(call: &Call, page: &Page<'_>, address: &str) -> Result<Value> {
    let visit = call.caller().visit(address)?;
    timeout(page.limit, page.tab.navigate(&visit)).await.map_err(|_| page.timed_out(address))??;
    page.dismiss_dialogs().await;
    let view = page.tab.view().await?;
    Ok(json!({"url": view.url, "status": view.status, "title": view.title}))
}

/// With `awaited`, it also waits for a successful response whose address holds that text.
async fn reload(page: &Page<'_>, awaited: Option<&str>) -> Result<Value> {
    let last_before = page.tab.requests().0.last().map_or(0, |request| request.id);
    timeout(page.limit, page.tab.go(History::Reload)).await.map_err(|_| page.timed_out("the page"))??;
    page.dismiss_dialogs().await;
    let view = page.tab.view().await?;
    let Some(awaited) = awaited else { return Ok(json!({"url": view.url, "status": view.status})) };
    loop {
        let mut new = page.tab.requests().0.into_iter().filter(|request| request.id > last_before);
        if let Some(found) = new.find(|it| it.url.contains(awaited) && matches!(it.status, Some(200..300))) {
            return Ok(json!({"url": view.url, "awaited": {"url": found.url, "status": found.status}}));
        }
        page.pause(format!("a response from {awaited}")).await?;
    }
}

async fn query(page: &Page<'_>, selector: &str, attributes: &[String]) -> Result<Value> {
    let state = format!(
        "all.slice(0, 1).map((el) => ({{
            count: all.length,
            visible: {IS_VISIBLE},
            enabled: !el.matches(':disabled') && !el.closest('[aria-disabled=true]'),
            text: el.innerText ?? el.textContent,
            attributes: Object.fromEntries({}.map((name) => [name, el.getAttribute(name)])),
            ...(el.matches('input:is([type=checkbox], [type=radio])') && {{ checked: el.checked }}),
            ...(el.matches('input, textarea, select') && {{ value: el.value }}),
        }}))[0] ?? {{ count: 0, visible: false, enabled: false, attributes: {{}} }}",
        json!(attributes)
    );
    Ok(page.with_matches(selector, &state).await?.ok_or(BrowserError::Navigated)?)
}

async fn wait(page: &Page<'_>, selector: &str, state: &str) -> Result<Value> {
    let is_visible = format!("all.slice(0, 1).some((el) => {IS_VISIBLE})");
    let (test, wanted) = match state {
        "attached" | "detached" => ("all.length > 0", state == "attached"),
        "visible" | "hidden" => (is_visible.as_str(), state == "visible"),
        _ => return Err(Error::usage(format!("state is attached, detached, visible or hidden, not {state:?}"))),
    };
    while page.with_matches(selector, test).await? != Some(wanted.into()) {
        page.pause(format!("the selector {} to be {state}", json!(selector))).await?;
    }
    Ok(json!({"selector": selector, "state": state}))
}

async fn wait_for(page: &Page<'_>, expression: &str) -> Result<Value> {
    let falsy = [Value::Null, json!(false), json!(0), json!("")];
    loop {
        match page.tab.eval(expression, None, page.limit).await {
            Ok(value) if !falsy.contains(&value) => return Ok(value),
            Ok(_) | Err(BrowserError::Navigated) => page.pause("the expression").await?,
            Err(error) => return Err(error.into()),
        }
    }
}

async fn upload(call: &Call, page: &Page<'_>, selector: &str, files: &[PathBuf]) -> Result<Value> {
    let paths = files.iter().map(|file| call.files().read(file)).collect::<Result<Vec<_>, _>>()?;
    if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
        return Err(Error::usage(format!("{} is a folder; name its files", folder.display())));
    }
    page.tab.upload(&page.target(selector).await?, &paths).await?;
    Ok(json!({"selector": selector, "files": paths.len()}))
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
