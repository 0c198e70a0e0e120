//! Telling a page that has changed or gone from a site that gives one answer at every address, as during maintenance.
//!
//! Before a refresh gives up the text of a page, it asks for other kept pages, the controls. One that still has an
//! answer of its own shows that the site is up.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use url::Url;
use webrain_load::is_sign_in_address;
use webrain_net::retry::RetryCause;

use super::failure::keep_delay;
use super::{Found, Visitor};
use crate::frontier::{Control, Outcome, Task};
use crate::report::{Record, SIGNED_OUT};
use crate::throttle::Signal;

/// If this many other controls have lost their text, an unchanged first page is taken to come from a cache.
const MIN_TO_DOUBT_FIRST_PAGE: usize = 3;

/// What has taken the place of a page's text.
enum Loss {
    Missing,
    Redirect(Url),
    Text(Box<Record>),
}

impl Visitor {
    /// What becomes of `task` if `found` would cost it its kept text, and no control shows that the site is up.
    pub(super) async fn stand_in(self: &Arc<Self>, task: &Task, found: &Found, signal: &mut Signal) -> Option<Outcome> {
        let (kept, loss) = loss_of(task, found)?;
        let is_target = |control: &Control| matches!(&loss, Loss::Redirect(target) if *target == control.url);
        let mut controls: Vec<_> = self.controls.iter().collect();
        controls.retain(|it| it.url.origin() == task.url.origin() && it.url != task.url);
        controls.retain(|it| it.hash != kept.hash && !is_target(it));
        controls.sort_by_key(|it| (it.depth == 0, it.key != self.last_good_control.load(Relaxed)));
        let is_first_page_doubted = controls.iter().filter(|it| it.depth > 0).count() >= MIN_TO_DOUBT_FIRST_PAGE;
        let mut failure = None;
        for control in &controls {
            keep_delay(task).await;
            let mut its_signal = Signal::None;
            let (outcome, links) = match self.page(&task_for(control, task), &mut its_signal).await {
                Ok(found) => found,
                Err(error) => {
                    failure = RetryCause::of_error(&error).map(Signal::from).or(failure);
                    continue;
                }
            };
            let is_trusted = control.depth > 0 || !is_first_page_doubted;
            let shows_site_is_up = match outcome {
                Outcome::Closed(_) => return Some(outcome),
                Outcome::Unchanged { .. } => is_trusted,
                Outcome::Page(page) if page.record.hash == control.hash => is_trusted,
                Outcome::Page(page) => {
                    page.record.error.is_none()
                        && page.line.read().is_ok_and(|(now, _)| !loss.has_replaced(&kept, control, &now))
                }
                Outcome::Redirect { .. } => links.iter().any(|link| {
                    let target = landing(&control.url, &link.url);
                    target != task.url && !matches!(&loss, Loss::Redirect(same) if *same == target)
                }),
                Outcome::Retry { .. } => {
                    failure = Some(its_signal);
                    false
                }
                _ => false,
            };
            if shows_site_is_up {
                self.last_good_control.store(control.key, Relaxed);
                return None;
            }
        }
        if let Some(failure) = failure {
            *signal = failure;
            return Some(Outcome::Outage);
        }
        let asks_to_sign_in = self.plan.subject.signed_in && found.1.iter().any(|link| is_sign_in_address(&link.url));
        let cause = if asks_to_sign_in { SIGNED_OUT } else { "it seems to be down" };
        let why = format!(
            "{cause}: {} and other pages {}, so their kept text stays; if that is for good, set fresh",
            task.url,
            loss.describe()
        );
        (!controls.is_empty()).then_some(Outcome::Closed(why))
    }
}

impl Loss {
    /// Whether `control` now shows the text that has replaced `kept`. That may name the request, so a new title in
    /// common is enough, and so are a new first line and most words.
    fn has_replaced(&self, kept: &Record, control: &Control, now: &Record) -> bool {
        let Self::Text(text) = self else { return false };
        text.hash == now.hash
            || (text.title == now.title && now.title != control.title)
            || (first_line(text) != first_line(kept) && is_alike(text, now))
    }

    fn describe(&self) -> String {
        match self {
            Self::Missing => "are missing".to_owned(),
            Self::Redirect(target) => format!("lead to {}", &target[..url::Position::AfterPath]),
            Self::Text(_) => "show one and the same text".to_owned(),
        }
    }
}

/// The kept copy of a page, and what has taken its place, unless that is a mere edit or leaves the copy as it is.
fn loss_of(task: &Task, (outcome, links): &Found) -> Option<(Record, Loss)> {
    let kept = || Some(task.kept.as_ref()?.read().ok()?.0).filter(|kept| kept.hash.is_some());
    match outcome {
        Outcome::Redirect { .. } => Some((kept()?, Loss::Redirect(landing(&task.url, &links.first()?.url)))),
        Outcome::Page(page) if page.record.is_missing() => Some((kept()?, Loss::Missing)),
        Outcome::Page(page) if page.record.error.is_none() => {
            let kept = kept().filter(|kept| kept.hash != page.record.hash)?;
            let now = page.line.read().ok()?.0;
            (!is_edit(&kept, &now)).then(|| (kept, Loss::Text(Box::new(now))))
        }
        _ => None,
    }
}

fn is_edit(kept: &Record, now: &Record) -> bool {
    kept.title == now.title && is_alike(kept, now)
}

/// Whether `other` has the first line of `one`, and most of its words.
fn is_alike(one: &Record, other: &Record) -> bool {
    let [own, others] = [one, other].map(|it| it.content.iter().flat_map(|text| text.split_whitespace()));
    let [own, others] = [own, others].map(HashSet::<_>::from_iter);
    first_line(one) == first_line(other) && 2 * own.intersection(&others).count() > own.len()
}

fn first_line(record: &Record) -> Option<&str> {
    record.content.as_deref()?.lines().next()
}

/// Where a redirect leads, without the parameters that only say where it came from.
fn landing(from: &Url, target: &Url) -> Url {
    let mut landing = target.clone();
    if from.query().is_none() || target.query_pairs().any(|(_, value)| value.contains(from.path())) {
        landing.set_query(None);
    }
    landing
}

/// A first try at `control`, made in the course of `task`.
fn task_for(control: &Control, task: &Task) -> Task {
    Task {
        url: control.url.clone(),
        source: control.source,
        depth: control.depth,
        validators: control.validators.clone(),
        hops: 0,
        attempts: 0,
        is_last_try: false,
        is_kept: false,
        kept: None,
        ..task.clone()
    }
}
