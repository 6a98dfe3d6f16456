//! `cargo xtask emulator`: runs the tests of the linked firmware image, and prints the emulator's figures.

use std::path::Path;

use anyhow::{Context, Result};

use crate::process::{build_program, cargo, run};

/// The tests get a network namespace of their own, which a user namespace lets them set up without being root. A PID
/// namespace makes the servers that they start end with them.
const RUNNER: &str = r#"target.'cfg(all())'.runner = "unshare --map-root-user --net --pid --fork --kill-child""#;

/// One test mostly waits for real servers, so it gets a thread beyond the cores.
const SPARE_THREADS: usize = 1;

/// `filters` choose tests by name, as for `cargo test`.
pub fn test(root: &Path, filters: &[String]) -> Result<()> {
    // Naming the whole workspace and an example reuses what `cargo test --workspace` built.
    let program = build_program(root, &["--workspace", "--bin", "twenty48", "--example", "bot"])?;
    let threads = std::thread::available_parallelism()?.get() + SPARE_THREADS;
    run(cargo(root)
        .args(["test", "--workspace", "--test", "image", "--config", RUNNER, "--"])
        .args(["--include-ignored", "--show-output", &format!("--test-threads={threads}")])
        .args(filters)
        .env("TWENTY48_BIN", program))
    .context("the tests of the image failed; docs/emulator.md says what they need")
}
