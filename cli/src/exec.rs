//! The options by which `bot` and `ai bench` play a program in place of an engine.

use std::time::Duration;

use anyhow::anyhow;
use twenty48_exec::{Bot, Error};

use crate::output::printable;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct ExecOptions {
    /// Play a program of your own, such as "python3 bot.py". It reads a line of JSON for each board, and prints up, right,
    /// down or left on a line
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["engine", "depth"], value_parser = parse_command)]
    exec: Option<String>,
    /// How long that program may take to start, to answer, and to end [default: 10]
    #[arg(long, value_name = "SECONDS", requires = "exec", value_parser = parse_timeout)]
    timeout: Option<Duration>,
}

/// A bot's command, and its time limit.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub command: &'a str,
    timeout: Duration,
}

impl ExecOptions {
    pub fn program(&self) -> Option<Program<'_>> {
        Some(Program { command: self.exec.as_deref()?, timeout: self.timeout.unwrap_or(DEFAULT_TIMEOUT) })
    }
}

impl Program<'_> {
    pub fn start(self) -> anyhow::Result<Bot> {
        Bot::start(self.command, self.timeout).map_err(explain)
    }
}

/// The error may quote what the bot printed, so it is made safe to print.
pub fn explain(error: Error) -> anyhow::Error {
    anyhow!(printable(&error.to_string()))
}

fn parse_command(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it must be a command, such as \"python3 bot.py\"") } else { Ok(text.into()) }
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().trim_end_matches('s').trim_end().parse().ok();
    let seconds = seconds.filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number of seconds from 0.01 to 86400")
}
