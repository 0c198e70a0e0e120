//! Mends what a client sends. JavaScript writes half of a UTF-16 pair as an escape that our JSON parser rejects, and a
//! request that cannot be parsed has no id to answer, so its client would wait for ever.

use std::io;

use tokio::io::AsyncRead;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, FramedRead};
use tokio_util::io::StreamReader;

/// The largest message. One that is longer is refused further on.
pub(super) const MOST_BYTES: usize = 16 << 20;

/// The same lines, with U+FFFD for each such half.
pub(super) fn mended(input: impl AsyncRead) -> impl AsyncRead {
    StreamReader::new(FramedRead::new(input, Lines::default()))
}

#[derive(Default)]
struct Lines {
    searched: usize,
}

impl Decoder for Lines {
    type Item = BytesMut;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        let end = buffer[self.searched..].iter().position(|byte| *byte == b'\n').map(|at| self.searched + at + 1);
        let line = end.or((buffer.len() > MOST_BYTES).then_some(buffer.len())).map(|end| self.take(buffer, end));
        if line.is_none() {
            self.searched = buffer.len();
        }
        Ok(line)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        Ok((!buffer.is_empty()).then(|| self.take(buffer, buffer.len())))
    }
}

impl Lines {
    fn take(&mut self, buffer: &mut BytesMut, end: usize) -> BytesMut {
        self.searched = 0;
        let mut line = buffer.split_to(end);
        webrain_cdp::mend_surrogates(&mut line);
        line
    }
}
