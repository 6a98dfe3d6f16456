//! Leaves memory as the ESP32's ROM and bootloader would, neither of which is run.

use anyhow::{Context, Result, ensure};

use crate::{
    bus::Bus,
    firmware::{APP_OFFSET, FLASH_BYTES, Firmware},
};

const MAGIC: u8 = 0xE9;
const HEADER_BYTES: u32 = 24;

/// The ROM's own variables lie here. Among them is its record of the flash chip, which esp-storage reads.
const ROM_DATA: u32 = 0x3FFA_E000;
const ROM_DATA_BYTES: usize = 0x2000;
const ROM_FLASH_RECORD: u32 = 0x3FFA_E270;

/// The chip's id, the bytes in the chip, a block, a sector and a page, and the mask of its status.
const FLASH_RECORD: [u32; 6] = [0x15_40EF, FLASH_BYTES, 65536, 4096, 256, 0xFFFF];

/// The stack that the app starts on.
pub const ROM_STACK: u32 = 0x3FFE_3B00;

/// Loads or maps each of the app's segments, and returns its entry point.
pub fn load(firmware: &Firmware, bus: &mut Bus) -> Result<u32> {
    bus.write_bytes(ROM_DATA, &[0; ROM_DATA_BYTES])?;
    bus.write_bytes(ROM_FLASH_RECORD, FLASH_RECORD.map(u32::to_le_bytes).as_flattened())?;
    // The first spill of registers looks here for the stack pointer of a caller.
    bus.write_bytes(ROM_STACK - 12, &(ROM_STACK + 0x100).to_le_bytes())?;

    let bytes = |offset: u32, count: u32| {
        let rest = firmware.program.get(offset as usize..);
        rest.and_then(|rest| rest.get(..count as usize)).context("a segment of the image runs past its partition")
    };
    let word = |offset| bytes(offset, 4).map(|word| u32::from_le_bytes(word.try_into().expect("it has 4 bytes")));
    let [magic, segments, ..] = word(APP_OFFSET)?.to_le_bytes();
    ensure!(magic == MAGIC, "the image has no app at {APP_OFFSET:#x}; it must start at the flash's address 0");
    let mut offset = APP_OFFSET + HEADER_BYTES;
    for _ in 0..segments {
        let (address, length) = (word(offset)?, word(offset + 4)?);
        let contents = bytes(offset + 8, length)?;
        // A segment for address 0 is padding.
        if address != 0 {
            bus.place_segment(address, offset + 8, contents)?;
        }
        offset += 8 + length;
    }

    let (address, text) = &firmware.text;
    let is_same = bus.code(*address).is_some_and(|code| code.starts_with(text));
    ensure!(is_same, "the image and the ELF file are from different builds");
    word(APP_OFFSET + 4)
}
