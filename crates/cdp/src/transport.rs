//! The two ways that messages travel: NUL-terminated on a pipe, or one a frame on a WebSocket.

use futures_util::{Sink, SinkExt, Stream, StreamExt, future, sink, stream};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::Error;

/// Full-page screenshots and the HTML of large pages are far beyond the WebSocket library's 16 MiB default.
const MAX_MESSAGE_BYTES: usize = 512 << 20;

pub(crate) fn pipe(
    read: impl AsyncRead + Send + Unpin,
    write: impl AsyncWrite + Send + Unpin,
) -> (impl Stream<Item = Vec<u8>> + Send, impl Sink<String> + Send) {
    let incoming = stream::unfold(BufReader::with_capacity(64 << 10, read), |mut reader| async move {
        let mut message = Vec::new();
        (&mut reader).take(MAX_MESSAGE_BYTES as u64).read_until(0, &mut message).await.ok()?;
        (message.pop() == Some(0)).then_some((message, reader))
    });
    let outgoing = sink::unfold(write, |mut write, mut message: String| async move {
        message.push('\0');
        write.write_all(message.as_bytes()).await?;
        write.flush().await.map(|()| write)
    });
    (incoming, outgoing)
}

pub(crate) async fn websocket(
    url: String,
) -> Result<(impl Stream<Item = Vec<u8>> + Send, impl Sink<String> + Send), Error> {
    let limit = Some(MAX_MESSAGE_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let connected = tokio_tungstenite::connect_async_with_config(url, Some(config), true).await;
    let (outgoing, incoming) = connected.map_err(|error| Error::Connect(error.to_string()))?.0.split();
    let incoming = incoming
        .take_while(|frame| future::ready(frame.is_ok()))
        .filter_map(|frame| future::ready(frame.ok().filter(Message::is_text).map(|text| text.into_data().into())));
    let framed = |text| future::ok::<_, tokio_tungstenite::tungstenite::Error>(Message::text(text));
    Ok((incoming, outgoing.with(framed)))
}
