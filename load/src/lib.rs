//! Drives a server with real games, and times them. This crate is internal to twenty48.
//!
//! Each socket is a bot that sends its next move as soon as it has the last reply, and starts a new game when one
//! ends. It chooses with the heuristic at depth 1, so a game lasts about 900 moves.

mod error;
mod report;
mod wire;

use std::{
    future,
    pin::pin,
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::{task::JoinSet, time};
use twenty48_ai::{Heuristic, Settings, search};
use twenty48_client::{
    Client, Page,
    protocol::{BoardName, Code, Period, Uuid},
};
use twenty48_core::{Board, Direction};

pub use self::{
    error::Error,
    report::{Latencies, Report},
    wire::Wire,
};

/// How long to wait after a refusal or a lost connection.
const PAUSE: Duration = Duration::from_millis(100);

/// The traffic to send, and for how long.
#[derive(Clone, Debug)]
pub struct Load {
    /// Games in play at once, each with a player and a socket of its own.
    pub sockets: usize,
    /// Sockets that watch those games, spread evenly over them. Each follows its player from game to game.
    pub watchers: usize,
    /// Callers that ask for one deep analysis after another.
    pub hints: usize,
    /// Callers that read one page of the leaderboard after another.
    pub readers: usize,
    pub duration: Duration,
    /// How long each player waits between moves.
    pub think: Duration,
}

impl Load {
    pub fn new(sockets: usize, duration: Duration) -> Self {
        Self { sockets, watchers: 0, hints: 0, readers: 0, duration, think: Duration::ZERO }
    }

    /// Signs bots up and opens their games, and only then starts the clock. The bots stay on the server, and go into
    /// `bots` even if the run fails.
    pub async fn run(&self, server: &Client, bots: &mut Vec<Client>) -> Result<Report, Error> {
        self.run_until(future::pending(), server, bots).await
    }

    /// Like [`Load::run`], but it fails early if `stop` completes.
    pub async fn run_until(
        &self,
        stop: impl Future<Output = ()>,
        server: &Client,
        bots: &mut Vec<Client>,
    ) -> Result<Report, Error> {
        let (server, mut stop) = (server.without_retries(), pin!(stop));
        let mut players = Vec::new();
        for _ in 0..self.sockets {
            // A sign-up that was cut short would leave a bot whose token nobody has.
            if stop.as_mut().now_or_never().is_some() {
                return Err(Error::Stopped);
            }
            players.push(Player::sign_up(&server, bots).await.map_err(|error| match error {
                Error::Client(error) if error.code() == Some(Code::RateLimited) => Error::RateLimited,
                error => error,
            })?);
        }
        tokio::select! {
            report = self.measure(&server, players) => report,
            () = stop => Err(Error::Stopped),
        }
    }

    /// Boxed, because an `async fn` is compiled in the crate that polls it, and the command line is not optimised.
    #[inline(never)]
    fn measure<'a>(&'a self, server: &'a Client, players: Vec<Player>) -> BoxFuture<'a, Result<Report, Error>> {
        Box::pin(self.run_tasks(server, players))
    }

    async fn run_tasks(&self, server: &Client, players: Vec<Player>) -> Result<Report, Error> {
        let mut watchers = JoinSet::new();
        for player in players.iter().cycle().take(self.watchers) {
            let mut game = player.game.subscribe();
            let id = *game.borrow_and_update();
            watchers.spawn(watch(server.clone(), Wire::open(server, id, None).await?, game));
        }

        let start = Instant::now();
        let (end, mut tasks) = (start + self.duration, JoinSet::new());
        for player in players {
            tasks.spawn(player.play_until(end, self.think));
        }
        for _ in 0..self.hints {
            tasks.spawn(analyse_until(server.clone(), end));
        }
        for _ in 0..self.readers {
            tasks.spawn(read_until(server.clone(), end));
        }
        let mut report = Report { duration: self.duration, ..Report::default() };
        tasks.join_all().await.into_iter().for_each(|part| report.add(part));
        report.updates = watchers.join_all().await.into_iter().sum();
        Ok(report)
    }
}

struct Player {
    client: Client,
    token: String,
    game: tokio::sync::watch::Sender<Uuid>,
    wire: Wire,
}

impl Player {
    async fn sign_up(server: &Client, bots: &mut Vec<Client>) -> Result<Self, Error> {
        let token = server.create_bot(None).await?.token;
        let client = server.with_token(&token);
        bots.push(client.clone());
        let game = client.new_game().await?.id;
        let wire = Wire::open(&client, game, Some(&token)).await?;
        Ok(Self { client, token, game: tokio::sync::watch::Sender::new(game), wire })
    }

    async fn play_until(mut self, end: Instant, think: Duration) -> Report {
        let mut report = Report::default();
        let mut lost = false;
        while Instant::now() < end {
            match self.step(&mut report, lost).await {
                Ok(()) => lost = false,
                Err(error) => {
                    report.failed(&error);
                    lost = true;
                    time::sleep(PAUSE).await;
                }
            }
            if !think.is_zero() {
                time::sleep(think).await;
            }
        }
        report
    }

    async fn step(&mut self, report: &mut Report, lost: bool) -> Result<(), Error> {
        if !lost && let Some(direction) = choose(self.wire.board()) {
            let start = Instant::now();
            report.reply_bytes += self.wire.play(direction).await? as u64;
            report.moves.record(start.elapsed());
            return Ok(());
        }
        if !lost {
            self.game.send_replace(self.client.new_game().await?.id);
            report.games += 1;
        }
        let game = *self.game.borrow();
        self.wire = Wire::open(&self.client, game, Some(&self.token)).await?;
        Ok(())
    }
}

fn choose(board: Board) -> Option<Direction> {
    search(board, &Heuristic, Settings::DESKTOP.with_depth(1), &mut [], &mut |_| false).best()
}

/// Counts the updates that a watcher receives, until its player stops.
async fn watch(server: Client, mut wire: Wire, mut game: tokio::sync::watch::Receiver<Uuid>) -> u64 {
    let mut updates = 0;
    loop {
        let changed = tokio::select! {
            Ok(_) = wire.receive() => {
                updates += 1;
                continue;
            }
            changed = game.changed() => changed,
        };
        if changed.is_err() {
            return updates;
        }
        let id = *game.borrow_and_update();
        if let Ok(next) = Wire::open(&server, id, None).await {
            wire = next;
        }
    }
}

async fn analyse_until(server: Client, end: Instant) -> Report {
    let rows = [[512, 256, 64, 16], [8, 32, 4, 2], [4, 2, 0, 0], [2, 0, 0, 0]];
    let board = Board::from_values(rows).expect("these are tiles");
    call_until(end, |report| &mut report.hints, || server.analyze(board, None, Some(4))).await
}

async fn read_until(server: Client, end: Instant) -> Report {
    call_until(end, |report| &mut report.pages, || server.leaderboard(BoardName::Bots, Period::All, Page::first(20)))
        .await
}

async fn call_until<T, F: Future<Output = Result<T, twenty48_client::Error>>>(
    end: Instant,
    latencies: fn(&mut Report) -> &mut Latencies,
    call: impl Fn() -> F,
) -> Report {
    let mut report = Report::default();
    while let start = Instant::now()
        && start < end
    {
        match call().await.map(drop) {
            Ok(()) => latencies(&mut report).record(start.elapsed()),
            Err(error) => {
                report.failed(&error.into());
                time::sleep(PAUSE).await;
            }
        }
    }
    report
}
