//! The four ways to push a board.

use core::{fmt, str::FromStr};

/// A way to push the board. `direction as usize` is its index in [`Direction::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// Toward row 0.
    Up,
    /// Toward column 3.
    Right,
    /// Toward row 3.
    Down,
    /// Toward column 0.
    Left,
}

impl Direction {
    /// Clockwise from the top, the order in which the API lists moves.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The word that the API uses.
    pub const fn name(self) -> &'static str {
        ["up", "right", "down", "left"][self as usize]
    }

    /// The letter that a replay uses.
    pub const fn letter(self) -> char {
        ['U', 'R', 'D', 'L'][self as usize]
    }

    /// Reads a replay's letter, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.letter().eq_ignore_ascii_case(&letter))
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a direction is up, right, down or left, or its first letter")]
#[non_exhaustive]
pub struct ParseDirectionError;

/// Takes the word or its first letter, in any case and with white space around it.
///
/// ```
/// # use twenty48_core::Direction;
/// assert_eq!(" Left ".parse(), Ok(Direction::Left));
/// assert_eq!("u".parse(), Ok(Direction::Up));
/// ```
impl FromStr for Direction {
    type Err = ParseDirectionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let named = |name: &str| text.eq_ignore_ascii_case(name) || text.eq_ignore_ascii_case(&name[..1]);
        Self::ALL.into_iter().find(|direction| named(direction.name())).ok_or(ParseDirectionError)
    }
}
