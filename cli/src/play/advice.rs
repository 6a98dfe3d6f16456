//! Puts a hint into words, by the same rule as the browser's `static/lib/advice.js`.

use twenty48_client::protocol::{Analysis, RatedMove};

/// A move that costs less than this is as good as the best. From it on, a review may call a move an inaccuracy.
const SLIGHT_COST: f64 = 0.003;
/// The engine recovers from most errors, so forecasts alone would pass them. As in a review, lost value counts a little.
const VALUE_WEIGHT: f64 = 0.04;
/// Chances are given only if the choice changes them by this much.
const TELLING_GAP: f64 = 0.05;

/// The direction to push, the moves that are as good, and the chances if the choice matters. `None` if no move is left.
pub fn sentences(analysis: &Analysis) -> Option<String> {
    let (best, others) = analysis.moves.split_first()?;
    let mut text = format!("Push {}.", best.direction.name());
    let equals: Vec<_> =
        others.iter().filter(|other| is_as_good(best, other)).map(|other| other.direction.name()).collect();
    match equals.len() {
        _ if others.is_empty() => text += " It is the only move.",
        0 => {}
        1 | 2 => text += &format!(" Pushing {} is about as good.", equals.join(" or ")),
        _ => text += " The other moves are about as good.",
    }
    let worst = others.last().unwrap_or(best);
    if let (Some(target), Some(high), Some(low)) = (analysis.target, best.chance, worst.chance)
        && high - low >= TELLING_GAP
    {
        let [high, low] = [high, low].map(percent);
        let [best, worst] = [best, worst].map(|rated| rated.direction.name());
        text += &format!(
            " The engine's chance of {target} is {high} after pushing {best}, and {low} after pushing {worst}."
        );
    }
    Some(text)
}

/// A word or two on the move at this `place` in the analysis, from 0 for the best.
pub fn verdict(analysis: &Analysis, place: usize) -> &'static str {
    let (best, rated) = (&analysis.moves[0], &analysis.moves[place]);
    match cost(best, rated) {
        _ if place == 0 => "best",
        _ if is_as_good(best, rated) => "as good",
        Some(..0.1) => "a bit worse",
        Some(..0.3) => "worse",
        Some(_) => "much worse",
        None => ["2nd choice", "3rd choice", "4th choice"][(place - 1).min(2)],
    }
}

fn is_as_good(best: &RatedMove, other: &RatedMove) -> bool {
    cost(best, other).map_or(other.value == best.value, |cost| cost < SLIGHT_COST)
}

/// From 0 to 1: the most of a move's losses in chance, in points and in value. It needs forecasts.
fn cost(best: &RatedMove, other: &RatedMove) -> Option<f64> {
    let (most, points) = (best.points?, other.points?);
    let share = if most > 0.0 { 1.0 - points / most } else { 0.0 };
    let value = ((best.value - other.value) / best.value.max(1.0)).min(1.0);
    Some(share.max(best.chance? - other.chance?).max(VALUE_WEIGHT * value))
}

/// Rounding never makes a chance look certain or impossible.
fn percent(chance: f64) -> String {
    if 0.0 < chance && chance < 0.01 {
        "under 1%".into()
    } else if 0.99 < chance && chance < 1.0 {
        "over 99%".into()
    } else {
        format!("{}%", (100.0 * chance).round())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Takes the `[value, chance, points]` of left, up, down and right, and gives the sentences and then the verdicts.
    fn advice(ratings: Value) -> String {
        let board = [[0; 4]; 4];
        let moves = ratings.as_array().unwrap().iter().zip(["left", "up", "down", "right"]).map(|(rating, direction)| {
            json!({"direction": direction, "board": board, "gained": 0, "value": rating[0], "chance": rating[1], "points": rating[2]})
        });
        let moves: Vec<_> = moves.collect();
        let analysis = json!({"engine": "network", "depth": 1, "best": "left", "target": 2048, "moves": moves});
        let analysis: Analysis = serde_json::from_value(analysis).unwrap();
        let verdicts: Vec<_> = (0..analysis.moves.len()).map(|place| verdict(&analysis, place)).collect();
        format!("{} ({})", sentences(&analysis).unwrap(), verdicts.join(", "))
    }

    #[test]
    fn close_moves_get_no_figure() {
        assert_eq!(advice(json!([[9, 0.5, 100]])), "Push left. It is the only move. (best)");
        assert_eq!(
            advice(json!([[99, 1, 1000], [98, 1, 999], [97, 0.999, 999], [96, 0.999, 998]])),
            "Push left. The other moves are about as good. (best, as good, as good, as good)"
        );
        assert_eq!(
            advice(json!([[99, 1, 1000], [98, 1, 999], [97, 0.999, 998], [96, 0.98, 800]])),
            "Push left. Pushing up or down is about as good. (best, as good, as good, worse)"
        );
        assert_eq!(advice(json!([[0, 0, 0], [0, 0, 0]])), "Push left. Pushing up is about as good. (best, as good)");
    }

    #[test]
    fn a_move_that_a_review_could_fault_is_never_as_good() {
        for other in [json!([90, 1, 1000]), json!([99, 0.995, 1000]), json!([99, 1, 995])] {
            assert_eq!(advice(json!([[100, 1, 1000], other])), "Push left. (best, a bit worse)");
        }
    }

    #[test]
    fn a_choice_that_matters_gets_the_chances_of_the_best_and_the_worst_move() {
        assert_eq!(
            advice(json!([[9, 0.93, 1000], [8, 0.88, 950], [7, 0.61, 600]])),
            "Push left. The engine's chance of 2048 is 93% after pushing left, and 61% after pushing down. (best, a bit worse, much worse)"
        );
        let chances = [0.0, 0.004, 0.125, 0.996, 1.0].map(percent);
        assert_eq!(chances, ["0%", "under 1%", "13%", "over 99%", "100%"]);
    }

    #[test]
    fn with_no_forecasts_the_moves_are_only_ranked() {
        assert_eq!(
            advice(json!([[9], [9], [8], [1]])),
            "Push left. Pushing up is about as good. (best, as good, 3rd choice, 4th choice)"
        );
    }
}
