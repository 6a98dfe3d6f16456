//! Runs the processor and its peripherals in turn, and hands each hooked call to the part that stands in for it.

use std::{collections::BTreeMap, fmt::Write, rc::Rc};

use anyhow::{Result, anyhow, bail};

use crate::{
    bootloader::{self, ROM_STACK},
    bus::Bus,
    cpu::{Blocks, Call, Cpu, Hooked},
    cycles::{self, NEVER},
    firmware::Firmware,
    peripherals::Peripherals,
    probe::{self, Probe},
    rom,
    wifi::{self, AccessPoint, Library},
};

#[derive(Clone, Copy)]
enum Hook {
    Rom(rom::Function),
    Probe(probe::Function),
    Wifi(wifi::Function),
}

/// An ESP32 with the firmware in its flash.
pub struct Machine {
    pub firmware: Firmware,
    pub bus: Bus,
    pub probe: Probe,
    /// Without it, Espressif's whole library runs and hears nothing.
    pub wifi: Option<Library>,
    cpu: Cpu,
    blocks: Blocks,
    hooks: BTreeMap<u32, Hook>,
}

impl Machine {
    pub fn new(firmware: Firmware, peripherals: Peripherals, access_point: Option<AccessPoint>) -> Result<Self> {
        let (cpu, bus) = boot(&firmware, peripherals, 0)?;
        let mut hooks: BTreeMap<_, _> =
            rom::hooks(&firmware).map(|(address, hook)| (address, Hook::Rom(hook))).collect();
        for (name, hook) in probe::HOOKS {
            hooks.insert(firmware.address_of(name)?, Hook::Probe(hook));
        }
        let wifi = access_point.map(|access_point| Library::new(&firmware, access_point)).transpose()?;
        if wifi.is_some() {
            hooks.extend(Library::hooks(&firmware)?.into_iter().map(|(address, hook)| (address, Hook::Wifi(hook))));
        }
        let blocks = Blocks::new(hooks.keys().copied().collect());
        Ok(Self { firmware, bus, probe: Probe::default(), wifi, cpu, blocks, hooks })
    }

    /// Starts again at the app's first instruction, with nothing left in RAM.
    pub fn power_on(&mut self, peripherals: Peripherals) -> Result<()> {
        (self.cpu, self.bus) = boot(&self.firmware, peripherals, self.bus.now)?;
        self.blocks = Blocks::new(self.hooks.keys().copied().collect());
        self.probe.power_on(self.bus.now);
        self.wifi.iter_mut().for_each(Library::power_on);
        Ok(())
    }

    pub fn has_power(&self) -> bool {
        self.bus.peripherals.flash.has_power()
    }

    /// Runs until `end`, until the power fails, or until the probe has what `is_done` waits for.
    pub fn run(&mut self, end: u64, is_done: impl Fn(&Probe) -> bool) -> Result<()> {
        let mut outcome = Ok(());
        self.bus.next_event = 0;
        while outcome.is_ok() && self.bus.now < end && self.has_power() && !is_done(&self.probe) {
            outcome = self.step(end);
        }
        self.bus.peripherals.set_clock(self.bus.now);
        outcome.map_err(|error| self.explain(&error))
    }

    fn step(&mut self, end: u64) -> Result<()> {
        let now = self.bus.now;
        if now >= self.bus.next_event {
            let wifi = self.wifi.as_mut().map(|wifi| wifi.access_point.update(now)).transpose()?;
            let (wifi_is_due, next_for_wifi) = wifi.unwrap_or((false, NEVER));
            self.bus.next_event = self.bus.peripherals.update(now, wifi_is_due)?.min(next_for_wifi).min(end);
        }
        match self.cpu.run(&mut self.bus, &mut self.blocks)? {
            Some(hooked) => self.call_hook(hooked),
            None => Ok(()),
        }
    }

    fn call_hook(&mut self, hooked: Hooked) -> Result<()> {
        let call = Call::new(&mut self.cpu, &mut self.bus, hooked);
        match (self.hooks.get(&hooked.address), &mut self.wifi) {
            (Some(Hook::Rom(hook)), _) => hook(call),
            (Some(Hook::Probe(hook)), _) => hook(&mut self.probe, call),
            (Some(Hook::Wifi(hook)), Some(wifi)) => hook(wifi, call),
            _ => bail!("the ROM's function {} is not modelled", self.firmware.name_at(hooked.address)),
        }
    }

    /// Adds when and where the firmware was stopped, and its log, which holds the message of a panic.
    pub fn explain(&mut self, error: &anyhow::Error) -> anyhow::Error {
        let mut text = format!("the firmware was stopped after {:.3?}: {error:#}", cycles::to_duration(self.bus.now));
        for address in self.cpu.backtrace(&mut self.bus) {
            let _ = write!(text, "\n  {address:#010x} {:.160}", self.firmware.name_at(address));
        }
        anyhow!("{text}\nIts log ends with:\n{}", self.bus.peripherals.uart.log().trim())
    }
}

fn boot(firmware: &Firmware, peripherals: Peripherals, now: u64) -> Result<(Cpu, Bus)> {
    let mut bus = Bus::new(now, Rc::clone(&firmware.program), peripherals);
    let entry = bootloader::load(firmware, &mut bus)?;
    Ok((Cpu::new(entry, ROM_STACK), bus))
}
