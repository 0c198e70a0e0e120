//! Runs one decoded call: in the right process and session, under its cancellation, and into its output file.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use webrain_vault::Account;

use super::attached;
use super::record::Recording;
use super::report::{self, Detail};
use crate::registry::{Invocation, Outcome};
use crate::socket::Client;
use crate::{Access, Answer, Call, Error, Reply, Result, Shared, hand_over, output, profiles};

/// The tools that give a session to the user, and have answers of their own while the user has control.
const HANDING_OVER: [&str; 3] = ["watch", "login", "solve_challenge"];

/// What one call gave.
pub(super) struct Invoked {
    pub reply: Reply,
    /// Whether it did something to its session, and did not only look.
    pub has_acted: bool,
}

/// Runs the tool. `call` gets the invocation's shared arguments, by which its reply is to be rendered.
pub(super) async fn invoke(call: &mut Call, invocation: Invocation, detail: Detail) -> Result<Invoked> {
    let inherited_id = call.shared.session_id.take();
    call.shared = invocation.shared.clone();
    call.shared.session_id = call.shared.session_id.take().or(inherited_id);
    let mut elsewhere = route_to_profile(call, &invocation).await?;
    if elsewhere.is_none() {
        elsewhere = attached::route(call, &invocation).await?;
    }
    if let Some(answer) = elsewhere {
        return Ok(Invoked { reply: Reply::rendered(answer), has_acted: true });
    }
    let (call, spec) = (&*call, invocation.spec);

    // Checked first, so that no work is done for a file that cannot be written.
    let output = if spec.shared.contains(&Shared::Output) { call.output()? } else { None };
    if let Some(output) = &output {
        output::Format::of(&output.path)?;
        output.check()?;
    }

    let bug = || Error::new(format!("{} hit a bug in webrain", spec.name)).next("report it, with the log on stderr");
    // Boxed, because each wrapper holds a copy of the future, and that of a report is large enough to fill the stack.
    let work = AssertUnwindSafe(Box::pin(run(call, invocation, detail))).catch_unwind();
    let work = async { work.await.unwrap_or_else(|_panic| Err(bug())) };
    let Invoked { mut reply, has_acted } =
        if spec.watches_cancellation { work.await? } else { call.unless_cancelled(work).await? };
    if spec.watches_cancellation && call.cancellation().is_cancelled() && reply.failure().is_none() {
        reply = reply.partial(Error::cancelled());
    }

    reply = reply.with_notes(call.http_notes.take()).masked();
    if let Some(output) = output {
        reply = reply.save(&output)?;
    }
    Ok(Invoked { reply, has_acted })
}

async fn run(call: &Call, invocation: Invocation, detail: Detail) -> Result<Invoked> {
    let Invocation { spec, arguments, tool, secret_variables, .. } = invocation;
    let uses_session = spec.shared.contains(&Shared::Session) && tool.access() != Access::None;
    if uses_session && !HANDING_OVER.contains(&spec.name) {
        hand_over::wait_for_control(call).await?;
    }
    // The steps of `run` are recorded one by one, and a call that shares its session leaves the page alone.
    let is_step = uses_session && tool.access() == Access::Exclusive && tool.steps().is_none();
    let recording = if is_step { Some(Recording::start(call, spec, arguments, secret_variables)) } else { None };
    let outcome = tool.run(call).await;
    if uses_session && let Some(live) = hand_over::live(call) {
        live.mask_typed().await;
    }
    if let Some(recording) = recording {
        Box::pin(recording.finish(call, &outcome)).await;
    }
    let outcome = outcome?;
    let has_acted = !matches!(outcome, Outcome::Looked(_));
    let reply = match outcome {
        Outcome::Acted(result) => report::changes(call, result, detail).await?,
        Outcome::Loaded(result) => report::loaded_page(call, result, detail).await?,
        Outcome::Looked(reply) | Outcome::Replied(_, reply) | Outcome::Visited(_, reply) => reply,
    };
    Ok(Invoked { reply, has_acted })
}

/// Points a call that is about a lasting profile at that profile's session. If another process holds the profile, the
/// call runs there, and this gives its answer.
async fn route_to_profile(call: &mut Call, invocation: &Invocation) -> Result<Option<Answer>> {
    let named_id = call.session_id().filter(|_| invocation.spec.shared.contains(&Shared::Session));
    let account = match named_id {
        Some(id) => id.split_once(':').and_then(|(service, profile)| Account::new(service, profile).ok()),
        None => invocation.tool.account().transpose()?,
    };
    let Some(account) = account else { return Ok(None) };

    let Some(held_id) = call.app().profiles.session_id(&account) else {
        let Some(holder) = Client::connect(&profiles::socket_path(call.settings(), &account)).await else {
            return Ok(None);
        };
        let mut arguments = invocation.arguments.clone();
        if let Some(id) = named_id {
            arguments.insert("session_id".into(), id.into());
        }
        return holder.call(call, invocation.spec.name, &arguments).await;
    };
    if call.app().sessions.has(&held_id) {
        call.shared.session_id = Some(held_id);
    }
    Ok(None)
}
