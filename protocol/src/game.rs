//! Games and their moves.

use jiff::Timestamp;
use twenty48_core::{Board, Direction, Seed};
use uuid::Uuid;

#[cfg(feature = "server")]
use crate::schemas;
use crate::{AssistedBy, EndedBy, Mode, PlayerSummary, Status, forms, words};

object! {
    /// The current state of a game.
    pub struct Game {
        /// The game's id, which never changes.
        pub id: Uuid,
        /// Its player.
        pub player: PlayerSummary,
        /// Where its seed came from.
        #[serde(deserialize_with = "words::or_unknown")]
        pub mode: Mode,
        /// Whether it counts as played with an engine's help. This can change after the game has ended.
        pub assisted: bool,
        /// Why it is assisted, or null if it is not.
        #[serde(default, deserialize_with = "words::optional_or_unknown")]
        #[cfg_attr(feature = "server", schema(required))]
        pub assisted_by: Option<AssistedBy>,
        /// Whether it is still being played.
        #[serde(deserialize_with = "words::or_unknown")]
        pub status: Status,
        /// The tiles.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Board))]
        pub board: Board,
        /// The sum of every tile that a merge has made.
        pub score: u32,
        /// How many moves have been made.
        pub turn: u32,
        /// The largest tile.
        pub max_tile: u32,
        /// Whether 2048 has been made. Winning does not end the game.
        pub won: bool,
        /// The directions in which a push would shift something. Empty once the game is finished.
        #[cfg_attr(feature = "server", schema(value_type = Vec<schemas::Direction>))]
        pub legal_moves: Vec<Direction>,
        /// The seed, which decides every new tile. Null while a ranked game is active.
        #[cfg_attr(feature = "server", schema(required, value_type = Option<schemas::Seed>))]
        pub seed: Option<Seed>,
        /// The SHA-256 of the seed's 32 bytes, in hex. It is shown from the start, so the seed can be checked later.
        pub seed_sha256: String,
        /// When it began, or was uploaded.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub created_at: Timestamp,
        /// When it ended, or was uploaded.
        #[serde(serialize_with = "forms::optional_time")]
        #[cfg_attr(feature = "server", schema(required, value_type = Option<String>, format = DateTime))]
        pub finished_at: Option<Timestamp>,
        /// When its last move was made. It is `created_at` before the first move, and in an uploaded or a practice game.
        // Only an older server leaves it out.
        #[serde(default, serialize_with = "forms::optional_time")]
        #[cfg_attr(feature = "server", schema(required, value_type = String, format = DateTime))]
        pub moved_at: Option<Timestamp>,
        /// What ended it. Null while it is active.
        #[serde(default, deserialize_with = "words::optional_or_unknown")]
        #[cfg_attr(feature = "server", schema(required))]
        pub ended_by: Option<EndedBy>,
        /// The contest that it was started in. Null outside contests.
        #[cfg_attr(feature = "server", schema(required))]
        pub contest_id: Option<Uuid>,
    }
}

object! {
    /// The body of `POST /games`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewGame {
        /// Giving a seed makes it a practice game.
        #[cfg_attr(feature = "server", schema(value_type = Option<schemas::Seed>))]
        pub seed: Option<Seed>,
        /// Makes it a ranked game in this contest. It cannot be given with a `seed`.
        // An older server refuses the key, even as null.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub contest_id: Option<Uuid>,
    }
}

impl NewGame {
    /// A practice game from a seed, or a ranked one with none.
    pub fn new(seed: Option<Seed>) -> Self {
        Self { seed, contest_id: None }
    }

    /// A ranked game in a contest.
    pub fn in_contest(contest: Uuid) -> Self {
        Self { seed: None, contest_id: Some(contest) }
    }
}

object! {
    /// The body of `POST /games/{id}/moves`.
    #[serde(deny_unknown_fields)]
    pub struct MoveRequest {
        /// The direction of the push. Its first letter will do.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Direction))]
        pub direction: Direction,
        /// The move is refused unless the game is at this turn, which makes a retry safe.
        #[serde(default, deserialize_with = "forms::turn")]
        pub turn: Option<u32>,
    }
}

impl MoveRequest {
    /// A push that is refused at any turn but `turn`, if that is given.
    pub fn new(direction: Direction, turn: Option<u32>) -> Self {
        Self { direction, turn }
    }
}

object! {
    /// The body of `POST /games/{id}/undo`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct UndoRequest {
        /// The undo is refused unless the game is at this turn, which makes a retry safe.
        #[serde(default, deserialize_with = "forms::turn")]
        pub turn: Option<u32>,
    }
}

impl UndoRequest {
    /// An undo that is refused at any turn but `turn`, if that is given.
    pub fn new(turn: Option<u32>) -> Self {
        Self { turn }
    }
}

object! {
    /// What a push did.
    pub struct Moved {
        /// The game after it.
        pub game: Game,
        /// False if it shifted nothing, and so changed nothing.
        pub moved: bool,
        /// The points that its merges added.
        pub gained: u32,
        /// The new tile.
        #[cfg_attr(feature = "server", schema(required))]
        pub spawn: Option<Spawn>,
        /// Each tile that moved or merged.
        pub slides: Vec<Slide>,
    }
}

object! {
    /// A new tile and its place.
    #[derive(Copy)]
    pub struct Spawn {
        /// From 0 at the top.
        pub row: u8,
        /// From 0 at the left.
        pub col: u8,
        /// 2 or 4.
        pub value: u32,
    }
}

impl From<twenty48_core::Spawn> for Spawn {
    fn from(spawn: twenty48_core::Spawn) -> Self {
        let [row, col] = place(spawn.cell);
        Self { row, col, value: spawn.tile.value() }
    }
}

object! {
    /// The path of one tile in a move.
    #[derive(Copy)]
    pub struct Slide {
        /// Its row and column before.
        #[cfg_attr(feature = "server", schema(value_type = Vec<u32>, min_items = 2, max_items = 2))]
        pub from: [u8; 2],
        /// Its row and column after.
        #[cfg_attr(feature = "server", schema(value_type = Vec<u32>, min_items = 2, max_items = 2))]
        pub to: [u8; 2],
        /// Its value before any merge.
        pub value: u32,
        /// Whether it is one of the two tiles of a merge.
        pub merged: bool,
    }
}

impl From<twenty48_core::Slide> for Slide {
    fn from(slide: twenty48_core::Slide) -> Self {
        Self { from: place(slide.from), to: place(slide.to), value: slide.tile.value(), merged: slide.merged }
    }
}

fn place(cell: twenty48_core::Cell) -> [u8; 2] {
    [cell.row() as u8, cell.col() as u8]
}

object! {
    /// A page of a player's games.
    pub struct GamePage {
        /// The games, newest first.
        pub games: Vec<Game>,
        /// The cursor of the next page, or null at the end.
        #[cfg_attr(feature = "server", schema(required))]
        pub next: Option<String>,
    }
}

object! {
    /// Active ranked games that moved in the last five minutes.
    pub struct LiveGames {
        /// The games, highest score first.
        pub games: Vec<Game>,
    }
}

object! {
    /// A game after some number of moves, and the move that led there.
    pub struct Frame {
        /// How many moves have been made.
        pub turn: u32,
        /// The tiles, the new one included.
        #[cfg_attr(feature = "server", schema(value_type = schemas::Board))]
        pub board: Board,
        /// The score so far.
        pub score: u32,
        /// The last move, or null at turn 0.
        #[cfg_attr(feature = "server", schema(required, value_type = Option<schemas::Direction>))]
        pub direction: Option<Direction>,
        /// The points that it added.
        pub gained: u32,
        /// The tile that followed it.
        #[cfg_attr(feature = "server", schema(required))]
        pub spawn: Option<Spawn>,
        /// Each tile that it moved or merged.
        pub slides: Vec<Slide>,
    }
}

object! {
    /// A page of a game's frames.
    pub struct FramePage {
        /// The frames, in order of turn.
        pub frames: Vec<Frame>,
        /// The cursor of the next page, or null at the end.
        #[cfg_attr(feature = "server", schema(required))]
        pub next: Option<String>,
    }
}
