//! Checkboxes, radio buttons and switches.

use super::recognize::Widget;
use super::verdict::{Outcome, Verdict};
use crate::act::retry::Retry;
use crate::script::{self, NodeId, Toggle};
use crate::target::Found;
use crate::{ActionResult, Error, Result, Tab, quote};

fn state_name(checked: Option<bool>) -> &'static str {
    match checked {
        Some(true) => "checked",
        Some(false) => "unchecked",
        None => "mixed",
    }
}

impl Tab {
    pub(super) async fn set_toggle(&self, Widget { view, found, .. }: &Widget, checked: bool) -> Result<Outcome> {
        let verb = state_name(Some(checked));
        let start = self.usable_toggle(found, checked).await?;
        if start.checked == Some(checked) {
            return Ok(Outcome::already(verb, found));
        }

        let mut toggle = start;
        let mut result = ActionResult::on(verb, found);
        // A mixed box goes to one state or the other, so it may need a second click.
        for _ in 0..if start.checked.is_none() { 2 } else { 1 } {
            let pressable = Found { node: NodeId { number: toggle.pressable, ..found.node }, ..found.clone() };
            let mark = self.click_found(view, &pressable).await?;
            result = self.finish(mark, ActionResult::on(verb, found), None).await?;
            let node = result.view.as_ref().map_or(found.node, |view| found.node_in(view));
            let Ok(Some(now)) = self.call_script_on(script::read_toggle(node)).await else {
                return Ok(Outcome { result, verdict: Verdict::unreadable() });
            };
            toggle = now;
            if toggle.checked == Some(checked) {
                return Ok(Outcome::confirmed(result));
            }
        }
        let held = quote(state_name(toggle.checked));
        let verdict = if toggle.checked == start.checked { Verdict::Unchanged(held) } else { Verdict::NowHolds(held) };
        Ok(Outcome { result, verdict })
    }

    /// Reads a toggle, and waits until it can be given this state.
    async fn usable_toggle(&self, found: &Found, checked: bool) -> Result<Toggle> {
        let wrong_kind = |wanted, help| Error::WrongKind { target: found.described.clone(), wanted, help };
        let mut retry = Retry::new();
        loop {
            match self.call_script_on(script::read_toggle(found.node)).await? {
                None => return Err(wrong_kind("a checkbox, radio button or switch", "`click` it instead")),
                Some(toggle) if toggle.checked == Some(checked) => return Ok(toggle),
                Some(toggle) if toggle.radio && !checked => {
                    return Err(wrong_kind("a box that can be cleared", "`check` another radio button of its group"));
                }
                Some(toggle) if toggle.disabled => retry.after(self, Error::Disabled(found.described.clone())).await?,
                Some(toggle) => return Ok(toggle),
            }
        }
    }
}
