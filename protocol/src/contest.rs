//! Contests, and the requests that make, join and run one.

use jiff::Timestamp;
use uuid::Uuid;

use crate::{ContestStatus, PlayerSummary, Scoring, forms, words};

object! {
    /// A group of entrants, a time window and a way of scoring.
    pub struct Contest {
        /// The contest's id, which never changes.
        pub id: Uuid,
        /// Its name.
        pub name: String,
        /// The 6 letters and digits by which a player joins. Null to all but the host and the entrants.
        #[cfg_attr(feature = "server", schema(required))]
        pub code: Option<String>,
        /// Who runs it. Null if that player has been deleted.
        #[cfg_attr(feature = "server", schema(required))]
        pub host: Option<PlayerSummary>,
        /// How an entrant's games make one score.
        #[serde(deserialize_with = "words::or_unknown")]
        pub scoring: Scoring,
        /// How many games each entrant may start. Null if there is no limit.
        #[cfg_attr(feature = "server", schema(required))]
        pub games: Option<u32>,
        /// True if only bots enter, and false if only people do.
        pub bots: bool,
        /// How long it lasts, unless its host ends it early.
        pub minutes: u32,
        /// How many entrants it has.
        pub entrants: u32,
        /// Whether games can be played at `now`.
        #[serde(deserialize_with = "words::or_unknown")]
        pub status: ContestStatus,
        /// When it starts. Null while it waits for its host.
        #[serde(serialize_with = "forms::optional_time")]
        #[cfg_attr(feature = "server", schema(required, value_type = Option<String>, format = DateTime))]
        pub starts_at: Option<Timestamp>,
        /// The deadline, from which on no move counts. Null while it waits for its host.
        #[serde(serialize_with = "forms::optional_time")]
        #[cfg_attr(feature = "server", schema(required, value_type = Option<String>, format = DateTime))]
        pub ends_at: Option<Timestamp>,
        /// The server's time, to count down from on a device whose clock is wrong.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub now: Timestamp,
    }
}

object! {
    /// The body of `POST /contests`.
    #[serde(deny_unknown_fields)]
    pub struct NewContest {
        /// 1 to 60 code points.
        #[cfg_attr(feature = "server", schema(example = "Class 7b"))]
        pub name: String,
        /// How long it lasts.
        #[serde(deserialize_with = "forms::minutes")]
        #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 44640, example = 30))]
        pub minutes: u32,
        /// `best` by default.
        pub scoring: Option<Scoring>,
        /// How many games each entrant may start. `mean` needs it.
        #[serde(default, deserialize_with = "forms::tries")]
        #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 1000))]
        pub games: Option<u32>,
        /// True if only bots enter. Otherwise only people do.
        #[serde(default, deserialize_with = "forms::flag")]
        #[cfg_attr(feature = "server", schema(value_type = Option<bool>))]
        pub bots: bool,
        /// When it starts by itself. Without this it waits for its host.
        #[serde(default, serialize_with = "forms::optional_time", deserialize_with = "forms::typed_time")]
        #[cfg_attr(feature = "server", schema(value_type = Option<String>, format = DateTime))]
        pub starts_at: Option<Timestamp>,
    }
}

impl NewContest {
    /// A contest for people that waits for its host, and ranks each entrant's best game. Set the fields for another.
    pub fn new(name: String, minutes: u32) -> Self {
        Self { name, minutes, scoring: None, games: None, bots: false, starts_at: None }
    }
}

object! {
    /// The body of `POST /contests/join`.
    #[serde(deny_unknown_fields)]
    pub struct JoinContest {
        /// The contest's code, in any letter case. Spaces and dashes are skipped.
        #[cfg_attr(feature = "server", schema(example = "K7M2QX"))]
        pub code: String,
        /// The entrant's name in this contest, of 1 to 24 code points. The player's own by default.
        #[cfg_attr(feature = "server", schema(example = "Ada"))]
        pub name: Option<String>,
    }
}

impl JoinContest {
    /// Asks to enter the contest with this code.
    pub fn new(code: String, name: Option<String>) -> Self {
        Self { code, name }
    }
}

object! {
    /// A page of the contests that a player hosts or has entered.
    pub struct ContestPage {
        /// The contests, newest first.
        pub contests: Vec<Contest>,
        /// The cursor of the next page, or null at the end.
        #[cfg_attr(feature = "server", schema(required))]
        pub next: Option<String>,
    }
}

object! {
    /// A page of a contest's standings.
    pub struct Standings {
        /// The contest. Its `status` is `ended` only if these standings hold every game's final score.
        pub contest: Contest,
        /// How many entries it has on all its pages.
        pub total: u32,
        /// The entries, best first.
        pub entries: Vec<Standing>,
        /// The cursor of the next page, or null at the end.
        #[cfg_attr(feature = "server", schema(required))]
        pub next: Option<String>,
    }
}

object! {
    /// One entrant's place in a contest.
    pub struct Standing {
        /// The place, from 1, with no ties or gaps: of equal scores, the one that was reached first ranks higher.
        pub rank: u32,
        /// The entrant's player.
        pub player_id: Uuid,
        /// The entrant's name in this contest.
        pub name: String,
        /// The best score or the mean, with games in progress at their present score. Only a mean has a fraction.
        #[serde(serialize_with = "forms::number")]
        pub score: f64,
        /// How many games the entrant has started, and so how many tries are used.
        pub games: u32,
        /// How many of those do not count, because they are a person's and are marked as assisted.
        pub assisted_games: u32,
        /// The largest tile of the game `game_id`, or 0.
        pub max_tile: u32,
        /// The entrant's best game that counts, or null.
        #[cfg_attr(feature = "server", schema(required))]
        pub game_id: Option<Uuid>,
        /// Whether the entrant has a game in progress.
        pub playing: bool,
        /// That game, or null. Of a bot's several, it is the one with the highest score.
        #[cfg_attr(feature = "server", schema(required))]
        pub active_game_id: Option<Uuid>,
    }
}
