//! One try at a sign-in, and what is remembered for the next: a tab that waits for a person, and the refusals.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use webrain_browser::{Context, Tab, TabOptions};
use webrain_signin::Progress;
use webrain_vault::{Account, Credentials, Entry, Vault};

use super::drive::{Ending, SignIn};
use crate::{Error, Result};

/// Most sites allow at least three failures before they lock an account.
const MAX_REFUSALS: usize = 2;
const REFUSALS_COUNT_FOR: Duration = Duration::from_secs(600);

/// One call of `login`.
pub struct SignInRequest<'a> {
    pub vault: &'a Vault,
    pub entry: &'a Entry,
    pub credentials: &'a Credentials,
    /// When the answer is due, if ever.
    pub deadline: Option<Instant>,
    pub cancel: &'a CancellationToken,
}

/// What a session remembers from one call of `login` to the next.
#[derive(Default)]
pub struct PendingSignIns(Mutex<Remembered>);

#[derive(Default)]
struct Remembered {
    waiting: Vec<(Account, Tab, Progress)>,
    /// The tab that each account's last failure left, and its address then.
    failed: Vec<(Account, Tab, String)>,
}

impl PendingSignIns {
    /// Signs the session in, or resumes a sign-in that waited, and makes its tab the current one.
    pub async fn attempt(&self, context: &Context, request: SignInRequest<'_>) -> Result<Ending> {
        let SignInRequest { vault, entry, credentials, deadline, cancel } = request;
        let account = &entry.account;
        if vault.refusals(account, REFUSALS_COUNT_FOR)?.len() >= MAX_REFUSALS {
            let error = Error::new("the site has refused this entry twice, and another try could lock the account");
            return Err(error.next("have the user correct it with webrain vault set, or wait 10 minutes"));
        }

        let waiting = self.take_waiting(account);
        let fresh = waiting.is_none();
        let (tab, progress) = match waiting {
            Some(waiting) => waiting,
            None => (self.fresh_tab(entry, context).await?, Progress::default()),
        };
        let mut sign_in = SignIn { context, tab: &tab, entry, credentials, progress, pressed: None };
        let ending = cancel.run_until_cancelled(sign_in.run(fresh, deadline)).await;
        let ending = ending.unwrap_or_else(|| Err(Error::cancelled()));
        let progress = sign_in.clean_up(&ending).await;
        if tab.is_open() {
            context.switch_to(&tab.frontmost());
        }
        context.take_notices();

        match ending {
            Ok(Ending::SignedIn(_) | Ending::Unsure(_)) => {}
            Ok(Ending::NeedsPerson { .. }) => self.lock().waiting.push((account.clone(), tab, progress)),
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
        for (_, tab, _) in failed.extract_if(.., |(whose, ..)| *whose == entry.account) {
            tab.discard();
        }
        Ok(fresh)
    }

    fn take_waiting(&self, account: &Account) -> Option<(Tab, Progress)> {
        let waiting = &mut self.lock().waiting;
        waiting.retain(|(_, tab, _)| tab.is_guarded());
        let ours = waiting.iter().position(|(whose, ..)| whose == account)?;
        let (_, tab, mut progress) = waiting.remove(ours);
        progress.resume();
        Some((tab, progress))
    }
}
