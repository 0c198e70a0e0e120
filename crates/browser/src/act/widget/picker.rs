//! Native date, time, colour and range inputs.

use super::recognize::Widget;
use super::verdict::{Outcome, Verdict};
use crate::act::result::delivered;
use crate::{ActionResult, Error, Result, Tab, quote, script};

impl Tab {
    pub(super) async fn set_picker(&self, Widget { found, node, field, .. }: &Widget, given: &str) -> Result<Outcome> {
        let target = found.described.clone();
        let value = super::dates::to_input_value(given, &field.format);
        let mark = self.arm().await;
        let set = self.ask_of(script::set_picker(*node, &value)).await;
        if let Ok(Err(takes)) = set {
            return Err(Error::NotTaken { target, given: quote(given), takes });
        }
        let wanted = set.clone().ok().and_then(Result::ok);
        delivered(set)?;
        let result = self.finish(mark, ActionResult::on("set", found), None).await?;
        let verdict = match (wanted, self.ask_of(script::field_value(*node)).await) {
            (Some(wanted), Ok(held)) if held != wanted => Verdict::NowHolds(quote(&held)),
            _ => Verdict::Confirmed,
        };
        Ok(Outcome { result, verdict })
    }
}
