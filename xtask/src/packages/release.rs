//! The files that describe a whole release, made once the packages of every platform are in `target/packages`.

use std::fs;
use std::process::Command;

use super::platform::PLATFORMS;
use super::{LICENSE, copy_from_project, folder, server_json};
use crate::Result;
use crate::shell::output;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const CHECKSUMS: &str = "SHA256SUMS";

/// Adds the checksums, the Homebrew formula and `server.json`.
pub fn run(words: &[String]) -> Result {
    let [repository] = words else { return Err("name the GitHub repository, as OWNER/NAME".into()) };
    copy_from_project("server.json", &folder())?;
    let archives = PLATFORMS.iter().map(|platform| platform.archive_name(VERSION));
    fs::write(folder().join("webrain.rb"), formula(repository, &checksums(archives.collect())?)?)?;

    let mut names = Vec::new();
    for entry in folder().read_dir()? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name != CHECKSUMS);
    names.sort();
    Ok(fs::write(folder().join(CHECKSUMS), checksums(names)?)?)
}

/// A line for each file: its digest and its name.
fn checksums(names: Vec<String>) -> Result<String> {
    output(Command::new("sha256sum").args(names).current_dir(folder()))
}

fn formula(repository: &str, checksums: &str) -> Result<String> {
    let mut downloads = String::new();
    for os in ["macos", "linux"] {
        downloads += &format!("  on_{os} do\n");
        for platform in PLATFORMS.iter().filter(|platform| platform.os == os) {
            let archive = platform.archive_name(VERSION);
            let digest = checksums.lines().find_map(|line| line.strip_suffix(&archive));
            let digest = digest.ok_or(format!("{archive} is missing"))?.trim();
            let cpu = if platform.node_cpu == "arm64" { "arm" } else { "intel" };
            downloads += &format!(
                r#"    on_{cpu} do
      url "https://github.com/{repository}/releases/download/v{VERSION}/{archive}"
      sha256 "{digest}"
    end
"#
            );
        }
        downloads += "  end\n\n";
    }
    let server = server_json();
    let description = server["description"].as_str().unwrap_or_default().trim_end_matches('.');
    Ok(format!(
        r##"class Webrain < Formula
  desc "{description}"
  homepage "https://github.com/{repository}"
  version "{VERSION}"
  license "{LICENSE}"

{downloads}  def install
    bin.install "webrain"
    generate_completions_from_executable(bin/"webrain", "completions")
    pkgshare.install "examples", "skills"
    doc.install Dir["docs/*"]
  end

  test do
    assert_match version.to_s, shell_output("#{{bin}}/webrain --version")
  end
end
"##
    ))
}

#[test]
fn the_formula_gives_each_archive_its_own_digest_and_needs_them_all() {
    let line = |platform: &super::Platform| format!("of-{}  {}\n", platform.target, platform.archive_name(VERSION));
    let checksums: Vec<_> = PLATFORMS.iter().map(line).collect();
    let written = formula("ann/webrain", &checksums.concat()).unwrap();
    let download = format!(
        "  on_macos do\n    on_intel do\n      \
         url \"https://github.com/ann/webrain/releases/download/v{VERSION}/webrain-v{VERSION}-x86_64-apple-darwin.tar.gz\"\n      \
         sha256 \"of-x86_64-apple-darwin\"\n"
    );
    assert!(written.contains(&download), "{written}");
    assert_eq!(written.matches("sha256").count(), 4);
    assert!(formula("ann/webrain", &checksums[1..].concat()).unwrap_err().to_string().contains("is missing"));
}
