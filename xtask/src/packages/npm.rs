//! The npm packages: a launcher, and one for each platform, of which npm installs the one that fits. None has a script.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::platform::PLATFORMS;
use super::{Build, LICENSE, copy_from_project, folder, write_json};
use crate::Result;
use crate::shell::{node_tool, output, root};

pub(super) fn pack_launcher(build: &Build) -> Result<PathBuf> {
    let staged = TempDir::new()?;
    fs::copy(root().join("packaging/launcher.mjs"), staged.path().join("launcher.mjs"))?;
    copy_from_project("README.md", staged.path())?;
    let programs: Map<_, _> = PLATFORMS.iter().map(|platform| (platform.npm_name(), json!(build.version))).collect();
    let manifest = json!({
        "name": "webrain",
        "description": build.description,
        "mcpName": build.registry_name,
        "bin": { "webrain": "launcher.mjs" },
        "engines": { "node": ">=18" },
        "optionalDependencies": programs,
    });
    pack(build, staged.path(), manifest)
}

pub(super) fn pack_program(build: &Build) -> Result<PathBuf> {
    let platform = build.platform;
    let mut manifest = json!({
        "name": platform.npm_name(),
        "description": format!("The program of the package webrain, for {}", platform.target),
        "os": [platform.node_os],
        "cpu": [platform.node_cpu],
        // Yarn would keep the package zipped, and a program cannot run from there.
        "preferUnplugged": true,
    });
    if platform.os == "linux" {
        manifest["libc"] = json!(["glibc"]);
    }
    pack(build, build.stage("")?.path(), manifest)
}

fn pack(build: &Build, staged: &Path, mut manifest: Value) -> Result<PathBuf> {
    manifest["version"] = json!(build.version);
    manifest["license"] = json!(LICENSE);
    write_json(staged.join("package.json"), &manifest)?;
    copy_from_project("LICENSE", staged)?;
    let mut npm = node_tool("npm");
    npm.args(["pack", "--loglevel=error", "--pack-destination"]).arg(folder()).current_dir(staged);
    Ok(folder().join(output(&mut npm)?.trim()))
}
