//! Weights that the training threads share without locks, and prefetching for them.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use twenty48_engines::memory::Zeroed;

/// An `f32` that threads share without locks. One of two simultaneous updates may be lost, which training tolerates.
#[repr(transparent)]
pub(crate) struct SharedF32(AtomicU32);

impl SharedF32 {
    #[inline(always)]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

// SAFETY: it holds only an integer.
unsafe impl Zeroed for SharedF32 {}

/// Starts to bring an item into the cache, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch<T>(table: &[T], index: u32) {
    let address = table.as_ptr().wrapping_add(index as usize);
    // SAFETY: a prefetch is a hint that never faults, and every x86-64 has it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
