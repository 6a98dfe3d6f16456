//! Colours in the panel's format, RGB565, and their blending.

/// RGB565.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub(super) u16);

/// The coverage of a pixel that is wholly painted.
pub(super) const OPAQUE: i32 = 32;

impl Color {
    /// From `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        const fn nearest(level: u8, full: u16) -> u16 {
            (level as u16 * full + 127) / 255
        }
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self(nearest(red, 31) << 11 | nearest(green, 63) << 5 | nearest(blue, 31))
    }

    /// This colour with `coverage` 32nds of `over` on top.
    pub const fn blend(self, over: Self, coverage: i32) -> Self {
        // Green moves to the upper half, which leaves five spare bits above each channel for one shared multiply.
        const fn spread(color: Color) -> u32 {
            (color.0 as u32 | (color.0 as u32) << 16) & 0x07E0_F81F
        }
        const HALVES: u32 = 0x0200_8010;
        let sum = spread(over) * coverage as u32 + spread(self) * (OPAQUE - coverage) as u32;
        let mixed = (sum + HALVES) >> 5 & 0x07E0_F81F;
        Self((mixed | mixed >> 16) as u16)
    }
}
