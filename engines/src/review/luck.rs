//! Tells whether a new tile was unlucky, by comparing it with the others that could have come, and says what it did.

use twenty48_core::{Board, Direction, Spawn, Tile};

use super::{
    facts::{
        can_meet, can_merge, count, forced_from_home, free_cells, home, new_tiles, risk, sizes, walled_in, with_tile,
    },
    turn::{Outlook, Turn},
    words::{a_tile, is_certain, percent, place},
};
use crate::engines::{Engines, Platform};

/// A new tile that left the game worse off than new tiles do there on average.
pub(super) struct BadTile {
    /// The share of the game's prospects by which it was worse than the mean.
    pub cost: f32,
    pub reason: String,
}

impl BadTile {
    /// The new tile of this turn, unless it was as good as the mean.
    pub fn find(engines: &Engines, turn: &Turn, pause: &mut dyn FnMut()) -> Option<Self> {
        let (played, spawn) = turn.step?;
        let pushed = turn.board.push(played)?.board;
        // The default search would give each tile a depth of its own. With many tiles to compare, a short one must do.
        let depth = if free_cells(pushed) <= 3 { 3 } else { 2 };
        let mut outlook = |board| {
            let outcome = engines.search(board, engines.strongest(), Platform::Desktop, Some(depth), &mut || {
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
        let better: f64 =
            tiles.iter().filter(|(.., other)| other.points > came.points).map(|&(_, _, share, _)| share).sum();
        if cost <= 0.0 || better <= 0.0 {
            return None;
        }
        let reason = explain_new_tile(turn.board, played, spawn)
            .unwrap_or_else(|| format!("{} was worse than the average one, by the engine's rating.", name(spawn)));
        let odds = if board.is_over() {
            String::new()
        } else {
            format!(" The chance of a better tile was {}.", percent(better))
        };
        Some(Self { cost, reason: reason + &odds })
    }
}

/// What harm the new tile after a move did, as a review says it. `None` if no simple fact shows any.
pub fn explain_new_tile(before: Board, played: Direction, spawn: Spawn) -> Option<String> {
    let pushed = before.push(played)?.board;
    let (board, name) = (with_tile(pushed, spawn)?, name(spawn));
    if !board.is_over() {
        return Some(format!("{name} {}.", harm(before, pushed, spawn, board)?));
    }
    let other = a_tile(if spawn.tile == Tile::TWO { Tile::FOUR } else { Tile::TWO });
    let risk = risk(pushed, 1);
    (!is_certain(risk)).then(|| {
        format!(
            "{name} left no move. The chance of {other}, which would have kept the game going, was {}.",
            percent(1.0 - risk)
        )
    })
}

/// The sentence for a new tile that outweighed the mistake before it.
pub(super) fn worse_than_the_move(spawn: Spawn) -> String {
    format!("{} then did more harm than the move.", name(spawn))
}

fn name(spawn: Spawn) -> String {
    format!("The new {} in {}", spawn.tile, place(spawn.cell))
}

/// The boards are those before the move, after it, and with the new tile.
fn harm(before: Board, pushed: Board, spawn: Spawn, board: Board) -> Option<String> {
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
    if free_cells(board) > 2 || can_merge(board, spawn.tile) {
        return None;
    }
    Some(match sizes(board).any(|tile| can_merge(board, tile)) {
        true => format!("was not in line to merge with another {}, on a crowded board", spawn.tile),
        false => "left a crowded board with nothing to merge".into(),
    })
}
