//! Parses and builds Improv packets: `IMPROV`, a version, a type, a length, the data, and a checksum.

use heapless::Vec;

use crate::hardware::Credentials;

const START: &[u8] = b"IMPROV\x01";
const HEAD_BYTES: usize = START.len() + 2;
/// The longest packet, and a line break on either side.
const MAX_BYTES: usize = HEAD_BYTES + u8::MAX as usize + 3;

const CURRENT_STATE: u8 = 1;
const ERROR_STATE: u8 = 2;
const COMMAND: u8 = 3;
const RESULT: u8 = 4;

/// What a browser can ask.
#[derive(Clone, PartialEq, Eq)]
pub enum Command {
    /// Join this network.
    Join(Credentials),
    /// Say whether you are on one.
    State,
    /// Say what you are.
    Info,
    /// List the networks in reach.
    Scan,
}

impl Command {
    pub(super) fn code(&self) -> u8 {
        match self {
            Self::Join(_) => 1,
            Self::State => 2,
            Self::Info => 3,
            Self::Scan => 4,
        }
    }
}

/// Improv's error states, with their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The packet is malformed.
    InvalidPacket = 1,
    /// The command is not one of [`Command`].
    UnknownCommand = 2,
    /// The network cannot be joined.
    UnableToConnect = 3,
}

#[derive(Clone, Copy)]
pub(super) enum State {
    Ready = 2,
    Provisioning = 3,
    Provisioned = 4,
}

/// Finds the commands in `bytes`, and skips whatever lies between them.
pub fn parse(bytes: &[u8]) -> impl Iterator<Item = Result<Command, Error>> {
    let mut parser = Parser::default();
    bytes.iter().filter_map(move |&byte| parser.push(byte))
}

#[derive(Default)]
pub(super) struct Parser(Vec<u8, MAX_BYTES>);

impl Parser {
    pub(super) fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn push(&mut self, byte: u8) -> Option<Result<Command, Error>> {
        if START.get(self.0.len()).is_some_and(|&expected| expected != byte) {
            self.0.clear();
            if byte != START[0] {
                return None;
            }
        }
        self.0.push(byte).expect("a packet ends before the buffer does");
        let (head, rest) = self.0.split_first_chunk::<HEAD_BYTES>()?;
        let [.., kind, length] = *head;
        let data = rest.get(..=length.into()).map(|_| &rest[..length.into()])?;
        let command =
            if checksum(&self.0[..self.0.len() - 1]) == byte { read_command(data) } else { Err(Error::InvalidPacket) };
        self.0.clear();
        // A packet of another kind can only be the handheld's own, echoed by a terminal.
        (kind == COMMAND).then_some(command)
    }
}

fn checksum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

fn read_command(data: &[u8]) -> Result<Command, Error> {
    let (&code, rest) = data.split_first().ok_or(Error::InvalidPacket)?;
    let (arguments, []) = split_counted(rest)? else { return Err(Error::InvalidPacket) };
    match code {
        1 => {
            let (ssid, rest) = split_counted(arguments)?;
            let (password, _) = split_counted(rest)?;
            let password = str::from_utf8(password).or(Err(Error::InvalidPacket))?;
            Credentials::new(ssid, password).map(Command::Join).or(Err(Error::UnableToConnect))
        }
        2 => Ok(Command::State),
        3 => Ok(Command::Info),
        4 => Ok(Command::Scan),
        _ => Err(Error::UnknownCommand),
    }
}

/// Splits off a field that starts with its length.
fn split_counted(bytes: &[u8]) -> Result<(&[u8], &[u8]), Error> {
    bytes.split_first().and_then(|(&length, rest)| rest.split_at_checked(length.into())).ok_or(Error::InvalidPacket)
}

/// An outgoing packet. It starts a new line, since the browser ignores any line that starts with log text.
pub(super) struct Packet(Vec<u8, MAX_BYTES>);

impl Packet {
    pub(super) fn state(state: State) -> Self {
        Self::new(CURRENT_STATE, &[state as u8])
    }

    pub(super) fn error(error: Option<Error>) -> Self {
        Self::new(ERROR_STATE, &[error.map_or(0, |error| error as u8)])
    }

    pub(super) fn result(command_code: u8, texts: &[&str]) -> Self {
        let counted = texts.iter().flat_map(|text| [text.len() as u8].into_iter().chain(text.bytes()));
        let data: Vec<u8, 255> = [command_code, counted.clone().count() as u8].into_iter().chain(counted).collect();
        Self::new(RESULT, &data)
    }

    fn new(kind: u8, data: &[u8]) -> Self {
        let mut line: Vec<u8, MAX_BYTES> =
            [b"\n", START, &[kind, data.len() as u8], data].into_iter().flatten().copied().collect();
        let sum = checksum(&line[1..]);
        line.extend([sum, b'\n']);
        Self(line)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }
}
