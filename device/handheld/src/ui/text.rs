//! Formats text into strings of a fixed size.

use core::fmt::{Display, Write};

use heapless::String;

/// As much of `text` as fits in `N` bytes.
pub fn clipped<const N: usize>(text: impl Display) -> String<N> {
    let mut string = String::new();
    let _ = write!(string, "{text}");
    string
}
