//! `login`: signs in with a vault entry, in a tab of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_vault::Account;

use super::names::Names;
use crate::registry::Recorded;
use crate::signin::{Ending, SignInRequest};
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool, secrets};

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
        let request = SignInRequest {
            vault: &secrets::vault(call.settings()),
            entry: &entry,
            credentials: &credentials,
            deadline: call.deadline(),
            cancel: call.cancellation(),
        };
        let session = call.session().await?;
        let (logged_in, waiting_for_human, message) = match session.sign_ins.attempt(&session.context, request).await? {
            Ending::SignedIn(message) => (true, false, message),
            Ending::NeedsPerson(what) => (false, true, format!("{what}; {}", hand_over(call, &entry.account)?)),
            Ending::Unsure(message) | Ending::Refused(message) | Ending::Failed(message) => (false, false, message),
        };
        let result = LoginResult { logged_in, waiting_for_human, message: &message, session_id: call.session_id() };
        let reply = Reply::own_data(result)?;
        Ok(Recorded::call(if logged_in || waiting_for_human { reply } else { reply.failed(Error::new(message)) }))
    }

    fn account(&self) -> Option<Result<Account>> {
        Some(self.names.account())
    }
}

fn hand_over(call: &Call, account: &Account) -> Result<String> {
    Ok(if call.setup()?.has_window() {
        call.tab()?.show_to_user();
        "ask the user to see to that in the browser's window, then call login again".into()
    } else {
        let launch = format!("webrain launch {} {}", account.service(), account.profile());
        format!(
            "ask the user, then call login again. The page is the current tab; if they need a window, `{launch}` opens one"
        )
    })
}
