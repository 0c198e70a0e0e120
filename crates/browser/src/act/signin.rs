//! The eyes and hands of a sign-in: what a tab shows of one, and filling and sending its form. The caller decides.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;
use url::Url;

use super::result::ActionResult;
use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::world::World;
use crate::target::Found;
use crate::view::NodeId;
use crate::{Error, Result, Tab};

/// A request that has been open this long is a stream or a long poll, not the answer to a form.
const LONGEST_ANSWER: Duration = Duration::from_secs(12);

/// An element of one document. It never leads to an element of another.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "(u64, u32)")]
pub struct Field(NodeId);

impl From<(u64, u32)> for Field {
    fn from((document, number): (u64, u32)) -> Self {
        Self(NodeId { document, number })
    }
}

/// The group of fields in a frame that most looks like a step of a sign-in.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LoginForm {
    /// Where the username goes.
    pub user: Option<Field>,
    /// Where the password goes.
    pub password: Option<Field>,
    /// Where a one-time code goes: one field, or one a digit.
    pub code: Vec<Field>,
    /// Whether the field says that its code is a one-time code, and not just some code.
    pub surely_code: bool,
    /// Whether the form says that it signs in.
    pub signs_in: bool,
    /// The field, if there is only one.
    pub lone: Option<Field>,
    /// What sends the form.
    pub submit: Option<Field>,
    /// The origin that the form's action names.
    pub sends_to: Option<String>,
    /// How many drop-downs it has.
    pub choices: usize,
    /// Whether its password or code is empty.
    pub emptied: bool,
    /// The name of a required field that is none of these, and empty.
    pub unanswered: Option<String>,
}

impl LoginForm {
    /// Whether `field` is its password or part of its code.
    pub fn holds(&self, field: Option<&Field>) -> bool {
        field.is_some_and(|field| self.password.iter().chain(&self.code).chain(&self.lone).any(|own| own == field))
    }
}

/// What one frame shows of a sign-in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LoginFrame {
    /// Its origin; `null` if it is sandboxed.
    pub origin: String,
    /// Its form.
    pub step: Option<LoginForm>,
    /// Whether it shows any text.
    pub has_text: bool,
    /// Its lines that greet somebody.
    pub greetings: Vec<String>,
    /// Its first lines, with their controls.
    pub outline: Vec<String>,
    /// Its error messages.
    pub alerts: Vec<String>,
    /// Whether it is a short page that speaks of a failure.
    pub refuses: bool,
    /// How many links and buttons it shows.
    pub controls: usize,
    /// Whether it offers to sign out.
    pub sign_out: bool,
    /// Whether it has a way to sign out at all, if only in a closed menu.
    pub holds_sign_out: bool,
    /// What offers to sign in.
    pub entrance: Option<Field>,
    /// Whether it shows an unanswered CAPTCHA.
    pub captcha: bool,
    /// Whether it is a short page that asks for an approval, a key or the like.
    pub wants_person: bool,
    /// Whether it says that a code was sent, by text message or mail.
    pub code_was_sent: bool,
    /// Whether it says that it is loading.
    pub busy: bool,
    /// A digest of its origin's storage.
    pub stored: u32,
}

/// What a tab shows of a sign-in.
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
    /// Looks at the tab as a sign-in at `sign_in_url` would.
    pub async fn read_login_page(&self, sign_in_url: &Url) -> Result<LoginPage> {
        // Reading the view sets our scripts up in every frame that can be seen.
        let view = self.view().await?;
        let look = async |world: &World| {
            let survey = self.ask::<LoginFrame>(world, "surveySignIn", json!([sign_in_url, world.document]));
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
        let open = page.network.open().filter(|request| request.started.elapsed() < LONGEST_ANSWER);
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
                self.ask_of::<()>(field.0, "chooseAuthenticator", &[]).await?;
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
        match &*self.ask_of::<String>(field.0, "fillChecked", &[text.into(), origins.into(), secret.into()]).await? {
            "filled" => Ok(()),
            "foreign" => Err(Error::Blocked("the field is on an origin that the entry does not allow".into())),
            _ => Err(Error::Invalid(
                "a field did not keep what was filled in; check the entry against its limits".into(),
            )),
        }
    }

    /// Presses a button or link once, and waits for the work that it starts.
    pub async fn click_field(&self, button: &Field) -> Result<()> {
        let view = self.view().await?;
        let described = self.describe(&view, button.0).await?;
        let found = Found { node: button.0, described, stable_target: String::new(), point: None };
        let mark = match self.click_found(&view, &found).await {
            Err(Error::Covered { .. } | Error::Moving(_) | Error::Unreachable(_)) => {
                let mark = self.arm().await;
                super::result::delivered(self.ask_of::<()>(button.0, "pressDirectly", &[]).await)?;
                mark
            }
            other => other?,
        };
        self.finish(mark, ActionResult::default(), None).await.map(drop)
    }

    /// Presses Enter in a field, and waits for the work that it starts.
    pub async fn press_enter_in(&self, field: &Field) -> Result<()> {
        self.ask_of::<bool>(field.0, "focusField", &[false.into()]).await?;
        let mark = self.arm().await;
        self.send_chord("Enter").await?;
        self.finish(mark, ActionResult::default(), None).await.map(drop)
    }
}
