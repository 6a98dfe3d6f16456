//! Tells the story of a game in a few sentences: how it ended, how the board got there, and one habit to change.

use twenty48_core::{Board, Tile};

use super::{
    choice::Theme,
    facts::{count, free_cells, home, risk, sizes},
    moments::Lessons,
    report::{Moment, MomentKind},
    turn::Turn,
    words::{counted, is_certain, list, move_name, number, percent, several},
};
use crate::forecast::target;

/// The corner is worth a sentence once the largest tile is this large.
const LEAST_CORNER_TILE: u32 = 64;
/// A board with no more free cells than this is crowded.
const CROWDED: usize = 3;
/// A stretch of fewer moves than this is not worth a sentence.
const LEAST_STRETCH: usize = 8;

pub(super) fn write(turns: &[Turn], lessons: &Lessons, has_fit: bool) -> String {
    let moves = turns.len() - 1;
    let last = &turns[moves];
    let Some(largest) = last.board.max_tile().filter(|_| moves > 0) else { return "No move has been made.".into() };
    let result = format!(
        "after {}, with {} and a largest tile of {largest}",
        counted(moves, "move"),
        counted(last.score as usize, "point")
    );
    let sentences = if last.board.is_over() {
        let turning = lessons.moments.iter().find(|moment| Some(moment.turn) == lessons.turning_point);
        [
            Some(format!("The game ended {result}.")),
            lost_corner(turns, largest),
            clutter(turns),
            turning.map(|moment| turning_point(turns, moment, has_fit)),
            habit(lessons),
        ]
    } else {
        let outlook = has_fit.then(|| {
            let (chance, target) = (percent(last.best.chance.min(0.999).into()), target(last.board));
            format!("From there the engine's chance of making {target} would be {chance}.")
        });
        [
            Some(format!("The game stops {result}, and moves are still left.")),
            outlook,
            costliest(turns, lessons),
            habit(lessons),
            None,
        ]
    };
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Says that the largest tile left its corner for good, or seldom had one.
fn lost_corner(turns: &[Turn], largest: Tile) -> Option<String> {
    let first =
        turns.iter().position(|turn| turn.board.max_tile().is_some_and(|tile| tile.value() >= LEAST_CORNER_TILE))?;
    let (boards, at_home) =
        (turns.len() - first, turns[first..].iter().filter(|turn| home(turn.board).is_some()).count());
    if boards >= LEAST_STRETCH && 2 * at_home < boards {
        let share = percent(at_home as f64 / boards as f64);
        return Some(match at_home {
            0 => format!("From your first {LEAST_CORNER_TILE} on, your largest tile was never in a corner."),
            _ => format!(
                "From your first {LEAST_CORNER_TILE} on, your largest tile was in a corner for only {share} of the time."
            ),
        });
    }
    let left = turns.iter().rposition(|turn| home(turn.board).is_some())?;
    (turns.len() - 1 - left >= LEAST_STRETCH && turns[left].board.max_tile() == Some(largest))
        .then(|| format!("Your {largest} left its corner at {} and never got back to one.", move_name(left)))
}

/// Says when the board filled up, and with what.
fn clutter(turns: &[Turn]) -> Option<String> {
    let (moves, board) = (turns.len() - 1, turns.last()?.board);
    let crowded = turns[..moves].iter().rev().take_while(|turn| free_cells(turn.board) <= CROWDED).count();
    let filled = match crowded {
        LEAST_STRETCH.. => {
            format!("For the last {} moves you never had more than {CROWDED} free cells, and the", number(crowded))
        }
        _ => "The".into(),
    };
    let different = sizes(board).count();
    Some(match stranded(board) {
        Some(stranded) if different < 11 => {
            format!("{filled} last board is clogged by equal tiles that lie apart, such as {stranded}.")
        }
        _ => {
            format!("{filled} last board holds {different} different sizes of tile, which left little room to work in.")
        }
    })
}

/// The largest tiles that have an equal on the board.
fn stranded(board: Board) -> Option<String> {
    let repeated = sizes(board).map(|tile| (count(board, tile), tile)).filter(|&(count, _)| count > 1);
    let names: Vec<_> = repeated.take(2).map(|(count, tile)| several(count, tile)).collect();
    (!names.is_empty()).then(|| list(&names))
}

fn turning_point(turns: &[Turn], moment: &Moment, has_fit: bool) -> String {
    let (index, Moment { played, best, target, .. }) = (moment.turn as usize, moment);
    let (name, turn) = (move_name(index), &turns[index]);
    if moment.kind == MomentKind::BadLuck {
        let risk = turn.board.push(*played).map_or(0.0, |pushed| risk(pushed.board, 1));
        return match risk {
            0.5.. if !is_certain(risk) => {
                format!("By {name} only a lucky tile could save the game, and it did not come.")
            }
            _ => format!("The game turned on an unlucky new tile after {name}."),
        };
    }
    let chance = turn.best.chance;
    if has_fit && chance >= 0.5 {
        let chance = percent(chance.min(0.999).into());
        format!(
            "It could still be saved at {name}: by moving {best}, the engine's chance of making {target} was {chance}."
        )
    } else {
        format!("The game turned at {name}, where moving {best} was better than moving {played}.")
    }
}

/// For a game that is not over, names the choice that cost most.
fn costliest(turns: &[Turn], lessons: &Lessons) -> Option<String> {
    let choices = lessons.moments.iter().filter(|moment| moment.kind != MomentKind::BadLuck);
    let cost = |moment: &&Moment| turns[moment.turn as usize].choice_cost();
    Some(match choices.max_by(|a, b| cost(a).total_cmp(&cost(b))) {
        Some(moment) => format!("The choice most worth another look is {}.", move_name(moment.turn as usize)),
        None => "No choice stands out as costly.".into(),
    })
}

/// Advice on the commonest theme of the costly choices.
fn habit(lessons: &Lessons) -> Option<String> {
    const ADVICE: [(Theme, &str); 5] = [
        (Theme::Risk, "when the board is nearly full, check that a merge will be left after your move"),
        (Theme::Room, "when few cells are free, choose the move that merges most or lines up a merge"),
        (Theme::Order, "keep your big tiles side by side in order of size, with no small tile between them"),
        (Theme::Merge, "bring equal tiles together, and merge them before another move parts them"),
        (Theme::Corner, "keep your largest tile in one corner, and keep its row full so that it cannot slide"),
    ];
    let times = |theme: Theme| lessons.themes.iter().filter(|&&other| other == theme).count();
    let (theme, advice) = ADVICE.into_iter().max_by_key(|&(theme, _)| times(theme))?;
    (times(theme) >= 2).then(|| format!("To work on: {advice}."))
}
