//! What the engine check has found out about a game.

use crate::{AssistedBy, Game, Suspicion, words};

object! {
    /// Where the engine check of one game stands.
    pub struct GameCheck {
        /// Whether the game is waiting for the check. While it is, it may become assisted within seconds.
        pub pending: bool,
        /// Why the game is assisted, or null if it is not.
        #[serde(default, deserialize_with = "words::optional_or_unknown")]
        #[cfg_attr(feature = "server", schema(required))]
        pub assisted_by: Option<AssistedBy>,
        /// The moves that matched an engine. Null unless `assisted_by` is `engine_match`.
        #[cfg_attr(feature = "server", schema(required))]
        pub stretch: Option<Stretch>,
    }
}

object! {
    /// A run of a game's moves, which are counted from 1.
    pub struct Stretch {
        /// Its first move.
        pub first_move: u32,
        /// Its last move.
        pub last_move: u32,
    }
}

object! {
    /// How often a game's choices were an engine's first choice. A choice is a turn with two or more legal moves.
    pub struct Agreement {
        /// The engine and its settings, in words for a person, such as `network at depth 2`.
        pub engine_name: String,
        /// How many of the choices were the engine's.
        pub agreed: u32,
        /// How many choices were compared: those of `stretch`, or else an even sample of the whole game's.
        pub choices: u32,
        /// The moves that matched the engine, or null if none did.
        #[cfg_attr(feature = "server", schema(required))]
        pub stretch: Option<Stretch>,
    }
}

object! {
    /// A game, with the figures that help a person to judge how it was played.
    pub struct CheckedGame {
        /// The game.
        pub game: Game,
        /// The entrant's name in a contest's list, and otherwise the player's.
        pub name: String,
        /// Moves a second, from the game's start to its last move. Null if no time passed, as in an uploaded game.
        #[cfg_attr(feature = "server", schema(required))]
        pub pace: Option<f64>,
        /// Its agreement with the closest engine. Null if it is too short to say, or has not been checked.
        #[cfg_attr(feature = "server", schema(required))]
        pub agreement: Option<Agreement>,
        /// Whether the site's operator has cleared it for good.
        pub cleared: bool,
        /// The figures that make it worth a look. They prove nothing.
        #[serde(deserialize_with = "words::each_or_unknown")]
        pub suspicions: Vec<Suspicion>,
    }
}

object! {
    /// A page of a contest's games, as its host sees them.
    pub struct CheckedGamePage {
        /// The games, with the highest score first.
        pub games: Vec<CheckedGame>,
        /// The cursor of the next page, or null at the end.
        #[cfg_attr(feature = "server", schema(required))]
        pub next: Option<String>,
    }
}
