//! A WebSocket as it is on the wire.

use std::fmt::Display;

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Error, Message, client::IntoClientRequest},
};
use twenty48_protocol::Uuid;

use super::{Raw, Reply, soon};

#[derive(Debug)]
pub struct Socket(pub WebSocketStream<TcpStream>);

impl Raw {
    /// A socket, or the HTTP reply that refused it.
    pub async fn socket(&self, path: &str) -> Result<Socket, Reply> {
        let mut request = format!("ws://{}/api/v1/{path}", self.address).into_client_request().unwrap();
        for (name, value) in &self.headers {
            request.headers_mut().append(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(self.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        match soon(tokio_tungstenite::client_async(request, stream)).await {
            Ok((socket, _)) => Ok(Socket(socket)),
            Err(Error::Http(response)) => {
                let (head, body) = response.into_parts();
                Err(Reply { status: head.status.as_u16(), headers: head.headers, body: body.unwrap_or_default() })
            }
            Err(error) => panic!("{error}"),
        }
    }

    /// A game's socket, with its first message read.
    pub async fn game_socket(&self, game: Uuid) -> Socket {
        let mut socket = self.socket(&format!("games/{game}/socket")).await.unwrap();
        assert_eq!(socket.receive().await["type"], "game");
        socket
    }
}

impl Socket {
    pub async fn send(&mut self, text: impl Display) {
        self.0.send(Message::text(text.to_string())).await.unwrap();
    }

    /// The next frame that is no ping or pong.
    async fn frame(&mut self) -> Message {
        loop {
            match soon(self.0.next()).await.expect("an open socket").unwrap() {
                Message::Ping(_) | Message::Pong(_) => {}
                frame => return frame,
            }
        }
    }

    pub async fn receive(&mut self) -> Value {
        match self.frame().await {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            frame => panic!("expected text, not {frame:?}"),
        }
    }

    /// The very next message must be the reply.
    pub async fn ask(&mut self, text: impl Display) -> Value {
        self.send(text).await;
        let reply = self.receive().await;
        assert!(reply.get("id").is_some(), "an update, not a reply: {reply}");
        reply
    }

    pub async fn refusal(&mut self, text: impl Display, status: u16, code: &str) -> Value {
        let reply = self.ask(text).await;
        assert!(reply["type"] == "error" && reply["status"] == status && reply["code"] == code, "{reply}");
        assert!(reply["title"].is_string() && reply["detail"].is_string(), "{reply}");
        reply
    }

    pub async fn close_code_after_updates(&mut self) -> u16 {
        loop {
            if let Message::Close(close) = self.frame().await {
                return close.unwrap().code.into();
            }
        }
    }

    /// The very next frame must close the socket.
    pub async fn close_code(&mut self) -> u16 {
        match self.frame().await {
            Message::Close(Some(close)) => close.code.into(),
            frame => panic!("expected a close, not {frame:?}"),
        }
    }
}
