//! One try at a sign-in, and what is remembered for the next: a tab that waits for a person, and the refusals.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use webrain_browser::{Context, Tab, TabOptions};
use webrain_vault::{Account, Entry};

use super::drive::{Ending, SignIn};
use super::judge::Progress;
use crate::tools::account::with_vault;
use crate::{Call, Error, Result, secrets};

/// Most sites allow at least three failures before they lock an account.
const MOST_REFUSALS: usize = 2;
const REFUSALS_COUNT_FOR: Duration = Duration::from_secs(600);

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
    /// Signs the call's session in, or resumes a sign-in that waited, and makes its tab the current one.
    pub(super) async fn attempt(&self, call: &Call, account: &Account) -> Result<Ending> {
        let wanted = account.clone();
        let (entry, credentials) = with_vault(call, move |vault| secrets::unlock(vault, &wanted)).await?;
        let (session, vault) = (call.session().await?, secrets::vault(call.settings()));
        let context = &session.context;
        let _turn = context.turn().await;
        if vault.refusals(account, REFUSALS_COUNT_FOR)?.len() >= MOST_REFUSALS {
            let error = Error::new("the site has refused this entry twice, and another try could lock the account");
            return Err(error.next("have the user correct it with webrain vault set, or wait 10 minutes"));
        }

        let waiting = self.take_waiting(account, context);
        let fresh = waiting.is_none();
        let (tab, progress) = match waiting {
            Some(waiting) => waiting,
            None => (self.fresh_tab(&entry, context).await?, Progress::default()),
        };
        let mut sign_in = SignIn { call, context, tab: &tab, entry: &entry, credentials: &credentials, progress };
        let ending = call.cancellation().run_until_cancelled(sign_in.run(fresh)).await;
        let ending = ending.unwrap_or_else(|| Err(Error::cancelled()));
        let progress = sign_in.tidy(&ending).await;
        if tab.is_open() {
            context.switch_to(&tab.frontmost());
        }
        context.take_notices(None);

        match ending {
            Ok(Ending::SignedIn(_) | Ending::Unsure(_)) => {}
            Ok(Ending::NeedsPerson(_)) => self.lock().waiting.push((account.clone(), tab, progress)),
            _ => self.lock().failed.push((account.clone(), tab.clone(), tab.url())),
        }
        if let Ok(Ending::Refused(_)) = ending {
            vault.note_refusal(account, REFUSALS_COUNT_FOR)?;
        }
        ending
    }

    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A guarded tab. It replaces what the account's last failure left, unless that has been put to other use.
    async fn fresh_tab(&self, entry: &Entry, context: &Context) -> Result<Tab> {
        let fresh = context.new_tab(TabOptions { uninstrumented: true, ..TabOptions::default() }).await?;
        fresh.guard(&entry.origins);
        let failed = &mut self.lock().failed;
        failed.retain(|(_, tab, url)| tab.is_open() && tab.url() == *url);
        let left = failed.extract_if(.., |(whose, tab, _)| *whose == entry.account && tab.is_in(context));
        left.for_each(|(_, tab, _)| tab.discard());
        Ok(fresh)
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
