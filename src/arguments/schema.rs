//! Turns what schemars derives into the flat, plainly typed schemas that every client accepts.

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

/// The schema of `T`, with only `type`, `description`, `enum`, `default`, `items`, `properties` and `required`.
pub fn flat<T: JsonSchema>() -> Value {
    let root = schemars::schema_for!(T).to_value();
    let mut flat = flatten(&root, &root, &mut Vec::new());
    // A struct without fields derives as `null`.
    flat["type"] = "object".into();
    if flat.get("properties").is_none() {
        flat["properties"] = json!({});
    }
    flat
}

/// `within` holds the definitions being expanded, so that a recursive one is cut short.
fn flatten<'a>(schema: &'a Value, root: &'a Value, within: &mut Vec<&'a str>) -> Value {
    let variants = ["oneOf", "anyOf", "allOf"].iter().find_map(|key| schema.get(key)?.as_array());
    let mut flat = if let Some(reference) = schema["$ref"].as_str() {
        expand(reference, root, within)
    } else if let Some(variants) = variants {
        let variants = variants.iter().filter(|variant| variant["type"] != "null");
        merge(variants.map(|variant| flatten(variant, root, within)).collect())
    } else {
        plain(schema, root, within)
    };
    if let Some(text) = schema["description"].as_str() {
        let paragraphs: Vec<_> = text.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect();
        flat["description"] = paragraphs.join("\n\n").into();
    }
    let default = &schema["default"];
    if default.is_number() || *default == true || default.as_str().is_some_and(|text| !text.is_empty()) {
        flat["default"] = default.clone();
    }
    flat
}

fn expand<'a>(reference: &'a str, root: &'a Value, within: &mut Vec<&'a str>) -> Value {
    let definition = root.pointer(reference.trim_start_matches('#')).unwrap_or(&Value::Null);
    if within.contains(&reference) {
        // Some clients refuse an object without properties, so the first two stand for all.
        let properties = definition["properties"].as_object().into_iter().flatten().take(2);
        let properties: Map<_, _> = properties.map(|(name, of)| (name.clone(), json!({"type": kind(of)}))).collect();
        return json!({"type": "object", "properties": properties});
    }
    within.push(reference);
    let mut flat = flatten(definition, root, within);
    within.pop();
    // A type's doc comment is for programmers; the field's is for callers.
    flat.as_object_mut().map(|flat| flat.shift_remove("description"));
    flat
}

/// Variants that are all names become one `enum`. Of any others, the first stands for all.
fn merge(variants: Vec<Value>) -> Value {
    let names: Option<Vec<_>> = variants.iter().map(|variant| variant["enum"].as_array().cloned()).collect();
    match names {
        Some(names) => json!({"type": "string", "enum": names.concat()}),
        None => variants.into_iter().find(|variant| variant.get("enum").is_none()).unwrap_or_default(),
    }
}

fn plain<'a>(schema: &'a Value, root: &'a Value, within: &mut Vec<&'a str>) -> Value {
    let mut flat = json!({"type": kind(schema)});
    if let Some(names) = schema["enum"].as_array() {
        flat["enum"] = names.iter().filter(|name| !name.is_null()).cloned().collect();
    } else if let Some(name) = schema.get("const") {
        flat["enum"] = json!([name]);
    }
    if flat["type"] == "array" {
        flat["items"] = flatten(&schema["items"], root, within);
    } else if flat["type"] == "object" {
        let properties = schema["properties"].as_object().into_iter().flatten();
        flat["properties"] = properties.map(|(name, of)| (name.clone(), flatten(of, root, within))).collect();
        if let Some(required) = schema.get("required") {
            flat["required"] = required.clone();
        }
    }
    flat
}

fn kind(schema: &Value) -> &str {
    let listed = || schema["type"].as_array()?.iter().filter_map(Value::as_str).find(|kind| *kind != "null");
    schema["type"].as_str().or_else(listed).unwrap_or("string")
}

/// A flat schema with each description cut to its first paragraph, or left out.
pub fn brief(schema: &Value, described: bool) -> Value {
    let entries = schema.as_object().into_iter().flatten().filter_map(|(key, value)| {
        let value = match key.as_str() {
            "description" if described => first_paragraph(value.as_str()?).into(),
            "description" => return None,
            "items" => brief(value, described),
            "properties" => value.as_object()?.iter().map(|(name, of)| (name.clone(), brief(of, described))).collect(),
            _ => value.clone(),
        };
        Some((key.clone(), value))
    });
    entries.collect()
}

/// The first paragraph, without its last full stop.
pub fn first_paragraph(text: &str) -> &str {
    text.split("\n\n").next().unwrap_or_default().trim_end_matches('.')
}

#[cfg(test)]
#[expect(dead_code, reason = "only the schemas are used")]
mod tests {
    use super::*;

    /// For programmers.
    #[derive(JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Side {
        /// Port.
        Left,
        Right,
    }

    #[derive(JsonSchema)]
    struct Field {
        name: String,
        fields: Option<Vec<Field>>,
    }

    #[derive(JsonSchema)]
    struct Sample {
        /// Which
        /// side.
        ///
        /// More.
        side: Option<Side>,
        count: Option<u32>,
        any: Value,
        fields: Vec<Field>,
    }

    #[test]
    fn options_enums_and_recursive_types_come_out_plain() {
        let schema = brief(&flat::<Sample>(), true);
        let properties = &schema["properties"];
        assert_eq!(properties["side"]["description"], "Which side");
        assert_eq!(properties["side"]["enum"].as_array().unwrap().len(), 2);
        assert_eq!(properties["count"], json!({"type": "integer"}));
        assert_eq!(properties["any"], json!({"type": "string"}));
        assert_eq!(properties["fields"]["items"]["properties"]["fields"]["items"]["type"], "object");
        assert!(!schema.to_string().contains('$'), "{schema}");
    }
}
