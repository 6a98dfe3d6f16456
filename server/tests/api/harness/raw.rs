//! HTTP as it is on the wire, for input that the typed client cannot send and details that it hides.

use std::{fmt::Display, net::SocketAddr};

use hyper::{HeaderMap, header::HeaderName};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::soon;

/// Sends each request on a connection of its own. A path with no slash in front is under `/api/v1`.
#[derive(Clone)]
pub struct Raw {
    pub(super) address: SocketAddr,
    pub(super) headers: Vec<(&'static str, String)>,
}

impl Raw {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, headers: Vec::new() }
    }

    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut raw = self.clone();
        raw.headers.push((name, value.into()));
        raw
    }

    pub fn token(&self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, b"").await
    }

    pub async fn post(&self, path: &str, body: impl Display) -> Reply {
        self.send("POST", path, body.to_string().as_bytes()).await
    }

    pub async fn send(&self, method: &str, path: &str, body: &[u8]) -> Reply {
        let head = self.head(method, path, &format!("content-length: {}", body.len()));
        Reply::read(&mut self.write(&[head.as_bytes(), body].concat()).await).await
    }

    /// The head of a request whose body is as `framing` says.
    pub fn head(&self, method: &str, path: &str, framing: &str) -> String {
        let prefix = if path.starts_with('/') { "" } else { "/api/v1/" };
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let host = self.address;
        format!("{method} {prefix}{path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n{headers}{framing}\r\n\r\n")
    }

    pub async fn write(&self, bytes: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).await.unwrap();
        // A server that refuses a request need not read all of it.
        let _ = stream.write_all(bytes).await;
        stream
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub(super) headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub async fn read(stream: &mut TcpStream) -> Self {
        let mut bytes = Vec::new();
        // Likewise the reply may end in a reset.
        let _ = soon(stream.read_to_end(&mut bytes)).await;
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut head = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(head_bytes) = head.parse(&bytes).unwrap() else { panic!("no reply") };
        let headers: HeaderMap = (head.headers.iter())
            .map(|header| (header.name.parse::<HeaderName>().unwrap(), header.value.try_into().unwrap()))
            .collect();
        let body = &bytes[head_bytes..];
        let body = if headers.contains_key("transfer-encoding") { unchunk(body) } else { body.to_vec() };
        Self { status: head.code.unwrap(), headers, body }
    }

    /// Empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        let media_type = if status < 400 { "application/json" } else { "application/problem+json" };
        assert_eq!(self.header("content-type"), media_type, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Checks all that every error must have, and gives the problem.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> Value {
        let problem = self.json(status);
        assert_eq!((&problem["status"], &problem["code"]), (&status.into(), &code.into()), "{problem}");
        for key in ["title", "detail"] {
            assert!(problem[key].as_str().is_some_and(|text| !text.is_empty()), "{problem}");
        }
        if matches!(status, 429 | 503) {
            assert!(self.header("retry-after").parse::<u32>().unwrap() >= 1);
        }
        problem
    }

    /// An `invalid_request` whose detail has these words.
    #[track_caller]
    pub fn invalid(&self, words: &[&str]) {
        let problem = self.refused(422, "invalid_request");
        assert!(words.iter().all(|word| problem["detail"].as_str().unwrap().contains(word)), "{words:?}: {problem}");
    }
}

fn unchunk(mut rest: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    while let Ok(httparse::Status::Complete((start, size @ 1..))) = httparse::parse_chunk_size(rest) {
        let end = start + size as usize;
        body.extend(&rest[start..end]);
        rest = &rest[end + 2..];
    }
    body
}
