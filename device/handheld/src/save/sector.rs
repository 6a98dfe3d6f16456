//! Reads and writes one sector of a saved game: a header, a summary, a word of marks, and then moves.
//!
//! A long game takes several sectors, which are called its parts. Only part 0 uses the summary and the marks.

use twenty48_core::{Direction, Seed};

use super::partition::{BLANK, Medium, SECTOR_BYTES, is_blank, seal, unseal, word_at};

/// Its last byte is the version of this layout. A sector with another is ignored.
const TAG: [u8; 4] = *b"48G\x01";
const SUMMARY_OFFSET: usize = 48;
const MARKS_OFFSET: usize = 60;
const MOVES_OFFSET: usize = 64;
/// A slot is half a byte, the low half first, and holds one move.
pub(super) const SLOTS: u32 = (SECTOR_BYTES - MOVES_OFFSET as u32) * 2;
pub(super) const SLOTS_A_BLOCK: u32 = 64;

/// Each of a move's two bits is written as 01 or 10. A write that was cut short leaves a 11, so it is never taken for
/// another move, and a move needs no checksum or commit of its own.
const MOVE_CODES: [u8; 4] = [0b0101, 0b0110, 0b1001, 0b1010];

/// The place of a sector in the partition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Sector(pub(super) u8);

#[derive(Clone, Copy)]
pub(super) struct Header {
    /// Games are numbered from 1, in the order in which they were started.
    pub(super) number: u32,
    pub(super) part: u8,
    pub(super) seed: Seed,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// Its last score.
    pub score: u32,
    /// How many moves it had.
    pub turn: u32,
}

pub(super) enum Ending {
    NotYet,
    /// The game ended, and a power cut tore its summary.
    Torn,
    Whole(Summary),
}

/// A flag on a game. Setting it clears one bit of flash, so a power cut cannot leave it half set.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Assisted,
    WinSeen,
    Sent,
    SeedTaken,
    IllegalMove,
    InvalidRequest,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Marks(u8);

impl Marks {
    pub(super) fn has(self, mark: Mark) -> bool {
        self.0 & 1 << mark as u8 != 0
    }

    pub(super) fn with(self, mark: Mark) -> Self {
        Self(self.0 | 1 << mark as u8)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub(super) enum Slot {
    Blank,
    Torn,
    Move(Direction),
}

/// [`SLOTS_A_BLOCK`] slots, read at once.
#[derive(Default)]
pub(super) struct Block([u8; SLOTS_A_BLOCK as usize / 2]);

impl Block {
    pub(super) fn get(&self, slot: u32) -> Slot {
        let code = self.0[(slot % SLOTS_A_BLOCK) as usize / 2] >> (slot % 2 * 4) & 0xF;
        match MOVE_CODES.iter().position(|&known| known == code) {
            Some(index) => Slot::Move(Direction::ALL[index]),
            None if code == 0xF => Slot::Blank,
            None => Slot::Torn,
        }
    }
}

impl Sector {
    fn offset(self, within: usize) -> u32 {
        u32::from(self.0) * SECTOR_BYTES + within as u32
    }

    pub(super) fn read(self, flash: &mut dyn Medium) -> Option<(Header, Ending, Marks)> {
        let mut bytes = [0; MOVES_OFFSET];
        flash.read(self.offset(0), &mut bytes);
        let header = unseal(&bytes[..SUMMARY_OFFSET]).filter(|header| header.starts_with(&TAG))?;
        let header = Header {
            number: word_at(header, 4),
            part: word_at(header, 8).try_into().ok()?,
            seed: Seed::new(*header.last_chunk()?),
        };
        let summary = &bytes[SUMMARY_OFFSET..MARKS_OFFSET];
        let ending = match unseal(summary) {
            _ if is_blank(summary) => Ending::NotYet,
            Some(summary) => Ending::Whole(Summary { score: word_at(summary, 0), turn: word_at(summary, 4) }),
            None => Ending::Torn,
        };
        Some((header, ending, Marks(!bytes[MARKS_OFFSET])))
    }

    /// Erases the sector and writes its header. Even a blank one is erased, since an interrupted erase can look blank.
    pub(super) fn begin(self, flash: &mut dyn Medium, header: Header) {
        // Spoil the old header first, or an interrupted erase could leave it intact above damaged moves.
        self.release(flash);
        flash.erase(self.0.into());
        let mut bytes = [0; SUMMARY_OFFSET];
        bytes[..4].copy_from_slice(&TAG);
        bytes[4..8].copy_from_slice(&header.number.to_le_bytes());
        bytes[8] = header.part;
        bytes[12..44].copy_from_slice(header.seed.as_bytes());
        seal(&mut bytes);
        flash.write(self.offset(0), &bytes);
    }

    /// Zeroes the tag and the number, which frees the sector without the stall of an erase.
    pub(super) fn release(self, flash: &mut dyn Medium) {
        flash.write(self.offset(0), &[0; 8]);
    }

    pub(super) fn write_summary(self, flash: &mut dyn Medium, summary: Summary) {
        let mut bytes = [0; MARKS_OFFSET - SUMMARY_OFFSET];
        bytes[..4].copy_from_slice(&summary.score.to_le_bytes());
        bytes[4..8].copy_from_slice(&summary.turn.to_le_bytes());
        seal(&mut bytes);
        flash.write(self.offset(SUMMARY_OFFSET), &bytes);
    }

    pub(super) fn write_marks(self, flash: &mut dyn Medium, marks: Marks) {
        flash.write(self.offset(MARKS_OFFSET), &[!marks.0, BLANK, BLANK, BLANK]);
    }

    /// One move a write, so that only the last one can be torn.
    pub(super) fn write_move(self, flash: &mut dyn Medium, slot: u32, direction: Direction) {
        let cleared = u32::from(!MOVE_CODES[direction as usize] & 0xF) << (slot % 8 * 4);
        flash.write(self.offset(MOVES_OFFSET) + slot / 8 * 4, &(!cleared).to_le_bytes());
    }

    /// The block that holds `slot`.
    pub(super) fn read_block(self, flash: &mut dyn Medium, slot: u32) -> Block {
        let mut block = Block::default();
        flash.read(self.offset(MOVES_OFFSET) + slot / SLOTS_A_BLOCK * (SLOTS_A_BLOCK / 2), &mut block.0);
        block
    }
}
