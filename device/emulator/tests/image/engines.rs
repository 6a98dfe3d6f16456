//! The engines as the Xtensa compiler built them, against the same code on this computer. This checks that compiler.

use std::time::Duration;

use twenty48_ai::{Entry, Evaluator, Heuristic, Settings, network::Network, search};
use twenty48_handheld::save;
use twenty48_simulator::flash::Flash;

use crate::{games::mount, hands::*, support::*};

const MOVES: u32 = 300;

/// `setting` is the engine's number in the saves, and `node_time` is what the simulator charges for one of its nodes.
fn auto_play(name: &str, setting: u8, engine: &impl Evaluator, limits: Settings, node_time: Duration) {
    let flash = Flash::blank();
    let saves = mount(&flash);
    saves.set_settings(save::Settings { engine: setting, ..saves.settings() });
    saves.flush();

    let (mut game, mut table) = (saves.game(), vec![Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES]);
    let mut nodes = Vec::new();
    for _ in 0..MOVES {
        let outcome = search(game.board(), engine, limits, &mut table, &mut |_| false);
        nodes.push(outcome.nodes);
        game.play(outcome.best().unwrap());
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
            let time = rested_at.take().map(|rested_at| painted_at.unwrap_or(turn.at) - rested_at);
            times.extend(time.map(|time| (nodes[moves as usize], time)));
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

    let measured = time_a_node(&times);
    println!("{name}: a node takes {measured:.1?}, and the simulator charges {node_time:?}");
    let ratio = node_time.div_duration_f64(measured);
    assert!((0.5..2.0).contains(&ratio), "the time of a node in ai/src/settings.rs is out of date");

    let [median, worst] = median_and_worst(times.into_iter().map(|(_, time)| time).collect());
    println!(
        "{name}: {MOVES} moves score {}; a move takes {median:.0?} (median) and {worst:.0?} at worst",
        game.score()
    );
    assert!(worst < 500 * MS);
    check_budgets(&mut device, name);
}

/// The least-squares slope of the moves' times over their nodes, which leaves out what every move costs alike.
fn time_a_node(moves: &[(u32, Duration)]) -> Duration {
    let mean = moves.iter().map(|&(nodes, _)| f64::from(nodes)).sum::<f64>() / moves.len() as f64;
    let centred = || moves.iter().map(|&(nodes, time)| (f64::from(nodes) - mean, time.as_secs_f64()));
    Duration::from_secs_f64(centred().map(|(x, y)| x * y).sum::<f64>() / centred().map(|(x, _)| x * x).sum::<f64>())
}

#[test]
#[ignore = "needs the firmware"]
fn three_hundred_moves_of_the_network_equal_the_host_s() {
    auto_play("network", 0, &Network::built_in(), Settings::HANDHELD_NETWORK, Settings::HANDHELD_NETWORK_NODE_TIME);
}

#[test]
#[ignore = "needs the firmware"]
fn three_hundred_moves_of_the_heuristic_equal_the_host_s() {
    auto_play("heuristic", 1, &Heuristic, Settings::HANDHELD, Settings::HANDHELD_NODE_TIME);
}
