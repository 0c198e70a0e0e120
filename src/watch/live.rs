//! A watched session: who has control of it, and what its page says about it.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use webrain_browser::{Context, Takeover, UserInput};

use crate::text::shorten;
use crate::{Error, Result};

/// A phone drops the connection while its user looks for a code, so control outlasts the page by this much.
const ABANDONED_AFTER: Duration = Duration::from_secs(300);
const MAX_LINE_CHARS: usize = 500;

/// A session, as its watch page sees it.
pub struct Live {
    pub(super) context: Context,
    actions: Box<dyn Fn() -> Vec<String> + Send + Sync>,
    /// Locked while input is sent, which keeps it in order.
    takeover: Mutex<Option<Takeover>>,
    pub(super) turn: watch::Sender<Turn>,
    /// How many pages are open.
    pub(super) viewers: watch::Sender<usize>,
    pub(super) ended: CancellationToken,
}

#[derive(Clone, Default)]
pub(super) struct Turn {
    is_users: bool,
    /// What the user is asked to do.
    request: String,
}

/// All that the page shows besides the picture.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Status {
    url: String,
    dialog: Option<String>,
    request: String,
    actions: Vec<String>,
    user_has_control: bool,
}

impl Live {
    pub(super) fn new(context: &Context, actions: Box<dyn Fn() -> Vec<String> + Send + Sync>) -> Self {
        Self {
            context: context.clone(),
            actions,
            takeover: Mutex::default(),
            turn: watch::Sender::default(),
            viewers: watch::Sender::default(),
            ended: CancellationToken::new(),
        }
    }

    /// Whether the user has taken over.
    pub fn user_has_control(&self) -> bool {
        self.turn.borrow().is_users
    }

    /// Shows the user what they are needed for, or with no words that they are not.
    pub fn ask(&self, request: &str) {
        self.turn.send_modify(|turn| request.clone_into(&mut turn.request));
    }

    /// Whether the page still shows this request, which a hand-back removes.
    pub fn is_asking(&self, request: &str) -> bool {
        self.turn.borrow().request == request
    }

    /// Waits until the user does not have control, and says whether that came within `limit`.
    pub async fn handed_back(&self, limit: Duration) -> bool {
        self.wait(limit, |turn| !turn.is_users).await
    }

    /// Waits until the user has taken over and handed back, and says whether that came within `limit`.
    pub async fn answered(&self, limit: Duration) -> bool {
        self.wait(limit, |turn| !turn.is_users && turn.request.is_empty()).await
    }

    async fn wait(&self, limit: Duration, condition: impl Fn(&Turn) -> bool) -> bool {
        let mut turn = self.turn.subscribe();
        timeout(limit, self.ended.run_until_cancelled(turn.wait_for(condition))).await.is_ok()
    }

    /// Masks what the user is in the middle of typing, for a call that was under way when they took over.
    pub async fn mask_typed(&self) {
        if let Some(takeover) = &*self.takeover.lock().await {
            takeover.mask_typed();
        }
    }

    pub(super) async fn take_over(self: &Arc<Self>) {
        let mut takeover = self.takeover.lock().await;
        if takeover.is_none() {
            *takeover = Some(Takeover::new(&self.context));
            self.turn.send_modify(|turn| turn.is_users = true);
            tokio::spawn(Arc::clone(self).hand_back_if_abandoned());
        }
    }

    pub(super) async fn hand_back(&self) {
        let mut takeover = self.takeover.lock().await;
        if let Some(takeover) = takeover.take() {
            takeover.end().await;
            self.turn.send_replace(Turn::default());
        }
    }

    async fn hand_back_if_abandoned(self: Arc<Self>) {
        let mut viewers = self.viewers.subscribe();
        let abandoned = async {
            while viewers.wait_for(|count| *count == 0).await.is_ok()
                && timeout(ABANDONED_AFTER, viewers.wait_for(|count| *count > 0)).await.is_ok()
            {}
        };
        tokio::select! {
            () = abandoned => self.hand_back().await,
            _ = self.handed_back(Duration::MAX) => {}
        }
    }

    pub(super) async fn send(&self, inputs: Vec<UserInput>) -> Result<()> {
        let mut takeover = self.takeover.lock().await;
        let takeover = takeover.as_mut().ok_or_else(|| Error::new("the agent has control; take over first"))?;
        for input in inputs {
            takeover.send(input).await?;
        }
        Ok(())
    }

    pub(super) fn status(&self) -> Status {
        let line = |text: &str| shorten(&webrain_redact::global().text(text), MAX_LINE_CHARS).into_owned();
        let (tab, turn) = (self.context.current(), self.turn.borrow().clone());
        Status {
            url: tab.as_ref().map(|tab| line(&tab.url())).unwrap_or_default(),
            dialog: tab.and_then(|tab| tab.open_dialog()).map(|dialog| line(&dialog)),
            request: line(&turn.request),
            actions: (self.actions)().iter().map(|step| line(step)).collect(),
            user_has_control: turn.is_users,
        }
    }
}
