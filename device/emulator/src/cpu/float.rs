//! Carries out the floating-point instructions, which round to nearest as the host does.

use anyhow::{Result, ensure};

use super::{
    op::{Float, Reg},
    state::{
        Cpu,
        special::{BR, CPENABLE},
    },
};
use crate::bus::Bus;

const CONSTANTS: [f32; 4] = [0.0, 1.0, 2.0, 0.5];

impl Cpu {
    pub(super) fn execute_float(&mut self, op: Float, bus: &mut Bus) -> Result<()> {
        if let Float::Logic(r, s, t, number) = op {
            let (s, t) = (self.boolean(s), self.boolean(t));
            self.set_boolean(r, [s & t, s & !t, s | t, s | !t, s ^ t][usize::from(number)]);
            return Ok(());
        }
        ensure!(self.special[CPENABLE] & 1 == 1, "the floating-point unit is used while it is off");
        let f = |register: Reg| self.floats[register.index()];
        let power = |exponent: u8| f64::from(1u32 << exponent);
        match op {
            Float::Add(r, s, t) => self.floats[r.index()] = f(s) + f(t),
            Float::Sub(r, s, t) => self.floats[r.index()] = f(s) - f(t),
            Float::Mul(r, s, t) => self.floats[r.index()] = f(s) * f(t),
            Float::Madd(r, s, t) => self.floats[r.index()] = f(s).mul_add(f(t), f(r)),
            Float::Msub(r, s, t) => self.floats[r.index()] = (-f(s)).mul_add(f(t), f(r)),
            Float::Mov(r, s) => self.floats[r.index()] = f(s),
            Float::Abs(r, s) => self.floats[r.index()] = f(s).abs(),
            Float::Neg(r, s) => self.floats[r.index()] = -f(s),
            Float::Const(r, number) => self.floats[r.index()] = CONSTANTS[usize::from(number)],
            Float::Rfr(r, s) => self[r] = f(s).to_bits(),
            Float::Wfr(r, s) => self.floats[r.index()] = f32::from_bits(self[s]),
            Float::Trunc(r, s, scale) => self[r] = truncate(f64::from(f(s)) * power(scale), true),
            Float::Utrunc(r, s, scale) => self[r] = truncate(f64::from(f(s)) * power(scale), false),
            Float::FromSigned(r, s, scale) => {
                self.floats[r.index()] = (f64::from(self[s] as i32) / power(scale)) as f32
            }
            Float::FromUnsigned(r, s, scale) => self.floats[r.index()] = (f64::from(self[s]) / power(scale)) as f32,
            Float::Compare(r, s, t, number) => self.set_boolean(r, compare(number, f(s), f(t))),
            Float::MoveIf(r, s, t, condition) => {
                self.floats[r.index()] = if self.meets(t, condition) { f(s) } else { f(r) };
            }
            Float::Lsi(t, s, offset) => {
                self.floats[t.index()] = f32::from_bits(bus.load::<4>(self[s].wrapping_add(offset.into()))?);
            }
            Float::Lsx(r, s, t) => {
                self.floats[r.index()] = f32::from_bits(bus.load::<4>(self[s].wrapping_add(self[t]))?)
            }
            Float::Ssi(t, s, offset) => _ = bus.store::<4>(self[s].wrapping_add(offset.into()), f(t).to_bits())?,
            Float::Ssx(r, s, t) => _ = bus.store::<4>(self[s].wrapping_add(self[t]), f(r).to_bits())?,
            Float::Logic(..) => {}
        }
        Ok(())
    }

    fn set_boolean(&mut self, register: Reg, value: bool) {
        self.special[BR] = self.special[BR] & !(1 << register.index()) | u32::from(value) << register.index();
    }
}

/// The numbers 1 to 7 are UN, OEQ, UEQ, OLT, ULT, OLE and ULE. The odd ones are also true of a NaN.
fn compare(number: u8, s: f32, t: f32) -> bool {
    [false, s == t, s < t, s <= t][usize::from(number / 2)] || (number % 2 == 1 && (s.is_nan() || t.is_nan()))
}

/// The chip gives the largest integer for a NaN, and converts a negative number as signed even if asked for unsigned.
fn truncate(value: f64, is_signed: bool) -> u32 {
    match (value.is_nan(), is_signed) {
        (true, true) => i32::MAX as u32,
        (true, false) => u32::MAX,
        (false, _) if is_signed || value < 0.0 => value as i32 as u32,
        (false, _) => value as u32,
    }
}
