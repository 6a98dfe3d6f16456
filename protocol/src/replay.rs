//! Replays, as files and as uploads.

use jiff::Timestamp;
use twenty48_core::{Direction, IllegalMove, REPLAY_VERSION, Seed};
use uuid::Uuid;

#[cfg(feature = "server")]
use crate::schemas;
use crate::{Game, Mode, forms, words};

object! {
    /// A whole game: its seed and its moves. Other keys are ignored, and no score is trusted.
    pub struct Replay {
        /// Always 1.
        #[serde(deserialize_with = "forms::version")]
        #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1))]
        pub version: u32,
        /// The seed, which decides every new tile. White space is skipped.
        #[serde(deserialize_with = "forms::wrapped_seed")]
        #[cfg_attr(feature = "server", schema(value_type = schemas::Seed))]
        pub seed: Seed,
        /// One letter for each move: U, R, D or L, in either case. White space is skipped.
        #[serde(with = "forms::letters")]
        #[cfg_attr(feature = "server", schema(value_type = String, pattern = r"^[URDLurdl\s]*$", example = "LDLDRU"))]
        pub moves: Vec<Direction>,
        /// Whether an engine helped.
        #[serde(default, deserialize_with = "forms::flag")]
        #[cfg_attr(feature = "server", schema(value_type = Option<bool>))]
        pub assisted: bool,
    }
}

impl Replay {
    /// A replay of the current version.
    pub fn new(seed: Seed, moves: Vec<Direction>, assisted: bool) -> Self {
        Self { version: REPLAY_VERSION, seed, moves, assisted }
    }

    /// Plays it, which is the only way to learn its score.
    pub fn play(&self) -> Result<twenty48_core::Game, IllegalMove> {
        twenty48_core::Game::replay(self.seed, self.moves.iter().copied())
    }
}

object! {
    /// A replay and the score that the server holds for it.
    pub struct ScoredReplay {
        /// The replay.
        #[serde(flatten)]
        pub replay: Replay,
        /// The score that its moves reach.
        pub score: u32,
    }
}

object! {
    /// A finished game, as one line of an export. The line is also a replay.
    pub struct ExportedGame {
        /// The game's id.
        pub id: Uuid,
        /// Where its seed came from.
        #[serde(deserialize_with = "words::or_unknown")]
        pub mode: Mode,
        /// The score that its moves reach.
        pub score: u32,
        /// When it ended, or was uploaded.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub finished_at: Timestamp,
        /// Its seed and its moves.
        #[serde(flatten)]
        pub replay: Replay,
    }
}

object! {
    /// The reply to `POST /replays`.
    pub struct Uploaded {
        /// The stored game.
        pub game: Game,
        /// The player's all-time place on the `overall` leaderboard, or on `assisted` for an assisted game.
        #[cfg_attr(feature = "server", schema(required))]
        pub rank: Option<u64>,
    }
}
