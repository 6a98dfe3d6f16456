//! Measures Espressif's binary libraries for the radio, in the version that the firmware locks.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use object::{
    Object, ObjectSection, SectionFlags,
    elf::{SHF_ALLOC, SHF_WRITE},
    read::archive::ArchiveFile,
};
use serde_json::Value;

/// Bluetooth, mesh and phone set-up, which a plain station never calls.
const UNUSED: [&str; 3] = ["libbtdm_app.a", "libmesh.a", "libsmartconfig.a"];

/// Upper bounds, since the linker drops what is not used.
#[derive(Default)]
pub struct Libraries {
    pub ram_bytes: u64,
    pub flash_bytes: u64,
}

impl Libraries {
    pub fn measure(root: &Path) -> Result<Self> {
        let mut libraries = Self::default();
        for entry in fs::read_dir(folder(root)?)? {
            let path = entry?.path();
            if !UNUSED.iter().any(|name| path.ends_with(name)) {
                libraries.add(&fs::read(&path)?).with_context(|| format!("cannot read {}", path.display()))?;
            }
        }
        ensure!(libraries.ram_bytes > 0, "found none of the radio's libraries");
        Ok(libraries)
    }

    fn add(&mut self, archive: &[u8]) -> Result<()> {
        for member in ArchiveFile::parse(archive)?.members() {
            for section in object::File::parse(member?.data(archive)?)?.sections() {
                let SectionFlags::Elf { sh_flags } = section.flags() else { continue };
                if sh_flags & u64::from(SHF_ALLOC) != 0 {
                    let is_in_ram = sh_flags & u64::from(SHF_WRITE) != 0 || section.name()?.starts_with(".dram");
                    self.ram_bytes += if is_in_ram { section.size() } else { 0 };
                    self.flash_bytes += section.file_range().map_or(0, |(_, bytes)| bytes);
                }
            }
        }
        Ok(())
    }
}

fn folder(root: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--locked", "--format-version=1", "--manifest-path=device/firmware/Cargo.toml"]);
    let output = cargo.current_dir(root).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "cargo metadata failed");
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|package| package["name"] == "esp-wifi-sys-esp32").map(|it| &it["manifest_path"]);
    Ok(Path::new(manifest.and_then(Value::as_str).context("the radio's crate is missing")?).with_file_name("libs"))
}
