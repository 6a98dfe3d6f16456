//! A server for each test, and users of it.

mod proxy;
mod raw;
mod samples;
mod socket;

use std::{fmt::Debug, net::SocketAddr, ops::Deref, time::Duration};

use jiff::Timestamp;
pub use proxy::{Fault, Proxy};
pub use raw::{Raw, Reply};
pub use samples::{blocked_seed, long_replay, replay, seed, vectors};
use twenty48_client::{Client, Error, Page};
use twenty48_protocol::{BoardName, Code, Entry, Game, Period, Player, PlayerWithToken, Problem, Scope, Uuid};
use twenty48_server::{Admin, Clock, Config, Server, testing::ScratchDatabase};

/// Noon on a Wednesday.
pub const START: &str = "2027-01-06T12:00:00Z";
pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3600);

pub fn start_time() -> Timestamp {
    START.parse().unwrap()
}

/// A server whose clock stands still, and a visitor with no token. Nothing retries, so no fault can hide.
pub struct App {
    pub anyone: Client,
    pub raw: Raw,
    pub clock: Clock,
    server: Server,
    pub database: ScratchDatabase,
}

impl App {
    /// Without rate limits.
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        Self::launch(ScratchDatabase::new().await, Clock::manual(start_time()), configure).await
    }

    async fn launch(database: ScratchDatabase, clock: Clock, configure: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::new(SocketAddr::from(([127, 0, 0, 1], 0)), database.database());
        config.rate_limits = false;
        config.metrics_listen = Some(config.listen);
        config.clock = clock.clone();
        configure(&mut config);
        let server = Server::start(config).await.unwrap();
        let anyone = Client::new(&server.address().to_string()).unwrap().without_retries();
        Self { anyone, raw: Raw::new(server.address()), clock, server, database }
    }

    /// Shuts down, and starts again on the same database and another port.
    pub async fn restart(self) -> Self {
        self.restart_after(Duration::ZERO).await
    }

    pub async fn restart_with(self, configure: impl FnOnce(&mut Config)) -> Self {
        self.server.shutdown().await;
        Self::launch(self.database, self.clock, configure).await
    }

    /// Like `restart`, with no server running while this much time passes.
    pub async fn restart_after(self, down: Duration) -> Self {
        self.server.shutdown().await;
        self.clock.advance(down);
        Self::launch(self.database, self.clock, |_| {}).await
    }

    /// It goes by the server's clock.
    pub async fn admin(&self) -> Admin {
        Admin::open_at(&self.database.database(), self.clock.clone()).await.unwrap()
    }

    /// The value of a metric that has no labels.
    pub async fn metric(&self, name: &str) -> u64 {
        let text = Raw::new(self.server.metrics_address().unwrap()).get("/metrics").await.text();
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("twenty48_{name} ")));
        value.unwrap().parse().unwrap()
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address()
    }

    pub async fn player(&self, name: &str) -> User {
        self.user(self.anyone.create_player(Some(name)).await.unwrap())
    }

    pub async fn bot(&self, name: &str) -> User {
        self.user(self.anyone.create_bot(Some(name)).await.unwrap())
    }

    /// Another device of the same player.
    pub async fn paired(&self, owner: &User, scope: Scope) -> User {
        self.user(self.anyone.claim(&owner.create_pairing(scope).await.unwrap().code).await.unwrap())
    }

    pub fn user(&self, PlayerWithToken { player, token }: PlayerWithToken) -> User {
        User { id: player.id, client: self.anyone.with_token(&token), raw: self.raw.token(&token), player, token }
    }

    /// A whole leaderboard, page by page.
    pub async fn entries(&self, board: BoardName, period: Period) -> Vec<Entry> {
        let (mut entries, mut page) = (Vec::new(), Page::first(100));
        loop {
            let reply = self.anyone.leaderboard(board, period, page).await.unwrap();
            entries.extend(reply.entries);
            let Some(next) = reply.next else {
                assert_eq!(entries.len() as u64, reply.total);
                return entries;
            };
            page = Page::at(&next, 100);
        }
    }

    /// The names on a leaderboard, best first.
    pub async fn names(&self, board: BoardName, period: Period) -> Vec<String> {
        self.entries(board, period).await.into_iter().map(|entry| entry.player.name).collect()
    }
}

/// A player with a token: a typed [`Client`], and `raw` for what that cannot send.
pub struct User {
    pub id: Uuid,
    pub player: Player,
    pub token: String,
    pub raw: Raw,
    client: Client,
}

impl Deref for User {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl User {
    /// Makes the first legal move.
    pub async fn step(&self, game: &Game) -> Game {
        self.play(game, game.legal_moves[0]).await.unwrap().game
    }

    /// Plays up to `turn`, and on until there is a score, or to the end.
    pub async fn play_until(&self, game: &Game, turn: u32) -> Game {
        let mut socket = self.game_socket(game.id).await.unwrap();
        while let Some(&direction) = socket.game().legal_moves.first()
            && (socket.game().turn < turn || socket.game().score == 0)
        {
            socket.play(direction).await.unwrap();
        }
        socket.game().clone()
    }

    /// A ranked game, resigned as soon as it has a score.
    pub async fn short_game(&self) -> Game {
        let game = self.play_until(&self.new_game().await.unwrap(), 0).await;
        self.resign(game.id).await.unwrap()
    }

    /// Uploads `replay(number, turns)`.
    pub async fn uploaded(&self, number: u64, turns: u32) -> Game {
        self.upload(&replay(number, turns)).await.unwrap().game
    }
}

#[track_caller]
pub fn refused<T: Debug>(result: Result<T, Error>, code: Code) -> Problem {
    let error = result.expect_err("a refusal");
    assert_eq!(error.code(), Some(code), "{error}");
    error.problem().unwrap().clone()
}

/// Fails a test that would hang, and is long enough for a machine under load.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(30 * SECOND, future).await.expect("an answer within 30 seconds")
}

/// Waits for what the server does a moment after its reply.
pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    soon(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}
