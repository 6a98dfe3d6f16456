//! `twenty48 admin games`, `mark` and `check`: the operator's part in fair play.

use std::path::PathBuf;

use anyhow::ensure;
use indicatif::{HumanCount, ProgressBar};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};
use twenty48_engines::Engines;
use twenty48_protocol::{Agreement, AssistedBy, CheckedGame, Mode};
use twenty48_server::{Admin, CheckOutcome, ReadOnlyAdmin};

use crate::output::{counted, print, print_json, printable};

#[derive(clap::Args)]
pub struct List {
    /// Only this player's games, or only this game: a name, an id or the address of a page
    whose: Option<String>,
    /// Only the games whose agreement, pace or score is worth a look
    #[arg(long)]
    suspicious: bool,
    /// How many to list at most
    #[arg(long, default_value_t = 50)]
    limit: u32,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("judgement").required(true))]
pub struct Mark {
    /// A game's id, or the address of its page
    game: String,
    /// Move it to the assisted leaderboard, and stop it counting in a contest
    #[arg(long, group = "judgement")]
    assisted: bool,
    /// Let it count as unassisted, and never check it again
    #[arg(long, group = "judgement")]
    clear: bool,
}

#[derive(clap::Args)]
pub struct Check {
    /// Check every finished game of a person, and not only those in a top 100 or a contest
    #[arg(long)]
    all: bool,
    /// The weights file that the server runs with, to compare with its network too
    #[arg(long, env = "TWENTY48_WEIGHTS", value_name = "FILE")]
    weights: Option<PathBuf>,
}

impl List {
    pub async fn run(self, admin: ReadOnlyAdmin<'_>) -> anyhow::Result<()> {
        tell_of_damaged_games();
        let mut games = admin.games(self.whose.as_deref(), self.suspicious, self.limit.saturating_add(1)).await?;
        if games.len() > self.limit as usize {
            games.pop();
            eprintln!("These are the best {}; --limit lists more.", self.limit);
        }
        if self.json {
            return games.iter().try_for_each(print_json);
        }
        print(&row(["ID", "SCORE", "MOVES", "MOVES/S", "AGREEMENT", "STATE", "LOOK AT", "PLAYER"]))?;
        games.iter().try_for_each(|game| print(&game_row(game)))?;
        match &games[..] {
            [CheckedGame { agreement: Some(agreement), .. }] => {
                print(&format!("\nIn this game, {}.", words(agreement)))
            }
            _ => Ok(()),
        }
    }
}

impl Mark {
    pub async fn run(self, admin: &Admin) -> anyhow::Result<()> {
        let marked = admin.mark(&self.game, self.assisted).await?;
        let state = match marked.game.assisted_by {
            None => "is cleared for good".into(),
            Some(AssistedBy::Operator) => "is marked as assisted".into(),
            Some(reason) => format!("was assisted already ({reason})"),
        };
        print(&format!("{} {state}", name_of(&marked)))
    }
}

impl Check {
    pub async fn run(self, admin: &Admin) -> anyhow::Result<()> {
        let engines = self.weights.as_deref().map_or(Ok(Engines::built_in()), Engines::with_weights)?;
        let (mut checked, mut matches, mut damaged, mut printed) = (0, 0, 0, Ok(()));
        let progress = ProgressBar::new_spinner();
        let mut report = |outcome| {
            checked += 1;
            progress.set_message(format!("{} checked", counted(checked, "game")));
            let line = match outcome {
                CheckOutcome::NoMatch => return,
                CheckOutcome::Match(game) => {
                    matches += 1;
                    let why = game.agreement.as_ref().map(words).unwrap_or_default();
                    format!("{} is now assisted: {why}", name_of(&game))
                }
                CheckOutcome::Damaged(id, fault) => {
                    damaged += 1;
                    format!("Game {id} cannot be checked: {fault}")
                }
            };
            if printed.is_ok() {
                printed = progress.suspend(|| print(&line));
            }
        };
        match self.all {
            true => admin.check_all(&engines, &mut report).await?,
            false => admin.check_top(&engines, &mut report).await?,
        }
        progress.finish_and_clear();
        printed?;
        print(&format!("Checked {}, of which {matches} matched an engine", counted(checked - damaged, "game")))?;
        ensure!(damaged == 0, "{damaged} could not be checked; `twenty48 admin verify` says more");
        Ok(())
    }
}

fn name_of(CheckedGame { game, name, .. }: &CheckedGame) -> String {
    format!("Game {} of {}, with {} points,", game.id, printable(name), HumanCount(game.score.into()))
}

fn words(Agreement { engine_name, agreed, choices, stretch, .. }: &Agreement) -> String {
    let which = match stretch {
        Some(stretch) => {
            format!("the {choices} choices from move {} to move {}", stretch.first_move, stretch.last_move)
        }
        None => format!("{choices} sampled choices"),
    };
    format!("{agreed} of {which} are those of the {engine_name}")
}

/// The name comes last, since its width on a terminal depends on its script.
fn row([id, score, moves, pace, agreement, state, look_at, name]: [&str; 8]) -> String {
    format!("{id:36}  {score:>7}  {moves:>6}  {pace:>7}  {agreement:>9}  {state:12}  {look_at:20}  {name}")
}

fn game_row(CheckedGame { game, name, pace, agreement, cleared, suspicions, .. }: &CheckedGame) -> String {
    let no_pace = if game.mode == Mode::Device { "offline" } else { "-" };
    let pace = pace.map_or(no_pace.into(), |pace| format!("{pace:.1}"));
    let agreement = agreement.as_ref().map_or("-".into(), |it| format!("{}%", it.agreed * 100 / it.choices.max(1)));
    let state = match game.assisted_by {
        Some(AssistedBy::Unrecorded) => "assisted",
        Some(reason) => reason.name(),
        None if *cleared => "cleared",
        None if game.finished_at.is_none() => "playing",
        None => "unassisted",
    };
    let look_at = suspicions.iter().map(|suspicion| suspicion.name()).collect::<Vec<_>>().join(",");
    let [id, score, moves] = [game.id.to_string(), game.score.to_string(), game.turn.to_string()];
    row([&id, &score, &moves, &pace, &agreement, state, &look_at, &printable(name)])
}

/// The store leaves a damaged game out of a list, and says so only in its log.
fn tell_of_damaged_games() {
    let lines = fmt::layer().with_writer(std::io::stderr).with_ansi(false).with_target(false).without_time();
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("twenty48::damage", Level::WARN)).init();
}
