//! What an address answered, whether fetched, rendered or read from a file.

use bytes::Bytes;
use url::Url;
use webrain_extract::dom::ParseError;
use webrain_extract::text::{clip, collapse_whitespace, contains_ignoring_case};
use webrain_extract::{Document, Format};
use webrain_net::{HeaderMap, Response};
use webrain_policy::{Zone, without_credentials};

use crate::challenge::{Challenge, challenge};
use crate::charset::{Decoded, content_type, decode};
use crate::{Error, Rendered, StillLoading, office, shell, sign_in};

const REFUSAL_CHARS: usize = 200;

/// A response with its body read.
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
    /// What those scripts had yet to finish, if anything.
    pub still_loading: Option<StillLoading>,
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
    /// A Word, Excel, PowerPoint, OpenDocument, RTF or EPUB file.
    Office(Bytes),
    /// Anything else.
    Binary(Bytes),
}

impl Page {
    /// Reads the body of a response, and parses it as what it turns out to be.
    pub async fn from_response(mut response: Response) -> Result<Self, Error> {
        let bytes = response.bytes().await?;
        Ok(Self::from_bytes(response.url, response.status, response.headers, response.zone, bytes)?)
    }

    /// Decodes and parses a body.
    pub fn from_bytes(url: Url, status: u16, headers: HeaderMap, zone: Zone, bytes: Bytes) -> Result<Self, ParseError> {
        let mut garbled = false;
        let body = if is_pdf(&bytes) {
            Body::Pdf(bytes)
        } else if office::is_document(&bytes) || (bytes.is_empty() && status == 200 && office::is_named_so(&url)) {
            Body::Office(bytes)
        } else if let Some(Decoded { text, encoding, had_errors }) = decode(&bytes, &headers) {
            garbled = had_errors;
            if is_html(&text, content_type(&headers)) && !is_markdown(&text, &url, content_type(&headers)) {
                Body::Html(Document::parse(&text, url.clone())?.with_encoding(encoding))
            } else {
                Body::Text(text.into_owned())
            }
        } else if office::is_named_so(&url) {
            // Its reader says what is wrong with it.
            Body::Office(bytes)
        } else {
            Body::Binary(bytes)
        };
        Ok(Self { url, status, headers, zone, rendered: false, still_loading: None, garbled, body })
    }

    /// Parses what a browser showed. Its text is never decoded again.
    pub fn from_rendered(rendered: Rendered) -> Result<Self, ParseError> {
        let Rendered { url, status, headers, zone, html, still_loading } = rendered;
        // Links are resolved against this address, and must not inherit a password from it.
        let url = without_credentials(&url);
        let body = Body::Html(Document::parse_rendered(&html, url.clone())?);
        Ok(Self { url, status, headers, zone, rendered: true, still_loading, garbled: false, body })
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

    /// Whether this is text that its type or its name says is Markdown.
    pub fn is_markdown(&self) -> bool {
        matches!(&self.body, Body::Text(text) if is_markdown(text, &self.url, content_type(&self.headers)))
    }

    /// Whether the server says that it answers otherwise to another `Accept`.
    pub(crate) fn varies_by_accept(&self) -> bool {
        let names = self.headers.get_all("vary").into_iter().filter_map(|value| value.to_str().ok());
        names.flat_map(|names| names.split(',')).any(|name| name.trim().eq_ignore_ascii_case("accept"))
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
            Body::Html(document) => collapse_whitespace(&document.main_content().write(Format::Text)),
            Body::Text(text) => collapse_whitespace(text),
            Body::Pdf(_) | Body::Office(_) | Body::Binary(_) => return None,
        };
        if words.is_empty() { None } else { Some(clip(&words, REFUSAL_CHARS)) }
    }

    /// Whether the server refuses for want of a user name and password in the request.
    pub fn asks_basic_credentials(&self) -> bool {
        let demands = self.headers.get_all("www-authenticate").into_iter().filter_map(|value| value.to_str().ok());
        let mut schemes = demands.flat_map(|demand| demand.split(',')).filter_map(|it| it.split_whitespace().next());
        self.status == 401 && schemes.any(|scheme| scheme.eq_ignore_ascii_case("basic"))
    }

    /// Whether this is a shell that only a browser can fill.
    pub fn needs_browser(&self) -> bool {
        !self.rendered && self.status < 400 && self.document().is_some_and(shell::is_shell)
    }

    /// What was still arriving when time ran out, if anything.
    pub fn cut_short(&self) -> Option<&StillLoading> {
        self.still_loading.as_ref().filter(|loading| loading.is_cut_short)
    }

    /// Whether the page has scripts that have not run, so that a browser may show more of it.
    pub fn may_differ_in_browser(&self) -> bool {
        !self.rendered && self.document().is_some_and(shell::has_scripts)
    }

    /// Whether this is a sign-in page. A sign-in box beside other content does not make it one.
    pub fn is_sign_in(&self) -> bool {
        self.document().is_some_and(sign_in::is_sign_in)
    }

    /// Whether a request for `asked` was redirected to this page to sign in. Whoever names a sign-in page wants it.
    pub fn is_sign_in_instead_of(&self, asked: &Url) -> bool {
        sign_in::is_diverted(asked, &self.url) && self.is_sign_in()
    }

    /// Whether this is a sign-in page although `asked` does not look like one, with or without a redirect.
    pub fn is_unexpected_sign_in(&self, asked: &Url) -> bool {
        !sign_in::is_sign_in_address(asked) && self.is_sign_in()
    }
}

fn is_pdf(bytes: &[u8]) -> bool {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start().starts_with(b"%PDF-")
}

/// Markdown may open with a tag, but not with a doctype. A page that shows a Markdown file has the type of a page.
fn is_markdown(text: &str, url: &Url, content_type: &str) -> bool {
    let extension = url.path().rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
    let is_named = matches!(&*extension, "md" | "markdown" | "mdx") && !contains_ignoring_case(content_type, "html");
    let opens_page = ["<!doctype html", "<html"]
        .iter()
        .any(|tag| text.trim_start().get(..tag.len()).is_some_and(|opening| opening.eq_ignore_ascii_case(tag)));
    (is_named || contains_ignoring_case(content_type, "markdown")) && !opens_page
}

/// Servers mislabel both ways: pages as text or downloads, and JSON and feeds as pages.
fn is_html(text: &str, content_type: &str) -> bool {
    let text = text.trim_start();
    let head = &text[..text.floor_char_boundary(1024)];
    let has = |word: &str| contains_ignoring_case(head, word);
    if head.starts_with('<') && (has("<!doctype html") || has("<html")) && !has("<rss") && !has("<feed") {
        return true;
    }
    let xml = head.starts_with("<?xml") && ["<rss", "<feed", "<urlset", "<sitemapindex"].into_iter().any(has);
    let json = || head.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    if contains_ignoring_case(content_type, "html") {
        return !xml && !json();
    }
    let unlabelled = content_type.is_empty() || contains_ignoring_case(content_type, "octet-stream");
    unlabelled && head.starts_with('<') && !head.starts_with("<?xml")
}
