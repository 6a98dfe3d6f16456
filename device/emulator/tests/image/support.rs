//! Boots the image, holds it to its budgets, and speaks Improv to it.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use twenty48_emulator::{Emulator, Firmware, Network, Options, Usage};
use twenty48_simulator::{Device, flash::Flash};

// These lie well under what the device has, since the radio will need more on a real network.
const STACK_BUDGET: u32 = 24 * 1024;
const HEAP_BUDGET: u32 = 64 * 1024;
const IMAGE_BUDGET: u32 = 3 * 1024 * 1024;
const TURN_BUDGET: Duration = Duration::from_millis(100);

pub const MS: Duration = Duration::from_millis(1);

/// `TWENTY48_FIRMWARE` names another folder than the one that `cargo xtask firmware` writes.
pub fn firmware_folder() -> PathBuf {
    let built = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/firmware");
    env::var_os("TWENTY48_FIRMWARE").map_or_else(built, PathBuf::from)
}

/// A device at its first instruction.
pub fn switch_on(options: Options, network: Option<&Network>) -> Emulator {
    Emulator::new(Firmware::open(&firmware_folder()).unwrap(), options, network).unwrap()
}

/// A device that has booted from `flash`, with no network.
pub fn boot(flash: Flash) -> Emulator {
    let mut device = switch_on(Options { flash, ..Options::default() }, None);
    device.settle().unwrap();
    device
}

/// Every test of a whole device ends with this.
#[track_caller]
pub fn check_budgets(device: &mut Emulator, name: &str) {
    let Usage { stack, heap, image, longest_turn } = device.usage().unwrap();
    println!("{name}: stack {stack}, heap {heap}, image {image}, longest turn {longest_turn:.1?}");
    // A measurement that found nothing would pass any budget.
    for (part, share, budget) in
        [("stack", stack, STACK_BUDGET), ("heap", heap, HEAP_BUDGET), ("image", image, IMAGE_BUDGET)]
    {
        assert!((budget / 8..=budget).contains(&share.used), "the {part} takes {share}, and its budget is {budget}");
    }
    assert!((MS..TURN_BUDGET).contains(&longest_turn), "a turn of the main loop took {longest_turn:?}");
}

/// The median and the largest.
pub fn median_and_worst(mut times: Vec<Duration>) -> [Duration; 2] {
    times.sort();
    [times[times.len() / 2], times[times.len() - 1]]
}

/// Improv's packets, by its specification.
pub mod improv {
    pub const SET_WIFI: u8 = 1;
    pub const GET_INFO: u8 = 3;
    pub const SCAN: u8 = 4;

    /// How some of the device's packets start.
    pub const READY: &[u8] = b"IMPROV\x01\x01\x01\x02";
    pub const PROVISIONED: &[u8] = b"IMPROV\x01\x01\x01\x04";
    pub const CANNOT_CONNECT: &[u8] = b"IMPROV\x01\x02\x01\x03";
    pub const END_OF_SCAN: &[u8] = b"IMPROV\x01\x04\x02\x04\x00";

    pub fn command(code: u8, fields: &[&str]) -> Vec<u8> {
        let mut packet = vec![code, 0];
        for field in fields {
            packet.push(field.len() as u8);
            packet.extend(field.bytes());
        }
        packet[1] = packet.len() as u8 - 2;
        packet = [b"IMPROV\x01\x03", &[packet.len() as u8][..], &packet].concat();
        packet.push(packet.iter().fold(0, |sum: u8, &byte| sum.wrapping_add(byte)));
        packet
    }
}

pub fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

/// Repeats `meanwhile` until the device has sent `expected` over its serial port, and returns how long that took.
#[track_caller]
pub fn wait_for_serial(
    device: &mut Emulator,
    expected: &[u8],
    limit: Duration,
    mut meanwhile: impl FnMut(&mut Emulator),
) -> Duration {
    let (start, mut received) = (device.now(), Vec::new());
    while !holds(&received, expected) {
        meanwhile(device);
        received.extend(device.chips.serial.take_received());
        let (expected, so_far) = (expected.escape_ascii(), received.escape_ascii());
        assert!(device.now() - start <= limit, "{expected} is not sent within {limit:?}, only {so_far}");
    }
    device.now() - start
}

pub fn pass_a_millisecond(device: &mut Emulator) {
    device.run_until(device.now() + MS).unwrap();
}
