//! Runs a review's searches in small pieces: a quick one on every board, and then the default one where it matters most.

use twenty48_core::{Board, Direction, Spawn};

use super::{
    curve, facts, moments,
    report::{Mistake, Review},
    summary,
    turn::{Turn, collapse_start, set_prospects},
};
use crate::engines::{Engines, Platform};

const SCREENING_DEPTH: u8 = 2;
/// A piece ends with the search that takes it past this many nodes.
const PIECE_NODES: u64 = 10_000;
/// The budget of a game is the first plus the second for each move, up to the third.
const BASE_NODES: u64 = 3_000_000;
const NODES_A_MOVE: u64 = 2_000;
const MOST_NODES: u64 = 24_000_000;
/// The last third of the budget goes to cheap searches only, so that a few boards in danger cannot use all of it. A
/// search is then dropped once it has paused this many times, which is after some thousands of nodes.
const MOST_PAUSES_WHEN_SHORT: u32 = 20;

/// A fall of this share of the prospects is worth the default search, even if the move looks sound.
const SUSPECT_FALL: f32 = 0.01;
/// The turns of the collapse are confirmed as if their costs were this many times higher.
const COLLAPSE_WEIGHT: f32 = 4.0;
/// The curve's evenly spread turns are confirmed as if they had this cost.
const CURVE_URGENCY: f32 = 0.001;

/// A step whose push shifts nothing, or whose new tile has no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("move {turn} (from 0) cannot be played")]
pub struct IllegalStep {
    /// The move's index, from 0.
    pub turn: u32,
}

/// A review under way. The result does not depend on when, or on which threads, its pieces run.
#[derive(Debug)]
pub struct Reviewer {
    engines: Engines,
    /// One for each move, and one for the last board.
    turns: Vec<Turn>,
    screened: usize,
    /// The turns that wait for the default search, the most urgent last.
    to_confirm: Vec<usize>,
    nodes: u64,
    /// Once `nodes` has reached this, nothing more is confirmed but the ending of a lost game.
    budget: u64,
}

impl Engines {
    /// Reviews a game all at once. [`Reviewer::advance`] says what `pause` may do.
    pub fn review(
        &self,
        start: Board,
        steps: &[(Direction, Spawn)],
        pause: &mut dyn FnMut(),
    ) -> Result<Review, IllegalStep> {
        let mut reviewer = Reviewer::new(self.clone(), start, steps)?;
        loop {
            if let Some(review) = reviewer.advance(pause) {
                return Ok(review);
            }
        }
    }
}

impl Reviewer {
    /// Plays the steps, each a move and the new tile after it. Nothing is searched yet.
    pub fn new(engines: Engines, start: Board, steps: &[(Direction, Spawn)]) -> Result<Self, IllegalStep> {
        let (mut turns, mut board, mut score) = (Vec::with_capacity(steps.len() + 1), start, 0_u32);
        for (turn, &(direction, spawn)) in (0..).zip(steps) {
            turns.push(Turn::unrated(board, score, Some((direction, spawn))));
            let pushed = board.push(direction).ok_or(IllegalStep { turn })?;
            board = facts::with_tile(pushed.board, spawn).ok_or(IllegalStep { turn })?;
            score = score.saturating_add(pushed.gained);
        }
        turns.push(Turn::unrated(board, score, None));
        let budget = (BASE_NODES + NODES_A_MOVE * steps.len() as u64).min(MOST_NODES);
        Ok(Self { engines, turns, budget, screened: 0, to_confirm: Vec::new(), nodes: 0 })
    }

    /// Sets another budget of nodes than the one for the game's length.
    pub fn with_budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// Does one piece of the work, which is about 10,000 nodes or one default search. The last piece gives the review.
    ///
    /// `pause` is called every few hundred nodes. It may yield or block, but must not search on this thread.
    pub fn advance(&mut self, pause: &mut dyn FnMut()) -> Option<Review> {
        let end = self.nodes + PIECE_NODES;
        while self.nodes < end {
            if self.screened < self.turns.len() {
                self.rate(self.screened, Some(SCREENING_DEPTH), false, pause);
                self.screened += 1;
                if self.screened == self.turns.len() {
                    set_prospects(&mut self.turns);
                    self.turns.iter_mut().for_each(|turn| turn.doubt = turn.shortfall());
                    self.to_confirm = by_urgency(&self.turns);
                }
            } else if let Some(index) = next_of_ending(&self.turns) {
                self.rate(index, None, false, pause);
            } else if self.nodes < self.budget
                && let Some(index) = self.to_confirm.pop()
            {
                if !self.turns[index].confirmed {
                    self.rate(index, None, 3 * self.nodes >= 2 * self.budget, pause);
                }
            } else {
                return Some(self.conclude(pause));
            }
        }
        None
    }

    /// The nodes searched so far in screening and confirming moves.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// How many moves the quick search doubts and the default search has not rated. They do not count as mistakes.
    pub fn unconfirmed(&self) -> usize {
        self.turns.iter().filter(|turn| turn.is_suspect() && !turn.confirmed).count()
    }

    fn rate(&mut self, index: usize, depth: Option<u8>, may_drop: bool, pause: &mut dyn FnMut()) {
        let (engines, turn, mut pauses) = (&self.engines, &mut self.turns[index], 0);
        let drops = |pauses| may_drop && pauses > MOST_PAUSES_WHEN_SHORT;
        let outcome = engines.search(turn.board, engines.strongest(), Platform::Desktop, depth, &mut || {
            pause();
            pauses += 1;
            drops(pauses)
        });
        self.nodes += u64::from(outcome.nodes);
        if drops(pauses) {
            return;
        }
        turn.rate(engines, outcome.moves());
        turn.confirmed = depth.is_none();
    }

    fn conclude(&mut self, pause: &mut dyn FnMut()) -> Review {
        set_prospects(&mut self.turns);
        let (engines, turns, has_fit) = (&self.engines, &self.turns[..], self.engines.network().fit().is_some());
        let lessons = moments::find(engines, turns, has_fit, pause);
        Review {
            engine: engines.strongest(),
            accuracy: accuracy(turns),
            mistakes: (0..).zip(turns).filter_map(|(index, turn)| mistake(index, turn)).collect(),
            curve: curve::points(turns, &lessons.moments, has_fit),
            summary: summary::write(turns, &lessons, has_fit),
            turning_point: lessons.turning_point,
            moments: lessons.moments,
        }
    }
}

/// The next turn to confirm, whatever the budget, so that a lost game's last fall is always explained. They run back from
/// the last board to one on which the default search still finds half of the prospects.
fn next_of_ending(turns: &[Turn]) -> Option<usize> {
    let half = turns.last()?.prospects / 2.0;
    let mut ending = (collapse_start(turns)?..turns.len()).rev();
    ending
        .find(|&index| !turns[index].confirmed || turns[index].best.points >= half)
        .filter(|&index| !turns[index].confirmed)
}

/// The screened turns that are worth the default search, the most urgent last.
fn by_urgency(turns: &[Turn]) -> Vec<usize> {
    let mut urgency = vec![0.0_f32; turns.len()];
    curve::even_turns(turns.len()).for_each(|index| urgency[index] = CURVE_URGENCY);
    let collapse = collapse_start(turns).unwrap_or(turns.len());
    for (index, pair) in turns.windows(2).enumerate() {
        let (turn, next) = (&pair[0], &pair[1]);
        let suspected = if turn.is_suspect() { turn.cost_of(turn.played).max(f32::MIN_POSITIVE) } else { 0.0 };
        let mut cost = suspected.max(turn.fall(next));
        if index >= collapse {
            cost = COLLAPSE_WEIGHT * cost.max(SUSPECT_FALL);
        }
        if cost < SUSPECT_FALL {
            urgency[index] = urgency[index].max(suspected);
        } else {
            // A fall is true only if the same search rates the boards on both sides of it.
            urgency[index..=index + 1].iter_mut().for_each(|urgency| *urgency = urgency.max(cost));
        }
    }
    let mut order: Vec<_> = (0..turns.len()).filter(|&index| urgency[index] > 0.0).collect();
    order.sort_by(|&a, &b| urgency[a].total_cmp(&urgency[b]));
    order
}

fn mistake(index: u32, turn: &Turn) -> Option<Mistake> {
    let ((played, _), best) = (turn.step?, turn.preferred?);
    turn.is_mistake().then_some(Mistake { turn: index, played, best, loss: turn.best.value - turn.played.value })
}

fn accuracy(turns: &[Turn]) -> f64 {
    // Without the square root, the last few moves of a lost game would outweigh all the others.
    let weight = |turn: &Turn| turn.step.map_or(0.0, |_| f64::from(turn.cost_of(turn.worst)).sqrt());
    let sum = |share: fn(&Turn) -> Option<f32>| -> f64 {
        turns.iter().filter_map(|turn| Some(weight(turn) * f64::from(share(turn)?))).sum()
    };
    let confirmed = sum(|turn| turn.confirmed.then(|| turn.shortfall()));
    if confirmed == 0.0 {
        return 100.0;
    }
    // The doubts that the budget did not reach count as far as the others were borne out.
    let borne_out = (confirmed / sum(|turn| turn.confirmed.then_some(turn.doubt))).min(1.0);
    let unconfirmed = borne_out * sum(|turn| (!turn.confirmed).then_some(turn.doubt));
    100.0 * (1.0 - (confirmed + unconfirmed) / sum(|_| Some(1.0))).max(0.0)
}
