//! A page of a leaderboard, and its entries.

use jiff::Timestamp;
use uuid::Uuid;

use crate::{BoardName, Mode, Period, PlayerSummary, forms, words};

object! {
    /// A page of a leaderboard.
    pub struct Leaderboard {
        /// Which games count.
        #[serde(deserialize_with = "words::or_unknown")]
        pub board: BoardName,
        /// How far back it looks.
        #[serde(deserialize_with = "words::or_unknown")]
        pub period: Period,
        /// How many players it has on all its pages.
        pub total: u64,
        /// The cursor of the page before, or null at the top.
        #[cfg_attr(feature = "server", schema(required))]
        pub previous: Option<String>,
        /// The cursor of the page after, or null at the end.
        #[cfg_attr(feature = "server", schema(required))]
        pub next: Option<String>,
        /// The entries, best first.
        pub entries: Vec<Entry>,
    }
}

object! {
    /// A player's best game on one leaderboard.
    pub struct Entry {
        /// The place, from 1, with no ties or gaps: of equal scores, the earlier ranks higher.
        pub rank: u64,
        /// Who played it.
        pub player: PlayerSummary,
        /// The game's id.
        pub game_id: Uuid,
        /// Where its seed came from.
        #[serde(deserialize_with = "words::or_unknown")]
        pub mode: Mode,
        /// Its score.
        pub score: u32,
        /// Its largest tile.
        pub max_tile: u32,
        /// How many moves it took.
        pub turn: u32,
        /// When it ended, or was uploaded.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub finished_at: Timestamp,
    }
}
