//! A cursor's text: a few numbers and a checksum. The checksum also covers the name of what is being paged through,
//! so that a cursor is refused anywhere else.
//!
//! It uses nothing else in the crate, so that the fuzzer can build it alone.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

pub(crate) fn encode<const N: usize>(list: &str, numbers: [i64; N]) -> String {
    let mut bytes = numbers.map(i64::to_le_bytes).concat();
    bytes.extend(checksum(list, &bytes));
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

pub(crate) fn decode<const N: usize>(list: &str, cursor: &str) -> Option<[i64; N]> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor.trim()).ok()?;
    let (numbers, sum) = bytes.split_last_chunk().filter(|(numbers, _)| numbers.len() == 8 * N)?;
    let words: &[[u8; 8]; N] = numbers.as_chunks().0.try_into().ok()?;
    (checksum(list, numbers) == *sum).then(|| words.map(i64::from_le_bytes))
}

fn checksum(list: &str, numbers: &[u8]) -> [u8; 4] {
    crc32fast::hash(&[list.as_bytes(), numbers].concat()).to_le_bytes()
}
