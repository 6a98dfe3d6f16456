//! Stored games and pages, as the API shows them.

use twenty48_core::{Board, Cell, Direction, Game, Seed, Spawn};
use twenty48_protocol::{self as api, BoardName, Frame, Leaderboard, Mode, Moved, Period, Slide};

use crate::{
    cursor,
    secrets::{hex, sha256},
    store::{GameRecord, Page, Position, Snapshot},
};

/// The one place that decides whether a seed may leave the server.
pub(crate) fn public_seed(game: &GameRecord) -> Option<Seed> {
    (game.mode != Mode::Ranked || !game.is_active()).then(|| game.state.seed())
}

pub(crate) fn game(Snapshot { game, player }: &Snapshot) -> api::Game {
    let board = game.state.board();
    api::Game {
        id: game.id,
        player: api::PlayerSummary::clone(player),
        mode: game.mode,
        assisted: game.assisted,
        status: game.status,
        board,
        score: game.state.score(),
        turn: game.state.turn(),
        max_tile: board.max_tile().map_or(0, |tile| tile.value()),
        won: game.state.won(),
        legal_moves: board.legal_moves().filter(|_| game.is_active()).collect(),
        seed: public_seed(game),
        seed_sha256: hex(&sha256(game.state.seed().as_bytes())),
        created_at: game.created_at,
        finished_at: game.finished_at,
    }
}

/// The move that led from `before` to `after`. If there is none, it is a push that shifted nothing.
pub(crate) fn moved(before: Game, after: &Snapshot) -> Moved {
    let direction = after.game.last_move().filter(|_| after.game.state.turn() == before.turn() + 1);
    // The new tile is read off the boards, since drawing it again would take a round of ChaCha20.
    let spawn = direction.and_then(|direction| before.board().push(direction)).and_then(|pushed| {
        let board = after.game.state.board();
        let cell = Cell::all().find(|&cell| pushed.board.get(cell) != board.get(cell))?;
        Some(Spawn { cell, tile: board.get(cell)? }.into())
    });
    let gained = after.game.state.score().saturating_sub(before.score());
    Moved { game: game(after), moved: spawn.is_some(), gained, spawn, slides: slides(before.board(), direction) }
}

fn slides(board: Board, direction: Option<Direction>) -> Vec<Slide> {
    let mut slides = Vec::with_capacity(16);
    direction.into_iter().for_each(|direction| board.slides(direction).for_each(|slide| slides.push(slide.into())));
    slides
}

/// Plays a move, if there is one, and describes the game after it.
pub(crate) fn step(game: &mut Game, direction: Option<Direction>) -> Frame {
    let slides = slides(game.board(), direction);
    let played = direction.and_then(|direction| game.play(direction));
    let (gained, spawn) = played.map_or((0, None), |played| (played.gained, Some(played.spawn.into())));
    Frame { turn: game.turn(), board: game.board(), score: game.score(), direction, gained, spawn, slides }
}

pub(crate) fn leaderboard(board: BoardName, period: Period, page: &Page, limit: u32) -> Leaderboard {
    let (entries, previous, next) = page.cut(limit);
    let previous = previous.map(|place| cursor::of_position(board, period, Position::Before(place)));
    let next = next.map(|place| cursor::of_position(board, period, Position::After(place)));
    Leaderboard { board, period, total: page.total, previous, next, entries }
}
