//! The image opens a flash that the first release wrote.

use twenty48_emulator::Options;
use twenty48_handheld::save::Contents;
use twenty48_simulator::{Simulator, flash::Flash, panel::PanelModel, touch::TouchModel};

use crate::{hands::*, pictures::Twins, support::*};

const IMAGE: &[u8] = include_bytes!("../../../simulator/tests/format-1.flash");

/// That device has the other panel and a calibrated touch screen, and a game that is long enough to span two sectors.
#[test]
#[ignore = "needs the firmware"]
fn flash_written_by_the_first_release_opens_and_its_game_goes_on() {
    let (panel, touch) = (PanelModel::ST7789, TouchModel { swaps_axes: true, ..TouchModel::default() });
    let mut emulator = switch_on(Options { flash: Flash::holding(IMAGE), panel, touch, ..Options::default() }, None);
    emulator.settle().unwrap();
    println!("first release: a game of 9,000 moves is on the screen after {:.0?}", emulator.now());
    let state = emulator.state().clone();
    assert_eq!((state.score, state.turn, state.best, state.unsynced, state.assisted), (241_116, 9000, 976, 2, true));
    assert_eq!(state.player_id.as_deref(), Some("01a2ac7f-3715-707b-bcf1-913ae61a6132"));

    let options = twenty48_simulator::Options { flash: Flash::holding(IMAGE), panel, touch, ..Default::default() };
    options.air.set_in_reach(false);
    let mut twins = Twins { emulator, simulator: Simulator::new(options) };
    twins.compare("game", "first-release");
    assert_eq!(twins.emulator.chips.panel.set_up(), twins.simulator.chips.panel.set_up());
    twins.press(&["Menu"]);
    for setting in ["Name Ada", "Wi-Fi Home", "Engine Heuristic", "Sound Off", "Brightness 60%", "Panel ST7789"] {
        assert!(twins.emulator.shows(setting), "{setting}");
    }
    twins.press(&["Leaderboard"]);
    assert!(twins.emulator.shows("Наташа 3776") && twins.emulator.shows("Ada 976"));
    twins.press(&["Back", "Back"]);

    let (mut device, mut expected) = (twins.emulator, Contents::read(IMAGE));
    let direction = device.legal_move();
    expected.game.play(direction);
    device.swipe_toward(direction);
    device.power_cut().unwrap();
    assert_eq!(device.state().board, expected.game.board());
    assert_eq!(Contents::read(&device.options.flash.image()), expected);
    check_budgets(&mut device, "first release");
}
