//! `cargo xtask dependencies`: checks the dependencies' licences, sources and duplicates, and finds unused ones.

use std::path::Path;

use anyhow::ensure;

use crate::{
    process::{as_if_typed, run},
    tools,
};

const DENY_RUNS: [&str; 4] = [
    "--locked --workspace --all-features check --allow license-not-encountered licenses sources",
    "--locked --workspace check --deny warnings bans",
    // The duplicates of the firmware and of its image tool are left alone, because the chip's libraries decide them.
    "--locked --manifest-path device/firmware/Cargo.toml check --config deny.toml --allow license-not-encountered \
     --allow license-exception-not-encountered licenses sources",
    "--locked --manifest-path xtask/flash-image/Cargo.toml check --config deny.toml --allow license-not-encountered \
     --allow license-exception-not-encountered licenses sources",
];

pub fn check(root: &Path) -> anyhow::Result<()> {
    let deny = tools::DENY.program()?;
    for arguments in DENY_RUNS {
        run(as_if_typed(&deny, root).args(arguments.split(' ')))?;
    }
    find_unused(root)
}

/// cargo-machete reads every Cargo.toml under the root. Without `--with-metadata` it would skip the dev-dependencies.
fn find_unused(root: &Path) -> anyhow::Result<()> {
    let mut machete = as_if_typed(&tools::MACHETE.program()?, root);
    // When CARGO is set, it takes its first argument for the name of the subcommand, whatever that argument is.
    let report = machete.env("CARGO", env!("CARGO")).args(["machete", "--with-metadata"]).output()?;
    let complaints = String::from_utf8_lossy(&report.stderr);
    print!("{}{complaints}", String::from_utf8_lossy(&report.stdout));
    ensure!(report.status.success(), "cargo-machete ended with {}", report.status);
    // It skips a crate that it cannot read, and still succeeds.
    ensure!(!complaints.contains("error when handling"), "cargo-machete could not read every crate");
    Ok(())
}
