//! JSON-LD as publishers write it, which is often not quite JSON.

use serde_json::Value;

use crate::dom::Document;
use crate::text::contains_ignoring_case;

pub(super) fn read(document: &Document, problems: &mut Vec<String>) -> Vec<Value> {
    let scripts = document.named("script");
    let blocks =
        scripts.filter(|script| script.attr("type").is_some_and(|kind| contains_ignoring_case(kind, "ld+json")));
    let mut objects = Vec::new();
    for (index, block) in blocks.enumerate() {
        for value in serde_json::Deserializer::from_str(&repair(&block.raw_text())).into_iter() {
            match value {
                Ok(Value::Array(values)) => objects.extend(values),
                Ok(value) => objects.push(value),
                Err(error) => {
                    problems.push(format!("JSON-LD block {} is not JSON: {error}", index + 1));
                    break;
                }
            }
        }
    }
    objects.retain(|value| value.as_object().is_some_and(|object| !object.is_empty()));
    objects
}

/// Removes comments, CDATA marks, semicolons and trailing commas, and escapes what strings may not hold.
fn repair(source: &str) -> String {
    let mut out = String::with_capacity(source.len());
    let (mut rest, mut in_string) = (source, false);
    while let Some(c) = rest.chars().next() {
        let after = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let mut taken = c.len_utf8();
        match c {
            '\\' if in_string => match rest[1..].chars().next() {
                Some(escaped @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u')) => {
                    out.extend([c, escaped]);
                    taken += 1;
                }
                Some('\'') => {}
                _ => out.push_str("\\\\"),
            },
            '"' => {
                in_string = !in_string;
                out.push(c);
            }
            '\0'..='\x1F' if in_string => out.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ if in_string => out.push(c),
            '/' if rest.starts_with("//") => taken = after("\n"),
            '/' if rest.starts_with("/*") => taken = after("*/"),
            '<' if rest.starts_with("<![CDATA[") => taken = "<![CDATA[".len(),
            '<' if rest.starts_with("<!--") => {
                // Either a comment before the data, or the old way of hiding all of it.
                let hides_data = rest[4..].trim_start().starts_with(['{', '[']);
                taken = if hides_data { 4 } else { after("-->") };
            }
            _ if rest.starts_with("-->") || rest.starts_with("]]>") => taken = 3,
            ',' if rest[1..].trim_start().starts_with(['}', ']']) => {}
            ';' | '\u{FEFF}' | '\u{A0}' => {}
            _ => out.push(c),
        }
        rest = &rest[taken..];
    }
    out
}
