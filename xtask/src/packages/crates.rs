//! The crates as a registry would serve them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::Result;
use crate::shell::{self, cargo, output};

/// Unpacks the packaged crates in `folder`, and checks that they agree with their lock file. Gives webrain's own.
pub fn unpack_and_check(folder: &Path) -> Result<PathBuf> {
    let workspace: Value =
        serde_json::from_str(&output(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?)?;
    let target = PathBuf::from(workspace["target_directory"].as_str().ok_or("cargo names no target folder")?);
    let crates = unpack(&workspace, &target, folder)?;
    let (_, webrain) = crates.iter().find(|(name, _)| name == "webrain").ok_or("webrain was not packaged")?;
    stand_in_for_the_registry(&crates, webrain)?;

    output(cargo().current_dir(webrain).args(["tree", "--locked"]))?;
    println!("{} archives agree with their lock file", crates.len());
    Ok(webrain.clone())
}

/// Packages the crates that are published, and unpacks them in `folder`. Gives the name and folder of each.
fn unpack(workspace: &Value, target: &Path, folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let packages = workspace["packages"].as_array().ok_or("cargo names no packages")?;
    let text = |package: &Value, key: &str| package[key].as_str().unwrap_or_default().to_owned();
    let published: Vec<_> = packages.iter().filter(|package| package["publish"].is_null()).collect();
    if let Some(package) = published.iter().find(|package| package["description"].is_null()) {
        return Err(format!("{} has no description, so a registry would refuse it", package["name"]).into());
    }
    let names = published.iter().flat_map(|package| ["--package".into(), text(package, "name")]);
    shell::run(cargo().args(["package", "--quiet", "--no-verify", "--allow-dirty", "--locked"]).args(names))?;

    let unpack_one = |package: &Value| {
        let stem = format!("{}-{}", text(package, "name"), text(package, "version"));
        let archive = fs::File::open(target.join(format!("package/{stem}.crate")))?;
        shell::run(Command::new("tar").args(["-xzf", "-"]).stdin(archive).current_dir(folder))?;
        Ok((text(package, "name"), folder.join(stem)))
    };
    published.into_iter().map(unpack_one).collect()
}

/// Points webrain at the other unpacked crates, in its lock file too. Every other locked version stays as packaged.
fn stand_in_for_the_registry(crates: &[(String, PathBuf)], webrain: &Path) -> Result {
    let libraries = || crates.iter().filter(|(_, folder)| folder != webrain);
    let mut manifest = fs::read_to_string(webrain.join("Cargo.toml"))? + "\n[patch.crates-io]\n";
    for (name, folder) in libraries() {
        manifest += &format!("{name} = {{ path = '{}' }}\n", folder.display());
    }
    fs::write(webrain.join("Cargo.toml"), manifest)?;

    let (mut lock, mut ours) = (String::new(), false);
    for line in fs::read_to_string(webrain.join("Cargo.lock"))?.lines() {
        if let Some(name) = line.strip_prefix("name = ") {
            ours = libraries().any(|(library, _)| library == name.trim_matches('"'));
        }
        if !(ours && (line.starts_with("source = ") || line.starts_with("checksum = "))) {
            lock.push_str(line);
            lock.push('\n');
        }
    }
    Ok(fs::write(webrain.join("Cargo.lock"), lock)?)
}
