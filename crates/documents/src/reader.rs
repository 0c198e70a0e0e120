//! The parent's side: starts the parsing child, collects its pages, and starts another after a page that stopped it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{Instant, timeout, timeout_at};

use crate::protocol::{Event, Input, OUT_OF_MEMORY, Request, Task, TextOptions};
use crate::{CHILD_ARGUMENT, Converted, Error, Format, Info, Limits, PageText, Pages, Picture};

/// After the child has crashed or passed a limit this often, the rest of the file is left unread.
const MAX_CRASHES: usize = 3;

/// How long a child may take to exit once it is told to.
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

/// Where a document is.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// In a file, which only the child reads.
    File(&'a Path),
    /// In memory.
    Bytes(&'a [u8]),
}

/// A page that could not be read, or not wholly.
#[derive(Debug, Clone, Serialize)]
pub struct FailedPage {
    /// The page's number.
    pub page: u32,
    /// The cause.
    pub error: String,
}

/// What was read, and what was not.
#[derive(Debug)]
pub struct Reading<T> {
    /// The document's size and title.
    pub info: Info,
    /// The results, in page order.
    pub items: Vec<T>,
    /// Pages that failed.
    pub failed: Vec<FailedPage>,
    /// Pages that were asked for and not reached.
    pub unread: Pages,
}

/// One document and what to read of it. Dropping a running read ends the child.
#[derive(Debug, Clone)]
pub struct Reader<'a> {
    /// The file.
    pub source: Source<'a>,
    /// The password, if it is encrypted.
    pub password: Option<String>,
    /// The pages to read.
    pub pages: Pages,
    /// When to stop and return the pages read so far.
    pub deadline: Option<Instant>,
    /// Stop after the page that brings the results to this many.
    pub enough: Option<usize>,
    /// The languages of scans, as Tesseract names them: `deu+eng`. English unless set.
    pub languages: Option<String>,
    /// Leave out the addresses of links, which Markdown lists after each page.
    pub no_links: bool,
    /// What it may cost.
    pub limits: Limits,
    /// The program that calls [`crate::serve`]; the current one unless set.
    pub program: Option<PathBuf>,
}

impl<'a> Reader<'a> {
    /// Reads every page, within the default limits.
    pub fn new(source: Source<'a>) -> Self {
        Self {
            source,
            password: None,
            pages: Pages::default(),
            deadline: None,
            enough: None,
            languages: None,
            no_links: false,
            limits: Limits::default(),
            program: None,
        }
    }

    /// The text of each page, in reading order.
    pub async fn text(&self, format: Format) -> Result<Reading<PageText>, Error> {
        self.read(Task::Text(TextOptions {
            format,
            with_tables: false,
            no_links: self.no_links,
            languages: self.languages.clone(),
        }))
        .await
    }

    /// The same as plain text, with what [`Reading::tables_as_html`] needs.
    pub async fn tables(&self) -> Result<Reading<PageText>, Error> {
        self.read(Task::Text(TextOptions {
            format: Format::Plain,
            with_tables: true,
            no_links: true,
            languages: self.languages.clone(),
        }))
        .await
    }

    /// A Word, Excel, PowerPoint, OpenDocument, RTF or EPUB file as a web page. It is read whole, or not at all.
    pub async fn convert(&self) -> Result<Converted, Error> {
        let mut reading = Self { deadline: None, ..self.clone() }.read(Task::Convert).await?;
        reading
            .items
            .pop()
            .ok_or_else(|| Error::Stopped(reading.failed.pop().map(|failed| failed.error).unwrap_or_default()))
    }

    /// Writes each page into `folder` as a PNG, or as square tiles of `tile_size` pixels.
    pub async fn render(&self, dpi: u32, tile_size: Option<u32>, folder: &Path) -> Result<Reading<Picture>, Error> {
        self.read(Task::Render { dpi, tile_size, folder: folder.to_owned() }).await
    }

    /// Writes the images that the pages show into `folder`, each once.
    pub async fn images(&self, folder: &Path) -> Result<Reading<Picture>, Error> {
        self.read(Task::Images { folder: folder.to_owned() }).await
    }

    async fn read<T: DeserializeOwned>(&self, task: Task) -> Result<Reading<T>, Error> {
        let mut works_ahead = matches!(task, Task::Text(_));
        let (mut parser, info, mut waiting) = self.open(&task, self.pages.clone(), works_ahead).await?;
        let mut items = Vec::new();
        let mut failed = Vec::new();
        let mut crashes = 0;
        while let Some(&page) = waiting.front() {
            let next = parser.next::<T>();
            let event = match self.deadline {
                Some(deadline) if Instant::now() >= deadline => break,
                Some(deadline) => match timeout_at(deadline, next).await {
                    Ok(event) => event,
                    Err(_) => break,
                },
                None => next.await,
            };
            match event {
                Ok(Event::Recognising) => {}
                Ok(Event::Item(item)) => items.push(item),
                Ok(Event::Done { warning }) => {
                    waiting.pop_front();
                    if let Some(error) = warning {
                        failed.push(FailedPage { page, error });
                    }
                    if self.enough.is_some_and(|enough| items.len() >= enough) {
                        break;
                    }
                }
                Ok(Event::Failed(error)) => return Err(error),
                Ok(Event::Opened { .. }) => return Err(Error::Stopped("the parser answered out of turn".into())),
                Err(error) => {
                    // A later page may have ended the child, so this one gets another try, alone.
                    let is_in_doubt = works_ahead && waiting.len() > 1 && parser.has_exited();
                    if !is_in_doubt {
                        waiting.pop_front();
                        failed.push(FailedPage { page, error });
                        crashes += 1;
                    }
                    works_ahead = false;
                    if crashes == MAX_CRASHES || waiting.is_empty() {
                        break;
                    }
                    parser.close().await;
                    (parser, _, waiting) = self.open(&task, waiting.into_iter().collect(), false).await?;
                }
            }
        }
        parser.close().await;
        Ok(Reading { info, items, failed, unread: waiting.into_iter().collect() })
    }

    async fn open(&self, task: &Task, pages: Pages, works_ahead: bool) -> Result<(Parser, Info, VecDeque<u32>), Error> {
        let (input, bytes) = match self.source {
            Source::File(path) => (Input::File(path.to_owned()), &[][..]),
            Source::Bytes(bytes) if bytes.len() as u64 > self.limits.file => {
                return Err(Error::TooLarge(self.limits.file >> 20));
            }
            Source::Bytes(bytes) => (Input::Bytes(bytes.len()), bytes),
        };
        let request = Request {
            input,
            password: self.password.clone(),
            pages,
            task: task.clone(),
            limits: self.limits,
            works_ahead,
        };
        let started = Parser::start(self.program.as_deref(), &request, bytes).await;
        let mut parser = started.map_err(|error| Error::Io(format!("the PDF parser could not be started: {error}")))?;
        match parser.next::<()>().await.map_err(Error::Stopped)? {
            Event::Opened { info, pages } => Ok((parser, info, pages.into())),
            Event::Failed(error) => Err(error),
            Event::Recognising | Event::Item(()) | Event::Done { .. } => {
                Err(Error::Stopped("the parser answered out of turn".into()))
            }
        }
    }
}

struct Parser {
    child: Child,
    events: Lines<BufReader<ChildStdout>>,
    limits: Limits,
    /// The time that the next event may take.
    time: Duration,
    /// Held open: when it closes the child ends Tesseract and exits, so neither outlives a parent that was killed.
    stdin: ChildStdin,
}

impl Parser {
    async fn start(program: Option<&Path>, request: &Request, bytes: &[u8]) -> std::io::Result<Self> {
        let program = match program {
            Some(program) => program.to_owned(),
            // Unlike the executable's path, this link still works after an upgrade has replaced the file.
            None if cfg!(target_os = "linux") => PathBuf::from("/proc/self/exe"),
            None => std::env::current_exe()?,
        };
        let mut command = Command::new(program);
        command.arg(CHILD_ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let mut line = serde_json::to_vec(request)?;
        line.push(b'\n');
        stdin.write_all(&line).await?;
        stdin.write_all(bytes).await?;
        stdin.flush().await?;
        Ok(Self {
            child,
            events: BufReader::new(stdout).lines(),
            limits: request.limits,
            time: request.limits.page_time,
            stdin,
        })
    }

    fn has_exited(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(Some(_)))
    }

    async fn close(mut self) {
        drop((self.stdin, self.events));
        if timeout(TIME_TO_EXIT, self.child.wait()).await.is_err() {
            let _ = self.child.kill().await;
        }
    }

    /// The next event, or why there will be none.
    async fn next<T: DeserializeOwned>(&mut self) -> Result<Event<T>, String> {
        let Ok(line) = timeout(self.time, self.events.next_line()).await else {
            return Err(format!("it took longer than the limit of {:?}", self.time));
        };
        if let Some(event) = line.ok().flatten().and_then(|line| serde_json::from_str(&line).ok()) {
            self.time = if matches!(event, Event::Recognising) { self.limits.scan_time } else { self.limits.page_time };
            return Ok(event);
        }
        match timeout(self.limits.page_time, self.child.wait()).await {
            Ok(Ok(status)) if status.code() == Some(OUT_OF_MEMORY) => {
                Err(format!("it needs more than the limit of {} MB of memory", self.limits.memory >> 20))
            }
            _ => Err("it crashed the parser".to_owned()),
        }
    }
}
