//! A game file of either kind: read, played again, and read in other encodings.
#![no_main]

use twenty48_record::{Record, refuse_seedless};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (read, seedless) = (Record::read(bytes), refuse_seedless(bytes));
    // Text with a zero byte may be UTF-16 already.
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains('\0')
    {
        let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        assert_eq!(Record::read(&utf16), read, "the encoding changes nothing");
    }
    let Ok(record) = read else { return };
    assert_eq!(seedless.is_ok(), record.replay.is_some());
    assert_eq!(record.start.empty_cells().count(), 14);

    let boards: Vec<_> = record.boards().collect();
    assert_eq!((boards.len(), boards.last()), (record.steps.len() + 1, Some(&record.last)));
    let gains = boards.iter().zip(&record.steps).map(|(board, &(direction, _))| board.push(direction).unwrap().gained);
    assert_eq!(gains.sum::<u32>(), record.score);
});
