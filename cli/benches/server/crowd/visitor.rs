//! One visitor's HTTP connection. It does as little as it can, since it shares the server's cores.

use std::{io, net::IpAddr, time::Duration};

use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use twenty48_client::{
    Client,
    protocol::{Direction, Seed, Uuid},
};
use twenty48_load::Wire;

pub struct Visitor {
    server: Client,
    /// It goes in `X-Forwarded-For`. The connection itself is on loopback.
    pub address: IpAddr,
    pub token: Option<String>,
    stream: Option<TcpStream>,
    received: Vec<u8>,
}

pub struct Reply<'a> {
    pub status: u16,
    pub retry_after: Duration,
    body: &'a [u8],
}

impl Reply<'_> {
    /// The body of a reply that must be a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, String::from_utf8_lossy(self.body));
        serde_json::from_slice(self.body).unwrap()
    }

    #[track_caller]
    pub fn text_at(&self, pointer: &str) -> String {
        self.json().pointer(pointer).and_then(Value::as_str).unwrap().into()
    }
}

impl Visitor {
    pub fn new(server: Client, address: IpAddr) -> Self {
        Self { server, address, token: None, stream: None, received: Vec::new() }
    }

    pub async fn get(&mut self, path: &str) -> Reply<'_> {
        self.call("GET", path, "").await
    }

    pub async fn post(&mut self, path: &str, body: &str) -> Reply<'_> {
        self.call("POST", path, body).await
    }

    pub async fn call(&mut self, method: &str, path: &str, body: &str) -> Reply<'_> {
        let host = self.server.server().trim_start_matches("http://");
        let token = self.token.as_ref().map(|token| format!("authorization: Bearer {token}\r\n")).unwrap_or_default();
        let request = format!(
            "{method} /api/v1/{path} HTTP/1.1\r\nhost: {host}\r\nx-forwarded-for: {}\r\n{token}\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            self.address,
            body.len()
        );
        if self.stream.is_none() {
            self.stream = Some(TcpStream::connect(host).await.unwrap());
        }
        exchange(self.stream.as_mut().unwrap(), &request, &mut self.received).await.unwrap()
    }

    /// The next request opens a new connection, so the server's limit on idle ones does not matter.
    pub fn hang_up(&mut self) {
        self.stream = None;
    }

    pub async fn sign_up(mut self) -> Self {
        self.token = Some(self.post("players", "{}").await.text_at("/token"));
        self
    }

    pub async fn new_game(&mut self) -> Wire {
        let game = self.post("games", "{}").await.text_at("/id");
        self.hang_up();
        self.open(game.parse().unwrap()).await
    }

    /// Starts a practice game, and makes these moves.
    pub async fn practise(&mut self, seed: Seed, moves: &[Direction]) -> Uuid {
        let game = self.post("games", &format!(r#"{{"seed":"{seed}"}}"#)).await.text_at("/id").parse().unwrap();
        let mut wire = self.open(game).await;
        for &direction in moves {
            wire.play(direction).await.unwrap();
        }
        game
    }

    pub async fn open(&self, game: Uuid) -> Wire {
        Wire::open_from(&self.server, game, self.token.as_deref(), Some(self.address)).await.unwrap()
    }

    pub async fn follow_leaderboard(&self) -> Option<Wire> {
        Wire::leaderboard(&self.server, self.address).await.ok()
    }
}

/// Every reply of the API that is asked for here states its length.
async fn exchange<'a>(stream: &mut TcpStream, request: &str, received: &'a mut Vec<u8>) -> io::Result<Reply<'a>> {
    stream.write_all(request.as_bytes()).await?;
    received.clear();
    loop {
        received.reserve(8 << 10);
        if stream.read_buf(received).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut headers = [httparse::EMPTY_HEADER; 24];
        let mut head = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(start) = head.parse(received).map_err(io::Error::other)? else { continue };
        let number = |name: &str| {
            let header = head.headers.iter().find(|header| header.name == name)?;
            str::from_utf8(header.value).ok()?.parse::<u64>().ok()
        };
        let (status, retry_after) = (head.code.unwrap(), Duration::from_secs(number("retry-after").unwrap_or(0)));
        if received.len() as u64 >= start as u64 + number("content-length").unwrap() {
            return Ok(Reply { status, retry_after, body: &received[start..] });
        }
    }
}
