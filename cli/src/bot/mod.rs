//! `twenty48 bot`: an engine or a program on this computer plays ranked games, or a contest, on a server.

mod contest;
mod games;

use std::{num::NonZeroU32, time::Duration};

use clap::{builder::ArgPredicate, value_parser};
use serde_json::json;
use twenty48_client::protocol::BoardName;
use twenty48_engines::{Engine, Engines, MAX_DEPTH};

use self::games::{Strategy, outcome, play_out};
use crate::{
    account::{Account, InviteOption},
    exec::ExecOptions,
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
    #[command(flatten)]
    exec: ExecOptions,
    /// Enter the contest that has this code, wait for its start, and play until the tries or the time run out
    #[arg(long, value_name = "CODE")]
    contest: Option<String>,
    /// How many games to play. In a contest, as many as it allows unless this is given
    #[arg(long, default_value = "1", default_value_if("contest", ArgPredicate::IsPresent, None))]
    games: Option<NonZeroU32>,
    /// Print a line of JSON for each game
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<()> {
    let server = arguments.server.client()?;
    // A program is tried first, so that one that does not work signs no bot up and uses no try.
    let mut strategy = match arguments.exec.program() {
        Some(program) => Strategy::Program(program.start()?),
        None => {
            let engines = Engines::built_in();
            let engine = arguments.engine.unwrap_or(engines.strongest());
            if engine == Engine::Network {
                engines.unpack()?;
            }
            Strategy::Engine { engine, depth: arguments.depth, engines }
        }
    };
    let invite = arguments.invite.invite.as_deref().or(arguments.contest.as_deref());
    let mut bot = Account::of_bot(server, arguments.name.as_deref(), arguments.pair.as_deref(), invite).await?;
    bot.client = bot.client.with_patience(PATIENCE);
    if let Some(code) = &arguments.contest {
        return contest::enter(&bot, code, &mut strategy, arguments.games, arguments.json).await;
    }
    let name = printable(&bot.player.name);
    for _ in 0..arguments.games.map_or(1, NonZeroU32::get) {
        let game = play_out(&bot, bot.ranked_game().await?.id, &mut strategy, None).await?;
        let rank = bot.rank(BoardName::Bots).await?;
        if arguments.json {
            print_json(&json!({"game": game, "rank": rank}))?;
        } else {
            let place = rank.map(|rank| format!(" {name} is number {rank} among bots.")).unwrap_or_default();
            print(&(outcome(&game) + &place))?;
        }
    }
    Ok(())
}
