//! The `twenty48-simulator` program.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use twenty48_handheld::{display::Panel, sync::ServerAddress};
use twenty48_simulator::{Options, Simulator, flash::Flash, panel::PanelModel, script, window};

/// Runs the twenty48 handheld on models of its chips.
///
/// In the window, the mouse is the finger and the arrow keys or WASD are the D-pad, with Enter to select and Escape to
/// go back. B is the BOOT button, N puts the Wi-Fi network in or out of reach, and P cuts the power.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Keep the saves in this file, which is made if it is missing [default: forget them at the end]
    #[arg(long, value_name = "FILE")]
    flash: Option<PathBuf>,

    /// Sync with this server, like a board that was built with it and with a network in reach
    #[arg(long, value_name = "URL")]
    server: Option<ServerAddress>,

    /// The display controller
    #[arg(long, value_enum, default_value_t = Chip::Ili9341, ignore_case = true)]
    panel: Chip,

    /// Open no window, and run these commands (- for standard input), printing a line of JSON after each
    #[arg(long, value_name = "FILE|-")]
    script: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Chip {
    Ili9341,
    St7789,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let script: Option<Box<dyn BufRead>> = match arguments.script {
        Some(path) if path.as_os_str() == "-" => Some(Box::new(io::stdin().lock())),
        Some(path) => Some(Box::new(BufReader::new(
            File::open(&path).with_context(|| format!("cannot read the script {path:?}"))?,
        ))),
        None => None,
    };
    let mut options = Options {
        server: arguments.server.map(|address| address.to_string()),
        auto_play: option_env!("GAME2048_AI_MODE") == Some("1"),
        ..Options::default()
    };
    if let Chip::St7789 = arguments.panel {
        (options.panel, options.default_panel) = (PanelModel::ST7789, Panel::ST7789);
    }
    if let Some(path) = arguments.flash {
        options.flash = Flash::open(&path).with_context(|| format!("cannot use {path:?} as flash"))?;
    }
    options.air.allow_any_host();
    getrandom::fill(&mut options.seed).context("cannot get random numbers")?;

    let mut simulator = Simulator::new(options);
    match script {
        Some(script) => script::run(&mut simulator, script, io::stdout().lock()),
        None => window::run(&mut simulator),
    }
}
