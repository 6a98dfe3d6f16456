//! Turns an instruction's bits into an [`Op`], by the opcode maps in the manual of the Xtensa instruction set.

use std::cell::Cell;

use super::op::{Binary, BitTest, Condition, Division, Float, Instruction, LoopIf, Op, Reg, System, Unary};

const SIGNED_CONSTANTS: [i32; 16] = [-1, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256];
const UNSIGNED_CONSTANTS: [u32; 16] = [32768, 65536, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256];

/// In the order of the opcodes, which is the same for integers and floats.
const CONDITIONS: [Condition; 6] = [
    Condition::Zero,
    Condition::NotZero,
    Condition::Negative,
    Condition::NotNegative,
    Condition::False,
    Condition::True,
];

/// Decodes the instruction at `pc`, which starts with `bytes`. What is illegal or not modelled gives [`Op::Unknown`].
pub fn decode(pc: u32, bytes: [u8; 3]) -> Instruction {
    let length = if bytes[0] & 8 == 0 { 3 } else { 2 };
    let word = u32::from_le_bytes([bytes[0], bytes[1], if length == 3 { bytes[2] } else { 0 }, 0]);
    let [op0, t, s, r, op1, op2] = [0, 4, 8, 12, 16, 20].map(|shift| (word >> shift & 15) as u8);
    let fields = Fields { pc, word, op0, t, s, r, op1, op2, highest: Cell::new(0) };
    let op = fields.op().unwrap_or(Op::Unknown(word));
    Instruction { op, pc, bytes: length, highest: fields.highest.get(), cycles: 0 }
}

struct Fields {
    pc: u32,
    word: u32,
    op0: u8,
    t: u8,
    s: u8,
    r: u8,
    op1: u8,
    op2: u8,
    highest: Cell<u8>,
}

fn sign_extend(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}

impl Fields {
    /// Notes that the instruction uses this address register.
    fn a(&self, number: u8) -> Reg {
        self.highest.set(self.highest.get().max(number));
        Reg(number)
    }

    fn a_r(&self) -> Reg {
        self.a(self.r)
    }

    fn a_s(&self) -> Reg {
        self.a(self.s)
    }

    fn a_t(&self) -> Reg {
        self.a(self.t)
    }

    fn imm8(&self) -> u32 {
        self.word >> 16
    }

    /// A call writes its return address to the first register of the callee's window.
    fn call_increment(&self) -> u8 {
        self.a(self.t % 4 * 4).0 / 4
    }

    /// The register that a conditional move tests.
    fn condition(&self) -> (Reg, Condition) {
        (if self.op2 < 12 { self.a_t() } else { Reg(self.t) }, CONDITIONS[usize::from(self.op2 - 8)])
    }

    fn op(&self) -> Option<Op> {
        let Self { pc, word, op0, t, s, r, op1, op2, .. } = *self;
        Some(match (op0, op1) {
            (0, 0) => self.rst0()?,
            (0, 1) => self.rst1()?,
            (0, 2) => self.rst2()?,
            (0, 3) => self.rst3(),
            (0, 4 | 5) => Op::Extui(self.a_r(), self.a_t(), s | (op1 & 1) << 4, (2 << op2) - 1),
            (0, 8) if op2 == 0 => Op::Float(Float::Lsx(Reg(r), self.a_s(), self.a_t())),
            (0, 8) if op2 == 4 => Op::Float(Float::Ssx(Reg(r), self.a_s(), self.a_t())),
            // L32E and S32E, which spill and fill registers.
            (0, 9) if op2 == 0 => Op::L32i(self.a_t(), self.a_s(), (u32::from(r) * 4).wrapping_sub(64)),
            (0, 9) if op2 == 4 => Op::S32i(self.a_t(), self.a_s(), (u32::from(r) * 4).wrapping_sub(64)),
            (0, 10) => Op::Float(self.fp0()?),
            (0, 11) => Op::Float(self.fp1()?),
            (1, _) => Op::L32r(self.a_t(), ((pc + 3) & !3).wrapping_add((word >> 8 | 0xFFFF_0000) << 2)),
            (2, _) => self.lsai()?,
            (3, _) if r == 0 => Op::Float(Float::Lsi(Reg(t), self.a_s(), self.imm8() as u16 * 4)),
            (3, _) if r == 4 => Op::Float(Float::Ssi(Reg(t), self.a_s(), self.imm8() as u16 * 4)),
            (5, _) => {
                Op::Call(self.call_increment(), ((pc & !3) + 4).wrapping_add_signed(sign_extend(word >> 6, 18) * 4))
            }
            (6, _) => self.si()?,
            (7, _) => self.branch_on_registers(),
            (8..=13, _) => self.narrow()?,
            _ => return None,
        })
    }

    fn rst0(&self) -> Option<Op> {
        let operands = || (self.a_r(), self.a_s(), self.a_t());
        let three = |op: fn(Reg, Reg, Reg) -> Op| op(self.a_r(), self.a_s(), self.a_t());
        Some(match self.op2 {
            0 => self.st0()?,
            1 => three(Op::And),
            2 => three(Op::Or),
            3 => three(Op::Xor),
            4 => self.st1()?,
            6 if self.s == 0 => Op::Unary(self.a_r(), self.a_t(), Unary::Neg),
            6 if self.s == 1 => Op::Unary(self.a_r(), self.a_t(), Unary::Abs),
            8 => three(Op::Add),
            12 => three(Op::Sub),
            9..=11 | 13..=15 => {
                let (r, s, t) = operands();
                (if self.op2 < 12 { Op::Addx } else { Op::Subx })(r, s, t, self.op2 % 4)
            }
            _ => return None,
        })
    }

    fn st0(&self) -> Option<Op> {
        Some(match (self.r, self.s, self.t) {
            (0, _, 8) => Op::Jx(Reg(0)),
            (0, _, 9) => Op::Retw,
            (0, _, 10) => Op::Jx(self.a_s()),
            (0, _, 12..) => Op::Callx(self.call_increment(), self.a_s()),
            (1, ..) => Op::System(System::Movsp(self.a_t(), self.a_s())),
            // The barriers have nothing to wait for.
            (2, 0, _) => Op::Nop,
            (3, 0, 0) => Op::System(System::Rfe),
            (3, 4, 0) => Op::System(System::Rfwo),
            (3, 5, 0) => Op::System(System::Rfwu),
            (3, level @ 2..=7, 1) => Op::System(System::Rfi(level)),
            (6, level, _) => Op::System(System::Rsil(self.a_t(), level)),
            (7, level, 0) => Op::System(System::Waiti(level)),
            _ => return None,
        })
    }

    fn st1(&self) -> Option<Op> {
        Some(match self.r {
            0 => Op::Ssr(self.a_s()),
            1 => Op::Ssl(self.a_s()),
            2 => Op::Ssa8l(self.a_s()),
            3 => Op::Ssa8b(self.a_s()),
            4 => Op::Ssai(self.s | (self.t & 1) << 4),
            6 => Op::System(System::Rer(self.a_t())),
            8 => Op::System(System::Rotw(self.t)),
            14 => Op::Unary(self.a_t(), self.a_s(), Unary::Nsa),
            15 => Op::Unary(self.a_t(), self.a_s(), Unary::Nsau),
            _ => return None,
        })
    }

    fn rst1(&self) -> Option<Op> {
        let Self { t, s, op2, .. } = *self;
        Some(match op2 {
            0 | 1 if t | op2 != 0 => Op::Slli(self.a_r(), self.a_s(), 32 - (t | op2 << 4)),
            2 | 3 => Op::Srai(self.a_r(), self.a_t(), s | (op2 & 1) << 4),
            4 => Op::Extui(self.a_r(), self.a_t(), s, u32::MAX),
            6 => Op::System(System::Xsr(self.a_t(), (self.word >> 8) as u8)),
            8 => Op::Src(self.a_r(), self.a_s(), self.a_t()),
            9 => Op::Srl(self.a_r(), self.a_t()),
            10 => Op::Sll(self.a_r(), self.a_s()),
            11 => Op::Sra(self.a_r(), self.a_t()),
            12 => self.binary(Binary::Mul16u),
            13 => self.binary(Binary::Mul16s),
            _ => return None,
        })
    }

    fn binary(&self, kind: Binary) -> Op {
        Op::Binary(self.a_r(), self.a_s(), self.a_t(), kind)
    }

    fn rst2(&self) -> Option<Op> {
        let divide = |kind| Op::Divide(self.a_r(), self.a_s(), self.a_t(), kind);
        Some(match self.op2 {
            0..=4 => Op::Float(Float::Logic(Reg(self.r), Reg(self.s), Reg(self.t), self.op2)),
            8 => Op::Mull(self.a_r(), self.a_s(), self.a_t()),
            10 => self.binary(Binary::Muluh),
            11 => self.binary(Binary::Mulsh),
            12 => divide(Division::Quou),
            13 => divide(Division::Quos),
            14 => divide(Division::Remu),
            15 => divide(Division::Rems),
            _ => return None,
        })
    }

    fn rst3(&self) -> Op {
        let number = (self.word >> 8) as u8;
        match self.op2 {
            0 => Op::System(System::Rsr(self.a_t(), number)),
            1 => Op::System(System::Wsr(self.a_t(), number)),
            2 => Op::Sext(self.a_r(), self.a_s(), 24 - self.t),
            3 => Op::Unary(self.a_r(), self.a_s(), Unary::Clamps(self.t + 7)),
            4 => self.binary(Binary::Min),
            5 => self.binary(Binary::Max),
            6 => self.binary(Binary::Minu),
            7 => self.binary(Binary::Maxu),
            8..=13 => {
                let (tested, condition) = self.condition();
                Op::MoveIf(self.a_r(), self.a_s(), tested, condition)
            }
            14 => Op::System(System::Rur(self.a_r(), (self.word >> 4) as u8)),
            _ => Op::System(System::Wur(self.a_t(), number)),
        }
    }

    /// The steps of division and of the square root are left out, as are the other ways to round.
    fn fp0(&self) -> Option<Float> {
        let (r, s, t) = (Reg(self.r), Reg(self.s), Reg(self.t));
        Some(match (self.op2, self.t) {
            (0, _) => Float::Add(r, s, t),
            (1, _) => Float::Sub(r, s, t),
            (2, _) => Float::Mul(r, s, t),
            (4, _) => Float::Madd(r, s, t),
            (5, _) => Float::Msub(r, s, t),
            (9, scale) => Float::Trunc(self.a_r(), s, scale),
            (12, scale) => Float::FromSigned(r, self.a_s(), scale),
            (13, scale) => Float::FromUnsigned(r, self.a_s(), scale),
            (14, scale) => Float::Utrunc(self.a_r(), s, scale),
            (15, 0) => Float::Mov(r, s),
            (15, 1) => Float::Abs(r, s),
            (15, 3) if self.s < 4 => Float::Const(r, self.s),
            (15, 4) => Float::Rfr(self.a_r(), s),
            (15, 5) => Float::Wfr(r, self.a_s()),
            (15, 6) => Float::Neg(r, s),
            _ => return None,
        })
    }

    fn fp1(&self) -> Option<Float> {
        match self.op2 {
            1..=7 => Some(Float::Compare(Reg(self.r), Reg(self.s), Reg(self.t), self.op2)),
            8..=13 => {
                let (tested, condition) = self.condition();
                Some(Float::MoveIf(Reg(self.r), Reg(self.s), tested, condition))
            }
            _ => None,
        }
    }

    fn lsai(&self) -> Option<Op> {
        let with = |op: fn(Reg, Reg, u32) -> Op, number| op(self.a_t(), self.a_s(), number);
        let (unsigned, signed) = (self.imm8(), sign_extend(self.imm8(), 8));
        Some(match self.r {
            0 => with(Op::L8ui, unsigned),
            1 => with(Op::L16ui, unsigned * 2),
            // With one core, L32AI and S32RI are a plain load and store.
            2 | 11 => with(Op::L32i, unsigned * 4),
            4 => with(Op::S8i, unsigned),
            5 => with(Op::S16i, unsigned * 2),
            6 | 15 => with(Op::S32i, unsigned * 4),
            9 => with(Op::L16si, unsigned * 2),
            10 => Op::Movi(self.a_t(), sign_extend(u32::from(self.s) << 8 | unsigned, 12) as u32),
            12 => with(Op::Addi, signed as u32),
            13 => with(Op::Addi, (signed * 256) as u32),
            14 => with(Op::S32c1i, unsigned * 4),
            _ => return None,
        })
    }

    /// The offset of a branch with an 8-bit field.
    fn near(&self) -> i16 {
        4 + sign_extend(self.imm8(), 8) as i16
    }

    fn si(&self) -> Option<Op> {
        let (near, far) = (self.near(), 4 + sign_extend(self.word >> 12, 12) as i16);
        let (signed, unsigned) = (SIGNED_CONSTANTS[usize::from(self.r)], UNSIGNED_CONSTANTS[usize::from(self.r)]);
        let start_loop = |condition| Op::System(System::Loop(self.a_s(), 4 + self.imm8() as u16, condition));
        Some(match (self.t, self.r) {
            (0 | 4 | 8 | 12, _) => Op::J((self.pc + 4).wrapping_add_signed(sign_extend(self.word >> 6, 18))),
            (1, _) => Op::Beqi(self.a_s(), far, 0),
            (5, _) => Op::Bnei(self.a_s(), far, 0),
            (9, _) => Op::Blti(self.a_s(), far, 0),
            (13, _) => Op::Bgei(self.a_s(), far, 0),
            (2, _) => Op::Beqi(self.a_s(), near, signed as u32),
            (6, _) => Op::Bnei(self.a_s(), near, signed as u32),
            (10, _) => Op::Blti(self.a_s(), near, signed),
            (14, _) => Op::Bgei(self.a_s(), near, signed),
            (11, _) => Op::Bltui(self.a_s(), near, unsigned),
            (15, _) => Op::Bgeui(self.a_s(), near, unsigned),
            // Compilers keep the stack pointer in a1.
            (3, _) if self.s == 1 => Op::Entry((self.word >> 12) * 8),
            (7, 0 | 1) => Op::BranchOnBoolean(Reg(self.s), near, self.r == 1),
            (7, 8) => start_loop(LoopIf::Always),
            (7, 9) => start_loop(LoopIf::NotZero),
            (7, 10) => start_loop(LoopIf::Positive),
            _ => return None,
        })
    }

    fn branch_on_registers(&self) -> Op {
        let compare = |op: fn(Reg, Reg, i16) -> Op| op(self.a_s(), self.a_t(), self.near());
        let test = |test| Op::BranchOnBits(self.a_s(), self.a_t(), self.near(), test, self.r < 8);
        let mask = 1 << (self.t | (self.r & 1) << 4);
        match self.r {
            0 | 8 => test(BitTest::None),
            4 | 12 => test(BitTest::All),
            5 | 13 => test(BitTest::Clear),
            1 => compare(Op::Beq),
            9 => compare(Op::Bne),
            2 => compare(Op::Blt),
            10 => compare(Op::Bge),
            3 => compare(Op::Bltu),
            11 => compare(Op::Bgeu),
            6 | 7 => Op::Bbci(self.a_s(), self.near(), mask),
            _ => Op::Bbsi(self.a_s(), self.near(), mask),
        }
    }

    fn narrow(&self) -> Option<Op> {
        let Self { t, r, .. } = *self;
        let immediate = i16::from((t & 7) << 4 | r);
        Some(match (self.op0, r, t) {
            (8, ..) => Op::L32i(self.a_t(), self.a_s(), u32::from(r) * 4),
            (9, ..) => Op::S32i(self.a_t(), self.a_s(), u32::from(r) * 4),
            (10, ..) => Op::Add(self.a_r(), self.a_s(), self.a_t()),
            (11, ..) => Op::Addi(self.a_r(), self.a_s(), if t == 0 { u32::MAX } else { t.into() }),
            (12, _, 0..=7) => Op::Movi(self.a_s(), (if immediate >= 96 { immediate - 128 } else { immediate }) as u32),
            (12, _, 8..=11) => Op::Beqi(self.a_s(), 4 + immediate % 64, 0),
            (12, ..) => Op::Bnei(self.a_s(), 4 + immediate % 64, 0),
            (13, 0, _) => Op::Addi(self.a_t(), self.a_s(), 0),
            (13, 15, 0) => Op::Jx(Reg(0)),
            (13, 15, 1) => Op::Retw,
            (13, 15, 3) => Op::Nop,
            _ => return None,
        })
    }
}
