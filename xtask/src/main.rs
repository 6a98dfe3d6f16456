//! `cargo xtask …`: what CI does beyond `cargo test`. This crate is internal to twenty48.

mod examples;
mod firmware;
mod process;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "What CI does beyond `cargo test`")]
enum Task {
    /// Run the example bots against a real server, and lint the Python one. Needs python3 and node
    Examples,
    /// Lint the firmware for the ESP32, and check that it fits the RAM and the flash
    ///
    /// It uses espup's toolchain if that is installed, and otherwise the program that XTENSA_CARGO names, which is
    /// called in place of cargo.
    Firmware,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Examples => examples::check(root()),
        Task::Firmware => firmware::check(root()),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
