//! The page on which the user watches a session, takes it over and hands it back.

mod events;
mod live;
mod server;

use std::sync::Arc;

use webrain_browser::{Capability, Context};

pub use self::live::Live;
use self::server::Server;
use crate::Result;
use crate::settings::Settings;

/// One session's page. It ends when this is dropped, and so does its server if it was the last.
pub struct Watch {
    /// What the user opens. It holds the key.
    pub url: String,
    /// The session, as the page sees it.
    pub live: Arc<Live>,
    _server: Arc<Server>,
}

impl Watch {
    /// Starts to serve the page. `actions` gives the session's last steps.
    pub fn start(
        context: &Context,
        actions: impl Fn() -> Vec<String> + Send + Sync + 'static,
        settings: &Settings,
    ) -> Result<Self> {
        context.browser().engine().require(Capability::Screenshots)?;
        let (server, live) = (Server::shared(settings)?, Arc::new(Live::new(context, Box::new(actions))));
        Ok(Self { url: server.publish(&live), live, _server: server })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.live.ended.cancel();
    }
}
