//! Getting the page that a reading tool is to read: over HTTP, from a file, from the browser, or the current tab.

use std::sync::Arc;

use serde::Serialize;
use tokio::task::block_in_place;
use url::Url;
use webrain_browser::{Click, Tab};
use webrain_extract::Document;
use webrain_load::{Loader, Page, Render, Retry};
use webrain_policy::{Refusal, Source};

use super::browser::SessionBrowser;
use super::obstacle::{self, SIGN_IN_FIRST};
use crate::rendering::{loaded_page_of, page_with_all_rows};
use crate::{Call, Context, Error, Reply, Result};

pub const WAIT_FIRST: &str = "`navigate` to it, `wait` for its end, and read the tab";
const GARBLED: &str = "some bytes do not fit the page's encoding, and are shown as \u{FFFD}";

/// What kind of work a page is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// This page alone. A busy server is reported at once.
    Single,
    /// The pages of a list. A busy server is waited for.
    Paging,
    /// One of a batch's addresses. A busy server is waited for, and any sign-in page that was not asked for is a
    /// failure, since nobody would see a note beside it.
    Batch,
}

impl Mode {
    /// The mode for reading up to so many pages of a list.
    pub fn for_pages(max_pages: usize) -> Self {
        if max_pages > 1 { Self::Paging } else { Self::Single }
    }
}

/// Where a page came from.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Http,
    File,
    Browser,
}

impl Via {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::File => "file",
            Self::Browser => "browser",
        }
    }
}

/// A loaded page, and what is needed to go on from it.
pub struct Reader {
    /// The page that is being read.
    pub page: Page,
    mode: Mode,
    render: Render,
    /// The address that was asked for, and who named it. The current tab has none.
    asked: Option<(Url, Source)>,
    /// Reading the current tab needs none, until a link is followed.
    loader: Option<Loader>,
    browser: Arc<SessionBrowser>,
    /// The caller's tab, if reading began there.
    current_tab: Option<Tab>,
}

impl Reader {
    /// Loads an address or a local file or, without one, reads the current tab.
    pub async fn open(call: &Call, url: Option<&str>, render: Option<Render>, mode: Mode) -> Result<Self> {
        if let Some(typed) = url {
            return Self::load(call, typed, render, mode, false).await;
        }
        let tab = call.tab().or_try("give url, or `navigate` first")?;
        let (page, browser, render) =
            (loaded_page_of(&tab).await?, SessionBrowser::new(call)?, render.unwrap_or_default());
        Ok(Self { page, mode, render, asked: None, loader: None, browser, current_tab: Some(tab) })
    }

    /// Loads an address or a local file. A caller who `takes_markdown` may get the site's own in place of a web page.
    pub async fn load(
        call: &Call,
        typed: &str,
        render: Option<Render>,
        mode: Mode,
        takes_markdown: bool,
    ) -> Result<Self> {
        let render = render.unwrap_or_default();
        let url = call.caller().visit(typed)?.url;
        let browser = SessionBrowser::new(call)?;
        let loader = browser.loader(vec![url.clone()]).await?;
        let retry = if mode == Mode::Single { Retry::Never } else { Retry::WhenBusy };
        let page = if takes_markdown {
            loader.load_markdown(&url, Source::Caller, render, retry).await?
        } else {
            loader.load(&url, Source::Caller, render, retry).await?
        };
        let asked = Some((url, Source::Caller));
        Ok(Self { page, mode, render, asked, loader: Some(loader), browser, current_tab: None })
    }

    /// Loads a frame of the page, with the page's cookies and no more trust than its links have.
    pub async fn open_frame(&self, url: &Url) -> Result<Self> {
        let loader = match &self.loader {
            Some(loader) => loader.clone(),
            None => self.browser.loader(Vec::new()).await?,
        };
        let (source, render) = (Source::Content(self.page.zone), self.render);
        let page = loader.load(url, source, render, Retry::Never).await?;
        let (asked, browser) = (Some((url.clone(), source)), self.browser.clone());
        Ok(Self { page, mode: Mode::Batch, render, asked, loader: Some(loader), browser, current_tab: None })
    }

    /// The tab that shows the page, if a browser does.
    pub fn tab(&self) -> Option<&Tab> {
        self.browser.tab().or(self.current_tab.as_ref())
    }

    /// Where the page came from.
    pub fn via(&self) -> Via {
        if self.page.rendered {
            Via::Browser
        } else if self.page.url.scheme() == "file" {
            Via::File
        } else {
            Via::Http
        }
    }

    /// Why the page is not the content that was asked for, if it is not.
    pub fn obstacle(&self) -> Option<Error> {
        if let Some(refusal) = obstacle::refusal(&self.page) {
            return Some(refusal);
        }
        let (asked, _) = self.asked.as_ref()?;
        let is_unexpected = self.mode == Mode::Batch && self.page.is_unexpected_sign_in(asked);
        if is_unexpected || self.page.is_sign_in_instead_of(asked) {
            return Some(obstacle::sign_in_page(&self.page));
        }
        None
    }

    /// The document, unless an error page, a challenge or another sort of file stands in its place.
    pub fn document(&self) -> Result<&Document> {
        if let Some(obstacle) = self.obstacle() {
            return Err(obstacle);
        }
        self.page.document().ok_or_else(|| obstacle::not_a_web_page(&self.page))
    }

    /// What the caller should know of how the page was read.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.page.garbled {
            warnings.push(GARBLED.to_owned());
        }
        if self.page.is_sign_in() && self.obstacle().is_none() {
            warnings.push(format!("this is a sign-in page; for what lies behind it, {SIGN_IN_FIRST}"));
        }
        if let Some(loading) = self.page.still_loading.as_ref().filter(|loading| !loading.is_cut_short) {
            warnings.push(loading.to_string());
        }
        if self.page.needs_browser() {
            warnings.push("this page needs a browser: scripts fill it; set render to always".to_owned());
        }
        warnings
    }

    /// Why the page is only a part of its content, if it was read while more was arriving.
    pub fn cut_short(&self) -> Option<Error> {
        Some(Error::new(self.page.cut_short()?).next(WAIT_FIRST))
    }

    /// Adds to a reply what the caller should know of how the page was read.
    pub fn annotate(&self, reply: Reply) -> Reply {
        let reply = reply.with_warnings(self.warnings());
        match self.cut_short() {
            Some(cause) => reply.partial(cause),
            None => reply,
        }
    }

    /// Runs `extract` on the document with all the rows of its grids. If the result `is_empty` and scripts may add to
    /// the page, it runs again in the browser.
    pub async fn extract_rows<T>(
        &mut self,
        extract: impl Fn(&Document) -> Result<T>,
        is_empty: impl Fn(&T) -> bool,
    ) -> Result<T> {
        self.scroll_through_grids().await?;
        let found = block_in_place(|| extract(self.document()?))?;
        if !is_empty(&found) || !self.retry_in_browser().await? {
            return Ok(found);
        }
        self.scroll_through_grids().await?;
        block_in_place(|| extract(self.document()?))
    }

    /// Tries the browser for a page whose HTML lacks what is sought, and says whether it did.
    pub async fn retry_in_browser(&mut self) -> Result<bool> {
        if !self.page.may_differ_in_browser() || !self.may_render() {
            return Ok(false);
        }
        self.move_to_browser().await?;
        Ok(true)
    }

    /// A saved page's scripts would call out to wherever it came from, so they run only on request.
    fn may_render(&self) -> bool {
        self.render == Render::Auto && self.page.url.scheme() != "file"
    }

    /// Loads the page in the browser, unless it is there already.
    pub async fn move_to_browser(&mut self) -> Result<()> {
        if self.page.rendered {
            return Ok(());
        }
        let (Some(loader), Some((url, source))) = (&self.loader, &self.asked) else { return Ok(()) };
        if !self.may_render() {
            return Err(Error::new("that needs a browser").next("set render to always"));
        }
        self.page = loader.render(url, *source).await?;
        Ok(())
    }

    /// Adds the rows that the page's grids draw only when they are scrolled to.
    pub async fn scroll_through_grids(&mut self) -> Result<()> {
        if self.page.rendered
            && let Some(tab) = self.tab()
            && let Some(page) = page_with_all_rows(tab).await?
        {
            self.page = Page { still_loading: self.page.still_loading.take(), ..page };
        }
        Ok(())
    }

    /// Follows a link of the page, at the pace that the host asks for.
    pub async fn follow(&mut self, url: Url) -> Result<()> {
        let from_file = self.page.url.scheme() == "file";
        if url.scheme() == "file" && !from_file {
            return Err(Refusal::Scheme("file".to_owned()).into());
        }
        let source = Source::Content(self.page.zone);
        let render = if self.page.rendered { Render::Always } else { self.render };
        let loader = match &self.loader {
            Some(loader) => loader,
            None => self.loader.insert(self.browser.loader(Vec::new()).await?),
        };
        self.page = loader.load(&url, source, render, Retry::WhenBusy).await?;
        self.asked = Some((url, source));
        Ok(())
    }

    /// Clicks an element of the page, which a browser must be showing. Gives a request that then failed.
    pub async fn click(&mut self, selector: &str) -> Result<Option<String>> {
        let tab = self.tab().ok_or_else(|| Error::new("that needs a browser"))?.clone();
        let earlier = tab.requests().0.last().map(|request| request.id);
        tab.click(&selector.parse()?, &Click::default()).await?;
        self.page = loaded_page_of(&tab).await?;
        let requests = tab.requests().0;
        Ok(requests.iter().filter(|request| Some(request.id) > earlier).find_map(|request| request.failure_summary()))
    }
}
