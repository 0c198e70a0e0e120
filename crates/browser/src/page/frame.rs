//! One frame of a tab, and the document in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use tokio::sync::OnceCell;
use webrain_cdp::Session;
use webrain_policy::Zone;

use super::world::World;
use crate::Error;

#[derive(Clone)]
pub(crate) struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub session: Session,
    pub url: String,
    /// A serial number for its document.
    pub document: u64,
    pub committed: Instant,
    /// The navigation to another document that has started and not yet committed.
    pub pending: Option<PendingNavigation>,
    pub response: Option<Response>,
    pub zone: Zone,
    /// Why its document must not be shown: it failed to load, or the policy refuses it.
    pub error: Option<Error>,
    pub world: Arc<OnceCell<Arc<World>>>,
}

#[derive(Clone)]
pub(crate) struct PendingNavigation {
    pub url: String,
    pub started: Instant,
}

#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
}

fn next_document() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

impl Frame {
    pub fn new(id: &str, parent: Option<String>, session: &Session, zone: Zone) -> Self {
        Self {
            id: id.into(),
            parent,
            session: session.clone(),
            url: "about:blank".into(),
            document: next_document(),
            committed: Instant::now(),
            pending: None,
            response: None,
            zone,
            error: None,
            world: Arc::default(),
        }
    }

    /// Treats its document as a new one, in which our scripts have yet to be installed.
    pub fn reset_document(&mut self) {
        self.document = next_document();
        self.world = Arc::default();
    }

    /// Whether it no longer has this document, or is navigating away from it.
    pub fn is_leaving(&self, document: u64) -> bool {
        self.document != document || self.pending.is_some()
    }

    /// Whether it is the page that Chrome shows for an error status with no body.
    pub fn is_empty_error_page(&self) -> bool {
        matches!(self.error, Some(Error::Load { .. }))
            && self.response.as_ref().is_some_and(|response| response.status >= 400)
    }

    /// A sandboxed document runs no timers or frame callbacks, not even ours.
    pub fn runs_scripts(&self) -> bool {
        let headers = self.response.iter().flat_map(|response| &response.headers);
        let mut directives = headers
            .filter(|(name, _)| name == "content-security-policy")
            .flat_map(|(_, value)| value.split([';', '\n']));
        !directives.any(|directive| directive.trim().starts_with("sandbox") && !directive.contains("allow-scripts"))
    }
}
