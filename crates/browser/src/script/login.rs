//! What the scripts report about a sign-in form and its secrets.

use serde::Deserialize;

use super::call::NodeId;

/// An element of one document. It never leads to an element of another.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "(u64, u32)")]
pub struct Field(pub(crate) NodeId);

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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum FillResult {
    Filled,
    WrongOrigin,
    /// The field did not take the focus, or did not keep the text.
    Refused,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReadableText {
    /// The values of password fields and hidden inputs.
    pub hidden_fields: String,
    /// All values, markup, cookies and storage.
    pub all: String,
}
