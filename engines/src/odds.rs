//! Exact odds over the next few tiles, which follow from the rules alone. Forecasts and reviews both use them.

use std::cmp::Reverse;

use twenty48_core::{Board, Direction, Spawn, Tile};

/// How many new tiles ahead the risk of losing is worked out.
pub(crate) const RISK_TILES: usize = 4;
/// The longest run of merges whose chance is worked out.
const MOST_MERGES: u8 = 4;
/// The same on an open board, which has many more new tiles to try.
const MOST_OPEN_MERGES: u8 = 2;

/// The board with a new tile, if its cell is free.
pub(crate) fn with_tile(board: Board, spawn: Spawn) -> Option<Board> {
    let mut exponents = board.exponents();
    let was = std::mem::replace(&mut exponents[spawn.cell.index()], spawn.tile.exponent());
    Board::from_exponents(exponents).ok().filter(|_| was == 0)
}

/// Each new tile that can follow a push, with the board that it gives and its probability.
pub(crate) fn new_tiles(board: Board) -> impl Iterator<Item = (Spawn, Board, f64)> {
    let cells = free_cells(board) as f64;
    let spawns = board
        .empty_cells()
        .flat_map(|cell| [(Spawn { cell, tile: Tile::TWO }, 0.9), (Spawn { cell, tile: Tile::FOUR }, 0.1)]);
    spawns.filter_map(move |(spawn, share)| Some((spawn, with_tile(board, spawn)?, share / cells)))
}

/// The probability that the game ends within this many new tiles of a push, even with the safest play.
pub(crate) fn risk(pushed: Board, tiles: usize) -> f64 {
    risk_up_to(pushed, tiles, f64::INFINITY)
}

/// The same, except that it stops counting once the risk has reached `enough`.
fn risk_up_to(pushed: Board, tiles: usize, enough: f64) -> f64 {
    // A game ends only on a full board, and each move fills at most one more cell.
    if free_cells(pushed) > tiles {
        return 0.0;
    }
    let mut sum = 0.0;
    for (_, board, share) in new_tiles(pushed) {
        sum += share * least_risk(board, tiles - 1);
        if sum >= enough {
            break;
        }
    }
    sum
}

/// The risk of the safest move, or 1 if there is none.
fn least_risk(board: Board, tiles: usize) -> f64 {
    if tiles == 0 {
        return f64::from(board.is_over());
    }
    let mut pushes = [None; 4];
    for (slot, direction) in pushes.iter_mut().zip(board.legal_moves()) {
        *slot = board.push(direction).map(|next| (free_cells(next.board), next.board));
        if slot.is_some_and(|(free, _)| free > tiles) {
            return 0.0;
        }
    }
    // The roomiest board is likely to be the safest, and the others are counted only until they are known to be worse.
    pushes.sort_unstable_by_key(|next| Reverse(next.map(|(free, _)| free)));
    let mut least = 1.0_f64;
    for (_, next) in pushes.into_iter().flatten() {
        least = least.min(risk_up_to(next, tiles, least));
        if least == 0.0 {
            break;
        }
    }
    least
}

pub(crate) fn free_cells(board: Board) -> usize {
    board.empty_cells().count()
}

/// The chance that the best play makes `goal` from the board after a push, with a merge toward it on every move.
/// It is 0 if the run is too long to work out.
pub(crate) fn run_of_merges(pushed: Board, goal: Tile) -> f64 {
    let moves =
        moves_needed(pushed, goal).filter(|&moves| moves <= MOST_OPEN_MERGES || free_cells(pushed) <= RISK_TILES);
    moves.map_or(0.0, |moves| made_within(pushed, goal, moves))
}

/// The fewest moves in which the tiles could merge into `goal`, wherever they lie.
fn moves_needed(board: Board, goal: Tile) -> Option<u8> {
    (0..=MOST_MERGES).find(|moves| {
        let large_enough = board.exponents().into_iter().filter(|exponent| exponent + moves >= goal.exponent());
        large_enough.map(|exponent| 1 << exponent).sum::<u32>() >= goal.value()
    })
}

fn made_within(pushed: Board, goal: Tile, moves: u8) -> f64 {
    let best = |board: Board| {
        let pushes = Direction::ALL.into_iter().filter_map(|direction| board.push(direction));
        pushes.map(|next| made_within(next.board, goal, moves - 1)).fold(0.0, f64::max)
    };
    match moves_needed(pushed, goal) {
        Some(0) => 1.0,
        Some(needed) if needed <= moves => new_tiles(pushed).map(|(_, board, share)| share * best(board)).sum(),
        _ => 0.0,
    }
}
