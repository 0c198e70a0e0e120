//! The command by which the user runs this program, which depends on how it was installed.

use std::path::{Component, Path};

/// Rewrites each command that `advice` recommends in backticks, so that the user can type it as it stands.
pub fn fit_commands(advice: &str) -> String {
    const COMMAND: &str = "`webrain ";
    let (true, Ok(program)) = (advice.contains(COMMAND), std::env::current_exe()) else { return advice.into() };
    let real = |path: &Path| path.canonicalize().ok();
    let is_on_path = which::which("webrain").is_ok_and(|found| real(&found) == real(&program));
    advice.replace(COMMAND, &format!("`{} ", command_for(&program, is_on_path)))
}

fn command_for(program: &Path, is_on_path: bool) -> String {
    let is_in = |is_folder: fn(&str) -> bool| {
        program.components().any(|part| matches!(part, Component::Normal(name) if is_folder(&name.to_string_lossy())))
    };
    // These two come first: they put the program on a PATH that the user's shell does not have.
    if is_in(|name| name == "node_modules") {
        return "npx webrain".into();
    }
    if is_in(is_in_uv_cache) {
        return "uvx webrain".into();
    }
    match program.display().to_string() {
        _ if is_on_path => "webrain".into(),
        path if path.contains(' ') => format!("\"{path}\""),
        path => path,
    }
}

/// `uvx` keeps its environments in folders such as `archive-v0`, and links to them from `environments-v2`.
fn is_in_uv_cache(folder: &str) -> bool {
    matches!(folder.split_once("-v"), Some(("archive" | "environments", version)) if version.parse::<u8>().is_ok())
}

#[test]
fn the_command_fits_how_the_program_was_installed() {
    for (program, is_on_path, command) in [
        ("/home/ann/.npm/_npx/3f/node_modules/@webrain/linux-x64/webrain", false, "npx webrain"),
        ("/home/ann/.cache/uv/archive-v0/k2/bin/webrain", true, "uvx webrain"),
        ("/home/ann/.cargo/bin/webrain", true, "webrain"),
        ("/srv/archive-videos/venv/bin/webrain", false, "/srv/archive-videos/venv/bin/webrain"),
        ("/Users/ann/Claude Extensions/server/webrain", false, "\"/Users/ann/Claude Extensions/server/webrain\""),
    ] {
        assert_eq!(command_for(Path::new(program), is_on_path), command);
    }
}
