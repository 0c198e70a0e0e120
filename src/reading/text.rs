//! A page's main content as Markdown, text or HTML.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::block_in_place;
use url::Url;
use webrain_browser::quote;
use webrain_extract::bm25::{self, best_passages};
use webrain_extract::passages::{Outline, Passage};
use webrain_extract::text::clip;
use webrain_extract::{About, Content, Document, Format, markdown};
use webrain_load::{Body, Challenge, Render};
use webrain_net::retry::retry_after;

use super::frames;
use super::obstacle::not_a_web_page;
use super::reader::{Mode, Reader, Via};
use crate::documents::{DocumentReader, DocumentText};
use crate::reply::Status;
use crate::{Call, Error, Frontend, Reply, Result, chunks};

/// Less text than this from a page that scripts fill is only its placeholder.
const PLACEHOLDER_TEXT: usize = 200;
const MAX_TITLE_CHARS: usize = 300;
/// How many passages a `query` keeps of those that `chunks` makes.
const MAX_BEST_CHUNKS: usize = 8;

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TextFormat {
    #[default]
    Markdown,
    Text,
    Html,
}

/// Which of a page's text is wanted, and in what form.
pub struct TextQuery<'a> {
    format: Format,
    whole: bool,
    no_links: bool,
    /// Keep only the passages that best match this.
    search: Option<&'a str>,
    /// Cut it into passages of at most so many characters.
    chunks: Option<usize>,
}

/// A page's text, and what is known of the page.
pub struct PageText {
    pub info: PageInfo,
    pub content: String,
    /// The content in parts, if that was asked for and there is content.
    pub passages: Option<Vec<Passage>>,
    /// Why this is not the content that was asked for.
    pub failure: Option<Error>,
    /// Why it is only a part of that content.
    pub cut_short: Option<Error>,
    pub warnings: Vec<String>,
    notes: Vec<String>,
}

/// What was read from a body of any sort.
#[derive(Default)]
struct BodyText {
    about: About,
    content: String,
    /// What kept a document from being read to its end.
    damage: Option<Error>,
    left_out: Option<f64>,
    outline: Outline,
    warnings: Vec<String>,
    notes: Vec<String>,
}

/// What `--json` gives beside the content.
#[derive(Serialize)]
pub struct PageInfo {
    pub url: Url,
    pub status: u16,
    pub title: Option<String>,
    author: Option<String>,
    date: Option<String>,
    via: Via,
    pub rendered: bool,
    needs_browser: bool,
    pub challenge: Option<Challenge>,
    /// The share of a web page's visible text that is not in the content, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<f64>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
}

impl<'a> TextQuery<'a> {
    pub fn new(format: Option<TextFormat>, whole: bool, search: Option<&'a str>) -> Result<Self> {
        let format = match format.unwrap_or_default() {
            TextFormat::Markdown => Format::Markdown,
            TextFormat::Text => Format::Text,
            TextFormat::Html if search.is_none() => Format::Html,
            TextFormat::Html => return Err(Error::usage("`query` cannot cut HTML").next("use format markdown or text")),
        };
        Ok(Self { format, whole, no_links: false, search, chunks: None })
    }

    /// With `no_links`, links and images give their words alone.
    pub fn without_links_if(self, no_links: bool) -> Self {
        Self { no_links, ..self }
    }

    /// With `chunks`, the text is cut into passages of at most so many characters.
    pub fn in_chunks(self, chunks: Option<u32>) -> Result<Self> {
        if chunks.is_some() && self.format != Format::Markdown {
            return Err(Error::usage("`chunks` cuts Markdown, which has the headings").next("leave out format"));
        }
        Ok(Self { chunks: chunks::size(chunks)?, ..self })
    }

    pub fn wants_passages(&self) -> bool {
        self.chunks.is_some()
    }

    /// Loads a page for this query. The site is asked for its own Markdown where that would answer it.
    pub async fn open(&self, call: &Call, url: &str, render: Option<Render>, mode: Mode) -> Result<Reader> {
        // Only the HTML has the ids of the headings.
        let takes_markdown = self.format == Format::Markdown && !self.whole && !self.wants_passages();
        Reader::load(call, url, render, mode, takes_markdown).await
    }

    /// Reads the page. An error page, a challenge or an empty page has its text too, beside the failure.
    pub async fn read(&self, call: &Call, reader: &Reader) -> Result<PageText> {
        let page = &reader.page;
        let BodyText {
            about: About { title, author, date },
            mut content,
            damage,
            left_out,
            outline,
            mut warnings,
            mut notes,
        } = self.read_body(call, reader).await?;
        warnings.extend(reader.warnings());
        let needs_browser = page.needs_browser();
        let mut failure = reader.obstacle().or(damage);
        let is_empty = content.trim().is_empty() || (needs_browser && content.len() < PLACEHOLDER_TEXT);
        if failure.is_none() && is_empty {
            let empty = || Error::new(format!("{} is empty: it has no text to read", page.url));
            failure = Some(reader.cut_short().unwrap_or_else(empty));
        }
        let max_chars = self.chunks.filter(|_| failure.is_none());
        let passages = max_chars.map(|max_chars| block_in_place(|| self.passages(&content, &outline, max_chars)));
        if failure.is_none()
            && passages.is_none()
            && let Some(search) = self.search
        {
            let passages = block_in_place(|| best_passages(&content, search));
            let total = passages.total;
            notes.push(match passages.kept {
                0 => format!("no match for {} in {total} passages; try other words, or leave out query", quote(search)),
                kept => format!("the best {kept} of {total} passages; leave out query for all"),
            });
            content = passages.text;
        }
        let info = PageInfo {
            url: page.url.clone(),
            status: page.status,
            title,
            author,
            date,
            via: reader.via(),
            rendered: page.rendered,
            needs_browser,
            challenge: page.challenge(),
            left_out,
            retry_after: retry_after(&page.headers).map(|wait| wait.as_secs_f64().ceil() as u64),
        };
        Ok(PageText { info, content, passages, failure, cut_short: reader.cut_short(), warnings, notes })
    }

    /// All the passages in their order, or the best for the search, best first.
    fn passages(&self, content: &str, outline: &Outline, max_chars: usize) -> Vec<Passage> {
        let passages = chunks::split(content, outline, max_chars);
        let Some(search) = self.search else { return passages };
        let words = |it: &Passage| format!("{} {}", it.headings.join(" "), markdown::without_links(&it.content));
        let hits = bm25::rank(search, &passages.iter().map(words).collect::<Vec<_>>());
        hits.iter().take(MAX_BEST_CHUNKS).map(|hit| passages[hit.index].clone()).collect()
    }

    async fn read_body(&self, call: &Call, reader: &Reader) -> Result<BodyText> {
        let page = &reader.page;
        if let Some(DocumentText { about, content, damage }) =
            DocumentReader::of(call).without_links_if(self.no_links).text(&page.url, &page.body, self.format).await?
        {
            return Ok(BodyText { about, content, damage, ..BodyText::default() });
        }
        match &page.body {
            Body::Html(document) => Ok(self.read_html(document, reader).await),
            Body::Text(text) if page.is_markdown() => Ok(block_in_place(|| self.read_markdown(text, &page.url))),
            Body::Text(text) => Ok(BodyText { content: text.clone(), ..BodyText::default() }),
            Body::Pdf(_) | Body::Office(_) | Body::Binary(_) => {
                Err(reader.obstacle().unwrap_or_else(|| not_a_web_page(page)))
            }
        }
    }

    async fn read_html(&self, document: &Document, reader: &Reader) -> BodyText {
        let mut text = BodyText::default();
        let mut part = block_in_place(|| self.part_of(document));
        if reader.obstacle().is_none() {
            let has_headline = part.has_headline();
            let write = |frame: &Document| {
                let inner = if has_headline { self.part_of(frame).framed() } else { self.part_of(frame) };
                inner.write(self.format)
            };
            text.warnings = frames::fill(&mut part, reader, write).await;
        }
        block_in_place(|| {
            text.about = document.about();
            text.content = part.write(self.format);
            if self.wants_passages() {
                text.outline = part.outline();
            }
            text.left_out = Some((part.left_out() * 100.0).round() / 100.0);
        });
        if part.is_whole() && !self.whole && !text.content.is_empty() {
            text.notes.push("no main content stood out, so this is the whole page".to_owned());
        }
        text
    }

    fn part_of<'d>(&self, document: &'d Document) -> Content<'d> {
        let part = if self.whole { document.whole_content() } else { document.main_content() };
        if self.no_links { part.without_links() } else { part }
    }

    fn read_markdown(&self, text: &str, url: &Url) -> BodyText {
        let title = markdown::title(text).map(|title| clip(&title, MAX_TITLE_CHARS));
        let content = if self.no_links {
            markdown::without_links(text)
        } else if url.scheme() == "file" {
            text.to_owned()
        } else {
            markdown::with_absolute_links(text, url)
        };
        BodyText { about: About { title, ..About::default() }, content, ..BodyText::default() }
    }
}

impl PageText {
    pub fn into_reply(self, call: &Call) -> Result<Reply> {
        let heading = self.heading();
        let reply = match self.passages {
            None => Reply::content(self.content).with_heading(heading).with_typed(self.info)?,
            Some(passages) => {
                let page = json!({"url": self.info.url, "title": self.info.title});
                let count = passages.len();
                let rows: Vec<_> = chunks::rows(page, passages).take(count).collect();
                if call.frontend() == Frontend::Command && call.output()?.is_none() {
                    Reply::content(rows.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"))
                } else {
                    Reply::data_with_rows(self.info, "results", rows)?
                }
            }
        };
        let status = match (self.failure, self.cut_short) {
            (Some(failure), _) => Status::Failed(failure),
            (None, Some(cause)) => Status::Partial(cause),
            (None, None) => Status::Whole,
        };
        Ok(reply.with_warnings(self.warnings).with_notes(self.notes).with_status(status))
    }

    fn heading(&self) -> String {
        let PageInfo { url, status, title, author, date, via, .. } = &self.info;
        let first_line = self.content.lines().next().map(|line| line.trim_start_matches("# "));
        let mut heading = url.to_string();
        if let Some(title) = title
            && first_line != Some(title)
        {
            heading += &format!(" {}", quote(title));
        }
        heading += &format!(" status: {status} via: {}", via.as_str());
        if let Some(author) = author {
            heading += &format!(" author: {}", quote(author));
        }
        if let Some(date) = date {
            heading += &format!(" date: {}", quote(date));
        }
        heading
    }
}
