//! Pages as the session's browser shows them.

use webrain_browser::{Document, Tab, TabOptions, Visit};
use webrain_load::{Page, Rendered};

use crate::{Call, Error, Result};

/// What a tab shows now, parsed.
pub async fn page_of(tab: &Tab) -> Result<Page> {
    Ok(Page::from_rendered(rendered(tab.document().await?)?)?)
}

/// The same with all the rows of its grids, if one draws only some.
pub async fn page_with_all_rows(tab: &Tab) -> Result<Option<Page>> {
    let Some(document) = tab.document_with_all_rows().await? else { return Ok(None) };
    Ok(Some(Page::from_rendered(rendered(document)?)?))
}

/// Loads a page in a tab, and gives what it then shows.
pub async fn load(tab: &Tab, visit: &Visit) -> Result<Rendered> {
    let done = tab.navigate(visit).await?;
    if !done.summary.is_empty() {
        let error = Error::new(format!("the browser shows no page: {}", done.summary));
        return Err(error.next("set render to never, or use navigate"));
    }
    rendered(tab.document().await?)
}

fn rendered(document: Document) -> Result<Rendered> {
    let headers = document.headers.iter().filter_map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)));
    let (url, status) = (document.url.parse()?, document.status.unwrap_or(200));
    Ok(Rendered { url, status, headers: headers.collect(), zone: document.zone, html: document.html })
}

/// A tab for work of our own, which leaves the caller's tabs as they are and closes when dropped.
pub struct OwnTab(pub Tab);

impl OwnTab {
    /// Opens a blank one in the call's session.
    pub async fn open(call: &Call) -> Result<Self> {
        let options = TabOptions { background: true, ..TabOptions::default() };
        Ok(Self(call.session().await?.context.new_tab(options).await?))
    }
}

impl Drop for OwnTab {
    fn drop(&mut self) {
        self.0.discard();
    }
}
