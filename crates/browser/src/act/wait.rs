//! Waiting for text, a target, an address, or the end of the page's work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::result::ActionResult;
use crate::script;
use crate::settle::{WaitMode, ms};
use crate::target::TargetKind;
use crate::util::url_matches;
use crate::view::TOO_LARGE;
use crate::{Error, Result, Tab, Target, View, quote};

/// The page wakes us when it changes. What it cannot report, such as a value that a script sets, is seen this much later.
const MAX_SLEEP: Duration = Duration::from_secs(1);
/// A page that never stops changing is read this often at most, and with pauses this many times as long as a read.
const MIN_READ_INTERVAL: Duration = Duration::from_millis(100);
const PAUSE_PER_READ: u32 = 3;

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

fn did_not_appear(view: &View, what: &str) -> String {
    if view.truncated {
        format!("{TOO_LARGE}, and {what} did not appear in its start: wait for a selector")
    } else {
        format!("{what} did not appear")
    }
}

impl Tab {
    /// Waits until `condition` holds. With no condition, it waits for all work that is still unfinished.
    pub async fn wait(&self, condition: &Condition, time_limit: Duration) -> Result<ActionResult> {
        if matches!(condition, Condition { text: None, gone: None, target: None, url: None }) {
            return self.follow_work(time_limit).await;
        }
        let started = Instant::now();
        let look = |view: Arc<View>| async move { self.unmet(&view, condition).await };
        if let Some(what) = self.look_until(time_limit, look).await? {
            return Err(Error::WaitTimeout { seconds: started.elapsed().as_secs_f64(), what });
        }
        let outcome = self.settle_and_read(self.latest_mark(), WaitMode::Brief).await;
        self.conclude(self.mark(), self.result_when_met(condition), outcome).await
    }

    /// Reads the view at each change until `look` finds nothing amiss. Gives what it last found if time runs out.
    pub(super) async fn look_until<F>(
        &self,
        time_limit: Duration,
        look: impl Fn(Arc<View>) -> F,
    ) -> Result<Option<String>>
    where
        F: Future<Output = Result<Option<String>>>,
    {
        let started = Instant::now();
        let time_left = || time_limit.saturating_sub(started.elapsed());
        let mut is_last_look = false;
        loop {
            let read_at = Instant::now();
            let changed = self.next_change(MAX_SLEEP.min(time_left()), false);
            let amiss = match self.view().await {
                Ok(view) => look(view).await?,
                Err(Error::StillLoading(url)) => Some(format!("{url} has not answered")),
                Err(error) => return Err(error),
            };
            if amiss.is_none() {
                return Ok(None);
            }
            if time_left().is_zero() {
                if is_last_look || !self.clear_view_cache().await {
                    return Ok(amiss);
                }
                is_last_look = true;
            }
            let pause = (read_at.elapsed() * PAUSE_PER_READ).max(MIN_READ_INTERVAL);
            tokio::join!(changed, tokio::time::sleep(pause.min(time_left())));
        }
    }

    async fn follow_work(&self, time_limit: Duration) -> Result<ActionResult> {
        let mark = self.mark();
        let outcome = self.settle_and_read(self.latest_mark(), WaitMode::Following(ms(time_limit))).await;
        let summary = match &outcome {
            Ok((settled, _)) if settled.unfinished.names.is_empty() => "the page has settled".into(),
            _ => format!("waited {:.1} s", mark.at.elapsed().as_secs_f64()),
        };
        self.conclude(mark, ActionResult { is_wait: true, ..ActionResult::new(summary) }, outcome).await
    }

    fn result_when_met(&self, Condition { text, gone, target, url }: &Condition) -> ActionResult {
        let parts = [
            text.as_ref().map(|text| format!("{} is there", quote(text))),
            gone.as_ref().map(|gone| format!("{} is gone", quote(gone))),
            target.as_ref().map(|target| format!("{target} is there")),
            url.as_ref().map(|_| format!("the address is {}", self.url())),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        ActionResult { is_wait: true, awaited_text: text.clone(), ..ActionResult::new(parts.join("; ")) }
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
            Ok(found) => Ok(self.call_script_on(script::is_element_visible(found.node)).await.unwrap_or(false)),
            Err(Error::Ambiguous { .. }) => Ok(true),
            Err(Error::Stale { .. }) => Ok(false),
            Err(error) if error.is_transient() => Ok(false),
            Err(error) => Err(error),
        }
    }
}
