//! Faults in the running firmware, made by patching its main loop. The emulator must stop at each and name it.

use std::fs;

use object::{Object, ObjectSection};
use twenty48_emulator::{Emulator, Firmware, Options};

use crate::{
    hands::Device,
    program::{ELF, IMAGE, offset_of},
    support::{address_of, firmware_folder},
};

/// The main loop calls this once the first picture is on the screen.
const PATCHED: &str = "twenty48_firmware::probe::describe";

/// The few Xtensa instructions that the patches need. A register is given by its number.
mod asm {
    pub type Instruction = [u8; 3];

    pub const STACK_POINTER: u8 = 1;
    pub const WAITI: Instruction = [0x00, 0x70, 0x00];

    pub fn addi(to: u8, from: u8, value: i8) -> Instruction {
        [to << 4 | 2, 0xC0 | from, value as u8]
    }

    pub fn s32i(value: u8, base: u8, offset: u8) -> Instruction {
        [value << 4 | 2, 0x60 | base, offset / 4]
    }

    pub fn callx8(target: u8) -> Instruction {
        [0xE0, target, 0x00]
    }

    /// A jump to so many instructions before itself.
    pub fn jump_back(instructions: i32) -> Instruction {
        let [bytes @ .., _] = ((-3 * instructions - 4) << 6 | 6).to_le_bytes();
        bytes
    }

    /// Loads a constant a byte at a time, by way of a7: `slli to, to, 8`, `movi a7, byte`, `or to, to, a7`.
    pub fn set(to: u8, value: u32) -> Vec<Instruction> {
        let twice = to << 4 | to;
        let shift_in = |byte| [[0x80, twice, 0x11], [0x72, 0xA0, byte], [0x70, twice, 0x20]];
        value.to_be_bytes().into_iter().flat_map(shift_in).collect()
    }
}

use asm::*;

/// Boots an image whose main loop runs into `code`, and checks that the error has each of `causes`.
#[track_caller]
fn assert_stops(code: &[Instruction], causes: &[&str]) {
    let [mut image, mut elf] = [IMAGE, ELF].map(|name| fs::read(firmware_folder().join(name)).unwrap());
    // The function keeps its first instruction, which makes its frame.
    let address = u64::from(address_of(PATCHED)) + size_of::<Instruction>() as u64;
    let in_elf = {
        let file = object::File::parse(&*elf).unwrap();
        let text = file.section_by_name(".text").unwrap();
        (text.file_range().unwrap().0 + address - text.address()) as usize
    };
    let (in_image, code) = (offset_of(&image, address as usize), code.as_flattened());
    image[in_image..][..code.len()].copy_from_slice(code);
    elf[in_elf..][..code.len()].copy_from_slice(code);

    let mut device = Emulator::new(Firmware::parse(&image, &elf).unwrap(), Options::default(), None).unwrap();
    let error = device.settle().unwrap_err().to_string();
    assert!(causes.iter().all(|cause| error.contains(cause)), "{error}");
}

#[test]
#[ignore = "needs the firmware"]
fn a_main_loop_that_waits_for_ever_meets_the_watchdog() {
    // Interrupts and the radio's tasks go on meanwhile.
    assert_stops(&[WAITI, jump_back(1)], &["the watchdog was not fed for 15 s"]);
}

#[test]
#[ignore = "needs the firmware"]
fn filling_the_stack_meets_its_guard() {
    let code = [addi(2, STACK_POINTER, 0), addi(2, 2, -4), s32i(2, 2, 0), jump_back(2)];
    assert_stops(&code, &["a stack has overflowed", PATCHED]);
}

#[test]
#[ignore = "needs the firmware"]
fn a_panic_is_logged_and_resets_the_chip() {
    // The argument, in a10, is the panic's place in the source. Four words of zeros make an empty one.
    let mut code = set(2, 0);
    code.extend([0, 4, 8, 12].map(|offset| s32i(2, STACK_POINTER, offset)));
    code.extend(set(2, address_of("core::option::unwrap_failed")));
    code.extend([addi(10, STACK_POINTER, 0), callx8(2)]);
    assert_stops(&code, &["the firmware reset the chip", "called `Option::unwrap()` on a `None` value\nRestarting."]);
}

#[test]
#[ignore = "needs the firmware"]
fn running_from_flash_during_an_erase_is_stopped() {
    const CONTROLLER: u32 = 0x3FF4_2000;
    // Each is the offset of a register and its value: the saves' first sector, the write enable, and the erase.
    let writes = [(4, 0x38_0000), (0, 1 << 30), (0, 1 << 24)];
    let mut code = set(2, CONTROLLER);
    for (offset, value) in writes {
        code.extend(set(3, value));
        code.push(s32i(3, 2, offset));
    }
    code.push(jump_back(0));
    assert_stops(&code, &["flash is read at", "while it is being written", PATCHED]);
}
