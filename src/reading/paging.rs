//! Following a list through its pager, and saying why that stopped.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;
use tokio::task::block_in_place;
use url::Url;
use webrain_extract::{Document, Next};

use super::reader::Reader;
use crate::arguments::within;
use crate::reply::Status;
use crate::{Call, Context, Error, Result};

const MAX_PAGES: u32 = 1000;
const MAX_ROWS: usize = 1_000_000;

/// The rows on one page, and how to reach the next.
pub struct PageRows {
    pub rows: Vec<Value>,
    pub next: Next,
}

/// The rows of all the pages that were read.
pub struct AllRows {
    pub rows: Vec<Value>,
    pub pages: usize,
    pub stopped: Stop,
}

/// Why paging ended. A number is that of the page that was to come, or else the limit.
pub enum Stop {
    NoPager,
    LastPage,
    PageLimit(usize),
    RowLimit,
    OtherSite(Url),
    Repeated(usize),
    Empty(usize),
    Failed(usize, Error),
    Cancelled(usize),
    /// The last page that was read had not finished loading.
    CutShort(Error),
}

impl Stop {
    /// The rows are partial if a page that is there was not read.
    pub fn status(&self) -> Status {
        match self {
            Self::Failed(..) | Self::Cancelled(_) => Status::Partial(Error::new(self)),
            Self::CutShort(cause) => Status::Partial(cause.clone()),
            _ => Status::Whole,
        }
    }
}

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoPager => write!(f, "there is no pager"),
            Self::LastPage => write!(f, "this is the last page"),
            Self::PageLimit(limit) => write!(f, "the limit of pages ({limit}) was reached, and there are more"),
            Self::RowLimit => write!(f, "the limit of {MAX_ROWS} rows was reached"),
            Self::OtherSite(url) => write!(f, "the pager leads to another site, {url}"),
            Self::Repeated(page) => write!(f, "page {page} repeats an earlier one"),
            Self::Empty(page) => write!(f, "page {page} has no rows"),
            Self::Failed(page, error) => write!(f, "page {page} could not be read: {}", error.in_one_line()),
            Self::Cancelled(page) => write!(f, "it was cancelled before page {page}"),
            Self::CutShort(_) => write!(f, "the page was still loading"),
        }
    }
}

/// How many pages the caller asked for.
pub fn page_limit(pages: Option<u32>) -> Result<usize> {
    Ok(within("pages", pages.unwrap_or(1), 1..=MAX_PAGES)? as usize)
}

/// Goes on from `first` for up to `max_pages`. `read` finds the same list in the page with a given number.
///
/// Whatever stops it, the rows so far are kept.
pub async fn follow_pager(
    call: &Call,
    reader: &mut Reader,
    first: PageRows,
    max_pages: usize,
    read: impl Fn(&Document, usize) -> Result<PageRows> + Sync,
) -> AllRows {
    let hasher = RandomState::new();
    let mut seen = HashSet::from([hasher.hash_one(&first.rows)]);
    let PageRows { mut rows, mut next } = first;
    let mut pages = 1;
    let mut last_page_start = 0;
    let stopped = loop {
        if let Some(cause) = reader.cut_short() {
            break Stop::CutShort(cause);
        }
        match &next {
            Next::NoPager if pages == 1 => break Stop::NoPager,
            Next::NoPager | Next::End => break Stop::LastPage,
            _ if pages >= max_pages => break Stop::PageLimit(max_pages),
            _ if rows.len() >= MAX_ROWS => break Stop::RowLimit,
            Next::Link(url) if url.host() != reader.page.url.host() => break Stop::OtherSite(url.clone()),
            Next::Link(_) | Next::Script(_) => {}
        }
        call.progress(pages as u64, None, format!("{} rows", rows.len()));
        let number = pages + 1;
        let advancing = call.cancellation().run_until_cancelled(advance(reader, next, pages, &read));
        let (page, failed_request) = match advancing.await {
            Some(Ok(advanced)) => advanced,
            Some(Err(error)) => break Stop::Failed(number, error),
            None => break Stop::Cancelled(number),
        };
        let is_new = seen.insert(hasher.hash_one(&page.rows));
        if !is_new || page.rows.is_empty() {
            break match failed_request {
                // The control is not clicked again: the page may have advanced its own counter, and would skip rows.
                Some(request) => Stop::Failed(number, Error::new(format!("request failed: {request}"))),
                None if is_new => Stop::Empty(number),
                None => Stop::Repeated(number),
            };
        }
        // "Load more" keeps the earlier rows on the page.
        if page.rows.starts_with(&rows[last_page_start..]) {
            rows.truncate(last_page_start);
        }
        last_page_start = rows.len();
        rows.extend(page.rows);
        next = page.next;
        pages = number;
    };
    AllRows { rows, pages, stopped }
}

/// The rows of the page after `page`, and a request of its scripts that failed on the way there.
async fn advance(
    reader: &mut Reader,
    mut next: Next,
    page: usize,
    read: &(impl Fn(&Document, usize) -> Result<PageRows> + Sync),
) -> Result<(PageRows, Option<String>)> {
    if matches!(next, Next::Script(_)) && !reader.page.rendered {
        reader.move_to_browser().await.during("the pager works by script")?;
        next = block_in_place(|| read(reader.document()?, page))?.next;
    }
    let mut failed_request = None;
    match next {
        Next::Link(url) => reader.follow(url).await?,
        Next::Script(selector) => failed_request = reader.click(&selector).await?,
        Next::End | Next::NoPager => return Err(Error::new("in the browser, the pager offers no next page")),
    }
    reader.scroll_through_grids().await?;
    Ok((block_in_place(|| read(reader.document()?, page + 1))?, failed_request))
}
