//! A socket that does as little as it can: no retries, and only the keys that a player needs.
//!
//! The client's own socket would hide failures, and take processor time from a server on the same machine.

use std::{net::IpAddr, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::{net::TcpStream, time};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, Utf8Bytes, client::IntoClientRequest, protocol::WebSocketConfig},
};
use twenty48_client::{Client, protocol::Uuid};
use twenty48_core::{Board, Direction};

use crate::error::Error;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Wire {
    socket: WebSocketStream<TcpStream>,
    game: Position,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Position {
    board: Board,
    turn: u32,
    score: u32,
}

#[derive(Deserialize)]
struct Reply {
    game: Option<Position>,
    detail: Option<String>,
    status: Option<u16>,
    best: Option<Direction>,
}

fn failed(cause: impl ToString) -> Error {
    Error::Socket(cause.to_string())
}

impl Wire {
    /// Returns once the server has sent the game.
    pub async fn open(server: &Client, game: Uuid, token: Option<&str>) -> Result<Self, Error> {
        Self::open_from(server, game, token, None).await
    }

    /// The same, in the name of an `address`. The server believes that only if it trusts this machine as a proxy.
    pub async fn open_from(
        server: &Client,
        game: Uuid,
        token: Option<&str>,
        address: Option<IpAddr>,
    ) -> Result<Self, Error> {
        let mut wire = Self::connect(server, &format!("games/{game}/socket"), token, address).await?;
        time::timeout(PATIENCE, wire.read_game()).await.map_err(failed)?.map(|_| wire)
    }

    /// The socket of the overall leaderboard, which has no game and can only [`receive`](Self::receive).
    pub async fn leaderboard(server: &Client, address: IpAddr) -> Result<Self, Error> {
        Self::connect(server, "leaderboard/socket?board=overall&period=all&limit=20", None, Some(address)).await
    }

    /// A contest's socket, which has no game and can only [`receive`](Self::receive).
    pub async fn standings(server: &Client, contest: Uuid) -> Result<Self, Error> {
        Self::connect(server, &format!("contests/{contest}/socket"), None, None).await
    }

    async fn connect(server: &Client, path: &str, token: Option<&str>, address: Option<IpAddr>) -> Result<Self, Error> {
        let base = server.server().strip_prefix("http://").ok_or(Error::NotPlainHttp)?;
        let mut request = format!("ws://{base}/api/v1/{path}").into_client_request().map_err(failed)?;
        if let Some(token) = token {
            request.headers_mut().insert("authorization", format!("Bearer {token}").parse().map_err(failed)?);
        }
        if let Some(address) = address {
            request.headers_mut().insert("x-forwarded-for", address.to_string().parse().map_err(failed)?);
        }
        let open = async {
            let (host, port) = (request.uri().host().unwrap_or_default(), request.uri().port_u16().unwrap_or(80));
            let stream = TcpStream::connect(format!("{host}:{port}")).await.map_err(failed)?;
            stream.set_nodelay(true).map_err(failed)?;
            let config = WebSocketConfig::default().read_buffer_size(2048).write_buffer_size(0);
            let (socket, _) =
                tokio_tungstenite::client_async_with_config(request, stream, Some(config)).await.map_err(failed)?;
            Ok(Self { socket, game: Position::default() })
        };
        time::timeout(PATIENCE, open).await.map_err(failed)?
    }

    pub fn board(&self) -> Board {
        self.game.board
    }

    pub fn turn(&self) -> u32 {
        self.game.turn
    }

    pub fn score(&self) -> u32 {
        self.game.score
    }

    /// Returns the length of the reply. Nothing else may be changing the game.
    pub async fn play(&mut self, direction: Direction) -> Result<usize, Error> {
        let request = format!(r#"{{"type":"move","direction":"{}","turn":{}}}"#, direction.name(), self.game.turn);
        self.socket.send(Message::text(request)).await.map_err(failed)?;
        time::timeout(PATIENCE, self.read_game()).await.map_err(failed)?
    }

    /// The best move by the default hint, unless the game is over.
    pub async fn hint(&mut self) -> Result<Option<Direction>, Error> {
        self.socket.send(Message::text(r#"{"type":"hint"}"#)).await.map_err(failed)?;
        Ok(time::timeout(PATIENCE, self.read_reply()).await.map_err(failed)??.1)
    }

    /// Waits for a message, keeps the game in it, and returns its length.
    pub async fn read_game(&mut self) -> Result<usize, Error> {
        Ok(self.read_reply().await?.0)
    }

    /// Returns the best move too, if the message is a hint.
    async fn read_reply(&mut self) -> Result<(usize, Option<Direction>), Error> {
        let text = self.receive().await?;
        match serde_json::from_str(&text).map_err(failed)? {
            Reply { game: Some(game), detail: None, best, .. } => {
                self.game = game;
                Ok((text.len(), best))
            }
            Reply { status, detail, .. } => {
                Err(Error::Refused { status: status.unwrap_or_default(), detail: detail.unwrap_or_default() })
            }
        }
    }

    /// Waits for a message, and returns it without parsing it.
    pub async fn receive(&mut self) -> Result<Utf8Bytes, Error> {
        loop {
            match self.socket.next().await.ok_or_else(|| failed("it has ended"))?.map_err(failed)? {
                Message::Text(text) => return Ok(text),
                Message::Close(Some(frame)) => return Err(failed(format_args!("closed with code {}", frame.code))),
                _ => {}
            }
        }
    }
}
