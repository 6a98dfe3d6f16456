//! Programs as bots, through `twenty48 ai bench --exec`. The bots are shell scripts, so these tests need nothing else.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    process::{Child, Output, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use twenty48_core::{Board, Direction, Game, Seed};

use crate::{
    program::{command, complaint},
    remote::{Home, signal},
};

const PREFERRED: [Direction; 4] = [Direction::Down, Direction::Left, Direction::Right, Direction::Up];

/// A bot that sets `move` to its first legal one of [`PREFERRED`], and then runs `answer`.
pub fn script(answer: &str) -> String {
    let choose = "case $line in *down*) move=down;; *left*) move=left;; *right*) move=right;; *) move=up;; esac";
    format!("while read -r line; do {choose}; {answer}; done")
}

pub fn preferred(board: Board) -> Option<Direction> {
    PREFERRED.into_iter().find(|&direction| board.push(direction).is_some())
}

fn start(bot: &str, options: &[&str]) -> Child {
    let arguments = [&["ai", "bench", "--threads", "2", "--exec", bot], options].concat();
    command(&arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Fails if any process of the bot outlives the program, since all of them hold its standard error open.
fn finish(program: Child) -> Output {
    let (done, output) = mpsc::channel();
    thread::spawn(move || done.send(program.wait_with_output().unwrap()));
    output.recv_timeout(Duration::from_secs(60)).expect("every process ends")
}

fn report(bot: &str, games: &str) -> Value {
    let output = finish(start(bot, &["--games", games, "--json", "--timeout", "50"]));
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_fails(bot: &str, timeout: &str, words: &[&str]) {
    let error = complaint(&finish(start(bot, &["--timeout", timeout])));
    assert!(words.iter().all(|words| error.contains(words)), "{bot}: {error}");
}

#[test]
fn a_bot_is_sent_each_position_and_gets_the_scores_of_its_moves() {
    let home = Home::new();
    let bot = format!("tee sent.jsonl | {}", script("echo $move"));
    let report = home.json("", &["ai", "bench", "--exec", &bot, "--games", "3", "--seed", "9", "--threads", "1"]);

    let (mut expected, mut scores) = (Vec::new(), Vec::new());
    for index in 0..3 {
        let mut seed = [0; 32];
        (seed[0], seed[8]) = (9, index);
        let mut game = Game::new(Seed::new(seed));
        while let Some(direction) = preferred(game.board()) {
            let legal = Vec::from_iter(game.board().legal_moves());
            expected
                .push(json!({"board": game.board(), "score": game.score(), "turn": game.turn(), "legal_moves": legal}));
            game.play(direction);
        }
        scores.push(game.score());
    }
    let sent = fs::read_to_string(home.0.path().join("sent.jsonl")).unwrap();
    let after_the_trial = sent.lines().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(Vec::from_iter(after_the_trial), expected);
    assert_eq!(report["mean_score"].as_f64().unwrap().round(), (f64::from(scores.iter().sum::<u32>()) / 3.0).round());
    assert_eq!((&report["best_score"], &report["moves"]), (&json!(scores.iter().max()), &json!(expected.len())));
    assert_eq!([&report["exec"], &report["engine"], &report["move_nodes"]], [&json!(bot), &Value::Null, &Value::Null]);
}

#[test]
fn answers_as_people_print_them_give_the_same_games() {
    let clean = report(&script("echo $move"), "2");
    for answer in [
        r#"printf '  %s \r\n' $move"#,
        r#"printf '\357\273\277%s\n\n\r\n' $move"#,
        r#"printf '%.1s\n' $move"#,
        r#"printf '{"direction": "%s"}\n' $move"#,
        r#"printf "['%s']" $move; echo; echo thinking >&2"#,
    ] {
        let report = report(&script(answer), "2");
        assert_eq!((&report["mean_score"], &report["moves"]), (&clean["mean_score"], &clean["moves"]), "{answer}");
    }
}

#[test]
fn a_wrong_answer_is_quoted_with_the_board() {
    let sent = r#"It was last sent {"board":[["#;
    assert_fails(&script("echo left"), "50", &["answered `left`, which shifts nothing", sent]);
    assert_fails(&script("echo 2"), "50", &["printed `2`, which is not a direction", "standard error", sent]);
    assert_fails(&script(r"printf 'a\033[2J\377\n'"), "50", &["printed `a\u{fffd}[2J\u{fffd}`"]);
    assert_fails(&script(r"printf '%s\n%s\n' $move thinking"), "50", &["printed `thinking`", "standard error"]);
    assert_fails("cat", "50", &["…`, which is not a direction"]);
    assert_fails("while :; do printf xxxxxxxx; done", "50", &["a line of over 4096 bytes"]);
}

#[test]
fn a_bot_that_ends_is_reported_with_its_status() {
    let later = |end: &str| script(&format!(r#"case $line in *'"turn":30,'*) {end};; esac; echo $move"#));
    assert_fails(&later("exit 3"), "50", &["crashed (exit status: 3)", r#""turn":30,"#]);
    assert_fails(&later("kill -s KILL $$"), "50", &["crashed (signal: 9"]);
    assert_fails(&later("exit 0"), "50", &["ended without answering"]);
    assert_fails("sleep 600 & exit 4", "50", &["crashed (exit status: 4)"]);
    assert_fails("exec >&-; sleep 600", "50", &["closed its standard output"]);
    assert_fails("exec 2>/dev/null; no-such-bot", "50", &["cannot run the bot's command"]);
}

#[test]
fn what_a_bot_says_as_it_fails_to_start_is_shown_once() {
    let output = finish(start("echo 'line 3: oops' >&2; exit 1", &[]));
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.starts_with("line 3: oops\nerror: the bot crashed") && said.lines().count() == 2, "{said}");
}

#[test]
fn silence_ends_the_bot() {
    assert_fails("sleep 600", "0.1", &["no answer within 100ms. If it needs longer, raise --timeout"]);
    // A terminal sends this to the whole group of a program that tries to read from it.
    assert_fails("sleep 1; kill -s TTIN 0; sleep 600", "2", &["no answer within 2s"]);
    assert_fails("while :; do echo; sleep 1; done", "0.1", &["no answer within 100ms"]);
}

#[test]
fn output_that_is_not_flushed_is_named_as_the_cause() {
    let keeps_its_answer = "read line; read line; echo left";
    assert_fails(keeps_its_answer, "2", &["printed `left` once its input was closed", "flush=True"]);
}

#[test]
fn an_answer_with_no_line_break_is_named_as_the_cause() {
    assert_fails(&script("printf left"), "2", &["printed `left` with no line break"]);
}

#[test]
fn a_bot_has_time_to_end_and_leaves_no_process_behind() {
    let bot = format!("sleep 600 & {}; sleep 1; seq 100000; echo saved >&2", script("echo $move"));
    let output = finish(start(&bot, &["--games", "1", "--timeout", "50"]));
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b"saved\n"[..]));
    let output = finish(start(&format!("{}; sleep 600", script("echo $move")), &["--games", "1", "--timeout", "3"]));
    assert!(output.status.success() && output.stderr.starts_with(b"warning: the bot was killed"), "{output:?}");
}

#[test]
fn no_process_outlives_a_run_that_is_killed() {
    for name in ["TERM", "KILL"] {
        let mut program = start("trap '' INT TERM; sleep 600 & echo started >&2; sleep 600", &["--timeout", "600"]);
        let mut line = String::new();
        BufReader::new(program.stderr.as_mut().unwrap().by_ref()).read_line(&mut line).unwrap();
        assert_eq!(line, "started\n");
        signal(program.id(), name);
        assert_eq!(finish(program).status.code(), None);
    }
}

#[test]
fn options_that_make_no_sense_with_a_program_are_refused() {
    for options in ["--depth 2", "--engine heuristic", "--handheld", "--forecasts", "--weights w", "--timeout 0"] {
        let output = finish(start("cat", &Vec::from_iter(options.split(' '))));
        let option = options.split(' ').next().unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(option),
            "{output:?}"
        );
    }
}
