//! Whether an address is alive, and if not, why.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use webrain_load::{Challenge, Page};
use webrain_net::{Client, Request, describe_status, without_password};
use webrain_policy::Source;

/// Enough of an error page to tell whether it is a challenge.
const ERROR_PAGE_BYTES: usize = 1 << 20;

/// The verdict on one address.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Validity {
    /// The address as it was given, less any password.
    pub url: String,
    /// Whether it answered with success, after any redirects.
    pub alive: bool,
    /// The last HTTP status, if there was an answer.
    pub status: Option<u16>,
    /// Where it redirects to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_url: Option<String>,
    /// The check that stood in the way, in which case a person may still get through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge: Option<Challenge>,
    /// Why it is not alive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// Asks for an address and reads no more than the head of a good answer. Too many servers mishandle `HEAD` to use it.
pub async fn validate(client: &Client, typed: String, timeout: Duration) -> Validity {
    let answer = async {
        let mut request = Request::get(crate::list::address(&typed)?, Source::Caller);
        let asked = crate::address::clean(request.url.clone());
        request.timeout = Some(timeout);
        Ok::<_, webrain_net::Error>((asked, client.send_with_retries(request).await?))
    };
    let url = without_password(&typed);
    let (asked, mut response) = match answer.await {
        Ok(answer) => answer,
        Err(error) => return Validity { url, error: Some(error.to_string()), ..Validity::default() },
    };
    let (status, alive) = (response.status, (200..300).contains(&response.status));
    let final_url = (crate::address::clean(response.url.clone()) != asked).then(|| response.url.to_string());
    let mut challenge = None;
    if !alive && let Ok(body) = response.peek(ERROR_PAGE_BYTES).await {
        let page = Page::from_bytes(response.url, status, response.headers, response.zone, body);
        challenge = page.ok().and_then(|page| page.challenge());
    }
    let error = (!alive).then(|| describe_status(status));
    Validity { url, alive, status: Some(status), final_url, challenge, error }
}
