//! Where a crawl's lines go, and what its reply says of how it ended.

use serde::Serialize;
use serde_json::json;
use url::Url;
use webrain_crawl::library::{Files, Folder};
use webrain_crawl::{Change, Counts, Crawl, EmptyAddresses, Line, Record, Sink, Stop, Summary};

use crate::reply::Status;
use crate::rows::{Earlier, Rows};
use crate::{Call, Context, Error, Reply, Result, chunks};

const PAGE_COLUMNS: &[&str] =
    &["url", "status", "depth", "title", "content", "rendered", "challenge", "error", "hash", "fetched_at", "change"];
#[rustfmt::skip]
const PASSAGE_COLUMNS: &[&str] = &[
    "url", "anchor", "headings", "status", "depth", "title", "content", "rendered", "challenge", "error", "hash",
    "fetched_at", "change",
];
/// How many pages a refresh names in its summary.
const MAX_NAMED_CHANGES: usize = 20;

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<ChangedPage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Files>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
}

#[derive(Serialize)]
struct ChangedPage {
    url: String,
    change: Change,
}

enum Destination {
    /// A row for each page.
    Pages(Rows),
    /// A row for each passage of at most so many characters.
    Passages(Rows, usize),
    Folder(Box<Folder>),
}

/// Takes a crawl's lines, and makes its reply.
pub struct CrawlOutput {
    destination: Destination,
    call: Call,
    max_pages: u64,
    is_refresh: bool,
    /// The error in the first line, which is empty if it had none.
    first_error: Option<String>,
    changes: Vec<ChangedPage>,
    files: Option<Files>,
}

impl Sink for CrawlOutput {
    fn write(&mut self, lines: &[Line]) -> Result<(), String> {
        self.take(lines).map_err(|error| error.to_string())
    }

    fn progress(&mut self, counts: &Counts) {
        let message = format!("pages, {} failed, {} queued", counts.failed + counts.challenged, counts.queued);
        // A total of 0 would mark the message as one that asks something of the user.
        let total = (counts.pages + counts.queued).min(self.max_pages).max(1);
        self.call.progress(counts.pages, Some(total), message);
    }

    fn end(&mut self, empty: &EmptyAddresses) -> Result<(), String> {
        if let Destination::Folder(folder) = &mut self.destination {
            let written = folder.write(empty);
            self.files =
                Some(written.map_err(|error| format!("cannot write in {}: {error}", folder.root().display()))?);
        }
        Ok(())
    }
}

impl CrawlOutput {
    /// Checks the call's `output` for `crawl`, which starts at `url`. `chunks` is the size of a passage.
    pub fn new(call: &Call, crawl: &Crawl, url: &Url, max_pages: u64, chunks: Option<usize>) -> Result<Self> {
        let (last_output, is_refresh) = (crawl.last_output(), crawl.is_refresh());
        let earlier = if is_refresh { Earlier::Outdated(last_output) } else { Earlier::Same(last_output) };
        let rows = |columns| Rows::new(call, "spider", columns, Some(earlier)).map(Rows::printed);
        let destination = match (call.output()?.filter(|_| call.wants_folder()), chunks) {
            (None, None) => Destination::Pages(rows(PAGE_COLUMNS)?),
            (None, Some(max_chars)) => Destination::Passages(rows(PASSAGE_COLUMNS)?, max_chars),
            (Some(output), None) => {
                let doing = format!("cannot write in {}", output.path.display());
                Destination::Folder(Box::new(Folder::new(output.path, url, output.overwrite).during(doing)?))
            }
            (Some(_), Some(_)) => {
                return Err(Error::usage("chunks are lines, and a folder takes whole pages").next("name a .jsonl file"));
            }
        };
        let (first_error, changes, files) = Default::default();
        Ok(Self { destination, call: call.clone(), max_pages, is_refresh, first_error, changes, files })
    }

    /// The file that the lines go to, or an empty string.
    pub fn path(&self) -> String {
        match &self.destination {
            Destination::Pages(rows) | Destination::Passages(rows, _) => rows.path(),
            Destination::Folder(_) => String::new(),
        }
    }

    fn take(&mut self, lines: &[Line]) -> Result<()> {
        if let (None, Some(first)) = (&self.first_error, lines.first()) {
            self.first_error = Some(first.read()?.0.error.unwrap_or_default());
        }
        if self.is_refresh {
            lines.iter().try_for_each(|line| self.name_change(line))?;
        }
        match &mut self.destination {
            Destination::Pages(rows) => rows.extend(&lines.iter().map(|line| &line.json).collect::<Vec<_>>()),
            Destination::Passages(rows, max_chars) => lines.iter().try_for_each(|line| {
                let (mut record, outline) = line.read()?;
                let passages = chunks::split(&record.content.take().unwrap_or_default(), &outline, *max_chars);
                rows.push_all(chunks::rows(json!(record), passages))
            }),
            Destination::Folder(folder) => lines.iter().try_for_each(|line| {
                let (mut record, outline) = line.read()?;
                let texts = record.title.iter_mut().chain(&mut record.content).chain([&mut record.url]);
                texts.for_each(|text| webrain_redact::global().in_place(text));
                folder.add(&record, &outline).during("cannot keep the pages in the temporary folder")
            }),
        }
    }

    fn name_change(&mut self, line: &Line) -> Result<()> {
        if self.changes.len() < MAX_NAMED_CHANGES
            && let (Record { url, change: Some(change), .. }, _) = line.read()?
            && change != Change::Same
        {
            self.changes.push(ChangedPage { url, change });
        }
        Ok(())
    }

    /// A crawl that read nothing, or did not reach an end that was asked for, has failed.
    pub fn finish(self, mut summary: Summary, is_resumable: bool) -> Result<Reply> {
        let Counts { pages: lines, failed, challenged, queued, .. } = summary.counts;
        let error = match summary.stopped {
            Stop::Failed | Stop::SignedOut => summary.error.take(),
            Stop::Cancelled => Some("the crawl was cancelled".to_owned()),
            Stop::HostUnavailable if summary.error.is_some() => summary.error.take(),
            _ if lines > failed + challenged => None,
            _ => Some(match (self.first_error, summary.skipped.iter().find(|(reason, _)| *reason != "redirected")) {
                (Some(error), _) => format!("no page could be read: {error}"),
                (None, Some((reason, skipped))) => {
                    format!("no page was crawled: {} was skipped for {reason}", skipped.example)
                }
                (None, None) => "no page was found to crawl".to_owned(),
            }),
        };
        let next = match (summary.stopped, is_resumable) {
            (Stop::SignedOut, true) => Some("sign in again, and run the same again to go on from here"),
            (Stop::SignedOut, false) => Some("sign in again; a crawldir makes a crawl resumable"),
            (Stop::Cancelled | Stop::Failed | Stop::HostUnavailable, true) => {
                Some("run the same again to go on from here")
            }
            (Stop::Cancelled | Stop::Failed, false) if lines > 0 => Some("give a crawldir to make a crawl resumable"),
            (Stop::MaxPages, _) if queued > 0 => Some("raise max_pages for more"),
            (Stop::MaxDepth, _) => Some("raise max_depth for more"),
            _ if lines > 0 && summary.resumed == lines => {
                Some("every page is from an earlier run; set refresh to bring them up to date")
            }
            _ if lines == 1 && summary.skipped.contains_key("outside_path") => {
                Some("a signed-in crawl stays under the first page's path; give allow for more")
            }
            _ => None,
        };
        summary.error = error.clone();
        let status = match error {
            None => Status::Whole,
            Some(cause) if lines > failed + challenged => Status::Partial(Error::new(cause)),
            Some(cause) => Status::Failed(Error::new(cause)),
        };
        let report = Report { summary, changes: self.changes, files: self.files, next };
        match self.destination {
            Destination::Pages(rows) | Destination::Passages(rows, _) => rows.finish(report, status),
            Destination::Folder(folder) => {
                let mut report = json!(report);
                report["output"] = json!(folder.root());
                Ok(Reply::own_data(report)?.already_paged().with_status(status))
            }
        }
    }
}
