//! Entrants who play flat out into a contest's deadline, and who remember when they sent each move and what came back.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::task::JoinSet;
use twenty48_client::{
    Client, Error, Page,
    protocol::{Code, Contest, ContestStatus, Direction, EndedBy, Game, NewContest, Scoring, Status, Timestamp, Uuid},
};
use twenty48_server::Database;

use crate::program::{Program, admin, eventually};

const ENTRANTS: usize = 40;
/// The mean of this many games takes in every game that is played.
const TRIES: u32 = 1000;
const MINUTE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Memory {
    /// When the move that leads to each turn of each game was first sent.
    first_sent: HashMap<(Uuid, u32), Timestamp>,
    /// The game in each reply to a move, and when that move was sent.
    acknowledged: Vec<(Game, Timestamp)>,
    /// The game in each refusal of a late move.
    refused: Vec<Game>,
}

pub struct Entrants {
    contest: Contest,
    host: String,
    /// By player.
    tokens: HashMap<Uuid, String>,
    memory: Arc<Mutex<Memory>>,
    playing: JoinSet<Result<(), Error>>,
}

impl Entrants {
    /// They are playing on `servers`, in a contest that ends in an hour.
    pub async fn with_time_to_spare(servers: &[&Program]) -> Self {
        Self::try_enter(servers, 60 * MINUTE).await.expect("an hour is enough to get going")
    }

    /// They are playing on `servers`, in a contest that ends in a moment. The slower the machine, the longer that is.
    pub async fn close_to_the_deadline(servers: &[&Program]) -> Self {
        for seconds in [3, 10, 30, 100] {
            if let Some(entrants) = Self::try_enter(servers, Duration::from_secs(seconds)).await {
                return entrants;
            }
        }
        panic!("the entrants never got going before the deadline");
    }

    async fn try_enter(servers: &[&Program], time_left: Duration) -> Option<Self> {
        let (anyone, mut tokens) = (&servers[0].client, HashMap::new());
        for _ in 0..ENTRANTS {
            let new = anyone.create_player(None).await.unwrap();
            tokens.insert(new.player.id, new.token);
        }
        let (host, mut new) = (anyone.create_player(None).await.unwrap().token, NewContest::new("Rush".into(), 60));
        (new.scoring, new.games) = (Some(Scoring::Mean), Some(TRIES));
        new.starts_at = Some(Timestamp::now() + time_left - 60 * MINUTE);
        let contest = anyone.with_token(&host).create_contest(&new).await.ok()?;
        for token in tokens.values() {
            anyone.with_token(token).join_contest(contest.code.as_deref().unwrap(), None).await.ok()?;
        }
        let mut entrants = Self { contest, host, tokens, memory: Arc::default(), playing: JoinSet::new() };
        entrants.play_on(servers);
        entrants.make_moves(5 * ENTRANTS).await;
        (entrants.time_left() > Duration::ZERO).then_some(entrants)
    }

    /// Half play over sockets, and half over REST with each move on the next server.
    ///
    /// A player stops when it loses a server, so call this again after a kill.
    pub fn play_on(&mut self, servers: &[&Program]) {
        self.playing = JoinSet::new();
        for (index, token) in self.tokens.values().enumerate() {
            let mut clients: Vec<_> = servers.iter().map(|server| server.client.with_token(token)).collect();
            clients.rotate_left(index / 2 % servers.len());
            let (contest, memory) = (self.contest.id, self.memory.clone());
            self.playing.spawn(async move {
                loop {
                    let Err(error) = play_game(&clients, contest, index % 2 == 0, &memory).await else { continue };
                    match error.code() {
                        Some(Code::ContestClosed) => return Ok(()),
                        Some(Code::GameFinished) => memory.lock().unwrap().refused.push(game_in(&error)),
                        Some(Code::StaleTurn | Code::Unavailable) => {}
                        _ => return Err(error),
                    }
                }
            });
        }
    }

    /// Waits until this many more moves have been acknowledged, or until the deadline.
    pub async fn make_moves(&self, moves: usize) {
        let made = || self.memory.lock().unwrap().acknowledged.len();
        let goal = made() + moves;
        eventually(async || (made() >= goal || self.time_left().is_zero()).then_some(())).await;
    }

    pub fn time_left(&self) -> Duration {
        Timestamp::now().duration_until(self.contest.ends_at.unwrap()).try_into().unwrap_or_default()
    }

    pub async fn end_early(&mut self, server: &Program) {
        self.contest = server.client.with_token(&self.host).end_contest(self.contest.id).await.unwrap();
    }

    /// Waits until every entrant has been turned away. Then it checks that no move from after the deadline is stored,
    /// that every acknowledged one is, and that the first standings to be called final are those of the stored games.
    pub async fn audit(mut self, server: &Program, database: &Database) {
        let mut socket = server.client.standings_socket(self.contest.id, 100).await.unwrap();
        let ending = async {
            while socket.standings().contest.status != ContestStatus::Ended {
                socket.changed().await.unwrap();
            }
            std::mem::take(&mut self.playing).join_all().await.into_iter().for_each(Result::unwrap);
        };
        tokio::time::timeout(3 * MINUTE, ending).await.unwrap();
        assert_eq!(socket.standings().entries.len(), ENTRANTS);

        let mut stored = HashMap::new();
        for entry in &socket.standings().entries {
            let games = server.client.games_of(entry.player_id, None, Page::first(100)).await.unwrap().games;
            let mean = f64::from(games.iter().map(|game| game.score).sum::<u32>()) / f64::from(TRIES);
            assert_eq!((entry.score, entry.games as usize, entry.playing), (mean, games.len(), false));
            let owner = server.client.with_token(&self.tokens[&entry.player_id]);
            for game in games {
                let late = owner.play(&game, Direction::Left).await.unwrap_err();
                assert_eq!((late.code(), &game_in(&late)), (Some(Code::GameFinished), &game));
                let replay = server.client.replay(game.id).await.unwrap().replay;
                let mut played = twenty48_core::Game::new(replay.seed);
                let boards: Vec<_> = replay.moves.iter().map(|&to| played.play(to).map(|_| played.board())).collect();
                stored.insert(game.id, (game, boards));
            }
        }
        assert!(admin(database, &["verify"]).await.starts_with("Verified"));

        let (memory, deadline) = (self.memory.lock().unwrap(), self.contest.ends_at.unwrap());
        for (seen, sent) in &memory.acknowledged {
            assert!(*sent < deadline, "move {} of {} was sent after the deadline, and counted", seen.turn, seen.id);
            let kept = stored[&seen.id].1.get(seen.turn as usize - 1);
            assert_eq!(kept, Some(&Some(seen.board)), "move {} of {} was acknowledged and lost", seen.turn, seen.id);
        }
        for seen in &memory.refused {
            assert_eq!(seen, &stored[&seen.id].0, "a game changed after it had refused a move");
        }
        for (game, _) in stored.values() {
            assert!(game.turn == 0 || memory.first_sent[&(game.id, game.turn)] < deadline, "{game:?}");
            assert!(game.moved_at <= Some(deadline), "{game:?}");
            let is_cut_off = game.ended_by == Some(EndedBy::Deadline) && game.finished_at == Some(deadline);
            assert!(game.status == Status::Over || game.status == Status::Resigned && is_cut_off, "{game:?}");
        }
        assert!(stored.values().any(|(game, _)| game.status == Status::Resigned), "no game met the deadline");
    }
}

fn game_in(refusal: &Error) -> Game {
    *refusal.problem().unwrap().game.clone().unwrap()
}

/// Starts a game or takes up the one that is going, and plays it to its end.
async fn play_game(clients: &[Client], contest: Uuid, on_socket: bool, memory: &Mutex<Memory>) -> Result<(), Error> {
    let mut game = match clients[0].new_contest_game(contest).await {
        Err(error) if error.code() == Some(Code::GameActive) => game_in(&error),
        game => game?,
    };
    let mut socket = if on_socket { Some(clients[0].game_socket(game.id).await?) } else { None };
    for client in clients.iter().cycle() {
        game = socket.as_ref().map_or(game, |socket| socket.game().clone());
        let Some(&direction) = game.legal_moves.last() else { break };
        let sent = Timestamp::now();
        memory.lock().unwrap().first_sent.entry((game.id, game.turn + 1)).or_insert(sent);
        game = match &mut socket {
            Some(socket) => socket.play(direction).await?.game,
            None => client.play(&game, direction).await?.game,
        };
        memory.lock().unwrap().acknowledged.push((game.clone(), sent));
    }
    Ok(())
}
