//! A timer group: two timers with alarms, a watchdog, esp-hal's clock, and the calibration of the slow clocks.

use anyhow::{Result, ensure};

use super::registers::Registers;
use crate::cycles::{BUS_TICK, NEVER, SECOND};

pub const GROUP_0: u32 = 0x3FF5_F000;
pub const GROUP_1: u32 = 0x3FF6_0000;

// The registers of one timer.
const CONFIG: u32 = 0x00;
const VALUE: u32 = 0x04;
const LATCH: u32 = 0x0C;
const ALARM: u32 = 0x10;
const LOAD_VALUE: u32 = 0x18;
const LOAD: u32 = 0x20;
const TIMER_BYTES: u32 = 0x24;

// The rest of the group's.
const WATCHDOG_CONFIG: u32 = 0x48;
const WATCHDOG_PRESCALER: u32 = 0x4C;
const WATCHDOG_LIMIT: u32 = 0x50;
const WATCHDOG_FEED: u32 = 0x60;
const CALIBRATION: u32 = 0x68;
const CALIBRATION_RESULT: u32 = 0x6C;
const CLOCK_LOW: u32 = 0x78;
const CLOCK_HIGH: u32 = 0x7C;
const RAW_INTERRUPTS: u32 = 0x9C;
const CLEAR_INTERRUPTS: u32 = 0xA4;

const ALARM_ENABLED: u32 = 1 << 10;
const INTERRUPT_ENABLED: u32 = 1 << 11;
const AUTO_RELOAD: u32 = 1 << 29;
const ENABLED: u32 = 1 << 31;
const CONFIG_AT_RESET: u32 = 0x6000_2000;
const CALIBRATION_READY: u32 = 1 << 15;

/// esp-hal runs its clock, the LACT timer, at 16 MHz.
const CLOCK_TICK: u64 = 15;
const CRYSTAL_HZ: u64 = 40_000_000;
pub const SLOW_CLOCK_HZ: u64 = 150_000;

struct Timer {
    base: u32,
    /// It had this count at that time.
    count: u64,
    since: u64,
}

impl Timer {
    fn tick(&self, registers: &Registers) -> u64 {
        let divider = u64::from(registers[self.base + CONFIG] >> 13 & 0xFFFF);
        BUS_TICK * if divider == 0 { 65536 } else { divider.max(2) }
    }

    fn count(&self, registers: &Registers, now: u64) -> u64 {
        let is_running = registers.has(self.base + CONFIG, ENABLED);
        self.count + if is_running { (now - self.since) / self.tick(registers) } else { 0 }
    }

    fn load(&mut self, registers: &Registers, now: u64) {
        (self.count, self.since) = (registers.pair(self.base + LOAD_VALUE), now);
    }

    /// When its alarm goes off, which may be in the past.
    fn alarm_at(&self, registers: &Registers) -> u64 {
        if registers[self.base + CONFIG] & (ENABLED | ALARM_ENABLED) != ENABLED | ALARM_ENABLED {
            return NEVER;
        }
        let ticks = registers.pair(self.base + ALARM).saturating_sub(self.count);
        self.since.saturating_add(ticks.saturating_mul(self.tick(registers)))
    }

    fn write(&mut self, registers: &mut Registers, offset: u32, value: u32, now: u64) {
        match offset {
            // The bits from 13 up decide how it counts.
            CONFIG if (value ^ registers[self.base]) >> 13 != 0 => {
                (self.count, self.since) = (self.count(registers, now), now);
            }
            LOAD => self.load(registers, now),
            LATCH => return registers.set_bytes(self.base + VALUE, &self.count(registers, now).to_le_bytes()),
            _ => {}
        }
        registers[self.base + offset] = value;
    }
}

pub struct TimerGroup {
    base: u32,
    timers: [Timer; 2],
    powered_at: u64,
    fed_at: u64,
}

impl TimerGroup {
    pub fn new(base: u32, registers: &mut Registers, now: u64) -> Self {
        let timers = [base, base + TIMER_BYTES].map(|base| {
            registers[base + CONFIG] = CONFIG_AT_RESET;
            Timer { base, count: 0, since: now }
        });
        Self { base, timers, powered_at: now, fed_at: now }
    }

    /// Sets off the alarms that are due, and returns when the next is.
    pub fn update(&mut self, registers: &mut Registers, now: u64) -> Result<u64> {
        let mut next = NEVER;
        if registers.has(self.base + WATCHDOG_CONFIG, ENABLED) {
            let tick = u64::from(registers[self.base + WATCHDOG_PRESCALER] >> 16) * BUS_TICK;
            next = self.fed_at + u64::from(registers[self.base + WATCHDOG_LIMIT]) * tick;
            ensure!(now < next, "the watchdog was not fed for {} s", (next - self.fed_at) / SECOND);
        }
        for (index, timer) in self.timers.iter_mut().enumerate() {
            if timer.alarm_at(registers) <= now {
                registers[self.base + RAW_INTERRUPTS] |= 1 << index;
                registers[timer.base + CONFIG] &= !ALARM_ENABLED;
                if registers.has(timer.base + CONFIG, AUTO_RELOAD) {
                    timer.load(registers, now);
                }
            }
            next = next.min(timer.alarm_at(registers));
        }
        Ok(next)
    }

    /// On this chip a timer's own bit enables its interrupt, and the group's bit is ignored.
    pub fn is_interrupting(&self, registers: &Registers, index: usize) -> bool {
        registers.has(self.base + RAW_INTERRUPTS, 1 << index)
            && registers.has(self.timers[index].base + CONFIG, INTERRUPT_ENABLED)
    }

    pub fn read(&self, registers: &Registers, address: u32, now: u64) -> u32 {
        let clock = (now - self.powered_at) / CLOCK_TICK;
        match address - self.base {
            CLOCK_LOW => clock as u32,
            CLOCK_HIGH => (clock >> 32) as u32,
            CALIBRATION => registers[address] | CALIBRATION_READY,
            // How often the crystal ticks in so many cycles of a slow clock. esp-hal tells the crystal's speed from it.
            CALIBRATION_RESULT => {
                let config = u64::from(registers[self.base + CALIBRATION]);
                let hertz = [SLOW_CLOCK_HZ, 8_000_000 / 256, 32768, 1][config as usize >> 13 & 3];
                (((config >> 16 & 0x7FFF) * CRYSTAL_HZ / hertz) << 7) as u32
            }
            _ => registers[address],
        }
    }

    pub fn write(&mut self, registers: &mut Registers, address: u32, value: u32, now: u64) {
        let offset = address - self.base;
        if let Some(timer) = self.timers.get_mut((offset / TIMER_BYTES) as usize) {
            return timer.write(registers, offset % TIMER_BYTES, value, now);
        }
        match offset {
            WATCHDOG_CONFIG | WATCHDOG_FEED => self.fed_at = now,
            CLEAR_INTERRUPTS => registers[self.base + RAW_INTERRUPTS] &= !value,
            _ => {}
        }
        registers[address] = value;
    }
}
