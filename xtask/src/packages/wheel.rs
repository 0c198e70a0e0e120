//! The Python wheel. It holds no Python: an installer puts the program itself among the environment's scripts.
//!
//! maturin makes the same kind of wheel, but only from a build of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::{Build, LICENSE, copy_from_project, folder};
use crate::Result;
use crate::shell::{self, output, root};

pub(super) fn pack(build: &Build) -> Result<PathBuf> {
    let Build { version, description, registry_name, .. } = build;
    let tag = format!("py3-none-{}", platform_tag(build)?);
    let readme = fs::read_to_string(root().join("README.md"))?;
    let metadata = format!(
        "Metadata-Version: 2.4\nName: webrain\nVersion: {version}\nSummary: {description}\n\
         License-Expression: {LICENSE}\nLicense-File: LICENSE\nDescription-Content-Type: text/markdown\n\n\
         {readme}\n<!-- mcp-name: {registry_name} -->\n"
    );

    let staged = build.stage(&format!("webrain-{version}.data/scripts"))?;
    let info = staged.path().join(format!("webrain-{version}.dist-info"));
    fs::create_dir_all(info.join("licenses"))?;
    copy_from_project("LICENSE", &info.join("licenses"))?;
    fs::write(info.join("METADATA"), metadata)?;
    fs::write(
        info.join("WHEEL"),
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n"),
    )?;

    let tool = shell::venv("wheel", &["wheel==0.45.1"])?.join("wheel");
    output(Command::new(tool).arg("pack").arg(staged.path()).arg("--dest-dir").arg(folder()))?;
    Ok(folder().join(format!("webrain-{version}-{tag}.whl")))
}

fn platform_tag(build: &Build) -> Result<String> {
    let tag = build.platform.wheel_tag;
    if build.platform.os != "linux" {
        return Ok(tag.into());
    }
    let versions = output(Command::new("readelf").arg("--version-info").arg(&build.program))?;
    let minor = newest_glibc(&versions).ok_or("the program is not linked with glibc")?;
    Ok(tag.replace("GLIBC", &format!("2_{minor}")))
}

/// The highest N of the versions `GLIBC_2.N` that a listing names.
fn newest_glibc(listing: &str) -> Option<u32> {
    let minor = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    listing.split("GLIBC_2.").skip(1).filter_map(minor).max()
}

#[test]
fn the_newest_version_of_glibc_is_found_by_number() {
    assert_eq!(newest_glibc("Name: GLIBC_2.9  Name: GLIBC_2.28  4 (GLIBC_2.3.4)  Name: GCC_4.2.0"), Some(28));
    assert_eq!(newest_glibc("No version information found"), None);
}
