//! The program in script mode.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};
use twenty48_simulator::script;

use crate::hands::fresh;

fn program(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_twenty48-simulator"));
    command.args(arguments).env_remove("DISPLAY").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(arguments: &[&str], script: &str) -> Output {
    let mut child = program(arguments).args(["--script", "-"]).spawn().unwrap();
    // A program that refuses its arguments may be gone already.
    let _ = child.stdin.take().unwrap().write_all(script.as_bytes());
    child.wait_with_output().unwrap()
}

fn last_state(output: &Output) -> Value {
    assert!(output.status.success(), "{output:?}");
    serde_json::from_str(str::from_utf8(&output.stdout).unwrap().lines().last().unwrap()).unwrap()
}

#[test]
fn each_command_is_answered_before_the_next_is_sent() {
    let mut child = program(&["--script", "-"]).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |command: &str| {
        writeln!(input, "{command}").unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()
    };
    let mut first = ask("state");
    assert_eq!(first["board"].take().as_array().unwrap().len(), 4);
    let buttons = ["New game", "Hint", "Auto", "Menu"];
    let expected = json!({"screen": "game", "buttons": buttons, "board": null, "score": 0, "best": 0, "turn": 0,
        "assisted": false, "unsynced": 0, "player_id": null});
    assert_eq!(first, expected);
    ask("key up");
    assert_ne!(ask("swipe 120 100 120 200")["turn"], 0);
    assert_eq!(ask("press Menu")["screen"], "menu");
    assert_eq!(ask("tap 30 20")["screen"], "game");
    assert_eq!(ask("boot 100")["screen"], "panel");
    assert_eq!(ask("power-cut")["screen"], "game");
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_flash_file_carries_the_game_to_the_next_run_and_either_panel_shows_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let [flash, first, second] =
        ["flash", "a picture.png", "b.png"].map(|name| folder.path().join(name).display().to_string());
    let played = run(&["--flash", &flash], &format!("key up\nkey down\nwifi off\nwait 1000\nscreenshot {first}\n"));
    let resumed = run(&["--flash", &flash, "--panel", "st7789"], &format!("screenshot {second}"));
    assert_eq!(last_state(&played), last_state(&resumed));
    assert!(fs::read(first).unwrap() == fs::read(second).unwrap());
}

#[test]
fn a_script_reads_the_same_however_it_was_typed_or_saved() {
    let answers = |script: &[u8]| {
        let mut output = Vec::new();
        script::run(&mut fresh(), script, &mut output).unwrap();
        String::from_utf8(output).unwrap()
    };
    let clean = answers(b"key left\nswipe 100 100 100 200\npress New game\nwait 10\n");
    assert_eq!(clean.lines().count(), 4);
    let messy = "\u{FEFF}# A comment\r\n  KEY\tLeft \r\n\r\nSwipe 100,100  100,200\r\npress \"new game\"\r\nwait 10";
    assert_eq!(answers(messy.as_bytes()), clean);
    assert_eq!(answers(&messy.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), clean);
    assert_eq!(answers(&messy.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), clean);
}

#[test]
fn a_command_that_cannot_be_carried_out_ends_the_run_with_its_cause() {
    for (command, cause) in [
        ("press Keep going", r#"the game screen has no button "Keep going"; it has ["New game", "#),
        ("jump", r#""jump" is none of key, swipe"#),
        ("key sideways", "`key` takes up, right"),
        ("tap 10 999", r#"Y is a whole number from 0 to 320, not "999""#),
        ("swipe 1 2 3", "`swipe` takes four numbers"),
        ("wait -5", "a time is a whole number of milliseconds"),
        ("screenshot no/such/folder.png", r#"cannot write "no/such/folder.png""#),
    ] {
        let output = run(&[], &format!("state\n{command}\nstate\n"));
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(error.starts_with(&format!("error: line 2: {cause}")), "{error}");
        assert_eq!((output.status.code(), output.stdout.lines().count()), (Some(1), 1));
    }
}

#[test]
fn bad_options_are_refused_and_a_file_that_is_no_flash_is_left_alone() {
    let refusal = |arguments: &[&str]| {
        let output = run(arguments, "state\n");
        assert!(!output.status.success() && output.stdout.is_empty());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal(&["--server", "wss://localhost"]).contains("must start with"));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "my notes").unwrap();
    assert!(refusal(&["--flash", file.path().to_str().unwrap()]).contains("it holds 8 bytes"));
    assert_eq!(fs::read_to_string(file).unwrap(), "my notes");
}
