//! Reports: what a tab shows, or what an action changed.

use std::sync::Arc;

use crate::script::{self, HiddenMatch, NodeId};
use crate::target::TargetKind;
use crate::view::{PageText, TOO_LARGE};
use crate::{ActionResult, Context, Error, Message, Result, Tab, Target, View, clip, lock, quote};

/// Room that is left for what the caller adds to the header.
const HEADER_RESERVE_CHARS: usize = 40;
/// Room for the lines that hold the text that `wait` waited for.
const MAX_AWAITED_TEXT_CHARS: usize = 500;
/// How much of a console error's first line is quoted.
const MAX_ERROR_CHARS: usize = 160;
/// How much of the place of a console error is quoted.
const MAX_PLACE_CHARS: usize = 100;

/// The reply to an action, in the order in which it is written.
#[derive(Debug, Default)]
pub struct Report {
    /// What was done.
    pub summary: String,
    /// The address and title, if they have changed.
    pub header: String,
    page: PageText,
    notes: Vec<String>,
    /// The note about new console errors, and the first of them.
    console_errors: Option<(String, Message)>,
}

impl Report {
    /// The lines that come from the page.
    pub fn page_text(&self) -> &str {
        &self.page.body
    }

    /// What follows them: what was left out, and what else has happened.
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.page.notes.iter().chain(self.own_notes())
    }

    fn own_notes(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().chain(self.console_errors.iter().map(|(note, _)| note))
    }

    /// The console error that it quotes.
    pub fn console_error(&self) -> Option<&Message> {
        self.console_errors.as_ref().map(|(_, first)| first)
    }

    /// Adds the file and line that the console error came from.
    pub fn locate_console_error(&mut self, place: &str) {
        if let Some((note, _)) = &mut self.console_errors {
            *note += &format!(" at {}", quote(&clip(place, MAX_PLACE_CHARS)));
        }
    }

    /// Adds what has happened in a tab besides changes to its page.
    fn take_notices(&mut self, tab: &Tab) {
        self.notes.extend(tab.context.take_notices());
        let mut state = tab.page.state();
        if let Some(chooser) = &mut state.file_chooser
            && !chooser.reported
        {
            chooser.reported = true;
            self.notes.push("a file chooser opened; give it files with `upload`, on the same target".into());
        }
        match &*state.network.take_failures() {
            [] => {}
            [only] => self.notes.push(format!("request failed: {only}")),
            all @ [first, ..] => self.notes.push(format!("{} requests failed, the first: {first}", all.len())),
        }
        self.console_errors = state.console.unreported_errors.take().map(|(count, first)| {
            let text = tab.page.passwords.text(&first.text).into_owned();
            let line = quote(&clip(text.lines().next().unwrap_or_default(), MAX_ERROR_CHARS));
            let note = match count {
                1 => format!("console error: {line}"),
                _ => format!("{count} console errors, the first: {line}"),
            };
            (note, first)
        });
    }

    /// How many characters of `budget` are left for the page's content.
    fn room(&self, budget: usize) -> usize {
        let lines = [&self.summary, &self.header].into_iter().chain(self.own_notes());
        let used = self.page.length() + lines.map(|line| line.chars().count() + 1).sum::<usize>();
        let for_place = if self.console_errors.is_some() { MAX_PLACE_CHARS } else { 0 };
        budget.saturating_sub(used + HEADER_RESERVE_CHARS + for_place)
    }
}

fn no_change(result: &ActionResult, view: &View) -> String {
    if view.truncated {
        return format!("{TOO_LARGE}, and its start did not change: `snapshot` a part by a selector");
    }
    let look = if result.dom_changed { " in the text (a `screenshot` shows any change of look)" } else { "" };
    match result.requests {
        0 => format!("nothing changed{look}"),
        1 => format!("nothing changed{look}; 1 request was sent"),
        count => format!("nothing changed{look}; {count} requests were sent"),
    }
}

impl Context {
    /// What has changed in the current tab since the last report, in at most `budget` characters.
    pub async fn report(&self, result: ActionResult, budget: usize) -> Result<Report> {
        let mut report = Report { summary: result.summary.clone(), notes: result.notes.clone(), ..Report::default() };
        let Some(tab) = self.current() else {
            report.notes.extend(self.take_notices());
            return Ok(report);
        };
        let view = match &result.view {
            Some(view) if view.document == tab.document_id() => Ok(view.clone()),
            _ => tab.view().await,
        };
        let view = match view {
            Err(dialog @ Error::DialogOpen(_)) => {
                report.take_notices(&tab);
                report.notes.push(dialog.to_string());
                return Ok(report);
            }
            other => other?,
        };
        report.take_notices(&tab);
        let last_view = lock(&tab.page.memory).mark_reported(&view);
        let messages = std::mem::take(&mut lock(&tab.page.memory).messages);
        if let Some(last_view) = &last_view
            && last_view.document == view.document
            && !result.whole_view
            && let (change, motion) = tab.changes_between(last_view, &view, result.element, result.is_wait).await
            && !change.is_mostly_new()
        {
            if view.url != last_view.url || view.title != last_view.title {
                report.header = view.header();
            }
            report.notes.splice(..0, change.transient_messages(&messages));
            let has_notes = report.own_notes().next().is_some();
            report.notes.extend(motion);
            report.page = change.write(report.room(budget));
            let is_in_change = |text: &str| {
                change
                    .changed
                    .iter()
                    .any(|&line| view.lines[line].plain().to_lowercase().contains(&text.to_lowercase()))
            };
            if let Some(text) = &result.awaited_text
                && !is_in_change(text)
            {
                let room = report.room(budget).min(MAX_AWAITED_TEXT_CHARS);
                report.page.body += &view.find(text, None, Some(room)).body;
            } else if change.is_empty() && result.scrolled {
                // A scroll shows another part of a folded view. Only a folded view has notes.
                let page = view.write(Some(last_view), report.room(budget));
                report.page = if page.notes.is_empty() { PageText::default() } else { page };
            } else if change.is_empty() && report.header.is_empty() && !has_notes && !result.secret {
                report.notes.insert(0, no_change(&result, &view));
            }
        } else {
            report.header = view.header();
            report.page = view.write(last_view.as_deref(), report.room(budget));
        }
        tab.note_report();
        Ok(report)
    }

    /// Only what was done, where the tab now is, and any new message. The next full report says what changed.
    pub fn report_briefly(&self, result: ActionResult) -> Report {
        let tab = self.current();
        let mut report = Report { summary: result.summary, notes: result.notes, ..Report::default() };
        if let (Some(tab), Some(view)) = (&tab, result.view) {
            let before = lock(&tab.page.memory).after_last_action.replace(view.clone());
            let same_page =
                before.as_ref().is_some_and(|before| before.document == view.document && before.url == view.url);
            if result.whole_view || !same_page {
                report.header = view.header();
            }
            report.page = view.messages_since(before.as_deref());
        }
        match &tab {
            Some(tab) => report.take_notices(tab),
            None => report.notes.extend(self.take_notices()),
        }
        if let Some(error) = tab.and_then(|tab| tab.page.state().interruption()) {
            report.notes.push(error.to_string());
        }
        report
    }

    /// What has happened outside any one page, such as new tabs and downloads.
    pub fn take_notices(&self) -> Vec<String> {
        let mut notices: Vec<_> = self.state().notices.drain(..).collect();
        notices.extend(self.state().downloads.take_notices());
        notices
    }
}

impl Tab {
    /// Reads the tab, and records that the caller has been shown this view.
    pub async fn show(&self) -> Result<Arc<View>> {
        self.clear_view_cache().await;
        let view = self.view().await?;
        lock(&self.page.memory).mark_reported(&view);
        self.note_report();
        Ok(view)
    }

    /// The view of one part of the page.
    pub async fn part(&self, target: &Target) -> Result<View> {
        let (view, found) = self.find_target(target, TargetKind::Part).await?;
        match view.groups.iter().find(|group| Some(group.reference) == found.described.reference) {
            Some(group) => Ok(view.excerpt(group.lines.clone())),
            None => self.view_of(found.node, &view).await,
        }
    }

    /// The view, folded to `budget`. With a target or an offset nothing is folded: it comes a page at a time.
    pub async fn snapshot(&self, target: Option<&Target>, offset: Option<usize>, budget: usize) -> Result<Report> {
        let view = match target {
            Some(target) => Arc::new(self.part(target).await?),
            None => self.show().await?,
        };
        let mut report = Report { header: view.header(), ..Report::default() };
        report.take_notices(self);
        report.page = match (target, offset) {
            (None, None) => view.write(None, report.room(budget)),
            _ => view.write_page(offset.unwrap_or_default(), report.room(budget)),
        };
        Ok(report)
    }

    /// The lines that best match `query`. Without a `budget`, only the first few.
    pub async fn find(&self, query: &str, role: Option<&str>, budget: Option<usize>) -> Result<Report> {
        let mut view = self.view().await?;
        let mut page = view.find(query, role, budget);
        if page.body.is_empty() && self.clear_view_cache().await {
            view = self.view().await?;
            page = view.find(query, role, budget);
        }
        let mut report = Report { page, ..Report::default() };
        if report.page.body.is_empty() {
            report.summary = format!(
                "no match for {}{}",
                quote(query),
                role.map(|role| format!(" with the role {role}")).unwrap_or_default()
            );
        }
        if view.truncated {
            report.notes.push(format!("{TOO_LARGE}, and only its start was searched: `snapshot` a part by a selector"));
        } else if !view.shows(query.trim_matches('"')) {
            report.notes.extend(self.hidden_match(&view, query).await);
        }
        Ok(report)
    }

    async fn hidden_match(&self, view: &View, query: &str) -> Option<String> {
        for world in self.worlds() {
            let Ok(Some(HiddenMatch { opener })) = self.call_script(&world, script::find_hidden_text(query)).await
            else {
                continue;
            };
            let opener = match opener {
                Some(number) => self.describe(view, NodeId { document: world.document, number }).await.ok(),
                None => None,
            };
            return Some(match opener {
                Some(opener) => format!("a match is hidden; {opener} may reveal it"),
                None => "a match is hidden; a menu, a tab or scrolling may reveal it".into(),
            });
        }
        None
    }
}
