//! `twenty48 leaderboard`: a leaderboard as a table, as JSON or as CSV.

use std::{io, mem, path::PathBuf, str::FromStr};

use anyhow::Context;
use clap::value_parser;
use indicatif::HumanCount;
use twenty48_client::{
    Client, Page,
    protocol::{BoardName, Entry, Leaderboard, Period},
};
use twenty48_spreadsheet::{Cell, Sheet};

use crate::{
    account::Account,
    destination::{Lines, deliver},
    output::{counted, print, print_json, printable},
    remote::{QUICK, ServerOptions, waiting_for},
};

/// The most entries that a server gives at once.
const PAGE_ENTRIES: u32 = 100;

/// The pages call the `device` leaderboard "Offline".
pub fn board_name(text: &str) -> Result<BoardName, <BoardName as FromStr>::Err> {
    if text.trim().eq_ignore_ascii_case("offline") { Ok(BoardName::Device) } else { text.parse() }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    /// Which games count: overall, online, device (or offline), bots or assisted
    #[arg(long, default_value = "overall", value_parser = board_name)]
    board: BoardName,
    /// How far back to look: all, week or day
    #[arg(long, default_value = "all")]
    period: Period,
    /// How many players to show, up to 10000. With --csv, all of them unless this is given
    #[arg(long, default_value = "20", default_value_if("csv", "true", None))]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    limit: Option<u32>,
    /// Show the players around you, up to 100, and not the top
    #[arg(long)]
    me: bool,
    /// Print it as JSON, with the keys of the API
    #[arg(long)]
    json: bool,
    /// Print it as CSV, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Write the CSV to this file once it is whole [default: standard output]
    #[arg(long, short, value_name = "FILE", requires = "csv")]
    output: Option<PathBuf>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<()> {
    let server = arguments.server.client()?.with_timeout(QUICK);
    if arguments.csv {
        return deliver(arguments.output.as_deref(), async |lines| write_csv(&server, &arguments, lines).await).await;
    }
    let mut entries = Vec::new();
    let gather = |page: Vec<Entry>| {
        entries.extend(page);
        Ok(())
    };
    let mut all = read_pages(&server, &arguments, gather).await?;
    all.entries = entries;
    if arguments.json { print_json(&all) } else { print(&table(&all)) }
}

/// Gives `take` each page's entries as they come. It returns the first page, with no entries and the last page's `next`.
async fn read_pages(
    server: &Client,
    &Arguments { board, period, limit, me, .. }: &Arguments,
    mut take: impl FnMut(Vec<Entry>) -> io::Result<()>,
) -> anyhow::Result<Leaderboard> {
    let limit = if me { limit.unwrap_or(PAGE_ENTRIES).min(PAGE_ENTRIES) } else { limit.unwrap_or(u32::MAX) };
    let mut all = if me {
        let me = Account::recall(server.clone()).await?;
        let me = me.context("you have no player on this server yet: `twenty48 play` makes one")?.player.id;
        waiting_for(server, server.leaderboard_around(board, period, me, limit)).await?
    } else {
        waiting_for(server, server.leaderboard(board, period, Page::first(limit.min(PAGE_ENTRIES)))).await?
    };
    take(mem::take(&mut all.entries))?;
    for start in (PAGE_ENTRIES..limit).step_by(PAGE_ENTRIES as usize) {
        let Some(cursor) = &all.next else { break };
        let page = Page::at(cursor, PAGE_ENTRIES.min(limit - start));
        let page = waiting_for(server, server.leaderboard(board, period, page)).await?;
        take(page.entries)?;
        all.next = page.next;
    }
    Ok(all)
}

async fn write_csv(server: &Client, arguments: &Arguments, lines: &mut Lines<'_>) -> anyhow::Result<()> {
    let mut sheet =
        Sheet::new(["rank", "name", "score", "max_tile", "moves", "mode", "finished_utc", "player_id", "game_id"]);
    let write = |entries: Vec<Entry>| {
        for entry in entries {
            sheet.push([
                Cell::value(entry.rank),
                Cell::text(&printable(&entry.player.name)),
                Cell::value(entry.score),
                Cell::value(entry.max_tile),
                Cell::value(entry.turn),
                Cell::value(entry.mode),
                // Spreadsheets read this form as a time, and RFC 3339 as text.
                Cell::value(entry.finished_at.strftime("%F %T")),
                Cell::value(entry.player.id),
                Cell::value(entry.game_id),
            ]);
        }
        lines.add(&sheet.take())
    };
    read_pages(server, arguments, write).await.map(drop)
}

/// The name comes last, so that wide or right-to-left text cannot misalign the other columns.
fn table(page: &Leaderboard) -> String {
    let period = match page.period {
        Period::Day => "today",
        Period::Week => "this week",
        Period::All => "all time",
        other => other.name(),
    };
    let mut text = format!("{}, {period}: {}", page.board, counted(page.total, "player"));
    let row = |[rank, score, tile, moves, finished, name]: [&str; 6]| {
        format!("\n{rank:>7}  {score:>9}  {tile:>6}  {moves:>7}  {finished:<10}  {name}")
    };
    if !page.entries.is_empty() {
        text += "\n";
        text += &row(["Rank", "Score", "Tile", "Moves", "Finished", "Player"]);
    }
    for entry in &page.entries {
        let [rank, score, moves] =
            [entry.rank, entry.score.into(), entry.turn.into()].map(|n| HumanCount(n).to_string());
        let finished = entry.finished_at.strftime("%Y-%m-%d").to_string();
        text += &row([&rank, &score, &entry.max_tile.to_string(), &moves, &finished, &printable(&entry.player.name)]);
    }
    text
}
