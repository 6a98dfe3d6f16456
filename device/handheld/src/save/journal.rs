//! Keeps one value as a log of records in two sectors. The intact record with the highest sequence number is the value.
//!
//! A record is a tag, the value's version, a sequence number, the payload's length, the payload padded to a word, and
//! a CRC-32. An old version is migrated as it is read, and nothing is written until the value next changes.

use serde::Serialize;

use super::partition::{BLANK, Medium, SECTOR_BYTES, is_blank, seal, unseal, word_at};

const TAG: [u8; 3] = *b"48R";
const HEAD_BYTES: usize = 12;
/// Room for the largest value: a leaderboard on which every name is as long as can be.
const MAX_RECORD_BYTES: usize = 1280;

/// A value that a journal can keep.
pub(super) trait Versioned: Serialize + Default {
    /// The version that is written.
    const VERSION: u8;

    /// Reads a payload of that version or an earlier one.
    fn read(version: u8, payload: &[u8]) -> Option<Self>;
}

pub(super) struct Journal {
    /// The sector in use. The pair starts at an even number, so the other is `sector ^ 1`.
    sector: u32,
    /// Where the next record goes, if the sector is blank from there on.
    end: u32,
    sequence: u32,
}

impl Journal {
    /// Reads the journal in `first_sector`, which is even, and the sector after it.
    pub(super) fn mount<T: Versioned>(flash: &mut dyn Medium, first_sector: u32) -> (Self, T) {
        let mut journal = Self { sector: first_sector + 1, end: SECTOR_BYTES, sequence: 0 };
        let mut value = T::default();
        let mut buffer = [0; MAX_RECORD_BYTES];
        for sector in [first_sector, first_sector + 1] {
            let mut end = 0;
            while let Some((version, sequence, payload)) = read_record(flash, sector, end, &mut buffer) {
                end += record_bytes(payload.len()) as u32;
                if sequence > journal.sequence {
                    journal = Self { sector, end, sequence };
                    value = T::read(version, payload).unwrap_or(value);
                }
            }
        }
        (journal, value)
    }

    pub(super) fn append<T: Versioned>(&mut self, flash: &mut dyn Medium, value: &T) {
        let mut buffer = [BLANK; MAX_RECORD_BYTES];
        let payload = postcard::to_slice(value, &mut buffer[HEAD_BYTES..MAX_RECORD_BYTES - 4]);
        let payload_bytes = payload.expect("the largest value fits a record").len();
        let record = &mut buffer[..record_bytes(payload_bytes)];
        self.sequence = self.sequence.saturating_add(1);
        record[..3].copy_from_slice(&TAG);
        record[3] = T::VERSION;
        record[4..8].copy_from_slice(&self.sequence.to_le_bytes());
        record[8..HEAD_BYTES].copy_from_slice(&(payload_bytes as u32).to_le_bytes());
        seal(record);

        // The other sector holds only older records, so a power cut during its erase loses nothing.
        if !self.has_room(flash, record.len() as u32) {
            (self.sector, self.end) = (self.sector ^ 1, 0);
            flash.erase(self.sector);
        }
        flash.write(self.sector * SECTOR_BYTES + self.end, record);
        self.end += record.len() as u32;
    }

    /// Appends `value`, and erases every older record.
    pub(super) fn replace(&mut self, flash: &mut dyn Medium, value: &impl Versioned) {
        self.end = SECTOR_BYTES;
        self.append(flash, value);
        flash.erase(self.sector ^ 1);
    }

    /// Whether the next `bytes` are blank. They are not if a power cut left half a record there.
    fn has_room(&self, flash: &mut dyn Medium, bytes: u32) -> bool {
        self.end + bytes <= SECTOR_BYTES
            && (self.end..self.end + bytes).step_by(64).all(|offset| {
                let chunk = &mut [0; 64][..(SECTOR_BYTES - offset).min(64) as usize];
                flash.read(self.sector * SECTOR_BYTES + offset, chunk);
                is_blank(chunk)
            })
    }
}

const fn record_bytes(payload_bytes: usize) -> usize {
    HEAD_BYTES + payload_bytes.next_multiple_of(4) + 4
}

/// The version, sequence number and payload of the record at `offset`, if an intact one is there.
fn read_record<'b>(
    flash: &mut dyn Medium,
    sector: u32,
    offset: u32,
    buffer: &'b mut [u8],
) -> Option<(u8, u32, &'b [u8])> {
    let room = buffer.len().min((SECTOR_BYTES - offset) as usize);
    let start = sector * SECTOR_BYTES + offset;
    let head = buffer[..room].get_mut(..HEAD_BYTES)?;
    flash.read(start, head);
    let payload_bytes = word_at(head, 8) as usize;
    if !head.starts_with(&TAG) || payload_bytes > room {
        return None;
    }
    let record = buffer[..room].get_mut(..record_bytes(payload_bytes))?;
    flash.read(start, record);
    let body = unseal(record)?;
    Some((body[3], word_at(body, 4), &body[HEAD_BYTES..][..payload_bytes]))
}
