//! The page loader: a file or HTTP first, and the browser only for a page that needs one.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use url::Url;
use webrain_extract::dom::{MAX_HTML_BYTES, ParseError};
use webrain_net::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use webrain_net::retry::{Backoff, RetryCause};
use webrain_net::{Client, HeaderMap, Request};
use webrain_policy::{FilePolicy, Refusal, Source, Zone};

use crate::{Body, Challenge, Error, Page, Render, Renderer, refresh};

/// What is asked for where a site's own Markdown would do.
const MARKDOWN_FIRST: &str = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8";

/// Loads pages.
#[derive(Clone)]
pub struct Loader {
    /// Sends the requests, with its cookies and credentials.
    pub client: Client,
    /// Shows the pages that need a browser.
    pub renderer: Arc<dyn Renderer>,
    /// Which local files may be read, if any.
    pub files: Option<FilePolicy>,
}

/// What to do when a server answers that it is busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    /// Return that answer. A caller who wants one page would rather be told at once.
    Never,
    /// Wait and ask again, as work on many pages has to.
    WhenBusy,
}

/// What a page that came over HTTP calls for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// It is the result.
    Done,
    /// It only redirects to this address, by a refresh.
    Follow(Url),
    /// It has to be loaded in the browser.
    Render,
}

impl Loader {
    /// Loads `url`, which `source` named. An error status or a challenge is returned as the page that it is.
    pub async fn load(&self, url: &Url, source: Source, render: Render, retry: Retry) -> Result<Page, Error> {
        self.load_request(Request::get(url.clone(), source), render, retry).await
    }

    /// [`Self::load`] for a caller who wants only the main content as Markdown, which some sites offer themselves.
    pub async fn load_markdown(&self, url: &Url, source: Source, render: Render, retry: Retry) -> Result<Page, Error> {
        let mut request = Request::get(url.clone(), source);
        request.headers.insert(ACCEPT, HeaderValue::from_static(MARKDOWN_FIRST));
        let page = self.load_request(request, render, retry).await?;
        // Some sites send this request to a Markdown file, whether or not the page has one.
        let is_refused = page.status == 406 || (page.status == 404 && page.varies_by_accept());
        let is_blank = page.is_markdown() && matches!(&page.body, Body::Text(text) if text.trim().is_empty());
        if is_refused || is_blank { self.load(url, source, render, retry).await } else { Ok(page) }
    }

    async fn load_request(&self, request: Request, render: Render, retry: Retry) -> Result<Page, Error> {
        let (url, source) = (&request.url, request.source);
        let mut backoff = Backoff::default();
        loop {
            let page = match render {
                Render::Always => self.render(url, source).await?,
                _ if url.scheme() == "file" => self.read_file(url)?,
                _ => self.fetch(request.clone(), render).await?,
            };
            if retry == Retry::Never || !backoff.wait(RetryCause::of_busy_status(page.status, &page.headers)).await {
                return Ok(page);
            }
        }
    }

    /// Loads `url` in the browser.
    pub async fn render(&self, url: &Url, source: Source) -> Result<Page, Error> {
        let rendered = self.renderer.render(&self.client.add_credentials(url), source).await?;
        Ok(Page::from_rendered(rendered)?)
    }

    /// Decides what follows `page`, which shows `challenge`.
    ///
    /// [`Self::load`] takes these steps in a loop. A crawl takes them through its queue.
    pub fn next_step(&self, page: &Page, challenge: Option<Challenge>, render: Render) -> Step {
        if challenge.is_some() {
            // Its refresh is not followed, and a browser is started only for one that it passes by itself.
            let is_waited_out = challenge == Some(Challenge::Script) && self.renderer.starts_for_script_checks();
            let may_pass = render == Render::Auto && (is_waited_out || self.renderer.may_have_clearance());
            return if may_pass { Step::Render } else { Step::Done };
        }
        let Some(document) = page.document() else { return Step::Done };
        if page.status >= 400 {
            return Step::Done;
        }
        if let Some(target) = refresh::redirect_target(document, &page.headers) {
            return Step::Follow(target);
        }
        match render {
            Render::Always => Step::Render,
            Render::Auto if page.needs_browser() => Step::Render,
            _ => Step::Done,
        }
    }

    async fn fetch(&self, mut request: Request, render: Render) -> Result<Page, Error> {
        loop {
            let page = Page::from_response(self.client.send(request.clone()).await?).await?;
            match self.next_step(&page, page.challenge(), render) {
                Step::Done => return Ok(page),
                Step::Follow(target) => match request.redirect(target, 302, page.zone)? {
                    Some(next) => request = next,
                    None => return Ok(page),
                },
                Step::Render => {
                    return match self.render(&request.url, request.source).await {
                        Err(Error::Render(cause)) => Err(Error::NeedsBrowser { url: Box::new(page.url), cause }),
                        result => result,
                    };
                }
            }
        }
    }

    /// A saved page is never rendered unasked: its scripts would call out to wherever it came from.
    fn read_file(&self, url: &Url) -> Result<Page, Error> {
        let Some(files) = &self.files else { return Err(Error::Http(Refusal::Scheme("file".to_owned()).into())) };
        let path = files.read(url.to_file_path().map_err(|()| Error::NotAFile(Box::new(url.clone())))?)?;
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(MAX_HTML_BYTES as u64 + 1).read_to_end(&mut bytes));
        if let Err(cause) = read {
            return Err(Error::Read { path, cause });
        }
        if bytes.len() > MAX_HTML_BYTES {
            return Err(ParseError::TooLong.into());
        }
        let mut headers = HeaderMap::new();
        if path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().contains("htm") {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/html"));
        }
        // A file is trusted as the user's own network is.
        Ok(Page::from_bytes(url.clone(), 200, headers, Zone::Private, bytes.into())?)
    }
}
