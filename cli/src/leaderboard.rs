//! `twenty48 leaderboard`: a leaderboard as a table or as JSON.

use anyhow::Context;
use clap::value_parser;
use indicatif::HumanCount;
use twenty48_client::{
    Client, Page,
    protocol::{BoardName, Leaderboard, Period},
};

use crate::{
    account::Account,
    output::{print, print_json, printable},
    remote::{QUICK, ServerOptions, waiting_for},
};

/// The most entries that a server gives at once.
const PAGE_ENTRIES: u32 = 100;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    /// Which games count: overall, online, device, bots or assisted
    #[arg(long, default_value = "overall")]
    board: BoardName,
    /// How far back to look: all, week or day
    #[arg(long, default_value = "all")]
    period: Period,
    /// How many players to show, up to 10000
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u32).range(1..=10_000))]
    limit: u32,
    /// Show the players around you, up to 100, and not the top
    #[arg(long)]
    me: bool,
    /// Print it as JSON, with the keys of the API
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<()> {
    let server = arguments.server.client()?.with_timeout(QUICK);
    let page =
        async { if arguments.me { around_me(&server, &arguments).await } else { top(&server, &arguments).await } };
    let page = waiting_for(&server, page).await?;
    if arguments.json { print_json(&page) } else { print(&table(&page)) }
}

async fn around_me(server: &Client, arguments: &Arguments) -> anyhow::Result<Leaderboard> {
    let me = Account::recall(server.clone()).await?;
    let me = me.context("you have no player on this server yet: `twenty48 play` makes one")?.player.id;
    Ok(server.leaderboard_around(arguments.board, arguments.period, me, arguments.limit.min(PAGE_ENTRIES)).await?)
}

async fn top(server: &Client, &Arguments { board, period, limit, .. }: &Arguments) -> anyhow::Result<Leaderboard> {
    let mut all = server.leaderboard(board, period, Page::first(limit.min(PAGE_ENTRIES))).await?;
    for start in (PAGE_ENTRIES..limit).step_by(PAGE_ENTRIES as usize) {
        let Some(cursor) = &all.next else { break };
        let page = server.leaderboard(board, period, Page::at(cursor, PAGE_ENTRIES.min(limit - start))).await?;
        all.entries.extend(page.entries);
        all.next = page.next;
    }
    Ok(all)
}

/// The name comes last, so that wide or right-to-left text cannot misalign the other columns.
fn table(page: &Leaderboard) -> String {
    let period = match page.period {
        Period::Day => "today",
        Period::Week => "this week",
        Period::All => "all time",
        other => other.name(),
    };
    let plural = if page.total == 1 { "" } else { "s" };
    let mut text = format!("{}, {period}: {} player{plural}", page.board, HumanCount(page.total));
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
