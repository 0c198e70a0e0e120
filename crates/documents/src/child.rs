//! The child's side: opens the document, does the work page by page, and ends itself at the memory limit.

use std::io::{self, BufRead, Read, Write};
use std::process::{self, ExitCode};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use serde::Serialize;

use crate::protocol::{Event, Input, OUT_OF_MEMORY, Request, Task, TextOptions};
use crate::text::scan::{self, Scanner};
use crate::text::{self, text_string};
use crate::{Error, Info, images, is_pdf, office, render, tesseract};

/// The first argument that tells our executable to call [`serve`] and nothing else.
pub const CHILD_ARGUMENT: &str = "--pdf-parser";

/// Memory is sampled because only Linux enforces an address-space limit, and allocators reserve far more than they use.
const MEMORY_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Room for deeply nested forms and objects, the same on every platform.
const STACK_BYTES: usize = 32 << 20;

/// The most pages that are recorded, or recognised, at once.
const MAX_THREADS: usize = 4;
/// Each thread loads the fonts for itself, which costs more than it gains on fewer pages.
const MIN_PAGES_FOR_THREADS: usize = 12;
/// How many recorded pages of one thread may wait for their turn.
const PAGES_AHEAD: usize = 4;

/// How far from the end of a whole file its `%%EOF` may be.
const TRAILER_WINDOW: usize = 4096;

/// Serves one request of a [`crate::Reader`] on standard input and output.
pub fn serve() -> ExitCode {
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        if let Err(error) = handle_request() {
            send(&Event::<()>::Failed(error));
        }
    });
    let has_ended_well = worker.is_ok_and(|worker| worker.join().is_ok());
    tesseract::stop_all();
    if has_ended_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn handle_request() -> Result<(), Error> {
    let (request, bytes) = receive()?;
    start_watchdogs(request.limits.memory);
    if matches!(request.task, Task::Convert) {
        let converted = office::convert(bytes)?;
        send(&Event::<()>::Opened { info: Info::default(), pages: vec![1] });
        send(&Event::Item(converted));
        send(&Event::<()>::Done { warning: None });
        return Ok(());
    }
    let (pdf, info) = open(bytes, request.password.as_deref())?;
    let numbers = request.pages.resolve(info.page_count)?;
    send(&Event::<()>::Opened { info, pages: numbers.clone() });
    let pages = numbers.into_iter().map(|number| (number, &pdf.pages()[number as usize - 1]));
    let pixels = request.limits.pixels;
    match request.task {
        Task::Text(options) => read_text(&pages.collect::<Vec<_>>(), options, request.works_ahead),
        Task::Convert => unreachable!("that is no task for a PDF"),
        Task::Render { dpi, tile_size, folder } => {
            let renderer = render::Renderer::new(dpi, tile_size, pixels, &folder);
            for_each_page(pages, |number, page| renderer.page(number, page))
        }
        Task::Images { folder } => {
            let mut extractor = images::Extractor::new(pixels, &folder);
            for_each_page(pages, |number, page| extractor.page(number, page))
        }
    }
}

/// Lays the pages out in order. If it `works_ahead`, other threads record the next ones and Tesseract starts on them.
fn read_text<'a>(pages: &[(u32, &'a Page<'a>)], options: TextOptions, works_ahead: bool) -> Result<(), Error> {
    let cores = if works_ahead { thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) } else { 1 };
    let recorders = if cores > 1 && pages.len() >= MIN_PAGES_FOR_THREADS { cores } else { 0 };
    thread::scope(|scope| {
        let mut recorded = Vec::new();
        for first in 0..recorders {
            let (sender, receiver) = mpsc::sync_channel(PAGES_AHEAD);
            let record = move || {
                let mut cache = text::Cache::default();
                pages
                    .iter()
                    .skip(first)
                    .step_by(recorders)
                    .try_for_each(|(_, page)| sender.send(text::record(page, &mut cache)).ok())
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, record).unwrap_or_else(|_| exit(1));
            recorded.push(receiver);
        }
        let mut cache = text::Cache::default();
        let (mut extractor, mut scanner) = (text::Extractor::new(options.no_links), Scanner::new(options.languages));
        let mut recorded = recorded.iter().cycle();
        let mut upcoming = pages.iter();
        for_each_page(pages.iter().copied(), |number, page| {
            upcoming.next();
            let mut drawing = match recorded.next() {
                Some(receiver) => receiver.recv().unwrap_or_else(|_| exit(1)),
                None => text::record(page, &mut cache),
            };
            let mut scan = Ok(None);
            if scan::is_wanted(&drawing) {
                send(&Event::<()>::Recognising);
                let next = upcoming
                    .clone()
                    .take(cores - 1)
                    .map(|(number, page)| (*number, *page, text::record(page, &mut cache)));
                scan = scanner.read(number, page, &mut drawing, next);
            }
            let (mut text, warning) = extractor.read(number, page, drawing, options.format);
            text.scan = scan.clone().unwrap_or_default();
            if !options.with_tables {
                text.tables.clear();
            }
            Ok((vec![text], scan.err().or(warning)))
        })
    })
}

/// A page's results and, if some are missing, why.
pub(crate) type PageOutcome<T> = Result<(Vec<T>, Option<String>), Error>;

fn for_each_page<'a, T: Serialize>(
    pages: impl Iterator<Item = (u32, &'a Page<'a>)>,
    mut work: impl FnMut(u32, &'a Page<'a>) -> PageOutcome<T>,
) -> Result<(), Error> {
    for (number, page) in pages {
        let (items, mut warning) = work(number, page)?;
        let is_content_missing = page.raw().get_ref("Contents").is_some() && page.page_stream().is_none();
        if warning.is_none() && is_content_missing {
            warning = Some("its content is missing or damaged".into());
        }
        send_all(items.into_iter().map(Event::Item).chain([Event::Done { warning }]));
    }
    Ok(())
}

fn receive() -> Result<(Request, Vec<u8>), Error> {
    let broken = |error: io::Error| Error::Io(format!("the PDF parser got no request: {error}"));
    let mut stdin = io::stdin().lock();
    let mut line = String::new();
    stdin.read_line(&mut line).map_err(broken)?;
    let request: Request = serde_json::from_str(&line).map_err(|error| broken(error.into()))?;
    let bytes = match &request.input {
        Input::Bytes(length) => {
            let mut bytes = vec![0; *length];
            stdin.read_exact(&mut bytes).map_err(broken)?;
            bytes
        }
        Input::File(path) => {
            let unreadable = |error: io::Error| Error::Io(format!("{} cannot be read: {error}", path.display()));
            let metadata = std::fs::metadata(path).map_err(unreadable)?;
            if !metadata.is_file() {
                return Err(Error::NotPdf("a folder or a device".into()));
            }
            if metadata.len() > request.limits.file {
                return Err(Error::TooLarge(request.limits.file >> 20));
            }
            std::fs::read(path).map_err(unreadable)?
        }
    };
    Ok((request, bytes))
}

/// Ends this process when it passes `memory` bytes, or when the parent is gone.
fn start_watchdogs(memory: u64) {
    thread::spawn(move || {
        while memory_stats::memory_stats().is_none_or(|used| used.physical_mem as u64 <= memory) {
            thread::sleep(MEMORY_POLL_INTERVAL);
        }
        exit(OUT_OF_MEMORY);
    });
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        exit(1);
    });
}

fn exit(code: i32) -> ! {
    tesseract::stop_all();
    process::exit(code)
}

pub(crate) fn open(bytes: Vec<u8>, password: Option<&str>) -> Result<(Pdf, Info), Error> {
    if !is_pdf(&bytes) {
        let kind = match bytes.trim_ascii_start() {
            [] => "empty",
            [b'<', ..] => "a web page or other markup",
            [b'P', b'K', ..] => "a ZIP archive or an office document",
            _ => "some other kind of file",
        };
        return Err(Error::NotPdf(kind.into()));
    }
    let truncated = !bytes.windows(5).rev().take(TRAILER_WINDOW).any(|window| window == b"%%EOF");
    let no_pages = if truncated { Error::Truncated } else { Error::Damaged };
    let pdf = Pdf::new_with_password(bytes, password.unwrap_or_default()).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) if password.is_some() => Error::WrongPassword,
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Error::NeedsPassword,
        LoadPdfError::Decryption(other) => Error::Encryption(other.to_string()),
        LoadPdfError::Invalid => no_pages.clone(),
    })?;
    if pdf.pages().is_empty() {
        return Err(no_pages);
    }
    let declared = |value: &Option<Box<[u8]>>| value.as_deref().map(text_string).filter(|text| !text.trim().is_empty());
    let (title, author) = (declared(&pdf.metadata().title), declared(&pdf.metadata().author));
    let info = Info { page_count: pdf.pages().len() as u32, title, author, truncated };
    Ok((pdf, info))
}

fn send<T: Serialize>(event: &Event<T>) {
    send_all([event]);
}

/// In one write, since each wakes the parent.
fn send_all(events: impl IntoIterator<Item = impl Serialize>) {
    let mut lines = Vec::new();
    for event in events {
        serde_json::to_writer(&mut lines, &event).unwrap_or_else(|_| exit(1));
        lines.push(b'\n');
    }
    io::stdout().write_all(&lines).unwrap_or_else(|_| exit(1));
}
