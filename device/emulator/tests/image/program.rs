//! The `twenty48-emulator` program: its scripts, and how it stops at what it cannot run.

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::firmware_folder;

pub const IMAGE: &str = "twenty48-cyd.bin";
pub const ELF: &str = "twenty48-firmware.elf";
const APP: usize = 0x10000;

/// Runs a script in `folder`. Returns its last line of output, or its error.
fn run(folder: &TempDir, firmware: &Path, script: &str) -> Result<Value, String> {
    fs::write(folder.path().join("script"), script).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_twenty48-emulator"));
    command.current_dir(folder).args(["--script", "script", "--flash", "flash", "--firmware"]).arg(firmware);
    let output = command.output().unwrap();
    match output.status.code() {
        Some(0) => Ok(serde_json::from_str(str::from_utf8(&output.stdout).unwrap().lines().last().unwrap()).unwrap()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

#[track_caller]
fn assert_fails(outcome: Result<Value, String>, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn files_that_are_no_firmware_are_refused_with_their_cause() {
    let folder = TempDir::new().unwrap();
    let refusal = || run(&folder, folder.path(), "state");
    assert_fails(refusal(), "which `cargo xtask firmware` writes");
    fs::write(folder.path().join(IMAGE), vec![0; 4 << 20]).unwrap();
    fs::write(folder.path().join(ELF), "my notes").unwrap();
    assert_fails(refusal(), "reaches into the saves");
    fs::write(folder.path().join(IMAGE), "").unwrap();
    assert_fails(refusal(), "is no ELF file");
}

#[test]
#[ignore = "needs the firmware"]
fn the_simulator_s_scripts_and_flash_files_work() {
    let (folder, firmware) = (TempDir::new().unwrap(), firmware_folder());
    let script = "swipe 120 100 120 200\nswipe 120 200 120 100\nwifi off\npress Menu\nscreenshot menu.png\npress Back";
    let played = run(&folder, &firmware, script).unwrap();
    assert!(played["turn"] != 0 && played["screen"] == "game" && folder.path().join("menu.png").exists());
    assert_eq!(run(&folder, &firmware, "state").unwrap(), played);
    assert_eq!(run(&folder, &firmware, "boot 100").unwrap()["screen"], "panel");
    assert_fails(run(&folder, &firmware, "key left"), "line 1: this device has no D-pad");
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn the_network_refuses_a_namespace_that_is_in_use() {
    let script = r#"PATH=$PATH:/sbin ip link set lo up && exec "$0" --script /dev/null --network true --firmware "$1""#;
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c", script, env!("CARGO_BIN_EXE_twenty48-emulator")]);
    let error = String::from_utf8(command.arg(firmware_folder()).output().unwrap().stderr).unwrap();
    assert!(error.contains("the network needs a namespace of its own"), "{error}");
}

fn word(image: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(*image[offset..].first_chunk().unwrap()) as usize
}

/// Where in the image the bytes for an address lie.
pub fn offset_of(image: &[u8], address: usize) -> usize {
    let mut header = APP + 24;
    while !(word(image, header)..word(image, header) + word(image, header + 4)).contains(&address) {
        header += 8 + word(image, header + 4);
    }
    header + 8 + address - word(image, header)
}

#[test]
#[ignore = "needs the firmware"]
fn it_stops_at_whatever_it_does_not_model() {
    let (folder, image) = (TempDir::new().unwrap(), fs::read(firmware_folder().join(IMAGE)).unwrap());
    fs::copy(firmware_folder().join(ELF), folder.path().join(ELF)).unwrap();
    let entry = offset_of(&image, word(&image, APP + 4));

    // movi a2, 0x3FF; slli a2, a2, 20; addmi a2, a2, 0x1000. That is the address of the AES peripheral.
    let point_at_aes = [0x22, 0xA3, 0xFF, 0xC0, 0x22, 0x01, 0x22, 0xD2, 0x10];
    let (point_at_1, load, store) = ([0x22, 0xA0, 0x01], [0x32, 0x22, 0x00], [0x22, 0x62, 0x00]);
    for (offset, bytes, cause) in [
        (entry, vec![0, 0, 0], "the instruction 0x000000 is illegal or not modelled"),
        (entry, [&point_at_aes[..], &load].concat(), "0x3ff01000 is read, and its peripheral is not modelled"),
        (entry, [&point_at_aes[..], &store].concat(), "0x3ff01000 is written, and its peripheral is not modelled"),
        (entry, [point_at_1, load].concat(), "a load of 4 bytes at 0x1 is not aligned"),
        (entry, [point_at_1, store].concat(), "4 bytes cannot be stored at 0x1"),
        // waiti 0, with no interrupt to come.
        (entry, vec![0x00, 0x70, 0x00], "it has hung"),
        (APP + 4, 0x4000_0400u32.to_le_bytes().into(), "the ROM's function"),
        (APP + 4, vec![0; 4], "no code lies at 0x0"),
        (APP, vec![0], "the image has no app at 0x10000"),
        (offset_of(&image, 0x400E_0000), vec![0; 16], "the image and the ELF file are from different builds"),
    ] {
        let mut patched = image.clone();
        patched[offset..][..bytes.len()].copy_from_slice(&bytes);
        fs::write(folder.path().join(IMAGE), patched).unwrap();
        assert_fails(run(&folder, folder.path(), "state"), cause);
    }
}
