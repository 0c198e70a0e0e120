//! Reading, filling and submitting a sign-in form. The caller decides what to fill in, and whether it worked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::time::timeout;
use url::Url;
use webrain_signin::{Element, LoginFrame, LoginPage};

use super::navigate::Visit;
use super::result::ActionResult;
use crate::credentials::with_credentials;
use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::world::World;
use crate::script::{self, FillResult};
use crate::target::Found;
use crate::{Capability, Error, Result, Tab};

/// A request that has been open this long is a stream or a long poll, not the answer to a form.
const MAX_RESPONSE_WAIT: Duration = Duration::from_secs(12);

impl Tab {
    /// Reads the tab for a sign-in.
    pub async fn read_login_page(&self) -> Result<LoginPage> {
        // Reading the view sets our scripts up in every frame that can be seen.
        let view = self.view().await?;
        let look = async |world: &World| {
            let survey = self.call_script(world, script::read_login_frame(world.document));
            timeout(FRAME_TIMEOUT, survey).await.unwrap_or(Err(Error::Navigated))
        };
        let worlds = self.worlds();
        let mut looks = join_all(worlds.iter().map(|world| look(world))).await.into_iter();
        let top = match looks.next() {
            Some(top) if worlds[0].document == view.document => top?,
            _ if self.top().await?.is_empty_error_page() => LoginFrame::default(),
            _ => return Err(Error::Navigated),
        };
        let frames: Vec<_> = std::iter::once(top).chain(looks.flatten()).collect();
        let cookies = self.context.visited_cookies().await?;
        let state = cookies.iter().fold(u64::from(frames[0].stored), |state, cookie| {
            let mut hasher = DefaultHasher::new();
            (&cookie.domain, &cookie.name, &cookie.value).hash(&mut hasher);
            state ^ hasher.finish()
        });
        let url = Url::parse(&view.url).map_err(|_| Error::Navigated)?;
        let accepted_user = self.context.state().credentials.accepted_user(&url);
        let page = self.page.state();
        let open = page.network.open().filter(|request| request.started.elapsed() < MAX_RESPONSE_WAIT);
        let waiting = open.into_iter().any(|request| matches!(&*request.kind, "fetch" | "xhr" | "document" | "script"));
        let headers = page.top().response.iter().flat_map(|response| &response.headers);
        let mut demands = headers.filter(|(name, _)| name == "www-authenticate").map(|(_, it)| it.to_lowercase());
        let asks_credentials = view.status == Some(401)
            && demands.any(|demand| demand.split([' ', ',', '\n']).any(|word| matches!(word, "basic" | "digest")));
        Ok(LoginPage { url, status: view.status, frames, state, waiting, asks_credentials, accepted_user })
    }

    /// Loads `url`, and answers its server's request for HTTP credentials. If it refuses them, they are forgotten.
    pub async fn authenticate(&self, url: &Url, username: &str, password: &str) -> Result<()> {
        if !self.page.engine().is_chromium() {
            let action = "give HTTP credentials without showing them to the page";
            return Err(Error::Unsupported { engine: self.page.engine().name(), action });
        }
        self.navigate(&Visit::to(with_credentials(url, username, password))).await?;
        self.context.state().credentials.forget_unless_accepted(url);
        Ok(())
    }

    /// Whether the page has asked a server for a document or for data since `start`.
    pub fn made_request_since(&self, start: Instant) -> bool {
        let page = self.page.state();
        let mut recent = page.network.requests.iter().filter(|request| request.started >= start);
        recent.any(|request| matches!(&*request.kind, "fetch" | "xhr" | "document"))
    }

    /// Fills the username, and says whether the field kept it. It goes only to a document of one of `origins`.
    pub async fn fill_user(&self, field: Element, username: &str, origins: &[String]) -> Result<bool> {
        self.fill_checked(field, username, origins, false).await
    }

    /// Fills a secret, if the field's document has one of `origins` at that moment.
    pub async fn fill_secret(&self, field: Element, secret: &str, origins: &[String]) -> Result<()> {
        self.note_secret();
        if !self.fill_checked(field, secret, origins, true).await? {
            let cause = "a field did not keep what was filled in, so the form was not sent";
            return Err(Error::Invalid(format!("{cause}; check the entry against its limits")));
        }
        Ok(())
    }

    /// Fills a one-time code into one field, or one a digit, and waits for a form that then sends itself.
    pub async fn fill_code(&self, fields: &[Element], code: &str, origins: &[String]) -> Result<()> {
        let mark = self.begin_action().await;
        match fields {
            &[field] => {
                self.call_script_on(script::choose_authenticator(field.into())).await?;
                self.fill_secret(field, code, origins).await?;
            }
            _ if fields.len() != code.len() => {
                let cause = format!("the form has {} boxes for a code of {} digits", fields.len(), code.len());
                return Err(Error::Invalid(format!("{cause}; store the seed's whole otpauth:// address")));
            }
            _ => {
                for (&field, digit) in fields.iter().zip(code.chars()) {
                    self.fill_secret(field, &digit.to_string(), origins).await?;
                }
            }
        }
        super::result::delivered(self.settle(mark).await)
    }

    async fn fill_checked(&self, field: Element, text: &str, origins: &[String], secret: bool) -> Result<bool> {
        self.require(Capability::Secrets)?;
        match self.call_script_on(script::fill_if_origin_allowed(field.into(), text, origins, secret)).await? {
            FillResult::Filled => Ok(true),
            FillResult::WrongOrigin => {
                Err(Error::Blocked("the field is on an origin that the entry does not allow".into()))
            }
            FillResult::Refused => Ok(false),
        }
    }

    /// Clicks a button or link once, and waits for the work that it starts.
    pub async fn click_field(&self, button: Element) -> Result<()> {
        let view = self.view().await?;
        let described = self.describe(&view, button.into()).await?;
        let found = Found { node: button.into(), described, stable_target: Default::default(), point: None };
        let mark = match self.click_found(&view, &found).await {
            Err(Error::Covered { .. } | Error::Moving(_) | Error::Unreachable(_)) => {
                let mark = self.begin_action().await;
                super::result::delivered(self.call_script_on(script::press_directly(button.into())).await)?;
                mark
            }
            // A button that only says that it is disabled may work all the same.
            Err(disabled @ Error::Disabled(_)) => {
                let mark = self.begin_action().await;
                let pressed = mark.at;
                super::result::delivered(self.call_script_on(script::press_directly(button.into())).await)?;
                self.finish(mark, ActionResult::default(), None).await?;
                return if self.made_request_since(pressed) { Ok(()) } else { Err(disabled) };
            }
            other => other?,
        };
        self.finish(mark, ActionResult::default(), None).await.map(drop)
    }

    /// Presses Enter in a field, and waits for the work that it starts.
    pub async fn press_enter_in(&self, field: Element) -> Result<()> {
        self.call_script_on(script::focus_field(field.into(), false)).await?;
        let mark = self.begin_action().await;
        self.send_chord("Enter").await?;
        self.finish(mark, ActionResult::default(), None).await.map(drop)
    }
}
