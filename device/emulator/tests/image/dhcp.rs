//! Joining a network whose DHCP server is slow to offer an address.

use std::{cell::Cell, rc::Rc, time::Duration};

use twenty48_emulator::Options;
use twenty48_simulator::network::{PASSWORD, SSID};

use crate::{hands::*, support::*};

/// The first release waited 10 seconds for an offer. The rest is left for the real server, which keeps real time.
const OFFER_DELAY: Duration = Duration::from_secs(9);

const DISCOVER: u8 = 1;
const OFFER: u8 = 2;

/// Both ends put the message's type, which is option 53, straight after the magic cookie.
fn is_message(frame: &[u8], kind: u8) -> bool {
    is_dhcp(frame) && holds(frame, &[99, 130, 83, 99, 53, 1, kind])
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn discovers_back_off_until_a_slow_offer_is_taken() {
    on_a_network(|network| {
        let mut device = switch_on(Options::default(), Some(&network));
        device.settle().unwrap();
        device.hold_frames(|frame, waited| is_message(frame, OFFER) && waited < OFFER_DELAY).unwrap();
        let has_discovered = Rc::new(Cell::new(false));
        let flag = Rc::clone(&has_discovered);
        let watch = move |_, frame: &[u8]| {
            flag.set(flag.get() || is_message(frame, DISCOVER));
            false
        };
        device.lose_frames(watch).unwrap();

        device.chips.serial.send(&improv::command(improv::SET_WIFI, &[SSID, PASSWORD]));
        let mut sent_at = Vec::new();
        // A browser waits 30 seconds.
        let time = wait_for_serial(&mut device, improv::PROVISIONED, 30 * SECOND, |device| {
            pass_a_millisecond(device);
            sent_at.extend(has_discovered.take().then(|| device.now()));
        });
        assert!(device.now() - sent_at[sent_at.len() - 1] > OFFER_DELAY, "the offer was not held back");
        let mut seconds: Vec<_> = sent_at.iter().map(|&at| (at - sent_at[0]).as_secs_f64().round()).collect();
        // The device starts with two at once.
        seconds.dedup();
        assert_eq!(seconds, [0.0, 2.0, 6.0]);
        println!("dhcp: joined in {time:.1?}, with each offer {OFFER_DELAY:?} late");
        check_budgets(&mut device, "dhcp");
    });
}
