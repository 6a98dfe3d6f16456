//! A replay file: read, played and written again.
#![no_main]

use twenty48_core::{Game, IllegalMove, MAX_MOVES, REPLAY_VERSION};
use twenty48_protocol::{Replay, read_json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let read = read_json::<Replay>(bytes);
    // Text with a zero byte may be UTF-16 already.
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains('\0')
    {
        let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_json(&utf16), read, "the encoding changes nothing");
    }
    let Ok(replay) = read else { return };
    assert_eq!(replay.version, REPLAY_VERSION);
    assert!(replay.moves.len() <= MAX_MOVES as usize);
    assert_eq!(replay.play(), play_move_by_move(&replay));

    let written = serde_json::to_vec(&replay).expect("every replay can be written");
    assert_eq!(read_json(&written), Ok(replay));
});

fn play_move_by_move(replay: &Replay) -> Result<Game, IllegalMove> {
    let mut game = Game::new(replay.seed);
    for (turn, &direction) in (0..).zip(&replay.moves) {
        game.play(direction).ok_or(IllegalMove { turn, direction })?;
    }
    Ok(game)
}
