//! Opaque cursors: a few numbers, and a checksum that also covers the name of the list that they belong to.
//!
//! They hold nothing secret, and a forged one only names another page.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use twenty48_protocol::{BoardName, Period};

use crate::{
    error::{Error, Result},
    store::{GameKey, Place, Position},
};

pub fn encode<const N: usize>(list: &str, numbers: [i64; N]) -> String {
    let mut bytes = numbers.map(i64::to_le_bytes).concat();
    bytes.extend(checksum(list, &bytes));
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

pub fn decode<const N: usize>(list: &str, cursor: &str) -> Result<[i64; N]> {
    let numbers = BASE64_URL_SAFE_NO_PAD.decode(cursor.trim()).ok().and_then(|bytes| {
        let (numbers, sum) = bytes.split_last_chunk().filter(|(numbers, _)| numbers.len() == 8 * N)?;
        let words: &[[u8; 8]; N] = numbers.as_chunks().0.try_into().ok()?;
        (checksum(list, numbers) == *sum).then(|| words.map(i64::from_le_bytes))
    });
    numbers.ok_or_else(|| Error::Invalid("`cursor` takes a `next` or `previous` from a page of this same list".into()))
}

fn checksum(list: &str, numbers: &[u8]) -> [u8; 4] {
    crc32fast::hash(&[list.as_bytes(), numbers].concat()).to_le_bytes()
}

pub(crate) fn of_position(board: BoardName, period: Period, position: Position) -> String {
    let (Position::After(place) | Position::Before(place)) = position else {
        unreachable!("pages are linked only by the places at their ends")
    };
    let after = i64::from(matches!(position, Position::After(_)));
    encode(&format!("{board} {period}"), [after, place.minus_score, place.finished_at, place.game.0])
}

pub(crate) fn position(board: BoardName, period: Period, cursor: &str) -> Result<Position> {
    let [after, minus_score, finished_at, game] = decode(&format!("{board} {period}"), cursor)?;
    let place = Place { minus_score, finished_at, game: GameKey(game) };
    Ok(if after == 0 { Position::Before(place) } else { Position::After(place) })
}
