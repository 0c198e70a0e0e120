//! What a crawl fetches and reads with. It has cookies of its own, and a session's only if it is told to be signed in.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;
use url::Url;
use webrain_browser::{Blocking, Visit};
use webrain_crawl::{Clients, is_unsafe_request};
use webrain_extract::Format;
use webrain_load::{Loader, RenderError, Rendered, Renderer};
use webrain_net::{Client, Jar, Options};
use webrain_policy::{AddressPolicy, Source};

use crate::documents::{DocumentReader, DocumentText};
use crate::rendering::{OwnTab, load};
use crate::session::{Session, Setup, State};
use crate::session_pool::SessionPool;
use crate::{Call, Error, Result};

const MAX_TABS: usize = 4;

/// An HTTP client under `policy`, through the caller's proxy.
pub fn http(call: &Call, policy: AddressPolicy) -> Result<Client> {
    Ok(Client::new(Options { policy, proxy: call.proxy()?, user_agent: None })?.with_notes(call.http_notes.clone()))
}

/// All that a crawl under `policy` needs.
pub fn for_crawl(call: &Call, policy: AddressPolicy) -> Result<Clients> {
    let setup = Setup { isolated: true, policy: policy.clone(), attach: Vec::new(), ..Setup::of(call.settings())? };
    let reader = DocumentReader::unhurried(call);
    Ok(Clients {
        loader: Loader {
            client: http(call, policy)?.with_cookies(Arc::new(Jar::default())),
            renderer: Arc::new(PoolRenderer(SessionPool::new(call, vec![setup], MAX_TABS, State::default()))),
            files: None,
        },
        signed_in: None,
        documents: Arc::new(move |url, body| {
            let reader = reader.clone();
            Box::pin(async move {
                match reader.text(&url, &body, Format::Markdown).await {
                    Ok(Some(DocumentText { damage: Some(error), .. })) | Err(error) => Err(error.in_one_line()),
                    Ok(text) => Ok(text.map(|text| text.content).unwrap_or_default()),
                }
            })
        }),
    })
}

/// What loads pages with the cookies and storage of the call's session.
pub async fn signed_in(call: &Call) -> Result<Loader> {
    let no_session =
        || Error::new("signed_in needs a session, and none is open").next("sign in first, as with `login`");
    let session = call.session_with_cookies().await?.ok_or_else(no_session)?;
    let renderer = Arc::new(SessionRenderer { session, tabs: Semaphore::new(MAX_TABS) });
    Ok(Loader { client: call.http().await?, renderer, files: None })
}

/// Renders in background tabs of a session, where a page may read and not write.
struct SessionRenderer {
    session: Arc<Session>,
    tabs: Semaphore,
}

impl Renderer for SessionRenderer {
    fn render<'a>(&'a self, url: &'a Url, source: Source) -> BoxFuture<'a, Result<Rendered, RenderError>> {
        let blocking = Blocking { resources: true, trackers: false, writes: true, actions: Some(is_unsafe_request) };
        let show = async move {
            let _permit = self.tabs.acquire().await?;
            let tab = OwnTab::open(&self.session.context).await?;
            load(&tab.0, &Visit { source, blocking, ..Visit::to(url.clone()) }).await
        };
        Box::pin(async move { show.await.map_err(|error| RenderError(error.in_one_line())) })
    }
}

/// Renders in a few tabs, each of which is used again: a new one costs more than most pages do.
struct PoolRenderer(SessionPool);

impl PoolRenderer {
    async fn show(&self, visit: Visit) -> Result<Rendered> {
        let pooled = self.0.take().await?;
        let shown = async { load(&pooled.session.context.tab().await?, &visit).await }.await;
        if shown.is_err() || pooled.session.context.tabs().len() > 1 {
            pooled.clear().await;
        }
        shown
    }
}

impl Renderer for PoolRenderer {
    fn render<'a>(&'a self, url: &'a Url, source: Source) -> BoxFuture<'a, Result<Rendered, RenderError>> {
        let blocking = Blocking { resources: true, ..Blocking::default() };
        let visit = Visit { source, blocking, ..Visit::to(url.clone()) };
        Box::pin(async move { self.show(visit).await.map_err(|error| RenderError(error.in_one_line())) })
    }
}
