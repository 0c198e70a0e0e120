//! The one way in which a browser takes part in loading.

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use url::Url;
use webrain_net::HeaderMap;
use webrain_policy::{Source, Zone};

/// When a page goes to the browser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "a comment on a variant would turn the flat schema into a oneOf")]
pub enum Render {
    #[default]
    Auto,
    Never,
    Always,
}

/// A page as a browser has it once its scripts have run.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// The address after redirects.
    pub url: Url,
    /// The document's HTTP status.
    pub status: u16,
    /// Its response headers.
    pub headers: HeaderMap,
    /// Where the server is.
    pub zone: Zone,
    /// The serialised DOM.
    pub html: String,
    /// What it had yet to finish, if anything.
    pub still_loading: Option<StillLoading>,
}

/// The work that a page had not finished when it was read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the page was still loading, so parts may be missing: {what}")]
pub struct StillLoading {
    /// In a few words.
    pub what: String,
    /// Whether content was still arriving. Otherwise it is only something left open, which may be a long poll.
    pub is_cut_short: bool,
}

/// Why a browser could not show a page, with the next step.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct RenderError(pub String);

/// A browser, as far as loading needs one. It starts at the first call.
pub trait Renderer: Send + Sync {
    /// Loads `url`, which `source` named, and waits for the page to settle.
    fn render<'a>(&'a self, url: &'a Url, source: Source) -> BoxFuture<'a, Result<Rendered, RenderError>>;

    /// Whether it is to be started for a check that a browser passes by itself. A crawl takes that as a refusal.
    fn starts_for_script_checks(&self) -> bool {
        false
    }

    /// Whether this browser has been in use before, and so may have passed a site's challenge.
    fn may_have_clearance(&self) -> bool {
        false
    }
}
