//! The engines as the Xtensa compiler built them, against the same code on this computer. This checks that compiler.

use twenty48_ai::{Entry, Heuristic, Settings, network::Network};
use twenty48_core::{Board, Direction};
use twenty48_handheld::save;
use twenty48_simulator::flash::Flash;

use crate::{games::mount, hands::*, support::*};

const MOVES: u32 = 300;

type Engine = fn(Board, &mut [Entry], &mut dyn FnMut(u32) -> bool) -> Option<Direction>;

/// `setting` is the engine's number in the saves.
fn auto_play(name: &str, setting: u8, engine: Engine) {
    let flash = Flash::blank();
    let saves = mount(&flash);
    saves.set_settings(save::Settings { engine: setting, ..saves.settings() });
    saves.flush();

    let (mut game, mut table) = (saves.game(), vec![Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES]);
    for _ in 0..MOVES {
        game.play(engine(game.board(), &mut table, &mut |_| false).unwrap());
    }

    let mut device = boot(flash);
    device.press_each(&["Auto", "Yes"]);
    // From the tiles coming to rest to the first pixel of the next move.
    let (mut times, mut rested_at, mut moves) = (Vec::new(), None, device.state().turn);
    let limit = device.now() + MOVES * SECOND;
    while moves < MOVES {
        let turn = device.next_turn().unwrap();
        assert!(turn.at < limit, "auto-play has stopped at move {moves}");
        if turn.moves > moves {
            let painted_at = device.chips.panel.take_traffic().first_change;
            times.extend(rested_at.take().map(|rested_at| painted_at.unwrap_or(turn.at) - rested_at));
            moves = turn.moves;
        } else if turn.is_settled && rested_at.is_none() {
            device.chips.panel.take_traffic();
            rested_at = Some(turn.at);
        }
    }
    device.settle().unwrap();
    let state = device.state().clone();
    assert_eq!((state.turn, state.score, state.board), (MOVES, game.score(), game.board()));
    assert_eq!(mount(&device.options.flash).game(), game);

    let [median, worst] = median_and_worst(times);
    println!(
        "{name}: {MOVES} moves score {}; a move takes {median:.0?} (median) and {worst:.0?} at worst",
        game.score()
    );
    assert!(worst < 500 * MS);
    check_budgets(&mut device, name);
}

#[test]
#[ignore = "needs the firmware"]
fn three_hundred_moves_of_the_network_equal_the_host_s() {
    auto_play("network", 0, Network::handheld_move);
}

#[test]
#[ignore = "needs the firmware"]
fn three_hundred_moves_of_the_heuristic_equal_the_host_s() {
    auto_play("heuristic", 1, Heuristic::handheld_move);
}
