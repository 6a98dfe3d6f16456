//! What the game needs of a board, apart from its flash.

use core::time::Duration;

use embedded_hal::{
    delay::DelayNs,
    digital::{InputPin, OutputPin},
    pwm::SetDutyCycle,
    spi::{Mode, SpiDevice},
};
use embedded_io_async::{Read, Write};
use twenty48_core::Direction;

use crate::{
    sound::Samples,
    sync::{Radio, Tcp},
};

/// A time that never goes back.
pub trait Clock {
    fn now(&self) -> Duration;

    /// Returns at once if `deadline` has passed.
    async fn sleep_until(&self, deadline: Duration);

    async fn sleep(&self, length: Duration) {
        self.sleep_until(self.now() + length).await;
    }

    /// Reports work that an ESP32 is estimated to need this long for. A real clock has moved on by itself.
    fn spend(&self, _estimate: Duration) {}
}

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

/// The types of a board's parts.
pub trait Hardware {
    type Clock: Clock;
    type Delay: DelayNs;
    /// At 40 MHz.
    type DisplaySpi: SpiDevice;
    /// In mode 0, at 2.5 MHz or less.
    type TouchSpi: SpiDevice;
    type Output: OutputPin;
    type Input: InputPin;
    /// A full duty cycle is the brightest.
    type Backlight: SetDutyCycle;
    type Speaker: Speaker;
    type Radio: Radio;
    type Tcp: Tcp;
    type Serial: Read + Write;

    /// Changes the display bus's clock polarity and phase, which depend on the panel.
    fn set_display_mode(spi: &mut Self::DisplaySpi, mode: Mode);

    /// The next key pressed, on a board that has a D-pad.
    fn next_key(&mut self) -> Option<Key> {
        None
    }
}

/// A board's parts.
pub struct Devices<H: Hardware> {
    pub board: H,
    pub clock: H::Clock,
    pub delay: H::Delay,
    pub display_spi: H::DisplaySpi,
    /// Low for a command, high for data.
    pub display_dc: H::Output,
    pub backlight: H::Backlight,
    pub touch_spi: H::TouchSpi,
    /// Low while the glass is pressed, and now and then for no reason.
    pub touch_irq: H::Input,
    /// Low is pressed.
    pub boot_button: H::Input,
    /// Red, green and blue. Low is on.
    pub led: [H::Output; 3],
    pub speaker: H::Speaker,
    pub radio: H::Radio,
    pub tcp: H::Tcp,
    /// The USB port, for Improv.
    pub serial: H::Serial,
}
