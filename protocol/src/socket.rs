//! The messages that a client and the server exchange on the socket of a game, a leaderboard or a contest.

use serde::{Deserialize, Deserializer, Serialize};
use twenty48_core::Direction;

use crate::{Game, Hint, HintRequest, Leaderboard, MoveRequest, Moved, Problem, Standings, Step, UndoRequest, forms};

/// A client's label for a request, which the reply repeats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum RequestId {
    /// Any JSON number.
    Number(serde_json::Number),
    /// Up to 64 characters.
    Text(String),
}

impl From<u64> for RequestId {
    fn from(number: u64) -> Self {
        Self::Number(number.into())
    }
}

/// What a client sends on a game's socket.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SocketRequest {
    /// What to do.
    #[serde(flatten)]
    pub action: Action,
    /// The label that the reply will repeat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<RequestId>,
}

impl SocketRequest {
    /// A request, with an optional label.
    pub fn new(action: Action, id: Option<RequestId>) -> Self {
        Self { action, id }
    }
}

/// What a request asks for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[cfg_attr(not(feature = "server"), non_exhaustive)]
pub enum Action {
    /// Acts with this token from now on.
    Auth {
        /// The token.
        token: String,
    },
    /// Pushes the board.
    Move(MoveRequest),
    /// Asks for a hint.
    Hint(HintRequest),
    /// Takes back a move.
    Undo(UndoRequest),
    /// Ends the game.
    Resign,
    /// Makes several pushes, all or none.
    Moves(MovesRequest),
    /// Asks for a `pong`, which shows that the connection is alive.
    Ping,
}

/// Several pushes that are played and saved together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(feature = "server"), non_exhaustive)]
pub struct MovesRequest {
    /// 1 to 100 pushes. One that shifts nothing is skipped, and so are those after the game's end.
    pub directions: Vec<Direction>,
    /// All of them are refused unless the game is at this turn.
    #[serde(default, deserialize_with = "forms::turn")]
    pub turn: Option<u32>,
}

impl MovesRequest {
    /// Pushes that are refused at any turn but `turn`, if that is given.
    pub fn new(directions: Vec<Direction>, turn: Option<u32>) -> Self {
        Self { directions, turn }
    }
}

/// What the server sends on a socket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(not(feature = "server"), non_exhaustive)]
pub struct SocketMessage {
    /// The content.
    #[serde(flatten)]
    pub message: Message,
    /// `None` in an update, which the server sends unasked. In a reply, the request's id, if it had one.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub id: Option<Option<RequestId>>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<RequestId>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

/// The content of a [`SocketMessage`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// The current state of the game.
    Game {
        /// The game.
        game: Game,
    },
    /// A push, and what it did.
    Moved(Moved),
    /// A hint.
    Hint(Hint),
    /// The token was accepted.
    Authenticated,
    /// The first page of a leaderboard.
    Leaderboard(Leaderboard),
    /// A refusal. The socket stays open.
    Error(Problem),
    /// The first page of a contest's standings.
    Standings(Standings),
    /// What several pushes did.
    Played {
        /// The game after them.
        game: Game,
        /// Those that were moves, each with its new tile.
        steps: Vec<Step>,
    },
    /// The answer to a `ping`.
    Pong,
    /// Stands for a type of message that is newer than this crate. No server sends it.
    #[serde(other)]
    Unknown,
}
