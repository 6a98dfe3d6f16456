//! Players, their tokens, and pairing.

use jiff::Timestamp;
use uuid::Uuid;

use crate::{Scope, forms};

object! {
    /// A player, as anyone may see it.
    pub struct Player {
        /// Never changes.
        pub id: Uuid,
        /// Unique, whatever the letter case.
        pub name: String,
        /// A bot's games are assisted, and rank on `bots`.
        pub bot: bool,
        /// The all-time score on `overall`, or for a bot on `bots`, or 0.
        pub best_score: u32,
        /// How many games it has finished, practice aside.
        pub games: u64,
        /// When it signed up.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub created_at: Timestamp,
    }
}

object! {
    /// The player of a game or of a leaderboard entry.
    pub struct PlayerSummary {
        /// The player's id.
        pub id: Uuid,
        /// The player's name today.
        pub name: String,
        /// Whether it is a bot.
        pub bot: bool,
    }
}

object! {
    /// A player and a token that acts for it.
    pub struct PlayerWithToken {
        /// The player.
        #[serde(flatten)]
        pub player: Player,
        /// Goes in `Authorization: Bearer`. The server keeps only its hash, so it cannot be shown again.
        pub token: String,
    }
}

object! {
    /// The body of `POST /players`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewPlayer {
        /// 1 to 24 code points. The server makes one up if there is none.
        #[cfg_attr(feature = "server", schema(example = "Ada"))]
        pub name: Option<String>,
        /// Whether a program plays.
        #[serde(default, deserialize_with = "forms::flag")]
        #[cfg_attr(feature = "server", schema(value_type = Option<bool>))]
        pub bot: bool,
    }
}

impl NewPlayer {
    /// A person or a bot, with a name or without.
    pub fn new(name: Option<String>, bot: bool) -> Self {
        Self { name, bot }
    }
}

object! {
    /// The body of `PATCH /players/me`.
    #[serde(deny_unknown_fields)]
    pub struct Rename {
        /// 1 to 24 code points.
        #[cfg_attr(feature = "server", schema(example = "Ada"))]
        pub name: String,
    }
}

impl Rename {
    /// Asks for this name.
    pub fn new(name: String) -> Self {
        Self { name }
    }
}

object! {
    /// The body of `POST /pairings`.
    #[serde(deny_unknown_fields)]
    pub struct NewPairing {
        /// What the claimer's token may do.
        pub scope: Scope,
    }
}

impl NewPairing {
    /// Asks for a code with this scope.
    pub fn new(scope: Scope) -> Self {
        Self { scope }
    }
}

object! {
    /// A code that lets another device act as the same player.
    pub struct Pairing {
        /// 8 letters and digits, good for one claim.
        pub code: String,
        /// What the claimer's token may do.
        pub scope: Scope,
        /// Ten minutes after it was made.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub expires_at: Timestamp,
    }
}

object! {
    /// The body of `POST /pairings/{code}/claim`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Claim {
        /// Moves the claimer's games to the code's player, for good. Needs the claimer's own `full` token.
        #[serde(default, deserialize_with = "forms::flag")]
        #[cfg_attr(feature = "server", schema(value_type = Option<bool>))]
        pub merge: bool,
    }
}

impl Claim {
    /// A claim that merges, or that only asks for a new token.
    pub fn new(merge: bool) -> Self {
        Self { merge }
    }
}

object! {
    /// One of a player's tokens, without its secret.
    pub struct TokenInfo {
        /// Names it for `DELETE /players/me/tokens/{id}`.
        pub id: Uuid,
        /// What it may do.
        pub scope: Scope,
        /// Whether it is the one that asked.
        pub current: bool,
        /// When it was made.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub created_at: Timestamp,
    }
}

object! {
    /// All of a player's tokens.
    pub struct Tokens {
        /// Oldest first.
        pub tokens: Vec<TokenInfo>,
    }
}
