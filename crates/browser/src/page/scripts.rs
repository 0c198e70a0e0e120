//! The scripts that the debugger lists.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::text;

/// A script that the browser has parsed.
#[derive(Clone, Debug)]
pub struct Script {
    /// Its address, or the name that it gave itself.
    pub url: String,
    /// The address of its source map, as its last comment or its `SourceMap` header gives it.
    pub source_map: Option<String>,
    /// Where it starts and ends, as line and column from 0. A script within a document does not start at 0.
    pub extent: RangeInclusive<(u32, u32)>,
}

/// Collects the scripts with certain addresses from `Debugger.scriptParsed` events.
#[derive(Default)]
pub(crate) struct ScriptList {
    pub wanted: Vec<String>,
    pub found: Vec<Script>,
}

impl ScriptList {
    pub fn record(&mut self, params: &Value) {
        let url = text(&params["url"]);
        if !self.wanted.contains(&url) {
            return;
        }
        let number = |name: &str| params[name].as_u64().unwrap_or_default() as u32;
        // Places in a script that has named itself are counted from its own start.
        let start = if params["hasSourceURL"] == true { (0, 0) } else { (number("startLine"), number("startColumn")) };
        let source_map = Some(text(&params["sourceMapURL"])).filter(|address| !address.is_empty());
        self.found.push(Script { url, source_map, extent: start..=(number("endLine"), number("endColumn")) });
    }
}
