//! The JSON types of the twenty48 API, version 1, shared by the server and the client.
//!
//! The API may gain keys, error codes and types of message, so the structs and enums are non-exhaustive, and requests
//! have constructors. When a reply is read, an unknown key is ignored, and an unknown word becomes its enum's `Unknown`.

#![warn(missing_docs)]

/// Declares a JSON object that later releases can add keys to.
macro_rules! object {
    ($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
        #[cfg_attr(not(feature = "server"), non_exhaustive)]
        $(#[$meta])*
        pub struct $name { $($fields)* }
    };
}

mod analysis;
mod contest;
mod fair_play;
mod forms;
mod game;
mod handheld;
mod leaderboard;
mod player;
mod problem;
mod read;
mod replay;
mod review;
#[cfg(feature = "server")]
mod schemas;
mod site;
mod socket;
mod stats;
mod words;

pub use analysis::{Analysis, AnalysisRequest, Hint, HintRequest, RatedMove};
pub use contest::{Contest, ContestPage, JoinContest, NewContest, Standing, Standings};
pub use fair_play::{Agreement, CheckedGame, CheckedGamePage, GameCheck, Stretch};
pub use game::{Frame, FramePage, Game, GamePage, LiveGames, MoveRequest, Moved, NewGame, Slide, Spawn, UndoRequest};
pub use handheld::{Challenge, NewPairingRequest, PairingRequest, PairingRequestWithToken, Proof};
pub use jiff::Timestamp;
pub use leaderboard::{Entry, Leaderboard};
pub use player::{
    Claim, NewPairing, NewPlayer, Pairing, Player, PlayerSummary, PlayerWithToken, Rename, TokenInfo, TokenLabel,
    Tokens,
};
pub use problem::{Code, Problem, Reason};
pub use read::{ReadError, read_json};
pub use replay::{ExportedGame, Replay, ScoredReplay, Uploaded};
pub use review::{CurvePoint, Mistake, Moment, Review, ReviewedGame, Step};
pub use site::Site;
pub use socket::{Action, Message, MovesRequest, RequestId, SocketMessage, SocketRequest};
pub use stats::{GameScore, PlayerStats, RecentScores};
pub use twenty48_core::{Board, Direction, Seed};
pub use uuid::Uuid;
pub use words::{
    AssistedBy, BoardName, ContestStatus, EndedBy, Engine, Mode, MomentKind, Period, Scope, Scoring, Status,
    StatusFilter, Suspicion, TokenKind, UnknownWord,
};
