//! Reviews of stored games and of game files.
//!
//! The keys that a server of release 0.1.0 does not send have defaults, so that its reviews can still be read.

use twenty48_core::{Board, Direction};

#[cfg(feature = "server")]
use crate::schemas;
use crate::{Engine, MomentKind, Spawn, words};

object! {
    /// How an engine judges the moves of a game. It is the same every time that it is asked for.
    pub struct Review {
        /// The engine that judged.
        #[serde(deserialize_with = "words::or_unknown")]
        pub engine: Engine,
        /// How close the moves came to the engine's, from 0 to 100. A choice weighs more when more was at stake.
        pub accuracy: f64,
        /// The moves where the engine prefers another, in order.
        pub mistakes: Vec<Mistake>,
        /// The course of the game, from its first board to its last, in a few hundred points that keep every sharp drop.
        pub curve: Vec<CurvePoint>,
        /// Up to 12 turns that matter most, in order.
        #[serde(default)]
        #[cfg_attr(feature = "server", schema(required))]
        pub moments: Vec<Moment>,
        /// In a game that is `over`, the turn of the moment with the largest drop in `expected_score` that is never
        /// half regained. Otherwise null.
        #[cfg_attr(feature = "server", schema(required))]
        pub turning_point: Option<u32>,
        /// A few sentences on how the game went. They count moves from 1.
        #[serde(default)]
        #[cfg_attr(feature = "server", schema(required))]
        pub summary: String,
    }
}

object! {
    /// A move where the engine prefers another.
    pub struct Mistake {
        /// The move's index, from 0.
        pub turn: u32,
        /// What was played.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Direction))]
        pub played: Direction,
        /// What the engine prefers.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Direction))]
        pub best: Direction,
        /// The value of the best move, less that of the move that was played. It is not a number of points.
        pub loss: f64,
    }
}

object! {
    /// One point of a review's curve.
    pub struct CurvePoint {
        /// How many moves had been made.
        pub turn: u32,
        /// The score then.
        pub score: u32,
        /// The value of the best move then, or 0 if no move was left.
        pub value: f64,
        /// The next tile to aim for.
        #[serde(default)]
        #[cfg_attr(feature = "server", schema(required))]
        pub target: u32,
        /// From 0 to 1: how often the default engine makes `target` from here. Null if its network has no fit.
        #[cfg_attr(feature = "server", schema(required, minimum = 0, maximum = 1))]
        pub chance: Option<f64>,
        /// The final score to expect if the default engine took over. Null when `chance` is.
        #[cfg_attr(feature = "server", schema(required, minimum = 0))]
        pub expected_score: Option<f64>,
    }
}

object! {
    /// A choice, or the new tile after it, that cost much.
    pub struct Moment {
        /// The move's index, from 0.
        pub turn: u32,
        /// Whether the choice or the new tile was at fault, and how badly.
        #[serde(deserialize_with = "words::or_unknown")]
        pub kind: MomentKind,
        /// What was played.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Direction))]
        pub played: Direction,
        /// What the engine prefers. For bad luck it may be what was played.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Direction))]
        pub best: Direction,
        /// What went wrong on the board, in plain words.
        pub reason: String,
        /// The next tile to aim for.
        pub target: u32,
        /// The chance of `target` after the best move or, for bad luck, before the new tile. Null if the network has no fit.
        #[cfg_attr(feature = "server", schema(required, minimum = 0, maximum = 1))]
        pub chance_before: Option<f64>,
        /// The chance of `target` after the move that was played or, for bad luck, after the new tile.
        #[cfg_attr(feature = "server", schema(required, minimum = 0, maximum = 1))]
        pub chance_after: Option<f64>,
    }
}

object! {
    /// The reply to `POST /reviews`: the game that a file holds, and its review.
    pub struct ReviewedGame {
        /// The first board.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Board))]
        pub start: Board,
        /// Every move, in order.
        pub steps: Vec<Step>,
        /// The score that the moves reach.
        pub score: u32,
        /// The largest tile of the last board.
        pub max_tile: u32,
        /// The review.
        pub review: Review,
    }
}

object! {
    /// A move and the new tile after it.
    #[derive(Copy)]
    pub struct Step {
        /// The direction of the move.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Direction))]
        pub direction: Direction,
        /// The new tile.
        pub spawn: Spawn,
    }
}
