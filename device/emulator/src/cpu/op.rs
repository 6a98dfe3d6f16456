//! Instructions in decoded form. Their names follow the manual of the Xtensa instruction set.

/// One of the 16 address registers in view, or of the 16 floating-point or Boolean ones, as the operation says.
#[derive(Clone, Copy, Debug)]
pub struct Reg(pub u8);

impl Reg {
    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0 & 15)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub pc: u32,
    pub bytes: u8,
    /// The highest address register that it names. An older frame may have to be spilled to free that.
    pub highest: u8,
    /// The cycles from the start of its block to its own end.
    pub cycles: u8,
}

impl Instruction {
    #[inline(always)]
    pub fn next_pc(&self) -> u32 {
        self.pc + u32::from(self.bytes)
    }
}

/// The register that is written comes first. A store names its value first, and a branch its offset from its own address.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Movi(Reg, u32),
    /// Also MOV, ADDMI and the narrow forms.
    Addi(Reg, Reg, u32),
    Add(Reg, Reg, Reg),
    Sub(Reg, Reg, Reg),
    /// The first operand is shifted left by the amount at the end.
    Addx(Reg, Reg, Reg, u8),
    Subx(Reg, Reg, Reg, u8),
    And(Reg, Reg, Reg),
    Or(Reg, Reg, Reg),
    Xor(Reg, Reg, Reg),
    Mull(Reg, Reg, Reg),
    Unary(Reg, Reg, Unary),
    Binary(Reg, Reg, Reg, Binary),
    Divide(Reg, Reg, Reg, Division),
    /// Copies the second register if the third meets the condition.
    MoveIf(Reg, Reg, Reg, Condition),

    Slli(Reg, Reg, u8),
    Srai(Reg, Reg, u8),
    /// Shifts right and masks. Also SRLI.
    Extui(Reg, Reg, u8, u32),
    /// Extends the sign, having dropped so many high bits.
    Sext(Reg, Reg, u8),
    Ssr(Reg),
    Ssl(Reg),
    Ssa8l(Reg),
    Ssa8b(Reg),
    Ssai(u8),
    Src(Reg, Reg, Reg),
    Srl(Reg, Reg),
    Sll(Reg, Reg),
    Sra(Reg, Reg),

    L8ui(Reg, Reg, u32),
    L16ui(Reg, Reg, u32),
    L16si(Reg, Reg, u32),
    L32i(Reg, Reg, u32),
    L32r(Reg, u32),
    S8i(Reg, Reg, u32),
    S16i(Reg, Reg, u32),
    S32i(Reg, Reg, u32),
    S32c1i(Reg, Reg, u32),

    Beq(Reg, Reg, i16),
    Bne(Reg, Reg, i16),
    Blt(Reg, Reg, i16),
    Bge(Reg, Reg, i16),
    Bltu(Reg, Reg, i16),
    Bgeu(Reg, Reg, i16),
    /// Branches if the test's result equals the flag.
    BranchOnBits(Reg, Reg, i16, BitTest, bool),
    /// These also stand for the comparisons with zero.
    Beqi(Reg, i16, u32),
    Bnei(Reg, i16, u32),
    Blti(Reg, i16, i32),
    Bgei(Reg, i16, i32),
    Bltui(Reg, i16, u32),
    Bgeui(Reg, i16, u32),
    /// With the bit as a mask.
    Bbci(Reg, i16, u32),
    Bbsi(Reg, i16, u32),
    /// BF and BT.
    BranchOnBoolean(Reg, i16, bool),

    J(u32),
    /// Also RET.
    Jx(Reg),
    /// With the groups of four registers by which the callee turns the window.
    Call(u8, u32),
    Callx(u8, Reg),
    /// With the bytes of the new frame.
    Entry(u32),
    Retw,
    Nop,

    Float(Float),
    /// These may change which interrupts or registers are allowed, so each ends its block.
    System(System),
    Unknown(u32),

    // The rest are no instructions, but steps that the block's builder puts among them.
    /// Charges for the line of flash that holds this address.
    FetchLine(u32),
    /// An ENTRY whose function is hooked.
    HookedEntry(u32),
    /// A function in the ROM, which is always hooked.
    Rom,
    /// Goes on in the block that starts here, or back to the start of a hardware loop that ends here.
    EndOfBlock,
}

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Neg,
    Abs,
    Nsa,
    Nsau,
    /// Clamps to a signed number with so many bits beside the sign.
    Clamps(u8),
}

#[derive(Clone, Copy, Debug)]
pub enum Binary {
    Min,
    Max,
    Minu,
    Maxu,
    Mul16u,
    Mul16s,
    Muluh,
    Mulsh,
}

#[derive(Clone, Copy, Debug)]
pub enum Division {
    Quou,
    Quos,
    Remu,
    Rems,
}

/// The first four test an address register, and the last two a Boolean one.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Zero,
    NotZero,
    Negative,
    NotNegative,
    False,
    True,
}

#[derive(Clone, Copy, Debug)]
pub enum BitTest {
    /// No bit of the mask is set.
    None,
    /// Every bit of the mask is set.
    All,
    /// The bit with this number is clear.
    Clear,
}

/// The operations of the floating-point unit, and those on the Boolean registers that its comparisons write.
#[derive(Clone, Copy, Debug)]
pub enum Float {
    Add(Reg, Reg, Reg),
    Sub(Reg, Reg, Reg),
    Mul(Reg, Reg, Reg),
    Madd(Reg, Reg, Reg),
    Msub(Reg, Reg, Reg),
    Mov(Reg, Reg),
    Abs(Reg, Reg),
    Neg(Reg, Reg),
    Const(Reg, u8),
    Rfr(Reg, Reg),
    Wfr(Reg, Reg),
    /// These four scale by the power of two at the end.
    Trunc(Reg, Reg, u8),
    Utrunc(Reg, Reg, u8),
    FromSigned(Reg, Reg, u8),
    FromUnsigned(Reg, Reg, u8),
    /// Sets a Boolean register, by the comparison's number in the opcode.
    Compare(Reg, Reg, Reg, u8),
    /// ANDB, ANDBC, ORB, ORBC and XORB, by their numbers in the opcode.
    Logic(Reg, Reg, Reg, u8),
    MoveIf(Reg, Reg, Reg, Condition),
    Lsi(Reg, Reg, u16),
    Ssi(Reg, Reg, u16),
    Lsx(Reg, Reg, Reg),
    Ssx(Reg, Reg, Reg),
}

#[derive(Clone, Copy, Debug)]
pub enum System {
    Rsr(Reg, u8),
    Wsr(Reg, u8),
    Xsr(Reg, u8),
    Rur(Reg, u8),
    Wur(Reg, u8),
    Rsil(Reg, u8),
    Waiti(u8),
    Rer(Reg),
    Rotw(u8),
    Movsp(Reg, Reg),
    Rfe,
    Rfwo,
    Rfwu,
    Rfi(u8),
    /// With the offset of the loop's end.
    Loop(Reg, u16, LoopIf),
}

#[derive(Clone, Copy, Debug)]
pub enum LoopIf {
    Always,
    NotZero,
    Positive,
}
