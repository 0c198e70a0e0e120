//! A response body as a stream of decompressed chunks.
//!
//! Decompression is done here and not by reqwest, which would drop `Content-Length` before we see it. Without that
//! header, a body that was cut short cannot be told from one that the server ended by closing the connection.

use std::error::Error as _;
use std::io;
use std::iter::successors;
use std::pin::Pin;

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZstdDecoder};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, future, stream};
use reqwest::Version;
use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap, TRANSFER_ENCODING};
use tokio::io::AsyncBufReadExt;
use tokio_util::io::{ReaderStream, StreamReader};

/// The compressions that [`open`] undoes. `deflate` is left out, since servers mean two formats by it.
pub(crate) const ACCEPT_ENCODING: &str = "gzip, br, zstd";
const CHUNK_BYTES: usize = 32 << 10;

/// A transport error is a [`reqwest::Error`] inside the I/O error.
pub(crate) type Body = Pin<Box<dyn Stream<Item = io::Result<Bytes>> + Send + Sync>>;

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Brotli,
    Zstd,
}

/// The body of `response`. If it is compressed, `headers` lose those that describe the compressed form.
pub(crate) fn open(response: reqwest::Response, headers: &mut HeaderMap) -> Body {
    let ends_at_close = response.version() <= Version::HTTP_11
        && !headers.contains_key(CONTENT_LENGTH)
        && !headers.contains_key(TRANSFER_ENCODING);
    // Many servers end such a body without TLS's `close_notify`, and browsers accept it.
    let is_end = move |error: &reqwest::Error| ends_at_close && is_unexpected_eof(error);
    let chunks = response.bytes_stream().take_while(move |chunk| future::ready(!chunk.as_ref().is_err_and(is_end)));
    let raw: Body = Box::pin(chunks.map_err(io::Error::other).fuse());

    let compression = match headers.get(CONTENT_ENCODING).map(|value| value.as_bytes()) {
        Some(b"gzip") => Compression::Gzip,
        Some(b"br") => Compression::Brotli,
        Some(b"zstd") => Compression::Zstd,
        _ => return raw,
    };
    headers.remove(CONTENT_ENCODING);
    headers.remove(CONTENT_LENGTH);
    Box::pin(stream::once(decompress(raw, compression)).try_flatten())
}

async fn decompress(raw: Body, compression: Compression) -> io::Result<Body> {
    let mut reader = StreamReader::new(raw);
    // The answer to a HEAD request names a compression and has no body.
    if reader.fill_buf().await?.is_empty() {
        return Ok(Box::pin(stream::empty()));
    }
    Ok(match compression {
        Compression::Gzip => {
            let mut decoder = GzipDecoder::new(reader);
            decoder.multiple_members(true);
            Box::pin(ReaderStream::with_capacity(decoder, CHUNK_BYTES))
        }
        Compression::Brotli => Box::pin(ReaderStream::with_capacity(BrotliDecoder::new(reader), CHUNK_BYTES)),
        Compression::Zstd => {
            let mut decoder = ZstdDecoder::new(reader);
            decoder.multiple_members(true);
            Box::pin(ReaderStream::with_capacity(decoder, CHUNK_BYTES))
        }
    })
}

fn is_unexpected_eof(error: &reqwest::Error) -> bool {
    successors(error.source(), |&cause| cause.source())
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::UnexpectedEof)
}
