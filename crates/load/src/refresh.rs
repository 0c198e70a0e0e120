//! Redirects by `<meta http-equiv="refresh">` or the `Refresh` header.
//!
//! Pages with content use a refresh too, to reload or to end a session. It is a redirect only on an all but empty page.

use url::Url;
use webrain_extract::dom::{Document, Node};
use webrain_extract::text::weight;
use webrain_net::HeaderMap;

/// Nobody can read a page that leaves within this many seconds, so it may have more text than a delayed one.
const IMMEDIATE_SECONDS: f32 = 1.0;
/// A longer delay is a session's timeout, not a redirect.
const MAX_DELAY_SECONDS: f32 = 30.0;
const MAX_IMMEDIATE_TEXT: u32 = 350;
/// Room for "This page has moved. Follow this link if you are not redirected", and a title.
const MAX_DELAYED_TEXT: u32 = 200;

/// The other address that this page only exists to send its visitors to.
pub(crate) fn redirect_target(document: &Document, headers: &HeaderMap) -> Option<Url> {
    let content = match headers.get("refresh") {
        Some(header) => header.to_str().ok()?,
        None => document.named("meta").find(|meta| meta.attr_has("http-equiv", "refresh"))?.attr("content")?,
    };
    let (delay, href) = parse(content)?;
    let target = document.resolve(href)?;
    if target[..url::Position::AfterQuery] == document.url()[..url::Position::AfterQuery] {
        return None;
    }
    let text: u32 = document.body().shown().filter_map(Node::as_text).map(weight).sum();
    let is_redirect = if delay <= IMMEDIATE_SECONDS {
        text < MAX_IMMEDIATE_TEXT
    } else {
        let is_content = |node: Node| matches!(node.name(), "input" | "textarea" | "select" | "th" | "video");
        delay <= MAX_DELAY_SECONDS
            && text < MAX_DELAYED_TEXT
            && matches!(target.scheme(), "http" | "https")
            && !document.body().shown().any(is_content)
    };
    is_redirect.then_some(target)
}

/// The delay in seconds and the address, from a value such as `2; url='/next'`.
fn parse(content: &str) -> Option<(f32, &str)> {
    let (delay, rest) = content.trim().split_once([';', ',', ' '])?;
    let rest = rest.trim_start_matches([';', ',', ' ']);
    let href = match rest.split_once('=') {
        Some((key, value)) if key.trim().eq_ignore_ascii_case("url") => value,
        _ => rest,
    };
    Some((delay.parse().ok()?, href.trim().trim_matches(['"', '\''])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_document;

    fn target(content: &str, body: &str) -> Option<String> {
        let document = test_document(&format!("<meta http-equiv=Refresh content=\"{content}\">{body}"));
        redirect_target(&document, &HeaderMap::new()).map(|url| url.path().to_owned())
    }

    #[test]
    fn a_refresh_on_an_all_but_empty_page_is_a_redirect() {
        let notice = "<h1>We have moved</h1><p>If nothing happens in ten seconds, <a href=/new>follow this link</a>.";
        for content in ["0;url=/new", "2; URL='/new'", "10 ; url = /new", "5, /new", "0.5 url=/new"] {
            for body in ["", notice] {
                assert_eq!(target(content, body).as_deref(), Some("/new"), "{content} {body}");
            }
        }
        let headers = webrain_net::parse_headers(&["Refresh: 3; url=/new"]).unwrap();
        assert_eq!(redirect_target(&test_document(notice), &headers).unwrap().path(), "/new");
    }

    #[test]
    fn a_page_with_content_is_read_whatever_its_refresh() {
        let article = "<p>The harbour opens again on Monday.".repeat(10);
        for (content, body) in [
            ("5; url=/next", &*article),
            ("5; url=/next", "<table><tr><th>Boat<tr><td>Tern</table>"),
            ("20; url=/expired", "<form><input name=code></form>"),
            ("900; url=/logout", "<p>Balance: 4"),
            ("3; url=myapp://open", "<p>Opening the app"),
            ("5", ""),
            ("0; url=page#top", ""),
        ] {
            assert_eq!(target(content, body), None, "{content} {body}");
        }
    }
}
