//! Printing a page to PDF, and reading one that a tab shows.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use crate::page::stream::read_stream;
use crate::script;
use crate::{Capability, Error, Result, Tab};

/// A long page with many pictures takes the browser a while.
const PRINT_TIMEOUT: Duration = Duration::from_secs(300);

/// How to print.
#[derive(Clone, Copy, Debug)]
pub struct Print {
    /// The paper's width and height, in inches. Without it, the page's own size or else letter.
    pub paper: Option<(f64, f64)>,
    /// Turn the paper on its side.
    pub landscape: bool,
}

impl Tab {
    /// Whether it shows the browser's PDF viewer, or a PDF's bytes that were sent as text.
    pub async fn shows_pdf(&self) -> bool {
        let asked = async { self.call_script(&*self.top_world().await?, script::shows_pdf()).await };
        asked.await.unwrap_or(false)
    }

    /// The PDF that it shows, as the browser received it. `None` if it shows none, or if the bytes were not kept.
    pub async fn shown_pdf(&self) -> Option<Arc<[u8]>> {
        if let Some(bytes) = self.page.state().pdf.clone() {
            return Some(bytes);
        }
        let is_top = |request: &&crate::Request| request.kind == "document" && request.frame == self.page.target;
        let request = self.page.state().network.requests.iter().rfind(is_top)?.clone();
        let body = self.response_body(&request).await.ok()?;
        // What the browser has decoded as text is the same bytes only if they are ASCII.
        let is_exact = body.is_ascii() || str::from_utf8(&body).is_err();
        if is_exact && body.trim_ascii_start().starts_with(b"%PDF-") { Some(body.into()) } else { None }
    }

    /// Prints the page into `file`, and gives the number of bytes. Passwords are dots, as in a screenshot.
    pub async fn print(&self, print: Print, file: &mut (impl Write + Send)) -> Result<u64> {
        self.require(Capability::Printing)?;
        self.view().await?;
        let mut params = json!({
            "transferMode": "ReturnAsStream",
            "printBackground": true,
            "landscape": print.landscape,
            "preferCSSPageSize": print.paper.is_none() && !print.landscape,
        });
        if let Some((width, height)) = print.paper {
            params["paperWidth"] = width.into();
            params["paperHeight"] = height.into();
        }
        let printing = self.page.unless_interrupted(async {
            self.page.session.call("Page.printToPDF", params).timeout(PRINT_TIMEOUT).await
        });
        let stream = self.while_marked(None, printing).await?["stream"].take();
        let mut written = 0;
        let copy = read_stream(&self.page.session, &stream, |chunk| {
            written += chunk.len() as u64;
            file.write_all(chunk)
                .map_err(|error| Error::Invalid(format!("the PDF cannot be written: {error}; free some space")))
        });
        self.page.unless_interrupted(copy).await?;
        Ok(written)
    }
}
