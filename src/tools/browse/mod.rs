//! The `browse` group: load pages and act on them.

mod eval;
mod history;
mod input;
mod look;
mod navigate;
mod pointer;
mod screenshot;
mod tabs;

use serde::Serialize;
use webrain_browser::{ActionResult, Context, Report, Tab, Target};
use webrain_load::Challenge;

pub use self::history::History;
pub use self::navigate::{challenge, visit};
use crate::{Call, Reply, Result, Shared, Spec, Tool};

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<navigate::Navigate>(),
    Spec::of::<look::Snapshot>(),
    Spec::of::<look::Find>(),
    Spec::of::<pointer::Click>(),
    Spec::of::<input::Type>(),
    Spec::of::<input::Select>(),
    Spec::of::<input::Press>(),
    Spec::of::<pointer::Hover>(),
    Spec::of::<pointer::Scroll>(),
    Spec::of::<pointer::Check>(),
    Spec::of::<pointer::Drag>(),
    Spec::of::<look::Wait>(),
    Spec::of::<input::Dialog>(),
    Spec::of::<input::Upload>(),
    Spec::of::<tabs::Tabs>(),
    Spec::of::<navigate::Nav>(),
    Spec::of::<screenshot::Screenshot>(),
    Spec::of::<eval::Eval>(),
    Spec::of::<history::ShowHistory>(),
    Spec::of::<pointer::DismissOverlays>(),
    Spec::of::<look::Scan>(),
];

/// The shared arguments of every tool that answers with what changed.
pub const ACTION: &[Shared] = &[Shared::Session, Shared::Budget];

/// Does an action on the current tab, records it in the history, and answers with what changed.
pub async fn act<T, F>(call: &Call, tool: &T, action: impl FnOnce(Tab) -> F) -> Result<Reply>
where
    T: Tool + Serialize + Sync,
    F: Future<Output = webrain_browser::Result<ActionResult>>,
{
    call.tab().await?;
    let session = call.session().await?;
    let _turn = session.context.turn().await;
    let done = action(call.tab().await?).await?;
    session.history().record(tool, &done);
    report(call, &session.context, done).await
}

/// What changed. A step that another action follows says only what it did, and leaves the changes to the last.
pub async fn report(call: &Call, context: &Context, done: ActionResult) -> Result<Reply> {
    // Chrome's PDF viewer has controls too, in a frame.
    let bare = done.view.clone().filter(|view| !view.has_own_controls());
    let (report, challenge) = tell(call, context, done).await?;
    let reply = warn_of(challenge, Reply::view(report.to_string()));
    Ok(match bare.zip(context.current()) {
        Some((_, tab)) if tab.shows_pdf().await => {
            reply.with_note(format!("this is a PDF: read it with pdf_extract {}", tab.id()))
        }
        _ => reply,
    })
}

/// The report, and the challenge if the action has led to one.
async fn tell(call: &Call, context: &Context, done: ActionResult) -> Result<(Report, Option<Challenge>)> {
    let view = done.view.clone();
    let report =
        if call.interim { context.report_briefly(done) } else { context.report(done, call.view_chars()).await? };
    Ok(match context.current().zip(view).filter(|_| !report.header.is_empty()) {
        Some((tab, view)) => (report, navigate::challenge(&tab, &view).await),
        None => (report, None),
    })
}

fn warn_of(challenge: Option<Challenge>, reply: Reply) -> Reply {
    let note = |challenge: Challenge| {
        format!("this is not the content but a check ({}): try solve_challenge", challenge.as_str())
    };
    challenge.map(note).into_iter().fold(reply, Reply::with_note)
}

/// An optional argument's text. Models fill those that they do not need with an empty string.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}

/// An optional target.
pub fn optional(target: &Option<String>) -> Result<Option<Target>> {
    Ok(given(target).map(str::parse).transpose()?)
}
