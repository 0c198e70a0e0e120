//! Reading, filling and submitting a sign-in form. The caller decides what to fill in, and whether it worked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;
use url::Url;

use super::result::ActionResult;
use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::world::World;
use crate::script::{self, FillResult};
pub use crate::script::{Field, LoginForm, LoginFrame};
use crate::target::Found;
use crate::{Error, Result, Tab};

/// A request that has been open this long is a stream or a long poll, not the answer to a form.
const MAX_RESPONSE_WAIT: Duration = Duration::from_secs(12);

/// What a tab shows that matters to a sign-in.
#[derive(Clone, Debug)]
pub struct LoginPage {
    /// The top document's address.
    pub url: Url,
    /// Its HTTP status.
    pub status: Option<u16>,
    /// The frames that can be seen, the top one first.
    pub frames: Vec<LoginFrame>,
    /// A number that changes with the cookies and the frames' storage; 0 if there are none.
    pub state: u64,
    /// Whether a request is waiting for its answer.
    pub waiting: bool,
}

impl Tab {
    /// Reads the tab for a sign-in that started at `sign_in_url`.
    pub async fn read_login_page(&self, sign_in_url: &Url) -> Result<LoginPage> {
        // Reading the view sets our scripts up in every frame that can be seen.
        let view = self.view().await?;
        let look = async |world: &World| {
            let survey = self.ask(world, script::read_login_frame(sign_in_url.as_str(), world.document));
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
        let cookies = self.context.cookies().await?;
        let state = cookies.iter().fold(u64::from(frames[0].stored), |state, cookie| {
            let mut hasher = DefaultHasher::new();
            (&cookie.domain, &cookie.name, &cookie.value).hash(&mut hasher);
            state ^ hasher.finish()
        });
        let page = self.page.state();
        let open = page.network.open().filter(|request| request.started.elapsed() < MAX_RESPONSE_WAIT);
        let waiting = open.into_iter().any(|request| matches!(&*request.kind, "fetch" | "xhr" | "document" | "script"));
        Ok(LoginPage {
            url: Url::parse(&view.url).map_err(|_| Error::Navigated)?,
            status: view.status,
            frames,
            state,
            waiting,
        })
    }

    /// Fills the username. Like a secret, it goes only to a document of one of `origins`.
    pub async fn fill_user(&self, field: &Field, username: &str, origins: &[String]) -> Result<()> {
        self.fill_checked(field, username, origins, false).await
    }

    /// Fills a secret, if the field's document has one of `origins` at that moment.
    pub async fn fill_secret(&self, field: &Field, secret: &str, origins: &[String]) -> Result<()> {
        if !self.was_given_secret() {
            self.context.state().secrets.given_to.push(self.id());
        }
        self.fill_checked(field, secret, origins, true).await
    }

    /// Fills a one-time code into one field, or one a digit, and waits for a form that then sends itself.
    pub async fn fill_code(&self, fields: &[Field], code: &str, origins: &[String]) -> Result<()> {
        let mark = self.arm().await;
        match fields {
            [field] => {
                self.ask_of(script::choose_authenticator(field.0)).await?;
                self.fill_secret(field, code, origins).await?;
            }
            _ if fields.len() != code.len() => {
                let cause = format!("the form has {} boxes for a code of {} digits", fields.len(), code.len());
                return Err(Error::Invalid(format!("{cause}; store the seed's whole otpauth:// address")));
            }
            _ => {
                for (field, digit) in fields.iter().zip(code.chars()) {
                    self.fill_secret(field, &digit.to_string(), origins).await?;
                }
            }
        }
        super::result::delivered(self.settle(mark).await)
    }

    async fn fill_checked(&self, field: &Field, text: &str, origins: &[String], secret: bool) -> Result<()> {
        match self.ask_of(script::fill_if_origin_allowed(field.0, text, origins, secret)).await? {
            FillResult::Filled => Ok(()),
            FillResult::WrongOrigin => {
                Err(Error::Blocked("the field is on an origin that the entry does not allow".into()))
            }
            FillResult::Refused => Err(Error::Invalid(
                "a field did not keep what was filled in; check the entry against its limits".into(),
            )),
        }
    }

    /// Clicks a button or link once, and waits for the work that it starts.
    pub async fn click_field(&self, button: &Field) -> Result<()> {
        let view = self.view().await?;
        let described = self.describe(&view, button.0).await?;
        let found = Found { node: button.0, described, stable_target: String::new(), point: None };
        let mark = match self.click_found(&view, &found).await {
            Err(Error::Covered { .. } | Error::Moving(_) | Error::Unreachable(_)) => {
                let mark = self.arm().await;
                super::result::delivered(self.ask_of(script::press_directly(button.0)).await)?;
                mark
            }
            other => other?,
        };
        self.finish(mark, ActionResult::default(), None).await.map(drop)
    }

    /// Presses Enter in a field, and waits for the work that it starts.
    pub async fn press_enter_in(&self, field: &Field) -> Result<()> {
        self.ask_of(script::focus_field(field.0, false)).await?;
        let mark = self.arm().await;
        self.send_chord("Enter").await?;
        self.finish(mark, ActionResult::default(), None).await.map(drop)
    }
}
