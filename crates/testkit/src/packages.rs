//! Finds the npm and PyPI packages that `scripts/test` installs. A missing one fails the test.

use std::path::{Path, PathBuf};

/// A path in the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/").join(path)
}

/// A file of a package in `package.json`, such as `react/umd/react.production.min.js`.
pub fn npm(path: &str) -> PathBuf {
    installed(project("node_modules").join(path))
}

/// A program of a package in `tests/requirements.txt`, or `python` itself.
pub fn python(program: &str) -> PathBuf {
    let name = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    installed(project("target/venv").join(if cfg!(windows) { "Scripts" } else { "bin" }).join(name))
}

fn installed(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing: run scripts/test --install", path.display());
    path
}

/// Lightpanda's own program, without the Python script that its package starts it through.
pub fn lightpanda() -> PathBuf {
    let find = "from lightpanda.client import find_binary; print(find_binary(), end='')";
    let found = std::process::Command::new(python("python")).args(["-c", find]).output().expect("Python runs");
    installed(String::from_utf8_lossy(&found.stdout).as_ref().into())
}
