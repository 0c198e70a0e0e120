//! Finding a form field, and what kind of widget it is.

use std::sync::Arc;

use super::aim::Actionable;
use super::retry::Retry;
use crate::script::{self, FieldInfo, FieldKind, NodeId};
use crate::target::{Found, Want};
use crate::{Error, Result, Tab, Target, View};

/// A field that is ready to be set.
pub(super) struct ReadyField {
    pub view: Arc<View>,
    pub found: Found,
    pub field: FieldInfo,
    /// The element that takes the value, which may lie inside the one that was named.
    pub node: NodeId,
}

impl Tab {
    pub(super) async fn field(&self, node: NodeId) -> Result<FieldInfo> {
        self.ask_of(script::field_info(node)).await
    }

    /// Finds a field and waits until it can be set. A read-only line may still open a list of choices.
    pub(super) async fn ready_field(&self, target: &Target, want: Want) -> Result<ReadyField> {
        let mut retry = Retry::new();
        loop {
            let Actionable { view, found, .. } = self.wait_actionable(target, want, true, &mut retry).await?;
            let error = match self.field(found.node).await {
                Ok(field) if field.readonly && (want == Want::Field || field.kind != FieldKind::Line) => {
                    Error::ReadOnly(found.described)
                }
                Ok(field) => {
                    return Ok(ReadyField { node: NodeId { number: field.node, ..found.node }, view, found, field });
                }
                Err(error) => error,
            };
            retry.after(self, error).await?;
        }
    }
}
