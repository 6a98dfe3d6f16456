//! A model of the display, which knows only the bytes on its SPI bus and the level of its DC (data or command) pin.

use std::{cell::RefCell, collections::BTreeMap, convert::Infallible, rc::Rc, time::Duration};

use embedded_hal::spi::{ErrorType, MODE_0, MODE_3, Mode, Operation, SpiDevice};
use twenty48_handheld::hardware::Clock;

use crate::{
    picture::{HEIGHT, Picture, WIDTH},
    pins::Pin,
    time::Time,
};

/// At 40 MHz.
const BYTE_TIME: Duration = Duration::from_nanos(200);

/// Both datasheets ask for this pause after a reset and after waking.
const DEAF_TIME: Duration = Duration::from_millis(5);

const SOFT_RESET: u8 = 0x01;
const SLEEP_OUT: u8 = 0x11;
const INVERSION_OFF: u8 = 0x20;
const INVERSION_ON: u8 = 0x21;
const DISPLAY_ON: u8 = 0x29;
const SET_COLUMNS: u8 = 0x2A;
const SET_ROWS: u8 = 0x2B;
const WRITE_MEMORY: u8 = 0x2C;
const MADCTL: u8 = 0x36;
const SET_PIXEL_FORMAT: u8 = 0x3A;

const MADCTL_MY: u8 = 0x80;
const MADCTL_MX: u8 = 0x40;
const MADCTL_MV: u8 = 0x20;
const MADCTL_BGR: u8 = 0x08;

/// How a device's display is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PanelModel {
    /// The value of MADCTL, the register for the axes and the colour order, that gives an upright picture with the right colours.
    pub upright_madctl: u8,
    /// Whether the colours are right only with the controller's inversion on.
    pub is_inverted: bool,
    pub needs_mode_3: bool,
}

impl PanelModel {
    pub const ILI9341: Self = Self { upright_madctl: 0x48, is_inverted: false, needs_mode_3: false };
    pub const ST7789: Self = Self { upright_madctl: 0x00, is_inverted: false, needs_mode_3: true };

    /// Where a column and row lie in memory under `madctl`, if they lie in it.
    fn address(self, madctl: u8, column: usize, row: usize) -> Option<usize> {
        let (width, height) = if self.upright_madctl & MADCTL_MV == 0 { (WIDTH, HEIGHT) } else { (HEIGHT, WIDTH) };
        let (x, y) = if madctl & MADCTL_MV == 0 { (column, row) } else { (row, column) };
        let flip = |bit, at, size| if madctl & bit == 0 { at } else { size - 1 - at };
        (x < width && y < height).then(|| flip(MADCTL_MY, y, height) * width + flip(MADCTL_MX, x, width))
    }
}

/// What has crossed the bus since it was last asked for.
#[derive(Clone, Debug, Default)]
pub struct Traffic {
    pub bus_time: Duration,
    /// When a pixel first got another colour.
    pub first_change: Option<Duration>,
    /// The most times that any one pixel was written.
    pub most_writes: u32,
}

/// What a reset clears.
#[derive(Default)]
struct Registers {
    is_awake: bool,
    is_on: bool,
    inverts: bool,
    takes_16_bits: bool,
    madctl: u8,
    columns: [usize; 2],
    rows: [usize; 2],
    cursor: (usize, usize),
    command: u8,
    data: Vec<u8>,
    deaf_until: Duration,
    set_up: BTreeMap<u8, Vec<u8>>,
}

struct Controller {
    model: PanelModel,
    mode: Mode,
    registers: Registers,
    memory: Vec<u16>,
    writes: Vec<u32>,
    traffic: Traffic,
}

/// A handle on the display.
#[derive(Clone)]
pub struct Panel {
    controller: Rc<RefCell<Controller>>,
    time: Time,
    pub dc: Pin,
}

impl Panel {
    /// Just powered on, with stripes in its memory that show wherever nothing is drawn.
    pub fn new(model: PanelModel, time: Time) -> Self {
        let memory = (0..WIDTH * HEIGHT).map(|index| if index % 7 < 3 { 0xF81F } else { 0x07E0 }).collect();
        let (registers, traffic, writes) = (Registers::default(), Traffic::default(), vec![0; WIDTH * HEIGHT]);
        let controller = Controller { model, mode: MODE_0, registers, memory, writes, traffic };
        Self { controller: Rc::new(controller.into()), time, dc: Pin::default() }
    }

    /// Sets the clock polarity and phase with which bytes arrive.
    pub fn set_mode(&self, mode: Mode) {
        self.controller.borrow_mut().mode = mode;
    }

    /// Takes bytes that arrive at `now`. They are data if the DC pin is high, and otherwise commands.
    pub fn receive(&self, bytes: &[u8], now: Duration) {
        let mut controller = self.controller.borrow_mut();
        let is_heard = controller.mode == MODE_3 || (controller.mode == MODE_0 && !controller.model.needs_mode_3);
        match (is_heard, self.dc.level()) {
            (true, true) => controller.data(bytes, now),
            (true, false) => bytes.iter().for_each(|&byte| controller.command(byte, now)),
            (false, _) => {}
        }
    }

    /// Each command that the controller has taken since its reset, with its latest parameters. Drawing is left out.
    pub fn set_up(&self) -> BTreeMap<u8, Vec<u8>> {
        self.controller.borrow().registers.set_up.clone()
    }

    pub fn take_traffic(&self) -> Traffic {
        let mut controller = self.controller.borrow_mut();
        let most_writes = controller.writes.iter_mut().map(std::mem::take).max().unwrap_or(0);
        Traffic { most_writes, ..std::mem::take(&mut controller.traffic) }
    }

    /// What the screen shows. It is white until the controller drives it.
    pub fn picture(&self) -> Picture {
        let Controller { model, registers, memory, .. } = &*self.controller.borrow();
        Picture::from_fn(|x, y| {
            let address = model.address(model.upright_madctl, x, y).filter(|_| registers.is_awake && registers.is_on);
            let Some(address) = address else { return [255; 3] };
            let pixel = if registers.inverts == model.is_inverted { memory[address] } else { !memory[address] };
            let [first, green, last] = [(pixel >> 11, 31), (pixel >> 5 & 63, 63), (pixel & 31, 31)]
                .map(|(level, full)| ((level * 255 + full / 2) / full) as u8);
            let is_swapped = (registers.madctl ^ model.upright_madctl) & MADCTL_BGR != 0;
            if is_swapped { [last, green, first] } else { [first, green, last] }
        })
    }
}

impl Controller {
    fn command(&mut self, command: u8, now: Duration) {
        let registers = &mut self.registers;
        registers.data.clear();
        if now < registers.deaf_until {
            registers.command = 0;
            return;
        }
        registers.command = command;
        if !matches!(command, SET_COLUMNS | SET_ROWS | WRITE_MEMORY) {
            registers.set_up.insert(command, Vec::new());
        }
        match command {
            SOFT_RESET => *registers = Registers { deaf_until: now + DEAF_TIME, ..Registers::default() },
            SLEEP_OUT => (registers.is_awake, registers.deaf_until) = (true, now + DEAF_TIME),
            INVERSION_OFF | INVERSION_ON => registers.inverts = command == INVERSION_ON,
            DISPLAY_ON => registers.is_on = true,
            WRITE_MEMORY => registers.cursor = (registers.columns[0], registers.rows[0]),
            _ => {}
        }
    }

    fn data(&mut self, mut bytes: &[u8], now: Duration) {
        let Registers { command, takes_16_bits, data, set_up, .. } = &mut self.registers;
        if let Some(parameters) = set_up.get_mut(command) {
            parameters.extend(bytes);
        }
        // Nearly all bytes are whole pixels, so those take a shorter way.
        if *command == WRITE_MEMORY && *takes_16_bits && data.is_empty() {
            let pixels;
            (pixels, bytes) = bytes.as_chunks();
            pixels.iter().for_each(|&pixel| self.pixel(u16::from_be_bytes(pixel), now));
        }
        bytes.iter().for_each(|&byte| self.data_byte(byte, now));
    }

    fn data_byte(&mut self, byte: u8, now: Duration) {
        let registers = &mut self.registers;
        registers.data.push(byte);
        let span = |a, b, c, d| [u16::from_be_bytes([a, b]).into(), u16::from_be_bytes([c, d]).into()];
        match (registers.command, registers.data.as_slice()) {
            (WRITE_MEMORY, &[high, low]) if registers.takes_16_bits => self.pixel(u16::from_be_bytes([high, low]), now),
            (WRITE_MEMORY, &[red, green, blue]) => {
                self.pixel(u16::from(red >> 3) << 11 | u16::from(green >> 2) << 5 | u16::from(blue >> 3), now);
            }
            (SET_COLUMNS, &[a, b, c, d]) => registers.columns = span(a, b, c, d),
            (SET_ROWS, &[a, b, c, d]) => registers.rows = span(a, b, c, d),
            (MADCTL, &[madctl]) => registers.madctl = madctl,
            (SET_PIXEL_FORMAT, &[format]) => registers.takes_16_bits = format & 7 == 5,
            _ => {}
        }
    }

    fn pixel(&mut self, color: u16, now: Duration) {
        let Registers { madctl, columns, rows, cursor: (column, row), .. } = self.registers;
        if let Some(address) = self.model.address(madctl, column, row) {
            self.writes[address] += 1;
            if std::mem::replace(&mut self.memory[address], color) != color {
                self.traffic.first_change.get_or_insert(now);
            }
        }
        self.registers.data.clear();
        self.registers.cursor = match (column < columns[1], row < rows[1]) {
            (true, _) => (column + 1, row),
            (false, true) => (columns[0], row + 1),
            (false, false) => (columns[0], rows[0]),
        };
    }
}

impl ErrorType for Panel {
    type Error = Infallible;
}

impl SpiDevice for Panel {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        for operation in operations {
            let Operation::Write(bytes) = operation else { panic!("the model of the panel can only be written to") };
            let length = BYTE_TIME * bytes.len() as u32;
            self.time.advance(length);
            self.controller.borrow_mut().traffic.bus_time += length;
            // Each byte counts as arriving with the last of its write, so a measured time is never too short.
            self.receive(bytes, self.time.now());
        }
        Ok(())
    }
}
