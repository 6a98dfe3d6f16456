//! The saves and the sync without the screens, over the same models as the whole simulator.

use std::{pin::Pin, time::Duration};

use twenty48_handheld::{
    background,
    hardware::Clock,
    save::Saves,
    sync::{Defaults, Link, Request, Status},
};
use twenty48_simulator::{
    flash::Flash,
    network::{Air, PASSWORD, SSID},
    serial::SerialPort,
    time::Time,
    tls,
};

use super::games::mount;

const FLUSH_INTERVAL: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(900);

pub struct Rig {
    pub flash: Flash,
    pub air: Air,
    pub serial: SerialPort,
    pub time: Time,
    pub saves: &'static Saves<Flash>,
    pub link: &'static Link<'static, Flash>,
    background: Pin<Box<dyn Future<Output = ()>>>,
    /// Whether the saves are flushed after each step, as the main loop would flush them.
    pub flushes: bool,
}

pub fn at_home(server: &str) -> Defaults<'_> {
    Defaults { ssid: SSID, password: PASSWORD, server }
}

impl Rig {
    pub fn new(defaults: Defaults<'_>) -> Self {
        Self::boot(Flash::blank(), Air::new(), defaults)
    }

    pub fn boot(flash: Flash, air: Air, defaults: Defaults<'_>) -> Self {
        let (time, serial) = (Time::default(), SerialPort::new());
        let saves = &*Box::leak(Box::new(mount(&flash)));
        let link = &*Box::leak(Box::new(Link::new(saves, defaults)));
        let (clock, radio, tcp, port) = (time.clone(), air.radio(time.clone()), air.tcp(time.clone()), serial.clone());
        let background =
            Box::pin(async move { background::run(link, &clock, radio, tcp, tls::client(&[]), port).await });
        Self { flash, air, serial, time, saves, link, background, flushes: true }
    }

    pub fn cut_power(&mut self, defaults: Defaults<'_>) {
        *self = Self::boot(self.flash.clone(), self.air.clone(), defaults);
    }

    fn step(&mut self) {
        let operations = self.flash.operations();
        assert!(self.time.step(self.background.as_mut(), self.time.now() + FLUSH_INTERVAL).is_pending());
        assert_eq!(self.flash.operations(), operations, "the sync wrote flash, which could stall an animation");
        if self.flushes {
            self.saves.flush();
        }
    }

    /// Returns how long it took.
    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) -> Duration {
        let start = self.time.now();
        while !is_done(self) {
            assert!(self.time.now() - start < PATIENCE, "stuck at {:?} and {:?}", self.link.status(), self.link.wifi());
            self.step();
        }
        self.time.now() - start
    }

    pub fn run_for(&mut self, seconds: u64) {
        let end = self.time.now() + Duration::from_secs(seconds);
        self.run_until(|rig| rig.time.now() >= end);
    }

    #[track_caller]
    pub fn run_to(&mut self, status: Status) -> Duration {
        self.run_until(|rig| rig.link.status() == status)
    }

    /// How the rename or pairing that was asked for ends.
    #[track_caller]
    pub fn outcome(&mut self) -> Request {
        self.run_until(|rig| rig.link.request() != Request::Working);
        self.link.request()
    }
}
