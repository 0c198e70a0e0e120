//! Noticing that a signed-in crawl is no longer signed in.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;
use webrain_extract::Format;
use webrain_load::{Loader, Page, is_sign_in_address};
use webrain_net::{Error, MAX_REDIRECTS};

use super::Visitor;
use super::failure::{cause_of, keep_delay};
use crate::frontier::{Outcome, Task};
use crate::report::SIGNED_OUT;
use crate::unsafe_links::is_unsafe_address;

/// A page with more text than this is no mere notice.
const MAX_NOTICE_BYTES: usize = 400;

static ASKS_TO_SIGN_IN: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        "expired|(logged|signed) out",
        "(must|needs? to|have to|please|not|no longer) (be )?(log|sign)(g?ed)?[ -]?in",
        "(log|sign)[ -]?in (with|to|again|first|(is )?required)",
    ];
    Regex::new(&format!("(?i){}", forms.join("|"))).expect("the pattern is valid")
});

/// An answer that a lost sign-in may explain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    /// The site asks who is there.
    AsksToSignIn,
    /// It refuses the page, or leads away from it. Sites also do that to those who are signed in.
    TurnsAway,
}

impl Visitor {
    /// What a redirect to `target` may mean.
    pub(super) fn sign_in_redirect(&self, from: &Url, target: &Url) -> Option<Sign> {
        if is_sign_in_address(target) && !is_sign_in_address(from) {
            Some(Sign::AsksToSignIn)
        } else {
            (!self.scope.is_signed_in_area(target)).then_some(Sign::TurnsAway)
        }
    }

    /// What an answer that is no redirect may mean.
    pub(super) fn sign_in_page(task: &Task, page: &Page) -> Option<Sign> {
        if page.status == 401 || page.is_sign_in() {
            Some(Sign::AsksToSignIn)
        } else {
            (page.status == 403 || (page.status == 404 && task.is_kept) || is_sign_in_notice(page))
                .then_some(Sign::TurnsAway)
        }
    }

    /// Stops the crawl if the sign-in is lost. The first page tells that from a page that wants more rights than ours.
    pub(super) async fn signed_out(&self, task: &Task, sign: Option<Sign>) -> Result<Option<Outcome>, Error> {
        let (Some(sign), Some(signed_in)) = (sign, self.signed_in_loader(&task.url)) else { return Ok(None) };
        let is_lost = match sign {
            Sign::AsksToSignIn if task.depth == 0 => true,
            // A first page that anyone may see proves nothing.
            Sign::AsksToSignIn => {
                self.is_turned_away(signed_in, task).await? || !self.is_turned_away(&self.clients.loader, task).await?
            }
            Sign::TurnsAway => self.is_turned_away(signed_in, task).await?,
        };
        let how = if sign == Sign::AsksToSignIn { "asks to sign in" } else { "is turned away" };
        Ok(is_lost.then(|| Outcome::Closed(format!("{SIGNED_OUT}: {} {how}", task.url))))
    }

    /// Whether the first page is kept from `loader`.
    async fn is_turned_away(&self, loader: &Loader, task: &Task) -> Result<bool, Error> {
        let mut request = self.request_for(crate::address::clean(self.plan.subject.url.clone()), task);
        // A first page that has redirected from the start, as to a dashboard, may do so again.
        let may_move = !self.moved_to.is_empty() || (task.depth == 0 && !task.is_kept);
        let leads_out = |from: &Url, to: &Url| match self.sign_in_redirect(from, to) {
            Some(Sign::AsksToSignIn) => true,
            Some(Sign::TurnsAway) if !may_move => true,
            _ => !self.scope.is_first_site(to) || is_unsafe_address(to),
        };
        for _ in 0..MAX_REDIRECTS {
            keep_delay(task).await;
            let response = loader.client.hop(&request).await?;
            match request.follow(&response)? {
                Some(next) if leads_out(&request.url, &next.url) => return Ok(true),
                Some(next) => request = next,
                None if cause_of(response.status, &response.headers).is_some() => return Ok(false),
                None if response.status >= 400 => return Ok(true),
                None => {
                    return Ok(Page::from_response(response)
                        .await
                        .is_ok_and(|page| page.is_sign_in() || is_sign_in_notice(&page)));
                }
            }
        }
        Ok(true)
    }
}

/// Whether a page has no form, and only sends its reader to sign in elsewhere: "Session expired. Sign in with Okta".
fn is_sign_in_notice(page: &Page) -> bool {
    page.document().filter(|it| it.links().any(|link| is_sign_in_address(&link.url))).is_some_and(|document| {
        let text = document.main_content().write(Format::Text);
        text.len() <= MAX_NOTICE_BYTES && ASKS_TO_SIGN_IN.is_match(&text)
    })
}

#[test]
fn a_notice_asks_to_sign_in_and_a_greeting_does_not() {
    for notice in ["You must be logged in to view this", "Login required", "Please sign in", "Sign in with Okta"] {
        assert!(ASKS_TO_SIGN_IN.is_match(notice), "{notice}");
    }
    assert!(!ASKS_TO_SIGN_IN.is_match("Signed in as Ann. Log in"));
}
