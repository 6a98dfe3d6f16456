//! The server's record of one game.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use twenty48_core::{Direction, Game, Seed};
use twenty48_protocol::{AssistedBy, EndedBy, PlayerSummary, Status};
use uuid::Uuid;

use super::{
    keys::{GameKey, PlayerKey},
    kind::{Kind, SeedShown},
    list::Leaderboard,
    packed_moves::{CHUNK_MOVES, Chunk, move_at, pack, set_move},
};

/// How many games one player may have going at once.
pub(crate) const MAX_ACTIVE_GAMES: i64 = 100;

/// How far `listed_at` may lag behind `moved_at`.
pub(crate) const LISTING_LAG: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GameRecord {
    pub(crate) key: GameKey,
    pub(crate) id: Uuid,
    pub(crate) player: PlayerKey,
    pub(crate) kind: Kind,
    pub(crate) status: Status,
    pub(crate) assisted_by: Option<AssistedBy>,
    pub(crate) created_at: Timestamp,
    pub(crate) finished_at: Option<Timestamp>,
    /// Goes up by one with every change. A write names the revision that it builds on.
    pub(crate) revision: i64,
    pub(crate) state: Game,
    /// The moves since the last chunk that has a row of its own: 1 to 256 of them, once a move has been made.
    pub(crate) tail: Chunk,
    pub(crate) moved_at: Timestamp,
    /// A rough copy of `moved_at`, by which live games are found. It is indexed, so it is not written on every move.
    pub(crate) listed_at: Timestamp,
    /// The contest that it was started in, unless that has been deleted.
    pub(crate) contest: Option<Uuid>,
    /// From this instant on it takes no move. Only a game in a contest has one.
    pub(crate) deadline: Option<Timestamp>,
    /// When it reached its score, which breaks ties in a contest. It is kept only in a contest.
    pub(crate) scored_at: Option<Timestamp>,
}

/// A game and its player, as they were at one instant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Snapshot {
    pub(crate) game: GameRecord,
    pub(crate) player: Arc<PlayerSummary>,
}

impl GameRecord {
    /// An active game at turn 0. It gets its key when it is stored.
    pub(crate) fn new(
        player: PlayerKey,
        kind: Kind,
        seed: Seed,
        assisted_by: Option<AssistedBy>,
        now: Timestamp,
    ) -> Self {
        Self {
            key: GameKey(0),
            id: Uuid::now_v7(),
            player,
            kind,
            status: Status::Active,
            assisted_by,
            created_at: now,
            finished_at: None,
            revision: 0,
            state: Game::new(seed),
            tail: pack(&[]),
            moved_at: now,
            listed_at: now,
            contest: None,
            deadline: None,
            scored_at: None,
        }
    }

    /// Makes up to a chunk's worth of pushes. If they start a new tail, it returns the one that they filled.
    pub(crate) fn play_all(&mut self, directions: &[Direction], now: Timestamp) -> Option<Chunk> {
        let mut filled = None;
        for &direction in directions {
            let (tail, start) = (self.tail, self.tail_start());
            self.play(direction, now);
            filled = filled.or((self.tail_start() > start).then_some(tail));
        }
        filled
    }

    /// Changes nothing if the push shifts nothing.
    pub(crate) fn play(&mut self, direction: Direction, now: Timestamp) {
        let index = self.state.turn() % CHUNK_MOVES;
        let Some(played) = self.state.play(direction) else { return };
        if played.gained > 0 && self.contest.is_some() {
            self.scored_at = Some(now);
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

    /// Makes this an active game with these moves. `state` is the position that they lead to.
    pub(crate) fn set_moves(&mut self, state: Game, moves: &[Direction]) {
        self.state = state;
        self.tail = pack(&moves[self.tail_start() as usize..]);
        (self.status, self.finished_at) = (Status::Active, None);
    }

    /// Ends the game: as `over` if no move is left, and otherwise as `resigned`.
    pub(crate) fn finish(&mut self, now: Timestamp) {
        self.status = if self.state.is_over() { Status::Over } else { Status::Resigned };
        self.finished_at = Some(now);
    }

    /// Whether its deadline has passed, and its end has yet to be stored.
    pub(crate) fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_active() && self.deadline.is_some_and(|deadline| now >= deadline)
    }

    /// Ends the game as it stands, and dates that to its deadline.
    pub(crate) fn end_at_deadline(&mut self) {
        self.finish(self.deadline.unwrap_or(self.moved_at));
    }

    pub(crate) fn ended_by(&self) -> Option<EndedBy> {
        match self.status {
            Status::Active => None,
            Status::Over => Some(EndedBy::NoMoves),
            _ if self.finished_at == self.deadline => Some(EndedBy::Deadline),
            _ => Some(EndedBy::Player),
        }
    }

    pub(crate) fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    pub(crate) fn is_assisted(&self) -> bool {
        self.assisted_by.is_some()
    }

    /// Whether it is assisted for a reason that is a fact, such as a hint. The other reasons are judgements, which an
    /// operator can take back.
    pub(crate) fn is_known_to_be_assisted(&self) -> bool {
        !matches!(self.assisted_by, None | Some(AssistedBy::EngineMatch | AssistedBy::Operator))
    }

    /// Whether it is one of the games in its player's `games`.
    pub(crate) fn is_counted(&self) -> bool {
        !self.is_active() && self.kind.policy().is_counted
    }

    /// The leaderboards that it counts on when it has finished, with the main one first.
    pub(crate) fn leaderboards(&self, bot: bool) -> &'static [Leaderboard] {
        self.kind.policy().leaderboards.of(self.is_assisted(), bot)
    }

    /// The seed, if it may leave the server. Every reply that holds a seed gets it here.
    pub(crate) fn public_seed(&self) -> Option<Seed> {
        match self.kind.policy().seed {
            SeedShown::WhenFinished if self.is_active() => None,
            SeedShown::WhenFinished | SeedShown::Always => Some(self.state.seed()),
        }
    }

    pub(crate) fn last_move(&self) -> Option<Direction> {
        Some(move_at(&self.tail, self.state.turn().checked_sub(1)? % CHUNK_MOVES))
    }

    /// The turn of the first move in `tail`.
    pub(crate) fn tail_start(&self) -> u32 {
        self.state.turn().saturating_sub(1) / CHUNK_MOVES * CHUNK_MOVES
    }

    /// All the moves, given the chunks before the tail. `None` if there are too many chunks or too few.
    pub(crate) fn moves(&self, chunks: &[Chunk]) -> Option<Vec<Direction>> {
        if chunks.len() != (self.tail_start() / CHUNK_MOVES) as usize {
            return None;
        }
        let chunks = chunks.iter().chain([&self.tail]);
        let moves = chunks.flat_map(|chunk| (0..CHUNK_MOVES).map(|index| move_at(chunk, index)));
        Some(moves.take(self.state.turn() as usize).collect())
    }
}
