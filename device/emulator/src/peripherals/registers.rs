//! The values of all the peripherals' registers. Most are settings that only have to read back as they were written.

use std::ops::{Index, IndexMut, Range};

pub const ADDRESSES: Range<u32> = 0x3FF0_0000..0x3FF8_0000;

/// Indexed by address.
pub struct Registers(Vec<u32>);

impl Registers {
    pub fn new() -> Self {
        Self(vec![0; ADDRESSES.len() / 4])
    }

    pub fn has(&self, address: u32, bits: u32) -> bool {
        self[address] & bits != 0
    }

    /// Two registers as one number, the low half first.
    pub fn pair(&self, address: u32) -> u64 {
        u64::from(self[address]) | u64::from(self[address + 4]) << 32
    }

    /// The bytes of a buffer that is made of registers.
    pub fn bytes(&self, address: u32, count: u32) -> Vec<u8> {
        (address..).step_by(4).flat_map(|word| self[word].to_le_bytes()).take(count as usize).collect()
    }

    pub fn set_bytes(&mut self, address: u32, bytes: &[u8]) {
        for (word, part) in (address..).step_by(4).zip(bytes.chunks(4)) {
            let mut value = self[word].to_le_bytes();
            value[..part.len()].copy_from_slice(part);
            self[word] = u32::from_le_bytes(value);
        }
    }
}

impl Index<u32> for Registers {
    type Output = u32;

    fn index(&self, address: u32) -> &u32 {
        &self.0[(address - ADDRESSES.start) as usize / 4]
    }
}

impl IndexMut<u32> for Registers {
    fn index_mut(&mut self, address: u32) -> &mut u32 {
        &mut self.0[(address - ADDRESSES.start) as usize / 4]
    }
}
