//! What one open page is sent: a picture when the tab has drawn one, and the status when it has changed.

use std::sync::Arc;
use std::time::Duration;

use axum::response::sse::Event;
use futures_util::{Stream, stream};
use tokio::sync::watch;
use webrain_browser::{Picture, Screencast, Tab};

use super::live::{Live, Status, Turn};

/// No event says that a step has joined the history or that another tab is current.
const CHECK_STATUS_EVERY: Duration = Duration::from_millis(200);

struct Viewer {
    live: Arc<Live>,
    turn: watch::Receiver<Turn>,
    screencast: Option<Screencast>,
    shown: Option<Status>,
}

/// The events for one page, until the watch ends.
pub(super) fn events(live: Arc<Live>) -> impl Stream<Item = Result<Event, axum::Error>> {
    live.viewers.send_modify(|count| *count += 1);
    let viewer = Viewer { turn: live.turn.subscribe(), live, screencast: None, shown: None };
    stream::unfold(viewer, |mut viewer| async move {
        let ended = viewer.live.ended.clone();
        let event = ended.run_until_cancelled(viewer.next()).await?;
        Some((event, viewer))
    })
}

impl Viewer {
    async fn next(&mut self) -> Result<Event, axum::Error> {
        loop {
            let status = self.live.status();
            if self.shown.as_ref() != Some(&status) {
                return Event::default().event("status").json_data(self.shown.insert(status));
            }
            let current = self.live.context.current();
            if current.as_ref().map(Tab::id) != self.screencast.as_ref().map(|it| it.tab().id()) {
                self.screencast = current.as_ref().map(Tab::screencast);
            }
            tokio::select! {
                picture = next_picture(&mut self.screencast) => return Event::default().event("picture").json_data(&*picture),
                _ = self.turn.changed() => {}
                () = tokio::time::sleep(CHECK_STATUS_EVERY) => {}
            }
        }
    }
}

async fn next_picture(screencast: &mut Option<Screencast>) -> Arc<Picture> {
    match screencast {
        Some(screencast) => screencast.next().await,
        None => std::future::pending().await,
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.live.viewers.send_modify(|count| *count -= 1);
    }
}
