//! The PDF that a tool's `path` names, on disk, at an address or in a tab.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use url::Url;
use webrain_browser::Tab;
use webrain_documents::{Info, Limits, Reader};
use webrain_net::download::name_of;
use webrain_net::{HeaderMap, Request};
use webrain_policy::Source;

use crate::reply::Status;
use crate::text::head;
use crate::{Call, Error, Result};

/// Kept back from a call's time, to answer with the pages read so far.
const TIME_TO_ANSWER: Duration = Duration::from_secs(4);

pub struct Pdf {
    content: Content,
    /// Its path or address, for messages.
    pub place: String,
    /// Its file name without the extension, for the files made from it.
    pub stem: String,
}

enum Content {
    File(PathBuf),
    Received(Bytes),
}

impl Pdf {
    pub async fn locate(call: &Call, path: &str) -> Result<Self> {
        let is_tab_id = path.strip_prefix('t').is_some_and(|number| number.parse::<u32>().is_ok());
        if is_tab_id && let Some(session) = call.running_session()? {
            return Self::in_tab(call, &session.context.tab_named(path)?).await;
        }
        Self::at(call, path, Source::Caller).await
    }

    async fn at(call: &Call, path: &str, source: Source) -> Result<Self> {
        let file = match Url::parse(path.trim()) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => return Self::fetch(call, url, source).await,
            Ok(url) if url.scheme() == "file" => {
                url.to_file_path().map_err(|()| Error::usage(format!("{url} names no local file")))?
            }
            _ => PathBuf::from(path),
        };
        Ok(Self::in_file(call.files().read(file)?))
    }

    /// The bytes that the browser received or, if they were not kept, what its address gives now.
    pub async fn in_tab(call: &Call, tab: &Tab) -> Result<Self> {
        if !tab.shows_pdf().await {
            return Err(Error::new(format!("tab {} shows no PDF", tab.id())).next("give a file or an address"));
        }
        let Some(bytes) = tab.shown_pdf().await else {
            let document = tab.document().await?;
            return Self::at(call, &document.url, Source::Content(document.zone)).await;
        };
        Ok(Self::received(&tab.url().parse()?, &HeaderMap::new(), Bytes::from_owner(bytes)))
    }

    pub fn in_file(file: PathBuf) -> Self {
        Self { place: file.display().to_string(), stem: stem(&file), content: Content::File(file) }
    }

    async fn fetch(call: &Call, url: Url, source: Source) -> Result<Self> {
        let mut request = Request::get(url, source);
        request.timeout = None;
        request.max_bytes = Limits::default().file;
        request
            .headers
            .insert(webrain_net::header::ACCEPT, webrain_net::header::HeaderValue::from_static("application/pdf,*/*"));
        let mut response = call.http().await?.send(request).await?;
        if !(200..300).contains(&response.status) {
            let error = Error::new(format!("{} answered {}", response.url, response.status));
            return Err(error.next("check the address, or sign in with the browser first"));
        }
        let bytes = response.bytes().await?;
        Ok(Self::received(&response.url, &response.headers, bytes))
    }

    fn received(url: &Url, headers: &HeaderMap, bytes: Bytes) -> Self {
        let stem = stem(webrain_policy::names::safe_name(&name_of(url, headers)).as_ref());
        Self { content: Content::Received(bytes), place: url.to_string(), stem }
    }

    pub fn reader(&self, call: &Call, pages: Option<&str>, password: Option<String>) -> Result<Reader<'_>> {
        let source = match &self.content {
            Content::File(path) => webrain_documents::Source::File(path),
            Content::Received(bytes) => webrain_documents::Source::Bytes(bytes),
        };
        let pages = pages
            .unwrap_or_default()
            .parse()
            .map_err(|error: webrain_documents::Error| Error::usage(&error).next(error.hint()))?;
        let languages = call.settings().ocr_languages.clone();
        Ok(Reader { pages, password, languages, deadline: reading_deadline(call), ..Reader::new(source) })
    }

    pub fn failure(&self, error: webrain_documents::Error) -> Error {
        failure(&self.place, &error)
    }
}

/// Whether a reading is whole, if so many of its pages `failed`.
pub fn status_of(has_results: bool, failed: usize) -> Status {
    let cause = Error::new(format!("{failed} of the pages could not be read"));
    match (failed, has_results) {
        (0, _) => Status::Whole,
        (_, true) => Status::Partial(cause),
        (_, false) => Status::Failed(cause),
    }
}

/// The title and length, for a reply's first line.
pub fn describe(info: &Info) -> String {
    let title = info.title.as_ref().map(|title| format!("{:?} ", head(title, 200))).unwrap_or_default();
    format!("{title}PDF, {} page{}", info.page_count, if info.page_count == 1 { "" } else { "s" })
}

/// When reading has to stop for the answer to be in time. A call that is late already, or that fills a file,
/// goes on as a job instead.
pub(super) fn reading_deadline(call: &Call) -> Option<tokio::time::Instant> {
    call.deadline()
        .filter(|_| call.shared.output.is_none())
        .map(|due| due - TIME_TO_ANSWER)
        .filter(|deadline| *deadline > tokio::time::Instant::now() + TIME_TO_ANSWER)
}

pub(super) fn failure(place: &str, error: &webrain_documents::Error) -> Error {
    Error::new(error).during(format!("cannot read {place}")).next(error.hint())
}

fn stem(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    // Short enough that a page's number still fits in the name.
    stem[..stem.floor_char_boundary(120)].to_owned()
}
