//! What arrives on the handheld's serial port.
#![no_main]

use twenty48_handheld::improv::{Command, Error, parse};

/// Enough line breaks to end the longest packet that may have begun.
const PAUSE: [u8; 258] = [b'\n'; _];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    parse(bytes).flatten().for_each(check_command);

    let then_info = [bytes, &PAUSE, &packet(&[3, 0])].concat();
    assert!(parse(&then_info).last() == Some(Ok(Command::Info)), "no input leaves the parser deaf");

    // The same bytes as the data of a packet, to get past the checksum.
    let mut packet = packet(&bytes[..bytes.len().min(255)]);
    if let Ok(command) = only_answer(&packet) {
        check_command(command);
    }
    *packet.last_mut().expect("it ends in a checksum") ^= 1;
    assert_eq!(only_answer(&packet).err(), Some(Error::InvalidPacket));
});

fn check_command(command: Command) {
    let (code, arguments) = match &command {
        Command::Join(credentials) => {
            let (ssid, password) = (credentials.ssid().as_bytes(), credentials.password().as_bytes());
            assert!(matches!((ssid.len(), password.len()), (1..=32, 0 | 8..=64)), "a network can have these");
            (1, [counted(ssid), counted(password)].concat())
        }
        Command::State => (2, Vec::new()),
        Command::Info => (3, Vec::new()),
        Command::Scan => (4, Vec::new()),
    };
    let data = [vec![code], counted(&arguments)].concat();
    assert!(only_answer(&packet(&data)) == Ok(command), "a command survives a round trip");
}

fn only_answer(packet: &[u8]) -> Result<Command, Error> {
    let mut answers = parse(packet);
    let answer = answers.next().expect("every whole packet is answered");
    assert!(answers.next().is_none(), "no packet is answered twice");
    answer
}

fn packet(data: &[u8]) -> Vec<u8> {
    let mut packet = [b"IMPROV\x01\x03", &*counted(data)].concat();
    packet.push(packet.iter().copied().fold(0, u8::wrapping_add));
    packet
}

fn counted(bytes: &[u8]) -> Vec<u8> {
    [&[bytes.len() as u8], bytes].concat()
}
