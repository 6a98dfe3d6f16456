//! Starting the display.

use std::time::Duration;

use twenty48_core::Direction;
use twenty48_handheld::{display::Panel, hardware::Key};
use twenty48_simulator::{Options, Simulator, panel::PanelModel};

use crate::hands::{Device, Hands, SECOND, fresh};

/// Each item is a command's byte and its parameters, in hexadecimal.
#[track_caller]
fn assert_sent(handheld: &Simulator, commands: &[&str]) {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>();
    let set_up = handheld.chips.panel.set_up();
    let sent: Vec<_> = set_up.iter().map(|(command, bytes)| format!("{command:02X} {}", hex(bytes))).collect();
    for command in commands {
        assert!(sent.iter().any(|sent| sent == command), "{command} is not among {sent:?}");
    }
}

#[test]
fn an_ili9341_gets_the_power_vcom_and_gamma_of_the_devices_examples() {
    let gamma = ["E0 0F2A28080E0854A9430A0F00000000", "E1 0015170711062B563C05100F3F3F0F"];
    assert_sent(&fresh(), &["C0 10", "C1 00", "C5 3030", "C7 B7", gamma[0], gamma[1]]);
}

#[test]
fn an_st7789_gets_the_power_vcom_and_gamma_of_the_devices_examples() {
    let handheld =
        Simulator::new(Options { panel: PanelModel::ST7789, default_panel: Panel::ST7789, ..Options::default() });
    let gamma = ["E0 D00002070A28324442060E121417", "E1 D00002070A283154470E1C171B1E"];
    assert_sent(&handheld, &["B7 35", "BB 28", "C3 10", "C4 20", "D0 A4A1", gamma[0], gamma[1]]);
    assert!(!handheld.chips.panel.set_up().contains_key(&0xC0), "0xC0 would change the colour order");
}

#[test]
fn the_backlight_is_off_from_a_panels_reset_until_its_picture_is_whole() {
    let mut handheld = fresh();
    handheld.press_each(&["Menu", "Panel"]);
    // The focus goes to `Back`, and then down to `Next panel`.
    handheld.key(Key::Select).unwrap();
    handheld.arrow(Direction::Down);
    handheld.queue_key(Key::Select);
    handheld.run_until(handheld.now() + Duration::from_millis(20)).unwrap();
    assert_eq!(handheld.chips.backlight.percent(), 0);

    let limit = handheld.now() + SECOND;
    while handheld.chips.backlight.percent() == 0 {
        assert!(handheld.now() < limit);
        handheld.step(limit);
    }
    handheld.chips.panel.take_traffic();
    handheld.wait(SECOND).unwrap();
    assert_eq!(handheld.chips.panel.take_traffic().bus_time, Duration::ZERO, "it was lit before painting had ended");
}
