//! Ranks and pages against a plain sort, under seeded histories of games, deletions, merges and passing time.

use std::{cmp::Reverse, collections::HashSet, time::Duration};

use fastrand::Rng;
use jiff::Timestamp;
use twenty48_client::Page;
use twenty48_protocol::{BoardName, Code, Engine, Entry, Game, Leaderboard, Mode, Period, Replay, Scope, Uuid};
use twenty48_server::testing::{Population, ScratchDatabase};

use crate::harness::{App, HOUR, User, refused, replay, start_time, vectors};

const DAY_SECONDS: i64 = 86_400;

/// A server, and all that its leaderboards should be made of.
struct World {
    app: App,
    random: Rng,
    now: Timestamp,
    users: Vec<User>,
    /// In the order they were created.
    games: Vec<Game>,
    long_replays: Vec<Replay>,
    made: u64,
}

impl World {
    async fn new(seed: u64) -> Self {
        let long_replays = vectors("games").into_iter().filter(|vector| vector["moves"] != "");
        let long_replays = long_replays.map(|mut vector| {
            vector["version"] = 1.into();
            serde_json::from_value(vector).unwrap()
        });
        Self {
            app: App::start().await,
            random: Rng::with_seed(seed),
            now: start_time(),
            users: Vec::new(),
            games: Vec::new(),
            long_replays: long_replays.collect(),
            made: 0,
        }
    }

    async fn step(&mut self) {
        if self.users.len() < 8 {
            return self.join().await;
        }
        let user = self.random.usize(..self.users.len());
        match self.random.u8(..100) {
            0..10 => self.join().await,
            10..60 => self.upload(user).await,
            60..74 => self.start_game(user).await,
            74..87 => self.finish_a_game().await,
            87..90 => self.delete(user).await,
            90..94 => self.merge(user).await,
            94..97 => self.advance(Duration::from_micros(1)),
            _ => self.advance(HOUR / 4),
        }
    }

    async fn join(&mut self) {
        self.made += 1;
        let name = format!("Player {}", self.made);
        let user = if self.random.u8(..5) == 0 { self.app.bot(&name).await } else { self.app.player(&name).await };
        self.users.push(user);
    }

    /// Most are so short that their scores tie, and a few so long that the scores span every magnitude.
    async fn upload(&mut self, user: usize) {
        self.made += 1;
        let mut upload = match self.random.u8(..12) {
            0 if !self.long_replays.is_empty() => self.long_replays.pop().unwrap(),
            0..3 => replay(self.made, self.random.u32(..300)),
            _ => replay(self.made, self.random.u32(..5)),
        };
        upload.assisted = self.random.u8(..5) == 0;
        let uploaded = self.users[user].upload(&upload).await.unwrap();
        let board = if uploaded.game.assisted { BoardName::Assisted } else { BoardName::Overall };
        self.games.push(uploaded.game);
        let entry = self.sorted(board, Period::All).into_iter().find(|entry| entry.player.id == self.users[user].id);
        assert_eq!(uploaded.rank, entry.map(|entry| entry.rank));
    }

    async fn start_game(&mut self, user: usize) {
        let user = &self.users[user];
        let mut game = user.new_game().await.unwrap();
        if self.random.u8(..6) > 0 {
            game = user.play_until(&game, 0).await;
        }
        if self.random.u8(..4) == 0 {
            game = user.hint(game.id, Some(Engine::Heuristic), Some(1)).await.unwrap().game;
        }
        self.games.push(game);
    }

    async fn finish_a_game(&mut self) {
        let active: Vec<_> = self.games.iter_mut().filter(|game| game.finished_at.is_none()).collect();
        if let Some(game) = self.random.choice(active) {
            let owner = self.users.iter().find(|user| user.id == game.player.id).unwrap();
            *game = owner.resign(game.id).await.unwrap();
            assert_eq!(game.finished_at, Some(self.now));
        }
    }

    async fn delete(&mut self, user: usize) {
        let user = self.users.swap_remove(user);
        user.delete_me().await.unwrap();
        self.games.retain(|game| game.player.id != user.id);
    }

    async fn merge(&mut self, user: usize) {
        let (from, into) = (&self.users[user], &self.users[self.random.usize(..self.users.len())]);
        let merged = from.claim_and_merge(&into.create_pairing(Scope::Sync).await.unwrap().code).await;
        if from.id == into.id || from.player.bot || into.player.bot {
            refused(merged, Code::InvalidRequest);
            return;
        }
        merged.unwrap();
        for game in self.games.iter_mut().filter(|game| game.player.id == from.id) {
            (game.player.id, game.player.name) = (into.id, into.player.name.clone());
        }
        self.users.swap_remove(user);
    }

    fn advance(&mut self, time: Duration) {
        self.app.clock.advance(time);
        self.now += time;
    }

    fn advance_to(&mut self, time: Timestamp) {
        self.advance(time.duration_since(self.now).try_into().unwrap());
    }

    /// The leaderboard, straight from its definition.
    fn sorted(&self, board: BoardName, period: Period) -> Vec<Entry> {
        let today = self.now.as_second() / DAY_SECONDS;
        let first_day = match period {
            Period::Day => today,
            // Day 0 was a Thursday.
            Period::Week => today - (today + 3) % 7,
            _ => 0,
        };
        let in_period = |game: &Game| game.finished_at.is_some_and(|at| at.as_second() / DAY_SECONDS >= first_day);
        let mut games: Vec<_> =
            self.games.iter().filter(|game| game.score > 0 && counts(game, board) && in_period(game)).collect();
        games.sort_by_key(|game| (Reverse(game.score), game.finished_at));
        let mut seen = HashSet::new();
        games.retain(|game| seen.insert(game.player.id));
        (1..).zip(games).map(|(rank, game)| entry(rank, game)).collect()
    }

    async fn check_all(&mut self) {
        for &board in BoardName::ALL {
            for &period in Period::ALL {
                self.check_pages(board, period).await;
                self.check_around(board, period).await;
            }
        }
        for user in &self.users {
            let board = if user.player.bot { BoardName::Bots } else { BoardName::Overall };
            let best = self.sorted(board, Period::All).into_iter().find(|entry| entry.player.id == user.id);
            let games = self.games.iter().filter(|game| game.player.id == user.id && game.finished_at.is_some());
            let me = user.me().await.unwrap();
            assert_eq!((me.best_score, me.games), (best.map_or(0, |best| best.score), games.count() as u64));
        }
    }

    /// Walks to the last page by `next`, and back to the first by `previous`.
    async fn check_pages(&mut self, board: BoardName, period: Period) {
        let (expected, limit) = (self.sorted(board, period), self.random.usize(1..8));
        let get = async |page| self.app.anyone.leaderboard(board, period, page).await.unwrap();
        let (mut page, mut start) = (get(Page::first(limit as u32)).await, 0);
        assert_page(&page, &expected, start, limit);
        while let Some(next) = &page.next {
            (page, start) = (get(Page::at(next, limit as u32)).await, start + limit);
            assert_page(&page, &expected, start, limit);
        }
        while let Some(previous) = &page.previous {
            (page, start) = (get(Page::at(previous, limit as u32)).await, start - limit);
            assert_page(&page, &expected, start, limit);
        }
    }

    async fn check_around(&mut self, board: BoardName, period: Period) {
        let expected = self.sorted(board, period);
        let anyone = self.users[self.random.usize(..self.users.len())].id;
        let ranked = self.random.choice(&expected).map(|entry| entry.player.id);
        for player in ranked.into_iter().chain([anyone]) {
            // An odd page has just one middle.
            let half = self.random.usize(..4);
            let limit = 2 * half + 1;
            let page = self.app.anyone.leaderboard_around(board, period, player, limit as u32).await;
            match expected.iter().position(|entry| entry.player.id == player) {
                Some(index) => {
                    let start = index.saturating_sub(half).min(expected.len().saturating_sub(limit));
                    assert_page(&page.unwrap(), &expected, start, limit);
                }
                None => drop(refused(page, Code::NotRanked)),
            }
        }
    }
}

fn counts(game: &Game, board: BoardName) -> bool {
    let by_bot = game.player.bot && game.mode == Mode::Ranked;
    match board {
        BoardName::Overall => !game.assisted,
        BoardName::Online => !game.assisted && game.mode == Mode::Ranked,
        BoardName::Device => !game.assisted && game.mode == Mode::Device,
        BoardName::Bots => by_bot,
        _ => game.assisted && !by_bot,
    }
}

fn entry(rank: u64, game: &Game) -> Entry {
    let &Game { id: game_id, mode, score, max_tile, turn, finished_at, .. } = game;
    Entry { rank, player: game.player.clone(), game_id, mode, score, max_tile, turn, finished_at: finished_at.unwrap() }
}

#[track_caller]
fn assert_page(page: &Leaderboard, expected: &[Entry], start: usize, limit: usize) {
    let end = expected.len().min(start + limit);
    let place = format!("{} {} from {start}", page.board, page.period);
    assert_eq!((&page.entries[..], page.total), (&expected[start..end], expected.len() as u64), "{place}");
    assert_eq!((page.previous.is_some(), page.next.is_some()), (start > 0, end < expected.len()), "{place}");
}

async fn ranks_match_a_plain_sort(seed: u64) {
    let mut world = World::new(seed).await;
    let thursday = start_time() + 12 * HOUR;
    let (monday, tick) = (thursday + 4 * 24 * HOUR, Duration::from_micros(1));
    // The clock reaches the last microsecond of a day and of a week, and then the first of the next.
    for boundary in [thursday, monday, monday + 7 * 24 * HOUR] {
        for _ in 0..60 {
            world.step().await;
        }
        world.advance_to(boundary - tick);
        for user in 0..5 {
            world.upload(user).await;
        }
        world.check_all().await;
        world.advance(tick);
        for user in 3..7 {
            world.upload(user).await;
        }
        world.finish_a_game().await;
        world.check_all().await;
    }
}

#[tokio::test]
async fn ranks_match_a_plain_sort_in_one_history() {
    ranks_match_a_plain_sort(1).await;
}

#[tokio::test]
async fn ranks_match_a_plain_sort_in_another() {
    ranks_match_a_plain_sort(2).await;
}

#[tokio::test]
async fn a_walk_while_scores_arrive_meets_each_unchanged_entry_once() {
    let mut world = World::new(3).await;
    for user in 0..40 {
        world.join().await;
        world.upload(user).await;
    }
    let keys =
        |entries: &[Entry]| -> Vec<(Uuid, Uuid)> { entries.iter().map(|at| (at.player.id, at.game_id)).collect() };
    for forwards in [true, false, true, false] {
        let before = world.sorted(BoardName::Overall, Period::All);
        let first = if forwards { before.first() } else { before.last() }.unwrap().player.id;
        let client = world.app.anyone.clone();
        let mut page = client.leaderboard_around(BoardName::Overall, Period::All, first, 3).await.unwrap();
        let mut met = keys(&page.entries);
        while let Some(cursor) = if forwards { &page.next } else { &page.previous } {
            for _ in 0..4 {
                world.step().await;
            }
            page = client.leaderboard(BoardName::Overall, Period::All, Page::at(cursor, 3)).await.unwrap();
            let now = world.sorted(BoardName::Overall, Period::All);
            assert!(page.entries.iter().all(|entry| *entry == now[entry.rank as usize - 1]), "{page:?}");
            met.extend(keys(&page.entries));
        }
        let after = keys(&world.sorted(BoardName::Overall, Period::All));
        let unchanged: Vec<_> = keys(&before).into_iter().filter(|key| after.contains(key)).collect();
        assert!(unchanged.len() > 6);
        for key in unchanged {
            assert_eq!(met.iter().filter(|met| **met == key).count(), 1);
        }
    }
}

#[tokio::test]
async fn ranks_are_exact_at_both_ends_and_in_the_middle_of_a_long_tie() {
    // The middle is more than 4,096 places from either end, so its pages are among those that take turns.
    let database = ScratchDatabase::new().await;
    let players = database.populate(Population { ranked: 3, tied: 8300, playing: 0 }).await;
    let app = App::start().await.restart_with(|config| config.database = database.database()).await;
    let ranked = |page: &Leaderboard| Vec::from_iter(page.entries.iter().map(|entry| (entry.rank, entry.player.id)));
    let expected = |first: usize| Vec::from_iter((first as u64 + 1..).zip(players[first..first + 3].iter().copied()));
    let at = async |cursor: &Option<String>| {
        app.anyone.leaderboard(BoardName::Overall, Period::All, Page::at(cursor.as_ref().unwrap(), 3)).await.unwrap()
    };
    for index in [7, 4098, 4099, 4150, 4155, 4207, 4208, 8298] {
        let page = app.anyone.leaderboard_around(BoardName::Overall, Period::All, players[index], 3).await.unwrap();
        assert_eq!((ranked(&page), page.total), (expected(index - 1), 8303));
        assert_eq!(ranked(&at(&page.previous).await), expected(index - 4));
        assert_eq!(ranked(&at(&page.next).await), expected(index + 2));
    }
}
