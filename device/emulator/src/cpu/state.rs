//! The processor's registers, and the rules of its register windows and exceptions.
//!
//! The firmware's own vectors spill and fill the windows, as on the chip.

use std::ops::{Index, IndexMut};

use anyhow::{Result, ensure};

use super::op::{Condition, Reg};
use crate::bus::ROM;

/// The numbers of the special registers.
pub mod special {
    pub const LBEG: usize = 0;
    pub const LEND: usize = 1;
    pub const LCOUNT: usize = 2;
    pub const SAR: usize = 3;
    pub const BR: usize = 4;
    pub const SCOMPARE1: usize = 12;
    pub const WINDOWBASE: usize = 72;
    pub const WINDOWSTART: usize = 73;
    pub const DBREAKA0: usize = 144;
    pub const DBREAKC0: usize = 160;
    pub const EPC1: usize = 177;
    pub const EPS2: usize = 194;
    pub const CPENABLE: usize = 224;
    pub const INTSET: usize = 226;
    pub const INTCLEAR: usize = 227;
    pub const INTENABLE: usize = 228;
    pub const PS: usize = 230;
    pub const VECBASE: usize = 231;
    pub const EXCCAUSE: usize = 232;
    pub const CCOUNT: usize = 234;
    pub const PRID: usize = 235;
}
use special::{BR, CPENABLE, EPC1, EPS2, EXCCAUSE, PRID, PS, VECBASE, WINDOWSTART};

/// The fields of the processor's state register.
pub const PS_INTLEVEL: u32 = 0xF;
pub const PS_EXCM: u32 = 0x10;
const PS_UM: u32 = 0x20;
pub const PS_OWB: u32 = 0xF00;
const PS_CALLINC: u32 = 0x3_0000;
const PS_WOE: u32 = 0x4_0000;

const CAUSE_LEVEL_1_INTERRUPT: u32 = 4;
/// Interrupts up to this level are masked while an exception is handled.
const EXCM_LEVEL: u32 = 3;
const INTERRUPT_LEVELS: [u8; 32] =
    [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 1, 1, 7, 3, 5, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 3, 4, 3, 4, 5];

/// One Xtensa LX6 core. Indexing it gives an address register of the current window.
pub struct Cpu {
    pub(super) pc: u32,
    /// A copy of the four groups of `physical` that are in view. It is written back when the window turns.
    view: [[u32; 4]; 4],
    physical: [[u32; 4]; 16],
    pub(super) window: u32,
    /// The highest register in view that no older frame holds.
    pub(super) highest_free: u8,
    pub(super) special: [u32; 256],
    pub(super) user: [u32; 256],
    pub(super) floats: [f32; 16],
    pub(super) software_interrupts: u32,
    /// The address that a watchpoint guards against stores. esp-hal puts it at the end of the running task's stack.
    pub(super) guarded: u32,
    pub(super) is_waiting: bool,
}

impl Index<Reg> for Cpu {
    type Output = u32;

    #[inline(always)]
    fn index(&self, register: Reg) -> &u32 {
        &self.view.as_flattened()[register.index()]
    }
}

impl IndexMut<Reg> for Cpu {
    #[inline(always)]
    fn index_mut(&mut self, register: Reg) -> &mut u32 {
        &mut self.view.as_flattened_mut()[register.index()]
    }
}

/// A windowed call keeps its increment in the top two bits of the return address.
pub fn return_address(a0: u32) -> u32 {
    a0 & 0x3FFF_FFFF | ROM.start
}

impl Cpu {
    /// As the bootloader leaves it, about to call `entry`.
    pub fn new(entry: u32, stack_pointer: u32) -> Self {
        let mut special = [0; 256];
        special[PS] = PS_WOE | 2 << 16 | PS_UM;
        special[WINDOWSTART] = 1;
        special[PRID] = 0xCDCD;
        special[VECBASE] = ROM.start;
        special[CPENABLE] = 255;
        Self {
            pc: entry,
            view: [[0, stack_pointer, 0, 0], [0; 4], [0; 4], [0; 4]],
            physical: [[0; 4]; 16],
            window: 0,
            highest_free: 15,
            special,
            user: [0; 256],
            floats: [0.0; 16],
            software_interrupts: 0,
            guarded: 0,
            is_waiting: false,
        }
    }

    #[inline(always)]
    pub(super) fn boolean(&self, register: Reg) -> bool {
        self.special[BR] >> register.index() & 1 == 1
    }

    #[inline(always)]
    pub(super) fn meets(&self, register: Reg, condition: Condition) -> bool {
        match condition {
            Condition::Zero => self[register] == 0,
            Condition::NotZero => self[register] != 0,
            Condition::Negative => (self[register] as i32) < 0,
            Condition::NotNegative => (self[register] as i32) >= 0,
            Condition::False => !self.boolean(register),
            Condition::True => self.boolean(register),
        }
    }

    /// The first four registers of a window.
    pub(super) fn group(&self, window: u32) -> [u32; 4] {
        let ahead = window.wrapping_sub(self.window) % 16;
        *self.view.get(ahead as usize).unwrap_or(&self.physical[window as usize % 16])
    }

    /// Whether a frame that starts at this window is still in registers.
    pub(super) fn is_live(&self, window: u32) -> bool {
        self.special[WINDOWSTART] >> (window % 16) & 1 == 1
    }

    /// A bit for each group of four registers after the current one, set where a live frame starts.
    pub(super) fn frames_ahead(&self) -> u32 {
        (self.special[WINDOWSTART] | self.special[WINDOWSTART] << 16) >> (self.window + 1)
    }

    /// This must follow each change to the window, to WINDOWSTART or to PS.
    pub(super) fn update_highest_free(&mut self) {
        let is_checked = self.special[PS] & (PS_WOE | PS_EXCM) == PS_WOE;
        let free_groups = if is_checked { (self.frames_ahead() | 8).trailing_zeros() } else { 3 };
        self.highest_free = free_groups as u8 * 4 + 3;
    }

    pub(super) fn turn_window(&mut self, window: u32) {
        for (ahead, group) in self.view.iter().enumerate() {
            self.physical[(self.window as usize + ahead) % 16] = *group;
        }
        self.window = window % 16;
        for (ahead, group) in self.view.iter_mut().enumerate() {
            *group = self.physical[(self.window as usize + ahead) % 16];
        }
        self.update_highest_free();
    }

    /// By how many groups of four the function that was just called will turn the window.
    pub(super) fn call_increment(&self) -> u8 {
        ((self.special[PS] & PS_CALLINC) >> 16) as u8
    }

    #[inline(always)]
    pub(super) fn link(&mut self, increment: u8, back_to: u32) {
        if increment == 0 {
            self[Reg(0)] = back_to;
        } else {
            self[Reg(increment * 4)] = u32::from(increment) << 30 | back_to & 0x3FFF_FFFF;
            self.special[PS] = self.special[PS] & !PS_CALLINC | u32::from(increment) << 16;
        }
    }

    /// The work of ENTRY.
    pub(super) fn open_frame(&mut self, bytes: u32) {
        let (stack_pointer, window) =
            (self[Reg(1)].wrapping_sub(bytes), self.window + u32::from(self.call_increment()));
        self.special[WINDOWSTART] |= 1 << (window % 16);
        self.turn_window(window);
        self[Reg(1)] = stack_pointer;
    }

    /// The work of a RETW at `pc`. Returns where to go on: in the caller, or in the vector that fills its registers.
    pub(super) fn close_frame(&mut self, pc: u32) -> Result<u32> {
        let (a0, increment) = (self[Reg(0)], self[Reg(0)] >> 30);
        ensure!(increment != 0 && self.special[PS] & PS_EXCM == 0, "RETW has no windowed call to return from");
        let caller = self.window.wrapping_sub(increment);
        if !self.is_live(caller) {
            return Ok(self.window_exception(pc, caller, increment * 0x80 - 0x40));
        }
        self.special[WINDOWSTART] &= !(1 << self.window);
        self.turn_window(caller);
        Ok(return_address(a0))
    }

    /// Starts to spill the oldest frame, after which the instruction at `pc` runs again. Returns the vector.
    pub(super) fn spill(&mut self, pc: u32) -> u32 {
        let frames = self.frames_ahead();
        let distance = frames.trailing_zeros() + 1;
        let extra_groups = (frames >> distance).trailing_zeros().min(2);
        self.window_exception(pc, self.window + distance, extra_groups * 0x80)
    }

    fn window_exception(&mut self, pc: u32, window: u32, vector: u32) -> u32 {
        self.special[PS] = self.special[PS] & !PS_OWB | self.window << 8 | PS_EXCM;
        self.special[EPC1] = pc;
        self.turn_window(window);
        self.special[VECBASE] + vector
    }

    /// Takes an exception at `pc`, and returns its vector.
    pub(super) fn exception(&mut self, pc: u32, cause: u32) -> u32 {
        (self.special[EXCCAUSE], self.special[EPC1]) = (cause, pc);
        self.special[PS] |= PS_EXCM;
        self.update_highest_free();
        self.special[VECBASE] + if self.special[PS] & PS_UM == 0 { 0x300 } else { 0x340 }
    }

    /// Takes the most urgent of the interrupts whose bits are set, unless it is masked.
    pub(super) fn interrupt(&mut self, mut pending: u32) {
        let ps = self.special[PS];
        let mut level = 0;
        while pending != 0 {
            level = level.max(u32::from(INTERRUPT_LEVELS[pending.trailing_zeros() as usize]));
            pending &= pending - 1;
        }
        if level <= (ps & PS_INTLEVEL).max(if ps & PS_EXCM == 0 { 0 } else { EXCM_LEVEL }) {
            return;
        }
        self.is_waiting = false;
        if level == 1 {
            self.pc = self.exception(self.pc, CAUSE_LEVEL_1_INTERRUPT);
        } else {
            self.special[EPC1 + level as usize - 1] = self.pc;
            self.special[EPS2 + level as usize - 2] = ps;
            self.special[PS] = ps & !PS_INTLEVEL | level | PS_EXCM;
            self.update_highest_free();
            self.pc = self.special[VECBASE] + 0x180 + (level - 2) * 0x40;
        }
    }
}
