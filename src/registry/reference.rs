//! Describes tools to people and models: the pages of `guide`, and the whole reference.

use std::fmt::Write;

use super::catalog::{Catalog, Group};
use super::spec::Spec;
use crate::Result;
use crate::arguments::Param;
use crate::settings::{SETTINGS, Settings};

/// What `guide` says of a topic: a tool, a group, the engines, or with none which tool is for which job.
pub fn guide(catalog: Catalog, topic: &str, settings: &Settings) -> Result<String> {
    let enabled = |group: &Group| group.tools().filter(|spec| !catalog.is_disabled(spec, settings));
    let mut text = String::new();
    if topic.is_empty() {
        text.push_str(include_str!("guide.md"));
        for group in catalog.groups {
            let names: Vec<_> = enabled(group).map(|spec| spec.name).collect();
            writeln!(text, "- {} ({}): {}", group.name, group.about.to_lowercase(), names.join(", "))?;
        }
    } else if let Some(spec) = catalog.find(topic) {
        text = page(spec);
    } else if let Some(group) = catalog.groups.iter().find(|group| group.name == topic) {
        for spec in enabled(group) {
            writeln!(text, "- {}: {}", spec.signature(), spec.summary())?;
        }
    } else if topic.trim_end_matches('s') == "engine" {
        text.push_str(include_str!("guide-engines.md"));
    } else {
        return Err(catalog.unknown(topic).during("a topic is a tool, a group or \"engines\""));
    }
    Ok(text.trim_end().to_owned())
}

/// One tool's description and arguments, in Markdown.
fn page(spec: &Spec) -> String {
    let mut page = format!("{}\n\nAs a command or step: `{}`\n", spec.about(), spec.usage());
    let (shared, own): (Vec<_>, Vec<_>) = spec.params().into_iter().partition(|param| param.shared);
    if !own.is_empty() {
        page.push_str("\n| Argument | Type | Meaning |\n|---|---|---|\n");
    }
    for param in &own {
        row(&mut page, &format!("`{}`{}", param.name, if param.required { "*" } else { "" }), &param.schema);
        for (name, schema) in param.schema["items"]["properties"].as_object().into_iter().flatten() {
            row(&mut page, &format!("`{}[].{name}`", param.name), schema);
        }
    }
    if !shared.is_empty() {
        let names: Vec<_> = shared.iter().map(|param| format!("`{}`", param.name)).collect();
        let _ = writeln!(page, "\nAlso takes {}.", names.join(", "));
    }
    page
}

fn row(page: &mut String, name: &str, schema: &serde_json::Value) {
    let param = Param { schema: schema.clone(), ..Param::plain(name, "", "") };
    let choices = param.choices().join(", ");
    let mut kind = match (param.kind(), choices.as_str()) {
        ("array", "") => "list".to_owned(),
        ("array", _) => format!("list of {choices}"),
        (kind, "") => kind.to_owned(),
        _ => choices,
    };
    if let Some(default) = schema.get("default") {
        let _ = write!(kind, " (default {default})");
    }
    let _ = writeln!(page, "| {name} | {kind} | {} |", param.about().replace("\n\n", " ").replace('|', "\\|"));
}

/// The reference page of every tool and setting.
pub fn manual(catalog: Catalog) -> String {
    let mut manual = include_str!("reference.md").to_owned();
    for group in catalog.groups {
        let _ = writeln!(manual, "\n## Group `{}`\n\n{}.", group.name, group.about);
        for spec in group.tools() {
            let star = if spec.starred { " ★" } else { "" };
            let reads = if spec.annotations().read_only { " (read-only)" } else { "" };
            let _ = write!(manual, "\n### `{}`{star}{reads}\n\n{}", spec.name, page(spec));
        }
    }
    manual.push_str(include_str!("settings.md"));
    for setting in SETTINGS {
        let flag = if setting.flag { format!("`--{}`", setting.param().flag()) } else { String::new() };
        let _ = writeln!(manual, "| `{}` | `{}` | {flag} | {} |", setting.key, setting.variable, setting.about);
    }
    manual
}
