//! The commands as clap sees them. For tools it gives only help and completions: steps and commands share one parser.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;

use crate::Spec;
use crate::arguments::{Arguments, Param};
use crate::settings::{Kind, SETTINGS};

/// The program, with no command yet.
pub(super) fn root() -> clap::Command {
    clap::Command::new("webrain")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
}

/// The settings that are flags.
pub(super) fn settings() -> impl Iterator<Item = Arg> {
    let flags = SETTINGS.iter().filter(|setting| setting.flag).map(|setting| flag(&setting.param()));
    let flags =
        flags.map(|arg| if arg.get_id() == "attach" { arg.value_name("BROWSER|FOLDER").num_args(0..=1) } else { arg });
    flags.map(|arg| arg.help_heading("Settings"))
}

/// The flag that every tool's command takes.
pub(super) fn json_flag() -> Param {
    Param::plain("json", "boolean", "Print the result as JSON")
}

/// The settings that were given as flags.
pub(super) fn settings_flags(matches: &ArgMatches) -> Arguments {
    let given = SETTINGS.iter().filter(|setting| setting.flag).filter_map(|setting| {
        let value = match setting.kind {
            Kind::Switch => matches.get_flag(setting.key).then_some(Value::Bool(true))?,
            Kind::Names | Kind::Paths => matches.get_many::<String>(setting.key)?.cloned().collect(),
            Kind::Text | Kind::Number => matches.get_one::<String>(setting.key)?.clone().into(),
        };
        Some((setting.key.to_owned(), value))
    });
    given.collect()
}

/// A tool as a command.
pub(super) fn tool(spec: &Spec) -> clap::Command {
    let mut params = spec.params();
    params.sort_by_key(|param| !param.required);
    let last = params.iter().rposition(|param| param.positional);
    let args = params.iter().enumerate().map(|(index, param)| match param.positional {
        true if Some(index) == last => flag(param).long(None).required(param.required),
        true => flag(param).long(None).required(param.required).action(ArgAction::Set),
        false => flag(param),
    });
    let json = flag(&json_flag());
    clap::Command::new(spec.command()).about(spec.summary()).long_about(spec.about()).args(args).arg(json)
}

fn flag(param: &Param) -> Arg {
    let default = param.schema.get("default").map(|value| format!(" [default: {value}]")).unwrap_or_default();
    let arg = Arg::new(param.name.clone()).long(param.flag()).help(format!("{}{default}", param.about()));
    if param.kind() == "boolean" && !param.positional {
        return arg.action(ArgAction::SetTrue);
    }
    let arg = arg.value_name(param.name.to_uppercase());
    let arg = if param.kind() == "array" { arg.action(ArgAction::Append) } else { arg };
    let choices: Vec<_> = param.choices().into_iter().map(str::to_owned).collect();
    if choices.is_empty() { arg } else { arg.value_parser(PossibleValuesParser::new(choices)) }
}
