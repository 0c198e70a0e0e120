//! The MCP bundle, which a desktop client installs when it is opened.

use std::path::PathBuf;

use serde_json::json;

use super::{Build, LICENSE, copy_from_project, folder, program_name, write_json};
use crate::Result;
use crate::shell::{self, node_tool, output};

pub(super) fn pack(build: &Build) -> Result<PathBuf> {
    let program = format!("server/{}", program_name());
    let manifest = json!({
        "manifest_version": "0.3",
        "name": "webrain",
        "version": build.version,
        "description": build.description,
        "author": { "name": "The webrain authors" },
        "license": LICENSE,
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": { "command": format!("${{__dirname}}/{program}"), "args": ["mcp"] },
        },
        "tools_generated": true,
        "compatibility": { "platforms": [build.platform.node_os] },
    });
    let staged = build.stage("server")?;
    write_json(staged.path().join("manifest.json"), &manifest)?;
    copy_from_project("LICENSE", staged.path())?;

    // It checks the manifest against the format's schema.
    let tool = shell::npm("mcpb", &["@anthropic-ai/mcpb@2.1.2"])?.join(".bin/mcpb");
    let bundle = folder().join(format!("{}.mcpb", build.platform.release_name(&build.version)));
    output(node_tool(tool).arg("pack").arg(staged.path()).arg(&bundle))?;
    Ok(bundle)
}
