//! Boots the image, gives it a network, holds it to its budgets, and speaks Improv to it.

use std::{
    env, fs,
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Duration,
};

use object::{Object, ObjectSymbol};
use serde_json::Value;
use twenty48_emulator::{Emulator, Firmware, Network, Options, Usage};
use twenty48_simulator::{Device, flash::Flash};

// These lie well under what the device has, since the radio will need more on a real network.
const STACK_BUDGET: u32 = 24 * 1024;
const TLS_STACK_BUDGET: u32 = 26 * 1024;
const TURN_BUDGET: Duration = Duration::from_millis(100);

/// For the radio, and for the TLS thread at rest. It is reached only with Espressif's whole library, and no network.
const HEAP_BUDGET: u32 = 83 * 1024;
/// For what handshakes add to that. It is reached only with a network, so no test sees both at once.
pub const TLS_HEAP_BUDGET: u32 = 25 * 1024;
/// What the two must leave for the radio's work on a real network.
const SPARE_HEAP: u32 = 20 * 1024;

pub const MS: Duration = Duration::from_millis(1);

/// `TWENTY48_FIRMWARE` names another folder than the one that `cargo xtask firmware` writes.
pub fn firmware_folder() -> PathBuf {
    let built = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/firmware");
    env::var_os("TWENTY48_FIRMWARE").map_or_else(built, PathBuf::from)
}

/// The address of one of the firmware's functions or statics.
pub fn address_of(name: &str) -> u32 {
    let bytes = fs::read(firmware_folder().join("twenty48-firmware.elf")).unwrap();
    let is_it = |mangled| format!("{:#}", rustc_demangle::demangle(mangled)) == name;
    let elf = object::File::parse(&*bytes).unwrap();
    elf.symbols().find(|symbol| symbol.name().is_ok_and(is_it)).expect(name).address() as u32
}

/// Runs `test` on a new network. A process can have only one, so the calling test is run again in a process of its own.
pub fn on_a_network(test: impl FnOnce(Network)) {
    const IS_ALONE: &str = "TWENTY48_TEST_IS_ALONE";
    if env::var_os(IS_ALONE).is_some() {
        let program = env::var_os("TWENTY48_BIN").expect("TWENTY48_BIN names the twenty48 program");
        return test(Network::start(Path::new(&program)).unwrap());
    }
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net"]).arg(env::current_exe().unwrap()).env(IS_ALONE, "1");
    let name = thread::current().name().expect("a test's thread has its name").to_owned();
    let output = command.args(["--ignored", "--nocapture", "--quiet", "--exact", &name]).output().unwrap();
    let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}{errors}");
    // These are the test's own lines, which start with a label.
    printed
        .lines()
        .filter(|line| line.contains(": ") && !line.starts_with("test "))
        .for_each(|line| println!("{line}"));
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
    check_budgets_with(device, name, 0);
}

/// `handshakes_heap` is how much of the heap's peak is held to a budget of its own.
#[track_caller]
pub fn check_budgets_with(device: &mut Emulator, name: &str, handshakes_heap: u32) {
    let Usage { stack, tls_stack, heap, longest_turn } = device.usage().unwrap();
    println!("{name}: stack {stack}, TLS stack {tls_stack}, heap {heap}, longest turn {longest_turn:.1?}");
    // A measurement that found nothing would pass any budget.
    for (part, share, budget) in [
        ("stack", stack, STACK_BUDGET / 8..=STACK_BUDGET),
        ("TLS stack", tls_stack, if handshakes_heap > 0 { TLS_STACK_BUDGET / 8 } else { 0 }..=TLS_STACK_BUDGET),
        ("heap", heap, HEAP_BUDGET / 8..=HEAP_BUDGET + handshakes_heap),
    ] {
        assert!(budget.contains(&share.used), "the {part} takes {share}, and its budget is {}", budget.end());
    }
    assert!(HEAP_BUDGET + TLS_HEAP_BUDGET + SPARE_HEAP <= heap.size, "the budgets leave too little of the heap");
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

/// Whether an Ethernet frame holds IPv4 and UDP, between the ports 67 and 68.
pub fn is_dhcp(frame: &[u8]) -> bool {
    frame.len() > 38 && frame[12..14] == [8, 0] && frame[23] == 17 && matches!(frame[34..38], [0, 67 | 68, 0, 67 | 68])
}

/// The JSON that the game server answers at `path`, under `/api/v1`.
pub fn get(network: &Network, path: &str) -> Value {
    call(network.server_address(), "GET", path, None)
}

/// Makes a request with no body to any game server.
pub fn call(server: SocketAddr, method: &str, path: &str, token: Option<&str>) -> Value {
    let (mut stream, mut reply) = (TcpStream::connect(server).unwrap(), String::new());
    let token = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
    write!(stream, "{method} /api/v1{path} HTTP/1.0\r\n{token}Content-Length: 0\r\n\r\n").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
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
