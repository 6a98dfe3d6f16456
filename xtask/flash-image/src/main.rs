//! Writes the ESP32's bootloader, the partition table and the linked firmware into one file, to be flashed at offset 0.
//!
//! This is `espflash save-image --merge --skip-padding`, through espflash's library, which compiles in a fraction of
//! the time that its command line takes. The file ends with the program, so flashing it leaves the saves alone.

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result, bail};
use espflash::{
    flasher::{FlashData, FlashSettings, FlashSize},
    image_format::idf::{IdfBootloaderFormat, check_idf_bootloader},
    target::{Chip, XtalFrequency},
};

const ERASED: u8 = 0xFF;
/// Some of these devices carry a first-revision chip.
const MIN_CHIP_REVISION: u16 = 0;

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [elf, partitions, output] = &arguments[..] else { bail!("usage: twenty48-flash-image ELF PARTITIONS IMAGE") };
    let program = fs::read(elf).with_context(|| format!("cannot read {}", elf.display()))?;
    check_idf_bootloader(&program).map_err(|error| anyhow::anyhow!("{error}"))?;

    // esp-storage learns the flash's size from the image's header, and refuses whatever lies past it.
    let settings = FlashSettings::new(None, Some(FlashSize::_4Mb), None);
    let flash = FlashData::new(settings, MIN_CHIP_REVISION, None, Chip::Esp32, XtalFrequency::_40Mhz);
    let mut image = Vec::new();
    for segment in IdfBootloaderFormat::new(&program, &flash, Some(partitions), None, None, None)?.flash_segments() {
        image.resize(segment.addr as usize, ERASED);
        image.extend_from_slice(segment.data());
    }
    fs::write(output, image).with_context(|| format!("cannot write {}", output.display()))
}
