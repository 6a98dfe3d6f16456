//! `twenty48 ai`: commands for the engines.

mod bench;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play whole games, and report an engine's strength and speed
    Bench(bench::Arguments),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Bench(arguments) => bench::run(&arguments),
        }
    }
}
