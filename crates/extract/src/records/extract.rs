//! Applying a schema to a document.

use regex::Regex;
use serde_json::{Map, Value};

use super::prices::is_former;
use super::{Field, FieldKind, Schema};
use crate::dom::{Document, Node, Selector, SelectorError};
use crate::media::image_source;
use crate::patterns::{self, PatternError};
use crate::step_budget::{BYTES_PER_STEP, StepBudget, TooMuchWork, spend};
use crate::text::collapse_whitespace;
use crate::xpath::{Selected, XPath, XPathError};

/// The most fields in a schema, nested ones included.
pub const MAX_FIELDS: usize = 200;
/// The most that the records of a page may come to. Records within records repeat their text.
pub const MAX_RECORD_BYTES: usize = 256 << 20;
const MAX_NESTING: usize = 8;
/// How many later siblings a selector that starts with `+` or `~` can reach.
const SIBLING_REACH: usize = 8;

/// A schema that cannot be applied.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SchemaError {
    /// A bad CSS selector.
    #[error(transparent)]
    Selector(#[from] SelectorError),
    /// A bad XPath.
    #[error(transparent)]
    XPath(#[from] XPathError),
    /// A selector or XPath that is too costly for the page.
    #[error(transparent)]
    Work(#[from] TooMuchWork),
    /// A bad regular expression.
    #[error(transparent)]
    Pattern(#[from] PatternError),
    /// A field's type needs something that it lacks.
    #[error("the field {name:?} needs `{needs}` for its type; add it")]
    Incomplete {
        /// The field.
        name: String,
        /// The missing key.
        needs: &'static str,
    },
    /// Two fields would share a key.
    #[error("two fields are named {0:?}; rename one")]
    SameName(String),
    /// Past the limits on a schema.
    #[error("a schema may have {MAX_FIELDS} fields, nested {MAX_NESTING} deep; split it")]
    TooManyFields,
    /// Over [`MAX_RECORD_BYTES`].
    #[error("the records come to over {} MB; use a narrower base_selector", MAX_RECORD_BYTES >> 20)]
    TooLarge,
}

/// The records of one page.
#[derive(Clone, Debug)]
pub struct Extraction<'a> {
    /// Each record's element.
    pub items: Vec<Node<'a>>,
    /// The records. A field that matched nothing is `null`, or an empty list.
    pub data: Vec<Value>,
}

/// A way to find things within the elements of one document.
pub(super) struct Query {
    kind: QueryKind,
    step_budget: StepBudget,
}

enum QueryKind {
    Itself,
    Css { selector: Selector, reaches_siblings: bool },
    XPath(XPath),
}

impl Query {
    pub fn parse(written: &str, is_xpath: bool) -> Result<Self, SchemaError> {
        let written = written.trim();
        let is_xpath = is_xpath || ["/", "./", "../", "(", "@"].iter().any(|start| written.starts_with(start));
        let path =
            if is_xpath && !written.starts_with("xpath=") { Some(written) } else { written.strip_prefix("xpath=") };
        let kind = match path {
            _ if matches!(written, "" | "." | "&" | ":scope") => QueryKind::Itself,
            Some(path) => QueryKind::XPath(XPath::parse(path)?),
            None => {
                let reaches_siblings = written.trim_start_matches(":scope").trim_start().starts_with(['+', '~']);
                QueryKind::Css { selector: Selector::parse(written)?, reaches_siblings }
            }
        };
        Ok(Self { kind, step_budget: StepBudget::new(written) })
    }

    /// The matches below `scope`, or `scope` itself if only that matches. Hidden ones count only if none is shown.
    fn select<'a>(&self, scope: Node<'a>) -> Result<Vec<Selected<'a>>, TooMuchWork> {
        self.step_budget.bound(scope.document(), || self.kind.select(scope))
    }

    pub fn elements<'a>(&self, scope: Node<'a>) -> Result<Vec<Node<'a>>, TooMuchWork> {
        let element = |found| if let Selected::Element(node) = found { Some(node) } else { None };
        Ok(self.select(scope)?.into_iter().filter_map(element).collect())
    }
}

impl QueryKind {
    fn select<'a>(&self, scope: Node<'a>) -> Vec<Selected<'a>> {
        let mut nodes: Vec<Node> = match self {
            Self::XPath(path) => return path.select(scope),
            Self::Itself => vec![scope],
            Self::Css { selector, reaches_siblings: true } => {
                let siblings = scope.following_siblings().filter(|node| node.is_element()).take(SIBLING_REACH);
                selector.among(scope, siblings.flat_map(|node| [node].into_iter().chain(node.descendants()))).collect()
            }
            Self::Css { selector, .. } => match selector.below(scope).collect::<Vec<_>>() {
                below if below.is_empty() => selector.among(scope, [scope].into_iter()).collect(),
                below => below,
            },
        };
        if nodes.len() > 1 && nodes.iter().any(|node| node.is_shown()) {
            nodes.retain(|node| node.is_shown());
        }
        nodes.into_iter().map(Selected::Element).collect()
    }
}

struct Reader<'s> {
    field: &'s Field,
    query: Query,
    pattern: Option<Regex>,
    nested: Vec<Reader<'s>>,
}

fn compile<'s>(fields: &'s [Field], depth: usize, total: &mut usize) -> Result<Vec<Reader<'s>>, SchemaError> {
    *total += fields.len();
    if *total > MAX_FIELDS || depth > MAX_NESTING {
        return Err(SchemaError::TooManyFields);
    }
    let mut readers: Vec<Reader> = Vec::new();
    for field in fields {
        let needs = match field.kind {
            FieldKind::Attr if field.attr.is_none() => Some("attr"),
            FieldKind::Regex if field.pattern.is_none() => Some("pattern"),
            FieldKind::Nested | FieldKind::NestedList if field.fields.is_empty() => Some("fields"),
            _ => None,
        };
        if let Some(needs) = needs {
            return Err(SchemaError::Incomplete { name: field.name.clone(), needs });
        }
        if readers.iter().any(|earlier| earlier.field.name == field.name) {
            return Err(SchemaError::SameName(field.name.clone()));
        }
        let query = Query::parse(&field.selector, field.kind == FieldKind::Xpath)?;
        let pattern = field.pattern.as_deref().map(patterns::compile).transpose()?;
        readers.push(Reader { field, query, pattern, nested: compile(&field.fields, depth + 1, total)? });
    }
    Ok(readers)
}

/// An attribute's value, absolute if it is an address.
fn resolved(document: &Document, name: &str, value: &str) -> String {
    let is_address =
        matches!(name, "href" | "src" | "action" | "poster" | "cite" | "data-src" | "data-href" | "data-url");
    if is_address && let Some(absolute) = document.resolve(value) {
        return absolute.into();
    }
    value.trim().to_owned()
}

/// The text without its struck-out parts or list price, unless they are all that it says, and without references to footnotes.
fn current_text(node: Node) -> String {
    let text = if node.has_class_word(&["price", "prices"]) {
        node.text_where(|part| !is_former(part) && !part.is_note_reference())
    } else {
        node.text_where(|part| !part.is_struck_out() && !part.is_note_reference())
    };
    if text.contains(char::is_alphanumeric) { text } else { node.text() }
}

/// The text of an element, less what is struck out beside it, or its attribute `attr`.
pub(super) fn element_value(node: Node, attr: Option<&str>) -> Option<String> {
    let Some(name) = attr.map(str::to_ascii_lowercase) else {
        return Some(if matches!(node.name(), "script" | "style") { node.raw_text() } else { current_text(node) });
    };
    let value = match name.as_str() {
        "src" if node.name() == "img" => image_source(node),
        "value" if node.attr_has("type", "password") => None,
        name => node.attr(name),
    };
    value.map(|value| resolved(node.document(), &name, value))
}

impl Reader<'_> {
    fn read(&self, item: Node, budget: &mut usize) -> Result<Value, SchemaError> {
        let is_list = matches!(self.field.kind, FieldKind::List | FieldKind::NestedList);
        let mut values = Vec::new();
        let mut matches = self.query.select(item)?;
        if !is_list && matches.len() > 1 && matches!(self.query.kind, QueryKind::Css { .. }) {
            matches.sort_by_cached_key(|found| matches!(found, Selected::Element(node) if is_former(*node)));
        }
        for found in matches {
            let value = match found {
                Selected::Element(node) if !self.nested.is_empty() => Some(record(&self.nested, node, budget)?),
                found => {
                    let document = item.document();
                    self.query.step_budget.bound(document, || self.text(document, found))?.map(Value::String)
                }
            };
            let size = 32 + value.as_ref().and_then(Value::as_str).map_or(0, str::len);
            *budget = budget.checked_sub(size).ok_or(SchemaError::TooLarge)?;
            values.extend(value);
            if !is_list && !values.is_empty() {
                break;
            }
        }
        Ok(if is_list { Value::Array(values) } else { values.pop().unwrap_or_default() })
    }

    fn text(&self, document: &Document, found: Selected) -> Option<String> {
        spend(if let Selected::Element(node) = found { node.range().len() } else { 1 });
        let text = match found {
            Selected::Element(node) if self.field.kind == FieldKind::Html => node.outer_html(),
            Selected::Element(node) => element_value(node, self.field.attr.as_deref())?,
            Selected::Attribute(name, value) => resolved(document, name, value),
            Selected::Text(text) => collapse_whitespace(&text),
        };
        spend(text.len() / BYTES_PER_STEP);
        match &self.pattern {
            Some(pattern) => pattern.captures(&text).map(|captures| patterns::value(&captures).to_owned()),
            None => Some(text).filter(|text| !text.is_empty() || self.field.attr.is_some()),
        }
    }
}

fn record(readers: &[Reader], item: Node, budget: &mut usize) -> Result<Value, SchemaError> {
    let mut record = Map::new();
    for reader in readers {
        *budget = budget.checked_sub(32 + reader.field.name.len()).ok_or(SchemaError::TooLarge)?;
        record.insert(reader.field.name.clone(), reader.read(item, budget)?);
    }
    Ok(record.into())
}

/// The elements that a CSS selector or an XPath matches.
pub(crate) fn select<'a>(document: &'a Document, base_selector: &str) -> Result<Vec<Node<'a>>, SchemaError> {
    Ok(Query::parse(base_selector, false)?.elements(document.root())?)
}

/// One record for each match of the schema's base selector.
pub fn extract<'a>(document: &'a Document, schema: &Schema) -> Result<Extraction<'a>, SchemaError> {
    let readers = compile(&schema.fields, 0, &mut 0)?;
    let items = select(document, &schema.base_selector)?;
    let mut budget = MAX_RECORD_BYTES;
    let data = items.iter().map(|&item| record(&readers, item, &mut budget)).collect::<Result<_, _>>()?;
    Ok(Extraction { items, data })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::step_budget::MIN_STEPS;

    /// Uses `query` on each `scope` of a page, with only the steps that the page's size earns.
    fn fits(html: &str, scope: &str, query: &str) -> bool {
        let (page, query) = (crate::test_document(html), Query::parse(query, false).unwrap());
        query.step_budget.bound(&page, || spend(MIN_STEPS)).unwrap();
        page.named(scope).all(|scope| query.select(scope).is_ok())
    }

    #[test]
    fn a_query_whose_work_outgrows_the_page_is_stopped_and_a_plain_one_is_not() {
        let list = format!("<ul>{}</ul>", "<li><a>rope</a>".repeat(3000));
        for query in ["b ~ li", "ul:contains(rope) > li", "//li[../li = 'x']", "//li[count(//li[count(//li)])]"] {
            assert!(!fits(&list, "body", query), "{query}");
        }
        assert!(!fits(&"<div><section>".repeat(100), "body", ":is(:is(:is(:is(:is(b div) div) div) div) div)"));
        assert!(!fits(&list, "li", "xpath=string(..)"));
        assert!(fits(&list, "body", "ul li:has(a):contains(rope)") && fits(&list, "body", "//li[a = 'rope']//a"));
        assert!(fits(&list, "li", "./following-sibling::li[1]") && fits(&list, "li", "+ li a"));
    }
}
