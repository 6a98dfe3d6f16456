use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

const TINY: &str = "train --out tiny.weights --tuples 0123,0145 --optimism 0 --threads 1";

fn command(folder: &Path, options: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_twenty48"));
    command.current_dir(folder).arg("ai").args(options.split(' '));
    command
}

fn succeeds(folder: &Path, options: &str) -> String {
    let output = command(folder, options).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn refusal(folder: &Path, options: &str) -> String {
    let Output { status, stderr, .. } = command(folder, options).output().unwrap();
    assert!(matches!(status.code(), Some(1 | 2)), "{options}: {status}");
    String::from_utf8(stderr).unwrap()
}

fn curve_moves(folder: &Path) -> Vec<u64> {
    let curve = fs::read_to_string(folder.join("tiny.weights.checkpoint.csv")).unwrap();
    curve.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn a_trained_file_plays_and_can_be_packed_smaller() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert!(succeeds(folder, &format!("{TINY} --moves 1.5M")).contains("Wrote tiny.weights"));
    assert_eq!(curve_moves(folder).len(), 3);
    let report = succeeds(folder, "bench --weights tiny.weights --depth 1 --games 20 --json");
    let score = serde_json::from_str::<serde_json::Value>(&report).unwrap()["mean_score"].as_f64().unwrap();
    assert!((6_000.0..50_000.0).contains(&score), "{score} is not a tiny network's score");

    succeeds(folder, "train --out small.weights --checkpoint tiny.weights.checkpoint --moves 0 --max-size 10kB");
    assert!((9_000..=10_000).contains(&fs::metadata(folder.join("small.weights")).unwrap().len()));

    let largest_exponent = || fs::read(folder.join("tiny.weights")).unwrap()[11];
    assert_eq!(largest_exponent(), 13);
    succeeds(folder, "train --out tiny.weights --moves 0 --largest-tile 2048");
    assert_eq!(largest_exponent(), 11);
}

#[test]
fn a_resumed_run_keeps_its_recipe() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(folder.path(), "train --out small --recipe handheld --moves 3M --threads 1");
    succeeds(folder.path(), "train --out small --moves 0");
    assert!((1_450_000..=1_500_000).contains(&fs::metadata(folder.path().join("small")).unwrap().len()));
}

#[cfg(unix)]
#[test]
fn an_interrupted_or_killed_run_carries_on_from_its_checkpoint() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };

    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let run_until = |signal: &str| {
        let mut command = command(folder, &format!("{TINY} --moves 50M"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains('%')), "it printed no progress");
        assert!(refusal(folder, &format!("{TINY} --moves 1")).contains("another run"));
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
        assert!(!child.wait().unwrap().success());
    };
    run_until("INT");
    let saved = curve_moves(folder);
    run_until("KILL");
    assert!(curve_moves(folder).len() > saved.len());

    let moves = saved[saved.len() - 1];
    let said = succeeds(folder, &format!("{TINY} --moves {}", moves + 1)).replace(',', "");
    assert!(said.contains(&format!("after {moves} moves")), "{said}");
    assert_eq!(curve_moves(folder).split_last().unwrap().1, saved);
}

#[test]
fn a_mistake_is_named_before_any_training_and_costs_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    succeeds(folder, &format!("{TINY} --moves 1k"));
    fs::write(folder.join("notes.txt"), "precious").unwrap();
    let weights = fs::read(folder.join("tiny.weights")).unwrap();
    fs::write(folder.join("cut.weights"), &weights[..weights.len() / 2]).unwrap();
    for (options, cause) in [
        ("train --out notes.txt", "notes.txt: it exists, and is not a weights file"),
        ("train --out new --checkpoint notes.txt", "notes.txt: it is not a checkpoint"),
        ("train --out new --checkpoint ./new", "two files"),
        ("train --out nowhere/new", "cannot write nowhere/new"),
        ("train --out new --moves 0", "no checkpoint"),
        ("train --out new --max-size 1kB", "--max-size is too small"),
        ("train --out new --tuples 0123,0113", "different cells"),
        ("train --out new --largest-tile 32768", "or 16384"),
        ("train --out new --rate 2", "--rate"),
        ("train --out tiny.weights --tuples 012", "--tuples 0123,0145"),
        ("train --out tiny.weights --recipe handheld", "--tuples 0123,0145"),
        ("bench --weights notes.txt", "notes.txt as weights: it is not a weights file"),
        ("bench --weights cut.weights", "cut.weights as weights: it is damaged"),
        ("bench --weights missing", "cannot use missing"),
    ] {
        let message = refusal(folder, options);
        assert!(message.contains(cause), "{options}: {message}");
    }
    assert_eq!(fs::read_to_string(folder.join("notes.txt")).unwrap(), "precious");
    assert_eq!(fs::read(folder.join("tiny.weights")).unwrap(), weights);
}

#[cfg(unix)]
#[test]
fn weights_never_replace_a_checkpoint_that_another_path_names() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::os::unix::fs::symlink(".", folder.join("link")).unwrap();
    let message = refusal(folder, &format!("{TINY} --moves 1k --checkpoint link/tiny.weights"));
    assert!(message.contains("is not a weights file"), "{message}");
    succeeds(folder, "train --out other.weights --checkpoint tiny.weights --moves 0");
}

#[test]
fn a_curve_that_lost_its_last_line_break_is_continued_on_a_new_line() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, curve) = (folder.path(), folder.path().join("tiny.weights.checkpoint.csv"));
    succeeds(folder, &format!("{TINY} --moves 1k"));
    let before = fs::read_to_string(&curve).unwrap();
    fs::write(&curve, before.trim_end()).unwrap();
    succeeds(folder, &format!("{TINY} --moves 100k"));
    assert!(fs::read_to_string(&curve).unwrap().starts_with(&before));
    assert_eq!(curve_moves(folder).len(), 2);
}

#[test]
fn a_network_with_a_baseline_is_trained_fitted_and_checked() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    succeeds(folder, "train --out net --recipe large --tuples 012 --threads 1 --moves 20k");
    assert!(refusal(folder, "bench --weights net --forecasts").contains("--fit"));
    assert!(refusal(folder, "train --out net --recipe server --tuples 012").contains("--recipe large --tuples 012"));
    assert!(refusal(folder, "bench --forecasts --depth 1").contains("cannot be used with"));

    succeeds(folder, "train --out net --moves 0 --fit 2 --max-size 37kB");
    assert!((36_500..=37_000).contains(&fs::metadata(folder.join("net")).unwrap().len()));
    let report = succeeds(folder, "bench --weights net --forecasts --games 2 --json");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let start = report["forecasts"].as_array().unwrap().iter().find(|row| row["boards"] == "at the start").unwrap();
    assert_eq!((&start["key"], &start["real"]), (&"points".into(), &report["mean_score"]));
    assert!(succeeds(folder, "bench --weights net --forecasts --games 1").contains("\npoints, at the start "));
}

#[test]
fn a_weights_file_is_fitted_without_its_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    succeeds(folder, "train --out net --tuples 012 --threads 1 --moves 20k");
    fs::copy(folder.join("net"), folder.join("copy")).unwrap();
    succeeds(folder, "train --out net --moves 0 --fit 1");
    assert!(succeeds(folder, "train --out copy --moves 0 --fit 1").contains("a new fit"));
    let fitted = fs::read(folder.join("copy")).unwrap();
    assert!(fitted == fs::read(folder.join("net")).unwrap());

    assert!(refusal(folder, "train --out copy --moves 0 --fit 1 --max-size 30kB").contains("no checkpoint"));
    fs::write(folder.join("cut"), &fitted[..100]).unwrap();
    assert!(refusal(folder, "train --out cut --moves 0 --fit 1").contains("cannot fit cut"));
    assert_eq!(fs::read(folder.join("cut")).unwrap(), fitted[..100]);
}
