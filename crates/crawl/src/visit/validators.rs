//! Asking for a page only if it has changed, where the answer to that can be believed.

use std::collections::HashSet;

use webrain_extract::Format;
use webrain_load::{Page, Render};
use webrain_net::Request;
use webrain_net::header::{ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};

use crate::frontier::Validators;

/// A rendered page with less text than this may be a shell whose data has yet to come.
const MIN_STATIC_TEXT: usize = 200;

impl Validators {
    /// Those of a page as it came over HTTP. Its fingerprints are added once it has been read.
    pub(super) fn of(page: &Page) -> Option<Self> {
        let header = |name| Some(page.headers.get(name)?.to_str().ok()?.to_owned());
        let (etag, modified) = (header(ETAG), header(LAST_MODIFIED));
        let has_any = etag.is_some() || modified.is_some();
        has_any.then(|| Self { etag, modified, fingerprints: Vec::new(), lacks_rendering: false })
    }

    /// Whether a run with `render` would make the same line of an unchanged page.
    pub(super) fn hold_for(&self, render: Render) -> bool {
        render == Render::Never || (render == Render::Auto && !self.lacks_rendering)
    }

    pub(super) fn add_to(&self, request: &mut Request) {
        for (name, value) in [(IF_NONE_MATCH, &self.etag), (IF_MODIFIED_SINCE, &self.modified)] {
            if let Some(value) = value.as_ref().and_then(|value| value.parse().ok()) {
                request.headers.insert(name, value);
            }
        }
    }
}

/// Whether the browser showed only what the HTML has. A true shell stays the same while what its scripts load changes.
pub(super) fn is_static(sent: &Page, rendered: &Page) -> bool {
    let (Some(sent), Some(rendered)) = (sent.document(), rendered.document()) else { return false };
    let (sent, shown) = (sent.whole_content().write(Format::Text), rendered.main_content().write(Format::Text));
    let words: HashSet<_> = sent.split_whitespace().collect();
    shown.len() >= MIN_STATIC_TEXT && shown.split_whitespace().all(|word| words.contains(word))
}
