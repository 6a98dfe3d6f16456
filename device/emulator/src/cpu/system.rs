//! Carries out the instructions that work on special registers, windows and exceptions.

use anyhow::{Result, bail, ensure};

use super::{
    op::{Instruction, LoopIf, System},
    state::{
        Cpu, PS_EXCM, PS_INTLEVEL, PS_OWB,
        special::{
            CCOUNT, DBREAKA0, DBREAKC0, EPC1, EPS2, INTCLEAR, INTENABLE, INTSET, LBEG, LCOUNT, LEND, PS, SAR,
            WINDOWBASE, WINDOWSTART,
        },
    },
};
use crate::bus::Bus;

const CAUSE_ALLOCA: u32 = 5;

/// The interrupt lines that software raises, and those of the core's own three timers.
const SOFTWARE_LINES: u32 = 1 << 7 | 1 << 29;
const TIMER_LINES: u32 = 1 << 6 | 1 << 15 | 1 << 16;

/// In DBREAKC: the watchpoint is for stores.
const WATCH_STORES: u32 = 1 << 31;

impl Cpu {
    /// Returns where it jumps to, if it does.
    pub(super) fn execute_system(&mut self, op: System, instruction: &Instruction, bus: &Bus) -> Result<Option<u32>> {
        let mut target = None;
        match op {
            System::Rsr(t, number) => self[t] = self.read_special(number.into(), bus),
            System::Wsr(t, number) => self.write_special(number.into(), self[t])?,
            System::Xsr(t, number) => {
                let old = self.read_special(number.into(), bus);
                let new = std::mem::replace(&mut self[t], old);
                self.write_special(number.into(), new)?;
            }
            System::Rur(r, number) => self[r] = self.user[usize::from(number)],
            System::Wur(t, number) => self.user[usize::from(number)] = self[t],
            System::Rsil(t, level) => {
                self[t] = self.special[PS];
                self.set_interrupt_level(level);
            }
            System::Waiti(level) => {
                self.set_interrupt_level(level);
                self.is_waiting = true;
            }
            // The firmware uses this only to ask whether a debugger is attached.
            System::Rer(t) => self[t] = 0,
            System::Rotw(groups) => self.turn_window(self.window + u32::from(groups)),
            // The stack pointer may move only while the caller's frame is in registers.
            System::Movsp(..) if self.frames_ahead() >> 12 & 7 == 0 => {
                target = Some(self.exception(instruction.pc, CAUSE_ALLOCA));
            }
            System::Movsp(t, s) => self[t] = self[s],
            System::Rfe => target = Some(self.leave_exception()),
            System::Rfwo | System::Rfwu => {
                let is_filled = u32::from(matches!(op, System::Rfwu));
                self.special[WINDOWSTART] = self.special[WINDOWSTART] & !(1 << self.window) | is_filled << self.window;
                self.turn_window((self.special[PS] & PS_OWB) >> 8);
                target = Some(self.leave_exception());
            }
            System::Rfi(level) => {
                self.special[PS] = self.special[EPS2 + usize::from(level) - 2];
                target = Some(self.special[EPC1 + usize::from(level) - 1]);
            }
            System::Loop(s, end, condition) => {
                self.special[LCOUNT] = self[s].wrapping_sub(1);
                (self.special[LBEG], self.special[LEND]) = (instruction.next_pc(), instruction.pc + u32::from(end));
                let is_skipped = match condition {
                    LoopIf::Always => false,
                    LoopIf::NotZero => self[s] == 0,
                    LoopIf::Positive => self[s] as i32 <= 0,
                };
                target = is_skipped.then_some(self.special[LEND]);
            }
        }
        self.update_highest_free();
        Ok(target)
    }

    fn set_interrupt_level(&mut self, level: u8) {
        self.special[PS] = self.special[PS] & !PS_INTLEVEL | u32::from(level);
    }

    fn leave_exception(&mut self) -> u32 {
        self.special[PS] &= !PS_EXCM;
        self.special[EPC1]
    }

    fn read_special(&self, number: usize, bus: &Bus) -> u32 {
        match number {
            WINDOWBASE => self.window,
            CCOUNT => bus.now as u32,
            INTSET => self.software_interrupts | bus.peripherals.interrupt_lines,
            _ => self.special[number],
        }
    }

    fn write_special(&mut self, number: usize, value: u32) -> Result<()> {
        match number {
            WINDOWBASE => self.turn_window(value),
            INTSET => self.software_interrupts |= value & SOFTWARE_LINES,
            INTCLEAR => self.software_interrupts &= !value,
            SAR => self.special[SAR] = value % 64,
            CCOUNT => bail!("setting the cycle count is not modelled"),
            _ => self.special[number] = value,
        }
        ensure!(self.special[INTENABLE] & TIMER_LINES == 0, "the core's own timers are not modelled");
        self.guarded = if self.special[DBREAKC0] & WATCH_STORES == 0 { 0 } else { self.special[DBREAKA0] };
        Ok(())
    }
}
