//! What the engines do when the game is lost, or nearly so.

use twenty48_ai::{
    Evaluator, Heuristic, MAX_DEPTH, Outcome, RatedMove, Settings, network::Network, search, search_while,
};
use twenty48_core::{Board, Direction};

use crate::boards::{board, moves_left, scattered};

fn is_last(rated: &RatedMove) -> bool {
    moves_left(rated.board, 1) == 0.0
}

/// Nearly full boards that offer a choice.
fn crowded() -> impl Iterator<Item = Board> {
    scattered(11).filter(|board| board.empty_cells().count() <= 1 && board.legal_moves().count() > 1)
}

/// Boards on which one move is sure to be the game's last, and another is not.
fn on_the_brink() -> impl Iterator<Item = Board> {
    crowded().filter(|&board| {
        let outcome = search(board, &Heuristic, Settings::exact(1), &mut [], &mut |_| false);
        outcome.moves().iter().any(is_last) && !outcome.moves().iter().all(is_last)
    })
}

/// The outcomes of every kind of search that a computer or the handheld makes.
fn outcomes(board: Board, evaluator: &impl Evaluator) -> impl Iterator<Item = Outcome> {
    let fixed = (1..=MAX_DEPTH).flat_map(|depth| [Settings::exact(depth), Settings::DESKTOP.with_depth(depth)]);
    let all = fixed.chain([Settings::DESKTOP, Settings::HANDHELD, Settings::HANDHELD_NETWORK]);
    all.map(move |settings| search(board, evaluator, settings, &mut [], &mut |_| false))
}

#[test]
fn both_engines_play_on_where_pushing_up_would_end_the_game() {
    let board = board([[4, 128, 2, 1024], [4, 8, 512, 256], [512, 256, 16, 2048], [16, 32, 8, 32]]);
    for outcome in outcomes(board, &Heuristic).chain(outcomes(board, &Network::built_in())) {
        assert_eq!(outcome.best(), Some(Direction::Down), "{outcome:?}");
    }
}

#[test]
fn the_heuristic_never_ends_a_game_that_could_go_on() {
    for board in on_the_brink().take(300) {
        for outcome in outcomes(board, &Heuristic) {
            assert!(!is_last(&outcome.moves()[0]), "{board:?}: {outcome:?}");
        }
    }
}

#[test]
fn when_every_line_loses_the_heuristic_takes_the_longest() {
    let is_doomed = |&board: &Board| {
        let best = search(board, &Heuristic, Settings::exact(3), &mut [], &mut |_| false).moves()[0];
        best.value < 0.999 * Heuristic::LOST
    };
    let full = crowded().filter(|board| board.empty_cells().count() == 0);
    for board in full.filter(is_doomed).take(300) {
        let outcome = search(board, &Heuristic, Settings::exact(5), &mut [], &mut |_| false);
        let lengths: Vec<_> = outcome.moves().iter().map(|rated| moves_left(rated.board, 4)).collect();
        assert!(lengths.iter().all(|&length| length < lengths[0] + 0.02), "{board:?}: {lengths:?}");
    }
}

#[test]
fn the_network_ends_a_game_that_could_go_on_only_for_as_many_points_as_it_expects_otherwise() {
    let network = Network::built_in();
    for board in on_the_brink().take(100) {
        let deepened = search_while(board, &network, &mut [], &mut |_| false, |level| level.depth < 4);
        for outcome in outcomes(board, &network).chain([deepened]) {
            for last in outcome.moves().iter().filter(|rated| is_last(rated)) {
                assert_eq!(last.value, last.gained as f32, "{board:?}: {outcome:?}");
                let mut as_rich = outcome.moves().iter().filter(|rated| rated.gained >= last.gained && !is_last(rated));
                assert!(as_rich.all(|rated| rated.value > last.value), "{board:?}: {outcome:?}");
            }
        }
    }
}
