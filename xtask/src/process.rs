//! Runs other programs, and turns their failures into errors that name them.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, ensure};

pub fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.success(), "`{}` ended with {status}", words(command));
    Ok(())
}

/// What a command that succeeds prints.
pub fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "`{}` ended with {}", words(command), output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// The program and its arguments, without the long list of variables that `Debug` would show.
fn words(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Cargo, as if a person had run it in `root`.
pub fn cargo(root: &Path) -> Command {
    as_if_typed(Path::new(env!("CARGO")), root)
}

/// A command without the variables that `cargo run` sets for this program. Build scripts such as ring's watch those, and
/// would rebuild everything each time they came or went.
pub fn as_if_typed(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    let ours = |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(ours) {
        command.env_remove(name);
    }
    command.current_dir(folder);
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
