//! What a page says about itself: JSON-LD, microdata, Open Graph, and its title, author and date.

mod about;
mod json_ld;
mod microdata;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::dom::Document;
pub use about::About;

/// The machine-readable data in a page.
#[derive(Clone, Debug, Serialize)]
pub struct StructuredData {
    /// Each top-level JSON-LD object.
    pub jsonld: Vec<Value>,
    /// Each top-level item, as `{type, id, properties}`.
    pub microdata: Vec<Value>,
    /// Open Graph and Twitter properties. One that repeats is a list.
    pub opengraph: Map<String, Value>,
    /// What could not be read, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

const OPEN_GRAPH_PREFIXES: [&str; 8] = ["og", "article", "book", "music", "product", "profile", "twitter", "video"];

impl Document {
    /// All the machine-readable data.
    pub fn structured_data(&self) -> StructuredData {
        let mut problems = Vec::new();
        let jsonld = json_ld::read(self, &mut problems);
        let microdata = microdata::read(self, &mut problems);
        let mut opengraph = Map::new();
        for meta in self.named("meta") {
            let is_known =
                |key: &&str| key.split_once(':').is_some_and(|(prefix, _)| OPEN_GRAPH_PREFIXES.contains(&prefix));
            let key = [meta.filled_attr("property"), meta.filled_attr("name")].into_iter().flatten().find(is_known);
            if let Some((key, content)) = key.zip(meta.attr("content")) {
                add_property(&mut opengraph, key, content.trim().into());
            }
        }
        StructuredData { jsonld, microdata, opengraph, problems }
    }
}

/// Sets a property, which becomes a list when it repeats.
fn add_property(properties: &mut Map<String, Value>, name: &str, value: Value) {
    match properties.get_mut(name) {
        None => drop(properties.insert(name.to_owned(), value)),
        Some(Value::Array(values)) => values.push(value),
        Some(first) => *first = Value::Array(vec![first.take(), value]),
    }
}
