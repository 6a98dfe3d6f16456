//! Lints the firmware for the ESP32, and holds its RAM and flash to their budgets without a linker.

mod ir;
mod partitions;
mod radio;

use std::{
    env, fs,
    path::{self, Path},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};

const KIB: u64 = 1024;
/// `dram_seg` and `dram2_seg` in esp-hal's `ld/esp32/memory.x`.
const RAM_BYTES: u64 = 192 * KIB;
const RECLAIMED_BYTES: u64 = 98_768;
/// What esp-radio's documentation gives for a station.
const RADIO_HEAP_BYTES: u64 = 57 * KIB;
const MIN_STACK_BYTES: u64 = 40 * KIB;
const MAX_VALUE_BYTES: u64 = 4 * KIB;
const MAX_FRAME_BYTES: u64 = MIN_STACK_BYTES / 2;

/// Allowances for what only a linker can count: the statics of esp-hal, esp-rtos and esp-radio with the jump tables
/// that esp-hal puts in RAM, and all Rust code with its fonts.
const OTHER_STATICS_BYTES: u64 = 24 * KIB;
const RUST_CODE_BYTES: u64 = 1024 * KIB;

pub fn check(root: &Path) -> Result<()> {
    let folder = root.join("device/firmware");
    run(Command::new("rustfmt").args(["--check", "--edition=2024", "device/firmware/src/main.rs"]).current_dir(root))?;
    let program = ir::Program::parse(&lint(&folder)?)?;
    let radio = radio::Libraries::measure(root)?;
    check_ram(&program, radio.ram_bytes)?;
    check_frames(&program)?;

    let network_bytes =
        fs::metadata(root.join("ai/src/network/handheld.weights")).context("no handheld network")?.len();
    let app_bytes = partitions::app_bytes(&fs::read_to_string(folder.join("partitions.csv"))?)?;
    println!("Flash");
    let parts =
        [("network", network_bytes), ("radio libraries", radio.flash_bytes), ("allowance for Rust", RUST_CODE_BYTES)];
    let image_bytes = print_sum(parts);
    print_row("app partition", app_bytes);
    ensure!(image_bytes <= app_bytes, "the image may take {image_bytes} bytes, more than its partition");
    Ok(())
}

fn xtensa_cargo() -> Result<Command> {
    let has_esp = Command::new("rustup").args(["which", "--toolchain=esp", "rustc"]).output();
    let mut cargo = if has_esp.is_ok_and(|output| output.status.success()) {
        let mut rustup = Command::new("rustup");
        rustup.args(["run", "esp", "cargo"]);
        rustup
    } else if let Some(wrapper) = env::var_os("XTENSA_CARGO").filter(|wrapper| !wrapper.is_empty()) {
        // It runs in another folder, where a relative path would mean something else.
        Command::new(if Path::new(&wrapper).exists() { path::absolute(wrapper)? } else { wrapper.into() })
    } else {
        bail!("no compiler for the ESP32: run `espup install`, or set XTENSA_CARGO to a cargo that has one");
    };
    // The first two would lead back to this toolchain, and the others would replace the firmware's own flags.
    for variable in ["CARGO", "RUSTUP_TOOLCHAIN", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(variable);
    }
    Ok(cargo)
}

/// Runs clippy, and gives the optimised LLVM IR of the firmware with all that is generic over its hardware.
fn lint(folder: &Path) -> Result<String> {
    // A folder of its own, since these flags would make `cargo run` build everything again.
    let target = folder.join("target/lint");
    let ir = target.join("firmware.ll");
    let mut cargo = xtensa_cargo()?;
    cargo.current_dir(folder).args(["clippy", "--release", "--locked", "--target-dir"]).arg(&target);
    // The dependencies are only checked, so they must be told to keep the bodies of their generic functions.
    cargo.args(["--config", r#"target.xtensa-esp32-none-elf.rustflags=["-Zalways-encode-mir"]"#]);
    cargo.args(["--", "-Dwarnings", "-Clto=off", "-Cdebuginfo=0"]).arg(format!("--emit=llvm-ir={}", ir.display()));
    run(&mut cargo)?;
    fs::read_to_string(&ir).with_context(|| format!("cannot read {}; delete its folder, and try again", ir.display()))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_owned();
    let status = command.status().with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(status.success(), "{} failed: {status}", program.display());
    Ok(())
}

fn check_ram(program: &ir::Program, radio_bytes: u64) -> Result<()> {
    let sum = |kind| program.statics.iter().filter(|&&(found, _)| found == kind).map(|(_, bytes)| bytes).sum::<u64>();
    let (tasks, heap) = (sum(ir::Kind::Task), sum(ir::Kind::Reclaimed));
    ensure!(tasks > 0, "the IR shows no task, so its form must have changed");
    println!("RAM");
    let used = print_sum([
        ("tasks", tasks),
        ("other statics", sum(ir::Kind::Other)),
        ("radio libraries", radio_bytes),
        ("allowance for the esp crates", OTHER_STATICS_BYTES),
    ]);
    let stack = RAM_BYTES.saturating_sub(used);
    print_row("left for the stack", stack);
    print_row("heap, in reclaimed RAM", heap);
    ensure!(stack >= MIN_STACK_BYTES, "{stack} bytes are left for the stack, which needs {MIN_STACK_BYTES}");
    let fits = (RADIO_HEAP_BYTES..=RECLAIMED_BYTES).contains(&heap);
    ensure!(fits, "the reclaimed heap has {heap} bytes, and must have {RADIO_HEAP_BYTES} to {RECLAIMED_BYTES}");
    Ok(())
}

fn check_frames(program: &ir::Program) -> Result<()> {
    let value = program.frames.iter().max_by_key(|frame| frame.largest_bytes).context("the IR shows no function")?;
    let frame = program.frames.iter().max_by_key(|frame| frame.total_bytes).context("the IR shows no function")?;
    println!("Stack");
    print_row("largest value", value.largest_bytes);
    print_row("most values in one frame", frame.total_bytes);
    ensure!(value.largest_bytes > 0, "the IR shows no value on any stack, so its form must have changed");
    ensure!(value.largest_bytes <= MAX_VALUE_BYTES, "{} has a value over {MAX_VALUE_BYTES} bytes", value.function);
    ensure!(frame.total_bytes <= MAX_FRAME_BYTES, "{} has a frame over {MAX_FRAME_BYTES} bytes", frame.function);
    Ok(())
}

fn print_sum<const N: usize>(parts: [(&str, u64); N]) -> u64 {
    parts.iter().for_each(|&(name, bytes)| print_row(name, bytes));
    parts.iter().map(|(_, bytes)| bytes).sum()
}

fn print_row(name: &str, bytes: u64) {
    println!("  {name:<30}{bytes:>9}");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(static_bytes: u64, local_bytes: u64) -> ir::Program {
        let ir = format!(
            "@main4POOL = internal global <{{ [40 x i8], ptr }}> <{{ [40 x i8] zeroinitializer, ptr @a }}>, align 8\n\
             @HEAP = internal global [98304 x i8] undef, section \".dram2_uninit\", align 1\n\
             @MEMORY = internal unnamed_addr global [{static_bytes} x i8] c\"[9 x i8] ptr\", align 4\n\
             @FONT = private constant [900000 x i8] c\" global \"\n\
             @THEIRS = external global %\"Thing\"\n\
             define internal void @main(ptr %0) {{\n  %a = alloca [{local_bytes} x i8], align 4\n  %b = alloca i32\n}}\n"
        );
        ir::Program::parse(&ir).unwrap()
    }

    #[test]
    fn one_byte_too_many_statics_fails() {
        let room = RAM_BYTES - MIN_STACK_BYTES - OTHER_STATICS_BYTES - 44 - 1000;
        assert!(check_ram(&program(room, 8), 1000).is_ok());
        assert!(check_ram(&program(room + 1, 8), 1000).unwrap_err().to_string().starts_with("40959 bytes are left"));
    }

    #[test]
    fn a_large_value_on_the_stack_fails_with_its_function() {
        assert!(check_frames(&program(8, 4096)).is_ok());
        assert!(check_frames(&program(8, 4097)).unwrap_err().to_string().starts_with("main has a value"));
    }
}
