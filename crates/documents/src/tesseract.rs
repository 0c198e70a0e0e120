//! Runs Tesseract on pictures of pages.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::GrayImage;

/// The program that recognises the words of scans. It is looked for on the PATH.
pub const TESSERACT: &str = "tesseract";

/// The next step where Tesseract is missing.
pub const HOW_TO_GET_TESSERACT: &str =
    "install Tesseract: apt install tesseract-ocr, brew install tesseract or winget install tesseract-ocr.tesseract";

/// Every run that has not been waited for, so that this process can end them when it ends.
static RUNNING: Mutex<Vec<Child>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Child>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn stop_all() {
    let mut running = running();
    for child in running.iter_mut() {
        let _ = child.kill();
        let _ = child.wait();
    }
    // The process is about to exit, and no other run may start before it has.
    std::mem::forget(running);
}

/// Tesseract at work on one picture.
pub(crate) struct Run {
    id: u32,
    input: Option<ChildStdin>,
    output: ChildStdout,
}

impl Run {
    /// Starts Tesseract, which loads its models while the picture is being drawn.
    pub fn start(languages: Option<&str>, dpi: u32, finds_orientation: bool) -> io::Result<Self> {
        let mut command = Command::new(TESSERACT);
        command.args([
            "stdin",
            "stdout",
            "--dpi",
            &dpi.to_string(),
            "--psm",
            if finds_orientation { "1" } else { "3" },
        ]);
        if let Some(languages) = languages {
            command.args(["-l", languages]);
        }
        // Its threads cost more than they gain, and several pages are read at once instead.
        command.args(["-c", "tessedit_create_hocr=1"]).env("OMP_THREAD_LIMIT", "1");
        let mut running = running();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let run =
            Self { id: child.id(), input: child.stdin.take(), output: child.stdout.take().expect("it was piped") };
        running.push(child);
        Ok(run)
    }

    /// Hands over the picture. If Tesseract has already failed, [`Run::finish`] says so.
    pub fn send(&mut self, picture: &GrayImage) {
        if let Some(mut input) = self.input.take() {
            let header = format!("P5\n{} {}\n255\n", picture.width(), picture.height());
            let _ = input.write_all(header.as_bytes()).and_then(|()| input.write_all(picture));
        }
    }

    /// What it recognised, as hOCR.
    pub fn finish(mut self) -> io::Result<String> {
        let mut hocr = Vec::new();
        self.output.read_to_end(&mut hocr)?;
        let child = running().extract_if(.., |child| child.id() == self.id).next();
        let status = child.expect("every run is listed until now").wait()?;
        if !status.success() {
            return Err(io::Error::other(status.to_string()));
        }
        Ok(String::from_utf8_lossy(&hocr).into_owned())
    }
}
