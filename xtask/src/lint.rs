//! `cargo xtask lint`.

use std::path::Path;

use crate::process::{cargo, run};

const COMMANDS: &[&str] = &[
    "fmt --all --check",
    "clippy --locked --workspace --all-targets -- -D warnings",
    // `--all-targets` leaves out a test that runs only when it is named.
    "clippy --locked --workspace --test postgres -- -D warnings",
    "fmt --check --manifest-path fuzz/Cargo.toml",
    "clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target --all-targets -- -D warnings",
    "fmt --check --manifest-path xtask/no-std/Cargo.toml",
    "clippy --locked --manifest-path xtask/no-std/Cargo.toml --target-dir target/no-std -- -D warnings",
    "build --locked --manifest-path xtask/no-std/Cargo.toml --target-dir target/no-std",
];

pub fn check(root: &Path) -> anyhow::Result<()> {
    COMMANDS.iter().try_for_each(|arguments| run(cargo(root).args(arguments.split(' '))))
}
