//! `login`: signs in with a vault entry, in a tab of its own, and remembers what is unfinished or was refused.

mod drive;
mod judge;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use webrain_browser::{Context, Done, Tab, TabOptions};
use webrain_vault::Account;

use self::drive::{Ending, SignIn};
use self::judge::Progress;
use super::{Names, Place, with_vault};
use crate::{Call, Effect, Error, Reply, Result, Shared, Tool, secrets};

/// Most sites allow at least three failures before they lock an account.
const MOST_REFUSALS: usize = 2;
const REFUSALS_COUNT_FOR: Duration = Duration::from_secs(600);

/// Sign in with a vault entry (see profiles); you never see its password or codes.
///
/// It signs in the profile `service:profile` if that is open, and otherwise your session. If it answers
/// `waiting_for_human`, let the user do what the message says, then call it again.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Login {
    #[serde(flatten)]
    names: Names,
}

/// What outlasts one call of `login`.
#[derive(Default)]
pub struct Logins(Mutex<Remembered>);

#[derive(Default)]
struct Remembered {
    waiting: Vec<(Account, Tab, Progress)>,
    /// The tab that each account's last failure left, and its address then.
    failed: Vec<(Account, Tab, String)>,
}

impl Logins {
    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Closes what the account's last failure left, unless the tab has been put to other use.
    fn close_failed(&self, account: &Account, context: &Context) {
        let failed = &mut self.lock().failed;
        failed.retain(|(_, tab, url)| tab.is_open() && tab.url() == *url);
        failed
            .extract_if(.., |(whose, tab, _)| whose == account && tab.is_in(context))
            .for_each(|(_, tab, _)| tab.discard());
    }

    fn take_waiting(&self, account: &Account, context: &Context) -> Option<(Tab, Progress)> {
        let waiting = &mut self.lock().waiting;
        waiting.retain(|(_, tab, _)| tab.is_guarded());
        let ours = waiting.iter().position(|(whose, tab, _)| whose == account && tab.is_in(context))?;
        let (_, tab, mut progress) = waiting.remove(ours);
        progress.resume();
        Some((tab, progress))
    }
}

impl Tool for Login {
    const NAME: &str = "login";
    const EFFECT: Effect = Effect::Acts;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session];
    const WINDS_DOWN: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let account = self.names.account()?;
        let call = match Place::of(call, &account, Self::NAME).await? {
            Place::Here(call) => call,
            Place::Answered(reply) => return Ok(reply),
        };
        let wanted = account.clone();
        let (entry, credentials) = with_vault(&call, move |vault| secrets::unlock(vault, &wanted)).await?;
        let (session, logins) = (call.session().await?, &call.app().accounts.logins);
        let _turn = session.context.turn().await;
        let vault = secrets::vault(call.settings());
        if vault.refusals(&account, REFUSALS_COUNT_FOR)?.len() >= MOST_REFUSALS {
            let error = Error::new("the site has refused this entry twice, and another try could lock the account");
            return Err(error.next("have the user correct it with webrain vault set, or wait 10 minutes"));
        }

        let (tab, progress, fresh) = match logins.take_waiting(&account, &session.context) {
            Some((tab, progress)) => (tab, progress, false),
            None => {
                let tab = session.context.new_tab(TabOptions { unaltered: true, ..TabOptions::default() }).await?;
                tab.guard(&entry.origins);
                logins.close_failed(&account, &session.context);
                (tab, Progress::default(), true)
            }
        };
        let mut sign_in = SignIn { call: &call, tab: &tab, entry: &entry, credentials: &credentials, progress };
        let ending = tokio::select! {
            ending = sign_in.run(fresh) => ending,
            () = call.cancellation().cancelled() => Err(Error::new("the call was cancelled")),
        };
        let progress = sign_in.tidy(&ending).await;
        if tab.is_open() {
            session.context.switch_to(&tab.frontmost());
        }
        session.context.news(None);
        match ending {
            Ok(Ending::SignedIn(_)) => session.history().record(&self, &Done::default()),
            Ok(Ending::NeedsPerson(_)) => {}
            _ => logins.lock().failed.push((account.clone(), tab.clone(), tab.url())),
        }

        let (logged_in, waiting_for_human, message) = match ending? {
            Ending::SignedIn(message) => (true, false, message),
            Ending::NeedsPerson(what) => {
                logins.lock().waiting.push((account.clone(), tab, progress));
                (false, true, format!("{what}; {}", hand_over(&call, &account)?))
            }
            Ending::Refused(message) => {
                vault.note_refusal(&account, REFUSALS_COUNT_FOR)?;
                (false, false, message)
            }
            Ending::Failed(message) => (false, false, message),
        };
        let mut answer = json!({"logged_in": logged_in, "waiting_for_human": waiting_for_human, "message": message});
        if let Some(id) = call.session_id() {
            answer["session_id"] = id.into();
        }
        let reply = Reply::data(answer)?;
        Ok(if logged_in || waiting_for_human { reply } else { reply.failed() })
    }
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
