//! Checking that a page comes to be as the caller expects.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::result::ActionResult;
use crate::checks::{Checks, STATES, address_matches};
use crate::script::{self, Role};
use crate::settle::{WaitMode, ms};
use crate::target::{Matches, Shown, TargetKind};
use crate::view::{TOO_LARGE, escape_fence, has_phrase, is_same_text};
use crate::{Control, Error, Result, Tab, Target, View, clip, lock, quote};

const MAX_QUOTED_CHARS: usize = 300;
/// Even with no time left, a page gets this long to say whether it has all its content.
const MIN_CONTENT_WAIT: Duration = Duration::from_secs(2);

/// What was found in place of what was wanted. `None` if all is as wanted.
type Miss = Option<String>;

fn quoted(text: &str) -> String {
    quote(&clip(text, MAX_QUOTED_CHARS))
}

fn count_of(matches: usize) -> String {
    match matches {
        0 => "no visible match".into(),
        1 => "1 match".into(),
        _ => format!("{matches} matches"),
    }
}

/// The checks in words.
fn describe(target: Option<&Target>, checks: &Checks) -> String {
    let mut parts = Vec::new();
    parts.extend(checks.text.as_deref().map(|text| format!("the text {}", quoted(text))));
    parts.extend(checks.contains.as_deref().map(|words| format!("the words {}", quoted(words))));
    parts.extend(checks.value.as_deref().map(|value| format!("the value {}", quoted(value))));
    parts.extend(checks.checked.map(|checked| if checked { "checked" } else { "unchecked" }.to_owned()));
    parts.extend(checks.state.clone());
    parts.extend(if checks.absent { Some(0) } else { checks.count }.map(count_of));
    if target.is_some() && parts.is_empty() {
        parts.push("a visible match".into());
    }
    parts.extend(checks.url.as_deref().map(|pattern| format!("an address with {}", quoted(pattern))));
    parts.join(" and ")
}

impl Tab {
    /// Looks at the page until the checks hold, for at most `time_limit`.
    pub async fn expect(&self, target: Option<&Target>, checks: &Checks, time_limit: Duration) -> Result<ActionResult> {
        let deadline = Instant::now() + time_limit;
        let stable_target = Mutex::new(None);
        let look = |view: Arc<View>| {
            let stable_target = &stable_target;
            async move {
                if checks.url.as_ref().is_some_and(|pattern| !address_matches(&view.url, pattern)) {
                    return Ok(Some(format!("the address {}", quoted(&self.page.without_passwords(&view.url)))));
                }
                let Some(target) = target else { return Ok(self.miss_in_page(&view, checks)) };
                match self.look_at(&view, target, checks, deadline).await {
                    Ok((miss, matches)) => {
                        *lock(stable_target) = Some(matches.target);
                        Ok(miss)
                    }
                    Err(error) if error.is_transient() => Ok(Some("a page that keeps changing".into())),
                    Err(error) => Err(error),
                }
            }
        };
        let subject = target.map_or("the page".into(), Target::to_string);
        let wanted = describe(target, checks);
        if let Some(got) = self.look_until(time_limit, look).await? {
            return Err(Error::Unexpected { subject, wanted, got, seconds: time_limit.as_secs_f64() });
        }
        let targets = lock(&stable_target).take().into_iter().collect();
        Ok(ActionResult { targets, ..ActionResult::new(format!("as expected of {subject}: {wanted}")) })
    }

    /// A message that the last action brought up counts even if it has gone again, as a toast does.
    fn miss_in_page(&self, view: &View, checks: &Checks) -> Miss {
        let phrase = escape_fence(checks.contains.as_ref()?);
        let messages = lock(&self.page.memory).messages_since_action(view.document);
        if view.has_phrase(&phrase) || messages.iter().any(|message| has_phrase(message, &phrase)) {
            return None;
        }
        Some(match view.nearest_to(&phrase) {
            _ if view.truncated => format!("nothing like them, but {TOO_LARGE}: name a part by a selector"),
            Some(nearest) => format!("{} as the nearest", quoted(&nearest)),
            None => "nothing like them".into(),
        })
    }

    async fn look_at(
        &self,
        view: &View,
        target: &Target,
        checks: &Checks,
        deadline: Instant,
    ) -> Result<(Miss, Matches)> {
        let kind = match checks {
            Checks { checked: Some(_), .. } => TargetKind::Checkable,
            Checks { value: Some(_), .. } => TargetKind::Field,
            _ => TargetKind::Part,
        };
        let matches = self.locate_all(view, target, kind).await?;
        let count = matches.shown.len();
        let is_right_count = match checks.count {
            _ if checks.absent => count == 0,
            Some(wanted) => count == wanted,
            None if checks.reads_content() => count == 1,
            None => count > 0,
        };
        if view.truncated && !target.is_selector() && (count == 0 || checks.count.is_some()) {
            return Ok((Some(format!("no sure answer, since {TOO_LARGE}: use a selector")), matches));
        }
        if !is_right_count {
            return Ok((Some(count_of(count)), matches));
        }
        if checks.wants_none() {
            return Ok((self.miss_once_drawn(target, deadline).await?, matches));
        }
        for shown in matches.shown.iter().filter(|_| checks.reads_content()) {
            if let Some(miss) = self.miss_in(view, shown, checks).await? {
                return Ok((Some(miss), matches));
            }
        }
        Ok((None, matches))
    }

    /// Anything is absent from a page that has yet to draw it, so absence counts only once the page's work is done.
    async fn miss_once_drawn(&self, target: &Target, deadline: Instant) -> Result<Miss> {
        self.clear_view_cache().await;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let Ok(content) = timeout(time_left().max(MIN_CONTENT_WAIT), self.wait_for_content()).await else {
            return Ok(Some("a page that is still busy".into()));
        };
        let (mut settled, mut view) = self.settle_and_read(self.latest_mark(), WaitMode::Brief).await?;
        // Following all work would also wait for an earlier toast to go, so it is done only if some is known to matter.
        if !content?.names.is_empty() || !settled.unfinished.names.is_empty() {
            (settled, view) = self.settle_and_read(self.latest_mark(), WaitMode::Following(ms(time_left()))).await?;
        }
        let count = self.locate_all(&view, target, TargetKind::Part).await?.shown.len();
        if count > 0 {
            Ok(Some(count_of(count)))
        } else if settled.unfinished.names.is_empty() {
            Ok(None)
        } else {
            Ok(Some(format!("a page that is still busy ({})", settled.unfinished.names.join(", "))))
        }
    }

    async fn miss_in(&self, view: &View, shown: &Shown, checks: &Checks) -> Result<Miss> {
        let control = match shown {
            Shown::Element(node) => view.control_of(*node).map(|(_, control)| control),
            Shown::Lines(_) => None,
        };
        if checks.text.is_some() || checks.contains.is_some() {
            let text = self.text_of(view, shown, control).await?;
            let is_whole = checks.text.as_ref().is_none_or(|wanted| is_same_text(&text, &escape_fence(wanted)));
            let has_words = checks.contains.as_ref().is_none_or(|wanted| has_phrase(&text, &escape_fence(wanted)));
            if !is_whole || !has_words {
                return Ok(Some(format!("the text {}", quoted(&text))));
            }
        }
        if let Some(wanted) = checks.checked {
            let got = match control {
                Some(control) if control.is("mixed") => "mixed",
                Some(control) if control.is("checked") || control.is("pressed") => "checked",
                Some(control) if control.role.is_checkable() => "unchecked",
                _ => "something that cannot be checked",
            };
            if got != if wanted { "checked" } else { "unchecked" } {
                return Ok(Some(got.into()));
            }
        }
        if let Some(wanted) = checks.state.as_deref() {
            let Some(control) = control else { return Ok(Some("something that is not a control".into())) };
            for (on, off) in STATES {
                let (got, other) = if control.is(on) { (on, off) } else { (off, on) };
                if wanted == other {
                    return Ok(Some(got.into()));
                }
            }
        }
        Ok(match (&checks.value, control) {
            (None, _) => None,
            (Some(_), Some(field)) if field.is("filled") => Some("a password, which is never read".into()),
            (Some(wanted), Some(field)) if field.is_field() && self.holds(field, wanted).await => None,
            (Some(_), Some(field)) if field.is_field() => Some(format!("the value {}", quoted(&field.value))),
            (Some(_), _) => Some("something that is not a field".into()),
        })
    }

    async fn text_of(&self, view: &View, shown: &Shown, control: Option<&Control>) -> Result<String> {
        let text = match (shown, control) {
            (_, Some(field)) if field.is_field() => return Ok(field.value.clone()),
            (Shown::Lines(lines), _) => return Ok(view.said_in(lines.clone())),
            (Shown::Element(node), _) => self.call_script_on(script::visible_text(*node)).await?,
        };
        Ok(match control {
            // An `<input>` button has its words in an attribute.
            Some(control) if text.is_empty() => control.name.clone(),
            _ => escape_fence(&text).into_owned(),
        })
    }

    /// An option of a `<select>` goes by its text or its value, as in `select`.
    async fn holds(&self, field: &Control, wanted: &str) -> bool {
        if field.value == escape_fence(&wanted.replace("\r\n", "\n")) {
            return true;
        }
        if field.role != Role::Combobox {
            return false;
        }
        self.call_script_on(script::native_value(field.node)).await.is_ok_and(|value| value.as_deref() == Some(wanted))
    }
}
