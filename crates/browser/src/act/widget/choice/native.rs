//! Choosing in a `<select>`.

use super::names::{Likeness, best_match, match_start, offered, quote_all};
use crate::act::result::delivered;
use crate::act::widget::recognize::Widget;
use crate::act::widget::verdict::{Outcome, Verdict};
use crate::script::{self, ListOption, NativeList, NodeId};
use crate::{ActionResult, Error, Result, Tab, quote};

impl NativeList {
    /// The indexes of the options that `wanted` names, or else the part of it that names none.
    fn indexes_of<'a>(&self, wanted: &'a str) -> Result<Vec<usize>, &'a str> {
        let is_enabled = |at: usize| !self.options[at].disabled;
        if !self.multiple {
            let at = best_match(&self.options, wanted, Likeness::Partial).filter(|&at| is_enabled(at));
            return Ok(vec![at.ok_or(wanted)?]);
        }
        let parts: Vec<_> = wanted.split(',').collect();
        let mut rest = if wanted.trim().is_empty() { &[][..] } else { &parts[..] };
        let mut indexes = Vec::new();
        while !rest.is_empty() {
            let found = match_start(&self.options, rest, Likeness::Partial).filter(|&(at, _)| is_enabled(at));
            let (at, count) = found.ok_or(rest[0].trim())?;
            indexes.push(at);
            rest = &rest[count..];
        }
        Ok(indexes)
    }

    fn selected_labels(&self) -> Vec<String> {
        self.options.iter().filter(|option| option.selected).map(ListOption::label).collect()
    }
}

impl Tab {
    /// What a `<select>` offers, for a message.
    pub(in crate::act) async fn native_options(&self, node: NodeId) -> Result<String> {
        Ok(offered(&self.call_script_on(script::list_options(node)).await?.options, ""))
    }

    pub(in crate::act::widget) async fn choose_native(&self, widget: &Widget, value: &str) -> Result<Outcome> {
        let Widget { found, node, .. } = widget;
        let list = self.call_script_on(script::list_options(*node)).await?;
        let mut indexes = list.indexes_of(value).map_err(|missing| Error::NoSuchOption {
            target: found.described.clone(),
            wanted: quote(missing),
            offered: offered(&list.options, missing),
        })?;
        indexes.sort_unstable();
        indexes.dedup();
        let wanted: Vec<_> = indexes.iter().map(|&at| list.options[at].label()).collect();

        let mark = self.begin_action().await;
        delivered(self.call_script_on(script::select_options(*node, &indexes)).await)?;
        let summary = ActionResult::on(&format!("selected {} in", quote_all(&wanted)), found);
        let result = self.finish(mark, summary, None).await?;
        let node = match &result.view {
            Some(view) if *node == found.node => found.node_in(view),
            _ => *node,
        };
        // A list that leads to another page has done its work once it is gone.
        let Ok(after) = self.call_script_on(script::list_options(node)).await else {
            return Ok(Outcome::confirmed(result));
        };
        let held = after.selected_labels();
        let verdict = if held.len() == wanted.len() && wanted.iter().all(|label| held.contains(label)) {
            Verdict::Confirmed
        } else if held == list.selected_labels() {
            Verdict::Unchanged(quote_all(held))
        } else {
            Verdict::NowHolds(quote_all(held))
        };
        Ok(Outcome { result, verdict })
    }
}
