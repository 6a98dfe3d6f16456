//! `cargo xtask …`: what CI does beyond `cargo test`. This crate is internal to twenty48.

#[cfg(unix)]
mod build_time;
mod dependencies;
mod dist;
#[cfg(target_os = "linux")]
mod emulator;
mod examples;
mod firmware;
mod lint;
#[cfg(unix)]
mod postgres;
mod process;
mod public;
mod tools;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "What CI does beyond `cargo test`")]
enum Task {
    /// Run the example bots against a real server, and lint the Python one. Needs python3 and node
    Examples,
    /// Run rustfmt, clippy and rustdoc on all the Rust but the firmware, and check that the no_std crates need no std
    Lint,
    /// Lint core, protocol and client as their users build them, and compare their public items with each release's
    Public,
    /// Check the dependencies' licences and duplicate versions, and find unused ones
    Dependencies,
    /// Start a scratch PostgreSQL, and run the tests on it
    #[cfg(unix)]
    Postgres {
        /// Run cargo with these arguments instead, such as `bench -p twenty48 --bench server -- moves`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        cargo: Vec<String>,
    },
    /// Lint and link the firmware, check its size, and write its flash image in target/firmware
    ///
    /// It uses espup's toolchain if that is installed, and otherwise unpacks one from Debian's packages.
    Firmware,
    /// Test the firmware's image in the emulator, and print its figures. Needs `cargo xtask firmware`, dnsmasq and ip
    #[cfg(target_os = "linux")]
    Emulator {
        /// Run only the tests whose names hold one of these
        names: Vec<String>,
    },
    /// Compare the processor time of a cold release build with each release's. It builds each from nothing
    #[cfg(unix)]
    BuildTime,
    /// Build a tarball with the program, a systemd unit and the manual, in target/dist
    Dist,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Examples => examples::check(root()),
        Task::Lint => lint::check(root()),
        Task::Public => public::check(root()),
        Task::Dependencies => dependencies::check(root()),
        #[cfg(unix)]
        Task::Postgres { cargo } => postgres::with_server(root(), &cargo),
        Task::Firmware => firmware::build(root()),
        #[cfg(target_os = "linux")]
        Task::Emulator { names } => emulator::test(root(), &names),
        #[cfg(unix)]
        Task::BuildTime => build_time::compare(root()),
        Task::Dist => dist::build(root()),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
