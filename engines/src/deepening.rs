//! Decides how deep the network's default search goes: far where a game can be lost, and little elsewhere.
//!
//! It counts nodes and never time, so a board always gets the same answer.

use twenty48_ai::Outcome;
use twenty48_core::Board;

/// The length of the transposition table, of which each level takes the part that it needs.
pub(crate) const TABLE_ENTRIES: usize = 1 << 16;
const LEAST_DEPTH: u8 = 2;

/// A search starts another level while it has used fewer nodes than this, by how many different tiles of 16 or more
/// the board has. Those cannot merge with each other, and each one more makes a loss several times as likely.
const NODES_BY_SIZES: [u32; 11] = [60, 60, 60, 60, 60, 60, 100, 400, 2000, 10_000, MOST_NODES];
/// If the last level changed the best value by some share of it, the board is unsettled, and is allowed that share of these nodes.
const NODES_IF_UNSETTLED: f32 = 200_000.0;
/// No level starts beyond this many nodes. A level takes up to about ten times as many as all before it.
const MOST_NODES: u32 = 20_000;
/// A best move that leads by this share of its value is hardly ever overtaken, so it is allowed only a few nodes.
const CLEAR_LEAD: f32 = 0.03;
const NODES_IF_CLEAR: u32 = 300;

/// A function that is given each finished level of a search of `board`, and says whether to start another.
pub(crate) fn rule(board: Board) -> impl FnMut(&Outcome) -> bool {
    let sizes = board.exponents().into_iter().fold(0_u32, |sizes, exponent| sizes | 1 << exponent);
    let by_sizes = NODES_BY_SIZES[((sizes >> 4).count_ones() as usize).min(NODES_BY_SIZES.len() - 1)];
    let mut value_before = 0.0;
    move |level| {
        let (best, second) = (level.moves()[0].value, level.moves().get(1).map_or(0.0, |second| second.value));
        let change = (best - value_before).abs() / best.max(1.0);
        value_before = best;
        let most = if best - second > CLEAR_LEAD * best { NODES_IF_CLEAR } else { MOST_NODES };
        let allowed = by_sizes.max((change * NODES_IF_UNSETTLED) as u32).min(most);
        level.depth < LEAST_DEPTH || level.nodes < allowed
    }
}
