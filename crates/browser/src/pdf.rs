//! Printing a page to PDF, and reading one that a tab shows.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use webrain_cdp::Session;

use crate::{Ability, Error, Result, Tab, text};

/// A long page with many pictures takes the browser a while.
const PRINT_LIMIT: Duration = Duration::from_secs(300);
/// The PDF comes in pieces of this many bytes, since one message may be only so large.
const PIECE: usize = 1 << 20;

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
        let asked = async { self.ask(&*self.top_world().await?, "showsPdf", json!([])).await };
        asked.await.unwrap_or(false)
    }

    /// The PDF that it shows, as the browser received it. `None` if it shows none, or if the bytes were not kept.
    pub async fn shown_pdf(&self) -> Option<Arc<[u8]>> {
        if let Some(bytes) = self.page.state().viewer.shown.clone() {
            return Some(bytes);
        }
        let is_top = |request: &&crate::Request| request.kind == "document" && request.frame == self.page.target;
        let request = self.page.state().network.requests.iter().rfind(is_top)?.clone();
        let body = self.response_body(&request).await.ok()?;
        // What the browser has decoded as text is the same bytes only if they are ASCII.
        let is_exact = body.is_ascii() || str::from_utf8(&body).is_err();
        (is_exact && body.trim_ascii_start().starts_with(b"%PDF-")).then(|| body.into())
    }

    /// Prints the page into `file`, and gives the number of bytes. Passwords are dots, as in a screenshot.
    pub async fn print(&self, print: Print, file: &mut (impl Write + Send)) -> Result<u64> {
        self.require(Ability::Printing)?;
        self.view().await?;
        let mut params = json!({
            "transferMode": "ReturnAsStream",
            "printBackground": true,
            "landscape": print.landscape,
            "preferCSSPageSize": print.paper.is_none() && !print.landscape,
        });
        if let Some((width, height)) = print.paper {
            (params["paperWidth"], params["paperHeight"]) = (width.into(), height.into());
        }
        let printing =
            self.patiently(async { self.page.session.call("Page.printToPDF", params).within(PRINT_LIMIT).await });
        let (stream, mut written) = (self.while_marked(None, printing).await?["stream"].take(), 0);
        let copy = drain(&self.page.session, &stream, |piece| {
            written += piece.len() as u64;
            file.write_all(piece)
                .map_err(|error| Error::Invalid(format!("the PDF cannot be written: {error}; free some space")))
        });
        self.patiently(copy).await?;
        Ok(written)
    }
}

/// Hands each piece of one of the browser's streams to `take`, and closes the stream.
pub(crate) async fn drain(session: &Session, stream: &Value, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let read = async {
        loop {
            let piece = session.call("IO.read", json!({ "handle": stream, "size": PIECE })).await?;
            take(&match text(&piece["data"]) {
                data if piece["base64Encoded"] == true => {
                    STANDARD.decode(data).map_err(|error| Error::Protocol(error.to_string()))?
                }
                data => data.into_bytes(),
            })?;
            if piece["eof"] != false {
                return Ok(());
            }
        }
    };
    let read = read.await;
    session.send("IO.close", json!({ "handle": stream }));
    read
}
