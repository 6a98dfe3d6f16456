//! Lets the emulator watch or replace a function of the firmware, and call the firmware's functions in turn.

use anyhow::Result;

use super::{
    execute::Hooked,
    op::Reg,
    state::{Cpu, return_address},
};
use crate::bus::Bus;

/// What a call and its return are charged when the emulator replaces the function.
const CALL_CYCLES: u64 = 20;

/// Functions of the firmware are called with CALL8, so their arguments start at a10.
const OUTGOING_INCREMENT: u8 = 2;
const OUTGOING_ARGUMENTS: u8 = 10;

const DEEPEST_BACKTRACE: usize = 24;

/// A call that has reached a hook. The window has not turned yet, so the registers in view are the caller's.
pub struct Call<'a> {
    pub bus: &'a mut Bus,
    cpu: &'a mut Cpu,
    hooked: Hooked,
}

impl<'a> Call<'a> {
    pub fn new(cpu: &'a mut Cpu, bus: &'a mut Bus, hooked: Hooked) -> Self {
        Self { bus, cpu, hooked }
    }

    /// The register that the callee would know by this number.
    fn callees(&self, number: u8) -> Reg {
        Reg(self.cpu.call_increment() * 4 + number)
    }

    pub fn arguments<const N: usize>(&self) -> [u32; N] {
        std::array::from_fn(|index| self.cpu[self.callees(2 + index as u8)])
    }

    pub fn callers_stack_pointer(&self) -> u32 {
        self.cpu[Reg(1)]
    }

    /// Lets the function run as it is. A function in the ROM cannot.
    pub fn proceed(self) -> Result<()> {
        const ENTRY_BYTES: u32 = 3;
        self.cpu.open_frame(self.hooked.frame_bytes);
        self.cpu.pc += ENTRY_BYTES;
        Ok(())
    }

    /// Has another function run in its place, with the same arguments.
    pub fn jump(self, address: u32) -> Result<()> {
        self.cpu.pc = address;
        Ok(())
    }

    /// Returns to the caller.
    pub fn finish(self, result: u32) -> Result<()> {
        let (first, back_to) = (self.callees(2), return_address(self.cpu[self.callees(0)]));
        self.cpu[first] = result;
        self.bus.now += CALL_CYCLES;
        self.jump(back_to)
    }

    pub fn finish_wide(self, result: u64) -> Result<()> {
        let second = self.callees(3);
        self.cpu[second] = (result >> 32) as u32;
        self.finish(result as u32)
    }

    /// Opens a frame for a function of the emulator's own, which is a hook on a spare address in the ROM. That hook runs
    /// next, and again after each call that it makes, until it closes the frame.
    pub fn open_frame(self, bytes: u32, body: u32) -> Result<()> {
        self.cpu.open_frame(bytes);
        self.jump(body)
    }

    /// A hook with a frame of its own starts with this. `None` means that an older frame is being spilled to free the
    /// registers, after which the hook runs again.
    pub fn claim_frame(self) -> Option<Frame<'a>> {
        if self.cpu.highest_free < 15 {
            self.cpu.pc = self.cpu.spill(self.hooked.address);
            return None;
        }
        Some(Frame { bus: self.bus, cpu: self.cpu })
    }
}

/// A frame that [`Call::open_frame`] opened, with all its registers free.
pub struct Frame<'a> {
    pub bus: &'a mut Bus,
    cpu: &'a mut Cpu,
}

impl Frame<'_> {
    /// The start of the frame's own bytes.
    pub fn stack_pointer(&self) -> u32 {
        self.cpu[Reg(1)]
    }

    /// What the last call returned.
    pub fn result(&self) -> u32 {
        self.cpu[Reg(OUTGOING_ARGUMENTS)]
    }

    pub fn call(self, function: u32, arguments: &[u32]) -> Result<()> {
        for (register, &argument) in (OUTGOING_ARGUMENTS..16).zip(arguments) {
            self.cpu[Reg(register)] = argument;
        }
        self.cpu.link(OUTGOING_INCREMENT, self.cpu.pc);
        self.cpu.pc = function;
        Ok(())
    }

    pub fn close(self) -> Result<()> {
        self.cpu.pc = self.cpu.close_frame(self.cpu.pc)?;
        Ok(())
    }
}

impl Cpu {
    /// The address of the current instruction, and then those that its callers return to.
    pub fn backtrace(&self, bus: &mut Bus) -> Vec<u32> {
        let mut addresses = vec![self.pc];
        let (mut window, mut is_in_registers) = (self.window, true);
        let [mut a0, mut stack_pointer, ..] = self.group(window);
        while a0 >> 30 != 0 && addresses.len() < DEEPEST_BACKTRACE {
            addresses.push(return_address(a0));
            window = window.wrapping_sub(a0 >> 30);
            is_in_registers &= self.is_live(window);
            if is_in_registers {
                [a0, stack_pointer, ..] = self.group(window);
            } else {
                // A spilled frame's a0 and a1 lie just under its callee's stack pointer.
                let Ok(bytes) = bus.ram(stack_pointer.wrapping_sub(16), 8) else { break };
                [a0, stack_pointer] = [0, 1].map(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
            }
        }
        addresses
    }
}
