//! The `twenty48` program: arguments and output only.

mod ai;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// 2048: a game server with a leaderboard, and an AI that plays, hints and reviews.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Work with the engines
    #[command(subcommand)]
    Ai(ai::Command),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Ai(command) => command.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
