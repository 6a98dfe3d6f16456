//! Connections that are kept open between requests.

use std::time::Duration;

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::sleep,
};

use crate::harness::{App, soon};

const HEAD_TIME: Duration = Duration::from_millis(200);
const HEALTH: &str = "GET /healthz HTTP/1.1\r\nhost: test\r\n\r\n";

struct Kept(BufReader<TcpStream>);

impl Kept {
    async fn open(app: &App) -> Self {
        Self(BufReader::new(app.raw.write(b"").await))
    }

    async fn used(app: &App) -> Self {
        let mut kept = Self::open(app).await;
        assert_eq!(kept.ask(HEALTH).await, 200);
        kept
    }

    async fn send(&mut self, text: &str) {
        self.0.write_all(text.as_bytes()).await.unwrap();
    }

    /// Reads one whole reply, and gives its status.
    async fn reply(&mut self) -> u16 {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(soon(self.0.read_line(&mut head)).await.unwrap(), 0, "the connection is closed");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        soon(self.0.read_exact(&mut vec![0; length.parse().unwrap()])).await.unwrap();
        head[9..12].parse().unwrap()
    }

    async fn ask(&mut self, request: &str) -> u16 {
        self.send(request).await;
        self.reply().await
    }

    async fn is_closed(&mut self) -> bool {
        !matches!(soon(self.0.read(&mut [0])).await, Ok(1))
    }
}

fn post(path: &str, body: &str) -> String {
    format!("POST /api/v1/{path} HTTP/1.1\r\nhost: test\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

#[tokio::test]
async fn a_connection_outlasts_the_two_minutes_for_which_caddy_keeps_it() {
    let app = App::with(|config| {
        assert!(config.idle_timeout > Duration::from_secs(120) + config.request_timeout);
        config.request_timeout = HEAD_TIME;
        config.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()];
    })
    .await;
    let (mut spare, mut used, mut refused) = (Kept::open(&app).await, Kept::used(&app).await, Kept::open(&app).await);
    assert_eq!(refused.ask(&(post("nowhere", "{}") + "\r\n")).await, 404);
    sleep(3 * HEAD_TIME).await;
    for kept in [&mut spare, &mut used, &mut refused] {
        assert_eq!(kept.ask(&post("players", "{}")).await, 201);
    }
}

#[tokio::test]
async fn a_connection_is_closed_when_its_idle_time_is_up() {
    let app = App::with(|config| (config.idle_timeout, config.request_timeout) = (HEAD_TIME, Duration::from_secs(600)));
    assert!(Kept::used(&app.await).await.is_closed().await);
}

#[tokio::test]
async fn a_later_head_that_has_begun_has_only_a_heads_time() {
    let app = App::with(|config| config.request_timeout = HEAD_TIME).await;
    let (mut later, mut pipelined) = (Kept::used(&app).await, Kept::open(&app).await);
    later.send("GET /hea").await;
    assert_eq!(pipelined.ask(&format!("{HEALTH}GET /hea")).await, 200);
    assert!(later.is_closed().await && pipelined.is_closed().await);
}

#[tokio::test]
async fn pipelined_requests_are_answered_wherever_they_are_cut() {
    let app = App::start().await;
    let (mut kept, second) = (Kept::open(&app).await, post("nowhere", "\r\n{}"));
    for cut in 0..second.len() {
        assert_eq!(kept.ask(&format!("{HEALTH}{}", &second[..cut])).await, 200);
        assert_eq!(kept.ask(&second[cut..]).await, 404);
    }
}

/// The reply is ready before the request's body has come, and is more than the kernel takes at once.
#[tokio::test]
async fn a_reply_that_is_read_late_arrives_whole() {
    let app = App::start().await;
    let mut kept = Kept::open(&app).await;
    for _ in 0..12 {
        kept.send("GET /api/v1/openapi.json HTTP/1.1\r\nhost: test\r\ncontent-length: 1\r\n\r\n").await;
        sleep(Duration::from_millis(20)).await;
        kept.send("x").await;
        sleep(Duration::from_millis(20)).await;
    }
    for _ in 0..12 {
        assert_eq!(kept.reply().await, 200);
    }
}

#[tokio::test]
async fn at_the_bound_the_longest_idle_connection_goes() {
    let app = App::with(|config| config.max_idle_connections = 2).await;
    let (mut first, mut second) = (Kept::used(&app).await, Kept::used(&app).await);
    assert_eq!(first.ask(HEALTH).await, 200);
    let mut third = Kept::used(&app).await;
    assert!(second.is_closed().await);
    assert_eq!((first.ask(HEALTH).await, third.ask(HEALTH).await), (200, 200));
}
