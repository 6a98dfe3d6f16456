//! Tells the story of a game in a few sentences: how it ended, how the board got there, and one habit to change.

use twenty48_core::Tile;

use super::{
    choice::{Choice, Theme},
    facts::{count, free_cells, home, merges, risk, sizes},
    moments::Lessons,
    report::{Moment, MomentKind},
    turn::{COLLAPSE_MOVES, Turn, collapse_start},
    words::{counted, estimate, move_name, number, percent},
};
use crate::forecast::target;

/// The corner is worth a sentence once the largest tile is this large.
const LEAST_CORNER_TILE: u32 = 64;
/// A board with no more free cells than this is crowded.
const CROWDED: usize = 3;
/// A stretch of fewer moves than this is not worth a sentence.
const LEAST_STRETCH: usize = 8;
/// A board with this many sizes of tile is tight even in the best play.
const MANY_SIZES: usize = 10;

pub(super) fn write(turns: &[Turn], lessons: &Lessons, has_fit: bool) -> String {
    let moves = turns.len() - 1;
    let last = &turns[moves];
    let Some(largest) = last.board.max_tile().filter(|_| moves > 0) else { return "No move has been made.".into() };
    let (moves, points) = (counted(moves, "move"), counted(last.score as usize, "point"));
    let result = format!("{points} and a largest tile of {largest}");
    let corner = lost_corner(turns, largest).filter(|_| !lessons.themes.is_empty());
    let habit = habit(lessons, corner.is_some());
    let sentences = if last.board.is_over() {
        let turning = lessons.moments.iter().find(|moment| Some(moment.turn) == lessons.turning_point);
        let turning = turning.map(|moment| turning_point(turns, moment, &lessons.moments));
        [
            Some(format!("The game ended after {moves}, with {result}.")),
            corner,
            Some(clutter(turns, largest)),
            turning,
            finale(turns, lessons),
            habit,
        ]
    } else {
        let (chance, target) = (estimate(last.best.chance), target(last.board));
        let outlook = has_fit.then(|| format!("From there, the engine's chance of making {target} would be {chance}."));
        [
            Some(format!("After {moves} the game has {result}, and moves are still left.")),
            outlook,
            corner,
            costliest(turns, lessons),
            None,
            habit,
        ]
    };
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Says that the largest tile left its corner for good, or seldom had one.
fn lost_corner(turns: &[Turn], largest: Tile) -> Option<String> {
    let is_large = |turn: &Turn| turn.board.max_tile().is_some_and(|tile| tile.value() >= LEAST_CORNER_TILE);
    let since = &turns[turns.iter().position(is_large)?..];
    let at_home = since.iter().filter(|turn| home(turn.board).is_some()).count();
    if since.len() >= LEAST_STRETCH && 2 * at_home < since.len() {
        let how_often = match at_home {
            0 => "never in a corner".into(),
            _ => format!("in a corner only {} of the time", percent(at_home as f64 / since.len() as f64)),
        };
        return Some(format!("From your first {LEAST_CORNER_TILE} on, your largest tile was {how_often}."));
    }
    let left = turns.iter().rposition(|turn| home(turn.board).is_some())?;
    let is_same_tile = turns[left].board.max_tile() == Some(largest) && count(turns[left].board, largest) == 1;
    (turns.len() - 1 - left >= LEAST_STRETCH && is_same_tile)
        .then(|| format!("Your {largest} left its corner at {} and never got back to one.", move_name(left)))
}

/// Says what filled the last board, and since when.
fn clutter(turns: &[Turn], largest: Tile) -> String {
    let (moves, board) = (turns.len() - 1, turns[turns.len() - 1].board);
    // Small tiles come and go, so a pair counts only if it is large for this game.
    let least = (largest.value() / 8).clamp(16, 128);
    let mut pairs = sizes(board).filter(|&tile| tile.value() >= least && count(board, tile) > 1);
    if let Some(story) = pairs.find_map(|tile| stranded(turns, tile)) {
        return story;
    }
    let crowded = turns[..moves].iter().rev().take_while(|turn| free_cells(turn.board) <= CROWDED).count();
    let pace = match crowded {
        LEAST_STRETCH.. => {
            format!("For the last {} moves you never had more than {CROWDED} free cells", number(crowded))
        }
        _ => {
            let roomy = &turns[moves.saturating_sub(crowded + 1)];
            format!(
                "The end came quickly: {} earlier you had {}",
                counted(moves.min(crowded + 1), "move"),
                counted(free_cells(roomy.board), "free cell")
            )
        }
    };
    match sizes(board).count() {
        sizes @ MANY_SIZES.. => {
            format!("{pace}. The last board has {sizes} sizes of tile, which leaves little room to work in.")
        }
        _ => format!("{pace}."),
    }
}

/// Tells of equal tiles that lay apart for a long time before the end, and of the chances to join them.
fn stranded(turns: &[Turn], tile: Tile) -> Option<String> {
    let moves = turns.len() - 1;
    let waits = |turn: &&Turn| {
        count(turn.board, tile) > 1 && turn.step.is_some_and(|(played, _)| !merges(turn.board, played, tile))
    };
    let waited = turns[..moves].iter().rev().take_while(waits).count();
    if waited < LEAST_STRETCH {
        return None;
    }
    let missed = |&index: &usize| {
        let turn = &turns[index];
        let choice = || Choice::new(turn.board, turn.step?.0, turn.preferred?);
        turn.is_mistake() && choice().is_some_and(|choice| choice.misses_pair(tile))
    };
    let chances = (moves - waited..moves).filter(missed);
    let costliest = chances.clone().max_by(|&a, &b| turns[a].choice_cost().total_cmp(&turns[b].choice_cost()));
    let always_two = turns[moves - waited..].iter().all(|turn| count(turn.board, tile) == 2);
    let (waited, how_many) = (number(waited), if always_two { "two" } else { "two or more" });
    let story = format!("For the last {waited} moves, {how_many} {tile}s took up room and never merged.");
    Some(match (chances.count(), costliest.map(move_name)) {
        (_, None) => story,
        (1, Some(name)) => format!("{story} You passed up a chance to bring them together at {name}."),
        (times, Some(name)) => {
            format!(
                "{story} You passed up at least {} chances to bring them together, above all at {name}.",
                number(times)
            )
        }
    })
}

fn turning_point(turns: &[Turn], moment: &Moment, moments: &[Moment]) -> String {
    let (index, Moment { played, best, target, .. }) = (moment.turn as usize, moment);
    let (name, is_last) = (move_name(index), index + 2 == turns.len());
    let risk_of = |direction| turns[index].board.push(direction).map_or(1.0, |pushed| risk(pushed.board, 1));
    let chances = moment.chance_before.zip(moment.chance_after).filter(|(before, after)| before - after >= 0.05);
    let fell = chances.map_or(String::new(), |(before, after)| {
        format!(": the engine's chance of making {target} fell from {} to {}", estimate(before), estimate(after))
    });
    let follows_mistake = moments.iter().any(|earlier| {
        matches!(earlier.kind, MomentKind::Blunder | MomentKind::Mistake)
            && (index.saturating_sub(COLLAPSE_MOVES)..index).contains(&(earlier.turn as usize))
    });
    match moment.kind {
        MomentKind::BadLuck if is_last && turns[index].board.legal_moves().all(|way| risk_of(way) > 0.5) => {
            "At the last move only a lucky tile could keep the game going, and it did not come.".into()
        }
        MomentKind::BadLuck if follows_mistake => {
            format!("The turning point was the new tile after {name}, soon after a mistake{fell}.")
        }
        MomentKind::BadLuck => format!("The turning point was bad luck, in the new tile after {name}{fell}."),
        _ if is_last && risk_of(*best) == 0.0 => {
            let hope = moment.chance_before.filter(|&chance| chance >= 0.05).map_or(String::new(), |chance| {
                format!(", and the engine's chance of making {target} from there was {}", estimate(chance))
            });
            format!("Even at the last move, moving {best} would have kept the game going{hope}.")
        }
        MomentKind::Blunder | MomentKind::Mistake if turns[index].tile_outweighs_choice(&turns[index + 1]) => {
            format!(
                "The turning point was {name}: moving {played} was a mistake, and a worse blow came with the new tile."
            )
        }
        _ => format!("The turning point was {name}, where moving {best} was better than moving {played}{fell}."),
    }
}

/// Names the worst of the collapse, if the turning point came before it.
fn finale(turns: &[Turn], lessons: &Lessons) -> Option<String> {
    let start =
        collapse_start(turns).filter(|&start| lessons.turning_point.is_none_or(|turn| (turn as usize) < start))?;
    let fall = |moment: &&Moment| turns[moment.turn as usize].fall(&turns[moment.turn as usize + 1]);
    let late = lessons.moments.iter().filter(|moment| moment.turn as usize >= start);
    let worst = late.max_by(|a, b| fall(a).total_cmp(&fall(b)))?;
    let what = if worst.kind == MomentKind::BadLuck { "the new tile after" } else { "your choice at" };
    Some(format!("Near the end, the heaviest blow was {what} {}.", move_name(worst.turn as usize)))
}

/// For a game that is not over, names the choice that cost most.
fn costliest(turns: &[Turn], lessons: &Lessons) -> Option<String> {
    let choices = lessons.moments.iter().filter(|moment| moment.kind != MomentKind::BadLuck);
    let cost = |moment: &&Moment| turns[moment.turn as usize].choice_cost();
    let costliest = choices.max_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    Some(format!("The choice most worth another look is {}.", move_name(costliest.turn as usize)))
}

/// Advice on the commonest theme of the costly choices. A player who keeps no corner is told of that first.
fn habit(lessons: &Lessons, lost_corner: bool) -> Option<String> {
    const ADVICE: [(Theme, &str); 6] = [
        (Theme::Risk, "when the board is nearly full, check that your move leaves a merge to play"),
        (Theme::Room, "when few cells are free, choose the move that merges most or lines up a merge"),
        (Theme::Order, "keep your big tiles side by side in order of size, with no small tile between them"),
        (Theme::Merge, "merge big tiles as soon as they line up, before another move parts them"),
        (Theme::LineUp, "look for equal tiles in neighbouring rows or columns, which one move can often line up"),
        (Theme::Corner, "keep your largest tile in one corner, and keep its row full so that it cannot slide"),
    ];
    if lessons.themes.is_empty() {
        return Some("The review found no costly choice.".into());
    }
    let times = |theme: Theme| lessons.themes.iter().filter(|&&other| other == theme).count();
    let comes_first = |theme: Theme| lost_corner && theme == Theme::Corner;
    let repeated = ADVICE.into_iter().filter(|&(theme, _)| times(theme) + usize::from(comes_first(theme)) >= 2);
    let (_, advice) = repeated.max_by_key(|&(theme, _)| (comes_first(theme), times(theme)))?;
    Some(format!("To work on: {advice}."))
}
