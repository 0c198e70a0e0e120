//! The small extraction tools: patterns, metadata, images, media and ranking.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::task::block_in_place;
use webrain_browser::quote;
use webrain_extract::patterns::{Found, Pattern};
use webrain_extract::{Image, MediaKind, bm25};
use webrain_load::{Body, Render};

use crate::arguments::{given, within};
use crate::reading::{Mode, Reader};
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool};

const MAX_RANKED_ITEMS: u32 = 1_000_000;

/// Find emails, prices, dates and the like, or your own patterns, in a page's text.
///
/// It answers with `{counts, matches: [{label, value, count}]}`: each distinct value once.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractRegex {
    /// An address or a local file; default: the current page.
    url: Option<String>,
    /// email, url, phone, price, date, time, ip, uuid (default: all), or "label=regex".
    ///
    /// A pattern's first group is its value, if it has one. There is no look-around, and no back-reference.
    #[serde(default)]
    patterns: Vec<String>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

#[derive(Serialize)]
struct Matches {
    /// How many distinct values each pattern found.
    counts: Map<String, Value>,
    matches: Vec<Found>,
}

impl Tool for ExtractRegex {
    type Output = Reply;

    const NAME: &str = "extract_regex";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let patterns = Pattern::parse_all(&self.patterns).map_err(Error::usage)?;
        let reader = Reader::open(call, given(&self.url), self.render, Mode::Single).await?;
        let matches = block_in_place(|| match &reader.page.body {
            Body::Text(text) if reader.obstacle().is_none() => {
                Ok(patterns.iter().map(|pattern| pattern.find(text)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ => Ok::<_, Error>(reader.document()?.find_patterns(&patterns)?),
        })?;
        let mut counts = Map::new();
        for label in patterns.iter().map(Pattern::label) {
            counts.insert(label.to_owned(), matches.iter().filter(|found| found.label == label).count().into());
        }
        Ok(reader.annotate(Reply::data(Matches { counts, matches })?.with_rows("matches")))
    }

    fn access(&self) -> Access {
        Access::to_read(given(&self.url))
    }
}

/// Get a page's JSON-LD, microdata and Open Graph data.
///
/// It answers with `{jsonld, microdata, opengraph}`, and `problems` if some of it could not be read.
#[derive(Deserialize, JsonSchema)]
pub struct GetJsonld {
    /// An address or a local file; default: the current page.
    url: Option<String>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

impl Tool for GetJsonld {
    type Output = Reply;

    const NAME: &str = "get_jsonld";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let reader = Reader::open(call, given(&self.url), self.render, Mode::Single).await?;
        Ok(reader.annotate(Reply::data(reader.document()?.structured_data())?))
    }

    fn access(&self) -> Access {
        Access::to_read(given(&self.url))
    }
}

/// List a page's images, as `{count, images: [{src, alt, width, height}]}`.
///
/// Lazily loaded images and inline backgrounds are included; data URIs and tracking pixels are not.
#[derive(Deserialize, JsonSchema)]
pub struct GetImages {
    /// An address or a local file; default: the current page.
    url: Option<String>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

#[derive(Serialize)]
struct ImageList {
    count: usize,
    images: Vec<Image>,
}

impl Tool for GetImages {
    type Output = Reply;

    const NAME: &str = "get_images";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let reader = Reader::open(call, given(&self.url), self.render, Mode::Single).await?;
        let images = reader.document()?.images();
        Ok(reader.annotate(Reply::data(ImageList { count: images.len(), images })?.with_rows("images")))
    }

    fn access(&self) -> Access {
        Access::to_read(given(&self.url))
    }
}

/// List the video, sound and streams that a page names or loads, as `{count, media: [{url, kind}]}`.
///
/// What scripts load is seen only in a browser, which is tried if the HTML names no file or stream.
#[derive(Deserialize, JsonSchema)]
pub struct Media {
    /// An address or a local file; default: the current page.
    url: Option<String>,
    /// Use the browser; default auto.
    render: Option<Render>,
}

#[derive(Serialize)]
struct MediaList {
    count: usize,
    media: Vec<webrain_extract::Media>,
}

impl Tool for Media {
    type Output = Reply;

    const NAME: &str = "media";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let mut reader = Reader::open(call, given(&self.url), self.render, Mode::Single).await?;
        let mut media = reader.document()?.media();
        if media.iter().all(|found| found.kind == MediaKind::Embed) && reader.retry_in_browser().await? {
            media = reader.document()?.media();
        }
        for request in reader.tab().map(|tab| tab.requests().0).unwrap_or_default() {
            if let Ok(url) = url::Url::parse(&request.url)
                && url.scheme().starts_with("http")
                && let Some(kind) = MediaKind::of(&url, &request.mime)
            {
                media.push(webrain_extract::Media { url, kind });
            }
        }
        let mut seen = HashSet::new();
        media.retain(|found| seen.insert(found.url.clone()));
        Ok(reader.annotate(Reply::data(MediaList { count: media.len(), media })?.with_rows("media")))
    }

    fn access(&self) -> Access {
        Access::to_read(given(&self.url))
    }
}

/// Rank texts against a query, as `{results: [{index, score, text}]}`.
///
/// It uses BM25, in any script: those without spaces are matched by characters and their pairs. A text that shares no
/// word with the query is left out.
#[derive(Deserialize, JsonSchema)]
pub struct Bm25 {
    /// What to look for.
    query: String,
    /// The texts.
    items: Vec<String>,
    /// How many to keep; default 10.
    top_k: Option<u32>,
}

#[derive(Serialize)]
struct Ranking<'a> {
    results: Vec<RankedText<'a>>,
}

#[derive(Serialize)]
struct RankedText<'a> {
    index: usize,
    /// To four decimals.
    score: f64,
    text: &'a str,
}

impl Tool for Bm25 {
    type Output = Reply;

    const NAME: &str = "bm25";
    const EFFECTS: Effects = Effects::READS.offline();
    const SHARED: &[Shared] = &[Shared::Paging, Shared::Output];

    async fn run(self, call: &Call) -> Result<Reply> {
        let top_k = within("top_k", self.top_k.unwrap_or(10), 1..=MAX_RANKED_ITEMS)? as usize;
        if self.items.len() > MAX_RANKED_ITEMS as usize {
            return Err(Error::usage(format!("there are over {MAX_RANKED_ITEMS} items")).next("rank them in parts"));
        }
        if let [name] = self.items.as_slice()
            && names_a_file(call, name)
        {
            let error = Error::usage(format!(
                "{} is the name of a file, and bm25 ranks the texts that it is given",
                quote(name)
            ));
            return Err(error.next("use `search` with crawldir for a kept crawl, or `fetch` with query for one file"));
        }
        let hits = block_in_place(|| bm25::rank(&self.query, &self.items));
        let mut results = Vec::new();
        for &bm25::Hit { index, score } in hits.iter().take(top_k) {
            results.push(RankedText { index, score: (score * 1e4).round() / 1e4, text: &self.items[index] });
        }
        let reply = Reply::own_data(Ranking { results })?.with_rows("results");
        Ok(if hits.is_empty() { reply.with_note(format!("no match for {}", quote(&self.query))) } else { reply })
    }
}

fn names_a_file(call: &Call, text: &str) -> bool {
    let looks_like_one = !text.contains(char::is_whitespace) && crate::output::Format::of(text.as_ref()).is_ok();
    looks_like_one || (!text.is_empty() && call.files().read(text).is_ok())
}
