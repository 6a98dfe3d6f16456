//! One turn of a game as the engine rates it, and what its choice and its new tile cost.

use twenty48_ai::RatedMove;
use twenty48_core::{Board, Direction, Spawn};

use crate::{engines::Engines, forecast::target};

/// A game is lost within this many moves of its end, which is called its collapse.
pub(super) const COLLAPSE_MOVES: usize = 40;

/// Values that differ by less than this share of their size are a tie. Mirror-image moves add the same numbers in a
/// different order, and the rounding must not make one of them a mistake.
const TIE: f32 = 1e-5;

/// The engine recovers from most of a beginner's errors, so its forecasts hardly tell them apart. A move therefore costs
/// at least this much of the share of value that it gives up, which alone never makes it more than an inaccuracy.
const VALUE_WEIGHT: f32 = 0.04;

/// A new tile that costs this much is named even on a turn whose choice gets the blame.
const GRAVE_TILE: f32 = 0.2;

/// What lies ahead if the engine takes over. The default is the outlook of a board with no move.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outlook {
    pub value: f32,
    /// The points still to come. Without a fit, the value stands in for them.
    pub points: f32,
    /// The chance of the board's target, which is 0 throughout without a fit.
    pub chance: f32,
}

impl Outlook {
    pub fn after(engines: &Engines, board: Board, rated: &RatedMove) -> Self {
        let (value, forecast) = (rated.value, engines.forecast(board, rated));
        let (points, chance) = forecast.map_or((value, 0.0), |forecast| (forecast.points, forecast.chance));
        Self { value, points, chance }
    }
}

/// A board and the move made on it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    pub board: Board,
    pub score: u32,
    /// The move and the new tile after it. The last board has none.
    pub step: Option<(Direction, Spawn)>,
    /// The engine's first choice, unless no move is left.
    pub preferred: Option<Direction>,
    pub best: Outlook,
    pub played: Outlook,
    pub worst: Outlook,
    /// Whether the default search gave these ratings, and not the quick one that screens every move.
    pub confirmed: bool,
    /// The `shortfall` that the quick search found.
    pub doubt: f32,
    /// The most points that lay ahead on this board or a recent one. Costs are shares of this, so that a choice on a
    /// board that is already lost costs little.
    pub prospects: f32,
}

impl Turn {
    pub fn unrated(board: Board, score: u32, step: Option<(Direction, Spawn)>) -> Self {
        let [best, played, worst] = [Outlook::default(); 3];
        Self { board, score, step, preferred: None, best, played, worst, confirmed: false, doubt: 0.0, prospects: 1.0 }
    }

    /// Takes the ratings of a search of this board, best first.
    pub fn rate(&mut self, engines: &Engines, moves: &[RatedMove]) {
        // A forecast can take longer than the quick search, so no move gets two.
        let mut outlooks = [None; 4];
        let mut outlook = |at: usize| {
            let rated = moves.get(at)?;
            Some(*outlooks[at].get_or_insert_with(|| Outlook::after(engines, self.board, rated)))
        };
        let played = self.step.and_then(|(played, _)| moves.iter().position(|rated| rated.direction == played));
        self.preferred = moves.first().map(|best| best.direction);
        [self.best, self.played, self.worst] =
            [0, played.unwrap_or(0), moves.len().saturating_sub(1)].map(|at| outlook(at).unwrap_or_default());
    }

    pub fn expected_score(&self) -> f32 {
        self.score as f32 + self.best.points
    }

    /// Whether the search that last rated this turn prefers another move.
    pub fn is_suspect(&self) -> bool {
        self.best.value - self.played.value > TIE * self.best.value.abs()
    }

    /// Only the default search can find a mistake, so the move of a default hint is never one.
    pub fn is_mistake(&self) -> bool {
        self.confirmed && self.is_suspect()
    }

    /// The share of the game's prospects that a move with this outlook gives up.
    pub fn cost_of(&self, other: Outlook) -> f32 {
        let untidiness = VALUE_WEIGHT * ((self.best.value - other.value) / self.best.value.max(1.0)).min(1.0);
        let points = (self.best.points - other.points).max(untidiness * self.best.points);
        (points / self.prospects).max(self.best.chance - other.chance).max(0.0)
    }

    /// Where the move that was played lies between the best, at 0, and the worst, at 1.
    pub fn shortfall(&self) -> f32 {
        let stake = self.cost_of(self.worst);
        if self.is_suspect() && stake > 0.0 { (self.cost_of(self.played) / stake).min(1.0) } else { 0.0 }
    }

    /// What the move that was played cost, if it is a mistake.
    pub fn choice_cost(&self) -> f32 {
        if self.is_mistake() { self.cost_of(self.played) } else { 0.0 }
    }

    /// The chance of this board's target on the `next` board.
    pub fn chance_on(&self, next: &Self) -> f32 {
        if target(next.board) == target(self.board) { next.best.chance } else { self.played.chance }
    }

    /// How far the prospects fell between the move that was played and the `next` board. A rise is negative.
    pub fn fall_after_move(&self, next: &Self) -> f32 {
        let points = self.score as f32 + self.played.points - next.expected_score();
        (points / self.prospects).max(self.played.chance - self.chance_on(next))
    }

    /// Whether the new tile cost much, and more than the choice before it.
    pub fn tile_outweighs_choice(&self, next: &Self) -> bool {
        next.confirmed && self.fall_after_move(next) > self.choice_cost().max(GRAVE_TILE)
    }

    /// How far the prospects fell between this board and the `next`, by choice and luck together.
    pub fn fall(&self, next: &Self) -> f32 {
        ((self.expected_score() - next.expected_score()) / self.prospects).max(self.best.chance - self.chance_on(next))
    }
}

/// Sets each turn's `prospects` from the ratings as they stand.
pub(super) fn set_prospects(turns: &mut [Turn]) {
    for index in 0..turns.len() {
        let recent = &turns[index.saturating_sub(COLLAPSE_MOVES)..=index];
        turns[index].prospects = recent.iter().map(|turn| turn.best.points).fold(1.0, f32::max);
    }
}

/// The first turn of the game's collapse, if it is over.
pub(super) fn collapse_start(turns: &[Turn]) -> Option<usize> {
    let moves = turns.len() - 1;
    turns[moves].board.is_over().then(|| moves.saturating_sub(COLLAPSE_MOVES))
}
