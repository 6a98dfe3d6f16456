//! Play while Espressif's whole Wi-Fi library runs, with no hook on it and no network in reach.

use twenty48_simulator::{
    flash::Flash,
    network::{PASSWORD, SSID},
};

use crate::{
    hands::*,
    support::*,
    swipes::{check_answers, watch_swipe},
};

#[test]
#[ignore = "needs the firmware"]
fn play_goes_on_while_the_whole_wifi_library_scans() {
    let mut device = boot(Flash::blank());
    let scan = (improv::command(improv::SCAN, &[]), improv::END_OF_SCAN);
    let join = (improv::command(improv::SET_WIFI, &[SSID, PASSWORD]), improv::CANNOT_CONNECT);
    let mut answers = Vec::new();
    for (command, reply) in [&scan, &join, &scan, &scan, &join, &scan] {
        device.chips.serial.send(command);
        let time = wait_for_serial(&mut device, reply, 8 * SECOND, |device| {
            device.wait(20 * MS).unwrap();
            answers.push(watch_swipe(device, device.legal_move()));
        });
        // It listens on each channel for 50 ms or more. Had it refused, the answer would have come at once.
        assert!(time > 600 * MS, "the library went through its channels in {time:?}");
    }
    check_answers("scans", &answers);
    check_budgets(&mut device, "scans");
}
