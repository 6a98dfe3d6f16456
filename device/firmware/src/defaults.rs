//! The build-time settings, from environment variables. Cargo rebuilds the firmware when one of them changes.

use twenty48_handheld::{display::Panel, sync::Defaults};

pub const NETWORK: Defaults<'static> = Defaults {
    ssid: or_empty(option_env!("TWENTY48_WIFI_SSID")),
    password: or_empty(option_env!("TWENTY48_WIFI_PASSWORD")),
    server: or_empty(option_env!("TWENTY48_SERVER")),
};

pub const AUTO_PLAY: bool = match or_empty(option_env!("GAME2048_AI_MODE")).trim_ascii().as_bytes() {
    b"1" => true,
    b"0" | b"" => false,
    _ => panic!("GAME2048_AI_MODE is 1 or 0"),
};

pub const PANEL: Panel = match or_empty(option_env!("TWENTY48_PANEL")).trim_ascii() {
    name if name.is_empty() || name.eq_ignore_ascii_case("ili9341") => Panel::ILI9341,
    name if name.eq_ignore_ascii_case("st7789") => Panel::ST7789,
    _ => panic!("TWENTY48_PANEL is ili9341 or st7789"),
};

const fn or_empty(value: Option<&str>) -> &str {
    match value {
        Some(text) => text,
        None => "",
    }
}
