//! What an address answered, whether fetched, rendered or read from a file.

use std::borrow::Cow;

use bytes::Bytes;
use encoding_rs::Encoding;
use futures_util::future::BoxFuture;
use url::Url;
use webrain_policy::{Source, Zone};

use crate::challenge::{Challenge, challenge};
use crate::dom::{Document, ParseError};
use crate::http::{HeaderMap, header};
use crate::text::{clip, contains_ignoring_case, squeeze};
use crate::write::Format;

const REFUSAL_CHARS: usize = 200;

/// An answer with its body read.
#[derive(Debug)]
pub struct Page {
    /// The address after redirects.
    pub url: Url,
    /// The HTTP status.
    pub status: u16,
    /// The response headers.
    pub headers: HeaderMap,
    /// Where the server is.
    pub zone: Zone,
    /// Whether a browser ran the page's scripts.
    pub rendered: bool,
    /// Whether some bytes were not valid in the page's encoding, and became U+FFFD.
    pub garbled: bool,
    /// The content.
    pub body: Body,
}

/// Content, by what its bytes are rather than what its name or type claims.
#[derive(Debug)]
pub enum Body {
    /// A web page.
    Html(Document),
    /// Plain text, JSON, XML and the like.
    Text(String),
    /// A PDF.
    Pdf(Bytes),
    /// Anything else.
    Binary(Bytes),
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
}

/// Why a browser could not show a page, with the next step.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct RenderError(pub String);

/// A browser, as far as scraping needs one. It starts at the first call.
pub trait Renderer: Send + Sync {
    /// Loads `url`, which `source` named, and waits for the page to settle.
    fn render<'a>(&'a self, url: &'a Url, source: Source) -> BoxFuture<'a, Result<Rendered, RenderError>>;
}

impl Page {
    /// Decodes and parses a body.
    pub fn from_bytes(url: Url, status: u16, headers: HeaderMap, zone: Zone, bytes: Bytes) -> Result<Self, ParseError> {
        let mut garbled = false;
        let body = if is_pdf(&bytes) {
            Body::Pdf(bytes)
        } else if let Some((text, had_errors)) = decode(&bytes, &headers) {
            garbled = had_errors;
            if is_html(&text, content_type(&headers)) {
                Body::Html(Document::parse(&text, url.clone())?)
            } else {
                Body::Text(text.into_owned())
            }
        } else {
            Body::Binary(bytes)
        };
        Ok(Self { url, status, headers, zone, rendered: false, garbled, body })
    }

    /// Parses what a browser showed. Its text is never decoded again.
    pub fn from_rendered(Rendered { url, status, headers, zone, html }: Rendered) -> Result<Self, ParseError> {
        // Links are resolved against this address, and must not inherit a password from it.
        let url = crate::http::without_credentials(&url);
        let body = Body::Html(Document::parse(&html, url.clone())?);
        Ok(Self { url, status, headers, zone, rendered: true, garbled: false, body })
    }

    /// The document, if this is a web page.
    pub fn document(&self) -> Option<&Document> {
        match &self.body {
            Body::Html(document) => Some(document),
            _ => None,
        }
    }

    /// The media type that the server declared, without parameters.
    pub fn media_type(&self) -> &str {
        content_type(&self.headers).split(';').next().unwrap_or_default().trim()
    }

    /// The check or block that stands in place of the content, if any.
    pub fn challenge(&self) -> Option<Challenge> {
        match &self.body {
            Body::Html(document) => challenge(self.status, &self.headers, document),
            _ => Challenge::declared(&self.headers),
        }
    }

    /// The opening words of an answer that refuses the request, which often say why.
    pub fn refusal(&self) -> Option<String> {
        let words = match &self.body {
            _ if !matches!(self.status, 401 | 403) => return None,
            Body::Html(document) => squeeze(&document.main_content().write(Format::Text)),
            Body::Text(text) => squeeze(text),
            Body::Pdf(_) | Body::Binary(_) => return None,
        };
        (!words.is_empty()).then(|| clip(&words, REFUSAL_CHARS))
    }

    /// Whether the server refuses for want of a user name and password in the request.
    pub fn asks_basic_credentials(&self) -> bool {
        let demands = self.headers.get_all("www-authenticate").into_iter().filter_map(|value| value.to_str().ok());
        let mut schemes = demands.flat_map(|demand| demand.split(',')).filter_map(|it| it.split_whitespace().next());
        self.status == 401 && schemes.any(|scheme| scheme.eq_ignore_ascii_case("basic"))
    }

    /// Whether this is a shell that only a browser can fill.
    pub fn needs_browser(&self) -> bool {
        !self.rendered && self.status < 400 && self.document().is_some_and(Document::is_shell)
    }
}

/// The text of a body and whether some of it was undecodable, or `None` if it is not text.
pub fn decode<'a>(bytes: &'a [u8], headers: &HeaderMap) -> Option<(Cow<'a, str>, bool)> {
    let parameters = content_type(headers).split(';').filter_map(|parameter| parameter.split_once('='));
    let charset = parameters.filter(|(name, _)| name.trim().eq_ignore_ascii_case("charset")).map(|(_, value)| value);
    let declared = charset.filter_map(|label| Encoding::for_label(label.trim_matches(['"', '\'']).as_bytes())).next();
    let (text, _, had_errors) = declared.unwrap_or_else(|| fhp_encoding::detect(bytes)).decode(bytes);
    let controls = text.bytes().take(1024).filter(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)).count();
    (controls * 50 <= text.len().min(1024)).then_some((text, had_errors))
}

fn content_type(headers: &HeaderMap) -> &str {
    headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn is_pdf(bytes: &[u8]) -> bool {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start().starts_with(b"%PDF-")
}

/// Servers mislabel both ways: pages as text or downloads, and JSON and feeds as pages.
fn is_html(text: &str, content_type: &str) -> bool {
    let text = text.trim_start();
    let head = &text[..text.floor_char_boundary(1024)];
    let says = |word: &str| contains_ignoring_case(head, word);
    if head.starts_with('<') && (says("<!doctype html") || says("<html")) && !says("<rss") && !says("<feed") {
        return true;
    }
    let xml = head.starts_with("<?xml") && ["<rss", "<feed", "<urlset", "<sitemapindex"].into_iter().any(says);
    let json = || head.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    if contains_ignoring_case(content_type, "html") {
        return !xml && !json();
    }
    let unlabelled = content_type.is_empty() || contains_ignoring_case(content_type, "octet-stream");
    unlabelled && head.starts_with('<') && !head.starts_with("<?xml")
}
