//! The driver of the ILI9341 and ST7789 display controllers.

use embedded_hal::{
    delay::DelayNs,
    digital::OutputPin,
    spi::{MODE_0, MODE_3, Mode, SpiDevice},
};
use mipidsi::{
    Builder,
    dcs::{InterfaceExt, SetColumnAddress, SetPageAddress, WriteMemoryStart},
    interface::{SpiError, SpiInterface},
    models::{ILI9341Rgb565, Model, ST7789},
    options::{ColorInversion, ColorOrder, Orientation, Rotation},
};

use crate::geometry::Rect;

/// Which of the look-alike panels a board has. The bits are stored in flash, so they must keep their meaning.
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

    const fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }

    /// An upright ILI9341 is wired mirrored and BGR, and an upright ST7789 is neither.
    fn options(self) -> (Orientation, ColorOrder, ColorInversion) {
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

pub(crate) struct Display<Spi, Dc> {
    pub spi: Spi,
    pub dc: Dc,
}

impl<Spi: SpiDevice, Dc: OutputPin> Display<Spi, Dc> {
    /// Resets the controller and sets it up, which takes 0.3 s. False if the bus failed.
    pub fn start(&mut self, panel: Panel, delay: &mut impl DelayNs) -> bool {
        if panel.has(IS_ST7789) {
            self.start_as(ST7789, panel, delay)
        } else {
            self.start_as(ILI9341Rgb565, panel, delay)
        }
    }

    fn start_as<M>(&mut self, model: M, panel: Panel, delay: &mut impl DelayNs) -> bool
    where
        M: Model<ColorFormat = <ST7789 as Model>::ColorFormat>,
    {
        let (orientation, order, inversion) = panel.options();
        let builder = Builder::new(model, self.commands());
        builder.orientation(orientation).color_order(order).invert_colors(inversion).init(delay).is_ok()
    }

    /// Fills `area` with big-endian RGB565 pixels, row by row.
    pub fn write(&mut self, area: Rect, pixels: &[u8]) -> Result<(), SpiError<Spi::Error, Dc::Error>> {
        let mut commands = self.commands();
        commands.write_command(SetColumnAddress::new(area.x as u16, area.right() as u16 - 1))?;
        commands.write_command(SetPageAddress::new(area.y as u16, area.bottom() as u16 - 1))?;
        commands.write_command(WriteMemoryStart)?;
        self.spi.write(pixels).map_err(SpiError::Spi)
    }

    /// It needs no buffer, since pixels go straight to the bus.
    fn commands(&mut self) -> SpiInterface<'static, &mut Spi, &mut Dc> {
        SpiInterface::new(&mut self.spi, &mut self.dc, &mut [])
    }
}
