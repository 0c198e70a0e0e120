//! Telling the caller what a tab shows, or what an action changed.

use std::fmt;
use std::sync::Arc;

use crate::script::{self, HiddenMatch, NodeId};
use crate::target::Want;
use crate::view::Written;
use crate::{ActionResult, Context, Error, Result, Tab, Target, View, lock, quote};

/// The reply to an action, in the order in which it is written.
#[derive(Debug, Default)]
pub struct Report {
    /// What was done.
    pub summary: String,
    /// The address and title, when they are news.
    pub header: String,
    page: Written,
    notes: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let page = self.page.to_string();
        let parts = [&self.summary, &self.header, &page].into_iter().chain(&self.notes);
        out.write_str(&parts.filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n"))
    }
}

impl Report {
    /// The lines that come from the page.
    pub fn page_text(&self) -> &str {
        &self.page.body
    }

    /// What follows them: what was left out, and what else has happened.
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.page.notes.iter().chain(&self.notes)
    }

    /// What the page's part may take, with a little kept back for what the caller adds to the header.
    fn room(&self, budget: usize) -> usize {
        budget.saturating_sub(self.to_string().chars().count() + 40)
    }
}

fn no_change(done: &ActionResult) -> String {
    let look = if done.altered { " in the text (a screenshot shows any change of look)" } else { "" };
    match done.requests {
        0 => format!("nothing changed{look}"),
        1 => format!("nothing changed{look}; 1 request was sent"),
        count => format!("nothing changed{look}; {count} requests were sent"),
    }
}

impl Context {
    /// What has changed in the current tab since the caller was last told, in at most `budget` characters.
    pub async fn report(&self, done: ActionResult, budget: usize) -> Result<Report> {
        let mut report = Report { summary: done.summary.clone(), notes: done.notes.clone(), ..Report::default() };
        let Some(tab) = self.current() else {
            report.notes.extend(self.take_notices(None));
            return Ok(report);
        };
        let view = match done.view.clone().filter(|view| view.document == tab.mark().document) {
            Some(view) => Ok(view),
            None => tab.view().await,
        };
        let view = match view {
            Err(open @ Error::DialogOpen(_)) => {
                report.notes.extend(self.take_notices(Some(&tab)).into_iter().chain([open.to_string()]));
                return Ok(report);
            }
            other => other?,
        };
        report.notes.extend(self.take_notices(Some(&tab)));
        let told = lock(&tab.page.memory).mark_reported(&view);
        let messages = std::mem::take(&mut lock(&tab.page.memory).messages);
        let same_document = told.as_deref().filter(|told| told.document == view.document);
        let change = same_document.map(|told| (told, view.since(told, done.actor)));
        match change.filter(|(_, change)| !done.whole && !change.is_mostly_new()) {
            Some((told, change)) => {
                if view.url != told.url || view.title != told.title {
                    report.header = view.header();
                }
                report.notes.splice(..0, change.transient_messages(&messages));
                report.page = change.write(report.room(budget));
                let untold = |text: &&String| {
                    !change
                        .changed
                        .iter()
                        .any(|&at| view.lines[at].plain().to_lowercase().contains(&text.to_lowercase()))
                };
                if let Some(text) = done.sought.as_ref().filter(untold) {
                    report.page.body += &view.find(text, None, Some(report.room(budget).min(500))).body;
                } else if change.is_empty() && done.scrolled {
                    // Where the page is folded, scrolling is how a person sees more of it.
                    report.page = Some(view.write(Some(told), report.room(budget)))
                        .filter(|page| !page.notes.is_empty())
                        .unwrap_or_default();
                } else if change.is_empty() && report.header.is_empty() && report.notes.is_empty() && !done.secret {
                    report.notes.push(no_change(&done));
                }
            }
            None => {
                report.header = view.header();
                report.page = view.write(told.as_deref(), report.room(budget));
            }
        }
        Ok(report)
    }

    /// Only what was done, where the tab now is, and any new message. The next full report tells what changed.
    pub fn report_briefly(&self, done: ActionResult) -> Report {
        let tab = self.current();
        let mut report = Report { summary: done.summary, notes: done.notes, ..Report::default() };
        if let (Some(tab), Some(view)) = (&tab, done.view) {
            let before = lock(&tab.page.memory).after_last_action.replace(view.clone());
            if done.whole
                || before.as_ref().is_none_or(|before| before.document != view.document || before.url != view.url)
            {
                report.header = view.header();
            }
            report.page = view.messages_since(before.as_deref());
        }
        report.notes.extend(self.take_notices(tab.as_ref()));
        report.notes.extend(tab.and_then(|tab| tab.page.state().interruption()).map(|obstacle| obstacle.to_string()));
        report
    }

    /// What has happened besides changes to the page: tabs, downloads, a file chooser and console errors.
    pub fn take_notices(&self, tab: Option<&Tab>) -> Vec<String> {
        let mut state = self.state();
        let mut news: Vec<_> = state.notices.drain(..).collect();
        news.extend(state.downloads.take_notices());
        drop(state);
        let Some(mut state) = tab.map(|tab| tab.page.state()) else { return news };
        if state.file_chooser.as_mut().is_some_and(|chooser| !std::mem::replace(&mut chooser.reported, true)) {
            news.push("a file chooser opened; give it files with upload, on the same target".into());
        }
        news.extend(state.console.untold.take().map(|(count, first)| match count {
            1 => format!("console error: {}", quote(&first)),
            _ => format!("{count} console errors, the first: {}", quote(&first)),
        }));
        let failed = state.network.take_failures();
        news.extend(failed.first().map(|first| match failed.len() {
            1 => format!("request failed: {first}"),
            count => format!("{count} requests failed, the first: {first}"),
        }));
        news
    }
}

impl Tab {
    /// Reads the tab, and notes that the caller has been shown this view.
    pub async fn show(&self) -> Result<Arc<View>> {
        let view = self.view().await?;
        lock(&self.page.memory).mark_reported(&view);
        Ok(view)
    }

    /// The view of one part of the page.
    pub async fn part(&self, target: &Target) -> Result<View> {
        let (view, found) = self.find_target(target, Want::Part).await?;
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
        let mut report =
            Report { header: view.header(), notes: self.context.take_notices(Some(self)), ..Report::default() };
        report.page = match (target, offset) {
            (None, None) => view.write(None, report.room(budget)),
            _ => view.write_page(offset.unwrap_or_default(), report.room(budget)),
        };
        Ok(report)
    }

    /// The lines that best match `query`. Without a `budget`, only the first few.
    pub async fn find(&self, query: &str, role: Option<&str>, budget: Option<usize>) -> Result<Report> {
        let view = self.view().await?;
        let mut report = Report { page: view.find(query, role, budget), ..Report::default() };
        if report.page.body.is_empty() {
            report.summary = format!(
                "no match for {}{}",
                quote(query),
                role.map(|role| format!(" with the role {role}")).unwrap_or_default()
            );
        }
        if !view.shows(query.trim_matches('"')) {
            report.notes.extend(self.hidden_match(&view, query).await);
        }
        Ok(report)
    }

    async fn hidden_match(&self, view: &View, query: &str) -> Option<String> {
        for world in self.worlds() {
            let Ok(Some(HiddenMatch { opener })) = self.ask(&world, script::find_hidden_text(query)).await else {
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
