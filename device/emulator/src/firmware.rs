//! The files of a firmware build: the flash image, and the symbols of the ELF file that it was made from.

use std::{fs, path::Path, rc::Rc};

use anyhow::{Context, Result, ensure};
use object::{Architecture, Object, ObjectSection, ObjectSymbol};
use twenty48_handheld::save::PARTITION_BYTES;

pub const FLASH_BYTES: u32 = 4 << 20;
pub const SAVES_OFFSET: u32 = FLASH_BYTES - PARTITION_BYTES;
pub const APP_OFFSET: u32 = 0x10000;

const IMAGE_FILE: &str = "twenty48-cyd.bin";
const ELF_FILE: &str = "twenty48-firmware.elf";

/// A build of the firmware.
pub struct Firmware {
    /// The flash up to the saves, as flashing the image leaves it.
    pub(crate) program: Rc<[u8]>,
    pub(crate) symbols: Vec<Symbol>,
    /// The address and bytes of the ELF file's code. The symbols fit only an image that holds the same.
    pub(crate) text: (u32, Vec<u8>),
}

pub struct Symbol {
    /// Demangled, and without the hash.
    pub name: String,
    pub address: u32,
    pub size: u32,
}

impl Firmware {
    /// Reads what `cargo xtask firmware` wrote in `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let read = |name| {
            let path = folder.join(name);
            fs::read(&path).with_context(|| format!("cannot read {path:?}, which `cargo xtask firmware` writes"))
        };
        Self::parse(&read(IMAGE_FILE)?, &read(ELF_FILE)?)
    }

    /// `image` starts at the flash's address 0.
    pub fn parse(image: &[u8], elf: &[u8]) -> Result<Self> {
        let is_blank = image.iter().skip(SAVES_OFFSET as usize).all(|&byte| byte == 0xFF);
        ensure!(is_blank, "{IMAGE_FILE} reaches into the saves, which start at {SAVES_OFFSET:#x}");
        let mut program = image.to_vec();
        program.resize(SAVES_OFFSET as usize, 0xFF);

        let elf = object::File::parse(elf).with_context(|| format!("{ELF_FILE} is no ELF file"))?;
        ensure!(elf.architecture() == Architecture::Xtensa, "{ELF_FILE} is not for an Xtensa processor");
        let text = elf.section_by_name(".text").with_context(|| format!("{ELF_FILE} has no code"))?;
        let symbols = elf.symbols().filter_map(|symbol| {
            let name = format!("{:#}", rustc_demangle::demangle(symbol.name().ok()?));
            (!name.is_empty()).then(|| Symbol { name, address: symbol.address() as u32, size: symbol.size() as u32 })
        });
        Ok(Self {
            program: program.into(),
            symbols: symbols.collect(),
            text: (text.address() as u32, text.data()?.to_vec()),
        })
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.name == name)
    }

    pub(crate) fn address_of(&self, name: &str) -> Result<u32> {
        Ok(self.find(name).with_context(|| format!("{ELF_FILE} has no symbol {name}"))?.address)
    }

    /// The name of the function that holds `address`.
    pub(crate) fn name_at(&self, address: u32) -> &str {
        let before = self.symbols.iter().filter(|symbol| symbol.address <= address);
        before.max_by_key(|symbol| (symbol.address, symbol.size)).map_or("?", |symbol| &symbol.name)
    }
}
