//! `twenty48 ai`: commands for the engines.

mod bench;
mod calibration;
mod train;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play whole games, and report the strength and speed of an engine, or of a program of your own
    Bench(bench::Arguments),
    /// Train a network by self-play, and pack it into a weights file
    Train(train::Arguments),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Bench(arguments) => bench::run(&arguments),
            Self::Train(arguments) => train::run(arguments),
        }
    }
}
