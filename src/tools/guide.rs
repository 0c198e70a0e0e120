//! `guide`: which tool for which job, and any tool's arguments.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{GROUPS, Group, find, is_disabled, unknown};
use crate::registry::reference;
use crate::{Call, Effect, Reply, Result, Shared, Spec, Tool};

pub static TOOLS: &[Spec] = &[Spec::of::<Guide>()];

/// Which tool for which job, including unlisted ones (PDFs, downloads, sessions, network), and any tool's arguments.
#[derive(Deserialize, JsonSchema)]
struct Guide {
    /// A tool, a group or "engines".
    topic: Option<String>,
}

impl Tool for Guide {
    const NAME: &str = "guide";
    const EFFECT: Effect = Effect::Reads;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Paging, Shared::Output];
    const POSITIONAL: &[&str] = &["topic"];
    const RARE: &[&str] = &["max_chars", "offset", "output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let topic = self.topic.unwrap_or_default().trim().to_lowercase();
        let enabled = |group: &Group| group.tools().filter(|spec| !is_disabled(spec, call.settings()));
        let mut text = String::new();
        if topic.is_empty() {
            text.push_str(include_str!("guide.md"));
            for group in GROUPS {
                let names: Vec<_> = enabled(group).map(|spec| spec.name).collect();
                writeln!(text, "- {} ({}): {}", group.name, group.about.to_lowercase(), names.join(", "))?;
            }
        } else if let Some(spec) = find(&topic) {
            text = reference::page(spec);
        } else if let Some(group) = GROUPS.iter().find(|group| group.name == topic) {
            for spec in enabled(group) {
                writeln!(text, "- {}: {}", reference::signature(spec), spec.summary())?;
            }
        } else if topic.trim_end_matches('s') == "engine" {
            text.push_str(include_str!("guide-engines.md"));
        } else {
            return Err(unknown(&topic).during("a topic is a tool, a group or \"engines\""));
        }
        Ok(Reply::text(text.trim_end()))
    }
}
