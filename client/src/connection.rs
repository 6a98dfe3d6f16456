//! A WebSocket that opens when it is used, and again after it breaks.

use futures_util::{SinkExt, StreamExt};
use reqwest::{Method, StatusCode, Upgraded, header};
use tokio::time::timeout;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message as Frame,
        handshake::{client::generate_key, derive_accept_key},
        protocol::{Role, WebSocketConfig},
    },
};
use twenty48_protocol::{SocketMessage, SocketRequest};
use url::Url;

use crate::{
    Client,
    retry::{Failure, Outlook},
};

type Stream = WebSocketStream<Upgraded>;

#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) client: Client,
    url: Url,
    stream: Option<Stream>,
}

impl Connection {
    pub(crate) fn new(client: &Client, url: Url) -> Self {
        Self { client: client.clone(), url, stream: None }
    }

    pub(crate) async fn send(&mut self, request: &SocketRequest) -> Result<(), Failure> {
        let text = serde_json::to_string(request).expect("requests have string keys");
        self.send_frame(Frame::text(text)).await
    }

    /// The next message. After a silence it sends a ping, and the socket counts as broken if that gets no answer.
    pub(crate) async fn receive(&mut self) -> Result<SocketMessage, Failure> {
        let (limit, mut pinged) = (self.client.timeout, false);
        loop {
            match timeout(limit, self.stream().await?.next()).await {
                Ok(Some(Ok(Frame::Text(text)))) => {
                    let unreadable = |error| self.client.unexpected(format_args!("unreadable message ({error})"));
                    return serde_json::from_str(&text).map_err(unreadable);
                }
                Ok(None | Some(Ok(Frame::Close(_)))) => return Err(self.broken("the socket was closed")),
                Ok(Some(Ok(_))) => pinged = false,
                Ok(Some(Err(error))) => return Err(self.broken(&error.to_string())),
                Err(_) if pinged => return Err(self.broken("timed out")),
                Err(_) => {
                    self.send_frame(Frame::Ping(Default::default())).await?;
                    pinged = true;
                }
            }
        }
    }

    /// Drops the stream, so that the next use opens another.
    pub(crate) fn broken(&mut self, cause: &str) -> Failure {
        self.stream = None;
        self.client.no_answer(cause, Outlook::MaybeDone)
    }

    pub(crate) async fn close(self) {
        if let Some(mut stream) = self.stream {
            // The socket is dropped even if the close frame cannot be sent.
            let _ = timeout(self.client.timeout, stream.close(None)).await;
        }
    }

    async fn send_frame(&mut self, frame: Frame) -> Result<(), Failure> {
        self.stream().await?.send(frame).await.map_err(|error| self.broken(&error.to_string()))
    }

    async fn stream(&mut self) -> Result<&mut Stream, Failure> {
        let stream = match self.stream.take() {
            Some(stream) => stream,
            None => {
                let opened = timeout(self.client.timeout, open(&self.client, &self.url)).await;
                opened.unwrap_or_else(|_| Err(self.client.no_answer("timed out", Outlook::NotDone)))?
            }
        };
        Ok(self.stream.insert(stream))
    }
}

/// Upgrades through the HTTP client, so that sockets share its TLS and proxy settings.
async fn open(client: &Client, url: &Url) -> Result<Stream, Failure> {
    let key = generate_key();
    let request = client
        .request(Method::GET, url)
        .header(header::CONNECTION, "upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, &key);
    let response = request.send().await.map_err(|error| client.transport_failure(&error))?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(client.refusal(response).await);
    }
    let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
    if accept.is_none_or(|accept| *accept != derive_accept_key(key.as_bytes())) {
        return Err(client.unexpected("a wrong WebSocket handshake"));
    }
    let upgraded = response.upgrade().await.map_err(|error| client.transport_failure(&error))?;
    // The default buffer of 128 KiB is zeroed on every read, and most messages are under 1 KiB.
    let config = WebSocketConfig::default().read_buffer_size(2048).max_message_size(Some(1 << 20));
    Ok(WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(config)).await)
}
