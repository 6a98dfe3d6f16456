//! `cargo xtask dependencies`: checks the dependencies' licences, sources and duplicates, and finds unused ones.

use std::path::Path;

use crate::{
    process::{as_if_typed, run},
    tools,
};

const DENY_RUNS: [&str; 3] = [
    "--locked --workspace --all-features check --allow license-not-encountered licenses sources",
    "--locked --workspace check --deny warnings bans",
    // The firmware's duplicates are left alone, because the chip's libraries decide them.
    "--locked --manifest-path device/firmware/Cargo.toml check --config deny.toml --allow license-not-encountered \
     --allow license-exception-not-encountered licenses sources",
];

pub fn check(root: &Path) -> anyhow::Result<()> {
    let deny = tools::DENY.program()?;
    for arguments in DENY_RUNS {
        run(as_if_typed(&deny, root).args(arguments.split(' ')))?;
    }
    // It finds every Cargo.toml under the root. Without `--with-metadata` it would skip the dev-dependencies.
    run(as_if_typed(&tools::MACHETE.program()?, root).arg("--with-metadata"))
}
