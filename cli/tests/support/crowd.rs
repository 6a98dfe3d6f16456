//! Players who keep playing while a test kills or starves the server, and who remember every move that it acknowledged.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::task::JoinSet;
use twenty48_client::{
    Client, Error, Page,
    protocol::{BoardName, Code, Direction, Game, Period, Status, Uuid},
};
use twenty48_server::Database;

use crate::program::{Program, admin, eventually};

#[derive(Default)]
struct Memory {
    /// Each game's board after each acknowledged move, by turn.
    boards: HashMap<Uuid, Vec<Game>>,
    /// How many moves were sent in each game, whatever became of them.
    sent: HashMap<Uuid, u32>,
    acknowledged: usize,
    /// The codes of refusals and failures, with `None` for no reply.
    errors: Vec<Option<Code>>,
}

pub struct Crowd {
    tokens: Vec<String>,
    memory: Arc<Mutex<Memory>>,
    playing: JoinSet<()>,
}

impl Crowd {
    pub async fn sign_up(server: &Program, players: usize) -> Self {
        let mut tokens = Vec::new();
        for _ in 0..players {
            tokens.push(server.client.create_player(None).await.unwrap().token);
        }
        Self { tokens, memory: Arc::default(), playing: JoinSet::new() }
    }

    /// Half play over sockets and half over REST. After any failure a player goes to the next server.
    pub fn play_on(&mut self, servers: &[&Program]) {
        self.playing.abort_all();
        for (index, token) in self.tokens.iter().enumerate() {
            let clients: Vec<_> = servers.iter().map(|server| server.client.with_token(token)).collect();
            let memory = self.memory.clone();
            self.playing.spawn(async move {
                for client in clients.iter().cycle().skip(index / 2) {
                    let Err(error) = play(client, index % 2 == 0, &memory).await;
                    memory.lock().unwrap().errors.push(error.code());
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            });
        }
    }

    /// Waits until this many more moves have been acknowledged.
    pub async fn make_moves(&self, moves: usize) {
        let goal = self.memory.lock().unwrap().acknowledged + moves;
        eventually(async || (self.memory.lock().unwrap().acknowledged >= goal).then_some(())).await;
    }

    /// Waits until a player has met this code, or with `None` has had no reply. Returns all that they have met.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "the tests that starve a server need Linux"))]
    pub async fn meet(&self, code: Option<Code>) -> Vec<Option<Code>> {
        eventually(async || Some(self.memory.lock().unwrap().errors.clone()).filter(|met| met.contains(&code))).await
    }

    /// Stops playing, and checks that every acknowledged move is stored, that none was played twice, and that the
    /// leaderboard is what the stored games make it.
    pub async fn audit(&mut self, server: &Program, database: &Database) {
        self.playing.shutdown().await;
        let (boards, sent) = {
            let memory = self.memory.lock().unwrap();
            (memory.boards.clone(), memory.sent.clone())
        };
        let mut bests = Vec::new();
        for token in &self.tokens {
            let client = server.client.with_token(token);
            let me = client.me().await.unwrap().id;
            let mut games = client.games_of(me, None, Page::first(100)).await.unwrap().games;
            for game in &mut games {
                // A ranked game shows its moves only once it has ended.
                *game = client.resign(game.id).await.unwrap();
                let replay = client.replay(game.id).await.unwrap().replay;
                assert!(game.turn <= sent.get(&game.id).copied().unwrap_or(0), "a move was played twice");
                for seen in boards.get(&game.id).into_iter().flatten() {
                    assert!(seen.turn <= game.turn, "move {} of {} was acknowledged and lost", seen.turn, game.id);
                    let moves = replay.moves[..seen.turn as usize].iter().copied();
                    assert_eq!(twenty48_core::Game::replay(replay.seed, moves).unwrap().board(), seen.board);
                }
            }
            let scored = games.iter().filter(|game| game.score > 0);
            bests.extend(scored.map(|game| (-i64::from(game.score), game.finished_at, game.id)).min());
        }
        for id in boards.keys() {
            assert_ne!(server.client.game(*id).await.unwrap().status, Status::Active);
        }
        bests.sort();
        let page = server.client.leaderboard(BoardName::Online, Period::All, Page::first(100)).await.unwrap();
        let ranked: Vec<_> = page.entries.iter().map(|entry| entry.game_id).collect();
        assert_eq!(ranked, bests.iter().map(|best| best.2).collect::<Vec<_>>());
        assert!(admin(database, &["verify"]).await.starts_with("Verified"));
    }
}

async fn play(client: &Client, on_socket: bool, memory: &Mutex<Memory>) -> Result<std::convert::Infallible, Error> {
    let newest = client.games_of(client.me().await?.id, None, Page::first(1)).await?.games.pop();
    let mut resumed = newest.filter(|game| game.status == Status::Active);
    loop {
        let mut game = match resumed.take() {
            Some(game) => game,
            None => client.new_game().await?,
        };
        let mut socket = if on_socket { Some(client.game_socket(game.id).await?) } else { None };
        while let Some(direction) = choose(&game) {
            *memory.lock().unwrap().sent.entry(game.id).or_default() += 1;
            game = match &mut socket {
                Some(socket) => socket.play(direction).await?.game,
                None => client.play(&game, direction).await?.game,
            };
            let mut memory = memory.lock().unwrap();
            memory.boards.entry(game.id).or_default().push(game.clone());
            memory.acknowledged += 1;
        }
    }
}

/// Keeps to a corner, so that games end on both sides of turn 256, where the stored moves start a new row.
fn choose(game: &Game) -> Option<Direction> {
    let order = [Direction::Left, Direction::Down, Direction::Right, Direction::Up];
    order.into_iter().find(|direction| game.legal_moves.contains(direction))
}
