//! The `twenty48` program: arguments and output only.

mod account;
mod admin;
mod admin_games;
mod ai;
mod bot;
mod database;
mod destination;
mod exec;
mod export;
mod fair_play;
mod leaderboard;
mod load;
mod logs;
mod output;
mod play;
#[cfg(test)]
mod released;
mod remote;
mod replay;
mod saved_players;
mod serve;
mod signals;
mod site;

use std::{env, ffi::OsStr, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// 2048: a game server with a leaderboard, and an AI that plays, hints and reviews.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play in the terminal, on any server
    Play(play::Arguments),
    /// Let an engine, or a program of your own, play ranked games or a contest on a server
    Bot(bot::Arguments),
    /// Show a server's leaderboard
    Leaderboard(leaderboard::Arguments),
    /// Save all of a player's finished games, as JSON Lines
    Export(export::Arguments),
    /// Check, review or upload a game file
    #[command(subcommand)]
    Replay(replay::Command),
    /// Run the server
    Serve(serve::Arguments),
    /// Look after a site: backups, checks, players and games
    Admin(admin::Arguments),
    /// Drive a server of your own with real games, and time them
    Load(load::Arguments),
    /// Work with the engines
    #[command(subcommand)]
    Ai(ai::Command),
    /// Print the script that lets a shell complete these commands
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let matches = without_empty_variables(Arguments::command()).get_matches();
    let result = match Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command {
        Command::Play(arguments) => remote::run(play::run(arguments)),
        Command::Bot(arguments) => remote::run(bot::run(arguments)),
        Command::Leaderboard(arguments) => remote::run(leaderboard::run(arguments)),
        Command::Export(arguments) => remote::run(export::run(arguments)),
        Command::Replay(command) => remote::run(command.run()),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Admin(arguments) => admin::run(arguments),
        Command::Load(arguments) => load::run(arguments),
        Command::Ai(command) => command.run(),
        Command::Completions { shell } => print_completions(shell),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Treats an empty environment variable as unset, as env files expect. `TWENTY48_DATABASE` is the exception: if a secret
/// failed to arrive in it, the server must not start a new, empty site.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    let is_unset =
        |name: &OsStr| name != "TWENTY48_DATABASE" && env::var_os(name).is_some_and(|value| value.is_empty());
    command
        .mut_args(|option| if option.get_env().is_some_and(is_unset) { option.env(None) } else { option })
        .mut_subcommands(without_empty_variables)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "twenty48", &mut script);
    output::print(String::from_utf8(script)?.trim_end())
}
