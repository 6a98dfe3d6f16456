//! Players, their tokens, and pairing.

use jiff::Timestamp;
use uuid::Uuid;

use crate::{Scope, TokenKind, forms, words};

object! {
    /// A player, as anyone may see it.
    pub struct Player {
        /// The player's id, which never changes.
        pub id: Uuid,
        /// The name. No other player can take it, in any letter case, or one that looks like it.
        pub name: String,
        /// Whether a program plays. A bot's games are assisted, and rank on the `bots` leaderboard.
        pub bot: bool,
        /// Its all-time score on the `overall` leaderboard, or on `bots` for a bot. 0 if it has none.
        pub best_score: u32,
        /// How many games it has finished, not counting practice games.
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
        /// The player's current name.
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
        /// The token, for `Authorization: Bearer`. The server keeps only its hash, so it cannot be shown again.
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
        /// On a site that is `invite_only`, its invite code or the code of a contest that has not ended. Other sites
        /// ignore it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub invite: Option<String>,
    }
}

impl NewPlayer {
    /// A person or a bot, with an optional name.
    pub fn new(name: Option<String>, bot: bool) -> Self {
        Self { name, bot, invite: None }
    }

    /// The same, with the code that an invite-only site asks for.
    pub fn with_invite(self, invite: Option<String>) -> Self {
        Self { invite, ..self }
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
        /// What the token that is given for the code may do.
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
        /// The `pairing_id` of the token that claims it. Only an older server leaves it out.
        #[cfg_attr(feature = "server", schema(required, value_type = Uuid))]
        pub id: Option<Uuid>,
        /// 8 letters and digits, good for one claim.
        pub code: String,
        /// What the token that is given for the code may do.
        #[serde(deserialize_with = "words::or_unknown")]
        pub scope: Scope,
        /// When it stops working, which is ten minutes after it was made.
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
        /// Permanently moves the caller's games to the code's player. It needs the caller's own `full` token.
        #[serde(default, deserialize_with = "forms::flag")]
        #[cfg_attr(feature = "server", schema(value_type = Option<bool>))]
        pub merge: bool,
        /// A code with another scope is refused, and stays good.
        // An older server refuses this key and the next, even as null.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub scope: Option<Scope>,
        /// A random UUID, kept as secret as a token. For ten minutes, repeating the claim with it gives the same token.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub retry_key: Option<Uuid>,
    }
}

impl Claim {
    /// A claim that merges, or that only asks for a new token.
    pub fn new(merge: bool) -> Self {
        Self { merge, scope: None, retry_key: None }
    }
}

object! {
    /// One of a player's tokens, without its secret.
    pub struct TokenInfo {
        /// Its id, for `DELETE /players/me/tokens/{id}`.
        pub id: Uuid,
        /// What it may do.
        #[serde(deserialize_with = "words::or_unknown")]
        pub scope: Scope,
        /// Whether it is the token of this request.
        pub current: bool,
        /// When it was made.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub created_at: Timestamp,
        /// What holds it, or null if nobody has said. A `sync` token is a handheld's by default.
        #[serde(default, deserialize_with = "words::optional_or_unknown")]
        #[cfg_attr(feature = "server", schema(required))]
        pub kind: Option<TokenKind>,
        /// What its player calls it.
        #[cfg_attr(feature = "server", schema(required))]
        pub name: Option<String>,
        /// The `id` of the pairing code that it claimed.
        #[cfg_attr(feature = "server", schema(required))]
        pub pairing_id: Option<Uuid>,
    }
}

object! {
    /// The body of `PATCH /players/me/tokens/{id}`. A key that is left out stays as it is.
    #[serde(deny_unknown_fields)]
    pub struct TokenLabel {
        /// What holds the token.
        pub kind: Option<TokenKind>,
        /// 1 to 24 code points. Only the token's own player sees it.
        pub name: Option<String>,
    }
}

impl TokenLabel {
    /// `None` leaves a key as it is.
    pub fn new(kind: Option<TokenKind>, name: Option<String>) -> Self {
        Self { kind, name }
    }
}

object! {
    /// All of a player's tokens.
    pub struct Tokens {
        /// The tokens, oldest first.
        pub tokens: Vec<TokenInfo>,
    }
}
