//! Reads a game file as a [`Record`]. The file is a replay of twenty48, or a game from the site 2048verse.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#![warn(missing_docs)]

mod verse;

use twenty48_core::{Board, Direction, Game, IllegalMove, Spawn};
use twenty48_protocol::{ReadError, Replay, read_json};
pub use verse::VerseError;

/// The largest file that is read. It has room for the longest game in UTF-16, in either format.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A game with every move and new tile written out, so that it needs no seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The first board.
    pub start: Board,
    /// Each move, and the new tile after it. All of them are legal.
    pub steps: Vec<(Direction, Spawn)>,
    /// The board after the last step.
    pub last: Board,
    /// The score after the last step.
    pub score: u32,
    /// The game as a replay, if it has a seed.
    pub replay: Option<Replay>,
}

/// Why some bytes are not a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    /// There is nothing but white space.
    #[error("it is empty")]
    Empty,
    /// It is in neither format.
    #[error("it is not JSON, as a replay is, and it does not start with `4x4-`, as a game from 2048verse does")]
    Unknown,
    /// It is meant as JSON, and is no replay.
    #[error(transparent)]
    Json(#[from] ReadError),
    /// It is a replay with a move that shifts nothing.
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
    /// It is from 2048verse, and cannot be used.
    #[error(transparent)]
    Verse(#[from] VerseError),
}

impl Record {
    /// Reads a game file, as it was saved or as pasted text, and plays every move. No input makes this panic.
    pub fn read(bytes: &[u8]) -> Result<Self, FileError> {
        let text = verse::text(bytes);
        if let Some(game) = verse::read(&text) {
            let verse::Game { start, steps, last, score } = game?;
            return Ok(Self { start, steps, last, score, replay: None });
        }
        match text.chars().next() {
            None => Err(FileError::Empty),
            Some('{' | '[') => Ok(Self::of_replay(read_json(bytes)?)?),
            Some(_) => Err(FileError::Unknown),
        }
    }

    /// The board before each step, and the last one.
    pub fn boards(&self) -> impl Iterator<Item = Board> {
        let later = self.steps.iter().scan(self.start, |board, &(direction, spawn)| {
            *board = verse::with_tile(board.push(direction)?.board, spawn)?;
            Some(*board)
        });
        [self.start].into_iter().chain(later)
    }

    /// Plays a replay.
    pub fn of_replay(replay: Replay) -> Result<Self, IllegalMove> {
        let mut game = Game::new(replay.seed);
        let (start, mut steps) = (game.board(), Vec::with_capacity(replay.moves.len()));
        for &direction in &replay.moves {
            let played = game.play(direction).ok_or(IllegalMove { turn: game.turn(), direction })?;
            steps.push((direction, played.spawn));
        }
        Ok(Self { start, steps, last: game.board(), score: game.score(), replay: Some(replay) })
    }
}

/// Refuses any file from 2048verse, by its first characters, for a caller that needs a seed. All else passes.
pub fn refuse_seedless(bytes: &[u8]) -> Result<(), FileError> {
    if verse::is_verse(&verse::text(bytes)) { Err(VerseError::NoSeed.into()) } else { Ok(()) }
}
