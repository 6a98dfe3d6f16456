//! Tells whether a new tile was unlucky, by comparing it with the others that could have come, and says what it did.

use twenty48_core::{Board, Spawn, Tile};

use super::{
    facts::{can_meet, can_merge, count, forced_from_home, free_cells, home, new_tiles, risk, sizes, walled_in},
    turn::{Outlook, Turn},
    words::{a_tile, percent, place},
};
use crate::engines::{Engines, Platform};

/// The tiles are compared at one depth, since the default search would give each a depth of its own.
const DEPTH: u8 = 3;

/// A new tile that left the game worse off than new tiles do there on average.
pub(super) struct BadTile {
    /// The board before the move.
    before: Board,
    /// The board after the move, before the tile.
    pushed: Board,
    spawn: Spawn,
    board: Board,
    /// The share of the game's prospects by which it was worse than the mean.
    pub cost: f32,
    /// The probability of a better tile.
    better: f64,
}

impl BadTile {
    /// The new tile of this turn, unless it was as good as the mean.
    pub fn find(engines: &Engines, turn: &Turn, pause: &mut dyn FnMut()) -> Option<Self> {
        let (played, spawn) = turn.step?;
        let pushed = turn.board.push(played)?.board;
        let mut outlook = |board| {
            let outcome = engines.search(board, engines.strongest(), Platform::Desktop, Some(DEPTH), &mut || {
                pause();
                false
            });
            outcome.moves().first().map(|best| Outlook::after(engines, board, best)).unwrap_or_default()
        };
        let tiles: Vec<_> =
            new_tiles(pushed).map(|(tile, board, share)| (tile, board, share, outlook(board))).collect();
        let &(_, board, _, came) = tiles.iter().find(|(tile, ..)| *tile == spawn)?;
        let mean =
            |of: fn(&Outlook) -> f32| tiles.iter().map(|(.., share, other)| *share as f32 * of(other)).sum::<f32>();
        let cost =
            ((mean(|other| other.points) - came.points) / turn.prospects).max(mean(|other| other.chance) - came.chance);
        let better = tiles.iter().filter(|(.., other)| other.points > came.points).map(|&(_, _, share, _)| share).sum();
        (cost > 0.0 && better > 0.0).then_some(Self { before: turn.board, pushed, spawn, board, cost, better })
    }

    pub fn explain(&self) -> String {
        let tile = format!("The new {} in {}", self.spawn.tile, place(self.spawn.cell));
        if self.board.is_over() {
            let other = if self.spawn.tile == Tile::TWO { Tile::FOUR } else { Tile::TWO };
            let odds = percent(1.0 - risk(self.pushed, 1));
            return format!(
                "{tile} left no move. The chance of {}, which would have kept the game going, was {odds}.",
                a_tile(other)
            );
        }
        let odds = format!("The chance of a better tile was {}.", percent(self.better));
        match self.harm() {
            Some(harm) => format!("{tile} {harm}. {odds}"),
            None => format!("{tile} was worse than the average one, by the engine's rating. {odds}"),
        }
    }

    fn harm(&self) -> Option<String> {
        let Self { before, pushed, spawn, board, .. } = *self;
        let largest = board.max_tile().filter(|&tile| count(board, tile) == 1 && count(before, tile) == 1);
        if let Some(largest) = largest.filter(|_| home(before) == Some(spawn.cell) && home(board).is_none()) {
            return Some(format!("took the corner that your {largest} had just left"));
        }
        if let Some(largest) = largest.filter(|_| forced_from_home(board).is_some()) {
            return Some(format!("left only one move, which pulls your {largest} out of its corner"));
        }
        if let Some(tile) = sizes(pushed).find(|&tile| can_merge(pushed, tile) && !can_merge(board, tile)) {
            return Some(format!("came between two {tile}s that were ready to merge"));
        }
        let mut pairs = sizes(pushed).filter(|&tile| tile.value() >= 16 && count(pushed, tile) > 1);
        if let Some(tile) = pairs.find(|&tile| can_meet(pushed, tile) && !can_meet(board, tile)) {
            return Some(format!("blocked the move that would have lined up two {tile}s"));
        }
        if walled_in(board).any(|(cell, _)| cell == spawn.cell) {
            return Some("landed among much larger tiles, with nothing to merge with".into());
        }
        if free_cells(board) <= 2 && !sizes(board).any(|tile| can_merge(board, tile)) {
            return Some("left a crowded board with nothing to merge".into());
        }
        if free_cells(board) <= 2 && !can_merge(board, spawn.tile) {
            return Some(format!("had no other {} to merge with, on a crowded board", spawn.tile));
        }
        None
    }
}
