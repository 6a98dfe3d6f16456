//! Running other programs.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, ensure};

pub fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// What a command that succeeds prints.
pub fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Cargo, as if a person had run it. Build scripts such as ring's watch the variables that `cargo run` sets for this
/// program, and would rebuild everything each time those came or went.
pub fn cargo(root: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    let ours = |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(ours) {
        command.env_remove(name);
    }
    command.current_dir(root);
    command
}

/// Runs `cargo build`, and returns the path of the `twenty48` program.
pub fn build_program(root: &Path, arguments: &[&str]) -> anyhow::Result<PathBuf> {
    let messages = output(cargo(root).args(["build", "--message-format=json-render-diagnostics"]).args(arguments))?;
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let program =
        messages.find(|message| message["target"]["name"] == "twenty48" && message["profile"]["test"] == false);
    program.and_then(|message| message["executable"].as_str().map(PathBuf::from)).context("cargo built no program")
}
