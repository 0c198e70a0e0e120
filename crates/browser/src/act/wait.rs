//! Waiting for text, a target or an address.

use std::time::{Duration, Instant};

use super::result::ActionResult;
use crate::script;
use crate::target::TargetKind;
use crate::view::TOO_LARGE;
use crate::{Error, Result, Tab, Target, View, quote};

/// The page wakes us when it changes; polling catches what it cannot report, such as a change in a frame.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// What to wait for. All that is given must hold at once; with nothing given, the page need only settle.
#[derive(Clone, Debug, Default)]
pub struct Condition {
    /// Whole words that must be in view, elsewhere than in a field that they were typed into.
    pub text: Option<String>,
    /// Words, or a target, that must no longer be in view.
    pub gone: Option<String>,
    /// A target that must be in view.
    pub target: Option<Target>,
    /// A part of the address, in which `*` stands for anything.
    pub url: Option<String>,
}

fn url_matches(url: &str, pattern: &str) -> bool {
    let mut rest = url;
    for part in pattern.split('*') {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    true
}

fn did_not_appear(view: &View, what: &str) -> String {
    if view.truncated {
        format!("{TOO_LARGE}, and {what} did not appear in its start: wait for a selector")
    } else {
        format!("{what} did not appear")
    }
}

impl Tab {
    /// Waits until `condition` holds, and the page has settled.
    pub async fn wait(&self, condition: &Condition, time_limit: Duration) -> Result<ActionResult> {
        let started = Instant::now();
        let unmet = loop {
            let mark = self.arm().await;
            let unmet = match self.view().await {
                Ok(view) => self.unmet(&view, condition).await?,
                Err(Error::StillLoading(url)) => Some(format!("{url} has not answered")),
                Err(error) => return Err(error),
            };
            match unmet {
                None => return self.finish(mark, self.result_when_met(condition), None).await,
                Some(what) if started.elapsed() >= time_limit => break what,
                Some(_) => self.wait_for_change(POLL_INTERVAL.min(time_limit.saturating_sub(started.elapsed()))).await,
            }
        };
        Err(Error::WaitTimeout { seconds: started.elapsed().as_secs_f64(), what: unmet })
    }

    fn result_when_met(&self, Condition { text, gone, target, url }: &Condition) -> ActionResult {
        let parts = [
            text.as_ref().map(|text| format!("{} is there", quote(text))),
            gone.as_ref().map(|gone| format!("{} is gone", quote(gone))),
            target.as_ref().map(|target| format!("{target} is there")),
            url.as_ref().map(|_| format!("the address is {}", self.url())),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        ActionResult {
            awaited_text: text.clone(),
            ..ActionResult::new(if parts.is_empty() { "the page has settled".into() } else { parts.join("; ") })
        }
    }

    /// The first part of the condition that does not hold, in words.
    async fn unmet(&self, view: &View, Condition { text, gone, target, url }: &Condition) -> Result<Option<String>> {
        if let Some(text) = text
            && !view.says(text)
        {
            return Ok(Some(did_not_appear(view, &quote(text))));
        }
        if let Some(gone) = gone
            && (view.says(gone) || self.is_in_view(view, &gone.parse()?).await.unwrap_or(false))
        {
            return Ok(Some(format!("{} is still there", quote(gone))));
        }
        if let Some(gone) = gone
            && view.truncated
            && !gone.parse::<Target>()?.is_selector()
        {
            return Ok(Some(format!("{TOO_LARGE}, so {} may still be there: name it by a selector", quote(gone))));
        }
        if let Some(target) = target
            && !self.is_in_view(view, target).await?
        {
            return Ok(Some(did_not_appear(view, &target.to_string())));
        }
        if let Some(pattern) = url
            && !url_matches(&view.url, pattern)
        {
            return Ok(Some(format!("the address {} does not match {}", view.url, quote(pattern))));
        }
        Ok(None)
    }

    async fn is_in_view(&self, view: &View, target: &Target) -> Result<bool> {
        match self.locate(view, target, TargetKind::Part).await {
            Ok(found) => Ok(self.ask_of(script::is_element_visible(found.node)).await.unwrap_or(false)),
            Err(Error::Ambiguous { .. }) => Ok(true),
            Err(Error::Stale { .. }) => Ok(false),
            Err(error) if error.is_transient() => Ok(false),
            Err(error) => Err(error),
        }
    }
}
