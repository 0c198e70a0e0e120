//! A tool as a command.

use std::sync::Arc;

use super::help::json_flag;
use super::runtime::{load_settings, with_app};
use super::{background, terminal};
use crate::arguments::{Arguments, Param, words};
use crate::settings::SETTINGS;
use crate::tools::DISPATCHER;
use crate::{Answer, Call, Caller, Context, Frontend, Result, Spec};

/// Sorts the words that followed a tool's name into its arguments, the settings and the frontend.
pub(super) fn read(spec: &Spec, words: Vec<String>) -> Result<(Arguments, Arguments, Frontend)> {
    let own = spec.params();
    // A tool's own argument, such as the `engine` of `search`, hides a setting of the same name.
    let mut format = Param::plain("format", "string", "");
    format.schema["enum"] = ["text", "json"].as_slice().into();
    let others = SETTINGS.iter().filter(|setting| setting.flag).map(|setting| setting.param());
    let params: Vec<_> = own.iter().cloned().chain(others).chain([json_flag(), format.clone()]).collect();
    let given = words::parse(&params, words).or_try(format_args!("see webrain {} --help", spec.command()))?;
    let (arguments, mut flags): (Arguments, Arguments) =
        given.into_iter().partition(|(name, _)| own.iter().any(|param| param.name == *name));

    let mut json = false;
    if let Some(value) = flags.remove("json") {
        json |= json_flag().convert(value)? == true;
    }
    if let Some(value) = flags.remove("format") {
        json |= format.convert(value)? == "json";
    }
    Ok((arguments, flags, if json { Frontend::Json } else { Frontend::Command }))
}

/// Runs the tool with the words that followed its name, and gives the exit code.
pub(super) fn run(spec: &'static Spec, words: Vec<String>) -> Result<u8> {
    let (mut arguments, flags, frontend) = read(spec, words)?;
    let answer = (spec.from_command_line)(&mut arguments).and_then(|()| {
        let caller = Arc::new(Caller::here(frontend, load_settings(flags)?)?);
        with_app(async |app| {
            let call = Call::new(app, &DISPATCHER, caller);
            if frontend == Frontend::Command {
                call.results().printer.get_or_init(|| Arc::new(terminal::print_line));
            }
            let progress = call.watch_progress();
            terminal::with_progress(progress, background::answer(call, spec, arguments)).await
        })
    });
    Ok(terminal::print(&answer.unwrap_or_else(|error| Answer::from_error(&error, frontend))))
}
