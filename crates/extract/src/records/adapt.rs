//! Finding a schema's list again after the page was redesigned.

use super::extract::{SchemaError, extract};
use super::{Field, FieldKind, Schema, autoschema, propose_fields};
use crate::dom::Document;
use crate::text::name_words;

/// Names that mean the same field.
const SYNONYMS: [&[&str]; 6] = [
    &["title", "name", "heading", "headline"],
    &["url", "link", "href"],
    &["image", "images", "img", "photo", "picture", "thumbnail", "src"],
    &["price", "cost", "amount"],
    &["date", "datetime", "time", "published"],
    &["description", "summary", "excerpt", "desc"],
];
const CANDIDATES: usize = 5;

/// A schema that reads the same fields from this page, if `schema` has stopped working and one can be found.
///
/// A list is accepted only if over half of the fields can be placed in it: by their own selectors, or by their names.
pub fn adapt(document: &Document, schema: &Schema) -> Result<Option<Schema>, SchemaError> {
    let (working, found) = working_fields(document, schema)?;
    if found > 0 && working.iter().all(|&works| works) {
        return Ok(None);
    }
    let mut lists: Vec<Schema> = autoschema(document, CANDIDATES).into_iter().map(|list| list.into_schema()).collect();
    if found > 0 {
        let base_selector = schema.base_selector.clone();
        lists.insert(0, Schema { fields: propose_fields(document, &base_selector)?, base_selector });
    }
    let mut best: Option<(usize, Schema)> = None;
    for Schema { base_selector, fields: mut offered } in lists {
        let mut moved = Schema { base_selector, fields: schema.fields.clone() };
        let (mut working, _) = working_fields(document, &moved)?;
        for (field, works) in moved.fields.iter_mut().zip(&mut working).filter(|(_, works)| !**works) {
            if let Some(at) = offered.iter().position(|offer| could_replace(field, offer)) {
                field.selector = offered.remove(at).selector;
                field.kind = if field.kind == FieldKind::Xpath { FieldKind::Text } else { field.kind };
                *works = true;
            }
        }
        let placed = working_fields(document, &moved)?.0.into_iter().filter(|&works| works).count();
        if placed * 2 > schema.fields.len() && best.as_ref().is_none_or(|(limit, _)| placed > *limit) {
            best = Some((placed, moved));
        }
    }
    Ok(best.map(|(_, moved)| moved).filter(|moved| moved != schema))
}

/// Whether each field has a value in some record, and how many records there are.
fn working_fields(document: &Document, schema: &Schema) -> Result<(Vec<bool>, usize), SchemaError> {
    let extraction = extract(document, schema)?;
    let matches = super::matches(&schema.fields, &extraction.data);
    let works = |field: &Field| matches.iter().any(|(name, count)| *name == field.name && *count > 0);
    Ok((schema.fields.iter().map(works).collect(), extraction.data.len()))
}

fn could_replace(field: &Field, offer: &Field) -> bool {
    let selector_words = name_words(&field.selector).filter(|word| word.len() > 3 && *word != "span").last();
    let mut words =
        name_words(&field.name).chain(selector_words).chain(field.attr.as_deref()).map(str::to_ascii_lowercase);
    let means_offer = |word: String| {
        word == offer.name
            || SYNONYMS.iter().any(|same| same.contains(&word.as_str()) && same.contains(&offer.name.as_str()))
    };
    field.fields.is_empty() && field.attr == offer.attr && words.any(means_offer)
}
