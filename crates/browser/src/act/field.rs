//! Finding a form field, and what kind of widget it is.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::aim::Actionable;
use super::retry::Retry;
use crate::target::{Found, Want};
use crate::view::NodeId;
use crate::{Error, Result, Tab, Target, View};

/// How a field takes its value, as `field` in `page/world/fields.js` gives it.
#[derive(Debug, Deserialize)]
pub(super) struct Field {
    pub node: u32,
    pub kind: Widget,
    /// An input's type.
    pub format: String,
    pub boxes: Vec<u32>,
    /// The year, month and day, if it is one part of a date.
    pub date: Vec<u32>,
    /// Its greatest length.
    pub most: Option<usize>,
    pub readonly: bool,
    pub secret: bool,
    /// `true`, `false` or `"mixed"`, for what can be checked.
    pub checked: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Widget {
    Line,
    Lines,
    Rich,
    Code,
    /// One box for each character of a code.
    Boxes,
    /// A native date, time, colour or range.
    Picker,
    Select,
    /// A scripted drop-down that takes no text itself.
    Dropdown,
    /// A scripted slider.
    Slider,
    None,
}

/// A field that is ready to be set.
pub(super) struct Entry {
    pub view: Arc<View>,
    pub found: Found,
    pub field: Field,
    /// The element that takes the value, which may lie inside the one that was named.
    pub node: NodeId,
}

impl Tab {
    pub(super) async fn field(&self, node: NodeId) -> Result<Field> {
        self.ask_of(node, "field", &[]).await
    }

    /// Finds a field and waits until it can be set. A read-only line may still open a list of choices.
    pub(super) async fn entry(&self, target: &Target, want: Want) -> Result<Entry> {
        let mut retry = Retry::new();
        loop {
            let Actionable { view, found, .. } = self.wait_actionable(target, want, true, &mut retry).await?;
            let error = match self.field(found.node).await {
                Ok(field) if field.readonly && (want == Want::Field || field.kind != Widget::Line) => {
                    Error::ReadOnly(found.described)
                }
                Ok(field) => {
                    return Ok(Entry { node: NodeId { number: field.node, ..found.node }, view, found, field });
                }
                Err(error) => error,
            };
            retry.after(self, error).await?;
        }
    }
}
