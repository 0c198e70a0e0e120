//! A page's tables as rows, or one table over several pages.

use serde::Serialize;
use serde_json::Value;
use tokio::task::block_in_place;
use webrain_browser::{Tab, quote};
use webrain_extract::table::{Table, Undrawn, find_tables, tables};
use webrain_extract::{Document, Next};
use webrain_load::says_loading;

use super::obstacle::SIGN_IN_FIRST;
use super::paging::{PageRows, follow_pager};
use super::reader::{Reader, WAIT_FIRST};
use crate::documents::{DocumentReader, DocumentTables, Pdf, pdf_tables};
use crate::reply::Status;
use crate::{Call, Error, Reply, Result};

const SCROLL_ADVICE: &str =
    "it draws only those in view: set render to always, or `navigate` to it and collect the rest with `scan`";

/// The tables that were read.
#[derive(Serialize)]
pub struct Tables {
    tables: Vec<Vec<Value>>,
    /// One for each table, if any has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    captions: Vec<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<usize>,
    /// Why paging ended, or which rows are missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<String>,
    #[serde(skip)]
    notes: Vec<String>,
    #[serde(skip)]
    warnings: Vec<String>,
    #[serde(skip)]
    status: Status,
}

impl Tables {
    pub fn into_reply(mut self) -> Result<Reply> {
        let tables = std::mem::take(&mut self.tables);
        let reply = Reply::data_with_rows(&self, "tables", tables)?;
        Ok(reply.with_notes(self.notes).with_warnings(self.warnings).with_status(self.status))
    }
}

/// The page's tables, or those that `target` names. With more `max_pages` than one, the largest through its pager.
pub async fn read_tables(call: &Call, reader: &mut Reader, target: Option<&str>, max_pages: usize) -> Result<Tables> {
    if let Some(found) = call.unless_cancelled(document_tables(call, reader)).await? {
        return of_document(found, target);
    }
    let find = |document: &Document| Ok(FirstPage::of(find_tables(document, target)?));
    let has_no_rows = |first: &Option<FirstPage>| {
        first.as_ref().is_none_or(|first| first.says_loading || first.tables.iter().all(Vec::is_empty))
    };
    let mut first = call.unless_cancelled(reader.extract_rows(find, has_no_rows)).await?;
    if first.is_none()
        && let Some(target) = target
        && let Some(tab) = reader.tab()
    {
        first = FirstPage::in_tab(reader.document()?, tab, target).await?;
    }
    let Some(first) = first else {
        let missing = no_table(reader.document()?, reader.page.is_sign_in(), target);
        return Err(reader.cut_short().unwrap_or(missing));
    };
    let says_loading = first.says_loading;
    let mut tables = if max_pages == 1 {
        one_page(first, reader)
    } else {
        several_pages(call, reader, first, target, max_pages).await
    };
    if let Some(cause) = reader.cut_short() {
        tables.status = Status::Partial(cause);
    } else if says_loading {
        tables.status = Status::Partial(Error::new("a table says that it is still loading").next(WAIT_FIRST));
    }
    Ok(tables)
}

/// Removes the rows that only say "Loading…", and says whether there were any.
fn remove_placeholders(table: &mut Table) -> bool {
    let is_placeholder = |row: &[String]| {
        let mut filled = row.iter().filter(|cell| !cell.is_empty()).peekable();
        let may_be_data = matches!(row, [only] if only.ends_with(char::is_alphabetic)) && table.rows.len() > 1;
        filled.peek().is_some() && filled.all(|cell| says_loading(cell)) && !may_be_data
    };
    let kept: Vec<_> = table.rows.iter().map(|row| !is_placeholder(row)).collect();
    let (mut for_rows, mut for_nodes) = (kept.iter(), kept.iter());
    table.rows.retain(|_| for_rows.next() == Some(&true));
    table.row_nodes.retain(|_| for_nodes.next() != Some(&false));
    kept.contains(&false)
}

/// The tables of the page, if that is a PDF or an office document.
async fn document_tables(call: &Call, reader: &Reader) -> Result<Option<DocumentTables>> {
    if let Some(tab) = reader.tab()
        && tab.shows_pdf().await
    {
        let pdf = Pdf::in_tab(call, tab).await?;
        return pdf_tables(&reader.page.url, &pdf.reader(call, None, None)?).await.map(Some);
    }
    if reader.obstacle().is_some() {
        return Ok(None);
    }
    DocumentReader::of(call).tables(&reader.page.url, &reader.page.body).await
}

/// A document is read to its end, so it has no pager to follow.
fn of_document(DocumentTables { page, notes, status }: DocumentTables, target: Option<&str>) -> Result<Tables> {
    let found = block_in_place(|| find_tables(&page, target))?;
    if found.is_empty() {
        let missing = no_table(&page, false, target);
        return Err(match status {
            Status::Partial(cause) => {
                cause.during(notes.into_iter().chain(["no table was found".to_owned()]).collect::<Vec<_>>().join("; "))
            }
            _ if target.is_none() => missing.next("read its text with `fetch`"),
            _ => missing,
        });
    }
    let has_captions = found.iter().any(|table| table.caption.is_some());
    let captions = found.iter().filter(|_| has_captions).map(|table| table.caption.clone()).collect();
    let tables = block_in_place(|| found.iter().map(Table::records).collect());
    Ok(Tables { tables, captions, pages: None, stopped: None, notes, warnings: Vec::new(), status })
}

fn one_page(first: FirstPage, reader: &Reader) -> Tables {
    let FirstPage { tables, mut captions, undrawn, column_shares, next, .. } = first;
    let has_next_page = matches!(next, Next::Link(_) | Next::Script(_));
    let mut remarks = Vec::new();
    for (index, rows) in tables.iter().enumerate() {
        let row_share = share(rows.len(), undrawn[index], rows.len());
        for share in row_share.iter().chain(&column_shares[index]) {
            let which = if tables.len() > 1 { format!("table {}", index + 1) } else { "the table".to_owned() };
            remarks.push(format!("{which} shows {share}"));
        }
    }
    // The rows of later pages were not asked for.
    let is_incomplete = column_shares.iter().any(Option::is_some) || (!has_next_page && !remarks.is_empty());
    let status = if is_incomplete { Status::Partial(Error::new(remarks.join("; "))) } else { Status::Whole };
    if has_next_page {
        remarks.push("there is a next page: set pages to follow it".to_owned());
    } else if is_incomplete {
        remarks.push(SCROLL_ADVICE.to_owned());
    }
    if captions.iter().all(Option::is_none) {
        captions.clear();
    }
    let stopped = if remarks.is_empty() { None } else { Some(remarks.join("; ")) };
    Tables { tables, captions, pages: None, stopped, notes: Vec::new(), warnings: reader.warnings(), status }
}

async fn several_pages(
    call: &Call,
    reader: &mut Reader,
    first: FirstPage,
    target: Option<&str>,
    max_pages: usize,
) -> Tables {
    let FirstPage { mut tables, undrawn, mut column_shares, largest, columns, next, .. } = first;
    let count = tables.len();
    let rows = tables.swap_remove(largest);
    let drawn = rows.len();
    let read = |document: &Document, page| same_table(document, target, &columns, page);
    let all = follow_pager(call, reader, PageRows { rows, next }, max_pages, read).await;
    let mut stopped = all.stopped.to_string();
    let mut status = all.stopped.status();
    let row_share = share(drawn, undrawn[largest], all.rows.len());
    let column_share = column_shares.swap_remove(largest);
    let is_incomplete = column_share.is_some() || (row_share.is_some() && all.pages < max_pages);
    let shares = row_share.into_iter().chain(column_share).collect::<Vec<_>>().join(" and ");
    if !shares.is_empty() {
        stopped += &format!("; these are {shares}");
        if all.pages == 1 {
            stopped += &format!("; {SCROLL_ADVICE}");
        }
    }
    if is_incomplete && matches!(status, Status::Whole) {
        status = Status::Partial(Error::new(format!("these are only {shares}")));
    }
    Tables {
        tables: vec![all.rows],
        captions: Vec::new(),
        pages: Some(all.pages),
        stopped: Some(stopped),
        notes: Vec::from_iter(
            (count > 1).then(|| format!("this is the largest of {count} tables; choose another with target")),
        ),
        warnings: reader.warnings(),
        status,
    }
}

/// The rows of the table with these columns, on a later page.
fn same_table(document: &Document, target: Option<&str>, columns: &[String], page: usize) -> Result<PageRows> {
    let mut found = find_tables(document, target)?;
    if found.is_empty() {
        found = find_tables(document, None)?;
    }
    let same = found.into_iter().filter(|table| table.columns == columns).max_by_key(|table| table.rows.len());
    let mut table = same.ok_or_else(|| Error::new(format!("{} has no table with the same columns", document.url())))?;
    if remove_placeholders(&mut table) {
        return Err(Error::new("its table says that it is still loading"));
    }
    Ok(PageRows { rows: table.records(), next: document.next_page(&table.row_nodes, page) })
}

/// How much of a table the rows that were `read` are, unless they are all of it. It showed `drawn` at first.
fn share(drawn: usize, undrawn: Undrawn, read: usize) -> Option<String> {
    match undrawn {
        Undrawn::Rows(more) => {
            let total = drawn.saturating_add(more);
            (more > 0 && read < total).then(|| format!("{read} of {total} rows"))
        }
        Undrawn::Unknown => (read == drawn).then(|| format!("{read} of an unknown number of rows")),
    }
}

fn column_share(table: &Table) -> Option<String> {
    let drawn = table.columns.len();
    (table.undrawn_columns > 0).then(|| format!("{drawn} of {} columns", drawn.saturating_add(table.undrawn_columns)))
}

fn no_table(document: &Document, is_sign_in: bool, target: Option<&str>) -> Error {
    let what = target.map_or("no table of data".to_owned(), |target| format!("no table for {}", quote(target)));
    let frame = document.named("iframe").chain(document.named("frame")).find_map(|frame| frame.filled_attr("src"));
    let next = if target.is_some() {
        "leave out target to see them all".to_owned()
    } else if is_sign_in {
        format!("this is a sign-in page: {SIGN_IN_FIRST}")
    } else if tables(document.body()).is_ok_and(|in_menus| !in_menus.is_empty()) {
        "the list may be empty, which `fetch` shows; a table in its menus or footer is read only with target".to_owned()
    } else if let Some(url) = frame.and_then(|src| document.resolve(src)).filter(|url| !url.cannot_be_a_base()) {
        format!(
            "for a table in a frame give its ref, or the frame's address, such as {url}; for cards use `extract_json`"
        )
    } else {
        "use `extract_json` for a list of cards".to_owned()
    };
    Error::new(format!("{} has {what}", document.url())).next(next)
}

/// The tables of the first page.
struct FirstPage {
    tables: Vec<Vec<Value>>,
    captions: Vec<Option<String>>,
    undrawn: Vec<Undrawn>,
    /// How many of its columns each table has, unless that is all of them.
    column_shares: Vec<Option<String>>,
    /// The index of the largest table, whose columns and pager follow.
    largest: usize,
    columns: Vec<String>,
    next: Next,
    /// Whether a row stood for rows that have yet to come.
    says_loading: bool,
}

impl FirstPage {
    fn of(mut tables: Vec<Table>) -> Option<Self> {
        let mut says_loading = false;
        for table in &mut tables {
            says_loading |= remove_placeholders(table);
        }
        let cells = |table: &Table| table.rows.len() * table.columns.len();
        let (largest, table) = tables.iter().enumerate().rev().max_by_key(|(_, table)| cells(table))?;
        Some(Self {
            tables: tables.iter().map(Table::records).collect(),
            captions: tables.iter().map(|table| table.caption.clone()).collect(),
            undrawn: tables.iter().map(|table| table.undrawn).collect(),
            column_shares: tables.iter().map(column_share).collect(),
            largest,
            columns: table.columns.clone(),
            next: table.node.document().next_page(&table.row_nodes, 1),
            says_loading,
        })
    }

    /// For a target that only the browser can resolve, such as a ref.
    async fn in_tab(document: &Document, tab: &Tab, target: &str) -> Result<Option<Self>> {
        let part = Document::parse(&tab.html(Some(&target.parse()?)).await?, document.url().clone())?;
        let own = tables(part.body())?;
        // The same tables within the page have its pager, and lack what is hidden. One in a frame is not there.
        let mut in_page = find_tables(document, None)?;
        // Within the page, a grid also has the rows and columns that are not drawn.
        let is_part = |table: &Table, whole: &Table| {
            let has_row = |row: &Vec<String>| whole.rows.iter().any(|all| row.iter().all(|cell| all.contains(cell)));
            whole.rows.len() * whole.columns.len() > table.rows.len() * table.columns.len()
                && table.columns.iter().all(|column| whole.columns.contains(column))
                && table.rows.iter().all(has_row)
        };
        in_page.retain(|whole| {
            own.iter().any(|table| table.node.raw_text() == whole.node.raw_text() || is_part(table, whole))
        });
        Ok(Self::of(if in_page.len() == own.len() { in_page } else { own }))
    }
}
