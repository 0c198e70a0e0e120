//! Renders a reply or an error for its caller, and says how to reach any tool in it that the caller's client lacks.

use std::collections::BTreeSet;

use crate::registry::Catalog;
use crate::reply::Rendering;
use crate::{Answer, Call, Error, Frontend, Reply, Result, Spec};

/// The answer to `call`.
pub(super) fn respond(catalog: Catalog, call: &Call, reply: Result<Reply>) -> Answer {
    reply.and_then(|reply| render(catalog, call, reply)).unwrap_or_else(|error| {
        let mut answer = Answer::from_error(&error, call.frontend());
        for route in routes(catalog, call, &error.to_string()) {
            match call.frontend() {
                Frontend::Mcp => answer.text += &format!("\n{route}"),
                Frontend::Command | Frontend::Json => answer.remarks.push(route),
            }
        }
        answer
    })
}

/// The reply as the caller is to get it. It is an error if the call's offset lies past its end.
pub(super) fn render(catalog: Catalog, call: &Call, reply: Reply) -> Result<Answer, Error> {
    let routes = routes(catalog, call, &reply.advice());
    let rendering = Rendering {
        frontend: call.frontend(),
        offset: call.offset(),
        budget: call.text_chars(),
        output_folder: &call.settings().folders.output,
    };
    reply.with_notes(routes).render(&rendering)
}

/// A line for each tool that `advice` names in backticks, and that the caller cannot simply call.
fn routes(catalog: Catalog, call: &Call, advice: &str) -> Vec<String> {
    let quoted: BTreeSet<_> = advice.split('`').skip(1).collect();
    let named = catalog.all().filter(|spec| quoted.contains(spec.name));
    named.filter_map(|spec| route(catalog, call, spec)).collect()
}

fn route(catalog: Catalog, call: &Call, spec: &Spec) -> Option<String> {
    let (name, settings) = (spec.name, call.settings());
    if catalog.is_disabled(spec, settings) {
        return Some(format!("{name} is disabled by the user's `disable` setting"));
    }
    if call.frontend() != Frontend::Mcp || catalog.is_listed(spec, settings) {
        return None;
    }
    Some(match catalog.find("run") {
        Some(run) if catalog.is_listed(run, settings) => {
            format!("{name} is not in your list: call run with the step \"{}\"", spec.usage())
        }
        _ => format!("{name} is not in your list: the user can add it to the server's --tools"),
    })
}
