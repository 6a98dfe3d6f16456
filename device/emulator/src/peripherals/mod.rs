//! The ESP32's peripherals: which register belongs to which, and the interrupt matrix.
//!
//! An access to a peripheral that is not named here stops the run.

mod flash;
mod pins;
mod registers;
mod spi;
mod timers;
mod uart;

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use rand_chacha::{ChaCha20Rng, rand_core::Rng};
use twenty48_handheld::hardware::Clock;
use twenty48_simulator::{Chips, flash::Flash};

pub use self::uart::FIFO as UART_FIFO;
use self::{
    flash::FlashController,
    registers::{ADDRESSES, Registers},
    spi::{Ram, Spi},
    timers::{GROUP_0, GROUP_1, SLOW_CLOCK_HZ, TimerGroup},
    uart::Uart,
};
use crate::cycles::{self, MICROSECOND, SECOND};

/// A second way to the registers from UART0's on.
const MIRROR: Range<u32> = 0x6000_0000..0x6004_0000;
const BLOCK_BYTES: u32 = 0x1000;

const DPORT: u32 = 0x3FF0_0000;
const SECOND_CORE_CLOCK: u32 = DPORT + 0x30;
const SOFTWARE_INTERRUPTS: u32 = DPORT + 0xDC;
const INTERRUPT_STATUS: u32 = DPORT + 0xEC;
/// For each source, the processor's interrupt line that it is routed to.
pub const INTERRUPT_MAP: u32 = DPORT + 0x104;

const RTC: u32 = 0x3FF4_8000;
const RTC_OPTIONS: u32 = RTC;
const RTC_TIME_UPDATE: u32 = RTC + 0x0C;
const RTC_TIME: u32 = RTC + 0x10;
const RTC_CRYSTAL_MHZ: u32 = RTC + 0xB0;
const RESET_BITS: u32 = 1 << 31 | 1 << 5;
const TIME_IS_VALID: u32 = 1 << 30;

const EFUSE: u32 = 0x3FF5_A000;
const EFUSE_MAC: u32 = EFUSE + 4;
const WIFI_MAC: u32 = 0x3FF7_3000;
const WIFI_MICROSECONDS: u32 = WIFI_MAC + 0xC00;
const WIFI_READY: u32 = WIFI_MAC + 0xD24;
const RANDOM: u32 = 0x3FF7_5144;

/// The blocks whose registers are settings with no effect here, apart from those named above.
const SETTINGS: [u32; 10] = [
    DPORT,
    0x3FF4_3000, // SPI0, behind the cache
    RTC,         // with the DAC
    0x3FF4_9000, // IO_MUX
    EFUSE,
    0x3FF5_C000, // the radio's receiver
    0x3FF6_6000, // SYSCON
    WIFI_MAC,
    WIFI_MAC + BLOCK_BYTES,
    WIFI_MAC + 2 * BLOCK_BYTES,
];

const SOURCE_WIFI_MAC: u32 = 0;
const SOURCE_TIMERS: [u32; 2] = [14, 18];
const SOURCE_SOFTWARE: u32 = 24;
const SOURCE_UART0: u32 = 34;
const SOURCES: u32 = 69;
/// The lines of the core's own timers and software interrupts. A source is turned off by routing it to one of them.
const INTERNAL_LINES: u32 = 0x2001_88C0;
const UNROUTED: u32 = 16;

const READ_CYCLES: u64 = 10;
const WRITE_CYCLES: u64 = 4;

pub struct Peripherals {
    /// The processor's interrupt lines that are raised, as of the last [`Self::update`].
    pub interrupt_lines: u32,
    pub radio_is_on: bool,
    pub flash: FlashController,
    pub uart: Uart,
    registers: Registers,
    timer_groups: [TimerGroup; 2],
    panel_spi: Spi,
    touch_spi: Spi,
    chips: Chips,
    random: ChaCha20Rng,
    powered_at: u64,
}

impl Peripherals {
    /// As the factory, the ROM and the bootloader leave them.
    pub fn new(chips: Chips, saves: Flash, random: ChaCha20Rng, now: u64) -> Self {
        let mut registers = Registers::new();
        registers.set_bytes(EFUSE_MAC, &[0x48, 0x20, 0x00, 0x28, 0x6F, 0x24]);
        registers[RTC_CRYSTAL_MHZ] = 40 << 16 | 40;
        (0..2 * SOURCES).for_each(|source| registers[INTERRUPT_MAP + 4 * source] = UNROUTED);
        pins::power_on(&mut registers, &chips);
        Self {
            interrupt_lines: 0,
            radio_is_on: false,
            flash: FlashController::new(saves, &mut registers),
            uart: Uart::new(chips.serial.clone()),
            timer_groups: [GROUP_0, GROUP_1].map(|base| TimerGroup::new(base, &mut registers, now)),
            panel_spi: Spi::new(spi::PANEL),
            touch_spi: Spi::new(spi::TOUCH),
            registers,
            chips,
            random,
            powered_at: now,
        }
    }

    pub fn holds(address: u32) -> bool {
        ADDRESSES.contains(&address) || MIRROR.contains(&address)
    }

    /// Brings the clock of the simulator's chips up to `now`.
    pub fn set_clock(&self, now: u64) {
        self.chips.time.advance(cycles::to_duration(now).saturating_sub(self.chips.time.now()));
    }

    /// Does what is due, and sets the interrupt lines. Returns when something is next due.
    pub fn update(&mut self, now: u64, wifi_is_interrupting: bool) -> Result<u64> {
        let mut next = self.uart.update(&mut self.registers, now);
        let mut sources = u128::from(wifi_is_interrupting) << SOURCE_WIFI_MAC
            | u128::from(self.uart.pending_interrupts(&self.registers) != 0) << SOURCE_UART0;
        for (group, first_source) in self.timer_groups.iter_mut().zip(SOURCE_TIMERS) {
            next = next.min(group.update(&mut self.registers, now)?);
            for index in 0..2 {
                sources |= u128::from(group.is_interrupting(&self.registers, index as usize)) << (first_source + index);
            }
        }
        for index in 0..4 {
            sources |= u128::from(self.registers[SOFTWARE_INTERRUPTS + 4 * index] & 1) << (SOURCE_SOFTWARE + index);
        }
        (0..3).for_each(|word| self.registers[INTERRUPT_STATUS + 4 * word] = (sources >> (32 * word)) as u32);
        self.interrupt_lines = 0;
        while sources != 0 {
            let line = self.registers[INTERRUPT_MAP + 4 * sources.trailing_zeros()] % 32;
            self.interrupt_lines |= 1 << line & !INTERNAL_LINES;
            sources &= sources - 1;
        }
        Ok(next)
    }

    pub fn read(&mut self, address: u32, now: &mut u64, next_event: &mut u64) -> Result<u32> {
        *now += READ_CYCLES;
        let address = unmirrored(address);
        Ok(match (address & !(BLOCK_BYTES - 1), address) {
            (GROUP_0, _) => self.timer_groups[0].read(&self.registers, address, *now),
            (GROUP_1, _) => self.timer_groups[1].read(&self.registers, address, *now),
            (spi::PANEL, _) => self.panel_spi.read(&self.registers, address, now, *next_event),
            (spi::TOUCH, _) => self.touch_spi.read(&self.registers, address, now, *next_event),
            (uart::BASE, _) => {
                // Taking a byte may lower the interrupt.
                *next_event = 0;
                self.uart.read(&self.registers, address)
            }
            (pins::GPIO | pins::LEDC, _) => {
                self.set_clock(*now);
                pins::read(&self.registers, &self.chips, address)
            }
            (_, RTC_TIME_UPDATE) => TIME_IS_VALID,
            (_, RTC_TIME) => (*now / (SECOND / SLOW_CLOCK_HZ)) as u32,
            (_, WIFI_MICROSECONDS) => ((*now - self.powered_at) / MICROSECOND) as u32,
            (_, WIFI_READY) => self.registers[address] | 1,
            (_, RANDOM) if self.radio_is_on => self.random.next_u32(),
            // The generator has no noise without the radio. A constant is the worst that could come of that.
            (_, RANDOM) => 0x5555_5555,
            (block, _) if block == flash::BASE || SETTINGS.contains(&block) => self.registers[address],
            _ => bail!("the register at {address:#x} is read, and its peripheral is not modelled"),
        })
    }

    pub fn write<'a>(&mut self, address: u32, value: u32, now: &mut u64, ram: impl Ram<'a>) -> Result<()> {
        *now += WRITE_CYCLES;
        let address = unmirrored(address);
        match address & !(BLOCK_BYTES - 1) {
            GROUP_0 => self.timer_groups[0].write(&mut self.registers, address, value, *now),
            GROUP_1 => self.timer_groups[1].write(&mut self.registers, address, value, *now),
            block @ (spi::PANEL | spi::TOUCH) => {
                self.set_clock(*now);
                let spi = if block == spi::PANEL { &mut self.panel_spi } else { &mut self.touch_spi };
                spi.write(&mut self.registers, &self.chips, (address, value), *now, ram)?;
            }
            uart::BASE => self.uart.write(&mut self.registers, address, value),
            pins::GPIO | pins::LEDC => pins::write(&mut self.registers, &self.chips, address, value),
            flash::BASE => self.flash.write(&mut self.registers, address, value, now)?,
            block if SETTINGS.contains(&block) => {
                ensure!(address != RTC_OPTIONS || value & RESET_BITS == 0, "the firmware reset the chip");
                ensure!(address != SECOND_CORE_CLOCK || value & 1 == 0, "the second core is not modelled");
                self.registers[address] = value;
            }
            _ => bail!("the register at {address:#x} is written, and its peripheral is not modelled"),
        }
        Ok(())
    }
}

fn unmirrored(address: u32) -> u32 {
    if MIRROR.contains(&address) { address - MIRROR.start + uart::BASE } else { address }
}
