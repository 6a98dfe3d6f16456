//! `cargo xtask examples`: runs the example bots against the real server, and lints the Python one.

use std::{
    ffi::OsString,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::{build_program, output, run};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub fn check(root: &Path) -> Result<()> {
    // Naming the whole workspace reuses what `cargo test --workspace` built.
    let program = build_program(root, &["--workspace", "--bin", "twenty48", "--example", "bot"])?;
    let rust_bot = program.with_file_name("examples").join("bot");
    let folder = tempfile::tempdir()?;
    let server = Server::start(&program, folder.path())?;
    let bots: [(&str, Vec<OsString>); 3] = [
        ("Rust", vec![rust_bot.into()]),
        ("Python", vec![PYTHON.into(), root.join("examples/bot.py").into()]),
        ("JavaScript", vec!["node".into(), root.join("examples/bot.mjs").into()]),
    ];
    for (count, (language, command)) in (1..).zip(bots) {
        let play = |address: &str| {
            let line = output(Command::new(&command[0]).args(&command[1..]).arg(address).current_dir(&folder))?;
            name_and_score(&line).with_context(|| format!("the {language} bot printed no score: {line}"))
        };
        let ((name, first), (name_again, second)) =
            (play(&server.url)?, play(server.url.trim_start_matches("http://"))?);
        ensure!(name == name_again, "the {language} bot did not keep its token: it was {name}, then {name_again}");

        let arguments = ["leaderboard", "--board", "bots", "--json", "--server", &server.url];
        let page: Value = serde_json::from_str(&output(Command::new(&program).args(arguments))?)?;
        let is_best = |entry: &Value| entry["player"]["name"] == name && entry["score"] == first.max(second);
        let is_ranked = page["entries"].as_array().is_some_and(|entries| entries.iter().any(is_best));
        ensure!(is_ranked && page["total"] == count, "the {language} bot's best game is not ranked once: {page}");
        println!("{language}: {name} scored {first} and {second}, and is on the leaderboard");
    }
    lint_python(root)
}

fn name_and_score(line: &str) -> Option<(String, u64)> {
    let (name, rest) = line.split_once(" scored ")?;
    Some((name.into(), rest.split_once(':')?.0.parse().ok()?))
}

fn lint_python(root: &Path) -> Result<()> {
    let venv = root.join("target/example-tools");
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        run(Command::new(PYTHON).args(["-m", "venv"]).arg(&venv))?;
    }
    for tool in [
        "pip install --quiet --disable-pip-version-check --requirement examples/lint-requirements.txt",
        "ruff check --no-cache examples",
        "ruff format --no-cache --check examples",
        "mypy --strict --cache-dir target/example-tools/mypy examples/bot.py",
    ] {
        run(Command::new(&python).current_dir(root).arg("-m").args(tool.split(' ')))?;
    }
    Ok(())
}

/// A running server, which is killed when this is dropped.
struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(program: &Path, folder: &Path) -> Result<Self> {
        let arguments = ["serve", "--listen", "127.0.0.1:0", "--database", "examples.db"];
        let process = Command::new(program).args(arguments).current_dir(folder).stdout(Stdio::piped()).spawn()?;
        let (mut server, mut line) = (Self { process, url: String::new() }, String::new());
        BufReader::new(server.process.stdout.as_mut().context("the server has no output")?).read_line(&mut line)?;
        let url = line.split_whitespace().find(|word| word.starts_with("http://"));
        server.url = url.context("the server did not start")?.into();
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
