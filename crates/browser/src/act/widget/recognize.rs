//! Finding a widget, and recognizing its pattern.

use std::sync::Arc;

use crate::act::aim::Actionable;
use crate::act::retry::Retry;
use crate::script::{self, FieldInfo, NodeId, Pattern, Role};
use crate::target::{Found, TargetKind};
use crate::{Error, Result, Tab, Target, View};

/// A widget whose pattern is known.
pub(super) struct Widget {
    pub view: Arc<View>,
    pub found: Found,
    pub field: FieldInfo,
    /// The element that takes the value, which may lie inside the one that was named.
    pub node: NodeId,
}

impl Widget {
    /// The part of an editor that was named, or else the whole field.
    pub fn part(&self) -> NodeId {
        NodeId { number: self.field.part.unwrap_or(self.node.number), ..self.node }
    }
}

impl Tab {
    /// Another field in the same document as `widget`.
    pub(super) async fn widget_at(&self, widget: &Widget, number: u32) -> Result<Widget> {
        let node = NodeId { number, ..widget.node };
        let found = Found { node, point: None, ..widget.found.clone() };
        Ok(Widget { view: widget.view.clone(), found, field: self.field(node).await?, node })
    }

    pub(super) async fn field(&self, node: NodeId) -> Result<FieldInfo> {
        self.call_script_on(script::field_info(node)).await
    }

    /// Finds a widget, whether or not it can be used.
    pub(super) async fn find_widget(&self, target: &Target, target_kind: TargetKind) -> Result<Widget> {
        let (view, found) = self.find_target(target, target_kind).await?;
        let field = self.field(found.node).await?;
        Ok(Widget { node: NodeId { number: field.node, ..found.node }, view, found, field })
    }

    /// Finds a widget to choose in. Many have no name, and only follow the words that label them.
    pub(super) async fn usable_choice(&self, target: &Target) -> Result<Widget> {
        let Widget { view, mut found, field, node } = self.usable_widget(target, TargetKind::Choice).await?;
        if !matches!(found.described.role, Role::Text | Role::Clickable) {
            return Ok(Widget { view, found, field, node });
        }
        found.node.number = self.call_script_on(script::widget_after_label(found.node)).await?;
        if let Some((_, control)) = view.control_of(found.node).filter(|(_, control)| control.is_field()) {
            found.described = control.into();
        }
        let field = self.field(found.node).await?;
        Ok(Widget { node: NodeId { number: field.node, ..found.node }, view, found, field })
    }

    /// Finds a widget and waits until it can be set. A read-only line may still open a list of choices.
    pub(super) async fn usable_widget(&self, target: &Target, target_kind: TargetKind) -> Result<Widget> {
        let mut retry = Retry::new();
        loop {
            let Actionable { view, found, .. } = self.wait_actionable(target, target_kind, true, &mut retry).await?;
            let error = match self.field(found.node).await {
                Ok(field) if field.readonly && (target_kind == TargetKind::Field || field.pattern != Pattern::Line) => {
                    Error::ReadOnly(found.described)
                }
                Ok(field) => {
                    return Ok(Widget { node: NodeId { number: field.node, ..found.node }, view, found, field });
                }
                Err(error) => error,
            };
            retry.after(self, error).await?;
        }
    }
}
