//! Lists of similar items as records: by the caller's schema, or by one that is worked out from the page.

mod adapt;
mod detect;
mod extract;
mod fields;
mod filler;
mod labelled;
mod naming;
mod prices;
mod replies;
mod selector;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::xpath::XPathError;
pub use adapt::adapt;
pub(crate) use extract::select;
pub use extract::{Extraction, MAX_FIELDS, MAX_RECORD_BYTES, SchemaError, extract};

use crate::dom::{Document, Node};

/// A list has this many records that are neither filler nor copies, and more than one in so many.
const MIN_RECORDS: usize = 2;
const MAX_COPIES: usize = 4;
/// How many more lists are tried, in case the first are filler.
const SPARE_LISTS: usize = 4;

/// Where the records are, and what to take from each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Schema {
    /// A CSS selector, or an XPath, that matches each record's element.
    pub base_selector: String,
    /// The values of a record.
    pub fields: Vec<Field>,
}

/// One value of a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// Its key in the record.
    pub name: String,
    /// Where it is within the record's element; without one, that element itself.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub selector: String,
    /// What is taken.
    #[serde(default, rename = "type")]
    pub kind: FieldKind,
    /// The attribute to take in place of the text.
    #[serde(default, alias = "attribute", skip_serializing_if = "Option::is_none")]
    pub attr: Option<String>,
    /// A regular expression; its first group, or else its whole match, is the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// The values of a nested record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
}

/// What a field takes from its matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// The text of the first.
    #[default]
    Text,
    /// An attribute of the first that has it. Addresses are made absolute.
    #[serde(alias = "attribute")]
    Attr,
    /// The HTML of the first.
    Html,
    /// The first result of `selector` read as an XPath.
    Xpath,
    /// What `pattern` finds.
    Regex,
    /// A value from each.
    List,
    /// A record from the first.
    Nested,
    /// A record from each.
    NestedList,
}

/// A list that a page has, with a schema that reads it.
#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    /// Matches each item.
    pub base_selector: String,
    /// How many items there are.
    pub count: usize,
    /// Proposed fields.
    pub fields: Vec<Field>,
    /// The first record, with long texts cut.
    pub sample: Value,
}

impl Candidate {
    /// The schema that reads this list.
    pub fn into_schema(self) -> Schema {
        Schema { base_selector: self.base_selector, fields: self.fields }
    }
}

/// Up to `limit` lists of similar items, the page's main one first.
pub fn autoschema(document: &Document, limit: usize) -> Vec<Candidate> {
    let class_counts = selector::ClassCounts::of(document);
    let candidate = |items: Vec<Node>| {
        let schema =
            Schema { base_selector: class_counts.selector_for(&items), fields: fields::propose(&class_counts, &items) };
        let all = extract(document, &schema).ok()?;
        let (count, data) = (all.data.len(), all.without_filler().data);
        if data.len() < MIN_RECORDS.max(count / MAX_COPIES + 1) {
            return None;
        }
        let mut sample = data.first()?.clone();
        shorten(&mut sample);
        Some(Candidate { base_selector: schema.base_selector, count, fields: schema.fields, sample })
    };
    detect::lists(document, &class_counts).take(2 * limit + SPARE_LISTS).filter_map(candidate).take(limit).collect()
}

/// Fields for the items that the caller's own selector matches.
pub fn propose_fields(document: &Document, base_selector: &str) -> Result<Vec<Field>, SchemaError> {
    Ok(fields::propose(&selector::ClassCounts::of(document), &select(document, base_selector)?))
}

/// For each field, how many of `records` have a value for it. Nested fields are named `outer.inner`.
pub fn matches(fields: &[Field], records: &[Value]) -> Vec<(String, usize)> {
    let mut counts = Vec::new();
    tally(fields, &records.iter().collect::<Vec<_>>(), "", &mut counts);
    counts
}

fn tally(fields: &[Field], records: &[&Value], prefix: &str, counts: &mut Vec<(String, usize)>) {
    for field in fields {
        let values = records.iter().map(|record| &record[&field.name]);
        let filled: Vec<&Value> =
            values.filter(|value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())).collect();
        counts.push((format!("{prefix}{}", field.name), filled.len()));
        let inner =
            filled.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        tally(&field.fields, &inner.collect::<Vec<_>>(), &format!("{prefix}{}.", field.name), counts);
    }
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => *text = crate::text::clip(text, 120),
        Value::Array(values) => {
            values.truncate(5);
            values.iter_mut().for_each(shorten);
        }
        Value::Object(object) => object.values_mut().for_each(shorten),
        _ => {}
    }
}
