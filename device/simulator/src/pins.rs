//! The device's small parts: pins, the backlight and the speaker.

use std::{cell::Cell, convert::Infallible, rc::Rc};

use embedded_hal::{
    digital::{self, InputPin, OutputPin},
    pwm::{self, SetDutyCycle},
};
use twenty48_handheld::{hardware, sound::Samples};

/// A handle on an output pin.
#[derive(Clone, Default)]
pub struct Pin(Rc<Cell<bool>>);

impl Pin {
    pub fn level(&self) -> bool {
        self.0.get()
    }

    pub fn set_level(&self, is_high: bool) {
        self.0.set(is_high);
    }
}

impl digital::ErrorType for Pin {
    type Error = Infallible;
}

impl OutputPin for Pin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.0.set(false);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.0.set(true);
        Ok(())
    }
}

/// An input pin, which is low while the function returns true.
pub(crate) struct Sense(pub Box<dyn Fn() -> bool>);

impl digital::ErrorType for Sense {
    type Error = Infallible;
}

impl InputPin for Sense {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(!self.0())
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(self.0())
    }
}

/// A handle on the backlight.
#[derive(Clone, Default)]
pub struct Backlight(Rc<Cell<u16>>);

impl Backlight {
    pub fn percent(&self) -> u16 {
        self.0.get()
    }

    pub fn set_percent(&self, percent: u16) {
        self.0.set(percent);
    }
}

impl pwm::ErrorType for Backlight {
    type Error = Infallible;
}

impl SetDutyCycle for Backlight {
    fn max_duty_cycle(&self) -> u16 {
        100
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Infallible> {
        self.0.set(duty);
        Ok(())
    }
}

/// A handle on the speaker.
#[derive(Clone, Default)]
pub struct Speaker(Rc<Cell<Option<Samples>>>);

impl Speaker {
    /// The latest sound that was started since the last call.
    pub fn take(&self) -> Option<Samples> {
        self.0.take()
    }
}

impl hardware::Speaker for Speaker {
    fn play(&mut self, samples: Samples) {
        self.0.set(Some(samples));
    }
}
