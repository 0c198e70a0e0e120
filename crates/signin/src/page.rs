//! The description of a page: facts that a browser can report, with no guess at what a field is for.

use serde::Deserialize;
use url::Url;

/// An element, by the numbers of its document and of itself. It never leads to an element of another document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Element(pub u64, pub u32);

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
    /// Whether the server asks for HTTP Basic or Digest credentials.
    pub asks_credentials: bool,
    /// The user whose HTTP credentials this origin has accepted.
    pub accepted_user: Option<String>,
}

/// What one frame shows of a sign-in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LoginFrame {
    /// Its origin; `null` if it is sandboxed.
    pub origin: String,
    /// Its document's title.
    pub title: String,
    /// Its fields, hidden ones too, in document order.
    pub fields: Vec<LoginField>,
    /// Its visible buttons and links, and each form's default button, in document order.
    pub buttons: Vec<LoginButton>,
    /// The email addresses that it shows by themselves above its first password field.
    pub addresses: Vec<String>,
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
    /// Whether it shows a way to sign out.
    pub sign_out: bool,
    /// Whether it has a way to sign out at all, if only in a closed menu.
    pub holds_sign_out: bool,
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

/// Where a field or a button stands.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LoginPlace {
    /// Its position among the frame's fields and buttons.
    pub order: u32,
    /// The numbers of its ancestors, outermost first.
    pub path: Vec<u32>,
    /// The number of its form.
    pub form: Option<u32>,
    /// Whether it is in a header, menu, sidebar or footer.
    pub aside: bool,
    /// Whether it is in a dialog.
    pub dialog: bool,
    /// The origin that its form goes to.
    pub sends_to: Option<String>,
}

impl LoginPlace {
    /// How many ancestors two places have in common. More is nearer.
    pub(crate) fn nearness(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(own, others)| own == others).count()
    }
}

/// The type of a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LoginFieldKind {
    /// One line of text, or a number.
    #[default]
    Text,
    /// An email address.
    Email,
    /// A telephone number, or any digits.
    Tel,
    /// A search.
    Search,
    /// It is masked, or was.
    Password,
    /// `type=hidden`.
    Hidden,
    /// A drop-down.
    Select,
    /// A checkbox or a radio button.
    Toggle,
    /// A date, a text area and so on.
    Other,
}

/// One field.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LoginField {
    /// The element.
    pub element: Element,
    /// Its type.
    pub kind: LoginFieldKind,
    /// Its `name`.
    pub name: String,
    /// Its `id`.
    pub id: String,
    /// Its `autocomplete`.
    pub autocomplete: String,
    /// Its label, or else the words beside it.
    pub label: String,
    /// Its placeholder or title.
    pub hint: String,
    /// The heading or legend above it.
    pub heading: String,
    /// The id, name and action of its form.
    pub form_name: String,
    /// Its value, unless it is masked.
    pub value: String,
    /// Whether it has a value.
    pub filled: bool,
    /// Whether a person can see it.
    pub shown: bool,
    /// Whether it shows what is typed, although it counts as a password field.
    pub unmasked: bool,
    /// Whether it is disabled.
    pub disabled: bool,
    /// Whether the Tab key passes it by.
    pub skipped: bool,
    /// Whether it is read-only.
    pub read_only: bool,
    /// Whether it has `required` or `aria-required`.
    pub required: bool,
    /// Whether the browser would refuse to submit its form because of it.
    pub invalid: bool,
    /// Its `maxlength`.
    pub max_length: Option<u32>,
    /// Whether it asks for digits.
    pub numeric: bool,
    /// How many boxes, each for one character, are in the row that it belongs to.
    pub boxes: usize,
    /// Where it is.
    pub place: LoginPlace,
}

/// One button or link.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LoginButton {
    /// The element.
    pub element: Element,
    /// Its words.
    pub caption: String,
    /// Its id, name, value and `formaction`.
    pub name: String,
    /// Whether a person can see it.
    pub shown: bool,
    /// Whether it is a submit button of a form.
    pub submits: bool,
    /// Whether it resets a form, or switches something on and off.
    pub toggles: bool,
    /// Whether it is an anchor, or only looks like a button.
    pub link: bool,
    /// The address that it leads to, if it is a link to another page.
    pub leads_to: Option<String>,
    /// Where it is.
    pub place: LoginPlace,
}
