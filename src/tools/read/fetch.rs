//! `fetch` and `clean`: a page's main content.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::task::block_in_place;
use webrain_browser::quote;
use webrain_extract::bm25::best_passages;
use webrain_extract::{About, Format};
use webrain_load::Body;

use super::{Reader, Render};
use crate::arguments::given;
use crate::tools::files::read_pdf;
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool};

/// Less text than this from a page that scripts fill is only its placeholder.
const PLACEHOLDER_TEXT: usize = 200;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Form {
    #[default]
    Markdown,
    Text,
    Html,
}

/// Read a page or PDF as Markdown: its main content, with a browser only if needed.
///
/// The reply says whether it came by `http`, from a `file` or from the `browser`, and gives the title, author and
/// date where the page does. It uses the session's cookies and leaves its tabs as they are. An error status, a
/// challenge and an empty page are failures.
#[derive(Deserialize, JsonSchema)]
pub struct Fetch {
    /// An address or a local file.
    url: String,
    /// Default markdown.
    format: Option<Form>,
    /// Use the browser; default auto.
    ///
    /// `auto` uses it for a page that scripts have to fill, and never for a local file.
    render: Option<Render>,
    /// Keep menus and the like.
    #[serde(default)]
    whole: bool,
    /// Keep only the best passages for this.
    query: Option<String>,
}

impl Tool for Fetch {
    type Output = Reply;

    const NAME: &str = "fetch";
    const EFFECTS: Effects = Effects::READS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        if self.url.trim().is_empty() {
            return Err(Error::usage("`url` is empty").next("give an address, or use `clean` for the current page"));
        }
        let reader = Reader::open(call, Some(&self.url), self.render).await?;
        Reading::new(self.format, self.whole, &self.query)?.answer(call, &reader).await
    }

    fn access(&self) -> Access {
        Access::Shared
    }
}

/// Read the current page's main content, shadow content included.
#[derive(Deserialize, JsonSchema)]
pub struct Clean {
    /// Default markdown.
    format: Option<Form>,
    /// Keep menus and the like.
    #[serde(default)]
    whole: bool,
    /// Keep only the best passages for this.
    query: Option<String>,
}

impl Tool for Clean {
    type Output = Reply;

    const NAME: &str = "clean";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.tab()?;
        Reading::new(self.format, self.whole, &self.query)?.answer(call, &Reader::open(call, None, None).await?).await
    }
}

struct Reading<'a> {
    format: Format,
    whole: bool,
    query: Option<&'a str>,
}

impl<'a> Reading<'a> {
    fn new(form: Option<Form>, whole: bool, query: &'a Option<String>) -> Result<Self> {
        let format = match form.unwrap_or_default() {
            Form::Markdown => Format::Markdown,
            Form::Text => Format::Text,
            Form::Html if given(query).is_none() => Format::Html,
            Form::Html => return Err(Error::usage("`query` cannot cut HTML").next("use format markdown or text")),
        };
        Ok(Self { format, whole, query: given(query) })
    }

    async fn answer(&self, call: &Call, reader: &Reader<'_>) -> Result<Reply> {
        let (page, mut notes) = (&reader.page, Vec::new());
        let (about, mut text) = self.read(call, reader, &mut notes).await?;
        let failure = reader.obstacle().or_else(|| {
            let is_placeholder = page.needs_browser() && text.len() < PLACEHOLDER_TEXT;
            (is_placeholder || text.trim().is_empty())
                .then(|| Error::new(format!("{} is empty: it has no text to read", page.url)))
        });
        if let Some(query) = self.query.filter(|_| failure.is_none()) {
            let passages = block_in_place(|| best_passages(&text, query));
            notes.push(match passages.kept {
                0 => format!(
                    "no match for {} in {} passages; try other words, or leave out query",
                    quote(query),
                    passages.total
                ),
                kept => format!("the best {kept} of {} passages; leave out query for all", passages.total),
            });
            text = passages.text;
        }
        let mut heading = page.url.to_string();
        let opens_with = |title: &&str| text.lines().next().is_some_and(|line| line.trim_start_matches("# ") == *title);
        heading.extend(
            about.title.as_deref().filter(|title| !opens_with(title)).map(|title| format!(" {}", quote(title))),
        );
        heading += &format!(" status: {} via: {}", page.status, reader.via());
        heading.extend(about.author.iter().map(|author| format!(" author: {}", quote(author))));
        heading.extend(about.date.iter().map(|date| format!(" date: {}", quote(date))));
        let mut typed = json!({
            "url": page.url, "status": page.status, "title": about.title, "author": about.author, "date": about.date,
            "via": reader.via(), "rendered": page.rendered, "needs_browser": page.needs_browser(), "challenge": page.challenge(),
        });
        if let Some(wait) = webrain_net::retry::retry_after(&page.headers) {
            typed["retry_after"] = (wait.as_secs_f64().ceil() as u64).into();
        }
        let reply = reader.with_notes(Reply::content(text).with_heading(heading).with_typed(typed)?);
        let reply = notes.into_iter().fold(reply, Reply::with_note);
        Ok(match failure {
            Some(failure) => reply.failed(failure),
            None => reply,
        })
    }

    async fn read(&self, call: &Call, reader: &Reader<'_>, notes: &mut Vec<String>) -> Result<(About, String)> {
        match &reader.page.body {
            Body::Html(document) => block_in_place(|| {
                let content = if self.whole { document.whole_content() } else { document.main_content() };
                let text = content.write(self.format);
                if content.is_whole() && !self.whole && !text.is_empty() {
                    notes.push("no main content stood out, so this is the whole page".to_owned());
                }
                Ok((document.about(), text))
            }),
            Body::Text(text) => Ok((About::default(), text.clone())),
            Body::Pdf(bytes) => {
                let format = if self.format == Format::Markdown {
                    webrain_pdf::Format::Markdown
                } else {
                    webrain_pdf::Format::Plain
                };
                let pdf = read_pdf(call, reader.page.url.as_str(), bytes, format).await?;
                Ok((About { title: pdf.info.title, author: pdf.info.author, date: None }, pdf.content))
            }
            Body::Binary(_) => reader.document().map(|_| Default::default()),
        }
    }
}
