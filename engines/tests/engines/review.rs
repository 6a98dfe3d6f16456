use twenty48_core::{Direction, Game, IllegalMove, Seed};
use twenty48_engines::{Engines, RatedMove, Review};

const SEED: Seed = Seed::new([3; 32]);

/// Up to `limit` moves, each picked from the moves as a review of that length rates them.
fn play(limit: usize, depth: u8, pick: impl Fn(&[RatedMove], usize) -> usize) -> Vec<Direction> {
    let (engines, mut game, mut moves) = (Engines::built_in(), Game::new(SEED), Vec::new());
    while moves.len() < limit && !game.is_over() {
        let rated = engines.analyse(game.board(), engines.strongest(), Some(depth), &mut || false).moves;
        let direction = rated[pick(&rated, moves.len())].direction;
        game.play(direction);
        moves.push(direction);
    }
    moves
}

fn review(moves: &[Direction]) -> Review {
    Engines::built_in().review(SEED, moves, &mut || false).unwrap()
}

#[test]
fn the_best_moves_score_100_and_the_worst_0() {
    let best = review(&play(100, 3, |_, _| 0));
    assert_eq!((best.accuracy, best.mistakes), (100.0, Vec::new()));
    assert_eq!(review(&play(100, 3, |rated, _| rated.len() - 1)).accuracy, 0.0);
}

#[test]
fn one_bad_move_is_the_only_mistake() {
    let moves = play(80, 3, |rated, turn| if turn == 60 { rated.len() - 1 } else { 0 });
    let (engines, review) = (Engines::built_in(), review(&moves));
    let before = Game::replay(SEED, moves[..60].iter().copied()).unwrap();
    let rated = engines.analyse(before.board(), review.engine, Some(3), &mut || false).moves;
    let [mistake] = review.mistakes[..] else { panic!("{:?}", review.mistakes) };
    assert_eq!((mistake.turn, mistake.played, mistake.best), (60, moves[60], rated[0].direction));
    assert_eq!(mistake.loss, rated[0].value - rated[rated.len() - 1].value);
    assert!((98.0..100.0).contains(&review.accuracy), "{}", review.accuracy);
    let point = review.curve[60];
    assert_eq!((point.turn, point.score, point.value), (60, before.score(), rated[0].value));
}

#[test]
fn the_curve_spans_the_game_in_at_most_200_points() {
    let moves = play(450, 2, |_, _| 0);
    for length in [0, 1, 2, 200, 201, 450] {
        let curve = Engines::built_in().review(SEED, &moves[..length], &mut || true).unwrap().curve;
        assert_eq!(curve.len(), length.min(200));
        assert!(curve.is_sorted_by(|a, b| a.turn < b.turn));
        assert_eq!(curve.last().map(|point| point.turn as usize), length.checked_sub(1));
    }
}

#[test]
fn a_stopped_review_judges_the_rest_at_depth_1_and_asks_no_more() {
    let (moves, mut polls) = (play(150, 1, |_, _| 0), 0);
    assert!(!review(&moves).mistakes.is_empty());
    let stopped = Engines::built_in().review(SEED, &moves, &mut || {
        polls += 1;
        true
    });
    assert_eq!((stopped.unwrap().mistakes, polls), (Vec::new(), 1));
}

#[test]
fn a_move_that_shifts_nothing_is_refused() {
    let moves = [Direction::Left; 100];
    let refusal: IllegalMove = Game::replay(SEED, moves).unwrap_err();
    assert_eq!(Engines::built_in().review(SEED, &moves, &mut || false), Err(refusal));
}
