//! Writing a socket's messages.
//!
//! Nearly all are `moved`, which has some 50 keys. serde_json looks through every key for characters to escape, and
//! that would be a quarter of a move's instructions, so this writes the same bytes with the keys ready-made.

use jiff::{Timestamp, fmt::temporal::DateTimePrinter};
use serde::Serialize;
use twenty48_core::{Board, Direction, Seed};
use twenty48_protocol::{Game, Message, Mode, Moved, PlayerSummary, RequestId, Slide, SocketMessage, Spawn, Status};
use uuid::Uuid;

/// Room for nearly any `moved`.
const USUAL_BYTES: usize = 1024;

pub(super) fn write(message: &SocketMessage) -> Vec<u8> {
    let mut json = Vec::with_capacity(USUAL_BYTES);
    let Message::Moved(Moved { game, moved, gained, spawn, slides }) = &message.message else {
        with_serde(message, &mut json);
        return json;
    };
    json.extend_from_slice(br#"{"type":"moved""#);
    write_keys!(&mut json, game, moved, gained, spawn, slides);
    if let Some(id) = &message.id {
        write_keys!(&mut json, id);
    }
    json.push(b'}');
    json
}

/// Writes `,"name":value` for each variable.
macro_rules! write_keys {
    ($json:expr, $($key:ident),*) => {$(
        $json.extend_from_slice(concat!(",\"", stringify!($key), "\":").as_bytes());
        $key.write($json);
    )*};
}
use write_keys;

trait Json {
    fn write(&self, json: &mut Vec<u8>);
}

/// The patterns name every field, so a new one does not compile until it is written too.
macro_rules! objects {
    ($($name:ident { $first:ident, $($key:ident),* })*) => {$(
        impl Json for $name {
            fn write(&self, json: &mut Vec<u8>) {
                let Self { $first, $($key),* } = self;
                json.extend_from_slice(concat!("{\"", stringify!($first), "\":").as_bytes());
                $first.write(json);
                write_keys!(json, $($key),*);
                json.push(b'}');
            }
        }
    )*};
}

objects! {
    Game {
        id, player, mode, assisted, status, board, score, turn, max_tile, won, legal_moves, seed, seed_sha256,
        created_at, finished_at
    }
    PlayerSummary { id, name, bot }
    Spawn { row, col, value }
    Slide { from, to, value, merged }
}

macro_rules! values {
    ($($($name:ty),* => |$value:ident, $json:ident| $write:expr;)*) => {$($(
        impl Json for $name {
            fn write(&self, $json: &mut Vec<u8>) {
                let $value = self;
                $write
            }
        }
    )*)*};
}

values! {
    String, Seed, RequestId => |value, json| with_serde(value, json);
    Mode, Status, Direction => |word, json| quote(word.name(), json);
    bool => |flag, json| if *flag { json.extend_from_slice(b"true") } else { json.extend_from_slice(b"false") };
    u8 => |number, json| u32::from(*number).write(json);
    u32 => |number, json| if *number < 10 { json.push(b'0' + *number as u8) } else { with_serde(number, json) };
    Board => |board, json| board.values().write(json);
    Uuid => |id, json| quote(id.hyphenated().encode_lower(&mut Uuid::encode_buffer()), json);
    Timestamp => |time, json| {
        const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(6));
        json.push(b'"');
        PRINTER.print_timestamp(time, &mut *json).expect("a Vec takes any bytes");
        json.push(b'"');
    };
}

impl<T: Json> Json for Option<T> {
    fn write(&self, json: &mut Vec<u8>) {
        match self {
            Some(value) => value.write(json),
            None => json.extend_from_slice(b"null"),
        }
    }
}

impl<T: Json> Json for [T] {
    fn write(&self, json: &mut Vec<u8>) {
        json.push(b'[');
        for (index, item) in self.iter().enumerate() {
            if index > 0 {
                json.push(b',');
            }
            item.write(json);
        }
        json.push(b']');
    }
}

impl<T: Json, const N: usize> Json for [T; N] {
    fn write(&self, json: &mut Vec<u8>) {
        self[..].write(json);
    }
}

/// Only for text that has nothing to escape.
fn quote(text: &str, json: &mut Vec<u8>) {
    json.push(b'"');
    json.extend_from_slice(text.as_bytes());
    json.push(b'"');
}

fn with_serde(value: &impl Serialize, json: &mut Vec<u8>) {
    serde_json::to_writer(json, value).expect("a message is plain data");
}

#[cfg(test)]
mod tests {
    use std::{sync::Arc, time::Duration};

    use rand::{SeedableRng, rngs::SmallRng, seq::IndexedRandom};

    use super::*;
    use crate::{
        store::{GameRecord, PlayerKey, Snapshot},
        view,
    };

    #[test]
    fn every_moved_is_what_serde_would_write() {
        let mut random = SmallRng::seed_from_u64(48);
        let names = ["Ada", "\"李明\" \\ </script>\u{7f}\n"];
        let ids = [None, Some(None), Some(Some(u64::MAX.into())), Some(Some(RequestId::Text("\"\t".into())))];
        for number in 0..12 {
            let (mode, flag) = (Mode::ALL[number % 3], number % 2 == 0);
            let player = Arc::new(PlayerSummary { id: Uuid::max(), name: names[number / 6].into(), bot: flag });
            let mut now = Timestamp::constant(1_800_000_000, 0);
            let mut game = GameRecord::new(PlayerKey(1), mode, Seed::new([number as u8; 32]), !flag, now);
            while game.is_active() {
                let before = game.state;
                game.play(*Direction::ALL.choose(&mut random).unwrap(), now);
                now += Duration::from_micros(1_000_010);
                let moved = view::moved(before, &Snapshot { game: game.clone(), player: player.clone() });
                let id = ids.choose(&mut random).unwrap().clone();
                let message = SocketMessage { message: Message::Moved(moved), id };
                assert_eq!(String::from_utf8(write(&message)).unwrap(), serde_json::to_string(&message).unwrap());
            }
        }
    }
}
