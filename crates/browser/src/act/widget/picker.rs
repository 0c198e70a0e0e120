//! Native date, time, colour and range inputs.

use super::recognize::Widget;
use super::verdict::{Outcome, Verdict};
use crate::act::result::delivered;
use crate::{ActionResult, Error, Result, Tab, quote, script};

impl Tab {
    pub(super) async fn set_picker(&self, widget: &Widget, given: &str) -> Result<Outcome> {
        let Widget { found, node, field, .. } = widget;
        let before = self.call_script_on(script::field_value(*node)).await?;
        let target = found.described.clone();
        let value = super::dates::to_input_value(given, &field.format);
        let mark = self.begin_action().await;
        let set = self.call_script_on(script::set_picker(*node, &value)).await;
        if let Ok(Err(takes)) = set {
            return Err(Error::NotTaken { target, given: quote(given), takes });
        }
        let wanted = set.clone().ok().and_then(Result::ok);
        delivered(set)?;
        let result = self.finish(mark, ActionResult::on("set", found), None).await?;
        let (result, held) = if field.is_inline_editor {
            let held = self.value_after(widget, &result).await;
            (result, held)
        } else {
            self.read_committed(widget, result).await?
        };
        let verdict = match (wanted, held) {
            (Some(wanted), Some(held)) if held == wanted => Verdict::Confirmed,
            (Some(_), Some(held)) => Verdict::missed(&before, &held, false),
            _ => Verdict::unreadable(),
        };
        Ok(Outcome { result, verdict })
    }
}
