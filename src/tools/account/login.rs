//! `login`: signs in with a vault entry, in a tab of its own.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_vault::Account;

use super::names::Names;
use crate::hand_over::{USER_HAS_CONTROL, hand_over, is_agents_within, live, patience};
use crate::registry::Recorded;
use crate::signin::{Ending, SignInRequest};
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool, secrets};

/// How long a repeated call waits for a user who has not taken over yet.
const USER_COMES_WITHIN: Duration = Duration::from_secs(15);

/// Sign in with a vault entry (see profiles); you never see its password or codes.
///
/// It signs in the profile `service:profile` if that is open, and otherwise your session. If it answers
/// `waiting_for_human`, let the user do what the message says, then call it again.
#[derive(Deserialize, JsonSchema)]
pub struct Login {
    #[serde(flatten)]
    names: Names,
}

#[derive(Serialize)]
struct LoginResult<'a> {
    logged_in: bool,
    waiting_for_human: bool,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

impl Tool for Login {
    type Output = Recorded;

    const NAME: &str = "login";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Recorded> {
        let account = self.names.account()?;
        let (entry, credentials) =
            secrets::with_vault(call.settings(), move |vault| secrets::unlock(vault, &account)).await?;
        let (session, vault) = (call.session().await?, secrets::vault(call.settings()));
        let ending = loop {
            if !is_agents_within(call, patience(call)).await? {
                break Ending::NeedsPerson { what: String::new(), page: USER_HAS_CONTROL.into() };
            }
            let (deadline, cancel) = (call.deadline(), call.cancellation());
            let request = SignInRequest { vault: &vault, entry: &entry, credentials: &credentials, deadline, cancel };
            let ending = session.sign_ins.attempt(&session.context, request).await?;
            if !is_seen_to(call, &ending).await? {
                break ending;
            }
        };
        let mut watch_url = None;
        let (logged_in, waiting_for_human, message) = match ending {
            Ending::SignedIn(message) => (true, false, message),
            Ending::NeedsPerson { what, page } => {
                let way = hand_over(call, &what).await?;
                watch_url = way.watch_url;
                let stop = if what.is_empty() { page } else { format!("{what}. {page}") };
                (false, true, format!("{stop}; {}, then call login again", way.advice))
            }
            Ending::Unsure(message) | Ending::Refused(message) | Ending::Failed(message) => (false, false, message),
        };
        if let Some(live) = session.live().filter(|_| !waiting_for_human) {
            live.ask("");
        }
        let session_id = call.session_id();
        let result = LoginResult { logged_in, waiting_for_human, message: &message, watch_url, session_id };
        let reply = Reply::own_data(result)?;
        Ok(Recorded::call(if logged_in || waiting_for_human { reply } else { reply.failed(Error::new(message)) }))
    }

    fn account(&self) -> Option<Result<Account>> {
        Some(self.names.account())
    }
}

/// If the watch page has been asking the user for this already, waits for them, and says whether they have come.
async fn is_seen_to(call: &Call, ending: &Ending) -> Result<bool> {
    let (Ending::NeedsPerson { what, .. }, Some(live)) = (ending, live(call)) else { return Ok(false) };
    if !live.is_asking(what) {
        return Ok(false);
    }
    let answered = async { Ok(live.answered(patience(call).min(USER_COMES_WITHIN)).await) };
    Ok(call.unless_cancelled(answered).await? || live.user_has_control())
}
