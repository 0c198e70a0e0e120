//! Writes a console call's arguments as the console would print them.

use serde::Deserialize;
use serde_json::Value;

use crate::text;

/// An argument of a console call.
pub(crate) struct Argument {
    /// As CDP gave it when it was logged: its first few members, one level deep.
    pub object: Value,
    /// Its members in depth, which can be read only a moment later.
    pub members: Vec<Member>,
}

/// A member of an object, as `page/members.js` writes it.
#[derive(Deserialize)]
pub(crate) struct Member {
    name: String,
    text: String,
}

impl Argument {
    /// Whether it is an object of which the preview does not show everything.
    pub fn has_hidden_members(&self) -> bool {
        let preview = &self.object["preview"];
        let has_nested = preview["properties"].as_array().into_iter().flatten().any(is_nested);
        let mut entries = preview["entries"].as_array().into_iter().flatten();
        let has_nested_entry = entries.any(|entry| is_nested(&entry["key"]) || is_nested(&entry["value"]));
        has_members(&self.object) && (has_nested || has_nested_entry || preview["overflow"] == true)
    }
}

/// The whole message. A first argument that is a string may hold `%s` and the other specifiers of the Console Standard.
pub(crate) fn message(arguments: &[Argument]) -> String {
    let mut rest = arguments.iter();
    let mut parts = Vec::new();
    if let [first, _, ..] = arguments
        && let Some(format) = first.object["value"].as_str()
    {
        rest.next();
        parts.push(fill_in(format, &mut rest));
    }
    parts.extend(rest.map(|argument| write(&argument.object, &argument.members)));
    parts.join(" ")
}

/// V8 has already converted the arguments of `%d`, `%i` and `%f` to numbers.
fn fill_in<'a>(format: &str, arguments: &mut impl Iterator<Item = &'a Argument>) -> String {
    let mut filled = String::new();
    let mut chars = format.chars().peekable();
    while let Some(letter) = chars.next() {
        let specifier = chars.next_if(|next| letter == '%' && "%sdifoOc".contains(*next));
        match specifier {
            None | Some('%') => filled.push(letter),
            Some(specifier) => match arguments.next() {
                None => filled.extend([letter, specifier]),
                Some(_style) if specifier == 'c' => {}
                Some(argument) => filled += &write(&argument.object, &argument.members),
            },
        }
    }
    filled
}

/// A value, one level deep.
pub(crate) fn preview(object: &Value) -> String {
    write(object, &[])
}

fn write(object: &Value, members: &[Member]) -> String {
    let preview = &object["preview"];
    let description =
        || ["description", "subtype", "type"].iter().find_map(|key| object[key].as_str()).unwrap_or_default();
    match &object["value"] {
        Value::String(string) => string.clone(),
        Value::Null if is_plain(object) && preview.is_object() => write_members(object, members),
        Value::Null => match preview["entries"].as_array() {
            Some(entries) => {
                let entries: Vec<_> = match members {
                    [] => entries.iter().map(write_entry).collect(),
                    _ => members.iter().map(|member| member.text.clone()).collect(),
                };
                format!("{} {{{}}}", description(), entries.join(", "))
            }
            None => description().into(),
        },
        value => value.to_string(),
    }
}

/// The preview is preferred where it has a member's value, since the page may have changed that after logging it.
fn write_members(object: &Value, members: &[Member]) -> String {
    let previewed = object["preview"]["properties"].as_array().map(Vec::as_slice).unwrap_or_default();
    let mut pairs = Vec::new();
    for property in previewed {
        let name = text(&property["name"]);
        let value = match members.iter().find(|member| member.name == name) {
            Some(member) if is_nested(property) => member.text.clone(),
            _ if property["type"] == "accessor" => "(getter)".into(),
            _ if property["type"] == "function" => "(function)".into(),
            _ if property["value"] == "Object" && is_nested(property) => "{…}".into(),
            _ => text(&property["value"]),
        };
        pairs.push((name, value));
    }
    let overflows = object["preview"]["overflow"] == true;
    if overflows {
        let further = members.iter().filter(|member| previewed.iter().all(|shown| shown["name"] != *member.name));
        pairs.extend(further.map(|member| (member.name.clone(), member.text.clone())));
    }

    let is_array = object["subtype"] == "array";
    let mut parts: Vec<_> =
        pairs.into_iter().map(|(name, value)| if is_array { value } else { format!("{name}: {value}") }).collect();
    if overflows && members.is_empty() {
        parts.push("…".into());
    }
    if is_array { format!("[{}]", parts.join(", ")) } else { format!("{{{}}}", parts.join(", ")) }
}

/// An entry of a `Map` or a `Set`.
fn write_entry(entry: &Value) -> String {
    let value = text(&entry["value"]["description"]);
    match entry["key"]["description"].as_str() {
        Some(key) => format!("{key} => {value}"),
        None => value,
    }
}

/// Whether it is an array or an ordinary object, unlike an error, a node or a date.
fn is_plain(object: &Value) -> bool {
    object["type"] == "object" && (object["subtype"].is_null() || object["subtype"] == "array")
}

fn has_members(object: &Value) -> bool {
    is_plain(object) || object["subtype"] == "map" || object["subtype"] == "set"
}

/// Whether a preview writes this member badly: as a mere `Object`, or as the start of an error's stack trace.
fn is_nested(property: &Value) -> bool {
    has_members(property) || property["subtype"] == "error"
}
