//! Starts the display controller without blocking, and sends it pixels.

use core::time::Duration;

use embedded_hal::{digital::OutputPin, spi::SpiDevice};
use mipidsi::{
    dcs::{InterfaceExt, SetAddressMode, SetColumnAddress, SetInvertMode, SetPageAddress, WriteMemoryStart},
    interface::{SpiError, SpiInterface},
    options::RefreshOrder,
};

use super::{
    panel::Panel,
    set_up::{self, Step},
};
use crate::{geometry::Rect, hardware::Clock};

type BusResult<Spi, Dc> =
    Result<(), SpiError<<Spi as embedded_hal::spi::ErrorType>::Error, <Dc as embedded_hal::digital::ErrorType>::Error>>;

pub(crate) struct Display<Spi, Dc> {
    pub spi: Spi,
    dc: Dc,
    /// `None` before the first start, and after a bus error.
    panel: Option<Panel>,
    /// What is left of the set-up.
    steps: &'static [Step],
    busy_until: Duration,
}

impl<Spi: SpiDevice, Dc: OutputPin> Display<Spi, Dc> {
    pub fn new(spi: Spi, dc: Dc) -> Self {
        Self { spi, dc, panel: None, steps: &[], busy_until: Duration::ZERO }
    }

    /// The panel that the controller is set up for, or is being set up for.
    pub fn panel(&self) -> Option<Panel> {
        self.panel
    }

    /// Begins to reset the controller and set it up. [`Self::continue_set_up`] does the work.
    pub fn start(&mut self, panel: Panel) {
        self.panel = Some(panel);
        self.steps = if panel.is_st7789() { set_up::ST7789 } else { set_up::ILI9341 };
    }

    /// Sends the set-up commands that are due, and returns whether the controller is ready for pixels.
    ///
    /// The set-up's pauses add up to as much as half a second, so the main loop goes on during them.
    pub fn continue_set_up(&mut self, clock: &impl Clock) -> bool {
        while let Some(panel) = self.panel.filter(|_| clock.now() >= self.busy_until) {
            let Some(step) = self.steps.split_off_first() else { return true };
            let sent = match *step {
                Step::Send(command, parameters) => self.commands().write_raw(command, parameters),
                Step::SendPanelOptions => self.send_options(panel),
                Step::WaitMillis(millis) => {
                    self.busy_until = clock.now() + Duration::from_millis(millis);
                    Ok(())
                }
            };
            self.panel.take_if(|_| sent.is_err());
        }
        false
    }

    /// Fills `area` with big-endian RGB565 pixels, row by row. Returns false if the bus failed.
    pub fn write(&mut self, area: Rect, pixels: &[u8]) -> bool {
        let is_sent = self.send_pixels(area, pixels).is_ok();
        self.panel.take_if(|_| !is_sent);
        is_sent
    }

    fn send_options(&mut self, panel: Panel) -> BusResult<Spi, Dc> {
        let (orientation, order, inversion) = panel.options();
        self.commands().write_command(SetAddressMode::new(order, orientation, RefreshOrder::default()))?;
        self.commands().write_command(SetInvertMode::new(inversion))
    }

    fn send_pixels(&mut self, area: Rect, pixels: &[u8]) -> BusResult<Spi, Dc> {
        let mut commands = self.commands();
        commands.write_command(SetColumnAddress::new(area.x as u16, area.right() as u16 - 1))?;
        commands.write_command(SetPageAddress::new(area.y as u16, area.bottom() as u16 - 1))?;
        commands.write_command(WriteMemoryStart)?;
        self.spi.write(pixels).map_err(SpiError::Spi)
    }

    /// mipidsi needs a buffer only for pixels, and those go straight to the bus.
    fn commands(&mut self) -> SpiInterface<'static, &mut Spi, &mut Dc> {
        SpiInterface::new(&mut self.spi, &mut self.dc, &mut [])
    }
}
