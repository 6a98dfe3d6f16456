//! `cargo xtask firmware`: lints and links the firmware, checks the result, and makes its flash image.

mod linked;
mod partitions;

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use self::linked::Linked;
use crate::process::{cargo, run};

const KIB: u64 = 1024;
// Each budget is below the hard limit, so that growth is noticed while there is still room.
/// For the whole image, bootloader included. The program's partition is 3,520 KiB.
const IMAGE_BUDGET: u64 = 3200 * KIB;
/// Of the 192 KiB of data RAM. The rest is the stack. 32 KiB of the heap count as statics.
const STATICS_BUDGET: u64 = 158 * KIB;
/// Of the 128 KiB of instruction RAM.
const RAM_CODE_BUDGET: u64 = 104 * KIB;

const FLASH_IMAGE_TOOL: [&str; 3] =
    ["--locked", "--manifest-path=xtask/flash-image/Cargo.toml", "--target-dir=target/flash-image"];

/// Writes `twenty48-cyd.bin` and `twenty48-firmware.elf` in `target/firmware`. If a check fails, neither is left there.
pub fn build(root: &Path) -> Result<()> {
    let (folder, output) = (root.join("device/firmware"), root.join("target/firmware"));
    let (image, elf) = (output.join("twenty48-cyd.bin"), output.join("twenty48-firmware.elf"));
    for stale in [&image, &elf].into_iter().filter(|file| file.exists()) {
        fs::remove_file(stale)?;
    }
    let table = folder.join("partitions.csv");
    let partition_bytes = partitions::app_bytes(&fs::read_to_string(&table)?)?;

    let sources = ["device/firmware/build.rs", "device/firmware/src/main.rs", "xtask/flash-image/src/main.rs"];
    run(Command::new("rustfmt").args(["--check", "--edition=2024"]).args(sources).current_dir(root))?;
    run(xtensa_cargo(&folder, "clippy")?.args(["--", "-Dwarnings"]))?;
    run(cargo(root).arg("clippy").args(FLASH_IMAGE_TOOL).args(["--", "-Dwarnings"]))?;
    run(&mut xtensa_cargo(&folder, "build")?)?;
    let program = folder.join("target/xtensa-esp32-none-elf/release/twenty48-firmware");
    let linked = Linked::parse(&fs::read(&program)?).with_context(|| format!("cannot read {}", program.display()))?;
    linked.refuse_128_bit_helpers()?;

    fs::create_dir_all(&output)?;
    let unchecked = tempfile::tempdir_in(&output)?;
    let new_image = unchecked.path().join("image");
    run(cargo(root).arg("run").args(FLASH_IMAGE_TOOL).arg("--").args([&program, &table, &new_image]))?;
    check_budget("flash image", fs::metadata(&new_image)?.len(), IMAGE_BUDGET.min(partition_bytes))?;
    check_budget("statics in RAM", linked.static_bytes, STATICS_BUDGET)?;
    check_budget("code in RAM", linked.ram_code_bytes, RAM_CODE_BUDGET)?;

    fs::copy(&program, &elf)?;
    fs::rename(&new_image, &image)?;
    println!("Wrote {} and {}", image.display(), elf.display());
    Ok(())
}

/// A cargo command for the ESP32: Espressif's if espup has installed it, and otherwise one made of Debian's packages.
/// It inherits the environment, which holds the firmware's build-time settings.
fn xtensa_cargo(folder: &Path, subcommand: &str) -> Result<Command> {
    let has_esp = Command::new("rustup").args(["which", "--toolchain=esp", "rustc"]).output();
    let mut cargo = if has_esp.is_ok_and(|output| output.status.success()) {
        let mut rustup = Command::new("rustup");
        rustup.args(["run", "esp", "cargo"]);
        rustup
    } else {
        ensure!(cfg!(target_os = "linux"), "there is no compiler for the ESP32: run `espup install --targets esp32`");
        Command::new(folder.join("toolchain/xtensa-cargo"))
    };
    // The first two would lead back to the host's toolchain, and the others would replace the firmware's own flags.
    for variable in ["CARGO", "RUSTUP_TOOLCHAIN", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(variable);
    }
    cargo.current_dir(folder).args([subcommand, "--release", "--locked", "--target-dir=target"]);
    Ok(cargo)
}

fn check_budget(name: &str, bytes: u64, budget: u64) -> Result<()> {
    println!("{name:<18}{bytes:>9} of {budget:>7} bytes");
    ensure!(bytes <= budget, "the firmware is {} bytes over its budget for the {name}", bytes - budget);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_byte_over_a_budget_fails() {
        assert!(check_budget("code in RAM", 100, 100).is_ok());
        let error = check_budget("code in RAM", 101, 100).unwrap_err();
        assert_eq!(error.to_string(), "the firmware is 1 bytes over its budget for the code in RAM");
    }
}
