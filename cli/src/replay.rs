//! `twenty48 replay`: checks a replay file, or uploads it.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use serde_json::{Value, json};
use twenty48_client::protocol::{Replay, read_json};
use twenty48_core::Game;

use crate::{
    account::{PersonOptions, board_of},
    output::{print, print_json, printable},
    remote::waiting_for,
};

/// Room for the longest game in UTF-16, with a line for each move.
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play a replay again on this computer, and show what it scores
    Verify(Arguments),
    /// Upload a replay to a server's leaderboard. A seed counts once, so wait until the game has ended
    Upload {
        #[command(flatten)]
        arguments: Arguments,
        #[command(flatten)]
        person: PersonOptions,
    },
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The replay, or - for standard input
    file: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Verify(arguments) => verify(&arguments),
            Self::Upload { arguments, person } => upload(&arguments, &person).await,
        }
    }
}

fn verify(arguments: &Arguments) -> anyhow::Result<()> {
    let (replay, game) = load(&arguments.file)?;
    let max_tile = game.board().max_tile().map_or(0, |tile| tile.value());
    if arguments.json {
        return print_json(&json!({
            "seed": replay.seed, "assisted": replay.assisted, "board": game.board(), "score": game.score(),
            "turn": game.turn(), "max_tile": max_tile, "won": game.won(), "over": game.is_over(),
        }));
    }
    let cell = |value: u32| format!("{:>7}", if value == 0 { ".".into() } else { value.to_string() });
    let board = game.board().values().map(|row| row.map(cell).concat()).join("\n");
    let [score, moves] = [game.score(), game.turn()].map(|count| HumanCount(count.into()));
    let end = if game.is_over() { "over" } else { "moves are left" };
    let assisted = if replay.assisted { ", assisted" } else { "" };
    print(&format!(
        "Every move is legal.\n\n{board}\n\nScore         {score}\nMoves         {moves}\nLargest tile  {max_tile}\n\
         Game          {end}{assisted}"
    ))
}

async fn upload(arguments: &Arguments, person: &PersonOptions) -> anyhow::Result<()> {
    let (replay, _) = load(&arguments.file)?;
    let client = person.sign_in().await?.client;
    let uploaded = waiting_for(&client, client.upload(&replay)).await?;
    if arguments.json {
        return print_json(&uploaded);
    }
    let (game, board) = (&uploaded.game, board_of(&uploaded.game));
    let (score, name) = (HumanCount(game.score.into()), printable(&game.player.name));
    let place = uploaded.rank.map(|rank| format!(", number {rank} on the {board} leaderboard")).unwrap_or_default();
    print(&format!("Stored a score of {score} for {name}{place}.\n{}/games/{}", client.server(), game.id))
}

/// The replay in a file, and the game that it gives.
fn load(path: &Path) -> anyhow::Result<(Replay, Game)> {
    let stdin = path == Path::new("-");
    let name = if stdin { "standard input".into() } else { path.display().to_string() };
    let mut bytes = Vec::new();
    let source: io::Result<Box<dyn Read>> =
        if stdin { Ok(Box::new(io::stdin())) } else { File::open(path).map(|file| Box::new(file) as _) };
    let read = source.and_then(|source| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {name}"))?;
    ensure!(size as u64 <= MAX_FILE_BYTES, "{name} is not a replay: it is larger than 1 MiB");
    ensure!(size > 0, "{name} is not a replay: it is empty");

    let replay: Replay = read_json(&bytes).with_context(|| format!("{name} is not a replay"))?;
    let game = replay.play().with_context(|| format!("{name} is not a legal game"))?;
    let claimed = read_json::<Value>(&bytes).ok().and_then(|file| file["score"].as_u64());
    if let Some(claimed) = claimed.filter(|&claimed| claimed != u64::from(game.score())) {
        eprintln!("warning: the file claims a score of {claimed}, but its moves score {}", game.score());
    }
    Ok((replay, game))
}
