//! JSON reads the same however it was typed or saved, and what cannot be read says why.

use twenty48_protocol::{Direction, MoveRequest, NewGame, NewPlayer, ReadError, Replay, Seed, read_json};

fn replay_text(moves: &str) -> String {
    format!("{{\"version\": 1, \"seed\": \"{}\", \"moves\": \"{moves}\"}}", "aB".repeat(32))
}

/// UTF-8, and UTF-16 in both byte orders, each with and without a byte order mark.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let encode = |text: String| {
        let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
        [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.into_bytes()]
    };
    [text.into(), format!("\u{feff}{text}")].into_iter().flat_map(encode).collect()
}

fn invalid<T: serde::de::DeserializeOwned + std::fmt::Debug>(text: &str) -> String {
    match read_json::<T>(text.as_bytes()) {
        Err(ReadError::Invalid(cause)) => cause,
        other => panic!("{text}: {other:?}"),
    }
}

#[test]
fn a_replay_reads_the_same_in_every_encoding_and_however_its_moves_are_wrapped() {
    let expected = Replay::new(Seed::new([0xab; 32]), Direction::ALL.into(), false);
    for moves in ["URDL", "urdl", " U R D L ", "UR\nDL", "UR\r\n\tDL\r\n", "UR\\r\\nDL", "UR\u{a0}DL"] {
        for bytes in encodings(&format!("\r\n{}\r\n", replay_text(moves))) {
            assert_eq!(read_json(&bytes).as_ref(), Ok(&expected), "{moves:?}");
        }
    }
}

#[test]
fn text_beyond_ascii_and_escapes_beside_a_line_break_are_kept() {
    for bytes in encodings("{\"name\": \"李 🎲 \\\"\n\\\\\",\n\"bot\": true}") {
        assert_eq!(read_json(&bytes), Ok(NewPlayer::new(Some("李 🎲 \"\n\\".into()), true)));
    }
}

#[test]
fn nothing_is_an_empty_object_and_null_is_an_absent_key() {
    for bytes in ["", " \r\n", "{}", r#"{"seed": null}"#].into_iter().flat_map(encodings) {
        assert_eq!(read_json(&bytes), Ok(NewGame::new(None)), "{bytes:?}");
    }
}

#[test]
fn a_file_cut_short_anywhere_is_malformed() {
    for bytes in encodings(&replay_text("URDL")) {
        for length in 4..bytes.len() {
            assert!(matches!(read_json::<Replay>(&bytes[..length]), Err(ReadError::Malformed(_))), "{length}");
        }
    }
}

#[test]
fn other_bytes_are_malformed() {
    let (deep, lone_surrogate) = ("[".repeat(100_000), b"\xff\xfe{\0\0\xd8}\0");
    for bytes in [&b"{seed: 1}"[..], b"{} {}", b"{\"seed\": \"\xe9\"}", b"\x89PNG\r\n", lone_surrogate, deep.as_bytes()]
    {
        assert!(matches!(read_json::<NewGame>(bytes), Err(ReadError::Malformed(_))), "{bytes:?}");
    }
}

#[test]
fn a_wrong_key_or_value_is_named_with_what_it_takes() {
    for (cause, words) in [
        (invalid::<MoveRequest>(r#"{"directon": "up"}"#), ["`directon`", "`direction`"]),
        (invalid::<MoveRequest>(r#"{"direction": "north"}"#), ["`direction`", "left"]),
        (invalid::<MoveRequest>(r#"{"direction": "up", "turn": -1}"#), ["`turn`", "whole number"]),
        (invalid::<MoveRequest>(r#"{"direction": "up", "direction": "down"}"#), ["duplicate", "`direction`"]),
        (invalid::<MoveRequest>("{}"), ["missing", "`direction`"]),
        (invalid::<MoveRequest>(r#"["up", 0]"#), ["expected", "object"]),
        (invalid::<Replay>(&replay_text("UR\nXL")), ["`moves`", "'X'"]),
        (invalid::<Replay>(&replay_text(&"U".repeat(131_071))), ["`moves`", "131070"]),
        (invalid::<Replay>(&replay_text("U").replace(": 1,", ": 2,")), ["`version`", "1"]),
    ] {
        assert!(words.iter().all(|word| cause.contains(word)), "{cause}");
    }
}

#[test]
fn a_board_of_floats_reads_like_one_of_whole_numbers() {
    let read = |cell: &str| {
        let body = format!(r#"{{"board": [[{cell}, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0.0]]}}"#);
        read_json::<twenty48_protocol::AnalysisRequest>(body.as_bytes()).map(|request| request.board.values()[0][0])
    };
    assert_eq!(read("2048.0"), Ok(2048));
    assert!(read("2.5").unwrap_err().to_string().starts_with("`board`"));
}
