//! The line with which a bot's program answers.
#![no_main]

// The crate reads a line only from a process that it has started.
#[allow(dead_code, reason = "the crate uses the rest of the file")]
#[path = "../../exec/src/lines.rs"]
mod lines;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let line = String::from_utf8_lossy(bytes);
    let Some(direction) = lines::direction_in(line.trim()) else { return };
    // JSON may spell a letter as its code.
    let initial = &direction.name()[..1];
    assert!(line.to_lowercase().contains(initial) || line.contains('\\'), "it is a direction that the bot named");
    assert_eq!(lines::direction_in(direction.name()), Some(direction));
});
