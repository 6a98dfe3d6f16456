//! Rebuilds the lost reply to a move or an undo, when the refusal of its retry shows that the first try was carried out.

use serde_json::json;
use twenty48_core::Cell;
use twenty48_protocol::{Code, Direction, Game, Moved, Slide, Spawn};

use crate::{Error, retry::Retries};

/// The lost reply to a move, if the game that `error` carries is `before` with just that move made.
pub(crate) fn moved(error: Error, retries: &Retries, before: &Game, direction: Direction) -> Result<Moved, Error> {
    game_now(&error, retries).and_then(|after| reply_between(before, direction, after)).ok_or(error)
}

/// The lost reply to an undo, if the game that `error` carries is one turn behind `before`.
pub(crate) fn undone(error: Error, retries: &Retries, before: &Game) -> Result<Game, Error> {
    game_now(&error, retries).filter(|after| before.turn.checked_sub(1) == Some(after.turn)).cloned().ok_or(error)
}

fn game_now<'a>(error: &'a Error, retries: &Retries) -> Option<&'a Game> {
    let problem = error.problem().filter(|problem| matches!(problem.code, Code::StaleTurn | Code::GameFinished))?;
    problem.game.as_deref().filter(|_| retries.maybe_done())
}

fn reply_between(before: &Game, direction: Direction, after: &Game) -> Option<Moved> {
    let pushed = before.board.push(direction)?;
    let mut changed = Cell::all().filter(|&cell| pushed.board.get(cell) != after.board.get(cell));
    let cell = changed.next().filter(|&cell| pushed.board.get(cell).is_none() && changed.next().is_none())?;
    let spawn = Spawn::from(twenty48_core::Spawn { cell, tile: after.board.get(cell)? });
    if after.turn.checked_sub(1) != Some(before.turn) || after.score.checked_sub(pushed.gained) != Some(before.score) {
        return None;
    }
    let slides: Vec<Slide> = before.board.slides(direction).map(Slide::from).collect();
    // Only the server may write a reply as a struct literal, so this one is read like any other.
    let reply = json!({"game": after, "moved": true, "gained": pushed.gained, "spawn": spawn, "slides": slides});
    serde_json::from_value(reply).ok()
}
