//! One argument of a tool, and the conversion of what clients and shells really send for it.

use serde_json::{Value, json};

use crate::{Error, Result};

/// An argument of a tool.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its name over MCP.
    pub name: String,
    /// Its flat schema.
    pub schema: Value,
    /// Whether it must be given.
    pub required: bool,
    /// Whether a command takes it by position.
    pub positional: bool,
    /// Whether a string with commas is a list.
    pub commas: bool,
    /// Whether the MCP listing leaves it out.
    pub rare: bool,
    /// Whether it is one of the shared arguments.
    pub shared: bool,
}

impl Param {
    /// An optional argument of the JSON type `kind`. A list is one of strings.
    pub fn plain(name: &str, kind: &str, about: &str) -> Self {
        let mut schema = json!({"type": kind, "description": about});
        if kind == "array" {
            schema["items"] = json!({"type": "string"});
        }
        Self {
            name: name.into(),
            schema,
            required: false,
            positional: false,
            commas: false,
            rare: false,
            shared: false,
        }
    }

    /// Finds an argument whether it is spelled `full_page`, `full-page` or `fullPage`.
    pub fn find<'a>(params: &'a [Self], name: &str) -> Option<&'a Self> {
        params.iter().find(|param| letters(&param.name).eq(letters(name)))
    }

    /// Its JSON type.
    pub fn kind(&self) -> &str {
        self.schema["type"].as_str().unwrap_or_default()
    }

    /// Its description.
    pub fn about(&self) -> &str {
        self.schema["description"].as_str().unwrap_or_default()
    }

    /// The names that it accepts, if it is a choice or a list of choices.
    pub fn choices(&self) -> Vec<&str> {
        choices(self.schema.get("items").unwrap_or(&self.schema))
    }

    /// Its name as a flag, without the dashes in front.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    /// Converts a value to the argument's type where that leaves no doubt.
    pub fn convert(&self, value: Value) -> Result<Value> {
        convert(value, &self.schema, self.commas).map_err(|fault| Error::usage(format!("`{}` {fault}", self.name)))
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase())
}

fn choices(schema: &Value) -> Vec<&str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Reads the ways in which people write yes and no.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// What cannot be converted and is not plainly wrong is left for the tool's own type to judge.
fn convert(value: Value, schema: &Value, commas: bool) -> Result<Value, String> {
    let wrong = |wanted: &str, text: &str| format!("must be {wanted}, not \"{text:.60}\"");
    Ok(match (schema["type"].as_str().unwrap_or_default(), value) {
        ("boolean", Value::String(text)) => boolean(&text).ok_or_else(|| wrong("true or false", &text))?.into(),
        ("integer" | "number", Value::String(text)) => {
            let number = text.trim().parse::<serde_json::Number>().map_err(|_| wrong("a number", &text))?;
            convert(number.into(), schema, false)?
        }
        ("integer", Value::Number(number)) if number.is_f64() => match number.as_f64() {
            Some(float) if float.fract() == 0.0 && float.abs() < 9e15 => (float as i64).into(),
            _ => return Err(wrong("a whole number", &number.to_string())),
        },
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => convert(value.to_string().into(), schema, false)?,
        ("string", Value::String(text)) if schema.get("enum").is_some() => {
            let names = choices(schema);
            let name = names.iter().find(|name| letters(name).eq(letters(text.trim())));
            (*name.ok_or_else(|| wrong(&format!("one of {}", names.join(", ")), &text))?).into()
        }
        ("array", value) => {
            let of_objects = schema["items"]["type"] == "object";
            let items = list(value, commas, of_objects).into_iter();
            items.map(|item| convert(item, &schema["items"], false)).collect::<Result<_, _>>()?
        }
        ("object", Value::String(text)) => match serde_json::from_str(&text) {
            Ok(object @ Value::Object(_)) => convert(object, schema, false)?,
            Err(error) if text.trim_start().starts_with(['{', '[']) => return Err(format!("is not JSON: {error}")),
            _ => text.into(),
        },
        ("object", Value::Object(members)) => {
            let members = members.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| {
                let value = convert(value, &schema["properties"][&name], false);
                value.map_err(|fault| format!("has a `{name}` that {fault}")).map(|value| (name, value))
            });
            members.collect::<Result<_, _>>()?
        }
        (_, value) => value,
    })
}

fn list(value: Value, commas: bool, of_objects: bool) -> Vec<Value> {
    match value {
        Value::Array(items) if commas => items.into_iter().flat_map(|item| list(item, true, of_objects)).collect(),
        Value::Array(items) => items,
        Value::String(text) => match serde_json::from_str::<Vec<Value>>(&text) {
            // `[0]` is a pattern, where `["0"]` is a list.
            Ok(items) if of_objects || items.iter().all(Value::is_string) => items,
            _ if commas => text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Value::from).collect(),
            _ => vec![text.into()],
        },
        value => vec![value],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(kind: &str, value: Value) -> Value {
        Param::plain("x", kind, "").convert(value).unwrap_or_else(|error| error.to_string().into())
    }

    #[test]
    fn strings_become_what_the_schema_asks_for() {
        assert_eq!(converted("integer", json!(" 5")), 5);
        assert_eq!(converted("integer", json!(5.0)), 5);
        assert_eq!(converted("number", json!("1.5")), 1.5);
        assert_eq!(converted("boolean", json!("True")), true);
        assert_eq!(converted("string", json!(1234)), "1234");
        assert_eq!(converted("array", json!(r#"["a", "b"]"#)), json!(["a", "b"]));
        assert_eq!(converted("array", json!("a,b")), json!(["a,b"]));
        assert_eq!(converted("array", json!("[0]")), json!(["[0]"]));
    }

    #[test]
    fn a_doubtful_value_is_refused_by_name() {
        assert_eq!(converted("integer", json!("five")), r#"`x` must be a number, not "five""#);
        assert_eq!(converted("integer", json!(1.5)), r#"`x` must be a whole number, not "1.5""#);
        assert_eq!(converted("boolean", json!("maybe")), r#"`x` must be true or false, not "maybe""#);
    }
}
