//! A player's statistics and recent scores.

use std::collections::BTreeMap;

use jiff::Timestamp;
use uuid::Uuid;

use crate::forms;

object! {
    /// The sum of a player's finished games of at least one move that count for its `best_score`.
    pub struct PlayerStats {
        /// How many such games there are.
        pub games: u64,
        /// Their mean score, or 0 if there are none.
        pub mean_score: f64,
        /// Their highest score, or 0 if there are none.
        pub best_score: u32,
        /// How many of them ended with each largest tile.
        #[cfg_attr(feature = "server", schema(value_type = BTreeMap<String, u64>, example = json!({"512": 9, "1024": 2})))]
        pub tiles: BTreeMap<u32, u64>,
    }
}

object! {
    /// The scores of a player's newest finished games of at least one move, practice aside.
    pub struct RecentScores {
        /// Up to 1,000 of them, the last to finish first.
        pub scores: Vec<GameScore>,
    }
}

object! {
    /// The score of a finished game.
    pub struct GameScore {
        /// The game's id.
        pub game_id: Uuid,
        /// Its score.
        pub score: u32,
        /// Whether it counts for its player's `best_score` and statistics.
        pub counts: bool,
        /// When it ended, or was uploaded.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub finished_at: Timestamp,
    }
}
