//! The `read` and `extract` groups.

mod browser;
mod extract;
mod read;
#[cfg(target_os = "linux")]
mod tls;

use crate::support::{Home, Server};

/// A server that fails if it tries to start a browser.
async fn without_browser() -> Server {
    Home::new().env("WEBRAIN_CHROME", "no-browser-here").mcp("").await
}

/// A table of the numbered `rows`.
fn table(rows: std::ops::Range<usize>) -> String {
    format!(
        "<table><tr><th>Part<th>Price{}</table>",
        rows.map(|n| format!("<tr><td>Rope {n}<td>-{n}.50")).collect::<String>()
    )
}
