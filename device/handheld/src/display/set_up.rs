//! The commands that start each display controller.
//!
//! The voltages, timings and gamma curves are those that the Cheap Yellow Display's own examples send. They use the
//! TFT_eSPI library, with its `ILI9341_2` driver, or its `ST7789` driver on devices with two USB ports.

pub(super) enum Step {
    /// A command and its parameters.
    Send(u8, &'static [u8]),
    /// Sends the orientation, the colour order and the inversion, which depend on the panel.
    SendPanelOptions,
    WaitMillis(u64),
}

use Step::{Send, SendPanelOptions, WaitMillis};

const RESET: Step = Send(0x01, &[]);
const LEAVE_SLEEP: Step = Send(0x11, &[]);
const NORMAL_MODE: Step = Send(0x13, &[]);
const DISPLAY_ON: Step = Send(0x29, &[]);
const USE_RGB565: Step = Send(0x3A, &[0x55]);

pub(super) const ILI9341: &[Step] = &[
    RESET,
    WaitMillis(150),
    // The power-on sequence, the charge pump and the gate driver's timing.
    Send(0xCF, &[0x00, 0xC1, 0x30]),
    Send(0xED, &[0x64, 0x03, 0x12, 0x81]),
    Send(0xE8, &[0x85, 0x00, 0x78]),
    Send(0xCB, &[0x39, 0x2C, 0x00, 0x34, 0x02]),
    Send(0xF7, &[0x20]),
    Send(0xEA, &[0x00, 0x00]),
    // The supply voltages, and then VCOM.
    Send(0xC0, &[0x10]),
    Send(0xC1, &[0x00]),
    Send(0xC5, &[0x30, 0x30]),
    Send(0xC7, &[0xB7]),
    USE_RGB565,
    SendPanelOptions,
    // The frame rate, and the order in which the panel is scanned.
    Send(0xB1, &[0x00, 0x1A]),
    Send(0xB6, &[0x08, 0x82, 0x27]),
    // One gamma curve for all three colours, and its positive and negative corrections.
    Send(0xF2, &[0x00]),
    Send(0x26, &[0x01]),
    Send(0xE0, &[0x0F, 0x2A, 0x28, 0x08, 0x0E, 0x08, 0x54, 0xA9, 0x43, 0x0A, 0x0F, 0x00, 0x00, 0x00, 0x00]),
    Send(0xE1, &[0x00, 0x15, 0x17, 0x07, 0x11, 0x06, 0x2B, 0x56, 0x3C, 0x05, 0x10, 0x0F, 0x3F, 0x3F, 0x0F]),
    LEAVE_SLEEP,
    WaitMillis(120),
    DISPLAY_ON,
];

/// Two of the examples' commands are left out. 0xC0 would reverse the colour order, and so change the meaning of a
/// saved panel setting. 0xB6 is an ILI9341 command.
pub(super) const ST7789: &[Step] = &[
    RESET,
    WaitMillis(150),
    LEAVE_SLEEP,
    WaitMillis(120),
    NORMAL_MODE,
    SendPanelOptions,
    USE_RGB565,
    WaitMillis(10),
    // The porches and the frame rate.
    Send(0xB2, &[0x0C, 0x0C, 0x00, 0x33, 0x33]),
    Send(0xC6, &[0x0F]),
    // The gate voltages, VCOM, and then the supply voltages.
    Send(0xB7, &[0x35]),
    Send(0xBB, &[0x28]),
    Send(0xC2, &[0x01, 0xFF]),
    Send(0xC3, &[0x10]),
    Send(0xC4, &[0x20]),
    Send(0xD0, &[0xA4, 0xA1]),
    // The positive and negative gamma curves.
    Send(0xE0, &[0xD0, 0x00, 0x02, 0x07, 0x0A, 0x28, 0x32, 0x44, 0x42, 0x06, 0x0E, 0x12, 0x14, 0x17]),
    Send(0xE1, &[0xD0, 0x00, 0x02, 0x07, 0x0A, 0x28, 0x31, 0x54, 0x47, 0x0E, 0x1C, 0x17, 0x1B, 0x1E]),
    WaitMillis(120),
    DISPLAY_ON,
    WaitMillis(120),
];
