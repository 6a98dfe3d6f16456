//! Runs decoded blocks, and carries out the integer instructions. Each takes one cycle, and a jump three.

use anyhow::{Result, anyhow, bail, ensure};

use super::{
    blocks::Blocks,
    op::{Binary, BitTest, Division, Instruction, Op, Unary},
    state::{
        Cpu, PS_EXCM, PS_INTLEVEL,
        special::{INTENABLE, LBEG, LCOUNT, LEND, PS, SAR, SCOMPARE1},
    },
};
use crate::bus::Bus;

const JUMP_CYCLES: u64 = 2;

/// At this interrupt level and above, watchpoints are off.
const DEBUG_LEVEL: u32 = 6;

/// The processor has stopped at the start of a function, before its ENTRY has turned the window.
#[derive(Clone, Copy)]
pub struct Hooked {
    pub address: u32,
    /// The size of the frame that the function would open.
    pub(super) frame_bytes: u32,
}

enum Flow {
    Next,
    Jump(u32),
    /// The instruction is done, and may have raised or unmasked an interrupt.
    Pause,
    Hook {
        frame_bytes: u32,
    },
}

impl Cpu {
    /// Runs until the bus's next event, or until a hooked function is called.
    pub fn run(&mut self, bus: &mut Bus, blocks: &mut Blocks) -> Result<Option<Hooked>> {
        while bus.now < bus.next_event {
            let pending = (self.software_interrupts | bus.peripherals.interrupt_lines) & self.special[INTENABLE];
            if pending != 0 {
                self.interrupt(pending);
            }
            if self.is_waiting {
                bus.now = bus.next_event;
                break;
            }
            for instruction in blocks.at(self.pc, bus)? {
                let flow = if instruction.highest > self.highest_free {
                    Ok(Flow::Jump(self.spill(instruction.pc)))
                } else {
                    self.execute(instruction, bus)
                };
                match flow {
                    Ok(Flow::Next) => continue,
                    Ok(Flow::Jump(target)) => (self.pc, bus.now) = (target, bus.now + JUMP_CYCLES),
                    Ok(Flow::Pause) => self.pc = self.after_loop_end(instruction.next_pc()),
                    Ok(Flow::Hook { frame_bytes }) => {
                        self.pc = instruction.pc;
                        return Ok(Some(Hooked { address: self.pc, frame_bytes }));
                    }
                    Err(error) => {
                        self.pc = instruction.pc;
                        return Err(error);
                    }
                }
                bus.now += u64::from(instruction.cycles);
                break;
            }
        }
        Ok(None)
    }

    /// Where to go on after running straight into `next_pc`, which may be the end of a hardware loop.
    #[inline(always)]
    fn after_loop_end(&mut self, next_pc: u32) -> u32 {
        if next_pc == self.special[LEND] && self.special[LCOUNT] != 0 && self.special[PS] & PS_EXCM == 0 {
            self.special[LCOUNT] -= 1;
            return self.special[LBEG];
        }
        next_pc
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, bus: &mut Bus) -> Result<Flow> {
        let branch = |is_taken: bool, offset: i16| {
            Ok(if is_taken { Flow::Jump(instruction.pc.wrapping_add_signed(offset.into())) } else { Flow::Next })
        };
        match instruction.op {
            Op::Movi(r, value) => self[r] = value,
            Op::Addi(r, s, value) => self[r] = self[s].wrapping_add(value),
            Op::Add(r, s, t) => self[r] = self[s].wrapping_add(self[t]),
            Op::Sub(r, s, t) => self[r] = self[s].wrapping_sub(self[t]),
            Op::Addx(r, s, t, shift) => self[r] = (self[s] << shift).wrapping_add(self[t]),
            Op::Subx(r, s, t, shift) => self[r] = (self[s] << shift).wrapping_sub(self[t]),
            Op::And(r, s, t) => self[r] = self[s] & self[t],
            Op::Or(r, s, t) => self[r] = self[s] | self[t],
            Op::Xor(r, s, t) => self[r] = self[s] ^ self[t],
            Op::Mull(r, s, t) => self[r] = self[s].wrapping_mul(self[t]),
            Op::Unary(r, s, kind) => self[r] = unary(kind, self[s] as i32),
            Op::Binary(r, s, t, kind) => self[r] = binary(kind, self[s], self[t]),
            Op::Divide(r, s, t, kind) => self[r] = divide(kind, self[s], self[t])?,
            Op::MoveIf(r, s, t, condition) => self[r] = if self.meets(t, condition) { self[s] } else { self[r] },

            Op::Slli(r, s, shift) => self[r] = self[s] << shift,
            Op::Srai(r, t, shift) => self[r] = (self[t] as i32 >> shift) as u32,
            Op::Extui(r, t, shift, mask) => self[r] = self[t] >> shift & mask,
            Op::Sext(r, s, dropped) => self[r] = ((self[s] << dropped) as i32 >> dropped) as u32,
            Op::Ssr(s) => self.special[SAR] = self[s] % 32,
            Op::Ssl(s) => self.special[SAR] = 32 - self[s] % 32,
            Op::Ssa8l(s) => self.special[SAR] = self[s] % 4 * 8,
            Op::Ssa8b(s) => self.special[SAR] = 32 - self[s] % 4 * 8,
            Op::Ssai(amount) => self.special[SAR] = amount.into(),
            Op::Src(r, s, t) => self[r] = self.funnel_shift(self[s], self[t]),
            Op::Srl(r, t) => self[r] = self.funnel_shift(0, self[t]),
            Op::Sll(r, s) => self[r] = self.funnel_shift(self[s], 0),
            Op::Sra(r, t) => self[r] = (i64::from(self[t] as i32) >> self.special[SAR]) as u32,

            Op::L8ui(t, s, offset) => self[t] = bus.load::<1>(self[s].wrapping_add(offset))?,
            Op::L16ui(t, s, offset) => self[t] = bus.load::<2>(self[s].wrapping_add(offset))?,
            Op::L16si(t, s, offset) => self[t] = bus.load::<2>(self[s].wrapping_add(offset))? as i16 as u32,
            Op::L32i(t, s, offset) => self[t] = bus.load::<4>(self[s].wrapping_add(offset))?,
            Op::L32r(t, address) => self[t] = bus.load::<4>(address)?,
            Op::S8i(t, s, offset) => return self.store::<1>(bus, self[s].wrapping_add(offset), self[t]),
            Op::S16i(t, s, offset) => return self.store::<2>(bus, self[s].wrapping_add(offset), self[t]),
            Op::S32i(t, s, offset) => return self.store::<4>(bus, self[s].wrapping_add(offset), self[t]),
            Op::S32c1i(t, s, offset) => {
                let (address, value) = (self[s].wrapping_add(offset), self[t]);
                self[t] = bus.load::<4>(address)?;
                if self[t] == self.special[SCOMPARE1] {
                    return self.store::<4>(bus, address, value);
                }
            }

            Op::Beq(s, t, offset) => return branch(self[s] == self[t], offset),
            Op::Bne(s, t, offset) => return branch(self[s] != self[t], offset),
            Op::Blt(s, t, offset) => return branch((self[s] as i32) < self[t] as i32, offset),
            Op::Bge(s, t, offset) => return branch(self[s] as i32 >= self[t] as i32, offset),
            Op::Bltu(s, t, offset) => return branch(self[s] < self[t], offset),
            Op::Bgeu(s, t, offset) => return branch(self[s] >= self[t], offset),
            Op::BranchOnBits(s, t, offset, test, flag) => {
                return branch(passes(test, self[s], self[t]) == flag, offset);
            }
            Op::Beqi(s, offset, value) => return branch(self[s] == value, offset),
            Op::Bnei(s, offset, value) => return branch(self[s] != value, offset),
            Op::Blti(s, offset, value) => return branch((self[s] as i32) < value, offset),
            Op::Bgei(s, offset, value) => return branch(self[s] as i32 >= value, offset),
            Op::Bltui(s, offset, value) => return branch(self[s] < value, offset),
            Op::Bgeui(s, offset, value) => return branch(self[s] >= value, offset),
            Op::Bbci(s, offset, mask) => return branch(self[s] & mask == 0, offset),
            Op::Bbsi(s, offset, mask) => return branch(self[s] & mask != 0, offset),
            Op::BranchOnBoolean(s, offset, flag) => return branch(self.boolean(s) == flag, offset),

            Op::J(target) => return Ok(Flow::Jump(target)),
            Op::Jx(s) => return Ok(Flow::Jump(self[s])),
            Op::Call(increment, target) => {
                self.link(increment, instruction.next_pc());
                return Ok(Flow::Jump(target));
            }
            Op::Callx(increment, s) => {
                let target = self[s];
                self.link(increment, instruction.next_pc());
                return Ok(Flow::Jump(target));
            }
            Op::Entry(_) | Op::HookedEntry(_) if self.call_increment() * 4 > self.highest_free => {
                return Ok(Flow::Jump(self.spill(instruction.pc)));
            }
            Op::Entry(bytes) => self.open_frame(bytes),
            Op::Retw => return self.close_frame(instruction.pc).map(Flow::Jump),
            Op::Nop => {}

            Op::Float(op) => self.execute_float(op, bus)?,
            Op::System(op) => return Ok(self.execute_system(op, instruction, bus)?.map_or(Flow::Pause, Flow::Jump)),
            Op::Unknown(word) => bail!("the instruction {word:#08x} is illegal or not modelled"),

            Op::FetchLine(address) => bus.fill_cache(address)?,
            Op::EndOfBlock => return Ok(Flow::Pause),
            Op::HookedEntry(frame_bytes) => return Ok(Flow::Hook { frame_bytes }),
            Op::Rom => return Ok(Flow::Hook { frame_bytes: 0 }),
        }
        Ok(Flow::Next)
    }

    #[inline(always)]
    fn funnel_shift(&self, high: u32, low: u32) -> u32 {
        ((u64::from(high) << 32 | u64::from(low)) >> self.special[SAR]) as u32
    }

    #[inline(always)]
    fn store<const N: usize>(&self, bus: &mut Bus, address: u32, value: u32) -> Result<Flow> {
        if address == self.guarded && self.special[PS] & PS_INTLEVEL < DEBUG_LEVEL {
            return Err(hit_guard(address));
        }
        Ok(if bus.store::<N>(address, value)? { Flow::Next } else { Flow::Pause })
    }
}

#[cold]
fn hit_guard(address: u32) -> anyhow::Error {
    anyhow!("a store hit the guarded address {address:#x}, so a stack has overflowed")
}

#[inline(always)]
fn unary(kind: Unary, value: i32) -> u32 {
    match kind {
        Unary::Neg => value.wrapping_neg() as u32,
        Unary::Abs => value.unsigned_abs(),
        Unary::Nsa => (value ^ value >> 31).leading_zeros() - 1,
        Unary::Nsau => value.leading_zeros(),
        Unary::Clamps(bits) => value.clamp(-(1 << bits), (1 << bits) - 1) as u32,
    }
}

#[inline(always)]
fn binary(kind: Binary, s: u32, t: u32) -> u32 {
    match kind {
        Binary::Min => (s as i32).min(t as i32) as u32,
        Binary::Max => (s as i32).max(t as i32) as u32,
        Binary::Minu => s.min(t),
        Binary::Maxu => s.max(t),
        Binary::Mul16u => (s & 0xFFFF) * (t & 0xFFFF),
        Binary::Mul16s => (i32::from(s as i16) * i32::from(t as i16)) as u32,
        Binary::Muluh => ((u64::from(s) * u64::from(t)) >> 32) as u32,
        Binary::Mulsh => ((i64::from(s as i32) * i64::from(t as i32)) >> 32) as u32,
    }
}

fn divide(kind: Division, s: u32, t: u32) -> Result<u32> {
    ensure!(t != 0, "division by zero");
    Ok(match kind {
        Division::Quou => s / t,
        Division::Quos => (s as i32).wrapping_div(t as i32) as u32,
        Division::Remu => s % t,
        Division::Rems => (s as i32).wrapping_rem(t as i32) as u32,
    })
}

#[inline(always)]
fn passes(test: BitTest, value: u32, operand: u32) -> bool {
    match test {
        BitTest::None => value & operand == 0,
        BitTest::All => value & operand == operand,
        BitTest::Clear => value >> (operand % 32) & 1 == 0,
    }
}
