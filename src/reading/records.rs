//! A page's repeated items as records, over one page or several.

use serde::Serialize;
use serde_json::{Map, Value};
use tokio::task::block_in_place;
use webrain_browser::quote;
use webrain_extract::records::{self, Field, Schema, SchemaError, adapt, autoschema, extract, propose_fields};
use webrain_extract::{Document, Next};

use super::paging::{PageRows, follow_pager};
use super::reader::Reader;
use crate::reply::Status;
use crate::{Call, Error, Reply, Result};

/// Which records are wanted. What is left out is worked out from the page.
pub struct RecordQuery<'a> {
    pub base_selector: Option<&'a str>,
    pub fields: &'a [Field],
    /// Repair a schema that no longer fits.
    pub adaptive: bool,
    pub max_pages: usize,
}

/// The records that were read.
pub struct Records {
    pub data: Vec<Value>,
    pub warnings: Vec<String>,
    summary: Summary,
    status: Status,
}

/// What the reply says before its `data`.
#[derive(Serialize)]
struct Summary {
    count: usize,
    /// For each field, how many records have a value.
    matches: Map<String, Value>,
    /// The repaired schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    adapted: Option<Schema>,
    /// The selector that was chosen, if the caller gave none.
    #[serde(skip_serializing_if = "Option::is_none")]
    base_selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<String>,
}

struct FirstPage {
    schema: Schema,
    is_adapted: bool,
    rows: PageRows,
}

impl RecordQuery<'_> {
    pub async fn read(&self, call: &Call, reader: &mut Reader) -> Result<Records> {
        let first = reader.extract_rows(|document| self.first_page(document), Option::is_none);
        let Some(FirstPage { schema, is_adapted, rows }) = call.unless_cancelled(first).await? else {
            let missing = self.no_records(reader.document()?);
            return Err(reader.cut_short().unwrap_or(missing));
        };
        let reports_paging = self.max_pages > 1 || matches!(rows.next, Next::Link(_) | Next::Script(_));
        let read = |document: &Document, page| self.read_page(document, &schema, page);
        let all = follow_pager(call, reader, rows, self.max_pages, read).await;

        let matches = records::matches(&schema.fields, &all.rows);
        let unmatched: Vec<_> = matches.iter().filter(|(_, count)| *count == 0).map(|(name, _)| quote(name)).collect();
        let mut warnings = reader.warnings();
        if !unmatched.is_empty() {
            let names = unmatched.join(", ");
            warnings.push(format!("no match for {names} in any record; `autoschema` shows the fields that there are"));
        }
        let mut summary = Summary {
            count: all.rows.len(),
            matches: matches.into_iter().map(|(name, count)| (name, count.into())).collect(),
            adapted: None,
            base_selector: None,
            pages: None,
            stopped: None,
        };
        if is_adapted {
            summary.adapted = Some(schema);
        } else if self.base_selector.is_none() {
            summary.base_selector = Some(schema.base_selector);
        }
        if reports_paging {
            summary.pages = Some(all.pages);
            summary.stopped = Some(all.stopped.to_string());
        }
        Ok(Records { data: all.rows, warnings, summary, status: all.stopped.status() })
    }

    fn first_page(&self, document: &Document) -> Result<Option<FirstPage>> {
        let Some(mut schema) = self.schema(document)? else { return Ok(None) };
        let mut is_adapted = false;
        if self.adaptive
            && let Some(adapted) = adapt(document, &schema).map_err(schema_error)?
        {
            schema = adapted;
            is_adapted = true;
        }
        let rows = self.read_page(document, &schema, 1)?;
        Ok(if rows.rows.is_empty() { None } else { Some(FirstPage { schema, is_adapted, rows }) })
    }

    fn read_page(&self, document: &Document, schema: &Schema, page: usize) -> Result<PageRows> {
        let mut extraction = extract(document, schema).map_err(schema_error)?;
        let next = document.next_page(&extraction.items, page);
        // The caller's own schema gets every match.
        if self.base_selector.is_none() && self.fields.is_empty() {
            extraction = extraction.without_filler();
        }
        Ok(PageRows { next, rows: extraction.data })
    }

    fn schema(&self, document: &Document) -> Result<Option<Schema>> {
        let fields = self.fields.to_vec();
        let Some(base) = self.base_selector else {
            let Some(best) = autoschema(document, 1).pop() else { return Ok(None) };
            let best = best.into_schema();
            return Ok(Some(if fields.is_empty() { best } else { Schema { fields, ..best } }));
        };
        let fields = if fields.is_empty() { propose_fields(document, base).map_err(schema_error)? } else { fields };
        Ok(Some(Schema { base_selector: base.to_owned(), fields }))
    }

    fn no_records(&self, document: &Document) -> Error {
        let Some(base) = self.base_selector else { return no_list(document) };
        let error = Error::new(format!("no match for {} in {}", quote(base), document.url()));
        match block_in_place(|| autoschema(document, 1)).first() {
            Some(best) => error.next(format!("the main list is {} ({} items)", quote(&best.base_selector), best.count)),
            None => error.next("check the selector with `get_html`"),
        }
    }
}

impl Records {
    pub fn into_reply(self) -> Result<Reply> {
        let reply = Reply::data_with_rows(self.summary, "data", self.data)?;
        Ok(reply.with_warnings(self.warnings).with_status(self.status))
    }
}

/// The error for a page in which no list was found.
pub fn no_list(document: &Document) -> Error {
    Error::new(format!("{} has no list of like items", document.url()))
        .next("give `extract_json` a base_selector, or read it with `fetch`")
}

fn schema_error(error: SchemaError) -> Error {
    if matches!(error, SchemaError::TooLarge) { error.into() } else { Error::usage(error) }
}
