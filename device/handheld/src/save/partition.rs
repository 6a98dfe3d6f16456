//! The saves' flash partition: its layout, its checksums, and reads and writes that handle alignment and errors.

use embedded_storage::nor_flash::MultiwriteNorFlash;

/// The size of the partition that the saves need.
pub const PARTITION_BYTES: u32 = 512 * 1024;
/// The unit in which flash is erased.
pub const SECTOR_BYTES: u32 = 4096;

// Each of the two journals takes two sectors, and games take the rest.
pub(super) const PROFILE_SECTOR: u32 = 0;
pub(super) const LEADERBOARD_SECTOR: u32 = 2;
pub(super) const FIRST_GAME_SECTOR: u32 = 4;

/// What a byte of erased flash reads as.
pub(super) const BLANK: u8 = 0xFF;

/// esp-storage copies a buffer that is not word-aligned through 4 KiB of stack, so all traffic goes through this.
#[repr(align(4))]
struct Aligned([u8; 64]);

/// Flash as the journals and the games use it, without errors. Offsets and lengths are multiples of 4.
pub(super) trait Medium {
    fn read(&mut self, offset: u32, bytes: &mut [u8]);
    fn write(&mut self, offset: u32, bytes: &[u8]);
    fn erase(&mut self, sector: u32);
}

/// After the chip's first error nothing more is written. That looks like a power cut, which the saves survive.
pub(super) struct Partition<F> {
    flash: F,
    pub(super) failed: bool,
}

impl<F: MultiwriteNorFlash> Partition<F> {
    pub(super) fn new(flash: F) -> Self {
        Self { failed: flash.capacity() < PARTITION_BYTES as usize, flash }
    }
}

impl<F: MultiwriteNorFlash> Medium for Partition<F> {
    fn read(&mut self, offset: u32, bytes: &mut [u8]) {
        let Aligned(buffer) = &mut Aligned([0; _]);
        for (offset, chunk) in (offset..).step_by(buffer.len()).zip(bytes.chunks_mut(buffer.len())) {
            let buffer = &mut buffer[..chunk.len()];
            if self.flash.read(offset, buffer).is_err() {
                self.failed = true;
                buffer.fill(BLANK);
            }
            chunk.copy_from_slice(buffer);
        }
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) {
        let Aligned(buffer) = &mut Aligned([0; _]);
        for (offset, chunk) in (offset..).step_by(buffer.len()).zip(bytes.chunks(buffer.len())) {
            let buffer = &mut buffer[..chunk.len()];
            buffer.copy_from_slice(chunk);
            self.failed = self.failed || self.flash.write(offset, buffer).is_err();
        }
    }

    fn erase(&mut self, sector: u32) {
        let start = sector * SECTOR_BYTES;
        self.failed = self.failed || self.flash.erase(start, start + SECTOR_BYTES).is_err();
    }
}

/// A copy of the partition, which is only read. Past its end it is blank.
impl Medium for &[u8] {
    fn read(&mut self, offset: u32, bytes: &mut [u8]) {
        for (byte, offset) in bytes.iter_mut().zip(offset as usize..) {
            *byte = self.get(offset).copied().unwrap_or(BLANK);
        }
    }

    fn write(&mut self, _: u32, _: &[u8]) {}

    fn erase(&mut self, _: u32) {}
}

/// Fills the last word with the CRC-32 of the rest.
pub(super) fn seal(bytes: &mut [u8]) {
    let (body, check) = bytes.split_at_mut(bytes.len() - 4);
    check.copy_from_slice(&CRC.checksum(body).to_le_bytes());
}

/// The bytes before the last word, if that word is their CRC-32.
pub(super) fn unseal(bytes: &[u8]) -> Option<&[u8]> {
    let (body, check) = bytes.split_last_chunk()?;
    (CRC.checksum(body) == u32::from_le_bytes(*check)).then_some(body)
}

static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// The little-endian word that starts at `offset`.
pub(super) fn word_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(core::array::from_fn(|index| bytes[offset + index]))
}

pub(super) fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == BLANK)
}
