//! `twenty48 admin`: what an operator does to a site, while its servers run.

use std::path::PathBuf;

use anyhow::{Context, bail};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use twenty48_protocol::{Player, Scope};
use twenty48_server::{Admin, Database, ListedPlayer, ReadOnlyAdmin, RemovedGame, Verdict};

use crate::{
    admin_games,
    database::DatabaseOption,
    output::{counted, print, print_json, printable},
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
    /// Write all that can be saved of a damaged SQLite file to a new one. Stop the server first
    Salvage { file: PathBuf },
    /// Play every stored game again, and check scores and ranks
    Verify,
    /// List players, newest first
    Players {
        /// Part of a name on the site or in a contest, or an id
        search: Option<String>,
        /// Only those who are banned
        #[arg(long)]
        banned: bool,
        /// How many to list at most
        #[arg(long, default_value_t = 50)]
        limit: u32,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// List people's games, best first, with their score, pace and agreement with an engine
    Games(admin_games::List),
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
        /// Keep the player from changing it
        #[arg(long)]
        lock: bool,
    },
    /// Let a player change its locked name again
    Unlock {
        /// A name or an id
        player: String,
    },
    /// Take a player off every leaderboard and contest, and keep it from playing
    Ban {
        /// A name or an id
        player: String,
    },
    /// Lift a ban, and give the player its places back
    Unban {
        /// A name or an id
        player: String,
    },
    /// Work out every leaderboard again from the stored games
    RebuildRanks,
    /// Delete old players who have no move, contest or paired device
    Prune {
        /// How long ago they must have signed up, such as 30d, 12h or "2 weeks"
        #[arg(long, value_name = "AGE", value_parser = age)]
        older_than: SignedDuration,
        /// Only count them
        #[arg(long)]
        dry_run: bool,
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
    /// Delete a contest. Its games stay with their players
    RemoveContest {
        /// Its id, or the address of one of its pages
        contest: String,
    },
    /// Make a game assisted, or clear it for good
    Mark(admin_games::Mark),
    /// Compare stored games with the engines, and make those that match assisted
    Check(admin_games::Check),
}

/// Months and years are counted back from today.
fn age(text: &str) -> Result<SignedDuration, &'static str> {
    let text = text.trim().to_lowercase();
    if text.strip_suffix('m').is_some_and(|number| number.trim().parse::<u64>().is_ok()) {
        return Err("m could be minutes or months, so write min or mo");
    }
    let span = text.parse::<Span>().ok().filter(|span| !span.is_negative());
    let today = SpanRelativeTo::from(jiff::tz::Offset::UTC.to_datetime(Timestamp::now()));
    let age = span.and_then(|span| span.negate().to_duration(today).ok());
    age.map(SignedDuration::abs).ok_or("expected a number and its unit, such as 30d, 12h or \"2 weeks\"")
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
            Self::Backup { file } | Self::Salvage { file } if file.as_os_str() == "-" => {
                bail!("a database cannot go to standard output; name a file")
            }
            Self::Backup { file } => {
                admin.backup(&file, &mut progress("rows copied")).await?;
                print(&format!("Backed up to {}", file.display()))
            }
            Self::Salvage { file } => {
                let (losses, verdict) = admin.salvage(&file, &mut progress("games played")).await?;
                losses.iter().try_for_each(|loss| print(loss))?;
                print(&format!("Salvaged to {}", file.display()))?;
                report("Verified", &verdict)
            }
            Self::Verify => {
                let verdict = admin.verify(&mut progress("games played")).await?;
                report("Verified", &verdict)
            }
            Self::Games(list) => list.run(admin).await,
            Self::Players { search, banned, limit, json } => {
                let mut players =
                    admin.players(search.as_deref().unwrap_or_default(), banned, limit.saturating_add(1)).await?;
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
            Self::Rename { player, name, lock } => {
                let player = admin.player(&player).await?;
                let renamed =
                    if lock { admin.rename_and_lock(&player, &name).await } else { admin.rename(&player, &name).await };
                let locked = if lock { ", and locked that name" } else { "" };
                print(&printable(&format!("Renamed {} to {}{locked}", player.name, renamed?.name)))
            }
            Self::Unlock { player } => {
                let player = admin.player(&player).await?;
                let changed = admin.unlock(&player).await?;
                tell(&player, if changed { "may change its name again" } else { "had no lock on its name" })
            }
            Self::Ban { player } => {
                let player = admin.player(&player).await?;
                let changed = admin.ban(&player).await?;
                tell(
                    &player,
                    if changed { "is banned, and off every leaderboard and contest" } else { "was banned already" },
                )
            }
            Self::Unban { player } => {
                let player = admin.player(&player).await?;
                let changed = admin.unban(&player).await?;
                tell(&player, if changed { "is no longer banned, and has its places back" } else { "was not banned" })
            }
            Self::RebuildRanks => {
                let players = admin.rebuild_ranks(&mut progress("players")).await?;
                print(&format!("Rebuilt the ranks of {}", counted(players, "player")))
            }
            Self::Prune { older_than, dry_run } => {
                let cutoff = Timestamp::now().saturating_sub(older_than)?;
                let (done, players) = match dry_run {
                    true => ("Would delete", admin.count_prunable(cutoff).await?),
                    false => ("Deleted", admin.prune(cutoff).await?),
                };
                let (players, cutoff) = (counted(players, "player"), cutoff.strftime("%F %R UTC"));
                print(&format!("{done} {players} from before {cutoff} with no move, contest or paired device"))
            }
            Self::RemovePlayer { player } => {
                let player = admin.player(&player).await?;
                admin.remove_player(&player).await?;
                print(&printable(&format!(
                    "Removed {} ({}), who had finished {} games",
                    player.name, player.id, player.games
                )))
            }
            Self::RemoveContest { contest } => {
                print(&printable(&format!("Removed the contest {}", admin.remove_contest(&contest).await?)))
            }
            Self::Mark(mark) => mark.run(admin).await,
            Self::Check(check) => check.run(admin).await,
            Self::RemoveGame { game } => {
                let RemovedGame { name, player_name, score } = admin.remove_game(&game).await?;
                let fate = score.map_or("was damaged".into(), |score| format!("scored {score}"));
                print(&printable(&format!("Removed game {name} of {player_name}, which {fate}")))
            }
        }
    }
}

fn tell(player: &Player, news: &str) -> anyhow::Result<()> {
    print(&format!("{} ({}) {news}", printable(&player.name), player.id))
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
fn print_players(players: &[ListedPlayer]) -> anyhow::Result<()> {
    print(&format!("{:36}  {:10}  {:>7}  {:>9}  NAME", "ID", "JOINED", "GAMES", "BEST"))?;
    players.iter().try_for_each(|ListedPlayer { player, banned, name_locked, contest_names }| {
        let Player { id, name, bot, best_score, games, created_at, .. } = player;
        let notes = [(bot, " (bot)"), (banned, " (banned)"), (name_locked, " (locked)")];
        let mut kind: String = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        if !contest_names.is_empty() {
            kind += &printable(&format!(" (in contests: {})", contest_names.join(", ")));
        }
        let joined = created_at.strftime("%F");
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
