//! The driver of the XPT2046 touch controller, and the filter that steadies its readings.

use embedded_hal::{digital::InputPin, spi::SpiDevice};
use heapless::HistoryBuf;

const READ_X: u8 = 0xD0;
const READ_Y: u8 = 0x90;
const READ_Z1: u8 = 0xB0;
const READ_Z2: u8 = 0xC0;

/// Pressure is read before and after the position, to reject a reading during which the finger landed or lifted. The
/// first sample of each axis is discarded, since the voltage is still settling.
const COMMANDS: [u8; 12] =
    [READ_Z1, READ_Z2, READ_X, READ_X, READ_X, READ_X, READ_Y, READ_Y, READ_Y, READ_Y, READ_Z1, READ_Z2];

const MIN_PRESSURE: i32 = 400;

/// The median of this many readings ignores three wild ones as a finger lands or lifts.
const WINDOW: usize = 7;

/// A fast finger briefly loses contact, so it counts as lifted only after this many readings in a row without it.
const READINGS_TO_LIFT: u8 = 6;

/// A position in the chip's own units, from 0 to 4095.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    pub x: u16,
    pub y: u16,
}

pub struct Touch<Spi, Irq> {
    spi: Spi,
    irq: Irq,
    recent: HistoryBuf<Reading, WINDOW>,
    misses: u8,
}

impl<Spi: SpiDevice, Irq: InputPin> Touch<Spi, Irq> {
    pub fn new(spi: Spi, irq: Irq) -> Self {
        let mut touch = Self { spi, irq, recent: HistoryBuf::new(), misses: 0 };
        // The chip drives its IRQ pin only once a command has left it powered down.
        touch.read();
        touch
    }

    /// Takes one reading, and returns where the finger is if one is firmly down.
    pub fn poll(&mut self) -> Option<Reading> {
        if !self.is_felt() && self.irq.is_high().unwrap_or(false) {
            return None;
        }
        match self.read() {
            Some(reading) => {
                self.recent.write(reading);
                self.misses = 0;
            }
            None if self.misses + 1 < READINGS_TO_LIFT => self.misses += 1,
            None => self.recent.clear(),
        }
        let recent: [Reading; WINDOW] = self.recent.as_slice().try_into().ok()?;
        Some(Reading { x: median(recent.map(|reading| reading.x)), y: median(recent.map(|reading| reading.y)) })
    }

    /// Whether a finger has been detected, though perhaps not for long enough to tell where.
    pub fn is_felt(&self) -> bool {
        !self.recent.is_empty()
    }

    fn read(&mut self) -> Option<Reading> {
        let mut frames = COMMANDS.map(|command| [command, 0, 0]);
        self.spi.transfer_in_place(frames.as_flattened_mut()).ok()?;
        let [z1, z2, _, x1, x2, x3, _, y1, y2, y3, z1_after, z2_after] =
            frames.map(|[_, high, low]| u16::from_be_bytes([high, low]) >> 3 & 0xFFF);
        // Z1 is never 0 under a finger, and a missing chip reads 0 everywhere, which the sum alone would take for one.
        let is_pressed = |z1: u16, z2: u16| z1 > 0 && i32::from(z1) + 4095 - i32::from(z2) >= MIN_PRESSURE;
        (is_pressed(z1, z2) && is_pressed(z1_after, z2_after))
            .then(|| Reading { x: median([x1, x2, x3]), y: median([y1, y2, y3]) })
    }
}

fn median<const N: usize>(mut values: [u16; N]) -> u16 {
    values.sort_unstable();
    values[N / 2]
}
