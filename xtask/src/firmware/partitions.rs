//! Checks the partition table against what the bootloader and the firmware assume.

use anyhow::{Context, Result, ensure};

const FLASH_BYTES: u64 = 4 << 20;
const SAVES_BYTES: u64 = 512 << 10;
/// The bootloader and the table itself come before this.
const FIRST_OFFSET: u64 = 0x9000;

/// The room for the program, if the table is sound.
pub fn app_bytes(csv: &str) -> Result<u64> {
    let (mut end, mut app_bytes, mut saves) = (FIRST_OFFSET, None, None);
    for line in csv.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let (name, kind, offset, bytes) = parse(line).with_context(|| format!("cannot read the partition `{line}`"))?;
        let alignment = if kind == "app" { 0x10000 } else { 0x1000 };
        ensure!(offset >= end, "the partition {name} overlaps what comes before it");
        ensure!(offset.is_multiple_of(alignment), "the partition {name} must start at a multiple of {alignment:#x}");
        end = offset + bytes;
        ensure!(end <= FLASH_BYTES, "the partition {name} ends past 4 MB");
        app_bytes = app_bytes.or((kind == "app").then_some(bytes));
        saves = saves.or((name == "saves").then_some(offset..end));
    }
    ensure!(saves == Some(FLASH_BYTES - SAVES_BYTES..FLASH_BYTES), "the partition saves must be the last 512 KiB");
    app_bytes.context("no partition is for the program")
}

fn parse(line: &str) -> Option<(&str, &str, u64, u64)> {
    let [name, kind, _, offset, bytes] = line.split(',').map(str::trim).collect::<Vec<_>>()[..] else { return None };
    let number = |text: &str| u32::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(u64::from);
    Some((name, kind, number(offset)?, number(bytes)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_that_would_harm_the_saves_or_not_boot_fails() {
        let table = include_str!("../../../device/firmware/partitions.csv");
        assert_eq!(app_bytes(table).unwrap(), 0x370000);
        for (from, to, cause) in [
            ("0x370000", "0x371000", "overlaps"),
            ("0x10000,", "0x11000,", "multiple"),
            ("0x80000", "0x81000", "past 4 MB"),
            ("0x380000, 0x80000", "0x390000, 0x70000", "last 512 KiB"),
        ] {
            assert!(app_bytes(&table.replace(from, to)).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
