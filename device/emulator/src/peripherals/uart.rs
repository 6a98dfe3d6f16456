//! UART0, the USB serial port. Bytes arrive at 115,200 baud, and leave at once.

use std::collections::VecDeque;

use twenty48_simulator::serial::SerialPort;

use super::registers::Registers;
use crate::cycles::{NEVER, SECOND};

pub const BASE: u32 = 0x3FF4_0000;
pub const FIFO: u32 = BASE;
const RAW_INTERRUPTS: u32 = BASE + 0x04;
const PENDING_INTERRUPTS: u32 = BASE + 0x08;
const ENABLED_INTERRUPTS: u32 = BASE + 0x0C;
const CLEAR_INTERRUPTS: u32 = BASE + 0x10;
const STATUS: u32 = BASE + 0x1C;
const THRESHOLDS: u32 = BASE + 0x24;
const FIFO_POSITIONS: u32 = BASE + 0x60;

const RX_FULL: u32 = 1;
const TX_EMPTY: u32 = 1 << 1;
const RX_OVERFLOW: u32 = 1 << 4;
const RX_TIMEOUT: u32 = 1 << 8;
const TX_DONE: u32 = 1 << 14;

const FIFO_BYTES: u32 = 128;
const BYTE_CYCLES: u64 = SECOND * 10 / 115_200;

/// Enough for the message of a panic.
const KEPT_LOG_BYTES: usize = 1024;

pub struct Uart {
    port: SerialPort,
    /// The byte on the wire, and when its last bit arrives.
    arriving: Option<(u8, u64)>,
    fifo: VecDeque<u8>,
    bytes_read: u32,
    log: VecDeque<u8>,
}

impl Uart {
    pub fn new(port: SerialPort) -> Self {
        Self { port, arriving: None, fifo: VecDeque::new(), bytes_read: 0, log: VecDeque::new() }
    }

    /// The end of what the firmware has sent.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&Vec::from(self.log.clone())).replace(|c: char| c.is_control() && c != '\n', "")
    }

    /// Takes in what has arrived, and returns when more will.
    pub fn update(&mut self, registers: &mut Registers, now: u64) -> u64 {
        self.arriving = self.arriving.or_else(|| Some((self.port.take_sent()?, now + BYTE_CYCLES)));
        while let Some((byte, at)) = self.arriving.filter(|&(_, at)| at <= now) {
            if self.fifo.len() < FIFO_BYTES as usize {
                self.fifo.push_back(byte);
            } else {
                registers[RAW_INTERRUPTS] |= RX_OVERFLOW;
            }
            self.arriving = self.port.take_sent().map(|next| (next, at + BYTE_CYCLES));
            if self.arriving.is_none() {
                registers[RAW_INTERRUPTS] |= RX_TIMEOUT;
            }
        }
        self.arriving.map_or(NEVER, |(_, at)| at)
    }

    fn raw_interrupts(&self, registers: &Registers) -> u32 {
        let is_full = self.fifo.len() as u32 >= (registers[THRESHOLDS] & 127).max(1);
        registers[RAW_INTERRUPTS] | TX_EMPTY | if is_full { RX_FULL } else { 0 }
    }

    pub fn pending_interrupts(&self, registers: &Registers) -> u32 {
        self.raw_interrupts(registers) & registers[ENABLED_INTERRUPTS]
    }

    pub fn read(&mut self, registers: &Registers, address: u32) -> u32 {
        let waiting = self.fifo.len() as u32;
        match address {
            FIFO => self.fifo.pop_front().inspect(|_| self.bytes_read += 1).map_or(0, u32::from),
            RAW_INTERRUPTS => self.raw_interrupts(registers),
            PENDING_INTERRUPTS => self.pending_interrupts(registers),
            STATUS => waiting,
            // Because of an erratum, esp-hal counts the waiting bytes from these two positions.
            FIFO_POSITIONS => (self.bytes_read % FIFO_BYTES) << 2 | ((self.bytes_read + waiting) % FIFO_BYTES) << 13,
            _ => registers[address],
        }
    }

    pub fn write(&mut self, registers: &mut Registers, address: u32, value: u32) {
        match address {
            FIFO => {
                self.port.reply(value as u8);
                self.log.push_back(value as u8);
                self.log.drain(..self.log.len().saturating_sub(KEPT_LOG_BYTES));
                registers[RAW_INTERRUPTS] |= TX_DONE;
            }
            CLEAR_INTERRUPTS => registers[RAW_INTERRUPTS] &= !value,
            _ => registers[address] = value,
        }
    }
}
