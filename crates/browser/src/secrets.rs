//! Keeps scripts and screenshots away from a secret that is in a page.

use futures_util::future::join_all;
use serde_json::json;
use url::Url;

use crate::page::context::Guard;
use crate::page::world::World;
use crate::{Error, Result, Tab, script};

impl Tab {
    /// Keeps `eval` and mocks out of this tab and its popups, and service workers out of its requests, until [`Tab::unguard`].
    pub fn guard(&self, origins: &[String]) {
        self.context.state().secrets.guards.push(Guard { tab: self.id(), origins: origins.to_vec() });
        self.page.update_bypasses(&self.page.session);
    }

    /// Whether it is guarded, and so has run no script of the caller's.
    pub fn is_guarded(&self) -> bool {
        self.is_open() && self.context.state().secrets.guards.iter().any(|guard| guard.tab == self.id())
    }

    /// Ends the guard.
    pub fn unguard(&self) {
        self.context.state().secrets.guards.retain(|guard| guard.tab != self.id());
        self.page.update_bypasses(&self.page.session);
    }

    /// Whether a password or a code has been filled into it.
    pub fn was_given_secret(&self) -> bool {
        self.context.state().secrets.given_to.contains(&self.id())
    }

    /// Notes that it is about to be given a secret.
    pub(crate) fn note_secret(&self) {
        if !self.was_given_secret() {
            self.context.state().secrets.given_to.push(self.id());
        }
    }

    /// Loads `url` as a new document, with no way back to one that was given a secret.
    pub async fn start_over(&self, url: &Url) -> Result<()> {
        self.dismiss_dialog();
        // An address that differs only in its fragment would keep the document.
        let blank = Url::parse("about:blank").expect("the address is valid");
        self.navigate(&crate::Visit::to(blank)).await?;
        self.navigate(&crate::Visit::to(url.clone())).await?;
        self.forget_history().await
    }

    /// Going back to a form that was posted would send it again.
    pub async fn forget_history(&self) -> Result<()> {
        self.command("Page.resetNavigationHistory", json!({})).await.map(drop)
    }

    /// Empties every field that holds a password or a code.
    pub async fn wipe_secrets(&self) {
        join_all(self.worlds().iter().map(|world| self.call_script(world, script::wipe_secrets()))).await;
    }

    /// Refuses the caller's script while a secret is in the page, or may yet be put there.
    pub(crate) async fn admit_script(&self) -> Result<()> {
        let origin = Url::parse(&self.url()).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let had_secret = {
            let state = &mut self.context.state().secrets;
            let covers = |guard: &Guard| guard.tab == self.id() || Some(guard.tab) == self.page.opener;
            if state.guards.iter().any(|guard| covers(guard) && guard.origins.contains(&origin)) {
                let next = "finish it with `login`, or use another tab";
                return Err(Error::Blocked(format!(
                    "eval is refused while a sign-in may put a secret in this tab; {next}"
                )));
            }
            // The tab has gone elsewhere, so the script may run, and the sign-in must start again in a fresh one.
            state.guards.retain(|guard| !covers(guard));
            !state.given_to.is_empty()
        };
        if !had_secret {
            return Ok(());
        }
        self.top_world().await?;
        let redactor = webrain_redact::global();
        for world in self.worlds() {
            let text = match self.call_script(&world, script::readable_text()).await {
                Err(Error::Navigated) => continue,
                other => other?,
            };
            if redactor.text(&text.hidden_fields) != text.hidden_fields || redactor.finds_distinctive(&text.all) {
                return Err(Error::Blocked(
                    "eval is refused while a secret is in the page; `navigate` away, or use `snapshot`".into(),
                ));
            }
        }
        Ok(())
    }

    /// Draws as dots any text in which the page repeats a secret, until [`script::remove_marks`].
    pub(crate) async fn mask_echoes(&self, world: &World) -> Result<()> {
        let redactor = webrain_redact::global();
        if redactor.is_empty() {
            return Ok(());
        }
        let texts = self.call_script(world, script::element_texts()).await?;
        let indexes: Vec<_> = (0..texts.len()).filter(|&at| redactor.text(&texts[at]) != texts[at]).collect();
        self.call_script(world, script::mask_texts(&indexes)).await
    }
}
