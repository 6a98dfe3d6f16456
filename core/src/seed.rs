//! A game's seed, and its form as text.

use core::{fmt, str::FromStr};

/// The 32 bytes that decide every new tile of a game. As text it is 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Seed([u8; 32]);

impl Seed {
    /// Any bytes are a seed.
    pub const fn new(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The inverse of [`Seed::new`].
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Hides the bytes, so that logging a ranked game cannot reveal the tiles to come.
impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

/// Text that is not a seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a seed is 64 hex digits")]
#[non_exhaustive]
pub struct ParseSeedError;

/// Takes either letter case, and white space around the digits.
impl FromStr for Seed {
    type Err = ParseSeedError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut digits = text.trim().chars().map(|digit| digit.to_digit(16));
        let mut bytes = [0; 32];
        for byte in &mut bytes {
            let mut digit = || digits.next().flatten().ok_or(ParseSeedError);
            *byte = (digit()? << 4 | digit()?) as u8;
        }
        digits.next().map_or(Ok(Self(bytes)), |_| Err(ParseSeedError))
    }
}
