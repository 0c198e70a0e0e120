//! Describes tools to people and models: a line of usage, a page for `guide`, and the whole reference.

use std::fmt::Write;

use super::{Effect, Param, Spec};
use crate::settings::SETTINGS;
use crate::tools::GROUPS;

/// The arguments in one line, as in `click(target*, button: left|right)`.
pub fn signature(spec: &Spec) -> String {
    let param = |param: &Param| {
        let choices = param.choices().join("|");
        let (star, colon) = (if param.required { "*" } else { "" }, if choices.is_empty() { "" } else { ": " });
        format!("{}{star}{colon}{choices}", param.name)
    };
    format!("{}({})", spec.name, spec.params().iter().map(param).collect::<Vec<_>>().join(", "))
}

/// The command with its positional arguments, as in `type TARGET TEXT`.
pub fn usage(spec: &Spec) -> String {
    let mut params = spec.params();
    params.sort_by_key(|param| !param.required);
    params.iter().filter(|param| param.positional).fold(spec.command(), |line, param| {
        let name = param.name.to_uppercase() + if param.kind() == "array" { "..." } else { "" };
        if param.required { format!("{line} {name}") } else { format!("{line} [{name}]") }
    })
}

/// One tool's description and arguments, in Markdown.
pub fn page(spec: &Spec) -> String {
    let mut page = format!("{}\n\nAs a command or step: `{}`\n", spec.about(), usage(spec));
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
pub fn manual() -> String {
    let mut manual = include_str!("reference.md").to_owned();
    for group in GROUPS {
        let _ = writeln!(manual, "\n## Group `{}`\n\n{}.", group.name, group.about);
        for spec in group.tools() {
            let star = if spec.starred { " ★" } else { "" };
            let reads = if spec.effect == Effect::Reads { " (read-only)" } else { "" };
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
