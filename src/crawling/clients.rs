//! What a crawl fetches and reads with. It has cookies of its own, never a session's: following every link of a site
//! while signed in would follow "sign out" and "delete" too.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use url::Url;
use webrain_browser::{Blocking, Visit};
use webrain_crawl::Clients;
use webrain_extract::Format;
use webrain_load::{Loader, RenderError, Rendered, Renderer};
use webrain_net::{Client, Jar, Options};
use webrain_policy::{AddressPolicy, Source};

use crate::documents::{DocumentReader, DocumentText};
use crate::rendering::load;
use crate::session::Setup;
use crate::session_pool::SessionPool;
use crate::{Call, Result};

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
            renderer: Arc::new(PoolRenderer(SessionPool::new(call, vec![setup], MAX_TABS, Vec::new()))),
            files: None,
        },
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
        let blocking = Blocking { resources: true, trackers: false };
        let visit = Visit { source, blocking, ..Visit::to(url.clone()) };
        Box::pin(async move { self.show(visit).await.map_err(|error| RenderError(error.in_one_line())) })
    }
}
