//! Finds the indices of a board's weights, using the fastest instruction set that this processor has.
//!
//! Only the code that finds indices differs between instruction sets. The arithmetic on weights is written once, and is
//! compiled for each set with its order unchanged, so every set gives the same answers to the last bit.
#![allow(unsafe_code)]

use twenty48_ai::{
    Packed,
    network::{SYMMETRIES, Tuple, file::MAX_TUPLES},
};

/// The [`slot`]s of one tuple's weights, one for each symmetry.
pub type Indices = [u32; 8];
/// Room for the indices of one board.
pub type BoardIndices = [Indices; MAX_TUPLES];

/// [`slot`] reorders rows within blocks of this many weights.
const BLOCK_LEN: usize = 1 << 16;
const SCATTER: u32 = 0x9e37_79b1;
const ROW_BITS: u32 = 0xfff0;

/// The position in memory of the weight with this index. The 16 weights of a row stay together.
///
/// Small tiles are the common ones, so in index order the busy rows of every block would compete for the same few sets
/// of the cache. Each block therefore shuffles its rows in a way of its own.
#[inline(always)]
pub fn slot(index: u32) -> u32 {
    index ^ ((index >> 16).wrapping_mul(SCATTER) >> 16 & ROW_BITS)
}

/// The tuples of a network, whose tables lie end to end.
#[derive(Clone)]
pub struct Layout {
    tables: Vec<Table>,
    weights: usize,
}

/// One tuple's table of weights.
#[derive(Clone)]
pub struct Table {
    /// The cells whose exponents make up an index into the table.
    pub tuple: Tuple,
    /// The index of the table's first weight among all of the network's.
    pub start: u32,
    /// Byte shuffles of a board that give the low and the high digit of each byte of the 8 indices.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    shuffles: [[u8; 32]; 2],
}

impl Layout {
    /// Lays out one table for each tuple. Panics if there are more than [`MAX_TUPLES`].
    pub fn new(tuples: impl IntoIterator<Item = Tuple>) -> Self {
        let mut layout = Self { tables: Vec::new(), weights: 0 };
        for tuple in tuples {
            // A shuffle writes 0 where its top bit is set.
            let mut shuffles = [[0x80; 32]; 2];
            for (image, symmetry) in SYMMETRIES.iter().enumerate() {
                for (digit, &cell) in tuple.cells().iter().rev().enumerate() {
                    // The shuffled register holds the even cells, then the odd ones.
                    let cell = symmetry[usize::from(cell)];
                    shuffles[digit % 2][4 * image + digit / 2] = cell / 2 + cell % 2 * 8;
                }
            }
            layout.tables.push(Table { tuple, start: layout.weights as u32, shuffles });
            layout.weights += tuple.table_len();
        }
        assert!(layout.tables.len() <= MAX_TUPLES, "callers check the number of tuples");
        layout
    }

    /// The tables, in the order of their tuples.
    #[inline(always)]
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// How many weights all the tables hold.
    pub fn weights(&self) -> usize {
        self.weights
    }

    /// How many weights there must be room for. Every [`slot`] is below this.
    pub fn slots(&self) -> usize {
        self.weights.next_multiple_of(BLOCK_LEN)
    }
}

/// Finds a board's indices with one instruction set.
pub trait Finder: Copy {
    /// Calls `each` for every tuple in turn, with the tuple's position in the layout and its indices.
    fn find(self, layout: &Layout, board: Packed, each: impl FnMut(usize, Indices));
}

#[derive(Clone, Copy)]
struct Portable;

impl Finder for Portable {
    #[inline(always)]
    fn find(self, layout: &Layout, board: Packed, mut each: impl FnMut(usize, Indices)) {
        let exponents = board.exponents();
        for (place, table) in layout.tables.iter().enumerate() {
            each(place, table.tuple.indices(&exponents).map(|index| slot(index + table.start)));
        }
    }
}

/// A computation that is compiled once for each instruction set.
pub trait Kernel {
    /// What it computes.
    type Output;

    /// Must be `#[inline(always)]`, or it is compiled only for the portable set.
    fn run(self, finder: impl Finder) -> Self::Output;
}

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// What every processor has.
    pub const PORTABLE: Self = Self(Set::Portable);

    /// The sets that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            (Set::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx512, x86::has_avx512()),
        ];
        sets.into_iter().filter_map(|(set, present)| present.then_some(Self(set)))
    }

    /// The fastest set that this processor has.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// The name to show to a user.
    pub fn name(self) -> &'static str {
        match self.0 {
            Set::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "AVX-512",
        }
    }

    /// Runs the version of `kernel` that was compiled for this set.
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Set::Portable => kernel.run(Portable),
            // SAFETY: only `available` makes this set, once it has found the features.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { x86::run_avx2(kernel) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { x86::run_avx512(kernel) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::{arch::x86_64::*, mem::transmute};

    use super::{Finder, Indices, Kernel, Layout, Packed, ROW_BITS, SCATTER};

    pub fn has_avx2() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    }

    pub fn has_avx512() -> bool {
        has_avx2()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn run_avx2<K: Kernel>(kernel: K) -> K::Output {
        kernel.run(Shuffles)
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512vl,avx512bw,avx512dq")]
    pub fn run_avx512<K: Kernel>(kernel: K) -> K::Output {
        kernel.run(Shuffles)
    }

    /// Finds all 8 indices of a tuple with two byte shuffles, where `pext` would take an instruction for each.
    #[derive(Clone, Copy)]
    struct Shuffles;

    impl Finder for Shuffles {
        #[inline(always)]
        fn find(self, layout: &Layout, board: Packed, mut each: impl FnMut(usize, Indices)) {
            // SAFETY: `Shuffles` is made only by the two functions above, which have AVX2. The transmutes are between
            // plain integers of one size.
            unsafe {
                let halves = _mm256_srlv_epi64(_mm256_set1_epi64x(board.0 as i64), _mm256_setr_epi64x(0, 4, 0, 4));
                let low = _mm256_and_si256(halves, _mm256_set1_epi8(15));
                let high = _mm256_slli_epi16::<4>(low);
                for (place, table) in layout.tables.iter().enumerate() {
                    let [for_low, for_high] = transmute::<[[u8; 32]; 2], [__m256i; 2]>(table.shuffles);
                    let index = _mm256_or_si256(_mm256_shuffle_epi8(low, for_low), _mm256_shuffle_epi8(high, for_high));
                    let index = _mm256_add_epi32(index, _mm256_set1_epi32(table.start as i32));
                    let hash = _mm256_mullo_epi32(_mm256_srli_epi32::<16>(index), _mm256_set1_epi32(SCATTER as i32));
                    let hash = _mm256_and_si256(_mm256_srli_epi32::<16>(hash), _mm256_set1_epi32(ROW_BITS as i32));
                    each(place, transmute::<__m256i, Indices>(_mm256_xor_si256(index, hash)));
                }
            }
        }
    }
}
