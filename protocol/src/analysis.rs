//! Hints and analyses.

use twenty48_core::{Board, Direction};

#[cfg(feature = "server")]
use crate::schemas;
use crate::{Engine, Game, forms, words};

object! {
    /// The body of `POST /analysis`.
    #[serde(deny_unknown_fields)]
    pub struct AnalysisRequest {
        /// The board to analyse.
        #[serde(deserialize_with = "forms::board")]
        #[cfg_attr(feature = "server", schema(value_type = schemas::Board))]
        pub board: Board,
        /// The engine to ask. The default is the strongest.
        pub engine: Option<Engine>,
        /// How many of the player's moves to look ahead. By default the engine chooses.
        #[serde(default, deserialize_with = "forms::depth")]
        #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 5))]
        pub depth: Option<u8>,
    }
}

impl AnalysisRequest {
    /// Asks about a board. `None` leaves a choice to the server.
    pub fn new(board: Board, engine: Option<Engine>, depth: Option<u8>) -> Self {
        Self { board, engine, depth }
    }
}

object! {
    /// The body of `POST /games/{id}/hint`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct HintRequest {
        /// The engine to ask. The default is the strongest.
        pub engine: Option<Engine>,
        /// How many of the player's moves to look ahead. By default the engine chooses.
        #[serde(default, deserialize_with = "forms::depth")]
        #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 5))]
        pub depth: Option<u8>,
    }
}

impl HintRequest {
    /// `None` leaves a choice to the server.
    pub fn new(engine: Option<Engine>, depth: Option<u8>) -> Self {
        Self { engine, depth }
    }
}

object! {
    /// An engine's rating of each legal move of a board.
    pub struct Analysis {
        /// The engine that answered.
        #[serde(deserialize_with = "words::or_unknown")]
        pub engine: Engine,
        /// The greatest depth that the search completed.
        pub depth: u8,
        /// The best move, or null if no move is left.
        #[cfg_attr(feature = "server", schema(required, value_type = Option<schemas::Direction>))]
        pub best: Option<Direction>,
        /// The next tile to aim for: twice the board's largest, at least 2048 and at most 131072. Null from `heuristic`.
        #[cfg_attr(feature = "server", schema(required))]
        pub target: Option<u32>,
        /// Every legal move, best first.
        pub moves: Vec<RatedMove>,
    }
}

object! {
    /// A legal move, its value and its forecast.
    pub struct RatedMove {
        /// The direction of the move.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Direction))]
        pub direction: Direction,
        /// The board after it, before the new tile.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Board))]
        pub board: Board,
        /// The points that its merges add.
        pub gained: u32,
        /// Higher is better. It ranks the moves of one board, and is no forecast.
        pub value: f64,
        /// From 0 to 1: how often the default engine makes `target`, if it takes over after this move. Null from
        /// `heuristic`, and from a network that has no fit.
        #[cfg_attr(feature = "server", schema(required, minimum = 0, maximum = 1))]
        pub chance: Option<f64>,
        /// The points that the default engine then scores on average, this move's included. Null when `chance` is.
        #[cfg_attr(feature = "server", schema(required, minimum = 0))]
        pub points: Option<f64>,
    }
}

object! {
    /// An analysis of a game's board.
    pub struct Hint {
        /// The analysis.
        #[serde(flatten)]
        pub analysis: Analysis,
        /// The game, which is assisted from now on.
        pub game: Game,
    }
}
