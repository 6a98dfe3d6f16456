//! SPI2, which leads to the panel, and SPI3, which leads to the touch screen.
//!
//! A transfer's bytes move at once, and the bus then stays busy for as long as they would have taken.

use anyhow::{Context, Result, ensure};
use embedded_hal::spi::{MODE_0, MODE_1, MODE_2, MODE_3, Mode};
use twenty48_handheld::hardware::Clock;
use twenty48_simulator::Chips;

use super::{
    pins::{self, PANEL_SELECT, TOUCH_SELECT},
    registers::{ADDRESSES, Registers},
};
use crate::cycles::BUS_TICK;

pub const PANEL: u32 = 0x3FF6_4000;
pub const TOUCH: u32 = 0x3FF6_5000;

// The flash's SPI controller has these at the same offsets.
pub const COMMAND: u32 = 0x00;
pub const BUFFER: u32 = 0x80;
pub const BUFFER_BYTES: u32 = 64;
pub const USER_COMMAND: u32 = 1 << 18;

const CLOCK: u32 = 0x18;
const USER: u32 = 0x1C;
const BITS_OUT: u32 = 0x28;
const PIN: u32 = 0x34;
const SLAVE: u32 = 0x38;
const DMA_OUT_LINK: u32 = 0x104;
const DMA_IN_LINK: u32 = 0x108;
const DMA_RAW_INTERRUPTS: u32 = 0x114;
const DMA_CLEAR_INTERRUPTS: u32 = 0x11C;
const DMA_LAST_DESCRIPTOR: u32 = 0x138;

const UNDIVIDED_CLOCK: u32 = 1 << 31;
const CLOCK_IDLES_HIGH: u32 = 1 << 29;
const OUT_EDGE: u32 = 1 << 7;
const TRANSFER_DONE: u32 = 1 << 4;
const DMA_START: u32 = 1 << 29;
const DMA_OUT_DONE: u32 = 0x1C0;
const DMA_IN_DONE: u32 = 0x28;
const OWNED_BY_DMA: u32 = 1 << 31;

/// Gives so many bytes at an address, if they lie in RAM, which is all that DMA can read.
pub trait Ram<'a>: Fn(u32, u32) -> Option<&'a [u8]> {}
impl<'a, F: Fn(u32, u32) -> Option<&'a [u8]>> Ram<'a> for F {}

pub struct Spi {
    base: u32,
    busy_until: u64,
}

impl Spi {
    pub fn new(base: u32) -> Self {
        Self { base, busy_until: 0 }
    }

    /// The firmware spins on the busy bit, so a read of it skips ahead, though not past `next_event`.
    pub fn read(&self, registers: &Registers, address: u32, now: &mut u64, next_event: u64) -> u32 {
        if address == self.base + COMMAND && *now < self.busy_until {
            *now = self.busy_until.min(next_event).max(*now);
            return USER_COMMAND;
        }
        registers[address]
    }

    pub fn write<'a>(
        &mut self,
        registers: &mut Registers,
        chips: &Chips,
        (address, value): (u32, u32),
        now: u64,
        ram: impl Ram<'a>,
    ) -> Result<()> {
        match address - self.base {
            COMMAND if value & USER_COMMAND != 0 => {
                ensure!(now >= self.busy_until, "an SPI transfer is started during another");
                let count = ((registers[self.base + BITS_OUT] & 0xFF_FFFF) + 1) / 8;
                self.busy_until = now + u64::from(count) * 8 * self.bit_cycles(registers);
                registers[self.base + SLAVE] |= TRANSFER_DONE;
                self.transfer(registers, chips, count, ram)?;
            }
            DMA_CLEAR_INTERRUPTS => registers[self.base + DMA_RAW_INTERRUPTS] &= !value,
            _ => registers[address] = value,
        }
        Ok(())
    }

    fn bit_cycles(&self, registers: &Registers) -> u64 {
        let clock = registers[self.base + CLOCK];
        let divider =
            if clock & UNDIVIDED_CLOCK == 0 { ((clock >> 18 & 0x1FFF) + 1) * ((clock >> 12 & 63) + 1) } else { 1 };
        u64::from(divider) * BUS_TICK
    }

    fn mode(&self, registers: &Registers) -> Mode {
        match (registers.has(self.base + PIN, CLOCK_IDLES_HIGH), registers.has(self.base + USER, OUT_EDGE)) {
            (false, false) => MODE_0,
            (false, true) => MODE_1,
            (true, true) => MODE_2,
            (true, false) => MODE_3,
        }
    }

    fn transfer<'a>(&self, registers: &mut Registers, chips: &Chips, count: u32, ram: impl Ram<'a>) -> Result<()> {
        let bytes = if registers.has(self.base + DMA_OUT_LINK, DMA_START) {
            ensure!(self.base == PANEL, "DMA to the touch screen is not modelled");
            self.read_by_dma(registers, count, ram)?
        } else {
            ensure!(count <= BUFFER_BYTES, "{count} bytes are sent over SPI without DMA");
            registers.bytes(self.base + BUFFER, count)
        };
        if self.base == TOUCH {
            let is_heard = !pins::is_high(registers, TOUCH_SELECT) && self.mode(registers) == MODE_0;
            let exchange = |&byte| if is_heard { chips.touch_screen.exchange(byte) } else { 0 };
            registers.set_bytes(self.base + BUFFER, &bytes.iter().map(exchange).collect::<Vec<_>>());
        } else if !pins::is_high(registers, PANEL_SELECT) {
            chips.panel.set_mode(self.mode(registers));
            chips.panel.receive(&bytes, chips.time.now());
        }
        Ok(())
    }

    /// Follows the list of descriptors, each of which is three words: flags and length, a buffer, and the next one.
    fn read_by_dma<'a>(&self, registers: &mut Registers, count: u32, ram: impl Ram<'a>) -> Result<Vec<u8>> {
        let read = |address: u32, count| {
            let bytes = ram(address, count).filter(|_| address.is_multiple_of(4));
            bytes.with_context(|| format!("DMA cannot read {count} bytes at {address:#x}"))
        };
        let mut bytes = Vec::with_capacity(count as usize);
        let mut descriptor = ADDRESSES.start | registers[self.base + DMA_OUT_LINK] & 0xF_FFFF;
        while bytes.len() < count as usize {
            let words = read(descriptor, 12)?.as_chunks().0;
            let [flags, buffer, next] = [0, 1, 2].map(|index| u32::from_le_bytes(words[index]));
            let length = (flags >> 12 & 0xFFF).min(count - bytes.len() as u32);
            ensure!(flags & OWNED_BY_DMA != 0 && length > 0, "the DMA descriptor at {descriptor:#x} is not ready");
            bytes.extend_from_slice(read(buffer, length)?);
            registers[self.base + DMA_LAST_DESCRIPTOR] = std::mem::replace(&mut descriptor, next);
        }
        let is_receiving = registers.has(self.base + DMA_IN_LINK, DMA_START);
        registers[self.base + DMA_RAW_INTERRUPTS] |= DMA_OUT_DONE | if is_receiving { DMA_IN_DONE } else { 0 };
        registers[self.base + DMA_OUT_LINK] &= !DMA_START;
        registers[self.base + DMA_IN_LINK] &= !DMA_START;
        Ok(bytes)
    }
}
