//! The processor's address space: RAM, the flash that is mapped through the cache, and the peripherals' registers.
//!
//! It is as strict as the chip or stricter. Accesses must be aligned, instruction memory takes only whole words,
//! code that has run is never overwritten, and nothing may be read from flash while that is being written.

use std::{ops::Range, rc::Rc};

use anyhow::{Context, Result, ensure};

use crate::peripherals::Peripherals;

pub const ROM: Range<u32> = 0x4000_0000..0x4007_0000;
pub const FLASH_CODE: Range<u32> = 0x400D_0000..0x4040_0000;
const FLASH_DATA: Range<u32> = 0x3F40_0000..0x3F80_0000;
const DATA_RAM: Range<u32> = 0x3FFA_E000..0x4000_0000;
const CODE_RAM: Range<u32> = 0x4008_0000..0x400A_0000;
const DATA_RAM_BYTES: usize = (DATA_RAM.end - DATA_RAM.start) as usize;

/// RAM starts full of this byte, which exposes code that counts on zeros and shows afterwards how much was used.
pub const UNTOUCHED: u8 = 0xA5;

/// The cache has 32 KiB, in two ways.
pub const CACHE_LINE_BYTES: u32 = 32;
const CACHE_SETS: usize = 512;
/// A line and the command that asks for it, two bits at a time at 40 MHz.
const CACHE_MISS_CYCLES: u64 = 912;
const MMU_PAGE_BYTES: u32 = 0x10000;

pub struct Bus {
    /// The time, in cycles.
    pub now: u64,
    /// The processor runs until then. A write to a register sets it to 0, since that may raise an interrupt.
    pub next_event: u64,
    pub peripherals: Peripherals,
    data_ram: Box<[u8; DATA_RAM_BYTES]>,
    code_ram: Vec<u8>,
    /// For each word of `code_ram`, whether it has been decoded. The rest may be data, such as the table of handlers.
    is_decoded: Vec<bool>,
    program: Rc<[u8]>,
    /// What to add to an address of mapped data, and of mapped code, to get its offset in flash.
    data_shift: Option<u32>,
    code_shift: Option<u32>,
    /// The lines in each set, the more recent first. The cache is modelled only for the time that a miss takes.
    cache: Box<[[u32; 2]; CACHE_SETS]>,
}

impl Bus {
    /// As the power comes on at `now`.
    pub fn new(now: u64, program: Rc<[u8]>, peripherals: Peripherals) -> Self {
        Self {
            now,
            next_event: 0,
            peripherals,
            data_ram: vec![UNTOUCHED; DATA_RAM_BYTES].try_into().expect("it has the right length"),
            code_ram: vec![UNTOUCHED; CODE_RAM.len()],
            is_decoded: vec![false; CODE_RAM.len() / 4],
            program,
            data_shift: None,
            code_shift: None,
            cache: Box::new([[0; 2]; CACHE_SETS]),
        }
    }

    /// Copies a segment of the app to RAM, or maps it from `offset` in flash, as its address asks.
    pub fn place_segment(&mut self, address: u32, offset: u32, contents: &[u8]) -> Result<()> {
        let shift = if FLASH_DATA.contains(&address) {
            &mut self.data_shift
        } else if FLASH_CODE.contains(&address) {
            &mut self.code_shift
        } else if CODE_RAM.contains(&address) {
            let place = self.code_ram[(address - CODE_RAM.start) as usize..].get_mut(..contents.len());
            place.with_context(|| format!("the segment at {address:#x} is too long"))?.copy_from_slice(contents);
            return Ok(());
        } else {
            return self.write_bytes(address, contents);
        };
        // The bootloader maps one segment of each kind, in whole pages.
        let distance = offset.wrapping_sub(address);
        let is_mapped = shift.replace(distance).is_none() && distance.is_multiple_of(MMU_PAGE_BYTES);
        ensure!(is_mapped, "the bootloader could not map the segment at {address:#x}");
        Ok(())
    }

    /// The code from `address` on, with no time charged.
    pub fn code(&self, address: u32) -> Option<&[u8]> {
        if CODE_RAM.contains(&address) {
            self.code_ram.get((address - CODE_RAM.start) as usize..)
        } else {
            self.program
                .get(address.wrapping_add(self.code_shift.filter(|_| FLASH_CODE.contains(&address))?) as usize..)
        }
    }

    /// The first bytes of an instruction. From here on they may not be written.
    pub fn fetch(&mut self, pc: u32) -> Result<[u8; 3]> {
        let bytes = *self.code(pc).and_then(<[u8]>::first_chunk).with_context(|| format!("no code lies at {pc:#x}"))?;
        for address in [pc, pc + 1].into_iter().filter(|address| CODE_RAM.contains(address)) {
            self.is_decoded[(address - CODE_RAM.start) as usize / 4] = true;
        }
        Ok(bytes)
    }

    /// Brings the line of flash that holds `address` into the cache.
    #[inline(always)]
    pub fn fill_cache(&mut self, address: u32) -> Result<()> {
        if self.now < self.peripherals.flash.busy_until {
            return Err(read_while_busy(address));
        }
        let line = address / CACHE_LINE_BYTES;
        let set = &mut self.cache[line as usize % CACHE_SETS];
        if set[0] != line {
            self.now += if set[1] == line { 0 } else { CACHE_MISS_CYCLES };
            *set = [line, set[0]];
        }
        Ok(())
    }

    /// The `N` bytes of data RAM at `address`, if that is in RAM and aligned.
    #[inline(always)]
    fn aligned_ram<const N: usize>(&mut self, address: u32) -> Option<&mut [u8; N]> {
        let offset = address.wrapping_sub(DATA_RAM.start) as usize;
        self.data_ram.as_chunks_mut().0.get_mut(offset / N).filter(|_| offset.is_multiple_of(N))
    }

    /// Reads 1, 2 or 4 bytes.
    #[inline(always)]
    pub fn load<const N: usize>(&mut self, address: u32) -> Result<u32> {
        match self.aligned_ram::<N>(address) {
            Some(bytes) => Ok(widen(*bytes)),
            None => self.load_outside_ram::<N>(address),
        }
    }

    #[inline(never)]
    fn load_outside_ram<const N: usize>(&mut self, address: u32) -> Result<u32> {
        ensure!(address.is_multiple_of(N as u32), "a load of {N} bytes at {address:#x} is not aligned");
        if Peripherals::holds(address) {
            let word = self.peripherals.read(address & !3, &mut self.now, &mut self.next_event)?;
            return Ok(word >> (address % 4 * 8) & u32::MAX >> (32 - 8 * N));
        }
        if FLASH_DATA.contains(&address) || FLASH_CODE.contains(&address) {
            self.fill_cache(address)?;
        }
        let bytes = self.constants(address).or_else(|| self.code(address).filter(|_| N == 4));
        let bytes = bytes.and_then(<[u8]>::first_chunk::<N>);
        Ok(widen(*bytes.with_context(|| format!("{N} bytes cannot be loaded from {address:#x}"))?))
    }

    /// The mapped data from `address` on.
    fn constants(&self, address: u32) -> Option<&[u8]> {
        self.program.get(address.wrapping_add(self.data_shift.filter(|_| FLASH_DATA.contains(&address))?) as usize..)
    }

    /// Writes 1, 2 or 4 bytes, and returns whether they went to data RAM, where a store has no other effect.
    #[inline(always)]
    pub fn store<const N: usize>(&mut self, address: u32, value: u32) -> Result<bool> {
        match self.aligned_ram::<N>(address) {
            Some(bytes) => {
                bytes.copy_from_slice(&value.to_le_bytes()[..N]);
                Ok(true)
            }
            None => self.store_outside_ram(address, N, value).map(|()| false),
        }
    }

    #[inline(never)]
    fn store_outside_ram(&mut self, address: u32, bytes: usize, value: u32) -> Result<()> {
        let is_writable = Peripherals::holds(address) || CODE_RAM.contains(&address);
        ensure!(
            is_writable && bytes == 4 && address.is_multiple_of(4),
            "{bytes} bytes cannot be stored at {address:#x}"
        );
        if CODE_RAM.contains(&address) {
            let index = (address - CODE_RAM.start) as usize / 4;
            ensure!(!self.is_decoded[index], "the code at {address:#x} is changed, which is not modelled");
            self.code_ram.as_chunks_mut().0[index] = value.to_le_bytes();
            return Ok(());
        }
        self.next_event = 0;
        let ram = &*self.data_ram;
        self.peripherals.write(address, value, &mut self.now, |address, count| ram.get(ram_range(address, count)))
    }

    /// A stretch of data RAM.
    pub fn ram(&mut self, address: u32, count: u32) -> Result<&mut [u8]> {
        let bytes = self.data_ram.get_mut(ram_range(address, count));
        bytes.with_context(|| format!("the {count} bytes at {address:#x} are not in RAM"))
    }

    /// A copy of bytes from any memory, for a function that the emulator stands in for.
    pub fn read_bytes(&mut self, address: u32, count: u32) -> Result<Vec<u8>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        if DATA_RAM.contains(&address) {
            return Ok(self.ram(address, count)?.to_vec());
        }
        let bytes = self.constants(address).or_else(|| self.code(address)).and_then(|rest| rest.get(..count as usize));
        let bytes = bytes.with_context(|| format!("{count} bytes cannot be read from {address:#x}"))?.to_vec();
        if !CODE_RAM.contains(&address) {
            let lines = (address & !(CACHE_LINE_BYTES - 1)..address + count).step_by(CACHE_LINE_BYTES as usize);
            lines.into_iter().try_for_each(|line| self.fill_cache(line))?;
        }
        Ok(bytes)
    }

    pub fn write_bytes(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        // An empty slice of Rust's may point anywhere.
        if !bytes.is_empty() {
            self.ram(address, bytes.len() as u32)?.copy_from_slice(bytes);
        }
        Ok(())
    }
}

fn ram_range(address: u32, count: u32) -> Range<usize> {
    let start = address.wrapping_sub(DATA_RAM.start) as usize;
    start..start.saturating_add(count as usize)
}

#[inline(always)]
fn widen<const N: usize>(bytes: [u8; N]) -> u32 {
    let mut word = [0; 4];
    word[..N].copy_from_slice(&bytes);
    u32::from_le_bytes(word)
}

#[cold]
fn read_while_busy(address: u32) -> anyhow::Error {
    anyhow::anyhow!("flash is read at {address:#x} while it is being written")
}
