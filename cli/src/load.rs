//! `twenty48 load`: its options and its report, and deleting its bots afterwards.

use std::time::Duration;

use anyhow::{anyhow, bail};
use serde_json::json;
use twenty48_client::{Client, protocol::Code};
use twenty48_load::{Latencies, Load, Report};

use crate::{
    output::{print, print_json, printable},
    remote::ServerOptions,
    signals,
};

const PERCENTILES: [(&str, f64); 5] = [("p50", 50.0), ("p90", 90.0), ("p99", 99.0), ("p99.9", 99.9), ("max", 100.0)];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    /// Games in play at once, each with a bot and a socket of its own
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..))]
    sockets: u16,
    /// How long to play
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// How long each bot waits between moves
    #[arg(long, value_name = "MS", default_value_t = 0)]
    think: u16,
    /// Sockets that watch the games
    #[arg(long, value_name = "N", default_value_t = 0)]
    watchers: u16,
    /// Callers that ask for one depth-4 analysis after another
    #[arg(long, value_name = "N", default_value_t = 0)]
    hints: u16,
    /// Callers that read the leaderboard over and over
    #[arg(long, value_name = "N", default_value_t = 0)]
    readers: u16,
    /// Leave the bots and their games on the server
    #[arg(long)]
    keep: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let load = Load {
        sockets: arguments.sockets.into(),
        watchers: arguments.watchers.into(),
        hints: arguments.hints.into(),
        readers: arguments.readers.into(),
        duration: Duration::from_secs(arguments.seconds.into()),
        think: Duration::from_millis(arguments.think.into()),
    };
    rlimit::increase_nofile_limit(u64::MAX)?;
    let run = async {
        tokio::select! {
            outcome = run_and_clean_up(&load, &arguments) => outcome,
            error = stopped_twice() => error,
        }
    };
    tokio::runtime::Runtime::new()?.block_on(run).map_err(|error| anyhow!(printable(&format!("{error:#}"))))
}

async fn run_and_clean_up(load: &Load, arguments: &Arguments) -> anyhow::Result<()> {
    let mut bots = Vec::new();
    let outcome = load.run_until(signals::stop()?, &arguments.server.client()?, &mut bots).await;
    let outcome = outcome.map_err(anyhow::Error::from).and_then(|report| {
        if arguments.json { print_as_json(&report) } else { print_table(&report) }?;
        match report.first_failure {
            Some(first) => bail!("{} requests failed, the first because {first}", report.failures),
            None => Ok(()),
        }
    });
    match (outcome, if arguments.keep { Ok(()) } else { delete(&bots).await }) {
        (Err(run), Err(deleting)) => bail!("{run:#}; {deleting}"),
        (run, deleting) => run.and(deleting),
    }
}

async fn delete(bots: &[Client]) -> anyhow::Result<()> {
    let mut failures = Vec::new();
    for bot in bots {
        // A bot that the server does not know is gone already.
        failures.extend(bot.delete_me().await.err().filter(|error| error.code() != Some(Code::Unauthorized)));
    }
    match failures.first() {
        Some(first) => bail!("{} of {} bots were not deleted, the first because {first}", failures.len(), bots.len()),
        None => Ok(()),
    }
}

/// Fails at the second Ctrl-C, so that a user can give up deleting the bots from a server that hangs.
async fn stopped_twice() -> anyhow::Result<()> {
    signals::stop()?.await;
    // A wrapper such as `timeout` passes one signal on twice.
    tokio::time::sleep(Duration::from_secs(1)).await;
    let again = signals::stop()?;
    eprintln!("Deleting the bots. Ctrl-C leaves the rest on the server.");
    again.await;
    bail!("stopped again, so bots are left on the server")
}

fn kinds(report: &Report) -> impl Iterator<Item = (&str, &Latencies)> {
    [("moves", &report.moves), ("hints", &report.hints), ("pages", &report.pages)].into_iter()
}

fn milliseconds(latencies: &Latencies, percent: f64) -> f64 {
    latencies.percentile(percent).as_micros() as f64 / 1000.0
}

fn print_table(report: &Report) -> anyhow::Result<()> {
    print(&format!("{:5} {:>10} {}", "", "a second", PERCENTILES.map(|(name, _)| format!("{name:>7} ms")).join(" ")))?;
    for (kind, latencies) in kinds(report).filter(|(_, latencies)| latencies.count() > 0) {
        let times = PERCENTILES.map(|(_, percent)| format!("{:>10.3}", milliseconds(latencies, percent)));
        print(&format!("{kind:5} {:>10.0} {}", report.per_second(latencies), times.join(" ")))?;
    }
    let Report { moves, games, updates, failures, .. } = report;
    print(&format!(
        "{} moves, {games} games finished, {updates} pushes to watchers, {failures} failures",
        moves.count()
    ))
}

fn print_as_json(report: &Report) -> anyhow::Result<()> {
    let Report { duration, games, updates, failures, .. } = report;
    let mut object = json!({"seconds": duration.as_secs(), "games": games, "pushes": updates, "failures": failures});
    for (kind, latencies) in kinds(report) {
        object[kind] = json!({"count": latencies.count(), "per_second": report.per_second(latencies)});
        for (name, percent) in PERCENTILES {
            object[kind]["ms"][name] = milliseconds(latencies, percent).into();
        }
    }
    print_json(&object)
}
