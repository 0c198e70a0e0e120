//! Pages as the session's browser shows them.

use webrain_browser::{Context, Document, Tab, TabOptions, Unfinished};
use webrain_load::{Page, Rendered, StillLoading};
use webrain_net::HeaderMap;

use crate::Result;

/// The next step where the server itself asks who is there, which no form can answer.
pub const GIVE_CREDENTIALS: &str = "the server asks for HTTP Basic credentials and has had none that it accepts; \
    `login` gives those of a vault entry, or write them in the address, as scheme://user:password@host/";

/// What a tab shows now, parsed.
pub(super) async fn page_of(tab: &Tab) -> Result<Page> {
    Ok(Page::from_rendered(rendered(tab.document().await?)?)?)
}

/// The same, once the page has loaded all its parts or time has run out.
pub async fn loaded_page_of(tab: &Tab) -> Result<Page> {
    Ok(Page::from_rendered(rendered_when_loaded(tab).await?)?)
}

/// What a tab shows, with all the rows of its grids, if one draws only some.
pub async fn page_with_all_rows(tab: &Tab) -> Result<Option<Page>> {
    let Some(document) = tab.document_with_all_rows().await? else { return Ok(None) };
    Ok(Some(Page::from_rendered(rendered(document)?)?))
}

pub(super) async fn rendered_when_loaded(tab: &Tab) -> Result<Rendered> {
    let Unfinished { names, is_cut_short } = tab.wait_for_content().await?;
    let still_loading =
        if names.is_empty() { None } else { Some(StillLoading { what: names.join(", "), is_cut_short }) };
    Ok(Rendered { still_loading, ..rendered(tab.document().await?)? })
}

/// The response headers of what a tab shows.
pub async fn headers_of(tab: &Tab) -> Result<HeaderMap> {
    Ok(header_map(&tab.response_headers().await?))
}

fn header_map(headers: &[(String, String)]) -> HeaderMap {
    headers.iter().filter_map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?))).collect()
}

fn rendered(document: Document) -> Result<Rendered> {
    let (url, status) = (document.url.parse()?, document.status.unwrap_or(200));
    Ok(Rendered {
        url,
        status,
        headers: header_map(&document.headers),
        zone: document.zone,
        html: document.html,
        still_loading: None,
    })
}

/// A tab for work of our own, which leaves the caller's tabs as they are and closes when dropped.
pub struct OwnTab(pub Tab);

impl OwnTab {
    /// Opens a blank one.
    pub async fn open(context: &Context) -> Result<Self> {
        let options = TabOptions { background: true, ..TabOptions::default() };
        Ok(Self(context.new_tab(options).await?))
    }
}

impl Drop for OwnTab {
    fn drop(&mut self) {
        self.0.discard();
    }
}
