//! The window in which the user is passing a challenge for a session.

use std::sync::{Mutex, PoisonError};

use tokio::sync::watch;

/// The window of one session, if one is open.
#[derive(Default)]
pub struct UserWindow(Mutex<Option<watch::Receiver<bool>>>);

impl UserWindow {
    /// Notes that a window has opened. Whoever watches it sends `true` once it has closed.
    pub fn open(&self) -> watch::Sender<bool> {
        let (closed, watched) = watch::channel(false);
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(watched);
        closed
    }

    /// Waits until no window is open.
    pub async fn closed(&self) {
        let watched = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(mut watched) = watched {
            let _ = watched.wait_for(|closed| *closed).await;
        }
    }
}
