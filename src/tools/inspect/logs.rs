//! `console` and `network`: what a page has logged and requested.

use std::ops::Not;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use webrain_browser::{Message, Request, Tab};

use crate::arguments::given;
use crate::source_maps::SourceMaps;
use crate::text::shorten;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool, har};

/// Whether one of an entry's values holds the filter's words.
fn passes(entry: &Value, filter: &Option<String>) -> bool {
    let filter = given(filter).unwrap_or_default().to_lowercase();
    entry.as_object().into_iter().flatten().any(|(name, value)| match value {
        Value::String(text) => text.to_lowercase().contains(&filter),
        // A mark such as `mocked` is found by its name.
        Value::Bool(true) => name.contains(&filter),
        other => other.to_string().contains(&filter),
    })
}

fn dropped_note(member: &str, dropped: usize) -> Option<String> {
    (dropped > 0).then(|| format!("{dropped} earlier {member} are no longer kept"))
}

/// A list that says how many older entries are gone.
fn listing(member: &'static str, entries: Vec<Value>, dropped: usize) -> Result<Reply> {
    let reply = Reply::data(json!({"count": entries.len(), member: entries}))?;
    Ok(reply.with_rows(member).with_notes(dropped_note(member, dropped)))
}

/// The console's messages and uncaught exceptions since the page began, and as the last one was left.
///
/// Files and lines are those of the original source, where a script has a source map.
#[derive(Deserialize, JsonSchema)]
pub struct Console {
    /// Only messages that hold these words, or a level such as error.
    filter: Option<String>,
}

impl Tool for Console {
    type Output = Reply;

    const NAME: &str = "console";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab()?;
        let (messages, dropped) = tab.console().await;
        let maps = SourceMaps::load(call, &tab, &messages).await;
        let rows = messages.iter().map(|message| json!(MessageRow::of(message, &maps)));
        let rows = rows.filter(|row| passes(row, &self.filter)).collect();
        Ok(listing("messages", rows, dropped)?.with_notes(maps.notes))
    }
}

#[derive(Serialize)]
struct MessageRow<'a> {
    level: &'a str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    previous_page: bool,
}

impl<'a> MessageRow<'a> {
    fn of(message: &'a Message, maps: &SourceMaps) -> Self {
        let place = message.source.as_ref().map(|place| maps.original(place));
        let source = place.map(|it| format!("{}:{}", shorten(&it.url, LISTED_URL_CHARS), it.line.saturating_add(1)));
        let text = maps.rewrite_stack(&message.text);
        Self { level: &message.level, text, source, previous_page: message.from_previous_page }
    }
}

/// The requests since the page began, or one's headers and body.
///
/// Cookies, credentials and password fields are masked. An `output` that ends in .har gets an HTTP Archive.
#[derive(Deserialize, JsonSchema)]
pub struct Network {
    /// Only requests that hold this in their address, method, type or status.
    filter: Option<String>,
    /// The request to show in full.
    id: Option<u64>,
}

impl Tool for Network {
    type Output = Reply;

    const NAME: &str = "network";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab()?;
        let (mut requests, dropped) = tab.requests();
        match self.id {
            Some(id) => requests.retain(|request| request.id == id),
            None => requests.retain(|request| passes(&json!(RequestRow::of(request)), &self.filter)),
        }
        let wants_archive = call.output()?.is_some_and(|output| har::is_named_by(&output.path));
        match (self.id, requests.first()) {
            (Some(id), None) => Err(Error::new(format!("there is no request {id}")).next("list them without id")),
            _ if wants_archive => {
                let cookies = call.session().await?.context.cookies().await?;
                let reply = Reply::data(har::archive(&tab, &requests, &cookies).await)?;
                Ok(reply
                    .with_note(format!("requests in the archive: {}", requests.len()))
                    .with_notes(dropped_note("requests", dropped)))
            }
            (Some(_), Some(request)) => details(&tab, request).await,
            (None, _) => listing("requests", requests.iter().map(|it| json!(RequestRow::of(it))).collect(), dropped),
        }
    }
}

/// How much of an address a list shows.
const LISTED_URL_CHARS: usize = 300;

#[derive(Serialize)]
struct RequestRow<'a> {
    id: u64,
    method: &'a str,
    url: String,
    r#type: &'a str,
    status: Option<u16>,
    #[serde(skip_serializing_if = "Not::not")]
    mocked: bool,
    #[serde(flatten)]
    ending: RequestEnding<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum RequestEnding<'a> {
    Failed { error: &'a str },
    Finished { ms: u64, bytes: u64 },
    Pending { pending: bool },
}

impl<'a> RequestRow<'a> {
    fn of(request: &'a Request) -> Self {
        let ending = match (&request.failure, request.took) {
            (Some(error), _) => RequestEnding::Failed { error },
            (None, Some(took)) => RequestEnding::Finished { ms: took.as_millis() as u64, bytes: request.bytes },
            (None, None) => RequestEnding::Pending { pending: true },
        };
        let url = shorten(&request.url, LISTED_URL_CHARS).into_owned();
        Self {
            id: request.id,
            method: &request.method,
            url,
            r#type: &request.kind,
            status: request.status,
            mocked: request.mocked,
            ending,
        }
    }
}

#[derive(Serialize)]
struct RequestDetails<'a> {
    #[serde(flatten)]
    row: RequestRow<'a>,
    request_headers: Map<String, Value>,
    request_body: Option<&'a str>,
    response_headers: Map<String, Value>,
    body: Option<String>,
}

async fn details(tab: &Tab, request: &Request) -> Result<Reply> {
    let headers = |pairs: &[(String, String)]| pairs.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let (body, note) = match tab.response_body(request).await.map(String::from_utf8) {
        Ok(Ok(text)) => (Some(text), None),
        Ok(Err(binary)) => {
            (None, Some(format!("the body is {} bytes of {}: use `download`", binary.as_bytes().len(), request.mime)))
        }
        Err(_) => (None, Some("the browser holds no body for it".into())),
    };
    let details = RequestDetails {
        row: RequestRow { url: request.url.clone(), ..RequestRow::of(request) },
        request_headers: headers(&request.request_headers),
        request_body: request.request_body.as_deref(),
        response_headers: headers(&request.response_headers),
        body,
    };
    Ok(Reply::data(details)?.with_rows("body").with_notes(note))
}
