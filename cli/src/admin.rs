//! `twenty48 admin`: what an operator does to a site, while its servers run.

use std::path::PathBuf;

use anyhow::{Context, bail};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use twenty48_protocol::{Game, Player, Scope};
use twenty48_server::{Admin, Database, ReadOnlyAdmin, Verdict};

use crate::{
    database::DatabaseOption,
    output::{print, print_json, printable},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    database: DatabaseOption,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Read(ReadCommand),
    #[command(flatten)]
    Change(ChangeCommand),
    /// Move a stopped site to an empty database, SQLite or PostgreSQL, and verify the copy
    Copy {
        /// The site's database
        #[arg(long, value_name = "DATABASE")]
        from: String,
        /// A new file, or an empty PostgreSQL database
        #[arg(long, value_name = "DATABASE")]
        to: String,
    },
}

#[derive(clap::Subcommand)]
enum ReadCommand {
    /// Write the whole site to a new SQLite file
    Backup { file: PathBuf },
    /// Play every stored game again, and check scores and ranks
    Verify,
    /// List players, newest first
    Players {
        /// Part of a name, or an id
        search: Option<String>,
        /// How many to list at most
        #[arg(long, default_value_t = 50)]
        limit: u32,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
enum ChangeCommand {
    /// Make a pairing code, for someone who has lost their token
    Pair {
        /// A name or an id
        player: String,
        /// full, or sync for a handheld
        #[arg(long, default_value = "full")]
        scope: Scope,
    },
    /// Give a player another name
    Rename {
        /// A name or an id
        player: String,
        /// The new name
        name: String,
    },
    /// Delete a player with its tokens, games and ranks
    RemovePlayer {
        /// A name or an id
        player: String,
    },
    /// Delete a game. Its player's next best takes its place
    RemoveGame {
        /// A game's id or the address of its page, or a player's name or id for that player's best game
        game: String,
    },
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        match arguments.command {
            Command::Copy { from, to } => copy(&from.parse().context("--from")?, &to.parse().context("--to")?).await,
            Command::Read(command) => command.run(ReadOnlyAdmin(&arguments.database.parse()?)).await,
            Command::Change(command) => {
                let admin = Admin::open(&arguments.database.parse()?).await?;
                let outcome = command.run(&admin).await;
                admin.close().await;
                outcome
            }
        }
    })
}

impl ReadCommand {
    async fn run(self, admin: ReadOnlyAdmin<'_>) -> anyhow::Result<()> {
        match self {
            Self::Backup { file } if file.as_os_str() == "-" => {
                bail!("a backup cannot go to standard output; name a file")
            }
            Self::Backup { file } => {
                admin.backup(&file, &mut progress("rows copied")).await?;
                print(&format!("Backed up to {}", file.display()))
            }
            Self::Verify => {
                let verdict = admin.verify(&mut progress("games played")).await?;
                report("Verified", &verdict)
            }
            Self::Players { search, limit, json } => {
                let mut players = admin.players(search.as_deref().unwrap_or_default(), limit.saturating_add(1)).await?;
                if players.len() > limit as usize {
                    players.pop();
                    eprintln!("These are the newest {limit}; --limit lists more.");
                }
                if json { players.iter().try_for_each(print_json) } else { print_players(&players) }
            }
        }
    }
}

impl ChangeCommand {
    async fn run(self, admin: &Admin) -> anyhow::Result<()> {
        match self {
            Self::Pair { player, scope } => {
                let player = admin.player(&player).await?;
                let code = admin.pair(&player, scope).await?.code;
                print(&format!("{code} acts as {} for whoever claims it within 10 minutes", printable(&player.name)))
            }
            Self::Rename { player, name } => {
                let player = admin.player(&player).await?;
                let renamed = admin.rename(&player, &name).await?;
                print(&printable(&format!("Renamed {} to {}", player.name, renamed.name)))
            }
            Self::RemovePlayer { player } => {
                let player = admin.player(&player).await?;
                admin.remove_player(&player).await?;
                print(&printable(&format!(
                    "Removed {} ({}), who had finished {} games",
                    player.name, player.id, player.games
                )))
            }
            Self::RemoveGame { game } => {
                let Game { id, player, score, .. } = admin.remove_game(&game).await?;
                print(&printable(&format!("Removed game {id} of {}, which scored {score}", player.name)))
            }
        }
    }
}

async fn copy(from: &Database, to: &Database) -> anyhow::Result<()> {
    eprintln!("Copying {from} to {to}");
    let verdict = ReadOnlyAdmin(from).copy(to, &mut progress("rows copied"), &mut progress("games played")).await?;
    report("Copied and verified", &verdict)
}

fn report(done: &str, verdict: &Verdict) -> anyhow::Result<()> {
    verdict.faults.iter().try_for_each(|fault| print(&printable(fault)))?;
    let [players, games, moves] = [verdict.players, verdict.games, verdict.moves].map(HumanCount);
    let checked = format!("{players} players, {games} games and {moves} moves");
    if !verdict.faults.is_empty() {
        bail!("found {} faults, having checked {checked}", verdict.faults.len());
    }
    print(&format!("{done} {checked}"))
}

/// The name comes last, since its width on a terminal depends on its script.
fn print_players(players: &[Player]) -> anyhow::Result<()> {
    print(&format!("{:36}  {:10}  {:>7}  {:>9}  NAME", "ID", "JOINED", "GAMES", "BEST"))?;
    players.iter().try_for_each(|Player { id, name, bot, best_score, games, created_at, .. }| {
        let (joined, kind) = (created_at.strftime("%F"), if *bot { " (bot)" } else { "" });
        print(&format!("{id}  {joined}  {games:>7}  {best_score:>9}  {}{kind}", printable(name)))
    })
}

/// A bar that appears at its first step, and stays when it is full.
fn progress(what: &'static str) -> impl FnMut(u64, u64) + Send {
    let style = ProgressStyle::with_template("{bar:30} {human_pos}/{human_len} {msg}").expect("the template is valid");
    let mut bar = None;
    move |done, total| {
        let new = || ProgressBar::new(total).with_style(style.clone()).with_message(what);
        let bar = bar.get_or_insert_with(|| new().with_finish(ProgressFinish::Abandon));
        bar.set_position(done);
        if done == total {
            bar.finish();
        }
    }
}
