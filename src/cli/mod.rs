//! The command line. Only this module knows clap, and only it and `mcp` write to stdout.

mod background;
mod bridge;
mod commands;
mod engines;
mod help;
mod runtime;
pub mod terminal;
mod test;
mod tool;
mod vault;

use std::process::ExitCode;

use clap::FromArgMatches;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use self::commands::Command;
use crate::settings::{Kind, SETTINGS};
use crate::tools::CATALOG;
use crate::{Answer, Error, Frontend, Result, Spec, browser_folders};

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    start_logging();
    let words: Result<Vec<_>, _> = std::env::args_os().skip(1).map(std::ffi::OsString::into_string).collect();
    let words = words.map_err(|word| Error::usage(format!("the argument {word:?} is not valid Unicode")));
    let code =
        words.and_then(run).unwrap_or_else(|error| terminal::print(&Answer::from_error(&error, Frontend::Command)));
    ExitCode::from(code)
}

/// Checks the words of a command without running it.
pub fn check(mut words: Vec<String>) -> Result<()> {
    complete_attach(&mut words);
    if let Some(spec) = take_tool(&mut words) {
        return spec.check(tool::read(spec, words)?.0);
    }
    match commands::all().try_get_matches_from(std::iter::once("webrain".to_owned()).chain(words)) {
        Err(error) if error.use_stderr() => Err(Error::usage(error.to_string())),
        _ => Ok(()),
    }
}

/// Takes out the name of the tool that the words run. `None` for the other commands, and for help.
fn take_tool(words: &mut Vec<String>) -> Option<&'static Spec> {
    if let Some(word) = words.first_mut().filter(|word| *word == "--doctor") {
        *word = "doctor".into();
    }
    let position = command_position(words)?;
    let wants_help = words.iter().take_while(|word| *word != "--").any(|word| word == "--help" || word == "-h");
    let spec = CATALOG.find(&words[position]).filter(|_| !wants_help)?;
    words.remove(position);
    Some(spec)
}

/// `--attach` takes a value or none. Gives it one where the next word is not meant as its own.
fn complete_attach(words: &mut [String]) {
    let Some(at) = words.iter().take_while(|word| *word != "--").position(|word| word == "--attach") else { return };
    let is_before_command = command_position(&words[..at]).is_none();
    let has_value = words.get(at + 1).is_some_and(|next| {
        if is_before_command {
            !next.starts_with('-') && CATALOG.find(next).is_none() && commands::own().find_subcommand(next).is_none()
        } else {
            browser_folders::is_browser(next) || browser_folders::is_folder(next)
        }
    });
    if !has_value {
        words[at] = "--attach=true".into();
    }
}

fn run(mut words: Vec<String>) -> Result<u8> {
    complete_attach(&mut words);
    if let Some(spec) = take_tool(&mut words) {
        return tool::run(spec, words);
    }
    let name = command_position(&words).map(|position| words[position].as_str());

    // Describing every tool takes time that a server's start should not pay.
    let own_command = name.is_some_and(|name| commands::own().find_subcommand(name).is_some());
    let parser = if own_command { commands::own() } else { commands::all() };
    let matches = parser.get_matches_from(std::iter::once("webrain".to_owned()).chain(words));
    let settings = runtime::load_settings(help::settings_flags(&matches))?;
    Command::from_arg_matches(&matches)?.run(settings)
}

/// Where the command's name is: settings may come before it.
fn command_position(words: &[String]) -> Option<usize> {
    let takes_value = |word: &str| {
        SETTINGS.iter().any(|setting| setting.kind != Kind::Switch && word[2..].replace('-', "_") == setting.key)
    };
    let mut position = 0;
    while words.get(position)?.starts_with("--") {
        position += if takes_value(&words[position]) { 2 } else { 1 };
    }
    Some(position)
}

fn start_logging() {
    let chosen = std::env::var("WEBRAIN_LOG").or_else(|_| std::env::var("RUST_LOG")).ok();
    let filter = chosen.and_then(|filter| filter.parse::<Targets>().ok());
    let filter = filter.unwrap_or_else(|| Targets::new().with_target("webrain", LevelFilter::WARN));
    // These log what they parse in pieces or in hex, where the redactor cannot recognise a secret.
    let filter =
        filter.with_targets(["html5ever", "tungstenite", "tokio_tungstenite"].map(|name| (name, LevelFilter::OFF)));
    let log = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(crate::secrets::LogEntry::default);
    tracing_subscriber::registry().with(filter).with(log).init();
}
