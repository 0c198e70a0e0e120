//! Getting the page that a reading tool is to read: over HTTP, from a file, from the browser, or the current tab.

use std::io::Read;

use url::Url;
use webrain_browser::{Click, Tab, Visit};
use webrain_crawl::Render;
use webrain_crawl::polite::Patience;
use webrain_policy::{Source, Zone};
use webrain_scrape::dom::{MAX_HTML_BYTES, ParseError};
use webrain_scrape::http::{Client, Request, parse_headers, pass_credentials};
use webrain_scrape::{Body, Document, Page};

use super::obstacle::{self, SIGN_IN_FIRST};
use super::render::{OwnTab, load, page_of, page_with_all_rows};
use crate::tools::browse::visit;
use crate::{Call, Context, Error, Reply, Result};

/// A page, and the means to go on from it.
pub struct Reader<'c> {
    /// The page at hand.
    pub page: Page,
    means: Means<'c>,
}

struct Means<'c> {
    call: &'c Call,
    render: Render,
    /// Where the page at hand came from, and on whose word.
    visit: Option<Visit>,
    client: Option<Client>,
    own_tab: Option<OwnTab>,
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
        let mut means = Means { call, render, visit: None, client: None, own_tab: None, current_tab: None };
        let page = match url.filter(|url| !url.trim().is_empty()) {
            Some(typed) if pages > 1 || call.batched => means.load_patiently(visit(call, typed)?, false).await?,
            Some(typed) => means.load(visit(call, typed)?).await?,
            None => page_of(means.current_tab.insert(call.tab().await.or_try("give url, or navigate first")?)).await?,
        };
        Ok(Self { page, means })
    }

    /// The tab that shows the page, if a browser does.
    pub fn tab(&self) -> Option<&Tab> {
        self.means.own_tab.as_ref().map(|own| &own.0).or(self.means.current_tab.as_ref())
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
            let (asked, document) = (&self.means.visit.as_ref()?.url, self.page.document()?);
            // In a batch nobody would see a note beside the page.
            let is_unasked = self.means.call.batched && document.is_sign_in_unnamed_by(asked);
            (is_unasked || document.is_sign_in_instead_of(asked)).then(|| obstacle::sign_in_page(&self.page))
        })
    }

    /// The document, unless an error page, a challenge or another sort of file stands in its place.
    pub fn document(&self) -> Result<&Document> {
        if let Some(obstacle) = self.obstacle() {
            return Err(obstacle);
        }
        let (what, next) = match &self.page.body {
            Body::Html(document) => return Ok(document),
            Body::Text(_) => ("plain text or data", "read it with fetch"),
            Body::Pdf(_) => ("a PDF", "read it with fetch or pdf_extract"),
            Body::Binary(_) => ("a binary file", "save it with download"),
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
        if self.page.document().is_some_and(Document::is_sign_in) && self.obstacle().is_none() {
            reply = reply.with_warning(format!("this is a sign-in page; for what lies behind it, {SIGN_IN_FIRST}"));
        }
        if self.page.needs_browser() {
            reply = reply.with_warning("this page needs a browser: scripts fill it; set render to always");
        }
        reply
    }

    /// Tries the browser for a page whose HTML lacks what is sought, and says whether it did.
    pub async fn retry_in_browser(&mut self) -> Result<bool> {
        let may_differ = !self.page.rendered && self.page.document().is_some_and(Document::has_scripts);
        if !(may_differ && self.means.may_render(&self.page)) {
            return Ok(false);
        }
        self.move_to_browser().await.map(|()| true)
    }

    /// Loads the page at hand in the browser, unless it is there already.
    pub async fn move_to_browser(&mut self) -> Result<()> {
        let Some(visit) = self.means.visit.clone().filter(|_| !self.page.rendered) else { return Ok(()) };
        if !self.means.may_render(&self.page) {
            return Err(Error::new("that needs a browser").next("set render to always"));
        }
        self.page = self.means.show(&visit).await?;
        Ok(())
    }

    /// Adds the rows that the page's grids draw only when they are scrolled to, and says whether there were any.
    pub async fn sweep_grids(&mut self) -> Result<bool> {
        let Some(tab) = self.tab().filter(|_| self.page.rendered).cloned() else { return Ok(false) };
        let session = self.means.call.session().await?;
        let _turn = session.context.turn().await;
        Ok(page_with_all_rows(&tab).await?.map(|page| self.page = page).is_some())
    }

    /// Follows a link of the page at hand, at the pace that the host asks for.
    pub async fn follow(&mut self, url: Url) -> Result<()> {
        let from_file = self.page.url.scheme() == "file";
        if url.scheme() == "file" && !from_file {
            return Err(webrain_policy::Refusal::Scheme("file".to_owned()).into());
        }
        let mut visit = Visit { source: Source::Content(self.page.zone), ..visit(self.means.call, url.as_str())? };
        // A browser remembers them by itself.
        if let Some(last) = self.means.visit.as_ref().filter(|_| !self.page.rendered) {
            pass_credentials(&last.url, &mut visit.url);
        }
        self.page = self.means.load_patiently(visit, self.page.rendered).await?;
        Ok(())
    }

    /// Clicks an element of the page at hand, which a browser must be showing. Gives a request that then failed.
    pub async fn click(&mut self, selector: &str) -> Result<Option<String>> {
        let tab = self.tab().ok_or_else(|| Error::new("that needs a browser"))?.clone();
        let session = self.means.call.session().await?;
        let _turn = session.context.turn().await;
        let earlier = tab.requests().0.last().map(|request| request.id);
        tab.click(&selector.parse()?, &Click::default()).await?;
        self.page = page_of(&tab).await?;
        Ok(tab.requests().0.iter().filter(|request| Some(request.id) > earlier).find_map(|request| request.fault()))
    }
}

impl Means<'_> {
    /// A saved page's scripts would call out to wherever it came from, so they run only on request.
    fn may_render(&self, page: &Page) -> bool {
        self.render == Render::Auto && page.url.scheme() != "file"
    }

    async fn load_patiently(&mut self, visit: Visit, in_browser: bool) -> Result<Page> {
        let mut patience = Patience::default();
        loop {
            let page = if in_browser { self.show(&visit).await? } else { self.load(visit.clone()).await? };
            if !patience.waits_out(page.status, &page.headers).await {
                return Ok(page);
            }
        }
    }

    async fn load(&mut self, visit: Visit) -> Result<Page> {
        let visit = self.visit.insert(visit).clone();
        if self.render == Render::Always {
            return self.show(&visit).await;
        }
        let page = if visit.url.scheme() == "file" { self.read_file(&visit.url)? } else { self.get(&visit).await? };
        if !self.may_render(&page) {
            return Ok(page);
        }
        // A running browser may have passed the check already. None is started for one: that is solve_challenge's job.
        let was_passed = page.challenge().is_some() && self.call.running_session().await?.is_some();
        if was_passed || (page.needs_browser() && page.challenge().is_none()) {
            return self.show(&visit).await.during(format!("{} needs a browser", page.url));
        }
        Ok(page)
    }

    async fn show(&mut self, visit: &Visit) -> Result<Page> {
        let tab = match self.own_tab.take() {
            Some(tab) => tab,
            None => OwnTab::open(self.call).await?,
        };
        Ok(Page::from_rendered(load(&self.own_tab.insert(tab).0, visit).await?)?)
    }

    async fn get(&mut self, visit: &Visit) -> Result<Page> {
        let client = match &self.client {
            Some(client) => client,
            None => self.client.insert(self.call.http().await?),
        };
        let mut request = Request::get(visit.url.clone(), visit.source);
        loop {
            let page = client.send(request.clone()).await?.page().await?;
            let onward = page.document().and_then(Document::refresh);
            match onward.map(|url| request.redirect(url, 302, page.zone)).transpose()?.flatten() {
                Some(next) => request = next,
                None => return Ok(page),
            }
        }
    }

    fn read_file(&self, url: &Url) -> Result<Page> {
        let path = url.to_file_path().map_err(|()| Error::usage(format!("{url} names no local file")))?;
        let path = self.call.files().read(path)?;
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(&path).and_then(|file| file.take(MAX_HTML_BYTES as u64 + 1).read_to_end(&mut bytes));
        if read.during(format!("cannot read {}", path.display()))? > MAX_HTML_BYTES {
            return Err(ParseError::TooLong.into());
        }
        let is_html =
            path.extension().is_some_and(|extension| extension.to_string_lossy().to_ascii_lowercase().contains("htm"));
        let headers = parse_headers(is_html.then_some("Content-Type: text/html").as_slice())?;
        // A file is trusted as the user's own network is.
        Ok(Page::from_bytes(url.clone(), 200, headers, Zone::Private, bytes.into())?)
    }
}
