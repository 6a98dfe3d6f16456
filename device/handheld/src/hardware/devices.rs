//! The set of parts that the game runs on, apart from the flash.

use embedded_hal::{
    digital::{InputPin, OutputPin},
    pwm::SetDutyCycle,
    spi::{Mode, SpiDevice},
};
use embedded_io_async::{Read, Write};
use twenty48_core::Direction;

use super::{clock::Clock, radio::Radio, stack::Stack, tls::Tls};
use crate::sound::Samples;

/// Plays sound in the background.
pub trait Speaker {
    /// Drops whatever is playing, and sends `samples` to the DAC at [`SAMPLE_RATE_HZ`](crate::sound::SAMPLE_RATE_HZ).
    fn play(&mut self, samples: Samples);
}

/// A key of the D-pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Arrow(Direction),
    Select,
    Back,
}

/// The types of a device's parts.
pub trait Hardware {
    type Clock: Clock;
    /// Runs at 40 MHz.
    type DisplaySpi: SpiDevice;
    /// Runs in SPI mode 0, at 2.5 MHz or less.
    type TouchSpi: SpiDevice;
    type Output: OutputPin;
    type Input: InputPin;
    /// A full duty cycle is the brightest.
    type Backlight: SetDutyCycle;
    type Speaker: Speaker;
    type Radio: Radio;
    type Tcp: Stack;
    type Tls: Tls;
    type Serial: Read + Write;

    /// Changes the display bus's clock polarity and phase, which depend on the panel.
    fn set_display_mode(spi: &mut Self::DisplaySpi, mode: Mode);

    /// The next key pressed, on a device that has a D-pad.
    fn next_key(&mut self) -> Option<Key> {
        None
    }
}

/// A device's parts.
pub struct Devices<H: Hardware> {
    /// The source of [`Hardware::next_key`].
    pub keypad: H,
    pub clock: H::Clock,
    pub display_spi: H::DisplaySpi,
    /// Low for a command, high for data.
    pub display_dc: H::Output,
    pub backlight: H::Backlight,
    pub touch_spi: H::TouchSpi,
    /// Low while the touch screen is pressed. Electrical noise can also pull it low.
    pub touch_irq: H::Input,
    /// Low is pressed.
    pub boot_button: H::Input,
    /// Red, green and blue. Low is on.
    pub led: [H::Output; 3],
    pub speaker: H::Speaker,
    pub radio: H::Radio,
    pub tcp: H::Tcp,
    pub tls: H::Tls,
    /// The USB port, for Improv.
    pub serial: H::Serial,
}
