//! One thread's self-play: it plays many games side by side, and learns from each when it ends, last move first.
//!
//! A move waits on about a hundred reads from all over memory. With games side by side, the reads of the next game are
//! under way while this one's are added up.

use std::array;

use rand::{Rng, SeedableRng, rngs::SmallRng};
use twenty48_ai::{Packed, PackedPush};
use twenty48_engines::features::{BoardIndices, Finder, Kernel};

use crate::{model::Model, tally::Tally};

const GAMES_AT_ONCE: usize = 16;
/// While one game moves, weights are prefetched for the game this many places after it.
const GAMES_AHEAD: usize = 2;
/// While one board is learned from, weights are prefetched for the board this many steps after it.
const BOARDS_AHEAD: usize = 4;
/// The share of a board's target that comes from later targets and not from the next board's value.
const LAMBDA: f32 = 0.5;

/// How a player learns.
#[derive(Clone, Copy)]
pub(crate) struct Lesson {
    pub rate: f32,
    pub restarts: u32,
    pub largest_exponent: u8,
}

/// The moves from a new board, or from a restart, until no move is left.
#[derive(Default)]
struct Run {
    moves: Vec<PackedPush>,
    /// How many runs of its game came before it.
    restarts: u32,
}

pub(crate) struct Player {
    random: SmallRng,
    boards: [Packed; GAMES_AT_ONCE],
    runs: [Run; GAMES_AT_ONCE],
}

/// Plays until it has learned from at least `moves` moves.
pub(crate) struct Play<'a> {
    pub player: &'a mut Player,
    pub model: &'a Model,
    pub lesson: Lesson,
    pub moves: u64,
}

impl Kernel for Play<'_> {
    type Output = Tally;

    #[inline(always)]
    fn run(self, finder: impl Finder) -> Tally {
        let Self { player, model, lesson, moves } = self;
        let mut tally = Tally::default();
        let mut found = [[BoardIndices::default(); 4]; GAMES_AHEAD + 2];
        while tally.moves < moves {
            let mut ended = player.move_all(finder, model, &mut found);
            while ended != 0 {
                let game = ended.trailing_zeros() as usize;
                ended &= ended - 1;
                if lesson.rate > 0.0 {
                    learn_backward(finder, model, &player.runs[game].moves, lesson.rate);
                }
                player.start_next(game, lesson, &mut tally);
            }
        }
        tally
    }
}

impl Player {
    pub fn new(seed: u64) -> Self {
        let mut random = SmallRng::seed_from_u64(seed);
        Self { boards: array::from_fn(|_| new_board(&mut random)), random, runs: Default::default() }
    }

    /// Makes the best move of each game. Returns a bit for each game that had none.
    #[inline(always)]
    fn move_all(
        &mut self,
        finder: impl Finder,
        model: &Model,
        found: &mut [[BoardIndices; 4]; GAMES_AHEAD + 2],
    ) -> u32 {
        // With the arrays in this shape, the compiler vectorises the pushes across games.
        let (mut pushed, mut gained) = ([[Packed(0); GAMES_AT_ONCE]; 4], [[0; GAMES_AT_ONCE]; 4]);
        let mut legal = [0_u32; GAMES_AT_ONCE];
        for (game, board) in self.boards.into_iter().enumerate() {
            for (direction, push) in board.pushes().iter().enumerate() {
                (pushed[direction][game], gained[direction][game]) = (push.board, push.gained);
                legal[game] |= u32::from(push.board != board) << direction;
            }
        }
        let mut ended = 0;
        for ahead in 0..GAMES_AT_ONCE + GAMES_AHEAD {
            if ahead < GAMES_AT_ONCE {
                for direction in bits(legal[ahead]) {
                    model.prepare_value(finder, pushed[direction][ahead], &mut found[ahead % found.len()][direction]);
                }
            }
            let Some(game) = ahead.checked_sub(GAMES_AHEAD) else { continue };
            let (mut best, mut best_value) = (0, f32::MIN);
            for direction in bits(legal[game]) {
                let value = gained[direction][game] as f32 + model.value(&found[game % found.len()][direction]);
                best = std::hint::select_unpredictable(value > best_value, direction, best);
                best_value = best_value.max(value);
            }
            if legal[game] == 0 {
                ended |= 1 << game;
            } else {
                self.runs[game].moves.push(PackedPush { board: pushed[best][game], gained: gained[best][game] });
                self.boards[game] = with_new_tile(pushed[best][game], &mut self.random);
            }
        }
        ended
    }

    /// Counts a run that has ended. The next starts from its middle, so that late boards get enough training.
    fn start_next(&mut self, game: usize, lesson: Lesson, tally: &mut Tally) {
        let run = &mut self.runs[game];
        tally.moves += run.moves.len() as u64;
        if run.restarts == 0 {
            tally.add_game(run.moves.iter().map(|push| u64::from(push.gained)).sum(), largest(self.boards[game]));
        }
        // A search halves the tiles of any larger board, so those need no training.
        let useful = run.moves.partition_point(|push| largest(push.board) <= lesson.largest_exponent);
        (self.boards[game], run.restarts) = if run.restarts < lesson.restarts && useful > 0 {
            (with_new_tile(run.moves[useful / 2].board, &mut self.random), run.restarts + 1)
        } else {
            (new_board(&mut self.random), 0)
        };
        run.moves.clear();
    }
}

/// Moves the value of each board of a run toward its λ-return, last board first.
#[inline(always)]
fn learn_backward(finder: impl Finder, model: &Model, moves: &[PackedPush], rate: f32) {
    let mut found = [BoardIndices::default(); 2 * BOARDS_AHEAD];
    let from_end = |count: usize| moves[moves.len() - 1 - count];
    let mut target = 0.0;
    for ahead in 0..moves.len() + BOARDS_AHEAD {
        if ahead < moves.len() {
            model.prepare_learning(finder, from_end(ahead).board, &mut found[ahead % (2 * BOARDS_AHEAD)]);
        }
        let Some(count) = ahead.checked_sub(BOARDS_AHEAD) else { continue };
        let value = model.learn(&found[count % found.len()], target, rate);
        target = from_end(count).gained as f32 + LAMBDA * target + (1.0 - LAMBDA) * value;
    }
}

#[inline(always)]
fn bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize % 4);
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn largest(board: Packed) -> u8 {
    board.exponents().into_iter().max().unwrap_or(0)
}

fn new_board(random: &mut SmallRng) -> Packed {
    with_new_tile(with_new_tile(Packed(0), random), random)
}

/// Adds a tile with the chances that the rules give. A real game's ChaCha20 stream would take longer than the move.
#[inline(always)]
fn with_new_tile(board: Packed, random: &mut SmallRng) -> Packed {
    const CELLS: u64 = 0x1111_1111_1111_1111;
    let (word, empty) = (random.next_u64(), board.empty_cells());
    let chosen = ((word >> 32) * u64::from(board.empty_count())) >> 32;
    // Each digit of the product counts the empty cells before its own, so one empty cell's digit equals `chosen`.
    let before = (empty << 4).wrapping_mul(CELLS);
    let two = Packed(before ^ (chosen * CELLS)).empty_cells() & empty;
    Packed(board.0 | two << u32::from((word as u32) < u32::MAX / 10))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_tiles_fall_evenly_on_empty_cells_and_one_in_ten_is_a_four() {
        let mut random = SmallRng::seed_from_u64(1);
        for board in [Packed(0), Packed(0x0123_f00e_1111_2220), Packed(0x0fff_ffff_ffff_ffff)] {
            let (mut cells, mut fours) = ([0_u32; 16], 0_u32);
            for _ in 0..10_000 * board.empty_count() {
                let tile = with_new_tile(board, &mut random).0 ^ board.0;
                assert!(tile.is_power_of_two() && tile.trailing_zeros() % 4 < 2, "{tile:x}");
                cells[tile.trailing_zeros() as usize / 4] += 1;
                fours += tile.trailing_zeros() % 4;
            }
            for (count, exponent) in cells.into_iter().zip(board.exponents()) {
                assert!(if exponent == 0 { count.abs_diff(10_000) < 400 } else { count == 0 }, "{cells:?}");
            }
            assert!((fours / board.empty_count()).abs_diff(1_000) < 120, "{fours}");
        }
    }
}
