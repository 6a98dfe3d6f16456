//! A full contest with a crowd of watchers: how old its standings get, and what it costs a move.

use std::{
    collections::HashMap,
    ops::Range,
    time::{Duration, Instant},
};

use axum::body::Bytes;
use tokio::{task::JoinSet, time};
use twenty48_client::{
    Client,
    protocol::{Contest, Direction, NewContest, Scoring, Standings, Uuid},
};
use twenty48_load::{Latencies, Wire};
use twenty48_server::testing::ScratchDatabase;

use crate::{median, microseconds, program::Program};

#[derive(Clone, Copy)]
pub struct Size {
    entrants: u32,
    watchers: u32,
    /// Rounds in the contest and outside it take turns.
    rounds: usize,
}

pub const FULL: Size = Size { entrants: 2000, watchers: 200, rounds: 9 };
/// Small enough for a build without optimisation, to try the benchmark itself.
pub const SMALL: Size = Size { entrants: 120, watchers: 12, rounds: 3 };

const ROUND: Duration = Duration::from_secs(5);
const BETWEEN_MOVES: Duration = Duration::from_millis(500);
/// The contest ranks the mean of this many games, so every move that scores changes the standings.
const TRIES: u32 = 1000;
/// About the length of a game. Each player gets a head start of up to this many moves, so that games end in every round.
const GAME_MOVES: u32 = 200;

pub async fn run(size: Size) {
    println!("{} players who each move twice a second, and {} watchers of the contest:", size.entrants, size.watchers);
    let (mut outside, mut inside) = (Site::open(size, false).await, Site::open(size, true).await);
    let (mut rounds, mut oldest) = (Vec::new(), Duration::ZERO);
    for _ in 0..size.rounds {
        let (without, _) = outside.round(0).await;
        let (with, age) = inside.round(size.watchers).await;
        oldest = oldest.max(age);
        rounds.push([without, with]);
    }

    let medians = |of: &dyn Fn(&Latencies) -> f64| {
        let ratio = median(rounds.iter().map(|[without, with]| of(with) / of(without)).collect());
        ([0, 1].map(|side| median(rounds.iter().map(|round| of(&round[side])).collect())), ratio)
    };
    let ([without, with], _) = medians(&|moves| moves.count() as f64 / ROUND.as_secs_f64());
    println!("moves a second: {without:.0} with no contest, {with:.0} in one");
    let [_, p99_ratio] = [50.0, 99.0].map(|percent| {
        let ([without, with], ratio) = medians(&|moves| microseconds(moves.percentile(percent)));
        println!("p{percent} of a move: {without:.0} µs with no contest, {with:.0} µs in one: {ratio:.2} times");
        ratio
    });
    println!("the oldest standings that a watcher had: {oldest:.0?}");
    let start = Instant::now();
    inside.host.end_contest(inside.contest.unwrap()).await.unwrap();
    println!("ending the contest and all its games: {:.0?}", start.elapsed());

    assert!(with.min(without) >= 0.98 * 2.0 * f64::from(size.entrants), "the players fell behind their pace");
    assert!(oldest <= Duration::from_secs(1), "standings at most a second old are promised");
    assert!(p99_ratio <= 2.0, "a contest may at most double the 99th percentile of a move");
}

/// A server and its players, who are all in one contest or all in none.
struct Site {
    server: Program,
    host: Client,
    contest: Option<Uuid>,
    players: Vec<Player>,
    _database: ScratchDatabase,
}

impl Site {
    async fn open(size: Size, has_contest: bool) -> Self {
        let database = ScratchDatabase::new().await;
        let server = Program::serve(&database.database());
        let (host, _) = server.player("Host").await;
        let mut contest = None;
        if has_contest {
            let mut new = NewContest::new("Benchmark".into(), 600);
            (new.scoring, new.games) = (Some(Scoring::Mean), Some(TRIES));
            contest = Some(host.start_contest(host.create_contest(&new).await.unwrap().id).await.unwrap());
        }
        let mut players = Vec::new();
        for batch in Vec::from_iter(0..size.entrants).chunks(100) {
            let sign_up = |number| Player::sign_up(server.client.clone(), contest.clone(), number * 37 % GAME_MOVES);
            players.extend(batch.iter().map(sign_up).collect::<JoinSet<_>>().join_all().await);
        }
        Self { server, host, contest: contest.map(|contest| contest.id), players, _database: database }
    }

    /// Returns the times of the moves, and the greatest age that a watcher's standings reached.
    async fn round(&mut self, watchers: u32) -> (Latencies, Duration) {
        let (mut wires, mut feeds) = (Vec::new(), Vec::new());
        for player in &self.players {
            wires.push(player.open().await);
        }
        for _ in 0..watchers {
            let mut feed = Wire::standings(&self.server.client, self.contest.unwrap()).await.unwrap();
            feeds.push((feed.receive().await.unwrap(), feed));
        }
        // The pause lets the tasks start, and the server finish what the sockets' opening gave it to do.
        let start = Instant::now() + BETWEEN_MOVES;
        let (end, spacing) = (start + ROUND, BETWEEN_MOVES / self.players.len() as u32);
        let watching = JoinSet::from_iter(feeds.into_iter().map(|(first, feed)| watch(feed, first.into(), end)));
        let playing = (self.players.drain(..).zip(wires).zip(0..))
            .map(|((player, wire), index)| player.play(wire, start + spacing * index..end));

        let mut moves = Latencies::default();
        for (player, times) in JoinSet::from_iter(playing).join_all().await {
            times.into_iter().for_each(|time| moves.record(time));
            self.players.push(player);
        }
        let players: HashMap<_, _> = self.players.iter().map(|player| (player.id, player)).collect();
        let ages = watching.join_all().await.into_iter().flatten().map(|held| held.age(&players));
        (moves, ages.max().unwrap_or_default())
    }
}

struct Player {
    id: Uuid,
    client: Client,
    token: String,
    contest: Option<Uuid>,
    game: Uuid,
    /// The sum of its scores after each move that scored, and when that move was sent.
    points: Vec<(u32, Instant)>,
}

impl Player {
    async fn sign_up(anyone: Client, contest: Option<Contest>, head_start: u32) -> Self {
        let new = anyone.create_player(None).await.unwrap();
        let client = anyone.with_token(&new.token);
        if let Some(contest) = &contest {
            client.join_contest(contest.code.as_deref().unwrap(), None).await.unwrap();
        }
        let (id, contest) = (new.player.id, contest.map(|contest| contest.id));
        let mut player = Self { id, client, token: new.token, contest, game: Uuid::nil(), points: Vec::new() };
        let mut wire = player.new_game().await;
        for _ in 0..head_start {
            player.step(&mut wire).await;
        }
        player
    }

    async fn new_game(&mut self) -> Wire {
        let game = match self.contest {
            Some(contest) => self.client.new_contest_game(contest).await,
            None => self.client.new_game().await,
        };
        self.game = game.unwrap().id;
        self.open().await
    }

    async fn open(&self) -> Wire {
        Wire::open(&self.client, self.game, Some(&self.token)).await.unwrap()
    }

    /// Keeps to a corner, as a beginner does. Returns how long the move took.
    async fn step(&mut self, wire: &mut Wire) -> Duration {
        let order = [Direction::Left, Direction::Down, Direction::Right, Direction::Up];
        let direction = order.into_iter().find(|&direction| wire.board().push(direction).is_some()).unwrap();
        let (score, sent) = (wire.score(), Instant::now());
        wire.play(direction).await.unwrap();
        let time = sent.elapsed();
        if wire.score() > score {
            self.points.push((self.points.last().map_or(0, |last| last.0) + wire.score() - score, sent));
        }
        if wire.board().legal_moves().next().is_none() {
            *wire = self.new_game().await;
        }
        time
    }

    async fn play(mut self, mut wire: Wire, round: Range<Instant>) -> (Self, Vec<Duration>) {
        let (mut next, mut times) = (round.start, Vec::new());
        while next.max(Instant::now()) < round.end {
            time::sleep_until(next.into()).await;
            times.push(self.step(&mut wire).await);
            next += BETWEEN_MOVES;
        }
        // Closing the socket now would be work for the server during the others' last moves.
        time::sleep_until((round.end + BETWEEN_MOVES).into()).await;
        (self, times)
    }
}

/// A message, and the last instant at which it was the newest that its watcher had.
struct Held {
    json: Bytes,
    until: Instant,
}

impl Held {
    /// How long before `until` a move was sent that these standings lack.
    fn age(&self, players: &HashMap<Uuid, &Player>) -> Duration {
        let standings: Standings = serde_json::from_slice(&self.json).unwrap();
        assert_eq!(standings.entries.len(), 100);
        let missed = standings.entries.iter().filter_map(|entry| {
            let (shown, points) = ((entry.score * f64::from(TRIES)).round() as u32, &players[&entry.player_id].points);
            let reached = points.binary_search_by_key(&shown, |&(points, _)| points).expect("it had that score");
            points.get(reached + 1).map(|&(_, sent)| sent)
        });
        missed.min().map_or(Duration::ZERO, |sent| self.until.saturating_duration_since(sent))
    }
}

/// The messages are parsed only after the round, so that doing so takes no time from the server.
async fn watch(mut feed: Wire, mut json: Bytes, end: Instant) -> Vec<Held> {
    let mut held = Vec::new();
    while let Ok(newer) = time::timeout_at(end.into(), feed.receive()).await {
        held.push(Held { json: std::mem::replace(&mut json, newer.unwrap().into()), until: Instant::now() });
    }
    held.push(Held { json, until: end });
    held
}
