//! The `twenty48-emulator` program.

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use twenty48_emulator::{Emulator, Firmware, Network, Options};
use twenty48_simulator::{Device, SharedArguments};

/// Runs the twenty48 firmware's flash image on an emulated ESP32.
///
/// In the window, the mouse is the finger. B is the BOOT button, N puts the Wi-Fi network in or out of reach, and P cuts
/// the power.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The folder in which `cargo xtask firmware` wrote the image and its ELF file
    #[arg(long, value_name = "FOLDER", default_value = "target/firmware")]
    firmware: PathBuf,

    /// Put a Wi-Fi network in reach, with this `twenty48` program as its server at games.lan. Needs Linux, dnsmasq and ip,
    /// and must run under `unshare --map-root-user --net` [default: no network is in reach]
    #[arg(long, value_name = "PROGRAM")]
    network: Option<PathBuf>,

    #[command(flatten)]
    shared: SharedArguments,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // The network's servers run until this is dropped.
    let mut network = None;
    arguments.shared.run(|flash, panel, seed| {
        let firmware = Firmware::open(&arguments.firmware)?;
        network = arguments.network.as_deref().map(Network::start).transpose()?;
        let mut emulator =
            Emulator::new(firmware, Options { flash, panel, seed, ..Options::default() }, network.as_ref())?;
        emulator.settle()?;
        Ok(emulator)
    })
}
