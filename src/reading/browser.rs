//! The loader's browser for a call: a background tab in the call's session.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::OnceCell;
use url::Url;
use webrain_browser::{Tab, Visit};
use webrain_load::{Loader, RenderError, Rendered, Renderer};
use webrain_policy::Source;

use crate::rendering::{OwnTab, load};
use crate::{Call, Result};

/// Renders in the call's session, in one background tab that is opened at first need.
pub struct SessionBrowser {
    call: Call,
    was_running: bool,
    tab: OnceCell<OwnTab>,
}

impl SessionBrowser {
    pub fn new(call: &Call) -> Result<Arc<Self>> {
        let was_running = call.running_session()?.is_some();
        Ok(Arc::new(Self { call: call.clone(), was_running, tab: OnceCell::new() }))
    }

    /// A loader with this browser and the session's cookies, which also sends the credentials in these addresses.
    pub async fn loader(self: &Arc<Self>, credentials: Vec<Url>) -> Result<Loader> {
        let client = self.call.http().await?.with_credentials(credentials);
        Ok(Loader { client, renderer: self.clone(), files: Some(self.call.files()) })
    }

    /// Its tab, once it has rendered a page.
    pub fn tab(&self) -> Option<&Tab> {
        self.tab.get().map(|own| &own.0)
    }

    async fn show(&self, url: &Url, source: Source) -> Result<Rendered> {
        let tab = self.tab.get_or_try_init(async || OwnTab::open(&self.call.session().await?.context).await).await?;
        load(&tab.0, &Visit { source, ..self.call.caller().visit(url.as_str())? }).await
    }
}

impl Renderer for SessionBrowser {
    fn render<'a>(&'a self, url: &'a Url, source: Source) -> BoxFuture<'a, Result<Rendered, RenderError>> {
        Box::pin(async move { self.show(url, source).await.map_err(|error| RenderError(error.in_one_line())) })
    }

    fn starts_for_script_checks(&self) -> bool {
        true
    }

    fn may_have_clearance(&self) -> bool {
        self.was_running
    }
}
