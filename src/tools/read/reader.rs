//! Getting the page that a reading tool is to read: over HTTP, from a file, from the browser, or the current tab.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::OnceCell;
use url::Url;
use webrain_browser::{Click, Tab, Visit};
use webrain_extract::Document;
use webrain_load::{Body, Loader, Page, Render, RenderError, Rendered, Renderer, Retry};
use webrain_policy::Source;

use super::obstacle::{self, SIGN_IN_FIRST};
use crate::rendering::{OwnTab, load, page_of, page_with_all_rows};
use crate::{Call, Context, Error, Reply, Result};

/// A page, and what is needed to go on from it.
pub struct Reader<'c> {
    /// The page at hand.
    pub page: Page,
    call: &'c Call,
    render: Render,
    /// The address that was asked for, and who named it. The current tab has none.
    asked: Option<(Url, Source)>,
    loader: Option<Loader>,
    browser: Arc<SessionBrowser>,
    /// The caller's tab, for as long as it shows the page at hand.
    current_tab: Option<Tab>,
}

impl<'c> Reader<'c> {
    /// Reads an address or a local file or, without one, the current tab.
    pub async fn open(call: &'c Call, url: Option<&str>, render: Option<Render>) -> Result<Self> {
        Self::open_first_of(1, call, url, render).await
    }

    /// Reads the first of up to so many `pages`. Longer work waits for a busy host; one page says so at once.
    pub async fn open_first_of(
        pages: usize,
        call: &'c Call,
        url: Option<&str>,
        render: Option<Render>,
    ) -> Result<Self> {
        let render = render.unwrap_or_default();
        let browser = SessionBrowser::new(call).await?;
        let Some(typed) = url.filter(|url| !url.trim().is_empty()) else {
            let tab = call.tab().or_try("give url, or `navigate` first")?;
            let page = page_of(&tab).await?;
            return Ok(Self { page, call, render, asked: None, loader: None, browser, current_tab: Some(tab) });
        };
        let url = call.caller().visit(typed)?.url;
        let loader = loader(call, &browser, vec![url.clone()]).await?;
        let retry = if pages > 1 || call.batched { Retry::WhenBusy } else { Retry::Never };
        let page = loader.load(&url, Source::Caller, render, retry).await?;
        Ok(Self {
            page,
            call,
            render,
            asked: Some((url, Source::Caller)),
            loader: Some(loader),
            browser,
            current_tab: None,
        })
    }

    /// The tab that shows the page, if a browser does.
    pub fn tab(&self) -> Option<&Tab> {
        self.browser.tab.get().map(|own| &own.0).or(self.current_tab.as_ref())
    }

    /// Where the page came from, in a word.
    pub fn via(&self) -> &'static str {
        match (self.page.rendered, self.page.url.scheme()) {
            (true, _) => "browser",
            (_, "file") => "file",
            _ => "http",
        }
    }

    /// Why the page is not the content that was asked for, if it is not.
    pub fn obstacle(&self) -> Option<Error> {
        obstacle::refusal(&self.page).or_else(|| {
            let (asked, _) = self.asked.as_ref()?;
            // In a batch nobody would see a note beside the page.
            let is_unasked = self.call.batched && self.page.is_unexpected_sign_in(asked);
            (is_unasked || self.page.is_sign_in_instead_of(asked)).then(|| obstacle::sign_in_page(&self.page))
        })
    }

    /// The document, unless an error page, a challenge or another sort of file stands in its place.
    pub fn document(&self) -> Result<&Document> {
        if let Some(obstacle) = self.obstacle() {
            return Err(obstacle);
        }
        let (what, next) = match &self.page.body {
            Body::Html(document) => return Ok(document),
            Body::Text(_) => ("plain text or data", "read it with `fetch`"),
            Body::Pdf(_) => ("a PDF", "read it with `fetch` or `pdf_extract`"),
            Body::Binary(_) => ("a binary file", "save it with `download`"),
        };
        Err(Error::new(format!("{} is {what}, not a web page", self.page.url)).next(next))
    }

    /// Adds what the caller should know of how the page was read.
    pub fn with_notes(&self, mut reply: Reply) -> Reply {
        if self.page.garbled {
            reply = reply.with_warning(
                "some bytes do not fit the encoding that the page declares (UTF-8 if none), and are shown as \u{FFFD}; with render always, the browser guesses the encoding",
            );
        }
        if self.page.is_sign_in() && self.obstacle().is_none() {
            reply = reply.with_warning(format!("this is a sign-in page; for what lies behind it, {SIGN_IN_FIRST}"));
        }
        if self.page.needs_browser() {
            reply = reply.with_warning("this page needs a browser: scripts fill it; set render to always");
        }
        reply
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

    /// Loads the page at hand in the browser, unless it is there already.
    pub async fn move_to_browser(&mut self) -> Result<()> {
        let (false, Some(loader), Some((url, source))) = (self.page.rendered, &self.loader, &self.asked) else {
            return Ok(());
        };
        if !self.may_render() {
            return Err(Error::new("that needs a browser").next("set render to always"));
        }
        self.page = loader.render(url, *source).await?;
        Ok(())
    }

    /// Adds the rows that the page's grids draw only when they are scrolled to, and says whether there were any.
    pub async fn sweep_grids(&mut self) -> Result<bool> {
        let Some(tab) = self.tab().filter(|_| self.page.rendered).cloned() else { return Ok(false) };
        Ok(page_with_all_rows(&tab).await?.map(|page| self.page = page).is_some())
    }

    /// Follows a link of the page at hand, at the pace that the host asks for.
    pub async fn follow(&mut self, url: Url) -> Result<()> {
        let from_file = self.page.url.scheme() == "file";
        if url.scheme() == "file" && !from_file {
            return Err(webrain_policy::Refusal::Scheme("file".to_owned()).into());
        }
        let source = Source::Content(self.page.zone);
        let render = if self.page.rendered { Render::Always } else { self.render };
        let loader = match &self.loader {
            Some(loader) => loader,
            None => self.loader.insert(loader(self.call, &self.browser, Vec::new()).await?),
        };
        self.page = loader.load(&url, source, render, Retry::WhenBusy).await?;
        self.asked = Some((url, source));
        Ok(())
    }

    /// Clicks an element of the page at hand, which a browser must be showing. Gives a request that then failed.
    pub async fn click(&mut self, selector: &str) -> Result<Option<String>> {
        let tab = self.tab().ok_or_else(|| Error::new("that needs a browser"))?.clone();
        let earlier = tab.requests().0.last().map(|request| request.id);
        tab.click(&selector.parse()?, &Click::default()).await?;
        self.page = page_of(&tab).await?;
        Ok(tab
            .requests()
            .0
            .iter()
            .filter(|request| Some(request.id) > earlier)
            .find_map(|request| request.failure_summary()))
    }
}

/// A loader with the session's cookies and browser, which also sends the credentials in these addresses.
async fn loader(call: &Call, browser: &Arc<SessionBrowser>, credentials: Vec<Url>) -> Result<Loader> {
    let client = call.http().await?.with_credentials(credentials);
    Ok(Loader { client, renderer: browser.clone(), files: Some(call.files()) })
}

/// Renders in the call's session, in one background tab that is opened at first need.
struct SessionBrowser {
    call: Call,
    was_running: bool,
    tab: OnceCell<OwnTab>,
}

impl SessionBrowser {
    async fn new(call: &Call) -> Result<Arc<Self>> {
        let was_running = call.running_session()?.is_some();
        Ok(Arc::new(Self { call: call.clone(), was_running, tab: OnceCell::new() }))
    }

    async fn show(&self, url: &Url, source: Source) -> Result<Rendered> {
        let tab = self.tab.get_or_try_init(async || OwnTab::open(&self.call.session().await?.context).await).await?;
        load(&tab.0, &Visit { source, ..self.call.caller().visit(url.as_str())? }).await
    }
}

impl Renderer for SessionBrowser {
    fn render<'a>(&'a self, url: &'a Url, source: Source) -> BoxFuture<'a, Result<Rendered, RenderError>> {
        Box::pin(async move { self.show(url, source).await.map_err(|error| RenderError(error.to_string())) })
    }

    fn may_have_clearance(&self) -> bool {
        self.was_running
    }
}
