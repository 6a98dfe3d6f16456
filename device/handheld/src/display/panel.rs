//! The variants of display that these devices are sold with, which look alike but need different settings.

use embedded_hal::spi::{MODE_0, MODE_3, Mode};
use mipidsi::options::{ColorInversion, ColorOrder, Orientation, Rotation};

/// Which variant of display a device has. The bits are stored in flash, so they must keep their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Panel(u8);

const IS_ST7789: u8 = 1;
const INVERTED: u8 = 2;
const SWAPS_RED_AND_BLUE: u8 = 4;
const KIND: u8 = 7;
const MIRRORED: u8 = 8;
const UPSIDE_DOWN: u8 = 16;
const SWAPS_AXES: u8 = 32;
const AXES: u8 = 56;

impl Panel {
    pub const ILI9341: Self = Self(0);
    pub const ST7789: Self = Self(IS_ST7789);

    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & (KIND | AXES))
    }

    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Its place among the 8 choices of chip, inversion and colour order, from 1.
    pub const fn kind(self) -> u8 {
        (self.0 & KIND) + 1
    }

    /// Its place among the 8 ways to mirror and swap the axes, from 1.
    pub const fn axes(self) -> u8 {
        (self.0 & AXES) / MIRRORED + 1
    }

    pub const fn next_kind(self) -> Self {
        Self(self.0 & AXES | (self.0 + 1) & KIND)
    }

    pub const fn next_axes(self) -> Self {
        Self(self.0 & KIND | (self.0 + MIRRORED) & AXES)
    }

    pub const fn chip(self) -> &'static str {
        if self.has(IS_ST7789) { "ST7789" } else { "ILI9341" }
    }

    pub const fn spi_mode(self) -> Mode {
        if self.has(IS_ST7789) { MODE_3 } else { MODE_0 }
    }

    pub(super) const fn is_st7789(self) -> bool {
        self.has(IS_ST7789)
    }

    const fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }

    /// An upright ILI9341 is wired mirrored and BGR, and an upright ST7789 is neither.
    pub(super) fn options(self) -> (Orientation, ColorOrder, ColorInversion) {
        let rotation = match (self.has(UPSIDE_DOWN), self.has(SWAPS_AXES)) {
            (false, false) => Rotation::Deg0,
            (false, true) => Rotation::Deg90,
            (true, false) => Rotation::Deg180,
            (true, true) => Rotation::Deg270,
        };
        (
            Orientation { rotation, mirrored: self.has(MIRRORED) == self.has(IS_ST7789) },
            if self.has(SWAPS_RED_AND_BLUE) == self.has(IS_ST7789) { ColorOrder::Bgr } else { ColorOrder::Rgb },
            if self.has(INVERTED) { ColorInversion::Inverted } else { ColorInversion::Normal },
        )
    }
}
