//! The handheld's saves: a boot from any flash, and play after it.
//!
//! The partition is large and mostly blank, so an input is a list of pieces, each the start of one sector: a byte
//! with the sector's number, a little-endian `u16` length, and the bytes. A piece's checksums are repaired unless the
//! top bit of its first byte is set.
#![no_main]

use embedded_storage::nor_flash::{ErrorType, MultiwriteNorFlash, NorFlash, NorFlashErrorKind, ReadNorFlash};
use twenty48_handheld::save::{Contents, Identity, PARTITION_BYTES, SECTOR_BYTES, Saves, Settings};

const SECTOR: usize = SECTOR_BYTES as usize;
const BLANK: u8 = 0xff;
/// The one that `Contents::read` uses.
const IDENTITY: Identity = Identity { mac: [0; 6], entropy: [0; 32] };
/// Counts of games and records stop at `u32::MAX`, which no flash chip lasts long enough to reach. Near it, a boot must not panic, but
/// later saves may be lost.
const WORN_OUT: u32 = u32::MAX - 8;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut image, highest_count) = unpack(bytes);
    let contents = Contents::read(&image);

    let saves = Saves::mount(Chip(&mut image), IDENTITY);
    assert_eq!(
        (saves.settings(), saves.game(), saves.unsynced()),
        (contents.settings, contents.game, contents.unsynced),
        "a boot finds the same as a reader"
    );
    if let Some(mut game) = saves.next_unsent() {
        let mut buffer = [0; 256];
        let letters = saves.read_moves(&mut game, &mut buffer).expect("a game that waits can be read");
        assert!(letters.iter().all(|letter| b"URDL ".contains(letter)));
        saves.settle(&game, Ok(()));
    }
    make_a_move(&saves);
    saves.new_game();
    make_a_move(&saves);
    saves.set_settings(Settings { sound: !contents.settings.sound, ..contents.settings });
    saves.flush();
    assert!(saves.is_flushed());

    let saved = (saves.settings(), saves.game());
    let after = Contents::read(&image);
    assert_eq!(after.leaderboard, contents.leaderboard, "what was not changed stays");
    if highest_count < WORN_OUT {
        assert_eq!((after.settings, after.game), saved, "whatever the flash held, new saves outlive a boot");
    }
});

fn make_a_move(saves: &Saves<Chip>) {
    if let Some(direction) = saves.game().board().legal_moves().next() {
        saves.play(direction).expect("the move is legal");
    }
}

/// The partition, and the highest number of a game or record in it.
fn unpack(mut bytes: &[u8]) -> (Vec<u8>, u32) {
    let (mut image, mut highest_count) = (vec![BLANK; PARTITION_BYTES as usize], 0);
    while let Some((&[place, low, high], rest)) = bytes.split_first_chunk() {
        let length = usize::from(u16::from_le_bytes([low, high])).min(rest.len()).min(SECTOR);
        let sector = &mut image[usize::from(place & 0x7f) * SECTOR..][..SECTOR];
        sector.fill(BLANK);
        sector[..length].copy_from_slice(&rest[..length]);
        highest_count = highest_count.max(visit(sector, if place < 0x80 { seal } else { |_| () }));
        bytes = &rest[length..];
    }
    (image, highest_count)
}

/// Hands `each` the parts of a sector that end in a checksum, and gives the highest number of a game or record.
fn visit(mut sector: &mut [u8], each: fn(&mut [u8])) -> u32 {
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(std::array::from_fn(|index| bytes[at + index]));
    if sector.starts_with(b"48G") {
        each(&mut sector[..48]);
        // A summary with a blank checksum is one that is torn or not yet written.
        if sector[56..60] != [BLANK; 4] {
            each(&mut sector[48..60]);
        }
        return word(sector, 4);
    }
    let mut highest_count = 0;
    while sector.starts_with(b"48R") && sector.len() >= 12 {
        let record_bytes = 16 + (word(sector, 8) as usize).next_multiple_of(4);
        let Some(record) = sector.split_off_mut(..record_bytes) else { break };
        each(record);
        highest_count = highest_count.max(word(record, 4));
    }
    highest_count
}

fn seal(part: &mut [u8]) {
    let (body, checksum) = part.split_last_chunk_mut().expect("every part has room for a checksum");
    *checksum = crc32fast::hash(body).to_le_bytes();
}

/// NOR flash that panics at an access that is out of bounds or not aligned.
struct Chip<'a>(&'a mut [u8]);

impl Chip<'_> {
    fn range(&mut self, offset: u32, length: usize, alignment: usize) -> &mut [u8] {
        assert!((offset as usize).is_multiple_of(alignment) && length.is_multiple_of(alignment));
        &mut self.0[offset as usize..][..length]
    }
}

impl ErrorType for Chip<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Chip<'_> {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(self.range(offset, bytes.len(), Self::READ_SIZE));
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Chip<'_> {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = SECTOR;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.range(from, (to - from) as usize, Self::ERASE_SIZE).fill(BLANK);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.range(offset, bytes.len(), Self::WRITE_SIZE).iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok(())
    }
}

impl MultiwriteNorFlash for Chip<'_> {}
