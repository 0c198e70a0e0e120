//! Checkboxes, radio buttons and switches.

use super::recognize::Widget;
use super::verdict::Outcome;
use crate::script::Role;
use crate::{ActionResult, Error, Result, Tab};

impl Tab {
    pub(super) async fn set_toggle(
        &self,
        Widget { view, found, field, .. }: &Widget,
        checked: bool,
    ) -> Result<Outcome> {
        let target = found.described.clone();
        let verb = if checked { "checked" } else { "unchecked" };
        let Some(state) = &field.checked else {
            let (wanted, help) = ("a checkbox, radio button or switch", "`click` it instead");
            return Err(Error::WrongKind { target, wanted, help });
        };
        if *state == checked {
            return Ok(Outcome::already(verb, found));
        }
        if !checked && target.role == Role::Radio {
            let (wanted, help) = ("a box that can be cleared", "`check` another radio button of its group");
            return Err(Error::WrongKind { target, wanted, help });
        }
        let mark = self.click_found(view, found).await?;
        let result = self.finish(mark, ActionResult::on(verb, found), None).await?;
        let node = result.view.as_ref().map_or(found.node, |view| found.node_in(view));
        match self.field(node).await.map(|field| field.checked) {
            Ok(Some(state)) if state != checked => {
                Err(Error::NotKept { target, held: format!("it is still not {verb}") })
            }
            _ => Ok(Outcome::confirmed(result)),
        }
    }
}
