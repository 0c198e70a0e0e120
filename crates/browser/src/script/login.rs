//! What the scripts report about secrets. The records of a sign-in form are `webrain_signin`'s.

use serde::Deserialize;
use webrain_signin::Element;

use super::call::NodeId;

impl From<Element> for NodeId {
    fn from(Element(document, number): Element) -> Self {
        Self { document, number }
    }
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
