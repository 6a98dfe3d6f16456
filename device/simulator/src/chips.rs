//! The parts that are wired to the handheld's processor, which the simulator and the emulator share.

use std::{cell::Cell, rc::Rc};

use crate::{
    panel::{Panel, PanelModel},
    pins::{Backlight, Pin, Speaker},
    serial::SerialPort,
    time::Time,
    touch::{TouchModel, TouchScreen},
};

/// A handle on each part, and on their clock. Flash is apart, since it may come from an earlier run.
#[derive(Clone)]
pub struct Chips {
    pub time: Time,
    pub panel: Panel,
    pub touch_screen: TouchScreen,
    pub backlight: Backlight,
    pub speaker: Speaker,
    pub serial: SerialPort,
    /// Red, green and blue. A low pin lights its colour.
    pub led_pins: [Pin; 3],
    pub boot_is_down: Rc<Cell<bool>>,
}

impl Chips {
    /// `seed` decides the touch screen's noise.
    pub fn new(panel: PanelModel, touch: TouchModel, seed: u64) -> Self {
        let time = Time::default();
        Self {
            panel: Panel::new(panel, time.clone()),
            touch_screen: TouchScreen::new(touch, seed, time.clone()),
            backlight: Backlight::default(),
            speaker: Speaker::default(),
            serial: SerialPort::new(),
            led_pins: Default::default(),
            boot_is_down: Rc::default(),
            time,
        }
    }

    /// Replaces the panel and the touch screen by ones that have just been powered on. The clock goes on.
    pub fn power_on(&mut self, panel: PanelModel, touch: TouchModel, seed: u64) {
        self.panel = Panel::new(panel, self.time.clone());
        self.touch_screen = TouchScreen::new(touch, seed, self.time.clone());
    }

    /// Whether the LED's red, green and blue are lit.
    pub fn led(&self) -> [bool; 3] {
        self.led_pins.each_ref().map(|pin| !pin.level())
    }
}
