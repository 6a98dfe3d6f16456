//! A single tile.

use core::{fmt, num::NonZeroU8};

/// A tile from 2 to 131072, kept as its exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(NonZeroU8);

impl Tile {
    /// The usual new tile.
    pub const TWO: Self = Self::from_exponent(1).unwrap();
    /// One new tile in ten.
    pub const FOUR: Self = Self::from_exponent(2).unwrap();
    /// 2048, the tile that wins.
    pub const GOAL: Self = Self::from_exponent(11).unwrap();
    /// 131072, the largest that play can reach.
    pub const MAX: Self = Self::from_exponent(MAX_EXPONENT).unwrap();

    /// The tile with this number on it, if there is one.
    ///
    /// ```
    /// # use twenty48_core::Tile;
    /// assert_eq!(Tile::new(2048), Some(Tile::GOAL));
    /// assert_eq!(Tile::new(3), None);
    /// ```
    pub const fn new(value: u32) -> Option<Self> {
        if value.is_power_of_two() { Self::from_exponent(value.trailing_zeros() as u8) } else { None }
    }

    /// The tile worth 2 to the power of `exponent`, which runs from 1 to 17.
    pub const fn from_exponent(exponent: u8) -> Option<Self> {
        match NonZeroU8::new(exponent) {
            Some(exponent) if exponent.get() <= MAX_EXPONENT => Some(Self(exponent)),
            _ => None,
        }
    }

    /// The number on the tile.
    pub const fn value(self) -> u32 {
        1 << self.exponent()
    }

    /// 1 for a 2, up to 17 for 131072.
    pub const fn exponent(self) -> u8 {
        self.0.get()
    }
}

const MAX_EXPONENT: u8 = 17;

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}
