use twenty48_core::{Board, Cell, Direction, Game, Seed, Spawn, Tile};
use twenty48_engines::{CurvePoint, Engine, Engines, IllegalStep, Moment, MomentKind, Review, Reviewer, target};

use crate::{
    players::{Played, Player},
    review_reasons::{check_choice, check_new_tile},
    review_summary::check_summary,
};

fn review(game: &Played) -> Review {
    Engines::built_in().review(game.board(0), &game.steps, &mut || ()).unwrap()
}

/// What a mistake's reason ends with if this tile then cost more.
fn worse_tile(Spawn { cell, tile }: Spawn) -> String {
    format!(" The new {tile} in row {}, column {} then did more harm than the move.", cell.row() + 1, cell.col() + 1)
}

/// Checks all that a review promises of any game.
#[track_caller]
fn check(engines: &Engines, game: &Played, review: &Review) {
    let hint = |turn: u32| engines.analyse(game.board(turn as usize), review.engine, None, &mut || false);
    assert!((0.0..=100.0).contains(&review.accuracy));
    assert!(review.mistakes.is_sorted_by(|a, b| a.turn < b.turn));
    for mistake in review.mistakes.iter().step_by(10) {
        assert_eq!(
            (mistake.played, Some(mistake.best)),
            (game.steps[mistake.turn as usize].0, hint(mistake.turn).best())
        );
        assert!(mistake.played != mistake.best && mistake.loss > 0.0);
    }

    let turns: Vec<_> = review.curve.iter().map(|point| point.turn as usize).collect();
    assert!(turns.is_sorted_by(|a, b| a < b) && turns.len() <= 540);
    assert!(turns[0] == 0 && turns.ends_with(&Vec::from_iter(game.steps.len().saturating_sub(60)..=game.steps.len())));
    for point in &review.curve {
        let state = game.states[point.turn as usize];
        assert_eq!((point.score, point.target), (state.score(), target(state.board())));
    }

    assert!(review.moments.len() <= 12 && review.moments.is_sorted_by(|a, b| a.turn < b.turn));
    for moment in &review.moments {
        let (board, (played, spawn)) = (game.board(moment.turn as usize), game.steps[moment.turn as usize]);
        assert_eq!(
            (moment.played, Some(moment.best), moment.target),
            (played, hint(moment.turn).best(), target(board))
        );
        assert!(moment.chance_after <= moment.chance_before);
        if moment.kind != MomentKind::BadLuck {
            assert!(review.mistakes.iter().any(|mistake| mistake.turn == moment.turn));
            let tile = worse_tile(spawn);
            check_choice(board, played, moment.best, moment.reason.strip_suffix(&tile).unwrap_or(&moment.reason));
        } else if !moment.reason.contains("by the engine's rating") {
            check_new_tile(board, played, spawn, moment.reason.split(" The chance of a better").next().unwrap());
        }
    }
    check_summary(game, review);
}

/// The turning point as the API defines it, from the curve alone.
fn turning_point(review: &Review) -> Option<u32> {
    let lasting_drop = |moment: &Moment| {
        let from = review.curve.iter().skip_while(|point| point.turn < moment.turn);
        let scores: Vec<_> = from.map(|point| point.expected_score.unwrap()).collect();
        let drop = scores[0] - scores[1];
        scores[1..].iter().all(|&later| later < scores[1] + drop / 2.0).then_some((drop, moment.turn))
    };
    review.moments.iter().filter_map(lasting_drop).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, turn)| turn)
}

#[test]
fn a_lost_game_has_a_moment_in_its_collapse_and_a_turning_point() {
    for (player, number) in Player::WEAK.into_iter().flat_map(|player| (0..3).map(move |number| (player, number))) {
        let game = player.play(&Engines::built_in(), number, usize::MAX);
        let review = review(&game);
        check(&Engines::built_in(), &game, &review);
        assert!(review.moments.last().unwrap().turn as usize + 40 >= game.steps.len(), "{player:?} {number}");
        assert!(review.turning_point.is_some() && review.turning_point == turning_point(&review));
        let &CurvePoint { value, chance, expected_score, .. } = review.curve.last().unwrap();
        assert_eq!((value, chance, expected_score), (0.0, Some(0.0), Some(game.last().score() as f32)));
    }
}

#[test]
fn default_hints_make_no_mistake() {
    let game = Player::Hints.play(&Engines::built_in(), 1, 1000);
    let review = review(&game);
    check(&Engines::built_in(), &game, &review);
    assert_eq!((review.accuracy, review.mistakes, review.turning_point), (100.0, Vec::new(), None));
}

#[test]
fn accuracy_ranks_players_by_their_skill() {
    let accuracy = |player: Player| {
        (0..12).map(|number| review(&player.play(&Engines::built_in(), number, 150)).accuracy).sum::<f64>() / 12.0
    };
    let [random, corner, careless] = [Player::Random, Player::Corner, Player::Careless].map(accuracy);
    assert!((35.0..65.0).contains(&random) && random < corner && corner < careless, "{random} {corner} {careless}");
}

#[test]
fn a_long_game_with_many_mistakes_gets_a_sound_review() {
    let engines = Engines::built_in();
    let game = Player::Careless.play_with_undo(&engines, 0, 1200);
    check(&engines, &game, &review(&game));
}

#[test]
fn the_curve_of_a_long_game_keeps_every_sharp_drop() {
    let engines = Engines::built_in();
    let best = |board| engines.analyse(board, Engine::Network, None, &mut || false).moves.first().copied();
    let points = |board| best(board).map_or(0.0, |best| engines.forecast(board, &best).unwrap().points);
    // A weak player nearly loses, and hints then carry the game on, so that the drop lies far from its end.
    let nearly_lost = |number| {
        let game = Player::Corner.play(&engines, number, usize::MAX);
        let drops = |turn: &usize| (0.05..0.8).contains(&(points(game.board(turn + 1)) / points(game.board(*turn))));
        (game.steps.len() - 5..game.steps.len()).find(drops).map(|turn| (game, turn))
    };
    let (lost, turn) = (0..200).find_map(nearly_lost).unwrap();
    let rescued = |seed| {
        let mut game = Played { states: lost.states[..turn + 2].to_vec(), steps: lost.steps[..=turn].to_vec() };
        let then = game.last();
        let mut state = Game::resume(Seed::new([seed; 32]), then.board(), then.score(), then.turn());
        while game.steps.len() < 1200 {
            let direction = best(state.board())?.direction;
            game.steps.push((direction, state.play(direction).unwrap().spawn));
            game.states.push(state);
        }
        Some(game)
    };
    let (game, turn) = ((0..=u8::MAX).find_map(rescued).unwrap(), turn as u32);
    let review = review(&game);
    check(&engines, &game, &review);
    assert!(review.curve.windows(2).any(|pair| [pair[0].turn, pair[1].turn] == [turn, turn + 1]), "{turn}");
}

/// Reviews one move, after which this tile fills the only free cell.
fn last_move(rows: [[u32; 4]; 4], direction: Direction, tile: Tile) -> Review {
    let board = Board::from_values(rows).unwrap();
    let cell = board.push(direction).unwrap().board.empty_cells().next().unwrap();
    Engines::built_in().review(board, &[(direction, Spawn { cell, tile })], &mut || ()).unwrap()
}

#[test]
fn a_needless_risk_is_blamed_on_the_choice_and_a_forced_one_on_luck() {
    // Moving right leaves one cell, where a 4 ends the game. Moving up leaves two 16s side by side, which is safe.
    let needless =
        last_move([[16, 32, 4, 0], [2, 8, 16, 8], [16, 64, 32, 16], [512, 256, 128, 64]], Direction::Right, Tile::FOUR);
    let [moment] = &needless.moments[..] else { panic!("{needless:?}") };
    assert!(matches!(moment.kind, MomentKind::Mistake | MomentKind::Blunder) && moment.best == Direction::Up);
    assert!(moment.reason.contains("stuck within 2 new tiles was 91%"), "{moment:?}");

    // Here both moves run that risk.
    let rows = [[0, 16, 64, 8], [32, 8, 16, 2], [128, 4, 32, 4], [8, 2, 4, 32]];
    let engines = Engines::built_in();
    let hint = engines.analyse(Board::from_values(rows).unwrap(), engines.strongest(), None, &mut || false).best();
    let forced = last_move(rows, hint.unwrap(), Tile::FOUR);
    let [moment] = &forced.moments[..] else { panic!("{forced:?}") };
    assert_eq!((moment.kind, forced.turning_point, forced.accuracy), (MomentKind::BadLuck, Some(0), 100.0));
    assert!(moment.reason.ends_with("left no move. The chance of a 2, which would have kept the game going, was 90%."));
}

#[test]
fn a_mistake_does_not_hide_a_worse_tile_after_it() {
    let engines = Engines::built_in();
    let mut named = 0;
    for game in (0..100).map(|number| Player::Corner.play(&engines, number, usize::MAX)) {
        for turn in game.steps.len() - 15..game.steps.len() {
            let (board, played) = (game.board(turn), game.steps[turn].0);
            let spawn =
                Spawn { cell: board.push(played).unwrap().board.empty_cells().next().unwrap(), tile: Tile::FOUR };
            let Review { moments, curve, .. } = engines.review(board, &[(played, spawn)], &mut || ()).unwrap();
            let Some(moment) = moments.first().filter(|moment| moment.kind == MomentKind::Mistake) else { continue };
            let (fall, says_so) =
                (moment.chance_after.unwrap() - curve[1].chance.unwrap(), moment.reason.ends_with(&worse_tile(spawn)));
            assert!(if says_so { fall > 0.0 } else { fall <= 0.2 }, "{moment:?} {curve:?}");
            named += usize::from(says_so);
        }
        if named > 0 {
            return;
        }
    }
    panic!("no mistake was followed by a worse tile");
}

#[test]
fn pieces_and_pauses_do_not_change_a_review() {
    let engines = Engines::built_in();
    let [game, other] = [0, 1].map(|number| Player::Corner.play(&engines, number, usize::MAX));
    let mut reviewer = Reviewer::new(engines.clone(), game.board(0), &game.steps).unwrap();
    let (mut pieces, mut pauses) = (0, 0_u64);
    let in_pieces = loop {
        pieces += 1;
        engines.analyse(other.board(pieces % other.steps.len()), engines.strongest(), Some(3), &mut || false);
        let piece = || reviewer.advance(&mut || pauses += 1);
        if let Some(review) = std::thread::scope(|scope| scope.spawn(piece).join().unwrap()) {
            break review;
        }
    };
    assert_eq!(in_pieces, review(&game));
    assert!(pieces > 3 && pauses > reviewer.nodes() / 1000, "{pieces} pieces and {pauses} pauses");
}

/// The review, the nodes that it took, and the doubts that it left.
fn review_within(game: &Played, budget: u64) -> (Review, u64, usize) {
    let mut reviewer = Reviewer::new(Engines::built_in(), game.board(0), &game.steps).unwrap().with_budget(budget);
    let review = std::iter::repeat_with(|| reviewer.advance(&mut || ())).flatten().next().unwrap();
    (review, reviewer.nodes(), reviewer.unconfirmed())
}

#[test]
fn a_budget_that_runs_out_leaves_doubts_and_invents_no_mistake() {
    let game = Player::Corner.play(&Engines::built_in(), 0, usize::MAX);
    let [(_, least, _), (whole, most, none)] = [0, u64::from(u32::MAX)].map(|budget| review_within(&game, budget));
    let (short, nodes, doubts) = review_within(&game, least + (most - least) / 10);
    assert!(least < nodes && nodes < most && doubts > 0 && none == 0, "{least} {nodes} {most} {doubts} {none}");
    check(&Engines::built_in(), &game, &short);
    assert!(short.mistakes.len() < whole.mistakes.len());
    assert!(short.mistakes.iter().all(|mistake| whole.mistakes.contains(mistake)));
}

#[test]
fn the_collapse_is_named_even_with_no_budget() {
    for player in Player::WEAK {
        let game = player.play(&Engines::built_in(), 0, usize::MAX);
        let (review, ..) = review_within(&game, 0);
        check(&Engines::built_in(), &game, &review);
        assert!(
            review.moments.last().is_some_and(|moment| moment.turn as usize + 40 >= game.steps.len()),
            "{player:?}"
        );
        assert!(review.turning_point.is_some() && review.turning_point == turning_point(&review), "{player:?}");
    }
}

#[test]
fn weights_with_no_fit_give_moments_and_no_forecasts() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../ai/src/network/handheld.weights");
    let engines = Engines::with_weights(path.as_ref()).unwrap();
    for limit in [80, usize::MAX] {
        let game = Player::Corner.play(&engines, 0, limit);
        let review = engines.review(game.board(0), &game.steps, &mut || ()).unwrap();
        check(&engines, &game, &review);
        assert!(review.curve.iter().all(|point| (point.chance, point.expected_score) == (None, None)));
        assert!(!review.moments.is_empty() && review.moments.iter().all(|moment| moment.chance_before.is_none()));
        assert_eq!(review.turning_point.is_some(), game.last().is_over());
        assert!(!review.summary.contains("engine's chance"), "{}", review.summary);
    }
}

#[test]
fn a_game_with_no_move_has_one_point_and_nothing_to_say() {
    let review = review(&Player::Random.play(&Engines::built_in(), 0, 0));
    assert_eq!((review.accuracy, review.curve.len(), review.moments.len()), (100.0, 1, 0));
    assert_eq!(review.summary, "No move has been made.");
}

#[test]
fn a_step_that_cannot_be_played_is_refused() {
    let start = Board::from_values([[2, 0, 0, 0], [0; 4], [0; 4], [0; 4]]).unwrap();
    let step = |direction, col| (direction, Spawn { cell: Cell::new(0, col).unwrap(), tile: Tile::FOUR });
    for second in [step(Direction::Up, 1), step(Direction::Right, 3)] {
        let steps = [step(Direction::Right, 0), second];
        assert_eq!(Engines::built_in().review(start, &steps, &mut || ()), Err(IllegalStep { turn: 1 }));
    }
}
