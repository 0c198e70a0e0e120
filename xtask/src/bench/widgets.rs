//! Requests on pages built with real UI libraries, judged by each application's own state. See `xtask/widgets`.

use std::process::Command;

use serde_json::Value;

use crate::{Result, shell};

const BUNDLER: &str = "esbuild@0.28.2";

/// `words` are the flags `--only LIBRARIES`, `--case CASES`, `--trace` and `--json FILE`.
pub fn run(words: &[String]) -> Result {
    let folder = shell::root().join("xtask/widgets");
    let only = words.iter().skip_while(|word| *word != "--only").nth(1);
    for library in folder.join("libraries").read_dir()? {
        let library = library?;
        let name = library.file_name().to_string_lossy().into_owned();
        if only.is_some_and(|names| names.split(',').all(|wanted| wanted != name)) {
            continue;
        }
        let manifest: Value = serde_json::from_slice(&std::fs::read(library.path().join("package.json"))?)?;
        let mut packages = Vec::new();
        for (package, version) in manifest["dependencies"].as_object().ok_or("a library has no dependencies")? {
            packages.push(format!("{package}@{}", version.as_str().unwrap_or_default()));
        }
        shell::npm(&format!("widgets/libraries/{name}"), &packages.iter().map(String::as_str).collect::<Vec<_>>())?;
    }
    shell::npm("widgets/bundler", &[BUNDLER])?;
    let mut node = Command::new("node");
    node.arg(folder.join("main.mjs")).args(words);
    shell::run(node.env("WIDGETS_CACHE", shell::root().join("target/npm-widgets")).env("WEBRAIN", shell::webrain()?))
}
