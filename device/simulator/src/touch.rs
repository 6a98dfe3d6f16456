//! A model of the resistive touch screen, its XPT2046 controller, and a finger.

use std::{cell::RefCell, collections::VecDeque, convert::Infallible, rc::Rc, time::Duration};

use embedded_hal::spi::{ErrorType, Operation, SpiDevice};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_handheld::{geometry::Point, hardware::Clock};

use crate::time::Time;

/// At 2.5 MHz.
const BYTE_TIME: Duration = Duration::from_nanos(3200);

/// Readings are wild for this long after a finger lands, and before it lifts.
const JUMPY_TIME: Duration = Duration::from_millis(8);
const JUMP: f32 = 700.0;

const CHANNEL_Y: u8 = 1;
const CHANNEL_Z1: u8 = 3;
const CHANNEL_Z2: u8 = 4;
const CHANNEL_X: u8 = 5;

/// How a device's touch screen is wired, and how noisy it is.
#[derive(Clone, Copy, Debug)]
pub struct TouchModel {
    /// What X reads at the left and at the right, or at the top and the bottom if the axes are swapped.
    pub x_range: [f32; 2],
    /// Likewise Y, along the other axis.
    pub y_range: [f32; 2],
    pub swaps_axes: bool,
    /// Each sample is off by up to this much.
    pub noise: f32,
    /// The share of samples that are far off, and of reads of the IRQ pin that find it low for no reason.
    pub glitches: f32,
    /// The share of pressure samples that miss a finger that is there.
    pub skips: f32,
}

impl Default for TouchModel {
    /// The usual device, with noise under half a pixel so that a script hits the pixel that it names.
    fn default() -> Self {
        let (x_range, y_range) = ([3820.0, 320.0], [320.0, 3820.0]);
        Self { x_range, y_range, swaps_axes: false, noise: 4.0, glitches: 0.005, skips: 0.0 }
    }
}

struct Chip {
    model: TouchModel,
    random: ChaCha8Rng,
    /// Where the finger is at some times, in order, starting with the last that has passed. `None` means lifted.
    path: VecDeque<(Duration, Option<Point>)>,
    landed_at: Duration,
    channel: u8,
    drives_irq: bool,
    /// The bits that have yet to be shifted out.
    result: u16,
}

/// A handle on the touch chip.
#[derive(Clone)]
pub struct TouchScreen {
    chip: Rc<RefCell<Chip>>,
    time: Time,
}

impl TouchScreen {
    pub fn new(model: TouchModel, seed: u64, time: Time) -> Self {
        let (random, path) = (ChaCha8Rng::seed_from_u64(seed), [(Duration::ZERO, None)].into());
        let chip = Chip { model, random, path, landed_at: Duration::ZERO, channel: 0, drives_irq: false, result: 0 };
        Self { chip: Rc::new(chip.into()), time }
    }

    /// Plans for the finger to reach `place` at time `at`, in a straight line, or with `None` to lift then. Calls must
    /// come in the order of their times.
    pub fn plan(&self, at: Duration, place: Option<Point>) {
        self.chip.borrow_mut().path.push_back((at, place));
    }

    /// Swaps one byte with the controller over SPI.
    pub fn exchange(&self, byte: u8) -> u8 {
        self.chip.borrow_mut().exchange(byte, self.time.now())
    }

    /// The level of the pin that signals a touch.
    pub fn irq_is_low(&self) -> bool {
        let mut chip = self.chip.borrow_mut();
        let glitches = chip.model.glitches;
        chip.chance(glitches) || (chip.drives_irq && chip.finger(self.time.now()).is_some())
    }
}

impl Chip {
    /// From -1 to 1.
    fn spread(&mut self) -> f32 {
        self.random.next_u32() as i32 as f32 / i32::MAX as f32
    }

    fn chance(&mut self, share: f32) -> bool {
        self.spread().abs() < share
    }

    /// Where the finger is, as shares of the screen's width and height, and whether it is landing or lifting.
    fn finger(&mut self, now: Duration) -> Option<([f32; 2], bool)> {
        while let Some(&(at, _)) = self.path.get(1).filter(|&&(at, _)| at <= now) {
            if let Some((_, None)) = self.path.pop_front() {
                self.landed_at = at;
            }
        }
        let (left_at, from) = (self.path[0].0, self.path[0].1?);
        let (to, share) = match self.path.get(1) {
            Some(&(at, Some(to))) => (to, (now - left_at).div_duration_f32(at - left_at)),
            _ => (from, 0.0),
        };
        let between = |from: i16, to: i16| f32::from(from) + f32::from(to - from) * share;
        let lifts_soon = self.path.iter().any(|&(at, place)| place.is_none() && at < now + JUMPY_TIME);
        let is_jumpy = lifts_soon || now < self.landed_at + JUMPY_TIME;
        Some(([between(from.x, to.x) / 240.0, between(from.y, to.y) / 320.0], is_jumpy))
    }

    fn convert(&mut self, command: u8, now: Duration) -> f32 {
        let (channel, model) = (command >> 4 & 7, self.model);
        let is_unsettled = std::mem::replace(&mut self.channel, channel) != channel;
        self.drives_irq = command & 1 == 0;
        let finger = self.finger(now);
        let is_felt = finger.is_some() && !self.chance(model.skips);
        match (channel, finger) {
            (CHANNEL_Z1, _) => (if is_felt { 600.0 } else { 20.0 }) + 20.0 * self.spread(),
            (CHANNEL_Z2, _) => (if is_felt { 3400.0 } else { 4075.0 }) + 20.0 * self.spread(),
            (CHANNEL_X | CHANNEL_Y, Some((shares, is_jumpy))) => {
                let [start, end] = if channel == CHANNEL_X { model.x_range } else { model.y_range };
                let share = shares[usize::from((channel == CHANNEL_Y) != model.swaps_axes)];
                let error = if is_unsettled || self.chance(model.glitches) { JUMP } else { model.noise };
                // A light contact shifts all samples of one reading alike, so only a later reading can expose it.
                let jump = if is_jumpy { JUMP * (now.as_millis() as f32).sin() } else { 0.0 };
                start + (end - start) * share + jump + error * self.spread()
            }
            _ => 2048.0 + 2047.0 * self.spread(),
        }
    }

    /// A byte with its top bit set starts a conversion, whose 12 bits follow after one idle clock.
    fn exchange(&mut self, byte: u8, now: Duration) -> u8 {
        let [out, rest] = self.result.to_be_bytes();
        self.result = match byte & 0x80 {
            0 => u16::from(rest) << 8,
            _ => (self.convert(byte, now).round().clamp(0.0, 4095.0) as u16) << 3,
        };
        out
    }
}

impl ErrorType for TouchScreen {
    type Error = Infallible;
}

impl SpiDevice for TouchScreen {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        for operation in operations {
            let Operation::TransferInPlace(bytes) = operation else {
                panic!("the model of the XPT2046 is full duplex")
            };
            for byte in bytes.iter_mut() {
                self.time.advance(BYTE_TIME);
                *byte = self.exchange(*byte);
            }
        }
        Ok(())
    }
}
