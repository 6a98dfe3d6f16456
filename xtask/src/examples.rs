//! `cargo xtask examples`: runs the example bots against the real program, and lints the Python ones.

use std::{
    ffi::OsString,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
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
    let python = python_with_packages(root)?;
    let bots: [(&str, Vec<OsString>); 4] = [
        ("Rust", vec![rust_bot.into()]),
        ("Python", vec![PYTHON.into(), root.join("examples/bot.py").into()]),
        ("Python socket", vec![python.clone().into(), root.join("examples/socket_bot.py").into()]),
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
    check_exec_bot(root, &program, &server.url, folder.path())?;
    lint_python(root, &python)
}

/// Measures the bot that speaks the line protocol, and lets it play on the server.
fn check_exec_bot(root: &Path, program: &Path, server: &str, home: &Path) -> Result<()> {
    let run = |arguments: &[&str]| -> Result<Value> {
        let mut command = Command::new(program);
        command.args(arguments).args(["--json", "--exec", &format!("{PYTHON} examples/exec_bot.py")]);
        // The bot must flush its own output, as it has to for a user.
        command.current_dir(root).env("TWENTY48_HOME", home).env_remove("PYTHONUNBUFFERED");
        Ok(serde_json::from_str(&output(&mut command)?)?)
    };
    let report = run(&["ai", "bench", "--games", "200"])?;
    let mean = report["mean_score"].as_f64().context("the report has no mean")?;
    ensure!(mean > 2000.0, "the line protocol's bot scored {mean:.0} on average, where random moves score about 1,100");
    let played = run(&["bot", "--server", server])?;
    ensure!(played["game"]["status"] == "over" && played["rank"].is_u64(), "its game is not ranked: {played}");
    println!(
        "Python on the line protocol: a mean of {mean:.0} in 200 games, and {} on the server",
        played["game"]["score"]
    );
    Ok(())
}

fn name_and_score(line: &str) -> Option<(String, u64)> {
    let (name, rest) = line.split_once(" scored ")?;
    Some((name.into(), rest.split_once(':')?.0.parse().ok()?))
}

/// The interpreter of a virtual environment that has the linters, and the package that the socket's example needs.
fn python_with_packages(root: &Path) -> Result<PathBuf> {
    let venv = root.join("target/example-tools");
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        run(Command::new(PYTHON).args(["-m", "venv"]).arg(&venv))?;
    }
    let install = "-m pip install --quiet --disable-pip-version-check --requirement examples/requirements.txt";
    run(Command::new(&python).current_dir(root).args(install.split(' ')))?;
    Ok(python)
}

fn lint_python(root: &Path, python: &Path) -> Result<()> {
    for tool in [
        "ruff check --no-cache examples",
        "ruff format --no-cache --check examples",
        "mypy --strict --cache-dir target/example-tools/mypy examples",
    ] {
        run(Command::new(python).current_dir(root).arg("-m").args(tool.split(' ')))?;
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
