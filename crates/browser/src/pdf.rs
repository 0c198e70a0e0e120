//! Printing a page to PDF, and noticing that a tab shows one.

use std::io::Write;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::future::join_all;
use serde_json::json;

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
            self.unless_stopped(async { self.page.session.call("Page.printToPDF", params).within(PRINT_LIMIT).await });
        let worlds = self.worlds();
        let masked = join_all(worlds.iter().map(|world| self.ask::<()>(world, "mark", json!([[]])))).await;
        let printed =
            match masked.into_iter().find_map(|masked| masked.err().filter(|error| !matches!(error, Error::Navigated)))
            {
                Some(unmasked) => Err(unmasked),
                None => printing.await,
            };
        join_all(worlds.iter().map(|world| self.ask::<()>(world, "unmark", json!([])))).await;
        let handle = printed?["stream"].take();
        let copy = async {
            let mut written = 0;
            loop {
                let piece = self.command("IO.read", json!({ "handle": handle, "size": PIECE })).await?;
                let bytes = match text(&piece["data"]) {
                    data if piece["base64Encoded"] == true => {
                        STANDARD.decode(data).map_err(|error| Error::Protocol(error.to_string()))?
                    }
                    data => data.into_bytes(),
                };
                file.write_all(&bytes)
                    .map_err(|error| Error::Invalid(format!("the PDF cannot be written: {error}; free some space")))?;
                written += bytes.len() as u64;
                if piece["eof"] != false {
                    return Ok(written);
                }
            }
        };
        let written = copy.await;
        self.page.session.send("IO.close", json!({ "handle": handle }));
        written
    }
}
