//! The part of `twenty48 ai bench`'s report that says how the forecasts turned out.

use indicatif::HumanCount;
use serde_json::{Value, json};
use twenty48_learn::{Calibration, Case};

/// The key that was forecast, and the boards that it was forecast on.
fn names(case: Case) -> (&'static str, String) {
    let range = |fifth: u8| format!("{}% to {}%", 20 * fifth, 20 * fifth + 20);
    match case {
        Case::OwnChance(fifth) => ("chance", format!("own boards, {}", range(fifth))),
        Case::OwnChanceAgain(fifth) => ("chance", format!("own boards again, {}", range(fifth))),
        Case::WeakChance(fifth) => ("chance", format!("weak boards, {}", range(fifth))),
        Case::Start => ("points", "at the start".to_owned()),
        Case::Milestone(tile) => ("points", format!("at {tile}")),
        Case::OwnCrowded => ("points", "own full boards".to_owned()),
        Case::WeakCrowded => ("points", "weak full boards".to_owned()),
    }
}

pub fn as_json(row: &Calibration) -> Value {
    let (key, boards) = names(row.case);
    json!({
        "key": key,
        "boards": boards,
        "playouts": row.playouts,
        "forecast": row.forecast,
        "real": row.real,
        "standard_error": row.standard_error,
    })
}

/// A table after an empty line, or nothing if there are no rows.
pub fn as_text(rows: &[Calibration]) -> String {
    let line = |what: &str, [playouts, forecast, real, error]: [&str; 4]| {
        format!("\n{what:<38}{playouts:>9}{forecast:>10}{real:>10}{error:>16}")
    };
    let body = rows.iter().map(|row| {
        let (key, boards) = names(row.case);
        let show = |value: f64| match key {
            "chance" => format!("{:.1}%", 100.0 * value),
            _ => HumanCount(value.round() as u64).to_string(),
        };
        let error = row.standard_error.map_or(String::new(), show);
        line(&format!("{key}, {boards}"), [&row.playouts.to_string(), &show(row.forecast), &show(row.real), &error])
    });
    let head = format!("\n{}", line("", ["playouts", "forecast", "real", "standard error"]));
    rows.first().map(|_| head).into_iter().chain(body).collect()
}
