//! `cargo xtask lint`: rustfmt, clippy and rustdoc with warnings denied, and a link test of the no_std crates.

use std::path::Path;

use crate::process::{cargo, run};

const COMMANDS: &[&str] = &[
    "fmt --all --check",
    "clippy --locked --workspace --all-targets -- -D warnings",
    // `--all-targets` leaves out a test that runs only when it is named.
    "clippy --locked --workspace --test postgres -- -D warnings",
    // With `--examples` the dependencies get the features that clippy gave them, and are not checked a second time.
    "doc --locked --keep-going --workspace --no-deps --document-private-items --lib --bin twenty48 --bin xtask --examples",
    "fmt --check --manifest-path fuzz/Cargo.toml",
    "clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target --all-targets -- -D warnings",
    "fmt --check --manifest-path xtask/no-std/Cargo.toml",
    "clippy --locked --manifest-path xtask/no-std/Cargo.toml --target-dir target/no-std -- -D warnings",
    "build --locked --manifest-path xtask/no-std/Cargo.toml --target-dir target/no-std",
];

pub fn check(root: &Path) -> anyhow::Result<()> {
    COMMANDS
        .iter()
        .try_for_each(|arguments| run(cargo(root).env("RUSTDOCFLAGS", "-D warnings").args(arguments.split(' '))))
}
