//! Why an address gave no page.

use std::path::PathBuf;

use url::Url;
use webrain_extract::dom::ParseError;
use webrain_policy::FileRefusal;

use crate::RenderError;

/// A load that gave no page. An error status or a challenge is a page.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum Error {
    #[error(transparent)]
    Http(#[from] webrain_net::Error),
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    FileRefused(#[from] FileRefusal),
    #[error("{0} names no local file")]
    NotAFile(Box<Url>),
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error("{url} needs a browser: {cause}")]
    NeedsBrowser { url: Box<Url>, cause: RenderError },
}
