//! Picks the turns that a player can learn most from, and the one on which a lost game turned.

use super::{
    choice::{Choice, Theme},
    luck::{BadTile, worse_than_the_move},
    report::{Moment, MomentKind},
    turn::{Turn, collapse_start},
};
use crate::{engines::Engines, forecast::target};

const MOST_MOMENTS: usize = 12;
/// The least cost of each kind, as a share of the game's prospects.
const BLUNDER: f32 = 0.2;
const MISTAKE: f32 = 0.05;
const INACCURACY: f32 = 0.003;
const BAD_LUCK: f32 = 0.05;

/// How many of the costliest turns are examined, in the collapse and before it. This bounds the work on new tiles.
const MOST_EXAMINED: usize = 60;
/// These keep the end of the game, or one fault, from taking every place.
const MOST_IN_COLLAPSE: usize = 5;
const MOST_OF_A_THEME: usize = 3;
/// The same theme again within the first of these many moves, or the same words within the second, is the same lesson.
const REPEAT_MOVES: [u32; 2] = [4, 40];
/// A turn that cost this much is shown even if it repeats a lesson.
const GRAVE: f32 = 0.5;

/// What a game has to teach.
pub(super) struct Lessons {
    pub moments: Vec<Moment>,
    pub turning_point: Option<u32>,
    /// The theme of each of the costliest choices, whether or not it became a moment.
    pub themes: Vec<Theme>,
}

struct Candidate {
    moment: Moment,
    /// `None` for bad luck.
    theme: Option<Theme>,
    cost: f32,
}

impl Candidate {
    /// Whether it teaches something that the others do not.
    fn adds_to(&self, others: &[Self]) -> bool {
        let subject = |candidate: &Self| candidate.moment.reason.split('.').next().map(str::to_owned);
        let repeats = |other: &Self| {
            self.moment.turn.abs_diff(other.moment.turn) <= REPEAT_MOVES[usize::from(subject(self) == subject(other))]
        };
        let mut alike = others.iter().filter(|other| other.theme == self.theme);
        let room = match self.theme {
            Some(Theme::Unexplained) => usize::from(self.cost >= MISTAKE),
            _ => MOST_OF_A_THEME,
        };
        alike.clone().count() < room && !alike.any(repeats)
    }
}

pub(super) fn find(engines: &Engines, turns: &[Turn], has_fit: bool, pause: &mut dyn FnMut()) -> Lessons {
    let (moves, collapse) = (turns.len() - 1, collapse_start(turns));
    let split = collapse.unwrap_or(moves);
    let weight = |&index: &usize| {
        let fall = turns[index].fall_after_move(&turns[index + 1]);
        turns[index].choice_cost().max(if fall >= BAD_LUCK { fall } else { 0.0 })
    };
    let mut costliest: Vec<_> = (0..split).filter(|index| weight(index) >= INACCURACY).collect();
    costliest.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let examined = costliest.into_iter().take(MOST_EXAMINED).chain(split..moves);
    let mut candidates: Vec<_> = examined.filter_map(|index| examine(engines, turns, index, has_fit, pause)).collect();
    candidates.sort_by(|a, b| b.cost.total_cmp(&a.cost));

    let in_collapse = |candidate: &Candidate| candidate.moment.turn as usize >= split;
    let matters =
        |candidate: &Candidate| candidate.cost >= if candidate.theme.is_some() { INACCURACY } else { BAD_LUCK };
    // A lost game always has a moment in its collapse, however little was left to lose.
    let last_straw = candidates.iter().find(|candidate| in_collapse(candidate)).map(|candidate| candidate.moment.turn);
    let turning_point = collapse.and_then(|_| turning_point(turns, &candidates));
    let themes =
        candidates.iter().filter(|candidate| matters(candidate)).filter_map(|candidate| candidate.theme).collect();

    let is_needed = |candidate: &Candidate| [last_straw, turning_point].contains(&Some(candidate.moment.turn));
    let (mut picked, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_needed);
    for candidate in others.into_iter().filter(matters) {
        let crowds =
            in_collapse(&candidate) && picked.iter().filter(|other| in_collapse(other)).count() >= MOST_IN_COLLAPSE;
        if picked.len() < MOST_MOMENTS && (candidate.cost >= GRAVE || !crowds && candidate.adds_to(&picked)) {
            picked.push(candidate);
        }
    }
    let mut moments: Vec<_> = picked.into_iter().map(|candidate| candidate.moment).collect();
    moments.sort_by_key(|moment| moment.turn);
    Lessons { moments, turning_point, themes }
}

/// Blames a turn on its choice or on its new tile, if either cost anything.
fn examine(
    engines: &Engines,
    turns: &[Turn],
    index: usize,
    has_fit: bool,
    pause: &mut dyn FnMut(),
) -> Option<Candidate> {
    let (turn, next) = (&turns[index], &turns[index + 1]);
    let ((played, spawn), best) = (turn.step?, turn.preferred.filter(|_| turn.confirmed)?);
    let moment = |kind, reason, before: f32, after: f32| Moment {
        turn: index as u32,
        kind,
        played,
        best,
        reason,
        target: target(turn.board),
        chance_before: has_fit.then_some(before),
        chance_after: has_fit.then_some(after),
    };
    pause();

    // A player who takes a needless risk and loses by it was not unlucky.
    let (cost, fall) = (turn.choice_cost(), turn.fall_after_move(next));
    if cost < MISTAKE
        && fall > cost
        && let Some(tile) = BadTile::find(engines, turn, pause)
        && let luck = tile.cost.min(fall)
        && luck > cost
        && (luck >= BAD_LUCK || cost < INACCURACY)
    {
        let after = turn.chance_on(next).min(turn.played.chance);
        let moment = moment(MomentKind::BadLuck, tile.reason, turn.played.chance, after);
        return Some(Candidate { moment, theme: None, cost: luck });
    }
    let kind = match cost {
        BLUNDER.. => MomentKind::Blunder,
        MISTAKE.. => MomentKind::Mistake,
        _ if turn.is_mistake() => MomentKind::Inaccuracy,
        _ => return None,
    };
    let (theme, reason) = Choice::new(turn.board, played, best)?.explain();
    let (reason, cost) = match cost >= MISTAKE && turn.tile_outweighs_choice(next) {
        true => (format!("{reason} {}", worse_than_the_move(spawn)), fall),
        false => (reason, cost),
    };
    Some(Candidate { moment: moment(kind, reason, turn.best.chance, turn.played.chance), theme: Some(theme), cost })
}

/// The candidate with the largest drop in the expected score that is never half regained.
fn turning_point(turns: &[Turn], candidates: &[Candidate]) -> Option<u32> {
    let lasting_drop = |candidate: &Candidate| {
        let index = candidate.moment.turn as usize;
        let (before, after) = (turns[index].expected_score(), turns[index + 1].expected_score());
        let lasts = turns[index + 1..].iter().all(|later| later.expected_score() < (before + after) / 2.0);
        lasts.then_some((candidate.moment.turn, before - after))
    };
    candidates.iter().filter_map(lasting_drop).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(turn, _)| turn)
}
