//! Swipes, taps, calibration, and rescue by the BOOT button.

use std::{collections::BTreeSet, time::Duration};

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_core::Direction;
use twenty48_handheld::{
    geometry::Point,
    hardware::{Clock, Key},
};
use twenty48_simulator::{Options, Simulator, panel::PanelModel, touch::TouchModel};

use crate::hands::*;

/// Every push moves this board.
const LOOSE: [[u32; 4]; 4] = [[0; 4], [0, 2, 4, 0], [0, 8, 16, 0], [0; 4]];

const TARGETS: [Point; 4] = [Point::new(30, 30), Point::new(210, 30), Point::new(120, 290), Point::new(40, 230)];

fn calibrate(handheld: &mut Simulator) {
    handheld.hold_boot(4 * SECOND);
    assert_eq!(handheld.screen(), "calibrate");
    TARGETS.into_iter().for_each(|target| handheld.tap(target).unwrap());
    assert_eq!(handheld.screen(), "menu");
}

#[test]
fn a_swipe_moves_once_it_is_30_pixels_long() {
    let middle = Point::new(120, 160);
    for direction in Direction::ALL {
        let mut handheld = staged(LOOSE, 0);
        handheld.swipe(middle, step(middle, direction, 29));
        assert_eq!(handheld.state().turn, 500);
        handheld.swipe(middle, step(middle, direction, 30));
        assert_eq!(handheld.state().turn, 501);
    }
}

#[test]
fn one_touch_is_at_most_one_move() {
    let mut handheld = staged(LOOSE, 0);
    let corners = [(200, 80), (200, 250), (40, 250), (40, 80)].map(|(x, y)| (SECOND / 2, Point::new(x, y)));
    handheld.touch(Point::new(40, 80), &corners);
    assert_eq!(handheld.state().turn, 501);
}

#[test]
fn a_swipe_that_starts_or_ends_on_a_button_does_not_press_it() {
    let mut handheld = staged(LOOSE, 0);
    let menu = handheld.state().button("Menu").unwrap().middle();
    handheld.swipe(menu, menu.moved(0, -80));
    handheld.swipe(menu.moved(0, -80), menu);
    handheld.swipe(menu.moved(-10, 0), menu.moved(10, 0));
    assert_eq!((handheld.screen(), handheld.state().turn), ("game", 502));
    handheld.swipe(menu, menu.moved(4, 3));
    assert_eq!(handheld.screen(), "menu");
}

#[test]
fn a_glitching_irq_pin_is_no_touch() {
    let touch = TouchModel { glitches: 0.5, ..TouchModel::default() };
    let mut handheld = Simulator::new(Options { touch, ..Options::default() });
    handheld.wait(121 * SECOND);
    assert_eq!((handheld.state().frames, handheld.chips.backlight.percent()), (1, 4));
}

/// A swipe of 45 to 110 pixels anywhere, up to 27 degrees off its axis, from a flick to a slow drag. The finger moves
/// from the moment that it lands until it lifts.
fn sloppy_swipe(handheld: &mut Simulator, direction: Direction, random: &mut ChaCha8Rng) {
    let mut within = |low: i16, high: i16| low + (random.next_u32() % (high - low + 1) as u32) as i16;
    let length = within(45, 110);
    let sideways = Direction::ALL[(direction as usize + 1) % 4];
    let way = step(step(Point::default(), direction, length), sideways, within(-length / 2, length / 2));
    let from = Point::new(within(0.max(-way.x), 239 - way.x.max(0)), within(0.max(-way.y), 319 - way.y.max(0)));
    let (to, time) = (from.moved(way.x, way.y), Duration::from_millis(within(100, 400) as u64));
    handheld.touch(from, &[(time / 10, from.moved(way.x / 30, way.y / 30)), (time * 8 / 10, to), (time / 10, to)]);
}

#[test]
fn a_thousand_noisy_swipes_are_read_right_on_a_touch_screen_wired_any_way() {
    let mut random = ChaCha8Rng::seed_from_u64(2048);
    let mut counts = [0; 4];
    for wiring in 0..8 {
        let range = |is_mirrored, low, high| if is_mirrored { [high, low] } else { [low, high] };
        let touch = TouchModel {
            x_range: range(wiring & 1 == 0, 210.0, 3650.0),
            y_range: range(wiring & 2 == 0, 480.0, 3900.0),
            swaps_axes: wiring & 4 == 0,
            noise: 50.0,
            glitches: 0.04,
            skips: 0.02,
        };
        let mut handheld = Simulator::new(Options { touch, seed: [wiring; 32], ..Options::default() });
        calibrate(&mut handheld);
        handheld.power_cut();
        for _ in 0..125 {
            if handheld.screen() == "over" {
                handheld.press_each(&["Try again"]);
            }
            let before = handheld.state().clone();
            let direction = before.board.legal_moves().cycle().nth(random.next_u32() as usize % 12).unwrap();
            sloppy_swipe(&mut handheld, direction, &mut random);

            let (after, pushed) = (handheld.state(), before.board.push(direction).unwrap().board);
            let differences = pushed.exponents().into_iter().zip(after.board.exponents()).filter(|(a, b)| a != b);
            assert_eq!((after.turn, differences.count()), (before.turn + 1, 1), "{direction} on {touch:?}");
            counts[direction as usize] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn a_calibration_that_does_not_check_out_is_not_kept() {
    let mut handheld = fresh();
    handheld.press_each(&["Menu", "Calibrate"]);
    for taps in [[TARGETS[0]; 4], [TARGETS[1], TARGETS[0], TARGETS[2], TARGETS[3]]] {
        taps.into_iter().for_each(|place| handheld.tap(place).unwrap());
        assert!(handheld.shows("1 of 4") && handheld.shows("did not line up"));
    }
    handheld.wait(31 * SECOND);
    handheld.press_each(&["Back"]);
    assert_eq!(handheld.screen(), "game");
}

#[test]
fn the_boot_button_alone_rescues_any_panel() {
    let upright = fresh().chips.panel.picture();
    let panels = [
        PanelModel::ST7789,
        PanelModel { is_inverted: true, upright_madctl: 0x08, ..PanelModel::ST7789 },
        PanelModel { upright_madctl: 0x88, ..PanelModel::ILI9341 },
        PanelModel { is_inverted: true, upright_madctl: 0x20, ..PanelModel::ILI9341 },
    ];
    for panel in panels {
        let mut handheld = Simulator::new(Options { panel, ..Options::default() });
        assert!(handheld.chips.panel.picture() != upright);
        handheld.hold_boot(SECOND / 10);
        let looks_right = |handheld: &Simulator| {
            let picture = handheld.chips.panel.picture();
            [12, 90, 168].map(|x| picture.pixel(x, 52)) == [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
        };
        for press in 1.. {
            if looks_right(&handheld) {
                break;
            }
            assert!(press < 80, "nothing suits {panel:?}");
            handheld.hold_boot(if press % 9 == 0 { SECOND * 3 / 2 } else { SECOND / 10 });
        }
        handheld.power_cut();
        let picture = handheld.chips.panel.picture();
        // The tiles may differ, so compare the scores and the buttons.
        assert!((0..46).chain(274..320).all(|y| (0..240).all(|x| picture.pixel(x, y) == upright.pixel(x, y))));
    }
}

#[test]
fn a_panel_chosen_by_touch_is_undone_unless_it_is_kept() {
    let mut handheld = fresh();
    handheld.press_each(&["Menu", "Panel"]);
    let right = handheld.chips.panel.picture();
    handheld.press_each(&["Next axes"]);
    assert_eq!(handheld.chips.panel.picture().pixel(12, 52), [0, 0, 255]);
    handheld.run_until(handheld.chips.time.now() + 16 * SECOND);
    assert!(handheld.chips.panel.picture() == right);

    handheld.press_each(&["Next panel", "Keep"]);
    handheld.power_cut();
    handheld.press_each(&["Menu"]);
    assert!(handheld.shows("ST7789"));
}

/// It never gets on a network, since it does not know the password.
#[test]
fn random_hands_never_crash_it_or_leave_it_stuck() {
    let (mut handheld, mut random, mut screens) = (fresh(), ChaCha8Rng::seed_from_u64(1), BTreeSet::new());
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    for _ in 0..2500 {
        let [from, to] = [(); 2].map(|()| Point::new(below(241) as i16, below(321) as i16));
        let buttons = handheld.state().buttons.clone();
        match below(40) {
            0 => handheld.power_cut(),
            1 => handheld.hold_boot(SECOND / 10 * below(35) as u32),
            2 => handheld.wait(2 * SECOND),
            3..6 => handheld.key(Key::Back),
            6..9 => handheld.key(Key::Select),
            9..14 => handheld.key(Key::Arrow(Direction::ALL[below(4)])),
            14..18 => handheld.swipe(from, to),
            22.. if !buttons.is_empty() => handheld.tap(buttons[below(buttons.len())].1.middle()),
            _ => handheld.tap(from),
        }
        .unwrap();
        screens.insert(handheld.screen());
    }
    assert!(screens.len() >= 10, "{screens:?}");
    (0..6).for_each(|_| handheld.key(Key::Back).unwrap());
    assert!(["game", "won", "over"].contains(&handheld.screen()));
}
