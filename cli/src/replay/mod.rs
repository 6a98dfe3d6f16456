//! `twenty48 replay`: checks a game file, reviews it or uploads it.

mod text;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use serde_json::{Value, json};
use twenty48_client::protocol::read_json;
use twenty48_core::Tile;
use twenty48_engines::Engines;
use twenty48_record::{FileError, MAX_FILE_BYTES, Record, VerseError};

use crate::{
    account::{PersonOptions, board_of},
    output::{print, print_json, printable},
    remote::waiting_for,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play a replay, or a game from 2048verse, again on this computer, and show what it scores
    Verify(Arguments),
    /// Review a replay, or a game from 2048verse, on this computer: how it went, and the moves to learn from
    Review {
        #[command(flatten)]
        arguments: Arguments,
        /// Judge with the network in this file of `twenty48 ai train` [default: the built-in one]
        #[arg(long, value_name = "FILE")]
        weights: Option<PathBuf>,
    },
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
    /// The game file, or - for standard input
    file: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Verify(arguments) => verify(&arguments),
            Self::Review { arguments, weights } => review(&arguments, weights.as_deref()),
            Self::Upload { arguments, person } => upload(&arguments, &person).await,
        }
    }
}

fn verify(arguments: &Arguments) -> anyhow::Result<()> {
    let Record { steps, last, score, replay, .. } = load(&arguments.file)?;
    let (max_tile, assisted) =
        (last.max_tile().map_or(0, Tile::value), replay.as_ref().is_some_and(|replay| replay.assisted));
    if arguments.json {
        return print_json(&json!({
            "seed": replay.map(|replay| replay.seed), "assisted": assisted, "board": last, "score": score,
            "turn": steps.len(), "max_tile": max_tile, "won": last.max_tile() >= Some(Tile::GOAL), "over": last.is_over(),
        }));
    }
    let board = text::rows(last, 7).join("\n");
    let [score, moves] = [score.into(), steps.len() as u64].map(HumanCount);
    let end = if last.is_over() { "over" } else { "moves are left" };
    let assisted = if assisted { ", assisted" } else { "" };
    let caveat = if replay.is_some() {
        ""
    } else {
        " A game from 2048verse has no seed, so nothing shows that its new tiles were random."
    };
    print(&format!(
        "Every move is legal.{caveat}\n\n{board}\n\nScore         {score}\nMoves         {moves}\nLargest tile  {max_tile}\n\
         Game          {end}{assisted}"
    ))
}

fn review(arguments: &Arguments, weights: Option<&Path>) -> anyhow::Result<()> {
    let record = load(&arguments.file)?;
    let engines = weights.map_or(Ok(Engines::built_in()), Engines::with_weights)?;
    let review = engines.review(record.start, &record.steps, &mut || ())?;
    if arguments.json {
        return print_json(&twenty48_server::reviewed_game(&record, &review));
    }
    print(&text::review(&record, &review))
}

async fn upload(arguments: &Arguments, person: &PersonOptions) -> anyhow::Result<()> {
    let replay = load(&arguments.file)?.replay.ok_or(VerseError::NoSeed);
    let replay = replay.with_context(|| format!("cannot upload {}", name_of(&arguments.file)))?;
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

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

fn load(path: &Path) -> anyhow::Result<Record> {
    let (stdin, name) = (path == Path::new("-"), name_of(path));
    let mut bytes = Vec::new();
    let source: io::Result<Box<dyn Read>> =
        if stdin { Ok(Box::new(io::stdin())) } else { File::open(path).map(|file| Box::new(file) as _) };
    let read = source.and_then(|source| source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {name}"))?;
    ensure!(size <= MAX_FILE_BYTES, "{name} is not a replay: it is larger than 1 MiB");

    let record = Record::read(&bytes).map_err(|error| {
        let context = match error {
            FileError::Illegal(_) => format!("{name} is not a legal game"),
            FileError::Verse(_) => format!("cannot use {name}"),
            _ => format!("{name} is not a replay"),
        };
        anyhow::Error::new(error).context(context)
    })?;
    let claimed = read_json::<Value>(&bytes).ok().and_then(|file| file["score"].as_u64());
    if let Some(claimed) = claimed.filter(|&claimed| claimed != u64::from(record.score)) {
        eprintln!("warning: the file claims a score of {claimed}, but its moves score {}", record.score);
    }
    Ok(record)
}
