//! What a crawl fetches and reads with. It has cookies of its own, never a session's: following every link of a site
//! while signed in would follow "sign out" and "delete" too.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use url::Url;
use webrain_crawl::Means;
use webrain_policy::{AddressPolicy, Source};
use webrain_scrape::http::{Client, Jar, Options};
use webrain_scrape::{RenderError, Rendered, Renderer};

use crate::{Call, Result};

/// An HTTP client under `policy`, through the caller's proxy.
pub fn client(call: &Call, policy: AddressPolicy) -> Result<Client> {
    Ok(Client::new(Options { policy, proxy: call.settings().proxy.clone(), user_agent: None })?)
}

/// All that a crawl under `policy` needs.
pub fn equip(call: &Call, policy: AddressPolicy) -> Result<Means> {
    Ok(Means {
        client: client(call, policy)?.with_cookies(Arc::new(Jar::default())),
        renderer: Arc::new(NoBrowser),
        pdf: Arc::new(|bytes| {
            Box::pin(async move {
                let read = webrain_pdf::read(&bytes, webrain_pdf::Format::Markdown, None).await;
                read.map(|document| document.content).map_err(|error| error.to_string())
            })
        }),
    })
}

struct NoBrowser;

impl Renderer for NoBrowser {
    fn render<'a>(&'a self, _: &'a Url, _: Source) -> BoxFuture<'a, Result<Rendered, RenderError>> {
        Box::pin(async { Err(RenderError("this build has none".into())) })
    }
}
