//! One call over MCP: its progress, its cancellation and its result.

use std::time::Duration;

use base64::Engine;
use rmcp::RoleServer;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject, ProgressNotificationParam};
use rmcp::service::RequestContext;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::jobs::Progress;
use crate::reply::PAGE_DATA_NOTICE;
use crate::{Answer, Call};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Runs a call's `work`, passing its progress to the client, and cancelling the call when the client gives up.
pub async fn supervise(
    call: &Call,
    work: impl Future<Output = Answer>,
    context: &RequestContext<RoleServer>,
    given_up: &CancellationToken,
) -> Answer {
    let progress = call.watch_progress();
    let mut work = std::pin::pin!(work);
    tokio::select! {
        answer = &mut work => return answer,
        () = forward_progress(progress, context) => {}
        () = given_up.cancelled() => call.cancellation().cancel(),
    }
    work.await
}

/// The result of a call. It has content blocks only: some clients hide them when `structuredContent` is there too.
pub fn result(answer: Answer, call: &Call) -> CallToolResult {
    let mut meta = MetaObject::new();
    meta.0.insert("tokens".into(), answer.tokens().into());
    meta.0.insert("ms".into(), (call.elapsed().as_millis() as u64).into());
    let mut content = vec![ContentBlock::text(answer.text)];
    if answer.has_page_data {
        content.push(ContentBlock::text(PAGE_DATA_NOTICE));
    }
    for image in &answer.images {
        content.push(ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(&image.bytes), image.mime));
    }
    let result = if answer.code == 0 { CallToolResult::success(content) } else { CallToolResult::error(content) };
    result.with_meta(Some(meta))
}

/// Sends progress to a client that asked for it. The protocol wants every figure to be above the last.
async fn forward_progress(mut progress: watch::Receiver<Progress>, context: &RequestContext<RoleServer>) {
    let mut sent = None;
    while let Some(token) = context.meta.get_progress_token()
        && progress.changed().await.is_ok()
    {
        let Progress { done, total, message } = progress.borrow_and_update().clone();
        if Some(done) > sent {
            sent = Some(done);
            let mut notice = ProgressNotificationParam::new(token, done as f64).with_message(message);
            notice.total = total.map(|total| total as f64);
            let _ = context.peer.notify_progress(notice).await;
            tokio::time::sleep(PROGRESS_EVERY).await;
        }
    }
    std::future::pending().await
}
