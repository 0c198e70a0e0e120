//! Renders a reply or an error for its caller, and says how to reach any tool in it that the caller's client lacks.

use crate::registry::Catalog;
use crate::reply::Rendering;
use crate::{Answer, Call, Frontend, Reply, Result, Spec};

/// The answer to `call`.
pub(super) fn respond(catalog: Catalog, call: &Call, reply: Result<Reply>) -> Answer {
    reply.and_then(|reply| render(catalog, call, reply)).unwrap_or_else(|mut error| {
        let routes = routes(catalog, call, error.texts_mut(), Vec::new());
        let mut answer = Answer::from_error(&error, call.frontend());
        for route in routes {
            match call.frontend() {
                Frontend::Mcp => answer.text += &format!("\n{route}"),
                Frontend::Command | Frontend::Json => answer.remarks.push(route),
            }
        }
        answer
    })
}

/// The reply as the caller is to get it. It is an error if the call's offset lies past its end.
pub(super) fn render(catalog: Catalog, call: &Call, mut reply: Reply) -> Result<Answer> {
    let in_data = reply.advice_in_data();
    let routes = routes(catalog, call, reply.advice_mut(), in_data);
    let rendering = Rendering {
        frontend: call.frontend(),
        offset: call.offset(),
        budget: call.text_chars(),
        output_folder: &call.settings().folders.output,
    };
    reply.with_routes(routes).render(&rendering)
}

/// A line for each tool that the advice names in backticks, and that the caller cannot simply call.
///
/// The backticks are then taken out of `advice`. They stay in data, which is never altered.
fn routes(catalog: Catalog, call: &Call, mut advice: Vec<&mut String>, in_data: Vec<String>) -> Vec<String> {
    let mut routes = Vec::new();
    for spec in catalog.all() {
        let marked = format!("`{}`", spec.name);
        let mut is_named = in_data.iter().any(|text| text.contains(&marked));
        for text in advice.iter_mut().filter(|text| text.contains(&marked)) {
            **text = text.replace(&marked, spec.name);
            is_named = true;
        }
        if is_named {
            routes.extend(route(catalog, call, spec));
        }
    }
    routes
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
