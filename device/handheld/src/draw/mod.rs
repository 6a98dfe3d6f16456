//! Drawing without a frame buffer.
//!
//! A screen describes all of itself as a [`Scene`]. [`Damage`] finds where that differs from the scene before, and a
//! [`Strip`] paints those places a few rows at a time, so each pixel crosses the bus once and nothing flickers.

mod color;
mod damage;
mod font;
mod qr;
mod scene;
mod strip;

pub use color::Color;
pub use damage::Damage;
pub use font::Font;
pub use scene::{Align, Scene, Style};
pub use strip::Strip;
