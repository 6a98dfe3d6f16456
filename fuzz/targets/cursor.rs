//! The cursors of the server's lists. An input is a list's name, a line break and a cursor.
#![no_main]

// The whole server would take many minutes to build.
#[path = "../../server/src/domain/cursor/codec.rs"]
mod codec;

use codec::{decode, encode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (list, cursor) = text.split_once('\n').unwrap_or(("", &text));
    check_text::<1>(list, cursor);
    check_text::<4>(list, cursor);
    // Random mutation never hits a valid checksum, so the input's last bytes are also made into cursors that have one.
    check_numbers::<1>(list, bytes);
    check_numbers::<4>(list, bytes);
});

fn check_text<const N: usize>(list: &str, cursor: &str) {
    if let Some(numbers) = decode::<N>(list, cursor) {
        assert_eq!(encode(list, numbers), cursor.trim(), "a cursor has one spelling");
    }
}

fn check_numbers<const N: usize>(list: &str, bytes: &[u8]) {
    let Some(words) = bytes.as_rchunks().1.last_chunk::<N>() else { return };
    let numbers = words.map(i64::from_le_bytes);
    let cursor = encode(list, numbers);
    assert!(cursor.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)), "it fits in a URL");
    assert_eq!(decode(list, &cursor), Some(numbers));
    assert_eq!(decode::<2>(list, &cursor), None, "it has another length");

    // A CRC-32 catches every change that lies within 32 bits, so these hold for certain.
    assert_eq!(decode::<N>(&format!("{list}a"), &encode(&format!("{list}b"), numbers)), None, "it is another list's");
    let mut mistyped = cursor.clone();
    let at = bytes.len() % cursor.len();
    mistyped.replace_range(at..=at, char::from(bytes[0]).encode_utf8(&mut [0; 4]));
    assert_eq!(decode::<N>(list, &mistyped).is_some(), mistyped == cursor, "a wrong character is noticed");
}
