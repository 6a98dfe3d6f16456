//! Game files as people save and paste them. The tests write every file themselves.

use twenty48_core::{Cell, Direction, Game, Seed, Spawn, Tile};
use twenty48_protocol::Replay;
use twenty48_record::{FileError, Record, VerseError, refuse_seedless};

/// A whole game, in which every direction is played.
fn game() -> Record {
    let (mut game, mut moves) = (Game::new(Seed::new([9; 32])), Vec::new());
    for direction in Direction::ALL.into_iter().cycle() {
        if game.is_over() {
            break;
        }
        moves.extend(game.play(direction).map(|_| direction));
    }
    let record = Record::of_replay(Replay::new(game.seed(), moves, false)).unwrap();
    assert_eq!((record.last, record.score), (game.board(), game.score()));
    record
}

fn entry(direction: Direction, spawn: Spawn, time: usize) -> String {
    let digits: Vec<_> =
        ('0'..='9').chain('a'..='z').chain('A'..='Z').chain('\u{c0}'..='\u{ff}').chain(['¤', '¾']).collect();
    let direction = ["up", "down", "left", "right"].iter().position(|&name| name == direction.name()).unwrap();
    let tile = if spawn.tile == Tile::FOUR { 4 } else { 0 };
    let number = direction + tile + 16 * spawn.cell.col() + 128 * spawn.cell.row() + 1024 * (time % 2048);
    [number / 128 / 128, number / 128 % 128, number % 128].map(|digit| digits[digit]).iter().collect()
}

/// The game as 2048verse writes it, with times that use every digit.
fn verse(record: &Record) -> String {
    let start = Cell::all().filter_map(|cell| Some((Direction::Up, Spawn { cell, tile: record.start.get(cell)? })));
    let entries = start.chain(record.steps.iter().copied()).enumerate();
    let entries = entries.map(|(index, (direction, spawn))| entry(direction, spawn, 2047 + 17 * index));
    format!("4x4-1_{}", entries.collect::<String>())
}

/// The text in each way that a file or a paste may hold it.
fn saved(text: &str) -> Vec<Vec<u8>> {
    let characters: Vec<_> = text.chars().collect();
    let wrapped = characters.chunks(70).map(String::from_iter).collect::<Vec<_>>().join("\r\n");
    let one_byte_each = |text: &str| text.chars().map(|character| character as u8).collect();
    let marked = format!("\u{feff}{text}\r\n");
    vec![
        text.into(),
        one_byte_each(text),
        one_byte_each(&wrapped),
        format!("\n  {wrapped}\u{a0}\n").into(),
        format!("\"{text}\"\n").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        icu_normalizer::DecomposingNormalizer::new_nfd().normalize(text).as_bytes().into(),
    ]
}

#[test]
fn a_game_from_2048verse_is_the_same_however_it_was_saved() {
    let (text, expected) = (verse(&game()), Record { replay: None, ..game() });
    assert!(['¤', '¾', 'À', 'ÿ', '×', '÷'].iter().all(|&digit| text.contains(digit)));
    for bytes in saved(&text) {
        assert_eq!(Record::read(&bytes).as_ref(), Ok(&expected));
        assert_eq!(refuse_seedless(&bytes), Err(VerseError::NoSeed.into()));
    }
}

#[test]
fn the_bits_of_an_entry_are_read_as_documented() {
    // A 2 at the top left, a 4 in row 1 and column 2, and then a move right with a 2 in row 3 and column 1.
    let record = Record::read(b"4x4-1_00001A03j").unwrap();
    assert_eq!(record.start.values(), [[2, 0, 0, 0], [0, 0, 4, 0], [0; 4], [0; 4]]);
    assert_eq!(record.last.values(), [[0, 0, 0, 2], [0, 0, 0, 4], [0; 4], [0, 2, 0, 0]]);
    assert_eq!(record.boards().collect::<Vec<_>>(), [record.start, record.last]);
}

#[test]
fn a_replay_keeps_its_seed() {
    let record = game();
    let text = format!("\u{feff} {}", serde_json::to_string(&record.replay).unwrap());
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        assert_eq!((Record::read(&bytes).as_ref(), refuse_seedless(&bytes)), (Ok(&record), Ok(())));
    }
}

#[test]
fn a_file_from_2048verse_that_cannot_be_used_is_refused_with_its_cause() {
    for (text, cause) in [
        ("3x3-1_00001A", "a 3×3 game"),
        ("2x4-1_00001A", "a 2×4 game"),
        ("replay_$.+)Üï", "old format"),
        ("replay:4x4$.+", "old format"),
        ("4x4-1", "cut short"),
        ("4x4-1_000", "cut short"),
        ("4x4-1_00001A03", "cut short"),
        ("4x4-1_00001A0!j", "move 0 (from 0) holds '!'"),
        ("4x4-1_000000", "a starting tile does not put"),
        ("4x4-1_00000g000", "move 0 (from 0), up, shifts nothing"),
        ("4x4-1_00001A00P", "move 0 (from 0) does not put"),
        ("4x4-1_00001A04j", "move 0 (from 0) does not put"),
        ("4x4-1_00001A03r", "move 0 (from 0) does not put"),
    ] {
        for bytes in saved(text) {
            let error = Record::read(&bytes).unwrap_err().to_string();
            assert!(error.contains("2048verse") && error.contains(cause), "{text}: {error}");
            assert!(refuse_seedless(&bytes).is_err());
        }
    }
}

#[test]
fn other_bytes_are_refused_for_what_they_are() {
    assert_eq!(Record::read("4x4-1_\u{fffd}\u{fffd}0".as_bytes()), Err(VerseError::Replaced.into()));
    assert_eq!(Record::read(b" \r\n"), Err(FileError::Empty));
    assert_eq!(Record::read(b"\x89PNG\r\n"), Err(FileError::Unknown));
    assert!(matches!(Record::read(b"{\"version\": 1"), Err(FileError::Json(_))));
    let mut replay = game().replay.unwrap();
    replay.moves.push(Direction::Up);
    let illegal = replay.play().unwrap_err();
    assert_eq!(Record::read(&serde_json::to_vec(&replay).unwrap()), Err(illegal.into()));
}

#[test]
fn any_one_damaged_byte_gives_an_error_or_a_legal_game() {
    let mut record = game();
    record.steps.truncate(8);
    let whole = verse(&record).into_bytes();
    for (place, byte) in (0..whole.len()).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
        let mut bytes = whole.clone();
        bytes[place] = byte;
        if let Ok(read) = Record::read(&bytes) {
            assert_eq!(read.boards().nth(read.steps.len()), Some(read.last));
        }
    }
}
