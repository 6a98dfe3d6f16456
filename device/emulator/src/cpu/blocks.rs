//! Decodes each stretch of code once, and keeps it. The bus refuses to overwrite code that has been decoded.

use std::collections::HashSet;

use anyhow::Result;

use super::{
    decode::decode,
    op::{Instruction, Op, System},
};
use crate::bus::{Bus, CACHE_LINE_BYTES, FLASH_CODE, ROM};

/// Interrupts are taken between blocks, so this bounds how long one waits.
const LONGEST_BLOCK: u8 = 48;

/// A block runs straight on through conditional branches, and its last instruction always leaves it.
pub struct Blocks {
    /// For each address of code, where in `instructions` the block that starts there is, or 0 if it is not yet built.
    starts: Vec<u32>,
    instructions: Vec<Instruction>,
    hooked: HashSet<u32>,
    /// A loop's body is reached only through its LOOP instruction, so its end is known before the body is decoded.
    loop_ends: HashSet<u32>,
}

impl Blocks {
    /// The processor will stop at the start of each function in `hooked`.
    pub fn new(hooked: HashSet<u32>) -> Self {
        let placeholder = Instruction { op: Op::Nop, pc: 0, bytes: 0, highest: 0, cycles: 0 };
        let starts = vec![0; (FLASH_CODE.end - ROM.start) as usize];
        Self { starts, instructions: vec![placeholder], hooked, loop_ends: HashSet::new() }
    }

    /// The block that starts at `pc`, followed by unrelated ones.
    #[inline(always)]
    pub(super) fn at(&mut self, pc: u32, bus: &mut Bus) -> Result<&[Instruction]> {
        let start = match self.starts.get(pc.wrapping_sub(ROM.start) as usize) {
            Some(&start @ 1..) => start as usize,
            _ => self.build(pc, bus)?,
        };
        Ok(&self.instructions[start..])
    }

    #[cold]
    fn build(&mut self, first_pc: u32, bus: &mut Bus) -> Result<usize> {
        let start = self.instructions.len();
        if ROM.contains(&first_pc) {
            self.add_step(Op::Rom, first_pc, 1);
        } else {
            self.decode_block(first_pc, bus)?;
        }
        self.starts[(first_pc - ROM.start) as usize] = start as u32;
        Ok(start)
    }

    fn add_step(&mut self, op: Op, pc: u32, cycles: u8) {
        self.instructions.push(Instruction { op, pc, bytes: 0, highest: 0, cycles });
    }

    fn decode_block(&mut self, mut pc: u32, bus: &mut Bus) -> Result<()> {
        let mut fetched_line = None;
        for cycles in 1.. {
            let mut instruction = Instruction { cycles, ..decode(pc, bus.fetch(pc)?) };
            let line = pc / CACHE_LINE_BYTES;
            if FLASH_CODE.contains(&pc) && fetched_line.replace(line) != Some(line) {
                self.add_step(Op::FetchLine(pc), pc, cycles);
            }
            match instruction.op {
                Op::Entry(bytes) if self.hooked.contains(&pc) => instruction.op = Op::HookedEntry(bytes),
                Op::System(System::Loop(_, end, _)) => _ = self.loop_ends.insert(pc + u32::from(end)),
                _ => {}
            }
            pc = instruction.next_pc();
            self.instructions.push(instruction);
            if always_leaves(instruction.op) {
                break;
            }
            if cycles == LONGEST_BLOCK || self.loop_ends.contains(&pc) {
                self.add_step(Op::EndOfBlock, pc, cycles);
                break;
            }
        }
        Ok(())
    }
}

fn always_leaves(op: Op) -> bool {
    use Op::{Call, Callx, HookedEntry, J, Jx, Retw, System, Unknown};
    matches!(op, J(_) | Jx(_) | Call(..) | Callx(..) | Retw | HookedEntry(_) | System(_) | Unknown(_))
}
