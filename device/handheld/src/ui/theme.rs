//! The colours, which follow the web game's dark theme.

use twenty48_core::Tile;

use crate::draw::Color;

pub const PAGE: Color = Color::hex(0x101029);
pub const CARD: Color = Color::hex(0x21204A);
pub const EMPTY_CELL: Color = Color::hex(0x312D5A);
pub const BUTTON: Color = Color::hex(0x3A3573);
pub const TEXT: Color = Color::hex(0xF0EEFC);
pub const MUTED: Color = Color::hex(0xAAA6CC);
pub const ACCENT: Color = Color::hex(0xAB9CFF);
pub const GOLD: Color = Color::hex(0xFFCB2E);
pub const GOOD: Color = Color::hex(0x35CBB0);
pub const DANGER: Color = Color::hex(0xFF8FAB);
pub const INK: Color = Color::hex(0x1D1A3A);
pub const WHITE: Color = Color::hex(0xFFFFFF);
pub const CARET: Color = Color::hex(0x5338D9);
pub const PLACEHOLDER: Color = Color::hex(0x5B577D);

/// A tile's colour, and its number's.
pub fn tile_colors(tile: Tile) -> (Color, Color) {
    const TILES: [(u32, Color); 17] = [
        (0x5A5594, WHITE),
        (0x4560A8, WHITE),
        (0x6CC8F5, INK),
        (0x35CBB0, INK),
        (0xA4E06A, INK),
        (0xFFB47D, INK),
        (0xFF7D66, INK),
        (0xD62864, WHITE),
        (0xA332C4, WHITE),
        (0x5A3FE0, WHITE),
        (0xFFCB2E, INK),
        (0x08766F, WHITE),
        (0x0B5CAD, WHITE),
        (0xB5420C, WHITE),
        (0x7A1044, Color::hex(0xFFE08A)),
        (0x1C4D16, Color::hex(0xD6FF9E)),
        (0x0B0918, GOLD),
    ];
    let (face, number) = TILES[usize::from(tile.exponent()) - 1];
    (Color::hex(face), number)
}
