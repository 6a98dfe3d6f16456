//! The moves of a replay, as text.

use crate::Direction;

/// The version of the replay format and the tile stream that this crate implements.
pub const REPLAY_VERSION: u32 = 1;

/// The most moves that any game can have.
pub const MAX_MOVES: u32 = 131_070;

/// A replay's move that shifts nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("move {turn} (from 0), {direction}, shifts nothing")]
pub struct IllegalMove {
    /// The move's index, from 0.
    pub turn: u32,
    /// The direction of the push.
    pub direction: Direction,
}

/// A character in a replay's moves that names no direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("move {turn} (from 0) is {letter:?}, and a move is U, R, D or L")]
pub struct BadLetter {
    /// The move's index, from 0.
    pub turn: u32,
    /// The character that was found.
    pub letter: char,
}

/// Reads one letter a move, in either case, and skips white space.
///
/// ```
/// use twenty48_core::{Direction::*, parse_moves};
///
/// assert_eq!(parse_moves("Ld\r\nU").collect::<Result<Vec<_>, _>>(), Ok(vec![Left, Down, Up]));
/// ```
pub fn parse_moves(text: &str) -> impl Iterator<Item = Result<Direction, BadLetter>> + Clone {
    let letters = text.chars().filter(|letter| !letter.is_whitespace());
    letters.zip(0..).map(|(letter, turn)| Direction::from_letter(letter).ok_or(BadLetter { turn, letter }))
}
