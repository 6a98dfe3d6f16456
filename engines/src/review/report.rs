//! The types of a finished review.

use twenty48_core::{Direction, Tile};

use crate::engines::Engine;

/// An engine's judgement of a whole game. The same game and the same weights always give the same review.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// The engine that judged it.
    pub engine: Engine,
    /// From 0 to 100. A turn scores 100 for the best move, 0 for the worst, and in proportion between them. This is the
    /// mean of those scores, each weighted by the square root of what the worst move would have cost.
    pub accuracy: f64,
    /// The moves where the default search was run and prefers another, in the order played.
    pub mistakes: Vec<Mistake>,
    /// The course of the game, from its first board to its last.
    pub curve: Vec<CurvePoint>,
    /// The turns that matter most, in the order played.
    pub moments: Vec<Moment>,
    /// In a game that is over, the turn of the moment with the largest drop that is never half regained.
    pub turning_point: Option<u32>,
    /// A few sentences on how the game went. They count moves from 1.
    pub summary: String,
}

/// A move that the engine rates lower than the best one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mistake {
    /// The move's index, from 0.
    pub turn: u32,
    /// What the player chose.
    pub played: Direction,
    /// What the engine would have chosen.
    pub best: Direction,
    /// The difference in value, which is more than 0.
    pub loss: f32,
}

/// How a game stood on one of its boards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// How many moves had been made.
    pub turn: u32,
    /// The score then.
    pub score: u32,
    /// The value of the best move, or 0 if no move is left.
    pub value: f32,
    /// The next tile to aim for.
    pub target: Tile,
    /// How often the engine would make `target` from here. `None` if the weights have no fit.
    pub chance: Option<f32>,
    /// The final score to expect if the engine took over. `None` if the weights have no fit.
    pub expected_score: Option<f32>,
}

/// A choice, or the new tile after it, that cost much.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// The move's index, from 0.
    pub turn: u32,
    /// Whether the choice or the new tile was at fault, and how badly.
    pub kind: MomentKind,
    /// What the player chose.
    pub played: Direction,
    /// What the engine would have chosen. For bad luck it may be the same.
    pub best: Direction,
    /// Up to three sentences that are true of the board.
    pub reason: String,
    /// The next tile to aim for.
    pub target: Tile,
    /// The chance of `target` after the best move or, for bad luck, before the new tile. `None` without a fit.
    pub chance_before: Option<f32>,
    /// The chance of `target` after the move that was played or, for bad luck, after the new tile.
    pub chance_after: Option<f32>,
}

/// What went wrong at a [`Moment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MomentKind {
    /// A choice that cost a fifth or more of the game's prospects.
    Blunder,
    /// A choice that cost a twentieth or more.
    Mistake,
    /// A choice that cost less.
    Inaccuracy,
    /// A new tile that was worse than most.
    BadLuck,
}

impl MomentKind {
    /// The word that the API uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Blunder => "blunder",
            Self::Mistake => "mistake",
            Self::Inaccuracy => "inaccuracy",
            Self::BadLuck => "bad_luck",
        }
    }
}
