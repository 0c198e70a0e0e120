//! `autoschema` and `extract_json`: a page's repeated items as records.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::task::block_in_place;
use webrain_browser::quote;
use webrain_extract::records::{
    self, Candidate, Field, Schema, SchemaError, adapt, autoschema, extract, propose_fields,
};
use webrain_extract::{Document, Next};

use super::paging::{Part, gather, page_limit};
use crate::arguments::given;
use crate::reply::Status;
use crate::tools::read::{Reader, Render};
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool};

const CANDIDATES: usize = 3;

/// Propose schemas for a page's lists of like items, best first.
///
/// It answers with `{candidates: [{base_selector, count, fields, sample}]}`, ready for `extract_json`.
#[derive(Deserialize, JsonSchema)]
pub struct Autoschema {
    /// An address or a local file; default: the current page.
    url: Option<String>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

impl Tool for Autoschema {
    type Output = Reply;

    const NAME: &str = "autoschema";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let mut reader = Reader::open(call, self.url.as_deref(), self.render).await?;
        let propose =
            |reader: &Reader| block_in_place(|| reader.document().map(|document| autoschema(document, CANDIDATES)));
        let mut candidates = propose(&reader)?;
        if candidates.is_empty() && reader.retry_in_browser().await? {
            candidates = propose(&reader)?;
        }
        if candidates.is_empty() {
            return Err(no_list(reader.document()?));
        }
        Ok(reader.with_notes(Reply::data(json!({"candidates": candidates}))?.with_rows("candidates")))
    }

    fn access(&self) -> Access {
        Access::to_read(given(&self.url))
    }
}

fn no_list(document: &Document) -> Error {
    Error::new(format!("{} has no list of like items", document.url()))
        .next("give `extract_json` a base_selector, or read it with `fetch`")
}

/// Get a page's repeated items (products, posts...) as records; needs no schema.
///
/// It answers with `{count, data}`, and `matches` says in how many records each field has a value. With no
/// `base_selector` it takes `autoschema`'s best list, and with no `fields` it proposes some.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractJson {
    /// Default: the current page.
    url: Option<String>,
    /// CSS for each item.
    ///
    /// An XPath works too.
    base_selector: Option<String>,
    /// What to take from each.
    ///
    /// A `selector` is CSS, or an XPath for type `xpath`; without one the field reads the item itself. `attr` takes an
    /// attribute in place of the text, `pattern` keeps its first group, and `fields` describes a nested record.
    #[serde(default)]
    fields: Vec<Field>,
    /// If the schema no longer fits, find the list and its fields again, and say so in `adapted`.
    #[serde(default)]
    adaptive: bool,
    /// Follow the pager for up to this many pages.
    pages: Option<u32>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

impl Tool for ExtractJson {
    type Output = Reply;

    const NAME: &str = "extract_json";
    const EFFECTS: Effects = Effects::CHANGES;
    const WATCHES_CANCELLATION: bool = true;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];
    const RARE: &[&str] = &["adaptive", "render"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let most = page_limit(self.pages)?;
        let mut reader =
            call.unless_cancelled(Reader::open_first_of(most, call, self.url.as_deref(), self.render)).await?;
        let mut first = block_in_place(|| self.first_page(reader.document()?))?;
        if first.is_none() && call.unless_cancelled(reader.retry_in_browser()).await? {
            first = block_in_place(|| self.first_page(reader.document()?))?;
        }
        if call.unless_cancelled(reader.sweep_grids()).await? {
            first = block_in_place(|| self.first_page(reader.document()?))?;
        }
        let Some(FirstPage { schema, part, said: mut data }) = first else {
            return Err(self.nothing_in(reader.document()?));
        };
        let has_next = matches!(part.next, Next::Link(_) | Next::Script(_));
        let gathered = gather(call, &mut reader, part, most, |document, page| read(document, &schema, page)).await;
        if most > 1 || has_next {
            data.extend([("pages".to_owned(), gathered.pages.into()), ("stopped".to_owned(), gathered.stopped.into())]);
        }
        let matches = records::matches(&schema.fields, &gathered.rows);
        let unmatched: Vec<String> =
            matches.iter().filter(|(_, count)| *count == 0).map(|(name, _)| quote(name)).collect();
        let matches: Map<String, Value> = matches.into_iter().map(|(name, count)| (name, count.into())).collect();
        let mut answer = json!({"count": gathered.rows.len(), "matches": matches});
        data.insert("data".to_owned(), gathered.rows.into());
        data.into_iter().for_each(|(key, value)| answer[key] = value);
        let mut reply =
            Reply::from(answer).with_rows("data").with_status(gathered.failure.map_or(Status::Whole, Status::Partial));
        if !unmatched.is_empty() {
            reply = reply.with_warning(format!(
                "no match for {} in any record; `autoschema` shows the fields that there are",
                unmatched.join(", ")
            ));
        }
        Ok(reader.with_notes(reply))
    }

    fn access(&self) -> Access {
        Access::to_page_through(given(&self.url), self.pages)
    }
}

fn read(document: &Document, schema: &Schema, page: usize) -> Result<Part> {
    let extraction = extract(document, schema).map_err(usage)?;
    Ok(Part { next: document.next_page(&extraction.items, page), rows: extraction.data })
}

fn usage(error: SchemaError) -> Error {
    if matches!(error, SchemaError::TooLarge) { error.into() } else { Error::usage(error) }
}

struct FirstPage {
    schema: Schema,
    part: Part,
    /// What the reply is to say of how the schema was settled.
    said: Map<String, Value>,
}

impl ExtractJson {
    fn first_page(&self, document: &Document) -> Result<Option<FirstPage>> {
        let fields = self.fields.clone();
        let mut said = Map::new();
        let mut schema = match given(&self.base_selector) {
            Some(base) if fields.is_empty() => {
                Schema { base_selector: base.to_owned(), fields: propose_fields(document, base).map_err(usage)? }
            }
            Some(base) => Schema { base_selector: base.to_owned(), fields },
            None => match autoschema(document, 1).pop().map(Candidate::into_schema) {
                Some(best) if fields.is_empty() => best,
                Some(best) => Schema { fields, ..best },
                None => return Ok(None),
            },
        };
        if self.adaptive
            && let Some(adapted) = adapt(document, &schema).map_err(usage)?
        {
            said.insert("adapted".to_owned(), json!(adapted));
            schema = adapted;
        } else if given(&self.base_selector).is_none() {
            said.insert("base_selector".to_owned(), schema.base_selector.as_str().into());
        }
        let part = read(document, &schema, 1)?;
        Ok((!part.rows.is_empty()).then_some(FirstPage { schema, part, said }))
    }

    fn nothing_in(&self, document: &Document) -> Error {
        let Some(base) = given(&self.base_selector) else { return no_list(document) };
        let error = Error::new(format!("no match for {} in {}", quote(base), document.url()));
        match block_in_place(|| autoschema(document, 1)).first() {
            Some(best) => error.next(format!("the main list is {} ({} items)", quote(&best.base_selector), best.count)),
            None => error.next("check the selector with `get_html`"),
        }
    }
}
