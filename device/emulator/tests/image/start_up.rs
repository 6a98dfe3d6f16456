//! What a first boot needs.

use twenty48_emulator::Options;
use twenty48_simulator::flash::Flash;

use crate::{hands::*, support::*};

/// Power control 1 and 2, VCOM control 1 and 2, and the two gamma curves.
const ILI9341_SET_UP: [u8; 6] = [0xC0, 0xC1, 0xC5, 0xC7, 0xE0, 0xE1];

#[test]
#[ignore = "needs the firmware"]
fn it_boots_into_a_game_and_sends_the_panel_its_set_up() {
    let mut device = boot(Flash::blank());
    println!("start-up: the first picture is whole after {:.0?}", device.now());
    assert_eq!((device.screen(), device.state().turn, device.state().board.empty_cells().count()), ("game", 0, 14));
    let log = String::from_utf8_lossy(&device.chips.serial.take_received()).into_owned();
    assert!(log.contains(concat!("twenty48 ", env!("CARGO_PKG_VERSION"))), "{log}");

    let set_up = device.chips.panel.set_up();
    for command in ILI9341_SET_UP {
        assert!(set_up.get(&command).is_some_and(|parameters| !parameters.is_empty()), "{command:#x} is not sent");
    }
    assert_eq!(set_up, fresh().chips.panel.set_up());
    check_budgets(&mut device, "start-up");
}

/// ESP Web Tools resets the device, gives it 1.5 s to send its state, and then asks what it is. Its own requests for the
/// state may be lost in the bootloader, so none is sent here.
#[test]
#[ignore = "needs the firmware"]
fn improv_answers_within_a_second_and_a_half_of_a_reset() {
    let mut device = switch_on(Options::default(), None);
    let limit = 1500 * MS;
    let state_time = wait_for_serial(&mut device, improv::READY, limit, pass_a_millisecond);
    device.chips.serial.send(&improv::command(improv::GET_INFO, &[]));
    wait_for_serial(&mut device, b"twenty48 handheld", limit - state_time, pass_a_millisecond);
    println!("Improv: the state is sent after {state_time:.0?}, and a request is answered after {:.0?}", device.now());
}

/// While the radio is off, the emulator's random numbers do not depend on its seed.
#[test]
#[ignore = "needs the firmware"]
fn the_radio_is_on_when_the_seeds_are_drawn() {
    let seeds = [1, 2].map(|byte| {
        let mut device = switch_on(Options { seed: [byte; 32], ..Options::default() }, None);
        device.settle().unwrap();
        crate::games::mount(&device.options.flash).game().seed()
    });
    assert_ne!(seeds[0], seeds[1]);
}
