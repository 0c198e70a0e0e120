//! `console` and `network`: what a page has logged and requested.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use webrain_browser::{Request, Tab};

use super::LONG;
use crate::reply::paging::shorten;
use crate::tools::browse::given;
use crate::{Call, Effect, Error, Reply, Result, Shared, Tool};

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
    const NAME: &str = "console";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = LONG;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (messages, dropped) = call.tab().await?.console();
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
    const NAME: &str = "network";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = LONG;

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab().await?;
        let (requests, dropped) = tab.requests();
        let Some(id) = self.id else {
            return listing("requests", requests.iter().map(summary).collect(), dropped, &self.filter);
        };
        let request = requests.iter().find(|request| request.id == id);
        details(
            &tab,
            request.ok_or_else(|| Error::new(format!("there is no request {id}")).next("list them without id"))?,
        )
        .await
    }
}

fn summary(request: &Request) -> Value {
    let Request { id, method, url, kind, status, failure, took, bytes, .. } = request;
    let mut entry = json!({"id": id, "method": method, "url": shorten(url, 300), "type": kind, "status": status});
    match (failure, took) {
        (Some(failure), _) => entry["error"] = failure.as_str().into(),
        (None, Some(took)) => (entry["ms"], entry["bytes"]) = (json!(took.as_millis() as u64), json!(bytes)),
        (None, None) => entry["pending"] = true.into(),
    }
    entry
}

async fn details(tab: &Tab, request: &Request) -> Result<Reply> {
    let headers =
        |pairs: &[(String, String)]| pairs.iter().map(|(name, value)| (name.clone(), json!(value))).collect::<Value>();
    let mut entry = summary(request);
    entry["url"] = request.url.as_str().into();
    entry["request_headers"] = headers(&request.request_headers);
    entry["request_body"] = json!(request.request_body);
    entry["response_headers"] = headers(&request.response_headers);
    let (body, note) = match tab.response_body(request).await.map(String::from_utf8) {
        Ok(Ok(text)) => (Some(text), None),
        Ok(Err(binary)) => {
            (None, Some(format!("the body is {} bytes of {}: use download", binary.as_bytes().len(), request.mime)))
        }
        Err(_) => (None, Some("the browser holds no body for it".into())),
    };
    entry["body"] = json!(body);
    Ok(note.into_iter().fold(Reply::data(entry)?.with_rows("body"), Reply::with_note))
}
