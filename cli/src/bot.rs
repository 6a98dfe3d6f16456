//! `twenty48 bot`: an engine on this computer plays ranked games on a server.

use std::{num::NonZeroU32, time::Duration};

use clap::value_parser;
use indicatif::{HumanCount, ProgressBar};
use serde_json::json;
use twenty48_client::{
    GameSocket,
    protocol::{BoardName, Code},
};
use twenty48_engines::{Engine, Engines, MAX_DEPTH};

use crate::{
    account::{Account, InviteOption},
    output::{print, print_json, printable},
    remote::ServerOptions,
};

/// How long to keep retrying, which is long enough for a server to restart.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    /// The bot's name. Each name is a bot of its own [default: the server makes one up]
    #[arg(long)]
    name: Option<String>,
    /// Become the bot that this pairing code is for, as from `twenty48 admin pair` after a lost token
    #[arg(long, value_name = "CODE")]
    pair: Option<String>,
    #[command(flatten)]
    invite: InviteOption,
    /// The engine that plays [default: the strongest]
    #[arg(long)]
    engine: Option<Engine>,
    /// Moves to look ahead, 1 to 5 [default: the engine chooses for each board]
    #[arg(long, value_parser = value_parser!(u8).range(1..=i64::from(MAX_DEPTH)))]
    depth: Option<u8>,
    /// How many games to play
    #[arg(long, default_value = "1")]
    games: NonZeroU32,
    /// Print a line of JSON for each game
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<()> {
    let mut bot = Account::of_bot(
        arguments.server.client()?,
        arguments.name.as_deref(),
        arguments.pair.as_deref(),
        arguments.invite.invite.as_deref(),
    )
    .await?;
    bot.client = bot.client.with_patience(PATIENCE);
    let (engines, name) = (Engines::built_in(), printable(&bot.player.name));
    for _ in 0..arguments.games.get() {
        let id = bot.ranked_game().await?.id;
        eprintln!("Watch {name} at {}/games/{id}", bot.client.server());
        let mut socket = bot.client.game_socket(id).await?;
        play_out(&mut socket, &engines, &arguments).await?;
        let (game, rank) = (socket.game(), bot.rank(BoardName::Bots).await?);
        if arguments.json {
            print_json(&json!({"game": game, "rank": rank}))?;
        } else {
            let [score, moves] = [game.score, game.turn].map(|count| HumanCount(count.into()));
            let place = rank.map(|rank| format!(" {name} is number {rank} among bots.")).unwrap_or_default();
            print(&format!("Scored {score} in {moves} moves, with a largest tile of {}.{place}", game.max_tile))?;
        }
        socket.close().await;
    }
    Ok(())
}

async fn play_out(socket: &mut GameSocket, engines: &Engines, arguments: &Arguments) -> anyhow::Result<()> {
    let engine = arguments.engine.unwrap_or(engines.strongest());
    let progress = ProgressBar::new_spinner();
    while let game = socket.game()
        && game.finished_at.is_none()
        && let Some(direction) = engines.analyse(game.board, engine, arguments.depth, &mut || false).best()
    {
        let [score, turn] = [game.score, game.turn].map(|count| HumanCount(count.into()));
        progress.set_message(format!("turn {turn}, score {score}, largest tile {}", game.max_tile));
        match socket.play(direction).await {
            // Another run of this bot moved first, and the socket has caught up with it.
            Err(error) if matches!(error.code(), Some(Code::StaleTurn | Code::GameFinished)) => {}
            moved => drop(moved?),
        }
    }
    Ok(())
}
