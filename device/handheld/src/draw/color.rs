//! Colours as the panel takes them.

/// RGB565.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub(super) u16);

/// The coverage of a pixel that is wholly painted.
pub(super) const OPAQUE: i32 = 32;

impl Color {
    /// From `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        Self((rgb >> 8 & 0xF800 | rgb >> 5 & 0x07E0 | rgb >> 3 & 0x001F) as u16)
    }

    /// This colour with `coverage` 32nds of `over` on top.
    pub const fn blend(self, over: Self, coverage: i32) -> Self {
        // Green moves to the upper half, which leaves five spare bits above each channel for one shared multiply.
        const fn spread(color: Color) -> u32 {
            (color.0 as u32 | (color.0 as u32) << 16) & 0x07E0_F81F
        }
        let mixed = (spread(over) * coverage as u32 + spread(self) * (OPAQUE - coverage) as u32) >> 5 & 0x07E0_F81F;
        Self((mixed | mixed >> 16) as u16)
    }
}
