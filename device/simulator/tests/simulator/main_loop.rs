//! No turn of the main loop keeps input, the screen or the network waiting for long.

use std::time::Duration;

use twenty48_ai::{Entry, Heuristic, Settings, network::Network};
use twenty48_core::{Board, Direction, Game, Seed};
use twenty48_handheld::hardware::Key;
use twenty48_simulator::{Options, Simulator};

use crate::hands::{Device, Hands, SECOND, fresh};

const LONGEST_TURN: Duration = Duration::from_millis(100);

type Engine = fn(Board, &mut [Entry], &mut dyn FnMut(u32) -> bool) -> Option<Direction>;

/// Lets an engine play until it meets a position that it searches for longer than a turn may last.
fn hard_position(engine: Engine, node_time: Duration) -> Game {
    let (mut game, mut table) = (Game::new(Seed::new([1; 32])), [Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES]);
    loop {
        let mut is_hard = false;
        let best = engine(game.board(), &mut table, &mut |nodes| {
            is_hard = node_time * nodes > LONGEST_TURN;
            is_hard
        });
        if is_hard {
            return game;
        }
        game.play(best.expect("the game has a hard position before its end"));
    }
}

#[test]
fn the_loop_goes_on_while_the_panel_is_set_up() {
    let mut handheld = fresh();
    assert!(handheld.now() > 2 * LONGEST_TURN);
    assert!(handheld.take_longest_turn() < LONGEST_TURN);

    handheld.press_each(&["Menu", "Panel", "Next panel"]);
    assert!(handheld.shows("ST7789"));
    assert!(handheld.take_longest_turn() < LONGEST_TURN);
}

#[test]
fn the_loop_goes_on_during_a_long_search_by_either_engine() {
    let network = hard_position(Network::handheld_move, Settings::HANDHELD_NETWORK_NODE_TIME);
    let heuristic = hard_position(Heuristic::handheld_move, Settings::HANDHELD_NODE_TIME);
    for (game, to_engine) in [(network, &[][..]), (heuristic, &["Menu", "Engine", "Back"])] {
        let mut handheld = Simulator::new(Options { staged: Some(game), ..Options::default() });
        if game.won() {
            handheld.press_each(&["Keep going"]);
        }
        handheld.press_each(to_engine);
        handheld.press_each(&["Hint"]);
        handheld.key(Key::Select).unwrap();
        handheld.wait(SECOND).unwrap();
        handheld.take_longest_turn();

        let start = handheld.now();
        handheld.key(Key::Select).unwrap();
        let (search_time, longest_turn) = (handheld.now() - start, handheld.take_longest_turn());
        assert!(handheld.state().hint.is_some());
        assert!(search_time > LONGEST_TURN && longest_turn < LONGEST_TURN, "{search_time:?}, {longest_turn:?}");
    }
}
