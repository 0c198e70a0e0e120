//! The platforms that a release has, as Rust, Node and Python name them.

use std::env::consts::{ARCH, OS};

use crate::Result;

pub struct Platform {
    /// Rust's target, which starts with the architecture.
    pub target: &'static str,
    /// Rust's name for the system.
    pub os: &'static str,
    pub node_os: &'static str,
    pub node_cpu: &'static str,
    /// A wheel's platform tag. `GLIBC` stands for the version of the C library that the program needs.
    pub wheel_tag: &'static str,
}

#[rustfmt::skip]
pub static PLATFORMS: [Platform; 5] = [
    platform("x86_64-unknown-linux-gnu",  "linux",   "linux",  "x64",   "manylinux_GLIBC_x86_64"),
    platform("aarch64-unknown-linux-gnu", "linux",   "linux",  "arm64", "manylinux_GLIBC_aarch64"),
    platform("x86_64-apple-darwin",       "macos",   "darwin", "x64",   "macosx_10_12_x86_64"),
    platform("aarch64-apple-darwin",      "macos",   "darwin", "arm64", "macosx_11_0_arm64"),
    platform("x86_64-pc-windows-msvc",    "windows", "win32",  "x64",   "win_amd64"),
];

const fn platform(
    target: &'static str,
    os: &'static str,
    node_os: &'static str,
    node_cpu: &'static str,
    wheel_tag: &'static str,
) -> Platform {
    Platform { target, os, node_os, node_cpu, wheel_tag }
}

impl Platform {
    pub fn this_one() -> Result<&'static Self> {
        let found = PLATFORMS.iter().find(|platform| platform.os == OS && platform.target.starts_with(ARCH));
        Ok(found.ok_or(format!("there are no packages for {OS} on {ARCH}"))?)
    }

    /// The npm package that holds its program. The launcher looks for it by this name.
    pub fn npm_name(&self) -> String {
        format!("@webrain/{}-{}", self.node_os, self.node_cpu)
    }

    /// The name of its files in a release, without their endings.
    pub fn release_name(&self, version: &str) -> String {
        format!("webrain-v{version}-{}", self.target)
    }

    pub fn archive_name(&self, version: &str) -> String {
        let ending = if self.os == "windows" { "zip" } else { "tar.gz" };
        format!("{}.{ending}", self.release_name(version))
    }
}

#[test]
fn the_release_workflow_builds_every_platform() {
    let workflow = std::fs::read_to_string(crate::shell::root().join(".github/workflows/release.yml")).unwrap();
    for Platform { target, .. } in &PLATFORMS {
        assert!(workflow.contains(&format!("target: {target}")), "{target}");
    }
}
