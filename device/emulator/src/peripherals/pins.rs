//! The GPIO pins and the backlight's PWM, wired as on the Cheap Yellow Display.

use twenty48_simulator::Chips;

use super::registers::Registers;

pub const GPIO: u32 = 0x3FF4_4000;
pub const LEDC: u32 = 0x3FF5_9000;

// Each register for pins 0 to 31 has a twin for those from 32.
const OUT: u32 = GPIO + 0x04;
const SET: u32 = GPIO + 0x08;
const CLEAR: u32 = GPIO + 0x0C;
const OUT_FROM_32: u32 = GPIO + 0x10;
const SET_FROM_32: u32 = GPIO + 0x14;
const CLEAR_FROM_32: u32 = GPIO + 0x18;
const IN: u32 = GPIO + 0x3C;
const IN_FROM_32: u32 = GPIO + 0x40;

/// Of low-speed channel 0 and timer 0.
const DUTY: u32 = LEDC + 0xA8;
const TIMER_CONFIG: u32 = LEDC + 0x160;

const BOOT_BUTTON: u32 = 0;
const PANEL_DC: u32 = 2;
pub const PANEL_SELECT: u32 = 15;
pub const TOUCH_SELECT: u32 = 33;
const TOUCH_IRQ: u32 = 36;
const LED: [u32; 3] = [4, 16, 17];

pub fn is_high(registers: &Registers, pin: u32) -> bool {
    registers.has(if pin < 32 { OUT } else { OUT_FROM_32 }, 1 << (pin % 32))
}

/// Until the firmware drives them, resistors pull up the panel's select line and keep the lights dark.
pub fn power_on(registers: &mut Registers, chips: &Chips) {
    write(registers, chips, OUT, LED.iter().fold(1 << PANEL_SELECT, |bits, pin| bits | 1 << pin));
    write(registers, chips, DUTY, 0);
}

pub fn read(registers: &Registers, chips: &Chips, address: u32) -> u32 {
    match address {
        IN => u32::from(!chips.boot_is_down.get()) << BOOT_BUTTON,
        IN_FROM_32 => u32::from(!chips.touch_screen.irq_is_low()) << (TOUCH_IRQ - 32),
        _ => registers[address],
    }
}

pub fn write(registers: &mut Registers, chips: &Chips, address: u32, value: u32) {
    match address {
        SET | SET_FROM_32 => registers[address - (SET - OUT)] |= value,
        CLEAR | CLEAR_FROM_32 => registers[address - (CLEAR - OUT)] &= !value,
        _ => registers[address] = value,
    }
    if address == DUTY {
        // The duty has four bits of fraction.
        let (duty, full) = (u64::from(value >> 4), 1 << (registers[TIMER_CONFIG] & 31));
        chips.backlight.set_percent(((duty * 100 + full / 2) / full).min(100) as u16);
    }
    chips.panel.dc.set_level(is_high(registers, PANEL_DC));
    for (pin, number) in chips.led_pins.iter().zip(LED) {
        pin.set_level(is_high(registers, number));
    }
}
