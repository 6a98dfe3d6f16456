//! Real playouts by the default engine, and the boards of weak players that they may start from.

use std::{
    num::NonZeroUsize,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IteratorRandom};
use twenty48_core::{Board, Direction, Game, Seed, Tile};
use twenty48_engines::{Engine, Engines, Platform, RatedMove};

/// Half of the weak boards are among this many before the end of their game, which is often a loss.
const LAST_BOARDS: usize = 12;
/// This share of the weak boards have some cells swapped, like positions that were set up and not played.
const SET_UP_SHARE: f64 = 0.15;
const MOST_SWAPS: u32 = 4;

/// Runs `work` for each index below `count`, on some threads. The results are in order, and each call has a random
/// stream of its own, so the number of threads changes nothing.
pub(crate) fn in_parallel<T: Send>(
    count: usize,
    seed: u64,
    threads: NonZeroUsize,
    work: impl Fn(usize, &mut SmallRng) -> T + Sync,
) -> Vec<T> {
    let (next, first_seed) = (AtomicUsize::new(0), SmallRng::seed_from_u64(seed).random::<u64>());
    let take_turns = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        let stream = |index: usize| SmallRng::seed_from_u64(first_seed.wrapping_add(index as u64));
        claimed.map(|index| (index, work(index, &mut stream(index)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..threads.get().min(count)).map(|_| scope.spawn(take_turns)).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a game does not panic")).collect()
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A board, and a move on it as the default search rates it.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub board: Board,
    pub rated: RatedMove,
}

impl Turn {
    /// The default engine's move, unless the game is over.
    pub fn best(engines: &Engines, board: Board) -> Option<Self> {
        let outcome = engines.search(board, Engine::Network, Platform::Desktop, None, &mut || false);
        outcome.moves().first().map(|&rated| Self { board, rated })
    }

    /// Any legal move on a board of a weak player's game from `start`. That game ends when `goes_on` says so, if it is
    /// not lost before.
    pub fn weak(
        engines: &Engines,
        start: Board,
        goes_on: impl Fn(Board) -> bool,
        random: &mut SmallRng,
    ) -> Option<Self> {
        let boards = weak_game(engines, start, goes_on, random);
        let among = if random.random() { LAST_BOARDS } else { boards.len() };
        Self::any(engines, *boards.iter().rev().take(among).choose(random)?, random)
    }

    /// Any legal move on each of the last boards of a weak player's whole game.
    pub fn weak_ending(engines: &Engines, random: &mut SmallRng) -> Vec<Self> {
        let boards = weak_game(engines, new_board(random), is_human, random);
        boards.iter().rev().take(LAST_BOARDS).filter_map(|&board| Self::any(engines, board, random)).collect()
    }

    fn any(engines: &Engines, played: Board, random: &mut SmallRng) -> Option<Self> {
        let board = if random.random_bool(SET_UP_SHARE) { with_cells_swapped(played, random) } else { played };
        let outcome = engines.search(board, Engine::Network, Platform::Desktop, None, &mut || false);
        outcome.moves().iter().choose(random).map(|&rated| Self { board, rated })
    }

    /// Makes this move, and lets the default engine play on for as long as `goes_on` says of each of its turns. Returns
    /// the game, whose score counts from this move.
    pub fn play_on(self, engines: &Engines, random: &mut SmallRng, mut goes_on: impl FnMut(Turn) -> bool) -> Game {
        let (mut game, mut next) = (game_from(self.board, random), Some(self));
        while let Some(turn) = next.filter(|&turn| goes_on(turn)) {
            game.play(turn.rated.direction);
            next = Self::best(engines, game.board());
        }
        game
    }
}

/// The boards on which a weak player moves, from `start` until the game is lost or `goes_on` says no.
fn weak_game(engines: &Engines, start: Board, goes_on: impl Fn(Board) -> bool, random: &mut SmallRng) -> Vec<Board> {
    let (mut game, mut boards) = (game_from(start, random), Vec::new());
    let (style, slips) = (random.random_range(0..3), random.random::<f64>().powi(3));
    while let Some(any) = game.board().legal_moves().choose(random).filter(|_| goes_on(game.board())) {
        let board = game.board();
        let at_a_glance = |engine| engines.search(board, engine, Platform::Desktop, Some(1), &mut || false).best();
        let habit = [Direction::Left, Direction::Down, Direction::Right, Direction::Up];
        let chosen = match style {
            _ if random.random_bool(slips) => None,
            0 => habit.into_iter().find(|&direction| board.push(direction).is_some()),
            1 => at_a_glance(Engine::Heuristic),
            _ => at_a_glance(Engine::Network),
        };
        boards.push(board);
        game.play(chosen.unwrap_or(any));
    }
    boards
}

/// Whether many people get as far as this board.
pub(crate) fn is_human(board: Board) -> bool {
    board.max_tile() <= Tile::new(4096)
}

/// Returns the board unchanged if the swaps would leave it with no move.
fn with_cells_swapped(board: Board, random: &mut SmallRng) -> Board {
    let mut exponents = board.exponents();
    for _ in 0..random.random_range(1..=MOST_SWAPS) {
        exponents.swap(random.random_range(0..16), random.random_range(0..16));
    }
    Board::from_exponents(exponents).ok().filter(|swapped| swapped.legal_moves().next().is_some()).unwrap_or(board)
}

pub(crate) fn new_board(random: &mut SmallRng) -> Board {
    Game::new(Seed::new(random.random())).board()
}

fn game_from(board: Board, random: &mut SmallRng) -> Game {
    Game::resume(Seed::new(random.random()), board, 0, 0)
}
