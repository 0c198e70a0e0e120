//! `login`: signs in with a vault entry, in a tab of its own.

mod attempt;
mod drive;
mod evidence;
mod judge;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use webrain_vault::Account;

pub use self::attempt::Logins;
use self::drive::Ending;
use super::{Names, for_account};
use crate::{Call, Effect, Reply, Result, Shared, Tool};

/// Sign in with a vault entry (see profiles); you never see its password or codes.
///
/// It signs in the profile `service:profile` if that is open, and otherwise your session. If it answers
/// `waiting_for_human`, let the user do what the message says, then call it again.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Login {
    #[serde(flatten)]
    names: Names,
}

impl Tool for Login {
    const NAME: &str = "login";
    const EFFECT: Effect = Effect::Acts;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session];
    const WINDS_DOWN: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        for_account(call, &self, &self.names, login).await
    }
}

async fn login(call: Call, account: Account) -> Result<Reply> {
    let (logged_in, waiting_for_human, message) = match call.app().accounts.logins.attempt(&call, &account).await? {
        Ending::SignedIn(message) => (true, false, message),
        Ending::NeedsPerson(what) => (false, true, format!("{what}; {}", hand_over(&call, &account)?)),
        Ending::Unsure(message) | Ending::Refused(message) | Ending::Failed(message) => (false, false, message),
    };
    let mut answer = json!({"logged_in": logged_in, "waiting_for_human": waiting_for_human, "message": message});
    if let Some(id) = call.session_id() {
        answer["session_id"] = id.into();
    }
    let reply = Reply::data(answer)?;
    Ok(if logged_in || waiting_for_human { reply } else { reply.failed() })
}

fn hand_over(call: &Call, account: &Account) -> Result<String> {
    Ok(if call.setup()?.headed {
        "ask the user to see to that in the browser's window, then call login again".into()
    } else {
        let launch = format!("webrain launch {} {}", account.service(), account.profile());
        format!(
            "ask the user, then call login again. The page is the current tab; if they need a window, `{launch}` opens one"
        )
    })
}
