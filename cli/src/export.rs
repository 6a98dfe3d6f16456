//! `twenty48 export`: all of a player's finished games, as JSON Lines.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use twenty48_client::{Client, protocol::Uuid};

use crate::{
    account::Account,
    destination::{Lines, deliver, file_of},
    output::{counted, json_line, printable},
    remote::{QUICK, ServerOptions, waiting_for},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    /// Export the person or bot of this name that this computer remembers [default: your player]
    #[arg(long)]
    name: Option<String>,
    /// Export any player, by its id or the address of its page
    #[arg(long, value_name = "ID", conflicts_with = "name", value_parser = parse_player)]
    player: Option<Uuid>,
    /// Write this file once the export is whole [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<()> {
    let server = arguments.server.client()?;
    let player = match arguments.player {
        Some(id) => waiting_for(&server, server.with_timeout(QUICK).player(id)).await?,
        None => Account::remembered(server.clone(), arguments.name.as_deref()).await?.with_context(|| {
            match &arguments.name {
                Some(name) => format!("this computer remembers no player named {} on this server: give --player ID", name.trim()),
                None => "say whose games to export: --name NAME for a bot or person that this computer remembers, or --player ID".into(),
            }
        })?,
    };
    let file = file_of(arguments.output.as_deref());
    // The count would be drawn among the games if they went to the terminal too.
    let progress = if file.is_some() { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let progress = progress.with_style(ProgressStyle::with_template("{human_pos} games in {elapsed}")?);
    let delivered = deliver(file, async |lines| download(&server, player.id, lines, &progress).await);
    let delivered = delivered.await;
    progress.finish_and_clear();
    delivered?;
    let (games, name) = (counted(progress.position(), "game"), printable(&player.name));
    match file {
        Some(path) => eprintln!("Wrote {games} of {name} to {}", path.display()),
        None if progress.position() == 0 => eprintln!("{name} has no finished game."),
        None => {}
    }
    Ok(())
}

async fn download(server: &Client, player: Uuid, lines: &mut Lines<'_>, progress: &ProgressBar) -> anyhow::Result<()> {
    let mut export = waiting_for(server, server.export_games(player)).await?;
    let cut_off = |error| anyhow!("the export was cut off after {}: {error}", counted(progress.position(), "game"));
    while export.next_game().await.map_err(cut_off)?.is_some() {
        let line = export.line();
        if line[..line.len() - 1].iter().all(u8::is_ascii_graphic) {
            lines.add(line)?;
        } else {
            // A newer server may add text, and a terminal must not act on it.
            lines.add((json_line(&serde_json::from_slice::<Value>(line)?)? + "\n").as_bytes())?;
        }
        progress.inc(1);
    }
    Ok(())
}

fn parse_player(text: &str) -> Result<Uuid, &'static str> {
    let id = text.split(['/', '?', '#']).find_map(|part| part.trim().parse().ok());
    id.ok_or("it must be a player's id, or the address of a player's page. For a name, use --name")
}
