//! `twenty48 replay`: checks a game file, reviews it or uploads it.

mod export;
mod text;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use serde_json::{Value, json};
use twenty48_client::protocol::{Replay, read_json};
use twenty48_core::{Board, Tile};
use twenty48_engines::Engines;
use twenty48_record::{FileError, MAX_FILE_BYTES, Record, VerseError};

use crate::{
    account::{PersonOptions, board_of},
    fair_play::{has_check_changed, why_assisted},
    output::{print, print_json, printable},
    remote::waiting_for,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play a replay, a game from 2048verse or a whole export again on this computer, and show what it scores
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
    let (name, (start, rest)) = (name_of(&arguments.file), open(&arguments.file)?);
    if export::is_export(&start) {
        return verify_export(start.as_slice().chain(rest), &name, arguments.json);
    }
    let Record { steps, last, score, replay, .. } = read_game(&start, &name)?;
    if arguments.json {
        return print_json(&verdict(replay.as_ref(), last, score, steps.len()));
    }
    let (max_tile, assisted) =
        (last.max_tile().map_or(0, Tile::value), replay.as_ref().is_some_and(|replay| replay.assisted));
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

fn verify_export(source: impl Read, name: &str, json: bool) -> anyhow::Result<()> {
    let (mut games, mut moves, mut best) = (0, 0, 0);
    export::play_each(source, name, |line, replay, game, claimed| {
        check_claim(line, claimed, game.score());
        (games, moves, best) = (games + 1, moves + u64::from(game.turn()), game.score().max(best));
        if json { print_json(&verdict(Some(replay), game.board(), game.score(), replay.moves.len())) } else { Ok(()) }
    })?;
    if json {
        return Ok(());
    }
    let [games, moves, best] = [games, moves, best.into()].map(HumanCount);
    print(&format!("Every move is legal.\n\nGames       {games}\nMoves       {moves}\nBest score  {best}"))
}

fn verdict(replay: Option<&Replay>, last: Board, score: u32, moves: usize) -> Value {
    json!({
        "seed": replay.map(|replay| replay.seed), "assisted": replay.is_some_and(|replay| replay.assisted), "board": last,
        "score": score, "turn": moves, "max_tile": last.max_tile().map_or(0, Tile::value),
        "won": last.max_tile() >= Some(Tile::GOAL), "over": last.is_over(),
    })
}

fn review(arguments: &Arguments, weights: Option<&Path>) -> anyhow::Result<()> {
    let record = load(&arguments.file)?;
    let engines = weights.map_or(Ok(Engines::built_in()), Engines::with_weights)?;
    engines.unpack()?;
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
    let mut uploaded = waiting_for(&client, client.upload(&replay)).await?;
    match has_check_changed(&client, &uploaded.game).await {
        // The same upload again stores nothing, and gives the game and the rank as they stand.
        Some(true) => uploaded = waiting_for(&client, client.upload(&replay)).await?,
        Some(false) => {}
        None => eprintln!("The server has yet to compare this game with its engines, so its rank may change."),
    }
    if arguments.json {
        return print_json(&uploaded);
    }
    let (game, board) = (&uploaded.game, board_of(&uploaded.game));
    let (score, name) = (HumanCount(game.score.into()), printable(&game.player.name));
    let place = uploaded.rank.map(|rank| format!(", number {rank} on the {board} leaderboard")).unwrap_or_default();
    let why = why_assisted(game).map(|why| format!("\n{why}")).unwrap_or_default();
    print(&format!("Stored a score of {score} for {name}{place}.{why}\n{}/games/{}", client.server(), game.id))
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

fn load(path: &Path) -> anyhow::Result<Record> {
    let (name, (start, _)) = (name_of(path), open(path)?);
    ensure!(!export::is_export(&start), "{name} has more than one game: give one line of it");
    read_game(&start, &name)
}

/// The start of a file, which is all of it unless it is too large to be one game, and the rest.
fn open(path: &Path) -> anyhow::Result<(Vec<u8>, impl Read)> {
    let open = || {
        let mut source: Box<dyn Read> =
            if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut start = Vec::new();
        source.by_ref().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut start)?;
        io::Result::Ok((start, source))
    };
    open().with_context(|| format!("cannot read {}", name_of(path)))
}

fn read_game(bytes: &[u8], name: &str) -> anyhow::Result<Record> {
    ensure!(bytes.len() <= MAX_FILE_BYTES, "{name} is not a replay: it is larger than 1 MiB");
    let record = Record::read(bytes).map_err(|error| {
        let context = match error {
            FileError::Illegal(_) => format!("{name} is not a legal game"),
            FileError::Verse(_) => format!("cannot use {name}"),
            _ => format!("{name} is not a replay"),
        };
        anyhow::Error::new(error).context(context)
    })?;
    check_claim("the file", read_json::<Value>(bytes).ok().and_then(|file| file["score"].as_u64()), record.score);
    Ok(record)
}

fn check_claim(claimant: &str, claimed: Option<u64>, score: u32) {
    if let Some(claimed) = claimed.filter(|&claimed| claimed != u64::from(score)) {
        eprintln!("warning: {claimant} claims a score of {claimed}, but its moves score {score}");
    }
}
