//! `table`: a page's tables as rows.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::block_in_place;
use webrain_browser::{Tab, quote};
use webrain_extract::table::{Table, Undrawn, find_tables, tables};
use webrain_extract::{Document, Next};

use super::paging::{Part, gather, page_limit};
use crate::arguments::given;
use crate::reply::Status;
use crate::tools::read::{Reader, Render, SIGN_IN_FIRST};
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool};

const SCROLL: &str =
    "it draws only those in view: set render to always, or `navigate` to it and collect the rest with `scan`";

/// Get a page's tables as rows.
///
/// It answers with `{tables: [[{header: cell}]]}`; every cell is text. Merged cells fill each place that they cover,
/// stacked headers are joined with " / ", and layout tables are skipped. With `pages`, one table (the target, or else
/// the largest) is followed through its pager, and `stopped` says why that ended.
#[derive(Deserialize, JsonSchema)]
pub struct Tables {
    /// Default: the current page.
    url: Option<String>,
    /// One table: a ref, selector, caption or header.
    target: Option<String>,
    /// Follow the pager for up to this many pages.
    ///
    /// A pager that works by script is clicked, which moves the current page on if there is no `url`.
    pages: Option<u32>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

impl Tool for Tables {
    type Output = Reply;

    const NAME: &str = "table";
    const EFFECTS: Effects = Effects::CHANGES;
    const WATCHES_CANCELLATION: bool = true;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];
    const RARE: &[&str] = &["render"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let (most, target) = (page_limit(self.pages)?, given(&self.target));
        let mut reader =
            call.unless_cancelled(Reader::open_first_of(most, call, self.url.as_deref(), self.render)).await?;
        let mut found = Found::in_page(reader.document()?, target)?;
        if found.tables.iter().all(Vec::is_empty) && call.unless_cancelled(reader.retry_in_browser()).await? {
            found = Found::in_page(reader.document()?, target)?;
        }
        if call.unless_cancelled(reader.sweep_grids()).await? {
            found = Found::in_page(reader.document()?, target)?;
        }
        if let Some((target, tab)) = target.zip(reader.tab()).filter(|_| found.tables.is_empty()) {
            found = Found::in_tab(reader.document()?, tab, target).await?;
        }
        let Found { mut tables, captions, undrawn, main: Some(Main { index, columns, next }) } = found else {
            return Err(no_table(reader.document()?, reader.page.is_sign_in(), target));
        };
        if most == 1 {
            let share = |(at, (rows, &undrawn)): (usize, (&Vec<Value>, _))| {
                let which = if tables.len() > 1 { format!("table {}", at + 1) } else { "the table".to_owned() };
                Some(format!("{which} shows {}", share(rows.len(), undrawn, rows.len())?))
            };
            let partial: Vec<String> = tables.iter().zip(&undrawn).enumerate().filter_map(share).collect();
            let mut data = Value::from_iter([("tables", tables)]);
            if captions.iter().any(Option::is_some) {
                data["captions"] = json!(captions);
            }
            let has_next = matches!(next, Next::Link(_) | Next::Script(_));
            let advice = if has_next { "there is a next page: set pages to follow it" } else { SCROLL };
            if has_next || !partial.is_empty() {
                data["stopped"] = [partial, vec![advice.to_owned()]].concat().join("; ").into();
            }
            return Ok(reader.with_notes(Reply::from(data).with_rows("tables")));
        }
        let read = |document: &Document, page| {
            let mut same = find_tables(document, target)?;
            if same.is_empty() {
                same = find_tables(document, None)?;
            }
            let same = same.into_iter().filter(|table| table.columns == columns).max_by_key(|table| table.rows.len());
            let table =
                same.ok_or_else(|| Error::new(format!("{} has no table with the same columns", document.url())))?;
            Ok(Part { rows: table.records(), next: document.next_page(&table.row_nodes, page) })
        };
        let first = Part { rows: tables.swap_remove(index), next };
        let drawn = first.rows.len();
        let mut gathered = gather(call, &mut reader, first, most, read).await;
        if let Some(share) = share(drawn, undrawn[index], gathered.rows.len()) {
            gathered.stopped += &format!("; these are {share}");
            if gathered.pages == 1 {
                gathered.stopped += &format!("; {SCROLL}");
            }
        }
        let mut data = json!({"tables": [], "pages": gathered.pages, "stopped": gathered.stopped});
        // Within `json!` every row would be copied.
        data["tables"] = vec![gathered.rows].into();
        let mut reply = Reply::from(data).with_status(gathered.failure.map_or(Status::Whole, Status::Partial));
        if !tables.is_empty() {
            reply = reply
                .with_note(format!("this is the largest of {} tables; choose another with target", tables.len() + 1));
        }
        Ok(reader.with_notes(reply.with_rows("tables")))
    }

    fn access(&self) -> Access {
        Access::to_page_through(given(&self.url), self.pages)
    }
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
struct Found {
    tables: Vec<Vec<Value>>,
    captions: Vec<Option<String>>,
    undrawn: Vec<Undrawn>,
    main: Option<Main>,
}

/// The largest of them.
struct Main {
    index: usize,
    columns: Vec<String>,
    next: Next,
}

impl Found {
    fn of(tables: &[Table]) -> Self {
        let largest = tables.iter().enumerate().rev().max_by_key(|(_, table)| table.rows.len() * table.columns.len());
        let main = largest.map(|(index, table)| Main {
            index,
            columns: table.columns.clone(),
            next: table.node.document().next_page(&table.row_nodes, 1),
        });
        Self {
            tables: tables.iter().map(Table::records).collect(),
            captions: tables.iter().map(|table| table.caption.clone()).collect(),
            undrawn: tables.iter().map(|table| table.undrawn).collect(),
            main,
        }
    }

    fn in_page(document: &Document, target: Option<&str>) -> Result<Self> {
        block_in_place(|| Ok(Self::of(&find_tables(document, target)?)))
    }

    /// For a target that only the browser can resolve, such as a ref.
    async fn in_tab(document: &Document, tab: &Tab, target: &str) -> Result<Self> {
        let part = Document::parse(&tab.html(Some(&target.parse()?)).await?, document.url().clone())?;
        let own = tables(part.body())?;
        // The same tables within the page have its pager, and lack what is hidden. One in a frame is not there.
        let mut twins = find_tables(document, None)?;
        // A grid's twin has the rows that are not drawn too.
        let is_part = |table: &Table, twin: &Table| {
            twin.rows.len() > table.rows.len()
                && twin.columns == table.columns
                && twin.rows.windows(table.rows.len().max(1)).any(|run| run == table.rows)
        };
        twins.retain(|twin| {
            own.iter().any(|table| table.node.raw_text() == twin.node.raw_text() || is_part(table, twin))
        });
        Ok(Self::of(if twins.len() == own.len() { &twins } else { &own }))
    }
}
