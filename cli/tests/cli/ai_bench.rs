use std::process::{Command, Output};

use serde_json::Value;

fn bench(options: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_twenty48")).args(["ai", "bench"]).args(options.split(' ')).output().unwrap()
}

#[test]
fn the_text_and_the_json_report_the_same_games() {
    let options = "--engine Heuristic --handheld --depth 1 --games 5 --seed 7";
    let (text, json) = (bench(options), bench(&format!("{options} --json")));
    assert!(text.status.success() && text.stderr.is_empty(), "{text:?}");
    let text = String::from_utf8(text.stdout).unwrap().replace(',', "");
    let json: Value = serde_json::from_slice(&json.stdout).unwrap();
    assert_eq!((&json["settings"], &json["games"], &json["depth"]), (&"handheld".into(), &5.into(), &1.into()));
    let [mean, error] = ["mean_score", "standard_error"].map(|key| json[key].as_f64().unwrap().round());
    assert!(text.contains(&format!("{mean} ± {error}")), "{text}");
    assert!(text.contains(&format!("Reached {}", json["reached"][0]["tile"])), "{text}");
}

#[test]
fn a_bad_option_is_named() {
    for option in ["--engine oracle", "--depth 0", "--depth 6", "--games 0", "--threads 0", "--seed x", "--until 2000"]
    {
        let output = bench(option);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && output.stdout.is_empty(), "{option}");
        assert!(message.starts_with("error: ") && option.split(' ').all(|word| message.contains(word)), "{message}");
    }
}
