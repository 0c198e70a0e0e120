//! Reading one of the browser's `IO` streams.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use webrain_cdp::Session;

use crate::{Error, Result, text};

/// A CDP message has a size limit, so a stream is read in chunks.
const CHUNK_BYTES: usize = 1 << 20;

/// Passes each chunk of the stream to `write`, and closes the stream.
pub(crate) async fn read_stream(
    session: &Session,
    stream: &Value,
    write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let result = read_chunks(session, stream, write).await;
    session.send("IO.close", json!({ "handle": stream }));
    result
}

async fn read_chunks(session: &Session, stream: &Value, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    loop {
        let chunk = session.call("IO.read", json!({ "handle": stream, "size": CHUNK_BYTES })).await?;
        let data = text(&chunk["data"]);
        if chunk["base64Encoded"] == true {
            write(&STANDARD.decode(data).map_err(|error| Error::Protocol(error.to_string()))?)?;
        } else {
            write(data.as_bytes())?;
        }
        if chunk["eof"] != false {
            return Ok(());
        }
    }
}
