//! Facts about a tab other than its view: HTML, console and requests.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::FutureExt;
use serde_json::json;
use webrain_policy::Zone;

use crate::handle::tab::PROBE_TIMEOUT;
use crate::script;
use crate::target::TargetKind;
use crate::{Error, Message, Overflow, Request, Result, Tab, Target, text};

/// A tab's top document as it is now, for extraction.
#[derive(Clone, Debug)]
pub struct Document {
    /// Its address.
    pub url: String,
    /// Its HTTP status, if it came over HTTP.
    pub status: Option<u16>,
    /// Its response headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// Where it came from.
    pub zone: Zone,
    /// Its markup, with shadow content in place, live values in attributes, and `hidden` on what is not drawn.
    pub html: String,
}

impl Document {
    pub(crate) fn of(top: crate::page::frame::Frame, html: String) -> Self {
        let (status, headers) = top.response.map(|response| (response.status, response.headers)).unzip();
        Self { url: top.url, status, headers: headers.unwrap_or_default(), zone: top.zone, html }
    }
}

impl Tab {
    /// The response headers of the top document, without reading its markup.
    pub async fn response_headers(&self) -> Result<Vec<(String, String)>> {
        Ok(self.top().await?.response.map(|response| response.headers).unwrap_or_default())
    }

    /// Whether the top document has an element that this CSS selector matches, shown or not.
    pub async fn has_element(&self, selector: &str) -> bool {
        let Ok(world) = self.top_world().await else { return false };
        self.call_script(&world, script::has_element(selector)).await.unwrap_or(false)
    }

    /// The top document.
    pub async fn document(&self) -> Result<Document> {
        let top = self.top().await?;
        let html = if top.is_empty_error_page() { String::new() } else { self.markup(None, true).await? };
        Ok(Document::of(top, html))
    }

    /// The markup of the page or of one element, with shadow content in place and no passwords.
    pub async fn html(&self, target: Option<&Target>) -> Result<String> {
        self.markup(target, false).await
    }

    async fn markup(&self, target: Option<&Target>, mark_hidden: bool) -> Result<String> {
        if let Some(target) = target {
            let node = self.find_target(target, TargetKind::Part).await?.1.node;
            return self.call_script(&*self.world_of(node)?, script::outer_html(Some(node.number), mark_hidden)).await;
        }
        let world = self.top_world().await?;
        self.unless_stopped(world.learn_closed_roots().map(Ok::<_, Error>)).await?;
        self.call_script(&world, script::outer_html(None, mark_hidden)).await
    }

    /// What makes the top document wider than its window.
    pub async fn overflow(&self) -> Result<Overflow> {
        self.call_script(&*self.top_world().await?, script::find_overflow()).await
    }

    /// The console's messages since the last page was left, and how many earlier ones no longer fit.
    pub async fn console(&self) -> (Vec<Message>, usize) {
        // A page that is too busy to have its objects read leaves them one level deep.
        let _ = tokio::time::timeout(PROBE_TIMEOUT, self.page.wait_until(|it| it.console.pending_reads == 0)).await;
        let console = &mut self.page.state().console;
        console.unreported_errors = None;
        let masked =
            |message: &Message| Message { text: self.page.passwords.text(&message.text).into(), ..message.clone() };
        (console.messages.iter().map(masked).collect(), console.dropped)
    }

    /// The requests since the page began, and how many earlier ones no longer fit.
    pub fn requests(&self) -> (Vec<Request>, usize) {
        let network = &self.page.state().network;
        let masked = |request: &Request| {
            let mut request = Request { url: self.page.without_passwords(&request.url), ..request.clone() };
            let headers =
                request.request_headers.iter_mut().chain(&mut request.response_headers).map(|(_, value)| value);
            for value in headers {
                *value = self.page.without_passwords(value);
            }
            if let Some(body) = &mut request.request_body {
                self.page.passwords.in_place(body);
            }
            request
        };
        (network.requests.iter().map(masked).collect(), network.dropped)
    }

    /// The body of a request's response, if the browser still has it.
    pub async fn response_body(&self, request: &Request) -> Result<Vec<u8>> {
        if let Some(refusal) = self.page.state().checks.refusal_of(&request.key) {
            return Err(refusal);
        }
        let body = request.session.call("Network.getResponseBody", json!({ "requestId": request.key }));
        let body = self.unless_stopped(body).await?;
        match body["base64Encoded"].as_bool() {
            Some(true) => STANDARD.decode(text(&body["body"])).map_err(|error| Error::Protocol(error.to_string())),
            _ => Ok(self.page.passwords.text(&text(&body["body"])).into_owned().into_bytes()),
        }
    }
}
