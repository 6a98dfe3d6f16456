//! Reads the linked firmware: how much RAM it takes, and which of the compiler's helper functions it calls.

use std::ops::Range;

use anyhow::{Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol};

/// `dram_seg` and the instruction RAM, in esp-hal's `ld/esp32/memory.x`. Most of the heap lies outside both.
const DATA_RAM: Range<u64> = 0x3FFB_0000..0x3FFE_0000;
const INSTRUCTION_RAM: Range<u64> = 0x4008_0000..0x400A_0000;

pub struct Linked {
    pub static_bytes: u64,
    pub ram_code_bytes: u64,
    symbols: Vec<String>,
}

impl Linked {
    pub fn parse(elf: &[u8]) -> Result<Self> {
        let file = object::File::parse(elf)?;
        let bytes_in = |memory: Range<u64>| {
            let sections = file.sections().filter(|section| memory.contains(&section.address()));
            sections.filter(|section| section.name() != Ok(".stack")).map(|section| section.size()).sum()
        };
        let linked = Self {
            static_bytes: bytes_in(DATA_RAM),
            ram_code_bytes: bytes_in(INSTRUCTION_RAM),
            symbols: file.symbols().map(|symbol| Ok(symbol.name()?.to_owned())).collect::<Result<_>>()?,
        };
        ensure!(linked.static_bytes > 0 && linked.ram_code_bytes > 0, "it has nothing in the ESP32's RAM");
        ensure!(!linked.symbols.is_empty(), "it has been stripped of its symbols");
        Ok(linked)
    }

    /// With the Debian toolchain, a caller and a helper such as `__udivti3` disagree on where 128-bit arguments go, so
    /// the result is silently wrong. The linker drops every helper that nothing calls, so any that is left is in use.
    pub fn refuse_128_bit_helpers(&self) -> Result<()> {
        let helpers: Vec<_> = self.symbols.iter().map(String::as_str).filter(|name| is_128_bit_helper(name)).collect();
        ensure!(
            helpers.is_empty(),
            "the firmware calls {}, and 128-bit arithmetic is compiled wrongly for the ESP32. Use u64 or narrower, and \
             avoid methods such as `Duration::as_micros`",
            helpers.join(", ")
        );
        Ok(())
    }
}

/// A helper's name ends in the types that it works on, and often a count of operands. `ti` is a 128-bit integer, `tf` a
/// 128-bit float, and `si`, `di`, `hf`, `sf` and `df` are narrower. Rust's own helpers spell the type out.
fn is_128_bit_helper(symbol: &str) -> bool {
    const WIDE: [&str; 2] = ["ti", "tf"];
    const NARROW: [&str; 5] = ["si", "di", "hf", "sf", "df"];
    if symbol.starts_with("__rust_u128_") || symbol.starts_with("__rust_i128_") {
        return true;
    }
    let Some(name) = symbol.strip_prefix("__").filter(|name| !name.contains('_')) else { return false };
    let name = name.trim_end_matches(['2', '3', '4']);
    let without_result = NARROW.iter().find_map(|narrow| name.strip_suffix(narrow)).unwrap_or(name);
    WIDE.iter().any(|wide| without_result.ends_with(wide)) && !name.ends_with("printf")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(symbol: &str) -> Result<()> {
        Linked { static_bytes: 1, ram_code_bytes: 1, symbols: vec!["main".into(), symbol.into()] }
            .refuse_128_bit_helpers()
    }

    #[test]
    fn every_kind_of_128_bit_helper_is_refused_by_name() {
        let helpers = "__udivti3 __modti3 __multi3 __muloti4 __ashlti3 __udivmodti4 __clzti2 __fixunsdfti __floattisf \
                       __floatuntidf __addtf3 __trunctfdf2 __extendsftf2 __fixtfsi __rust_u128_mulo";
        for helper in helpers.split(' ') {
            assert!(check(helper).unwrap_err().to_string().contains(helper));
        }
    }

    #[test]
    fn narrower_helpers_and_similar_names_pass() {
        for symbol in "__udivdi3 __divsf3 __floatdisf __mktime __sprintf __esp_radio_printf omac1_aes_128".split(' ') {
            assert!(check(symbol).is_ok(), "{symbol}");
        }
    }
}
