//! `console` and `network`: what a page has logged and requested.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use webrain_browser::{Request, Tab};

use crate::arguments::given;
use crate::text::shorten;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

/// The entries that hold the filter's words, as a list that says how many older ones are gone.
fn listing(member: &'static str, entries: Vec<Value>, dropped: usize, filter: &Option<String>) -> Result<Reply> {
    let filter = given(filter).unwrap_or_default().to_lowercase();
    let holds = |entry: &Value| {
        let values = entry.as_object().into_iter().flat_map(Map::values);
        values
            .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_lowercase))
            .any(|text| text.contains(&filter))
    };
    let entries: Vec<_> = entries.into_iter().filter(holds).collect();
    let reply = Reply::data(json!({"count": entries.len(), member: entries}))?.with_rows(member);
    Ok(if dropped > 0 { reply.with_note(format!("{dropped} earlier {member} are no longer kept")) } else { reply })
}

/// The console's messages and uncaught exceptions since the page began.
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
        let (messages, dropped) = call.tab()?.console();
        listing("messages", messages.iter().map(|message| json!(message)).collect(), dropped, &self.filter)
    }
}

/// The requests since the page began, or one's headers and body.
///
/// Cookies, credentials and password fields are masked.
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
        let (requests, dropped) = tab.requests();
        let Some(id) = self.id else {
            return listing(
                "requests",
                requests.iter().map(|request| json!(RequestRow::of(request))).collect(),
                dropped,
                &self.filter,
            );
        };
        match requests.iter().find(|request| request.id == id) {
            Some(request) => details(&tab, request).await,
            None => Err(Error::new(format!("there is no request {id}")).next("list them without id")),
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
        Self { id: request.id, method: &request.method, url, r#type: &request.kind, status: request.status, ending }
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
