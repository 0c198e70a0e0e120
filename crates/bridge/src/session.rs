//! One page interface over both layers, and the browser slot that it occupies.

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::{Client, Error, Layer, Options, reply};

/// A server that is stuck must not hold up the program's exit for the usual two minutes.
const CLOSE_DEADLINE: Duration = Duration::from_secs(10);

/// A server and the browser that it holds for us.
///
/// Dropping a session does what [`Session::close`] does, but blocks meanwhile and reports no failure.
pub struct Session {
    client: Client,
    /// The tool and arguments that give the slot back, until they have been sent.
    release: Option<(&'static str, Value)>,
    weles_id: Option<String>,
}

impl Session {
    /// Starts the layer's server and, on Weles, a browser.
    pub async fn open(layer: &Layer, options: Options) -> Result<Self, Error> {
        let (command, args) = layer.command();
        let client = Client::start(command, args, options).await?;
        let Layer::Weles { headless, engine, os, .. } = layer else {
            return Ok(Self { client, release: Some(("browser_close", json!({}))), weles_id: None });
        };
        let mut arguments = Map::new();
        arguments.extend(headless.map(|headless| ("headless".into(), headless.into())));
        arguments.extend(engine.as_deref().map(|engine| ("browser".into(), engine.into())));
        arguments.extend(os.as_deref().map(|os| ("os".into(), os.into())));
        let started = client.call_tool("weles_browser_start", arguments.into(), Duration::ZERO).await?;
        let browser_id = reply::weles_id(&client, &started, "browserId")?;
        let release = Some(("weles_browser_close", json!({"browserId": browser_id})));
        Ok(Self { client, release, weles_id: Some(browser_id) })
    }

    /// A new page on Weles. Playwright's server has one page, its current tab, which every [`Page`] then shares.
    pub async fn page(&self) -> Result<Page<'_>, Error> {
        let Some(browser_id) = &self.weles_id else { return Ok(Page { session: self, weles_id: None }) };
        let opened = self.client.call_tool("weles_page_new", json!({"browserId": browser_id}), Duration::ZERO).await?;
        Ok(Page { session: self, weles_id: Some(reply::weles_id(&self.client, &opened, "pageId")?) })
    }

    /// The client, for tools that pages do not cover.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Closes the browser, then ends the server's process, even if closing failed.
    pub async fn close(mut self) -> Result<(), Error> {
        let closing = tokio::task::spawn_blocking(move || self.release());
        closing.await.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
    }

    fn release(&mut self) -> Result<(), Error> {
        let Some((tool, arguments)) = self.release.take() else { return Ok(()) };
        self.client.call_tool_blocking(tool, arguments, CLOSE_DEADLINE).map(drop)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // The process ends next, which frees the slot if the server would not.
        let _ = self.release();
    }
}

/// A page in a session's browser. Selectors are Playwright's.
pub struct Page<'a> {
    session: &'a Session,
    weles_id: Option<String>,
}

impl Page<'_> {
    /// Loads `url`.
    pub async fn goto(&self, url: &str) -> Result<(), Error> {
        self.act(("weles_page_goto", json!({"url": url})), ("browser_navigate", json!({"url": url}))).await
    }

    /// The page's visible text.
    pub async fn text(&self) -> Result<String, Error> {
        let Some(id) = &self.weles_id else {
            return Ok(self.evaluate("document.body.innerText").await?.as_str().unwrap_or_default().to_owned());
        };
        let client = &self.session.client;
        let result = client.call_tool("weles_page_text", json!({"pageId": id}), Duration::ZERO).await?;
        reply::weles_text(client, &result).map(str::to_owned)
    }

    /// Clicks what `selector` matches.
    pub async fn click(&self, selector: &str) -> Result<(), Error> {
        let playwright = json!({"element": selector, "target": selector});
        self.act(("weles_page_click", json!({"selector": selector})), ("browser_click", playwright)).await
    }

    /// Sets a field. If `value` is a secret, add it to [`Options::redactor`] first: servers quote it in errors.
    pub async fn fill(&self, selector: &str, value: &str) -> Result<(), Error> {
        let weles = json!({"selector": selector, "value": value});
        let playwright = json!({"element": selector, "target": selector, "text": value});
        self.act(("weles_page_fill", weles), ("browser_type", playwright)).await
    }

    /// Has the server write a screenshot to `path`, which must be in a folder that the server allows.
    pub async fn screenshot(&self, path: &Path) -> Result<(), Error> {
        let path = path.to_string_lossy();
        let playwright = json!({"filename": path});
        self.act(("weles_page_screenshot", json!({"path": path})), ("browser_take_screenshot", playwright)).await
    }

    /// The value of a JavaScript expression, after awaiting it. `undefined` is `null`.
    pub async fn evaluate(&self, expression: &str) -> Result<Value, Error> {
        self.evaluate_within(expression, Duration::ZERO).await
    }

    /// Like [`Page::evaluate`], waiting for `deadline` if that is longer than the usual one.
    pub async fn evaluate_within(&self, expression: &str, deadline: Duration) -> Result<Value, Error> {
        let weles = ("weles_page_evaluate", json!({"expression": expression}));
        let playwright = ("browser_evaluate", json!({"function": format!("() => ({expression})")}));
        let result = self.call(weles, playwright, deadline).await?;
        let read = if self.weles_id.is_some() { reply::weles_json } else { reply::playwright_value };
        read(&self.session.client, &result)
    }

    pub(crate) fn quote(&self, value: &Value) -> String {
        self.session.client.quote_json(value)
    }

    async fn act(&self, weles: (&str, Value), playwright: (&str, Value)) -> Result<(), Error> {
        self.call(weles, playwright, Duration::ZERO).await.map(drop)
    }

    async fn call(
        &self,
        mut weles: (&str, Value),
        playwright: (&str, Value),
        deadline: Duration,
    ) -> Result<Value, Error> {
        weles.1["pageId"] = json!(self.weles_id);
        let (tool, arguments) = if self.weles_id.is_some() { weles } else { playwright };
        self.session.client.call_tool(tool, arguments, deadline).await
    }
}
