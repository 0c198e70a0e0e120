//! `solve_challenge`: waits for a check that clears by itself, or hands it to the user. It answers no CAPTCHA.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::arguments::given;
use crate::challenge::{self, Clearance};
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

const DEFAULT_WAIT_MS: u64 = 15_000;
const MAX_WAIT_MS: u64 = 600_000;

/// Wait for a site's check for bots to clear, or hand it to the user. Later calls in the session then get through.
///
/// If it answers `waiting_for_human`, tell the user what the message says, then call it again.
#[derive(Deserialize, JsonSchema)]
pub struct SolveChallenge {
    /// The page behind the check; by default the current one.
    url: Option<String>,
    /// How long to wait before asking the user; 15,000 by default.
    timeout_ms: Option<u64>,
}

#[derive(Serialize)]
struct ChallengeResult<'a> {
    challenge_cleared: bool,
    waiting_for_human: bool,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch_url: Option<String>,
}

impl Tool for SolveChallenge {
    type Output = Reply;

    const NAME: &str = "solve_challenge";
    const EFFECTS: Effects = Effects::CHANGES;
    const SHARED: &[Shared] = &[Shared::Session];
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let wait_ms = self.timeout_ms.unwrap_or(DEFAULT_WAIT_MS);
        if wait_ms > MAX_WAIT_MS {
            return Err(Error::usage(format!("timeout_ms is at most {MAX_WAIT_MS}")).next("call again to wait longer"));
        }
        let url = match given(&self.url) {
            Some(url) => webrain_net::parse_address(url)?,
            None => Url::parse(&call.tab()?.url())?,
        };
        let result = |challenge_cleared, waiting_for_human, message: &str, watch_url| {
            Reply::own_data(ChallengeResult { challenge_cleared, waiting_for_human, message, watch_url })
        };
        match challenge::clear(call, &url, Duration::from_millis(wait_ms)).await? {
            Clearance::Cleared(message) => result(true, false, &message, None),
            Clearance::NeedsPerson { message, watch_url } => result(false, true, &message, watch_url),
            Clearance::Failed(message) => Ok(result(false, false, &message, None)?.failed(Error::new(message))),
        }
    }
}
