//! A game as the database holds it.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use twenty48_core::{Board, Direction, Game, Seed};
use twenty48_protocol::{Mode, PlayerSummary, Status};
use uuid::Uuid;

use super::{
    damaged,
    sql::{Row, Value},
};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GameKey(pub(crate) i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlayerKey(pub(crate) i64);

impl From<GameKey> for Value {
    fn from(key: GameKey) -> Self {
        key.0.into()
    }
}

impl From<PlayerKey> for Value {
    fn from(key: PlayerKey) -> Self {
        key.0.into()
    }
}

/// A game's row holds its newest moves, and each full chunk before those has a row of its own. So a move writes the
/// same few bytes at any turn.
pub(super) const CHUNK_MOVES: u32 = 256;
pub(super) type Chunk = [u8; CHUNK_MOVES as usize / 4];

/// How far `listed_at` may lag `moved_at`. It is indexed, so keeping it exact would cost every move an index write.
pub(super) const LISTING_LAG: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GameRecord {
    pub(crate) key: GameKey,
    pub(crate) id: Uuid,
    pub(crate) player: PlayerKey,
    pub(crate) mode: Mode,
    pub(crate) status: Status,
    pub(crate) assisted: bool,
    pub(crate) created_at: Timestamp,
    pub(crate) finished_at: Option<Timestamp>,
    /// Goes up by one with every change. A write names the revision that it builds on.
    pub(crate) revision: i64,
    pub(crate) state: Game,
    pub(super) listed_at: Timestamp,
    pub(super) tail: Chunk,
    pub(super) moved_at: Timestamp,
}

/// A game and its player, as of one instant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Snapshot {
    pub(crate) game: GameRecord,
    pub(crate) player: Arc<PlayerSummary>,
}

/// A move that changes no indexed column and no other row, so that it needs no job.
pub(super) struct PlainMove {
    pub(super) game: GameKey,
    pub(super) built_on: i64,
    pub(super) board: [u8; 16],
    pub(super) score: i64,
    pub(super) turn: i64,
    pub(super) tail: Chunk,
    pub(super) moved_at: i64,
}

/// The start of a query whose rows [`Snapshot::read`] reads.
macro_rules! select_games {
    ($rest:literal) => {
        concat!(
            "SELECT g.key, g.id, g.player, g.mode, g.status, g.assisted, g.created_at, g.finished_at, g.revision, \
             g.seed, g.board, g.score, g.turn, g.listed_at, g.tail, g.moved_at, p.id, p.name, p.bot \
             FROM games g JOIN players p ON p.key = g.player ",
            $rest
        )
    };
}
pub(super) use select_games;

impl Snapshot {
    pub(super) fn read(row: &mut Row) -> Result<Self> {
        let game = GameRecord {
            key: GameKey(row.int()?),
            id: row.uuid()?,
            player: PlayerKey(row.int()?),
            mode: row.word()?,
            status: row.word()?,
            assisted: row.flag()?,
            created_at: row.time()?,
            finished_at: row.optional_time()?,
            revision: row.int()?,
            state: Game::resume(Seed::new(row.bytes()?), read_board(row)?, row.int()?, row.int()?),
            listed_at: row.time()?,
            tail: row.bytes()?,
            moved_at: row.time()?,
        };
        Ok(Self { game, player: Arc::new(read_player_summary(row)?) })
    }
}

pub(super) fn read_board(row: &mut Row) -> Result<Board> {
    Board::from_exponents(row.bytes()?).map_err(|_| damaged("board"))
}

pub(super) fn read_player_summary(row: &mut Row) -> Result<PlayerSummary> {
    Ok(PlayerSummary { id: row.uuid()?, name: row.next()?, bot: row.flag()? })
}

impl GameRecord {
    /// An active game at turn 0. It gets its key when it is stored.
    pub(crate) fn new(player: PlayerKey, mode: Mode, seed: Seed, assisted: bool, now: Timestamp) -> Self {
        Self {
            key: GameKey(0),
            id: Uuid::now_v7(),
            player,
            mode,
            status: Status::Active,
            assisted,
            created_at: now,
            finished_at: None,
            revision: 0,
            state: Game::new(seed),
            listed_at: now,
            tail: pack(&[]),
            moved_at: now,
        }
    }

    /// Changes nothing if the push shifts nothing.
    pub(crate) fn play(&mut self, direction: Direction, now: Timestamp) {
        let index = self.state.turn() % CHUNK_MOVES;
        if self.state.play(direction).is_none() {
            return;
        }
        if index == 0 {
            self.tail = pack(&[]);
        }
        set_move(&mut self.tail, index, direction);
        self.moved_at = now;
        if now >= self.listed_at + LISTING_LAG {
            self.listed_at = now;
        }
        if self.state.is_over() {
            self.finish(now);
        }
    }

    /// Makes this the active game that `moves` lead to, which is `state`.
    pub(crate) fn set_moves(&mut self, state: Game, moves: &[Direction]) {
        self.state = state;
        self.tail = pack(&moves[self.tail_start() as usize..]);
        (self.status, self.finished_at) = (Status::Active, None);
    }

    /// Ends the game: `over` if no move is left, and otherwise `resigned`.
    pub(crate) fn finish(&mut self, now: Timestamp) {
        self.status = if self.state.is_over() { Status::Over } else { Status::Resigned };
        self.finished_at = Some(now);
    }

    pub(crate) fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    pub(crate) fn last_move(&self) -> Option<Direction> {
        Some(move_at(&self.tail, self.state.turn().checked_sub(1)? % CHUNK_MOVES))
    }

    /// The turn of the first move in `tail`.
    pub(super) fn tail_start(&self) -> u32 {
        self.state.turn().saturating_sub(1) / CHUNK_MOVES * CHUNK_MOVES
    }

    /// All the moves, given the chunks before the tail.
    pub(super) fn moves(&self, chunks: &[Chunk]) -> Result<Vec<Direction>> {
        if chunks.len() != (self.tail_start() / CHUNK_MOVES) as usize {
            return Err(damaged("list of moves"));
        }
        let chunks = chunks.iter().chain([&self.tail]);
        let moves = chunks.flat_map(|chunk| (0..CHUNK_MOVES).map(|index| move_at(chunk, index)));
        Ok(moves.take(self.state.turn() as usize).collect())
    }

    /// The change from `before`, if it is a plain move.
    pub(super) fn plain_move(&self, before: &Self) -> Option<PlainMove> {
        let outside = |game: &Self| (game.status, game.assisted, game.listed_at, game.tail_start());
        (outside(self) == outside(before)).then(|| PlainMove {
            game: self.key,
            built_on: before.revision,
            board: self.state.board().exponents(),
            score: self.state.score().into(),
            turn: self.state.turn().into(),
            tail: self.tail,
            moved_at: self.moved_at.as_microsecond(),
        })
    }
}

pub(super) fn pack(moves: &[Direction]) -> Chunk {
    let mut chunk = [0; _];
    (0..).zip(moves).for_each(|(index, &direction)| set_move(&mut chunk, index, direction));
    chunk
}

fn set_move(chunk: &mut Chunk, index: u32, direction: Direction) {
    chunk[index as usize / 4] |= (direction as u8) << (index % 4 * 2);
}

fn move_at(chunk: &Chunk, index: u32) -> Direction {
    Direction::ALL[usize::from(chunk[index as usize / 4] >> (index % 4 * 2) & 3)]
}
