//! Stands in for the functions of the ESP32's mask ROM, of which there is no copy, and for the radio's analogue half.
//!
//! They are found by the names that the linker scripts give their addresses. A call to any other stops the run.

use anyhow::{Context, Result, bail};

use crate::{
    bus::ROM,
    cpu::Call,
    cycles::MICROSECOND,
    firmware::Firmware,
    peripherals::{INTERRUPT_MAP, UART_FIFO},
};

pub type Function = fn(Call) -> Result<()>;

/// A ROM function has several names, which differ in how they start.
const BY_END_OF_NAME: [(&str, Function); 16] = [
    ("memcpy", copy_memory),
    ("memmove", copy_memory),
    ("memset", fill_memory),
    ("memcmp", |call| compare(call, false)),
    ("strncmp", |call| compare(call, true)),
    ("strncpy", copy_string),
    ("roundup2", round_up),
    ("__udivdi3", |call| divide(call, u64::checked_div)),
    ("__umoddi3", |call| divide(call, u64::checked_rem)),
    ("delay_us", delay),
    ("intr_matrix_set", route_interrupt),
    ("get_reset_reason", |call| call.finish(POWER_ON_RESET)),
    ("software_reset", |_| bail!("the firmware reset the chip")),
    ("spiflash_read_user_cmd", read_flash_status),
    ("i2c_writeReg", skip),
    ("update_cpu_frequency", skip),
];

/// esp-println calls these by address, so the ELF file need not name them: `uart_tx_one_char` and `uart_tx_flush`.
const BY_ADDRESS: [(u32, Function); 2] = [(0x4000_9200, send_byte), (0x4000_9258, skip)];

/// The functions of Espressif's libphy that switch the radio on and off.
const RADIO_SWITCHES: [(&str, Function); 3] = [
    ("register_chipv7_phy", |call| switch_radio(call, true)),
    ("phy_wakeup_init", |call| switch_radio(call, true)),
    ("phy_close_rf", |call| switch_radio(call, false)),
];

/// The other entry points of libphy. They calibrate against analogue registers, and would wait for those for ever.
const PHY_FUNCTIONS: [&str; 18] = [
    "bb_wdt_get_status",
    "bb_wdt_int_enable",
    "bb_wdt_timeout_clear",
    "chip_v7_set_chan_misc",
    "coex_bt_high_prio",
    "disable_wifi_agc",
    "enable_wifi_agc",
    "noise_check_loop",
    "phy_change_channel_nomac",
    "phy_disable_low_rate",
    "phy_enable_low_rate",
    "phy_init_param_set",
    "phy_set_most_tpw",
    "phy_wifi_enable_set",
    "read_hw_noisefloor",
    "register_chipv7_phy_init_param",
    "set_rx_sense",
    "tx_pwctrl_background",
];

const POWER_ON_RESET: u32 = 1;
const DIVISION_CYCLES: u64 = 60;

/// The address of each function that is replaced, and what replaces it.
pub fn hooks(firmware: &Firmware) -> impl Iterator<Item = (u32, Function)> {
    let named = firmware.symbols.iter().filter_map(|symbol| {
        let function = if ROM.contains(&symbol.address) {
            BY_END_OF_NAME.iter().find(|(end, _)| symbol.name.ends_with(end))?.1
        } else if PHY_FUNCTIONS.contains(&symbol.name.as_str()) {
            skip
        } else {
            RADIO_SWITCHES.iter().find(|(name, _)| symbol.name == *name)?.1
        };
        Some((symbol.address, function))
    });
    named.chain(BY_ADDRESS)
}

fn skip(call: Call) -> Result<()> {
    call.finish(0)
}

fn switch_radio(call: Call, is_on: bool) -> Result<()> {
    call.bus.peripherals.radio_is_on = is_on;
    skip(call)
}

fn copy_memory(call: Call) -> Result<()> {
    let [to, from, count] = call.arguments();
    let bytes = call.bus.read_bytes(from, count)?;
    call.bus.write_bytes(to, &bytes)?;
    call.bus.now += u64::from(count / 2);
    call.finish(to)
}

fn fill_memory(call: Call) -> Result<()> {
    let [to, byte, count] = call.arguments();
    if count > 0 {
        call.bus.ram(to, count)?.fill(byte as u8);
    }
    call.bus.now += u64::from(count / 4);
    call.finish(to)
}

fn compare(call: Call, stops_at_zero: bool) -> Result<()> {
    let [left, right, limit] = call.arguments();
    for index in 0..limit {
        let (left, right) = (call.bus.load::<1>(left + index)?, call.bus.load::<1>(right + index)?);
        call.bus.now += 4;
        if left != right || (stops_at_zero && left == 0) {
            return call.finish(left.wrapping_sub(right));
        }
    }
    call.finish(0)
}

/// What follows the string's end is filled with zeros.
fn copy_string(call: Call) -> Result<()> {
    let [to, from, count] = call.arguments();
    let mut has_ended = false;
    for index in 0..count {
        let byte = if has_ended { 0 } else { call.bus.load::<1>(from + index)? };
        has_ended = byte == 0;
        call.bus.store::<1>(to + index, byte)?;
    }
    call.finish(to)
}

fn round_up(call: Call) -> Result<()> {
    let [value, power_of_two] = call.arguments();
    call.finish(value.wrapping_add(power_of_two).wrapping_sub(1) & power_of_two.wrapping_neg())
}

fn divide(call: Call, operation: fn(u64, u64) -> Option<u64>) -> Result<()> {
    let [low, high, divisor_low, divisor_high] = call.arguments().map(u64::from);
    let result = operation(high << 32 | low, divisor_high << 32 | divisor_low).context("division by zero")?;
    call.bus.now += DIVISION_CYCLES;
    call.finish_wide(result)
}

fn delay(call: Call) -> Result<()> {
    let [microseconds] = call.arguments();
    call.bus.now += u64::from(microseconds) * MICROSECOND;
    skip(call)
}

fn send_byte(call: Call) -> Result<()> {
    let [byte] = call.arguments();
    call.bus.store::<4>(UART_FIFO, byte)?;
    skip(call)
}

/// No block of the flash is protected.
fn read_flash_status(call: Call) -> Result<()> {
    let [status] = call.arguments();
    call.bus.store::<4>(status, 0)?;
    skip(call)
}

fn route_interrupt(call: Call) -> Result<()> {
    let [_core, source, line] = call.arguments();
    call.bus.store::<4>(INTERRUPT_MAP + 4 * source, line)?;
    skip(call)
}
