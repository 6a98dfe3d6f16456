//! Plays one game on a server, with an engine or a program choosing the moves.

use std::time::Instant;

use indicatif::{HumanCount, ProgressBar};
use twenty48_client::protocol::{Code, Direction, EndedBy, Game, Uuid};
use twenty48_engines::{Engine, Engines};
use twenty48_exec::{Bot, Position};

use crate::{
    account::Account,
    exec::explain,
    output::{counted, printable},
};

/// What chooses the moves.
pub enum Strategy {
    Engine { engines: Engines, engine: Engine, depth: Option<u8> },
    Program(Bot),
}

impl Strategy {
    /// `None` if the deadline came first.
    fn choose(&mut self, game: &Game, deadline: Option<Instant>) -> anyhow::Result<Option<Direction>> {
        let &Game { board, score, turn, .. } = game;
        match self {
            Self::Engine { engines, engine, depth } => {
                Ok(engines.analyse(board, *engine, *depth, &mut || false).best())
            }
            Self::Program(bot) => bot.choose_before(Position { board, score, turn }, deadline).map_err(explain),
        }
    }
}

/// Returns the game once it has finished.
pub async fn play_out(
    bot: &Account,
    id: Uuid,
    strategy: &mut Strategy,
    deadline: Option<Instant>,
) -> anyhow::Result<Game> {
    eprintln!("Watch {} at {}/games/{id}", printable(&bot.player.name), bot.client.server());
    let mut socket = bot.client.game_socket(id).await?;
    let (progress, mut is_late) = (ProgressBar::new_spinner(), false);
    while let game = socket.game()
        && game.finished_at.is_none()
    {
        let [score, turn] = [game.score, game.turn].map(|count| HumanCount(count.into()));
        progress.set_message(format!("turn {turn}, score {score}, largest tile {}", game.max_tile));
        let direction = if is_late { None } else { strategy.choose(game, deadline)? };
        let Some(direction) = direction else {
            // It is the server that ends the game, by its own clock.
            is_late = true;
            socket.changed().await?;
            continue;
        };
        match socket.play(direction).await {
            // Another run of this bot moved first, or the deadline has passed, and the socket has caught up.
            Err(error) if matches!(error.code(), Some(Code::StaleTurn | Code::GameFinished)) => {}
            moved => drop(moved?),
        }
    }
    let game = socket.game().clone();
    socket.close().await;
    Ok(game)
}

/// A sentence on how a finished game went.
pub fn outcome(game: &Game) -> String {
    let (score, moves) = (HumanCount(game.score.into()), counted(game.turn.into(), "move"));
    let ending = if game.ended_by == Some(EndedBy::Deadline) { ", when the contest ended" } else { "" };
    format!("Scored {score} in {moves}, with a largest tile of {}{ending}.", game.max_tile)
}
