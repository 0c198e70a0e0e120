//! Following a list through its pager, and saying why that stopped.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;
use tokio::task::block_in_place;
use webrain_extract::{Document, Next};

use crate::arguments::within;
use crate::tools::read::Reader;
use crate::{Call, Error, Result};

const MAX_PAGES: u32 = 1000;
const MAX_ROWS: usize = 1_000_000;

/// The rows on one page, and the way on.
pub struct Part {
    pub rows: Vec<Value>,
    pub next: Next,
}

/// The rows of all the pages that were read.
pub struct Gathered {
    pub rows: Vec<Value>,
    pub pages: usize,
    pub stopped: String,
    /// What kept it from reading a page that is there.
    pub failure: Option<Error>,
}

/// How many pages the caller asked for.
pub fn page_limit(pages: Option<u32>) -> Result<usize> {
    Ok(within("pages", pages.unwrap_or(1), 1..=MAX_PAGES)? as usize)
}

/// Goes on from `first` for up to `most` pages. `read` finds the same list in the page with a given number.
///
/// Whatever stops it, the rows so far are kept.
pub async fn gather(
    call: &Call,
    reader: &mut Reader<'_>,
    first: Part,
    most: usize,
    read: impl Fn(&Document, usize) -> Result<Part> + Sync,
) -> Gathered {
    let hasher = RandomState::new();
    let mut seen = HashSet::from([hasher.hash_one(&first.rows)]);
    let (mut rows, mut next, mut pages) = (first.rows, first.next, 1);
    // Where the rows that the last page showed begin.
    let mut shown_from = 0;
    let mut failure = None;
    let mut fail = |cause: String| {
        failure = Some(Error::new(&cause));
        cause
    };
    let stopped = loop {
        match &next {
            Next::NoPager if pages == 1 => break "there is no pager".to_owned(),
            Next::NoPager | Next::End => break "this is the last page".to_owned(),
            _ if pages >= most => break format!("the limit of pages ({most}) was reached, and there are more"),
            _ if rows.len() >= MAX_ROWS => break format!("the limit of {MAX_ROWS} rows was reached"),
            Next::Link(url) if url.host() != reader.page.url.host() => {
                break format!("the pager leads to another site, {url}");
            }
            Next::Link(_) | Next::Script(_) => {}
        }
        call.progress(pages as u64, None, format!("{} rows", rows.len()));
        let (part, failed) = match call.cancellation().run_until_cancelled(advance(reader, next, pages, &read)).await {
            Some(Ok(advanced)) => advanced,
            Some(Err(error)) => break fail(format!("page {} could not be read: {}", pages + 1, error.in_one_line())),
            None => break fail(format!("it was cancelled before page {}", pages + 1)),
        };
        match (seen.insert(hasher.hash_one(&part.rows)), part.rows.is_empty(), failed) {
            (true, false, _) => {}
            // It is not clicked again: the page may have counted itself on, and would then skip one.
            (.., Some(request)) => {
                break fail(format!("page {} could not be read: request failed: {request}", pages + 1));
            }
            (false, ..) => break format!("page {} repeats an earlier one", pages + 1),
            _ => break format!("page {} has no rows", pages + 1),
        }
        // "Load more" keeps the earlier rows on the page.
        if part.rows.starts_with(&rows[shown_from..]) {
            rows.truncate(shown_from);
        }
        shown_from = rows.len();
        rows.extend(part.rows);
        (next, pages) = (part.next, pages + 1);
    };
    Gathered { rows, pages, stopped, failure }
}

/// The next part, and a request of the page's scripts that failed on the way to it.
async fn advance(
    reader: &mut Reader<'_>,
    mut next: Next,
    page: usize,
    read: &(impl Fn(&Document, usize) -> Result<Part> + Sync),
) -> Result<(Part, Option<String>)> {
    if matches!(next, Next::Script(_)) && !reader.page.rendered {
        reader.move_to_browser().await.map_err(|error| error.during("the pager works by script"))?;
        next = block_in_place(|| read(reader.document()?, page))?.next;
    }
    let failed = match next {
        Next::Link(url) => reader.follow(url).await.map(|()| None)?,
        Next::Script(selector) => reader.click(&selector).await?,
        Next::End | Next::NoPager => return Err(Error::new("in the browser, the pager offers no next page")),
    };
    reader.sweep_grids().await?;
    Ok((block_in_place(|| read(reader.document()?, page + 1))?, failed))
}
