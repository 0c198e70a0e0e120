//! The tabs of the user's own browser: listed without touching them, and adopted one at a time.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;
use webrain_policy::{AddressPolicy, Refusal, Source, without_credentials};

use super::tab::FRAME_TIMEOUT;
use crate::page::tab_list::MAX_TABS;
use crate::{Context, Error, Result, Tab, TabId, TabOptions, text};

/// How long a sleeping tab gets to load its page again.
const WAKE_TIMEOUT: Duration = Duration::from_secs(15);

/// One of the user's tabs that has not been adopted.
pub struct UserTab {
    /// Its number, which it keeps if it is adopted.
    pub id: TabId,
    /// Its address.
    pub url: String,
    /// Its title.
    pub title: String,
    target: String,
}

/// Whether the policy lets the caller know of a tab at `url`. The browser's own pages can be listed but not adopted.
fn may_list(policy: &AddressPolicy, url: &Url) -> bool {
    match policy.check_url(url, Source::Caller) {
        Ok(_) => true,
        Err(Refusal::Scheme(_)) => *policy == AddressPolicy::default(),
        Err(_) => false,
    }
}

impl Context {
    /// Whether it is the profile of the user's own browser, with all that they are signed in to.
    pub fn is_users_profile(&self) -> bool {
        self.data.browser.is_users_own() && self.data.id.is_none()
    }

    /// The user's tabs in this profile that no session uses, by number.
    pub async fn user_tabs(&self) -> Result<Vec<UserTab>> {
        if !self.is_users_profile() {
            return Ok(Vec::new());
        }
        let contexts = self.root().call("Target.getBrowserContexts", json!({})).await?;
        let is_in_profile = |info: &Value| match &contexts["defaultBrowserContextId"] {
            Value::Null => {
                !contexts["browserContextIds"].as_array().is_some_and(|ids| ids.contains(&info["browserContextId"]))
            }
            profile => *profile == info["browserContextId"],
        };
        let targets = self.root().call("Target.getTargets", json!({ "filter": [{ "type": "page" }] })).await?;
        let mut tabs = Vec::new();
        for info in targets["targetInfos"].as_array().into_iter().flatten() {
            let target = text(&info["targetId"]);
            let Ok(url) = Url::parse(&text(&info["url"])) else { continue };
            let is_free = info["subtype"].is_null() && !self.browser().0.router.has_tab(&target);
            if is_free && is_in_profile(info) && may_list(&self.data.browser.policy, &url) {
                let (id, url) = (self.tab_list.number_user_tab(&target), without_credentials(&url).into());
                tabs.push(UserTab { id, url, title: text(&info["title"]), target });
            }
        }
        tabs.sort_by_key(|tab| tab.id.0);
        Ok(tabs)
    }

    /// Starts to work in one of the user's tabs, as it is. It becomes the current tab, and is never closed by us.
    pub async fn adopt(&self, user_tab: &UserTab) -> Result<Tab> {
        let url = Url::parse(&user_tab.url).map_err(|_| Error::TabClosed)?;
        let zone = self.data.browser.policy.resolve(&url, Source::Caller).await?;
        if self.tab_list.is_full() {
            return Err(Error::TooManyTabs(MAX_TABS));
        }
        let pending = self.browser().0.router.expect_user_tab(&user_tab.target);
        let target = self.attach_to(&pending, &user_tab.target).await?;
        let page = self.tab_list.add(&target, TabOptions::default(), None);
        page.update(|state| state.adopt(&user_tab.url, zone));
        let tab = Tab { context: self.clone(), page };
        drop(pending);
        if let Err(error) = tab.wake().await {
            tab.close().await;
            return Err(error);
        }
        self.data.record_origin(url.origin().ascii_serialization());
        Ok(tab)
    }
}

impl Tab {
    /// Whether it is one of the user's own.
    pub fn is_adopted(&self) -> bool {
        self.page.is_adopted
    }

    /// Puts it in front, for a person who has to do something in it.
    pub fn show_to_user(&self) {
        self.page.session.send("Page.bringToFront", json!({}));
    }

    /// Waits until the page answers. Only showing a tab brings back one that the browser has put to sleep.
    async fn wake(&self) -> Result<()> {
        let answers = || self.command("Page.getFrameTree", json!({}));
        let has_page = |tree: &Value| text(&tree["frameTree"]["frame"]["url"]).starts_with("http");
        let tree = match timeout(FRAME_TIMEOUT, answers()).await {
            Ok(Ok(tree)) if has_page(&tree) => tree,
            _ => {
                let document = self.document_id();
                self.context.root().call("Target.activateTarget", json!({ "targetId": self.page.target })).await?;
                let _ = timeout(FRAME_TIMEOUT, self.page.wait_until(|it| it.top().document != document)).await;
                timeout(WAKE_TIMEOUT, answers()).await.map_err(|_| Error::StillLoading(self.url()))??
            }
        };
        self.page.add_existing_frames(&self.page.session, &tree);
        Ok(())
    }
}

#[test]
fn only_tabs_that_the_policy_allows_are_listed() {
    let shop = AddressPolicy { allow_domains: vec!["shop.test".into()], ..AddressPolicy::default() };
    let listed = |policy: &AddressPolicy, url: &str| may_list(policy, &url.parse().unwrap());
    assert!(listed(&shop, "https://shop.test/cart") && !listed(&shop, "https://bank.test/"));
    assert!(listed(&AddressPolicy::default(), "chrome://newtab") && !listed(&shop, "file:///notes.html"));
}
