//! The simulated board's small parts, and its types.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    convert::Infallible,
    rc::Rc,
};

use embedded_hal::{
    digital::{self, InputPin, OutputPin},
    pwm::{self, SetDutyCycle},
    spi::Mode,
};
use twenty48_handheld::{
    hardware::{self, Hardware, Key},
    sound::Samples,
};

use crate::{
    network::{RealTcp, WifiRadio},
    panel::Panel,
    serial::SerialPort,
    time::Time,
    touch::Glass,
};

/// A handle on an output pin.
#[derive(Clone, Default)]
pub struct Pin(Rc<Cell<bool>>);

impl Pin {
    pub fn level(&self) -> bool {
        self.0.get()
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

/// An input pin, and what pulls it low.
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
    /// What it was last given, if that was since the last call.
    pub fn take(&self) -> Option<Samples> {
        self.0.take()
    }
}

impl hardware::Speaker for Speaker {
    fn play(&mut self, samples: Samples) {
        self.0.set(Some(samples));
    }
}

/// The board, as a handle on the keys that it has yet to read.
#[derive(Clone, Default)]
pub(crate) struct Board(pub Rc<RefCell<VecDeque<Key>>>);

impl Hardware for Board {
    type Clock = Time;
    type Delay = Time;
    type DisplaySpi = Panel;
    type TouchSpi = Glass;
    type Output = Pin;
    type Input = Sense;
    type Backlight = Backlight;
    type Speaker = Speaker;
    type Radio = WifiRadio;
    type Tcp = RealTcp;
    type Serial = SerialPort;

    fn set_display_mode(panel: &mut Panel, mode: Mode) {
        panel.set_mode(mode);
    }

    fn next_key(&mut self) -> Option<Key> {
        self.0.borrow_mut().pop_front()
    }
}
