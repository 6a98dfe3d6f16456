//! The API's fixed words, such as a game's mode, which are read in any letter case and with spaces around them.
//!
//! `FromStr` and `Deserialize` refuse any other word, as the server must in a request. A word in a reply is read with
//! [`or_unknown`] instead, so that a client can still read the rest of a reply from a newer server.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Text that is none of the words allowed in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of: {}", .0.join(", "))]
pub struct UnknownWord(&'static [&'static str]);

/// An enum of fixed words.
pub(crate) trait Word: FromStr {
    const UNKNOWN: Self;
}

/// Reads a word in a reply. A string that is none of the known words becomes `Unknown`.
pub(crate) fn or_unknown<'de, D: Deserializer<'de>, W: Word>(deserializer: D) -> Result<W, D::Error> {
    Ok(String::deserialize(deserializer)?.parse().unwrap_or(W::UNKNOWN))
}

/// Reads null, or a word as [`or_unknown`] does.
pub(crate) fn optional_or_unknown<'de, D: Deserializer<'de>, W: Word>(deserializer: D) -> Result<Option<W>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.map(|word| word.parse().unwrap_or(W::UNKNOWN)))
}

/// Reads a list of words, each as [`or_unknown`] does.
pub(crate) fn each_or_unknown<'de, D: Deserializer<'de>, W: Word>(deserializer: D) -> Result<Vec<W>, D::Error> {
    Ok(Vec::<String>::deserialize(deserializer)?.iter().map(|word| word.parse().unwrap_or(W::UNKNOWN)).collect())
}

macro_rules! words {
    (#[doc = $doc:literal] $name:ident { $($(#[doc = $word_doc:literal])* $variant:ident = $word:literal,)* }) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $word_doc])* $variant,)*
            /// Stands for a word in a reply that is newer than this crate. No server sends or accepts it.
            Unknown,
        }

        impl Word for $name {
            const UNKNOWN: Self = Self::Unknown;
        }

        // Written out, because the derive macro would list `Unknown`.
        #[cfg(feature = "server")]
        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                crate::schemas::text().description(Some($doc.trim())).enum_values(Some([$($word),*])).into()
            }
        }

        #[cfg(feature = "server")]
        impl utoipa::ToSchema for $name {}

        impl $name {
            /// Every word that this release knows, without `Unknown`.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word as the API writes it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)* Self::Unknown => "unknown" }
            }
        }

        impl FromStr for $name {
            type Err = UnknownWord;

            fn from_str(text: &str) -> Result<Self, UnknownWord> {
                let found = Self::ALL.iter().find(|word| word.name().eq_ignore_ascii_case(text.trim()));
                found.copied().ok_or(UnknownWord(&[$($word),*]))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // A value that is not a string gets the same list of words as a wrong one.
                let value = serde_json::Value::deserialize(deserializer)?;
                value.as_str().unwrap_or_default().parse().map_err(de::Error::custom)
            }
        }
    };
}

words! {
    /// Where a game's seed came from.
    Mode {
        /// The server drew it, and keeps it secret until the game ends.
        Ranked = "ranked",
        /// The player chose it. Never ranked.
        Practice = "practice",
        /// It came with an uploaded replay.
        Device = "device",
    }
}

words! {
    /// Whether a game is still being played.
    Status {
        /// It is still being played. Outside a contest, an active game never expires.
        Active = "active",
        /// No move is left.
        Over = "over",
        /// The player ended it, or a contest's deadline did.
        Resigned = "resigned",
    }
}

words! {
    /// What ended a game.
    EndedBy {
        /// No move was left.
        NoMoves = "no_moves",
        /// Its player resigned, or uploaded it unfinished.
        Player = "player",
        /// Its contest ended.
        Deadline = "deadline",
    }
}

words! {
    /// How an entrant's games make one score in a contest.
    Scoring {
        /// The score of the best game.
        Best = "best",
        /// The mean of a fixed number of games, in which an unplayed one counts as 0.
        Mean = "mean",
    }
}

words! {
    /// Where a contest is in its time window.
    ContestStatus {
        /// Players may join, but not play yet.
        Waiting = "waiting",
        /// Players may join and play.
        Running = "running",
        /// Its deadline has passed.
        Ended = "ended",
    }
}

words! {
    /// Why a game is assisted.
    AssistedBy {
        /// It took a hint.
        Hint = "hint",
        /// Its replay said so.
        Replay = "replay",
        /// Its player is a bot.
        Bot = "bot",
        /// A long stretch of its moves agrees with one of the product's engines.
        EngineMatch = "engine_match",
        /// The site's operator marked it.
        Operator = "operator",
        /// It was stored before servers kept the reason.
        Unrecorded = "unknown",
    }
}

words! {
    /// A figure that makes a game worth a look.
    Suspicion {
        /// It agrees with an engine more often than people do.
        Agreement = "agreement",
        /// It kept up a very fast pace for a long time.
        Pace = "pace",
        /// Its score is one that few people reach.
        Score = "score",
    }
}

words! {
    /// Which of a player's games to list.
    StatusFilter {
        /// Those that are still being played.
        Active = "active",
        /// Those that are over or resigned.
        Finished = "finished",
    }
}

words! {
    /// What a token may do.
    Scope {
        /// Upload replays and read its own player.
        Sync = "sync",
        /// Everything.
        Full = "full",
    }
}

words! {
    /// The AI that rates the moves of a board.
    Engine {
        /// The learned n-tuple network. It also forecasts how a game goes on.
        Network = "network",
        /// A weighted sum of six features of the board. It makes no forecasts.
        Heuristic = "heuristic",
    }
}

words! {
    /// Which games a leaderboard counts.
    BoardName {
        /// `online` and `device` together.
        Overall = "overall",
        /// Ranked and unassisted.
        Online = "online",
        /// Uploaded and unassisted.
        Device = "device",
        /// Ranked, played by a bot.
        Bots = "bots",
        /// Every other assisted game.
        Assisted = "assisted",
    }
}

words! {
    /// How far back a leaderboard looks.
    Period {
        /// All time.
        All = "all",
        /// Since Monday 00:00 UTC.
        Week = "week",
        /// Since 00:00 UTC.
        Day = "day",
    }
}

words! {
    /// What went wrong at a moment of a review.
    MomentKind {
        /// A choice that cost very much.
        Blunder = "blunder",
        /// A choice that cost much.
        Mistake = "mistake",
        /// A choice that cost a little.
        Inaccuracy = "inaccuracy",
        /// A new tile that was worse than most.
        BadLuck = "bad_luck",
    }
}

words! {
    /// What holds a token.
    TokenKind {
        /// A web browser.
        Browser = "browser",
        /// A recovery key, which a person keeps for when a browser's data is lost.
        RecoveryKey = "recovery_key",
        /// A handheld.
        Handheld = "handheld",
        /// A program, such as a bot or the game in a terminal.
        Program = "program",
    }
}
