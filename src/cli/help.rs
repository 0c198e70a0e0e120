//! The commands as clap sees them. For tools it gives only help and completions: steps and commands share one parser.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Subcommand};
use serde_json::Value;

use super::commands::Command;
use crate::registry::{Arguments, Param};
use crate::settings::{Kind, SETTINGS};
use crate::{Spec, tools};

fn root() -> clap::Command {
    clap::Command::new("webrain")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn settings() -> impl Iterator<Item = Arg> {
    SETTINGS.iter().filter(|setting| setting.flag).map(|setting| flag(&setting.param()).help_heading("Settings"))
}

/// The commands that are not tools.
pub(super) fn own_commands() -> clap::Command {
    Command::augment_subcommands(root())
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .args(settings().map(|arg| arg.global(true)))
}

/// Every command.
pub(super) fn all_commands() -> clap::Command {
    own_commands().subcommands(tools::all().map(tool))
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

fn tool(spec: &Spec) -> clap::Command {
    let mut params = spec.params();
    params.sort_by_key(|param| !param.required);
    let last = params.iter().rposition(|param| param.positional);
    let args = params.iter().enumerate().map(|(index, param)| match param.positional {
        true if Some(index) == last => flag(param).long(None).required(param.required),
        true => flag(param).long(None).required(param.required).action(ArgAction::Set),
        false => flag(param),
    });
    let json = flag(&super::tool::json_flag());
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

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_can_be_described() {
        super::all_commands().debug_assert();
    }
}
