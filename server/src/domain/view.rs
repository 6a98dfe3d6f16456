//! Turns the server's records into the API's JSON types.

use twenty48_core::{Board, Cell, Direction, Game, Spawn};
use twenty48_protocol::{self as api, Frame, Moved, Slide};

use super::{
    cursor,
    error::{Error, Result},
    game::Snapshot,
    list::{Leaderboard, Period},
    page::Page,
    secrets::{hex, sha256},
};

pub(crate) fn game(Snapshot { game, player }: &Snapshot) -> api::Game {
    let board = game.state.board();
    api::Game {
        id: game.id,
        player: api::PlayerSummary::clone(player),
        mode: game.kind.policy().mode,
        assisted: game.is_assisted(),
        assisted_by: game.assisted_by,
        status: game.status,
        board,
        score: game.state.score(),
        turn: game.state.turn(),
        max_tile: board.max_tile().map_or(0, |tile| tile.value()),
        won: game.state.won(),
        legal_moves: board.legal_moves().filter(|_| game.is_active()).collect(),
        seed: game.public_seed(),
        seed_sha256: hex(&sha256(game.state.seed().as_bytes())),
        created_at: game.created_at,
        finished_at: game.finished_at,
        // An undo gives back the very game that was shown before the move, so such a game cannot show when it moved.
        moved_at: Some(if game.kind.policy().may_undo { game.created_at } else { game.moved_at }),
        ended_by: game.ended_by(),
        contest_id: game.contest,
    }
}

/// Describes the move from `before` to `after`. If the turn is the same, it describes a push that shifted nothing.
pub(crate) fn moved(before: Game, after: &Snapshot) -> Moved {
    let direction = after.game.last_move().filter(|_| after.game.state.turn() == before.turn() + 1);
    // Comparing the boards finds the new tile faster than generating it again with ChaCha20 would.
    let spawn = direction.and_then(|direction| before.board().push(direction)).and_then(|pushed| {
        let board = after.game.state.board();
        let cell = Cell::all().find(|&cell| pushed.board.get(cell) != board.get(cell))?;
        Some(Spawn { cell, tile: board.get(cell)? }.into())
    });
    let gained = after.game.state.score().saturating_sub(before.score());
    Moved { game: game(after), moved: spawn.is_some(), gained, spawn, slides: slides(before.board(), direction) }
}

/// Those of the pushes that are moves when made from `game`, each with its new tile.
pub(crate) fn steps(mut game: Game, directions: &[Direction]) -> Vec<api::Step> {
    let play = |&direction| Some(api::Step { direction, spawn: game.play(direction)?.spawn.into() });
    directions.iter().filter_map(play).collect()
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

/// A leaderboard and a period, both in the API's words and as the server knows them.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub(crate) leaderboard: Leaderboard,
    pub(crate) period: Period,
    words: (api::BoardName, api::Period),
}

impl Selection {
    /// The defaults are `overall` and `all`.
    pub(crate) fn new(board: Option<api::BoardName>, period: Option<api::Period>) -> Result<Self> {
        let words = (board.unwrap_or(api::BoardName::Overall), period.unwrap_or(api::Period::All));
        match (words.0.name().parse(), words.1.name().parse()) {
            (Ok(leaderboard), Ok(period)) => Ok(Self { leaderboard, period, words }),
            _ => Err(Error::NotFound("leaderboard")),
        }
    }
}

/// The first `limit` entries of a page, with the cursors of its neighbours.
pub(crate) fn leaderboard(selection: Selection, page: &Page, limit: u32) -> api::Leaderboard {
    let (entries, previous, next) = page.cut(limit);
    let cursor = |place, after| cursor::of_place(selection.leaderboard, selection.period, place, after);
    let (previous, next) = (previous.map(|place| cursor(place, false)), next.map(|place| cursor(place, true)));
    let (board, period) = selection.words;
    api::Leaderboard { board, period, total: page.total, previous, next, entries }
}
