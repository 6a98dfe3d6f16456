//! A weights file, read in place as on the handheld and unpacked as on the server.
#![no_main]

use twenty48_ai::{
    Evaluator, Packed,
    network::{
        Network, WeightsError, WeightsFile,
        file::{CHECKSUM_BYTES, HEADER_BYTES, Header, ROW_LEN},
    },
};
use twenty48_engines::{Instructions, LoadError};

/// Room for one tuple of six cells. Unpacked, a file takes at most 128 times its size: 38 MB.
const MAX_FILE_BYTES: usize = 300_000;
/// The rows that are looked up in each file.
const SAMPLE_ROWS: usize = 8;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.len() <= MAX_FILE_BYTES {
        check(bytes);
        if let Some(file) = repaired(bytes) {
            assert_ne!(check(&file), Some(WeightsError::Checksum), "the repair is right");
        }
    }
});

/// The file with a true length and checksum. Zeros in its middle bring it to the length that it states, so that a
/// short input can have a long list of empty groups, and rows after it.
fn repaired(bytes: &[u8]) -> Option<Vec<u8>> {
    let header = Header::read(bytes).ok()?;
    let stated = Some(header.file_bytes as usize).filter(|&stated| stated <= MAX_FILE_BYTES).unwrap_or(0);
    let (front, back) = bytes.split_at((bytes.len() / 2).max(HEADER_BYTES));
    let zeros = vec![0; stated.saturating_sub(bytes.len() + CHECKSUM_BYTES)];
    let mut file = [front, &zeros, back, &[0; CHECKSUM_BYTES]].concat();
    let header = Header { file_bytes: file.len() as u32, ..header };
    file[..HEADER_BYTES].copy_from_slice(&header.to_bytes());
    let (content, checksum) = file.split_last_chunk_mut()?;
    *checksum = crc32fast::hash(content).to_le_bytes();
    Some(file)
}

/// Gives the reason if the file is refused.
fn check(bytes: &[u8]) -> Option<WeightsError> {
    // `open` does not check the rows, and must be safe to read all the same.
    let boards = WeightsFile::open(bytes).map(|file| sample_boards(&file));
    match (Network::parse(bytes), twenty48_engines::Network::parse(bytes)) {
        (Ok(in_place), Ok(mut unpacked)) => {
            let boards = boards.expect("what parses also opens");
            assert_eq!(unpacked.largest_exponent(), in_place.largest_exponent());
            let values: Vec<f32> = boards.iter().map(|&board| in_place.value(board)).collect();
            assert!(values.iter().all(|value| value.is_finite()));
            for instructions in Instructions::available() {
                unpacked = unpacked.with_instructions(instructions);
                let mut found = vec![f32::NAN; boards.len()];
                unpacked.values(&boards, &mut found);
                assert_eq!(found, values, "on {}", instructions.name());
            }
            None
        }
        (Err(error), Err(LoadError::Weights(other))) if error == other => Some(error),
        (in_place, unpacked) => panic!("the readers disagree: {:?} and {:?}", in_place.err(), unpacked.err()),
    }
}

/// Checks the first rows against lookups, and gives boards that use them. Random boards would nearly all be worth 0.
fn sample_boards(file: &WeightsFile) -> Vec<Packed> {
    let weights: usize = file.tuples().map(|tuple| tuple.table_len()).sum();
    assert_eq!(file.weight(weights), 0, "nothing lies past the last table");
    let mut boards = vec![Packed(0), Packed(u64::MAX), Packed(0x0123_4567_89ab_cdef)];
    for (first, row) in file.rows().take(SAMPLE_ROWS) {
        for at in 0..ROW_LEN {
            assert_eq!(file.weight(first + at), row.get(at).map_or(0, |&bytes| i16::from_le_bytes(bytes)));
        }
        boards.push(board_at(file, first + row.len().saturating_sub(1)));
    }
    boards
}

/// A board whose value includes the weight at `index`.
fn board_at(file: &WeightsFile, mut index: usize) -> Packed {
    for tuple in file.tuples() {
        if index < tuple.table_len() {
            let digits = tuple.cells().iter().rev().enumerate();
            return Packed(digits.map(|(digit, cell)| (index as u64 >> (4 * digit) & 15) << (4 * cell)).sum());
        }
        index -= tuple.table_len();
    }
    panic!("a row lies past the last table");
}
