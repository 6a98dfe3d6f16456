//! The access point, and the air between it and the handheld: what is due when, and which frames are lost.

use std::{
    collections::VecDeque,
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use twenty48_simulator::network::{PASSWORD, SSID};

use crate::{
    cycles::{self, MICROSECOND, MILLISECOND, NEVER, SECOND},
    network::Tap,
};

/// About what the real library takes.
const SCAN_TIME: u64 = 1600 * MILLISECOND;
// These are guesses at a quiet home network.
const HANDSHAKE_TIME: u64 = 200 * MILLISECOND;
const HANDSHAKE_LIMIT: u64 = 4 * SECOND;
const BEACON_LIMIT: u64 = 6 * SECOND;
const LATENCY: u64 = 2 * MILLISECOND;
const BYTE_TIME: u64 = MICROSECOND * 8 / 10;

const POLL_INTERVAL: u64 = MILLISECOND;

/// Emulated time that has fallen behind the wall clock by more than this does not catch up.
const LONGEST_LAG: Duration = Duration::from_millis(20);

/// Where an Ethernet frame is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    FromDevice,
    ToDevice,
}

/// Why the link is down, by the library's own numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Left = 8,
    WrongPassword = 15,
    NoBeacons = 200,
    NotFound = 201,
    Security = 210,
}

/// What the library has to tell esp-radio.
pub enum Event {
    Joined,
    Disconnected(Reason),
    ScanDone { is_found: bool },
    Sent { is_heard: bool },
    Received(Vec<u8>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Link {
    #[default]
    Idle,
    Joining,
    Joined,
    /// The access point has been out of reach, and the handheld has not noticed yet.
    Forgotten,
}

/// What a power cut clears.
#[derive(Default)]
struct Session {
    link: Link,
    /// When the link next comes up, or goes down for a reason.
    change: Option<(u64, Option<Reason>)>,
    scan_ends_at: Option<u64>,
    /// Each with the time at which it arrives, in that order.
    frames: VecDeque<(u64, Way, Vec<u8>)>,
    /// Frames for the handheld that wait to be put on the air, each with the time at which it came.
    held: Vec<(u64, Vec<u8>)>,
    next_poll: u64,
}

type Loss = Box<dyn FnMut(Way, &[u8]) -> bool>;
type Hold = Box<dyn FnMut(&[u8], Duration) -> bool>;

pub struct AccessPoint {
    pub ssid: Vec<u8>,
    /// Is shown each frame on a working link, and returns whether it is lost.
    pub is_lost: Loss,
    /// Is shown each frame for the handheld with how long it has waited, and returns whether it must wait on.
    pub is_held: Hold,
    tap: Rc<Tap>,
    is_in_reach: bool,
    session: Session,
    /// An emulated time, and the wall clock's time that goes with it.
    pace: (u64, Instant),
}

impl AccessPoint {
    pub fn new(tap: Rc<Tap>) -> Self {
        let (session, pace) = (Session::default(), (0, Instant::now()));
        Self {
            ssid: SSID.into(),
            is_lost: Box::new(|_, _| false),
            is_held: Box::new(|_, _| false),
            tap,
            is_in_reach: true,
            session,
            pace,
        }
    }

    pub fn forget_device(&mut self) {
        self.session = Session::default();
    }

    pub fn set_in_reach(&mut self, is_in_reach: bool, now: u64) {
        self.is_in_reach = is_in_reach;
        if !is_in_reach && self.session.link == Link::Joined {
            self.session.link = Link::Forgotten;
            self.session.change.get_or_insert((now + BEACON_LIMIT, Some(Reason::NoBeacons)));
        }
    }

    pub fn join(&mut self, ssid: &[u8], password: &[u8], now: u64) {
        let (delay, failure) = match password {
            _ if ssid != self.ssid => (0, Some(Reason::NotFound)),
            [] => (0, Some(Reason::Security)),
            _ if password != PASSWORD.as_bytes() => (HANDSHAKE_LIMIT, Some(Reason::WrongPassword)),
            _ => (HANDSHAKE_TIME, None),
        };
        (self.session.link, self.session.change) = (Link::Joining, Some((now + SCAN_TIME + delay, failure)));
    }

    pub fn leave(&mut self, now: u64) {
        if self.session.link != Link::Idle {
            self.session.change = Some((now + LATENCY, Some(Reason::Left)));
        }
    }

    /// False if the radio is busy joining.
    pub fn scan(&mut self, now: u64) -> bool {
        let is_free = self.session.link != Link::Joining;
        if is_free {
            self.session.scan_ends_at = Some(now + SCAN_TIME);
        }
        is_free
    }

    /// False if the handheld is on no network.
    pub fn send(&mut self, frame: Vec<u8>, now: u64) -> bool {
        let is_joined = matches!(self.session.link, Link::Joined | Link::Forgotten);
        if is_joined {
            self.put_on_air(Way::FromDevice, frame, now);
        }
        is_joined
    }

    fn put_on_air(&mut self, way: Way, frame: Vec<u8>, now: u64) {
        let free_at = self.session.frames.back().map_or(0, |&(at, ..)| at);
        let arrives_at = free_at.max(now + LATENCY) + frame.len() as u64 * BYTE_TIME;
        self.session.frames.push_back((arrives_at, way, frame));
    }

    /// Takes in the network's frames. Returns whether an event is due, and when to call this again.
    pub fn update(&mut self, now: u64) -> Result<(bool, u64)> {
        if now >= self.session.next_poll {
            self.session.next_poll = now + POLL_INTERVAL;
            let is_joined = self.session.link == Link::Joined;
            if is_joined {
                self.keep_pace(now);
            }
            while let Some(frame) = self.tap.receive()? {
                if is_joined {
                    self.session.held.push((now, frame));
                }
            }
            let is_free = |(at, frame): &mut (u64, Vec<u8>)| !(self.is_held)(frame, cycles::to_duration(now - *at));
            for (_, frame) in self.session.held.extract_if(.., is_free).collect::<Vec<_>>() {
                self.put_on_air(Way::ToDevice, frame, now);
            }
        }
        let Session { change, scan_ends_at, frames, next_poll, .. } = &self.session;
        let times = [change.map(|(at, _)| at), *scan_ends_at, frames.front().map(|&(at, ..)| at)];
        let due = times.into_iter().flatten().min().unwrap_or(NEVER);
        Ok((due <= now, if due <= now { *next_poll } else { due.min(*next_poll) }))
    }

    /// The real servers keep real time, so the handheld must not run ahead of it. Nor may it hurry to make up for a slow
    /// host, or it would see their answers come late.
    fn keep_pace(&mut self, now: u64) {
        let (then, wall_then) = self.pace;
        let step = now - then;
        let (goal, wall) = (wall_then + cycles::to_duration(step), Instant::now());
        // A long step means that the link has been down, when time runs freely.
        if step > SECOND / 10 || wall > goal + LONGEST_LAG {
            self.pace = (now, wall);
        } else {
            thread::sleep(goal.saturating_duration_since(wall));
            self.pace = (now, goal);
        }
    }

    pub fn next_event(&mut self, now: u64) -> Result<Option<Event>> {
        if let Some((_, failure)) = self.session.change.take_if(|(at, _)| *at <= now) {
            let failure = failure.or((!self.is_in_reach).then_some(Reason::NotFound));
            self.session.link = if failure.is_some() { Link::Idle } else { Link::Joined };
            return Ok(Some(failure.map_or(Event::Joined, Event::Disconnected)));
        }
        if self.session.scan_ends_at.take_if(|at| *at <= now).is_some() {
            return Ok(Some(Event::ScanDone { is_found: self.is_in_reach }));
        }
        while let Some((_, way, frame)) = self.session.frames.pop_front_if(|(at, ..)| *at <= now) {
            let is_heard = self.session.link == Link::Joined && !(self.is_lost)(way, &frame);
            match way {
                Way::FromDevice => {
                    if is_heard {
                        self.tap.send(&frame)?;
                    }
                    return Ok(Some(Event::Sent { is_heard }));
                }
                Way::ToDevice if is_heard => return Ok(Some(Event::Received(frame))),
                Way::ToDevice => {}
            }
        }
        Ok(None)
    }
}
