//! The colours of the web pages' dark theme, as near as the terminal can show them.

use ratatui::style::{Color, Style};

pub const PAGE: u32 = 0x131126;
pub const BOARD: u32 = 0x201d3c;
pub const TEXT: u32 = 0xf0eefc;
pub const MUTED: u32 = 0xaaa6cc;
pub const ACCENT: u32 = 0xab9cff;
pub const DANGER: u32 = 0xff8fab;
pub const GOLD: u32 = 0xffcb2e;
const INK: u32 = 0x1d1a3a;
const WHITE: u32 = 0xffffff;

/// The text and background colours of an empty cell, and then of each tile from 2 up.
const TILES: [(u32, u32); 18] = [
    (0x45416f, 0x2a274b),
    (WHITE, 0x45416f),
    (WHITE, 0x4560a8),
    (INK, 0x6cc8f5),
    (INK, 0x35cbb0),
    (INK, 0xa4e06a),
    (INK, 0xffb47d),
    (INK, 0xff7d66),
    (WHITE, 0xd62864),
    (WHITE, 0xa332c4),
    (WHITE, 0x5a3fe0),
    (INK, GOLD),
    (WHITE, 0x08766f),
    (WHITE, 0x0b5cad),
    (WHITE, 0xb5420c),
    (0xffe08a, 0x7a1044),
    (0xd6ff9e, 0x1c4d16),
    (GOLD, 0x0b0918),
];

#[derive(Clone, Copy)]
pub struct Palette {
    true_colour: bool,
}

impl Palette {
    pub fn for_this_terminal() -> Self {
        Self { true_colour: std::env::var("COLORTERM").is_ok_and(|depth| depth == "truecolor" || depth == "24bit") }
    }

    pub fn colour(self, hex: u32) -> Color {
        let [_, red, green, blue] = hex.to_be_bytes();
        if self.true_colour { Color::Rgb(red, green, blue) } else { Color::Indexed(nearest_of_256([red, green, blue])) }
    }

    pub fn text(self, hex: u32) -> Style {
        Style::new().fg(self.colour(hex))
    }

    /// The style of the tile with this value, or of an empty cell for 0.
    pub fn tile(self, value: u32) -> Style {
        let (number, background) = TILES[(value.max(1).ilog2() as usize).min(TILES.len() - 1)];
        self.text(number).bg(self.colour(background))
    }
}

/// The nearest colour of the 256-colour palette. The first 16 are skipped, since the user's theme decides them.
fn nearest_of_256(wanted: [u8; 3]) -> u8 {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let channels = |index: u8| match index - 16 {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(level),
        grey => [8 + 10 * (grey - 216); 3],
    };
    let distance = |&index: &u8| -> u32 {
        channels(index).iter().zip(wanted).map(|(shown, wanted)| u32::from(shown.abs_diff(wanted)).pow(2)).sum()
    };
    (16..=u8::MAX).min_by_key(distance).unwrap_or_default()
}
