//! SPI1, through which esp-storage sends commands to the flash chip. It may touch only the saves.

use anyhow::{Context, Result, bail, ensure};
use embedded_storage::nor_flash::{NorFlash, ReadNorFlash};
use twenty48_handheld::save::SECTOR_BYTES;
use twenty48_simulator::flash::Flash;

use super::{
    registers::Registers,
    spi::{BUFFER, BUFFER_BYTES, COMMAND, USER_COMMAND},
};
use crate::{
    cycles,
    firmware::{FLASH_BYTES, SAVES_OFFSET},
};

pub const BASE: u32 = 0x3FF4_2000;
const ADDRESS: u32 = BASE + 0x04;
const CONTROL: u32 = BASE + 0x08;
const STATUS: u32 = BASE + 0x10;
const OPCODE: u32 = BASE + 0x24;
const BITS_IN: u32 = BASE + 0x2C;

// The commands that the controller knows by itself.
const ERASE_SECTOR: u32 = 1 << 24;
const PROGRAM_PAGE: u32 = 1 << 25;
const WRITE_STATUS: u32 = 1 << 26;
const READ_STATUS: u32 = 1 << 27;
const WRITE_DISABLE: u32 = 1 << 29;
const WRITE_ENABLE: u32 = 1 << 30;

// The chip's opcodes, which are sent as user commands.
const READ_STATUS_1: u8 = 0x05;
const READ_STATUS_2: u8 = 0x35;
const READ_DUAL_IO: u8 = 0xBB;

const PAGE_BYTES: u32 = 256;
const STATUS_CYCLES: u64 = 200;
/// At 40 MHz.
const CLOCK_CYCLES: u64 = 6;

pub struct FlashController {
    saves: Flash,
    is_writable: bool,
    /// When the write or erase in progress ends.
    pub busy_until: u64,
    /// The cycles that all erases have taken.
    pub erasing: u64,
}

impl FlashController {
    /// The bootloader leaves the controller set to read two bits at a time.
    pub fn new(saves: Flash, registers: &mut Registers) -> Self {
        registers[CONTROL] = 1 << 23 | 1 << 13;
        registers[OPCODE] = 7 << 28 | u32::from(READ_DUAL_IO);
        // Earlier work on these saves must not be charged to this boot.
        saves.take_busy();
        Self { saves, is_writable: false, busy_until: 0, erasing: 0 }
    }

    /// False once the power has failed inside a write or an erase.
    pub fn has_power(&self) -> bool {
        self.saves.has_power()
    }

    pub fn write(&mut self, registers: &mut Registers, address: u32, value: u32, now: &mut u64) -> Result<()> {
        if address != BASE + COMMAND {
            registers[address] = value;
            return Ok(());
        }
        let is_busy = *now < self.busy_until;
        match (value, registers[OPCODE] as u8) {
            (READ_STATUS, _) => registers[STATUS] = self.status(now),
            (USER_COMMAND, READ_STATUS_1) => registers[BASE + BUFFER] = self.status(now),
            (USER_COMMAND, READ_STATUS_2) => registers[BASE + BUFFER] = 0,
            _ if is_busy => bail!("flash is given the command {value:#x} while it is busy"),
            (WRITE_ENABLE | WRITE_DISABLE | WRITE_STATUS, _) => self.is_writable = value == WRITE_ENABLE,
            (ERASE_SECTOR | PROGRAM_PAGE, _) => self.change(registers, value == ERASE_SECTOR, *now)?,
            (USER_COMMAND, READ_DUAL_IO) => {
                let count = (registers[BITS_IN] + 1) / 8;
                let mut bytes = vec![0; count.min(BUFFER_BYTES) as usize];
                self.saves.read(in_saves(registers[ADDRESS] >> 8, count)?, &mut bytes).ok().context("flash failed")?;
                registers.set_bytes(BASE + BUFFER, &bytes);
                *now += (24 + u64::from(count) * 4) * CLOCK_CYCLES;
            }
            (_, opcode) => bail!("the flash command {value:#x}, with the opcode {opcode:#04x}, is not modelled"),
        }
        Ok(())
    }

    /// The driver spins on this with interrupts off, so a busy chip answers once and time skips to the end of its work.
    fn status(&self, now: &mut u64) -> u32 {
        let status = u32::from(*now < self.busy_until) | u32::from(self.is_writable) << 1;
        *now = self.busy_until.max(*now + STATUS_CYCLES);
        status
    }

    fn change(&mut self, registers: &Registers, is_erase: bool, now: u64) -> Result<()> {
        let (address, count) = (registers[ADDRESS] & 0xFF_FFFF, registers[ADDRESS] >> 24);
        ensure!(std::mem::take(&mut self.is_writable), "flash is written at {address:#x} without being enabled");
        let done = if is_erase {
            let start = in_saves(address & !(SECTOR_BYTES - 1), 0)?;
            self.saves.erase(start, start + SECTOR_BYTES)
        } else {
            ensure!(address % PAGE_BYTES + count <= PAGE_BYTES, "a write to flash at {address:#x} crosses a page");
            self.saves.write(in_saves(address, count)?, &registers.bytes(BASE + BUFFER, count))
        };
        ensure!(done.is_ok() || !self.has_power(), "cannot write the file that holds the flash");
        let length = cycles::from_duration(self.saves.take_busy());
        self.busy_until = now + length;
        self.erasing += if is_erase { length } else { 0 };
        Ok(())
    }
}

/// The offset in the saves of an access that one command can make.
fn in_saves(address: u32, count: u32) -> Result<u32> {
    let is_inside = (SAVES_OFFSET..FLASH_BYTES).contains(&address) && count <= BUFFER_BYTES.min(FLASH_BYTES - address);
    ensure!(
        is_inside && (address | count).is_multiple_of(4),
        "{count} bytes of flash at {address:#x} are not whole words of the saves"
    );
    Ok(address - SAVES_OFFSET)
}
