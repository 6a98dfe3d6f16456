//! Chooses the turns of a review's curve: few enough to send, and with every sharp drop.

use std::collections::BTreeSet;

use super::{
    report::{CurvePoint, Moment},
    turn::Turn,
};
use crate::forecast::target;

const EVEN_POINTS: usize = 200;
/// A fall of this share of the game's prospects in one turn is sharp.
const SHARP: f32 = 0.02;
const MOST_DROPS: usize = 120;
/// The end of a game is kept board by board, for a plot to zoom in on.
const LAST_POINTS: usize = 61;

/// Evenly spread indices below `boards`, the first and the last among them.
pub(super) fn even_turns(boards: usize) -> impl Iterator<Item = usize> {
    let points = boards.min(EVEN_POINTS);
    (0..points).map(move |point| point * (boards - 1) / (points - 1).max(1))
}

pub(super) fn points(turns: &[Turn], moments: &[Moment], has_fit: bool) -> Vec<CurvePoint> {
    let mut kept: BTreeSet<_> =
        even_turns(turns.len()).chain(turns.len().saturating_sub(LAST_POINTS)..turns.len()).collect();

    let falls = turns.windows(2).map(|pair| pair[0].fall(&pair[1]));
    let mut drops: Vec<_> = falls.enumerate().filter(|&(_, fall)| fall >= SHARP).collect();
    drops.sort_by(|a, b| b.1.total_cmp(&a.1));
    kept.extend(drops.iter().take(MOST_DROPS).flat_map(|&(index, _)| [index, index + 1]));

    for index in moments.iter().map(|moment| moment.turn as usize) {
        // With the highest later point, the curve shows whether a moment's drop was regained.
        let highest = |&a: &usize, &b: &usize| turns[a].expected_score().total_cmp(&turns[b].expected_score());
        kept.extend([index, index + 1].into_iter().chain((index + 1..turns.len()).max_by(highest)));
    }

    let point = |index: usize| {
        let turn = &turns[index];
        CurvePoint {
            turn: index as u32,
            score: turn.score,
            value: turn.best.value,
            target: target(turn.board),
            chance: has_fit.then_some(turn.best.chance),
            expected_score: has_fit.then_some(turn.expected_score()),
        }
    };
    kept.into_iter().map(point).collect()
}
